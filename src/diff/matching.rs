//! Which node and which column of one pipeline stands for which of the other.

use super::meaning::Meaning;
use super::terms::{Kind, Term, Terms};
use crate::ir::names::{fold, legal};
use crate::ir::*;
use rustc_hash::FxHashMap;
use std::hash::Hash;

/// A column, where it is defined. A join defines its left columns anew.
pub type Defined = (NodeId, ColumnId);

pub struct Matching {
    /// By side and node: the counterpart of each node that shapes rows.
    pub nodes: [Vec<Option<NodeId>>; 2],
    /// From the second pipeline's columns to the first's.
    pub columns: FxHashMap<Defined, Defined>,
}

/// Whether the node has a place in the terms of rows. The others only define columns.
pub fn shapes_rows(node: &Node) -> bool {
    !matches!(node.op, Op::Compute(_) | Op::Drop(_) | Op::Hierarchy(_))
}

fn box_name(node: &Node) -> Name {
    fold(&legal(&node.origin.full_name()))
}

/// Pairs up the items that have one key, in order, and returns the others. With `must_be_alone`, only where no other
/// item has that key.
pub fn pair_by<T: Copy, K: Hash + Eq>(
    items: [Vec<T>; 2],
    must_be_alone: bool,
    key: impl Fn(usize, T) -> Option<K>,
    mut pair: impl FnMut(T, T),
) -> [Vec<T>; 2] {
    let (mut groups, mut rest) =
        (indexmap::IndexMap::<K, [Vec<T>; 2], rustc_hash::FxBuildHasher>::default(), [Vec::new(), Vec::new()]);
    for (side, items) in items.into_iter().enumerate() {
        for item in items {
            key(side, item).map_or(&mut rest[side], |key| &mut groups.entry(key).or_default()[side]).push(item);
        }
    }
    for [a, b] in groups.into_values() {
        let count = if must_be_alone && a.len() + b.len() > 2 { 0 } else { a.len().min(b.len()) };
        a.iter().zip(&b).take(count).for_each(|(a, b)| pair(*a, *b));
        rest[0].extend(&a[count..]);
        rest[1].extend(&b[count..]);
    }
    rest
}

struct Matcher<'a> {
    pipelines: [&'a Pipeline; 2],
    meanings: [&'a [Meaning<'a>]; 2],
    matching: Matching,
}

pub fn matching(pipelines: [&Pipeline; 2], meanings: [&[Meaning]; 2], terms: &Terms) -> Matching {
    let nodes = pipelines.map(|pipeline| vec![None; pipeline.nodes.len()]);
    let mut matcher = Matcher { pipelines, meanings, matching: Matching { nodes, columns: FxHashMap::default() } };
    matcher.nodes();
    matcher.neighbours();
    matcher.computed_columns();
    matcher.passed_columns(terms);
    matcher.matching
}

impl Matcher<'_> {
    fn nodes(&mut self) {
        let Matcher { pipelines, meanings, matching: Matching { nodes, .. } } = self;
        let node = |side: usize, id: NodeId| &pipelines[side].nodes[id];
        let name = |side, id| (std::mem::discriminant(&node(side, id).op), box_name(node(side, id)));
        let rows = |side: usize, id: NodeId| meanings[side][id].rows;
        let own_facts = |side: usize, id: NodeId| {
            let own = meanings[side][id].facts.iter().filter(|fact| !fact.topic.contains("input"));
            Some(own.map(|fact| fact.term).collect::<std::collections::BTreeSet<_>>()).filter(|facts| !facts.is_empty())
        };
        let mut pair = |a: NodeId, b: NodeId| (nodes[0][a], nodes[1][b]) = (Some(b), Some(a));
        let rest = [0, 1].map(|side| (0..meanings[side].len()).filter(|id| shapes_rows(node(side, *id))).collect());
        let rest = pair_by(rest, false, |side, id| Some((name(side, id), rows(side, id))), &mut pair);
        let rest = pair_by(rest, false, |side, id| Some(rows(side, id)), &mut pair);
        let rest = pair_by(rest, false, |side, id| Some(name(side, id)), &mut pair);
        pair_by(rest, true, own_facts, &mut pair);
    }

    /// Matches what is left by where it stands, going back from the outputs.
    fn neighbours(&mut self) {
        let shapers = self.pipelines.map(|pipeline| {
            let mut shapers = Vec::with_capacity(pipeline.nodes.len());
            for (id, node) in pipeline.nodes.iter().enumerate() {
                shapers.push(if shapes_rows(node) { id } else { shapers[node.inputs[0]] });
            }
            shapers
        });
        let ([first, second], nodes) = (self.pipelines.map(|pipeline| &pipeline.nodes), &mut self.matching.nodes);
        for id in (0..second.len()).rev() {
            let inputs = nodes[1][id].into_iter().flat_map(|twin| first[twin].inputs.iter().zip(&second[id].inputs));
            for (a, b) in inputs.map(|(a, b)| (shapers[0][*a], shapers[1][*b])) {
                let is_alike = std::mem::discriminant(&first[a].op) == std::mem::discriminant(&second[b].op);
                if is_alike && nodes[0][a].is_none() && nodes[1][b].is_none() {
                    (nodes[0][a], nodes[1][b]) = (Some(b), Some(a));
                }
            }
        }
    }

    /// The columns that these nodes define, each with its term.
    fn defined(&self, is_wanted: impl Fn(&Op) -> bool) -> [Vec<(Defined, Term)>; 2] {
        [0, 1].map(|side| {
            let nodes =
                self.meanings[side].iter().enumerate().filter(|(id, _)| is_wanted(&self.pipelines[side].nodes[*id].op));
            nodes
                .flat_map(|(id, meaning)| meaning.columns.iter().map(move |(column, fact)| ((id, *column), fact.term)))
                .collect()
        })
    }

    fn computed_columns(&mut self) {
        let rest = self.defined(|op| matches!(op, Op::Compute(_) | Op::Aggregate(_) | Op::Hierarchy(_)));
        let Matcher { pipelines, matching: Matching { nodes, columns }, .. } = self;
        type Item = (Defined, Term);
        let name = |side: usize, ((_, column), _): Item| fold(&legal(&pipelines[side].symbols[column].name));
        let home = |side: usize, ((id, _), _): Item| {
            let (side, id) = nodes[side][id].filter(|_| side == 1).map_or((side, id), |twin| (0, twin));
            box_name(&pipelines[side].nodes[id])
        };
        let mut pair = |(a, _): Item, (b, _): Item| _ = columns.insert(b, a);
        let rest = pair_by(rest, false, |side, item| Some((home(side, item), name(side, item))), &mut pair);
        let rest = pair_by(rest, false, |side, item| Some((home(side, item), item.1)), &mut pair);
        let rest = pair_by(rest, false, |side, item| Some((name(side, item), item.1)), &mut pair);
        let rest = pair_by(rest, true, |side, item| Some(name(side, item)), &mut pair);
        let rest = pair_by(rest, true, |_, item| Some(item.1), &mut pair);
        pair_by(rest, true, |side, item| Some(home(side, item)), &mut pair);
    }

    /// The fields of sources, joins and appends. Only a DPE gives the first two names of their own.
    fn passed_columns(&mut self, terms: &Terms) {
        let rest = self.defined(|op| matches!(op, Op::Source(_) | Op::Join(_) | Op::Union(_)));
        let Matcher { pipelines, matching: Matching { nodes, columns }, .. } = self;
        type Item = (Defined, Term);
        let op = |side: usize, ((id, _), _): Item| &pipelines[side].nodes[id].op;
        let home = |side: usize, ((id, _), _): Item| nodes[side][id].map(|twin| if side == 0 { id } else { twin });
        let (is_one_format, are_dpes) =
            (pipelines[0].format == pipelines[1].format, pipelines.iter().all(|one| one.format == Format::Dpe));
        let name = |side: usize, item: Item| {
            let has_name = are_dpes || is_one_format && matches!(op(side, item), Op::Union(_));
            has_name.then(|| fold(&pipelines[side].symbols[item.0.1].name))
        };
        let mut pair = |(a, _): Item, (b, _): Item| _ = columns.insert(b, a);

        let rest = pair_by(rest, false, |side, item| Some((home(side, item)?, name(side, item)?)), &mut pair);
        // Equal terms need no pardon, and where an edit makes two alike, a pairing could only go wrong.
        let own = |side, item: Item| Some((home(side, item)?, item.1));
        let rest = pair_by(rest, true, |side, item| own(side, item).filter(|_| are_dpes), &mut pair);
        let mut rest = pair_by(rest, false, own, |_, _| {});
        // A source field whose type changed, or an append's field with one member left.
        for pick in [Iterator::min, Iterator::max] {
            let key = |side, item: Item| {
                let members: Vec<_> = terms
                    .args(item.1)
                    .iter()
                    .filter(|member| *terms.kind(**member) != Kind::Literal(Value::Null))
                    .collect();
                let member = pick(members.into_iter()).filter(|_| !matches!(op(side, item), Op::Join(_)))?;
                Some((home(side, item)?, *member))
            };
            rest = pair_by(rest, true, key, &mut pair);
        }
    }
}
