//! From the IR to a DPE: [`prepare`] reshapes the pipeline until each operator is one node, and [`raise`] writes them.
//!
//! A pipeline that was a DPE before keeps its aliases as they are, and the formulas of each node together.

mod aliases;
mod criteria;
mod expand;
mod fold;
mod nodes;

use super::model::{Definition, PlatformObjectType, RunMode, Runtime};
use crate::finding::Findings;
use crate::ir::flow::Flow;
use crate::ir::names::Namer;
use crate::ir::validate::Valid;
use crate::ir::{Format, Name, ObjectKind, Origin, Pipeline};
use crate::syntax::model::Text;
use aliases::Fields;
pub use aliases::NAME_LIMIT;

pub fn prepare(pipeline: &mut Pipeline, findings: &mut Findings) {
    fold::remove_unwritable(pipeline);
    fold::merge_appends(pipeline);
    fold::remove_fillers(pipeline);
    fold::remove_idle(pipeline);
    // Without its fillers, an append can come right after another.
    fold::merge_appends(pipeline);
    if pipeline.format == Format::Bdt {
        fold::remove_alignment(pipeline);
    }
    expand::expand_nodes(pipeline, findings);
    fold::group_formulas(pipeline);
    fold::remove_idle(pipeline);
    if pipeline.format == Format::Bdt {
        aliases::prefer_names(pipeline);
    }
}

struct Raiser<'p, 'f> {
    pipeline: &'p Pipeline,
    findings: &'f mut Findings,
    definition: Definition<'static>,
    names: Namer,
    origin: &'p Origin,
    /// Of the node being raised.
    name: Name,
    boxes: Vec<(Name, Name)>,
}

/// An inactive definition on the Data Cloud runtime, without nodes.
pub fn empty_definition(label: &str, data_space: &str, kind: ObjectKind) -> Definition<'static> {
    Definition {
        data_space: Some(Text::copy(if data_space.is_empty() { "default" } else { data_space })),
        run_mode: Some(RunMode::Batch),
        object_type: Some(if kind == ObjectKind::Model { PlatformObjectType::Model } else { PlatformObjectType::Lake }),
        runtime: Some(Runtime::DataCloud),
        is_template: Some(false),
        label: Some(cut_label(label)),
        process_type: Some(Text::new("DataProcessingEngine")),
        ..Definition::default()
    }
}

pub fn cut_label(label: &str) -> Text<'static> {
    let end = label.char_indices().nth(NAME_LIMIT).map_or(label.len(), |(at, _)| at);
    Text::copy(label[..end].trim_end())
}

/// Also returns, in the order of the graph, each node's name and that of the box that it comes from.
pub fn raise(pipeline: &Valid, findings: &mut Findings) -> (Definition<'static>, Vec<(Name, Name)>) {
    let label =
        [&pipeline.label, &pipeline.name].into_iter().find(|text| !text.is_empty()).map_or("Transform", |text| text);
    let kind = pipeline.sources().map(|(_, source)| source.object.kind).find(|kind| *kind == ObjectKind::Model);
    let mut definition = empty_definition(label, &pipeline.data_space, kind.unwrap_or(ObjectKind::Lake));
    definition.description = Text::some(&pipeline.description);
    let (nodes, mut names) = (&pipeline.nodes, Namer::new(NAME_LIMIT));
    // The first operator of each box gets the box's name, before any helper can take it.
    let is_main = |origin: &Origin| {
        origin.part.is_empty() && crate::ir::names::is_legal(&origin.name) && origin.name.len() <= NAME_LIMIT
    };
    let has_own_name: Vec<_> =
        nodes.iter().map(|node| is_main(&node.origin) && names.reserve(&node.origin.name)).collect();
    let mut raiser = Raiser {
        pipeline,
        findings,
        definition,
        names,
        origin: &nodes[0].origin,
        name: Name::default(),
        boxes: Vec::new(),
    };
    let mut flow = Flow::<Fields>::new(pipeline.readers());
    for (id, node) in nodes.iter().enumerate() {
        raiser.findings.enter(&node.origin.id);
        raiser.origin = &node.origin;
        raiser.name =
            if has_own_name[id] { node.origin.name.clone() } else { raiser.names.fresh(&node.origin.full_name()) };
        let inputs = flow.take_owned(&node.inputs);
        let fields = raiser.node(node, inputs);
        flow.put(id, Fields { node: raiser.name.clone(), ..fields });
    }
    raiser.findings.leave();
    let mut definition = raiser.definition;
    macro_rules! sort_by_name {
        ($($kind:ident)*) => { $(definition.$kind.sort_by(|a, b| a.name.cmp(&b.name));)* };
    }
    sort_by_name!(aggregates appends custom_nodes sources filters hierarchies joins transforms writebacks);
    (definition, raiser.boxes)
}
