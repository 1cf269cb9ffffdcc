//! A pipeline as the boxes that the report draws.

use super::report::GraphNode;
use crate::diff::{describe, kind_of};
use crate::ir::{Op, Pipeline, layout, names};
use indexmap::IndexMap;

/// `original` is the DPE that the pipeline is, or that it comes from.
pub fn draw(pipeline: &Pipeline, original: &Pipeline) -> Vec<GraphNode> {
    let own: rustc_hash::FxHashSet<_> = original.nodes.iter().map(|node| node.origin.name.as_str()).collect();
    let (mut boxes, mut box_of) = (IndexMap::<&str, GraphNode>::default(), Vec::with_capacity(pipeline.nodes.len()));
    for (node, lines) in pipeline.nodes.iter().zip(describe(pipeline)) {
        let (name, kind) = (node.origin.name.as_str(), kind_of(node, pipeline.format));
        let entry = boxes.entry(name);
        box_of.push(entry.index());
        let drawn = entry.or_insert_with(|| GraphNode {
            name: name.into(),
            label: if node.origin.label.is_empty() { name } else { &node.origin.label }.into(),
            kind: kind.into(),
            origin: names::served(name, |stem| own.contains(stem)).unwrap_or(name).into(),
            inputs: Vec::new(),
            column: 0,
            row: 0,
            details: Vec::new(),
        });
        if crate::diff::matching::shapes_rows(node) {
            kind.clone_into(&mut drawn.kind);
        }
        drawn
            .inputs
            .extend(node.inputs.iter().map(|input| box_of[*input]).filter(|input| Some(input) != box_of.last()));
        // The graph shows the inputs, and a join or an append can pass on hundreds of fields.
        let passes_on = matches!(node.op, Op::Join(_) | Op::Union(_));
        let is_telling = |line: &String| {
            !line.split(':').next().is_some_and(|topic| {
                topic.contains("input") && !topic.contains('`') || passes_on && topic.starts_with("field")
            })
        };
        drawn.details.extend(lines.into_iter().filter(is_telling));
        if let Op::Drop(columns) = &node.op {
            drawn.details.extend(columns.iter().map(|column| format!("drops: {}", pipeline.symbols[*column].name)));
        }
    }
    let spots = layout::place(&boxes.values().map(|drawn| &drawn.inputs[..]).collect::<Vec<_>>());
    boxes.into_values().zip(spots).map(|(drawn, (column, row))| GraphNode { column, row, ..drawn }).collect()
}
