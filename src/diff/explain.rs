//! Says what differs between two pipelines that are known to differ: each thing once, where it arises.

use super::matching::{Matching, pair_by, shapes_rows};
use super::meaning::{Fact, Meaning, Pardons, meanings};
use super::reach::Reach;
use super::report::{Affected, Change};
use super::settings::at;
use super::terms::Terms;
use super::words::Speaker;
use crate::ir::names::fold;
use crate::ir::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;

/// The output fields that differ, for each side by sink and index.
pub type Differing = [FxHashSet<(NodeId, usize)>; 2];

struct Explainer<'a> {
    pipelines: [&'a Pipeline; 2],
    matching: &'a Matching,
    meanings: [Vec<Meaning<'a>>; 2],
    reach: [Reach<'a>; 2],
    differing: &'a Differing,
    changes: Vec<Change>,
}

pub fn explain(
    pipelines: [&Pipeline; 2],
    matching: &Matching,
    differing: &Differing,
    usual: &Pardons,
    terms: &mut Terms,
) -> Vec<Change> {
    let pardons = |side: usize| Pardons {
        bypassed: bypassed(pipelines[side], &matching.nodes[side]),
        merges_ids: true,
        ..usual.clone()
    };
    let (own, mut theirs) = (meanings(pipelines[0], terms, &pardons(0)), pardons(1));
    let defined: FxHashMap<_, _> = own
        .iter()
        .enumerate()
        .flat_map(|(id, meaning)| meaning.columns.iter().map(move |(column, fact)| ((id, *column), fact.clone())))
        .collect();
    theirs.rows.extend(matching.nodes[1].iter().enumerate().filter_map(|(id, twin)| Some((id, own[(*twin)?].rows))));
    for (&(id, column), twin) in &matching.columns {
        theirs.columns.insert((id, column), defined[twin].term);
        if [(0, twin.0), (1, id)]
            .iter()
            .all(|(side, id)| pipelines[*side].nodes[*id].op.exprs().any(Expr::multiplies_rows))
        {
            theirs.rows.insert(id, own[twin.0].rows);
        }
    }
    let meanings = [own, meanings(pipelines[1], terms, &theirs)];
    let mut explainer =
        Explainer { pipelines, matching, meanings, reach: pipelines.map(Reach::new), differing, changes: Vec::new() };
    explainer.lone_nodes();
    for id in 0..pipelines[1].nodes.len() {
        explainer.node(id, &defined);
    }
    tidy(explainer.changes)
}

/// The nodes that the other pipeline lacks, each with the input that carries what both have.
fn bypassed(pipeline: &Pipeline, twins: &[Option<NodeId>]) -> FxHashMap<NodeId, usize> {
    let (mut is_shared, mut feeds_append) = (Vec::new(), vec![false; twins.len()]);
    for (id, node) in pipeline.nodes.iter().enumerate() {
        is_shared.push(twins[id].is_some() || node.inputs.iter().any(|input| is_shared[*input]));
    }
    for (id, node) in pipeline.nodes.iter().enumerate().rev() {
        let passes = matches!(node.op, Op::Union(_)) || feeds_append[id] && !shapes_rows(node);
        node.inputs.iter().for_each(|input| feeds_append[*input] |= passes);
    }
    let lone = pipeline.nodes.iter().enumerate().filter(|(id, node)| {
        // One of a chain of appends is part of the last.
        twins[*id].is_none() && shapes_rows(node) && !(matches!(node.op, Op::Union(_)) && feeds_append[*id])
    });
    lone.map(|(id, node)| (id, node.inputs.iter().position(|input| is_shared[*input]).unwrap_or(0))).collect()
}

/// Leaves out what only echoes another change.
fn tidy(mut changes: Vec<Change>) -> Vec<Change> {
    let is_echo = |change: &Change| change.before.is_some() && change.before == change.after;
    if changes.iter().any(|change| !is_echo(change)) {
        changes.retain(|change| !is_echo(change));
    }
    for change in changes.iter_mut().filter(|change| is_echo(change)) {
        change.message = format!("{} reads the same, but what it names now comes from elsewhere", change.subject);
    }
    changes
}

impl<'a> Explainer<'a> {
    /// Speaks of one side's node. Across formats, the second side borrows the first's names for the same columns.
    fn speaker(&self, side: usize, nodes: [Option<NodeId>; 2]) -> Speaker<'a> {
        let mut names = FxHashMap::default();
        if let (1, [Some(a), Some(b)], true) = (side, nodes, self.pipelines[0].format != self.pipelines[1].format) {
            let name = |column: &ColumnId| &self.pipelines[0].symbols[*column].name;
            let reads = [&self.meanings[0][a].reads, &self.meanings[1][b].reads].map(|reads| reads.iter().collect());
            pair_by(
                reads,
                false,
                |_, (_, term)| Some(*term),
                |(own, _), (other, _)| _ = names.entry(*other).or_insert(name(own)),
            );
        }
        Speaker { pipeline: self.pipelines[side], format: self.pipelines[0].format, names }
    }

    /// Records a change that bears on `fields` of one side, if any of them differs.
    fn add(&mut self, side: usize, id: NodeId, fields: BTreeSet<(NodeId, usize)>, mut change: Change) {
        let (pipeline, differing) = (self.pipelines[side], &self.differing[side]);
        let fields: Vec<_> = fields.into_iter().filter(|field| differing.contains(field)).collect();
        let outputs = fields.chunk_by(|a, b| a.0 == b.0).filter_map(|fields| {
            let Node { op: Op::Sink(sink), origin, .. } = &pipeline.nodes[fields[0].0] else { return None };
            let names = fields.iter().map(|(_, index)| sink.fields[*index].target.to_string()).collect();
            Some(Affected {
                output: origin.id.to_string(),
                is_every_field: fields.len() == sink.fields.len(),
                fields: names,
            })
        });
        change.affects = outputs.collect();
        let twin = self.matching.nodes[side][id].filter(|_| side == 1);
        let node = twin.map_or(&pipeline.nodes[id], |twin| &self.pipelines[0].nodes[twin]);
        let change = at(node, self.pipelines[0].format, change);
        self.changes.extend((!change.affects.is_empty()).then_some(change));
    }

    /// Nodes that only one side has. One that only feeds such a node is part of that change.
    fn lone_nodes(&mut self) {
        for side in 0..2 {
            let lone = bypassed(self.pipelines[side], &self.matching.nodes[side]);
            let nodes = &self.pipelines[side].nodes;
            for id in (0..nodes.len()).filter(|id| lone.contains_key(id) && !matches!(nodes[*id].op, Op::Source(_))) {
                let speaker = self.speaker(side, [None; 2]);
                let facts =
                    self.meanings[side][id].facts.iter().filter(|fact| !matches!(fact.topic, "input" | "input field"));
                let said = facts
                    .map(|fact| format!("{} {}", fact.topic, speaker.say(&fact.shown)))
                    .collect::<Vec<_>>()
                    .join("; ");
                let mut texts = [None, None];
                texts[side] = Some(said);
                self.add(side, id, self.reach[side].fields(id, None), Change::new("node", texts));
            }
        }
    }

    fn node(&mut self, id: NodeId, defined: &FxHashMap<(NodeId, ColumnId), Fact>) {
        let twin = self.matching.nodes[1][id];
        let has_other_rows = twin.is_some_and(|twin| self.meanings[0][twin].rows != self.meanings[1][id].rows);
        if let Some(twin) = twin.filter(|_| has_other_rows) {
            self.facts([twin, id]);
        }
        match (&self.pipelines[1].nodes[id].op, twin) {
            (Op::Sink(_), Some(twin)) => return self.mappings([twin, id]),
            // With other branches, every field of an append has other members.
            (Op::Union(_), _) if has_other_rows => return,
            _ => {}
        }
        for (column, fact) in self.meanings[1][id].columns.clone() {
            let Some(twin) = self.matching.columns.get(&(id, column)).filter(|twin| defined[*twin].term != fact.term)
            else {
                continue;
            };
            let nodes = [Some(twin.0), Some(id)];
            let texts =
                [(0, &defined[twin]), (1, &fact)].map(|(side, fact)| Some(self.speaker(side, nodes).say(&fact.shown)));
            let subject = format!("{} `{}`", fact.topic, self.pipelines[0].symbols[twin.1].name);
            // A left column that a join passes on keeps its identity, and so seems to reach further than it does.
            let downstream = self.reach[1].fields(id, None);
            let fields = self.reach[1].fields(id, Some(column)).intersection(&downstream).copied().collect();
            self.add(1, id, fields, Change::new(subject, texts));
        }
    }

    fn facts(&mut self, nodes: [NodeId; 2]) {
        let facts = [0, 1].map(|side| self.meanings[side][nodes[side]].facts.clone());
        let mut pairs = Vec::new();
        let mut rest = pair_by(
            facts.each_ref().map(|facts| facts.iter().collect()),
            false,
            |_, fact| Some((fact.topic, fact.term)),
            |_, _| {},
        );
        let speakers = [0, 1].map(|side| self.speaker(side, nodes.map(Some)));
        // Criteria that were regrouped, as when AND became OR, are one change.
        let is_criterion = |fact: &&Fact| fact.topic == "criterion";
        let counts = rest.each_ref().map(|facts| facts.iter().copied().filter(is_criterion).count());
        if counts[0] != counts[1] && !counts.contains(&0) {
            let said = |side: usize| {
                rest[side]
                    .extract_if(.., |fact| is_criterion(fact))
                    .map(|fact| format!("({})", speakers[side].say(&fact.shown)))
                    .collect::<Vec<_>>()
            };
            let texts = [0, 1].map(said).map(|parts| Some(parts.join(" and ")));
            self.add(1, nodes[1], self.reach[1].fields(nodes[1], None), Change::new("criterion", texts));
        }
        let [removed, added] = pair_by(rest, false, |_, fact| Some(fact.topic), |a, b| pairs.push([Some(a), Some(b)]));
        pairs.extend(
            removed.into_iter().map(|fact| [Some(fact), None]).chain(added.into_iter().map(|fact| [None, Some(fact)])),
        );
        for pair in pairs {
            let topic = pair[0].or(pair[1]).map_or("", |fact| fact.topic);
            let texts = [0, 1].map(|side| pair[side].map(|fact| speakers[side].say(&fact.shown)));
            self.add(1, nodes[1], self.reach[1].fields(nodes[1], None), Change::new(topic, texts));
        }
    }

    fn mappings(&mut self, nodes: [NodeId; 2]) {
        let ops = [0, 1].map(|side| &self.pipelines[side].nodes[nodes[side]].op);
        let [Op::Sink(a), Op::Sink(b)] = ops else { return };
        let (fields, mut pairs) = ([&a.fields, &b.fields], Vec::new());
        let facts = [0, 1].map(|side| self.meanings[side][nodes[side]].columns.clone());
        let term = |side: usize, index: usize| facts[side][index].1.term;
        let mut pair = |a, b| pairs.push([Some(a), Some(b)]);
        let rest = pair_by(
            fields.map(|fields| (0..fields.len()).collect()),
            false,
            |side, at| Some(fold(&fields[side][at].target)),
            &mut pair,
        );
        let [removed, added] = pair_by(rest, false, |side, at| Some(term(side, at)), &mut pair);
        pairs
            .extend(removed.into_iter().map(|at| [Some(at), None]).chain(added.into_iter().map(|at| [None, Some(at)])));
        let speakers = [0, 1].map(|side| self.speaker(side, nodes.map(Some)));
        for pair in pairs {
            let said = [0, 1].map(|side| pair[side].map(|at| (term(side, at), fold(&fields[side][at].target))));
            let text = |side: usize, at: usize| {
                format!("{} <- {}", fields[side][at].target, speakers[side].say(&facts[side][at].1.shown))
            };
            let side = usize::from(pair[1].is_some());
            if said[0] != said[1] {
                let change = Change::new("mapping", [0, 1].map(|side| pair[side].map(|at| text(side, at))));
                self.add(side, nodes[side], pair[side].map(|at| (nodes[side], at)).into_iter().collect(), change);
            }
        }
    }
}
