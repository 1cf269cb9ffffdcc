//! Resolves names that refer to each other, and orders them so that each comes after what it reads.

use super::names::Caseless;
use crate::finding::{Code, Findings, Span};
use rustc_hash::FxHashMap;

pub struct Vertex<'a> {
    pub name: &'a str,
    pub span: Span,
    pub inputs: Vec<(&'a str, Span)>,
    pub is_sink: bool,
}

pub struct Graph {
    pub order: Vec<usize>,
    /// For each vertex, the one that each input names. None where that has been reported as an error.
    pub inputs: Vec<Vec<Option<usize>>>,
}

impl Graph {
    /// Reports unknown and repeated names and cycles. The order depends on the names, not on their order in `vertices`.
    pub fn of_nodes<'a>(vertices: &[Vertex<'a>], findings: &mut Findings) -> Graph {
        let mut by_name = FxHashMap::with_capacity_and_hasher(vertices.len(), Default::default());
        for (index, vertex) in vertices.iter().enumerate().filter(|(_, vertex)| !vertex.name.is_empty()) {
            if *by_name.entry(Caseless(vertex.name.trim_ascii())).or_insert(index) != index {
                findings.enter(vertex.name);
                findings.add(Code::Duplicate, vertex.span, format!("two nodes are named `{}`", vertex.name));
            }
        }
        let resolve =
            |(name, span): &(&'a str, Span), findings: &mut Findings| match by_name.get(&Caseless(name.trim_ascii())) {
                Some(&index) if vertices[index].is_sink => {
                    findings.add(Code::UnknownNode, *span, format!("`{name}` is an output, which no node can read"));
                    None
                }
                None if !name.is_empty() => {
                    let names = vertices.iter().map(|vertex| vertex.name);
                    findings.misspelt(Code::UnknownNode, *span, format!("no node is named `{name}`"), name, names);
                    None
                }
                found => found.copied(),
            };
        let inputs = vertices.iter().map(|vertex| {
            findings.enter(vertex.name);
            vertex.inputs.iter().map(|input| resolve(input, findings)).collect()
        });
        let inputs = inputs.collect();
        let mut roots: Vec<_> = (0..vertices.len()).collect();
        roots.sort_by_key(|index| (!vertices[*index].is_sink, vertices[*index].name));
        let graph = Graph::ordered(roots, inputs, |cycle, input| {
            let reader = &vertices[cycle[cycle.len() - 1]];
            findings.enter(reader.name);
            let message = format!("the nodes read each other: {}", describe_cycle(cycle, |index| vertices[index].name));
            findings.add(Code::Cycle, reader.inputs[input].1, message);
        });
        findings.leave();
        graph
    }

    /// Orders depth first from `roots`. Each cycle is cut at the input that closes it, and passed to `report`.
    pub fn ordered(
        roots: impl IntoIterator<Item = usize>,
        mut inputs: Vec<Vec<Option<usize>>>,
        mut report: impl FnMut(&[usize], usize),
    ) -> Graph {
        let mut order = Vec::with_capacity(inputs.len());
        let mut visited = vec![0; inputs.len()];
        let (mut depth_of, mut done) = (vec![None; inputs.len()], vec![false; inputs.len()]);
        let mut path = Vec::new();
        for root in roots {
            path.push(root);
            while let Some(&at) = path.last() {
                depth_of[at] = Some(path.len() - 1);
                let input = visited[at];
                visited[at] += 1;
                match inputs[at].get(input).copied() {
                    None => {
                        order.extend((!done[at]).then_some(at));
                        (done[at], depth_of[at]) = (true, None);
                        path.pop();
                    }
                    Some(Some(next)) if !done[next] => match depth_of[next] {
                        Some(depth) => {
                            report(&path[depth..], input);
                            inputs[at][input] = None;
                        }
                        None => path.push(next),
                    },
                    Some(_) => {}
                }
            }
        }
        Graph { order, inputs }
    }

    /// Reports the last node of each branch that leads to no sink. A definition without sinks is a draft.
    pub fn warn_of_dead_ends(&self, vertices: &[Vertex], findings: &mut Findings) {
        if vertices.iter().any(|vertex| vertex.is_sink) && !findings.has_errors() {
            for (vertex, _) in
                vertices.iter().zip(self.readers()).filter(|(vertex, readers)| *readers == 0 && !vertex.is_sink)
            {
                findings.enter(vertex.name);
                findings.add(Code::DeadNode, vertex.span, format!("`{}` leads to no output", vertex.name));
            }
        }
    }

    pub fn readers(&self) -> Vec<u32> {
        let mut readers = vec![0; self.inputs.len()];
        self.inputs.iter().flatten().flatten().for_each(|input| readers[*input] += 1);
        readers
    }
}

pub fn describe_cycle<'a>(cycle: &[usize], name: impl Fn(usize) -> &'a str) -> String {
    const SHOWN: usize = 8;
    let mut names: Vec<_> = cycle.iter().take(SHOWN).map(|index| name(*index)).collect();
    names.extend((cycle.len() > SHOWN).then_some("..."));
    names.push(name(cycle[0]));
    names.join(" -> ")
}
