//! Compares two pipelines by meaning.
//!
//! Whether they are the same is decided by [`terms`] alone, which no name enters. Only then are nodes matched, by name
//! and place, to say where a difference arises.

mod explain;
pub mod matching;
mod meaning;
mod reach;
mod report;
mod settings;
mod terms;
mod words;

use crate::ir::names::fold;
use crate::ir::{Details, Format, Node, NodeId, Op, Pipeline};
use explain::Differing;
use matching::{Matching, pair_by};
use meaning::{Meaning, Pardons, meanings};
pub use report::{Affected, Change, Difference};
use terms::Terms;
pub use words::{describe, kind_of};

pub fn match_up(pipelines: [&Pipeline; 2]) -> Matching {
    let mut terms = Terms::default();
    let meanings = pipelines.map(|pipeline| meanings(pipeline, &mut terms, &Pardons::default()));
    matching::matching(pipelines, [&meanings[0], &meanings[1]], &terms)
}

/// `is_whole` is set where both sides are of one format and as they were written, so that their settings can be compared.
/// `trusts_parameters` takes the parameter row to exist.
pub fn compare(
    pipelines: [&Pipeline; 2],
    unknown: [&Details; 2],
    is_whole: bool,
    trusts_parameters: bool,
) -> Difference {
    let mut difference = Difference { name: pipelines[0].name.to_string(), ..Difference::default() };
    let is_total = |op: &Op| matches!(op, Op::Aggregate(total) if total.groups.is_empty());
    let has_total = pipelines
        .map(|pipeline| pipeline.format == Format::Bdt && pipeline.nodes.iter().any(|node| is_total(&node.op)));
    let ignores_empty_totals = pipelines[0].format != pipelines[1].format && has_total.contains(&true);
    if ignores_empty_totals {
        difference.uncompared.push(
            "empty input to an aggregate without groupings, which gives one row in a BDT and none in a DPE".into(),
        );
    }
    let (mut terms, pardons) = (
        Terms::default(),
        Pardons {
            ignores_empty_totals,
            trusts_parameters,
            trusts_aliases: is_whole && pipelines[0].format == Format::Dpe,
            ..Pardons::default()
        },
    );
    let meanings = pipelines.map(|pipeline| meanings(pipeline, &mut terms, &pardons));
    let matching = matching::matching(pipelines, [&meanings[0], &meanings[1]], &terms);
    let (differing, is_same) = differing(pipelines, &meanings);
    if !is_same {
        let heading = |node: &Node| format!("{} `{}`", kind_of(node, pipelines[0].format), node.origin.full_name());
        difference.listing = pipelines[0].nodes.iter().map(heading).zip(describe(pipelines[0])).collect();
        difference.changes = explain::explain(pipelines, &matching, &differing, &pardons, &mut terms);
        if difference.changes.is_empty() {
            difference.changes.push(Change::new("the nodes are connected differently", [None, None]));
        }
    }
    difference.changes.extend(settings::of_nodes(pipelines, &matching, is_whole));
    if is_whole {
        let own = |side: usize| {
            [pipelines[side].details.clone(), settings::variables(pipelines[side]), unknown[side].clone()].concat()
        };
        difference.changes.extend(settings::compare([&own(0), &own(1)]));
    } else {
        let names: std::collections::BTreeSet<_> = (0..2)
            .flat_map(|side| pipelines[side].details.iter().chain(unknown[side]))
            .map(|(name, _)| name.as_str())
            .collect();
        difference.uncompared.extend((!names.is_empty()).then(|| Vec::from_iter(names).join(", ")));
    }
    difference.cosmetic = settings::cosmetic(pipelines, &matching, is_whole);
    difference
}

/// The output fields that the other side does not write alike, and whether there is no output with any.
fn differing(pipelines: [&Pipeline; 2], meanings: &[Vec<Meaning>; 2]) -> (Differing, bool) {
    let sinks = pipelines.map(|pipeline| {
        let nodes = pipeline.nodes.iter().enumerate();
        nodes.filter_map(|(id, node)| if let Op::Sink(sink) = &node.op { Some((id, &**sink)) } else { None }).collect()
    });
    let written = |side: usize, (id, sink): (NodeId, &crate::ir::Sink)| {
        let fields = sink.fields.iter().zip(&meanings[side][id].columns);
        fields
            .map(|(mapping, (_, fact))| (meanings[side][id].rows, fold(&mapping.target), fact.term))
            .collect::<Vec<_>>()
    };
    let whole = |side: usize, sink: (NodeId, _)| {
        Some((meanings[side][sink.0].rows, std::collections::BTreeSet::from_iter(written(side, sink))))
    };
    let rest = pair_by(sinks, false, whole, |_, _| {});
    let fields = [0, 1].map(|side| {
        let of_sink = |sink: &(NodeId, _)| {
            written(side, *sink).into_iter().enumerate().map({
                let id = sink.0;
                move |(index, field)| ((id, index), field)
            })
        };
        rest[side].iter().flat_map(of_sink).collect::<Vec<_>>()
    });
    let lone =
        pair_by(fields.each_ref().map(|fields| fields.iter().collect()), false, |_, (_, field)| Some(field), |_, _| {});
    (lone.map(|fields| fields.into_iter().map(|(place, _)| *place).collect()), rest.iter().all(Vec::is_empty))
}
