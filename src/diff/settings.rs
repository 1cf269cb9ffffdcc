//! What is compared apart from the rows: settings, variables, unknown elements, and names and labels.

use super::matching::{Matching, pair_by};
use super::report::{Affected, Change};
use super::words::kind_of;
use crate::ir::names::fold;
use crate::ir::*;
use compact_str::format_compact;

/// Whether the setting's value names a field, so that its letter case means nothing.
fn is_field_name(setting: &str) -> bool {
    setting.ends_with(" field") || setting.ends_with("FieldName")
}

/// The settings that differ between two lists.
pub fn compare(details: [&Details; 2]) -> Vec<Change> {
    let mut changes = Vec::new();
    let mut add = |name: &Name, values: [Option<&Name>; 2]| {
        changes.push(Change::new(name.as_str(), values.map(|value| value.map(Name::to_string))));
    };
    let rest = pair_by(
        details.map(|details| details.iter().collect()),
        false,
        |_, (name, value)| Some((fold(name), if is_field_name(name) { fold(value) } else { value.clone() })),
        |_, _| {},
    );
    let [removed, added] =
        pair_by(rest, false, |_, (name, _)| Some(fold(name)), |a, b| add(&a.0, [Some(&a.1), Some(&b.1)]));
    removed.into_iter().for_each(|(name, value)| add(name, [Some(value), None]));
    added.into_iter().for_each(|(name, value)| add(name, [None, Some(value)]));
    changes
}

pub fn variables(pipeline: &Pipeline) -> Details {
    let described = pipeline.symbols.variables.iter().map(|variable| {
        let kind = match variable.kind {
            VariableKind::Value(ty) => ty.to_string(),
            VariableKind::List => "a list".into(),
            VariableKind::Logic => format!("logic with {} uses", variable.users.len()),
            VariableKind::File => "a file".into(),
        };
        // Logic is compared where it is used.
        let is_inlined = variable.kind == VariableKind::Logic && variable.given.is_none() && !variable.users.is_empty();
        let default =
            variable.default.as_ref().filter(|_| !is_inlined).map(|default| format!(", by default {default}"));
        (format_compact!("variable `{}`", variable.name), format_compact!("{kind}{}", default.unwrap_or_default()))
    });
    described.collect()
}

/// A node's own settings. `is_whole` is set where both sides have one format, and so can state all of them.
fn of_node(op: &Op, other: &Op, is_whole: bool) -> Details {
    match (op, other) {
        (Op::Source(source), _) if is_whole => source
            .details
            .iter()
            .cloned()
            .chain([("kind of object".into(), format_compact!("{:?}", source.object.kind))])
            .collect(),
        (Op::Sink(sink), Op::Sink(other)) => {
            let mut details = if is_whole || sink.foreign.is_some() { sink.details.clone() } else { Details::new() };
            details.extend(is_whole.then(|| ("kind of object".into(), format_compact!("{:?}", sink.target.kind))));
            // A builder file states no keys.
            if sink.key().is_some() && other.key().is_some() {
                let special = sink.fields.iter().filter(|mapping| mapping.role != FieldRole::Plain);
                details.extend(special.map(|mapping| {
                    (format_compact!("{:?} field", mapping.role).to_lowercase(), mapping.target.clone())
                }));
                details.push(("category".into(), format_compact!("{:?}", sink.category)));
            }
            details
        }
        _ => Details::new(),
    }
}

pub fn at(node: &Node, format: Format, mut change: Change) -> Change {
    (change.kind, change.node) = (kind_of(node, format).into(), Some(node.origin.full_name().into()));
    change
}

fn matched<'p>(pipelines: [&'p Pipeline; 2], matching: &Matching) -> impl Iterator<Item = [&'p Node; 2]> {
    let twins = pipelines[0].nodes.iter().zip(&matching.nodes[0]);
    twins.filter_map(move |(node, twin)| Some([node, &pipelines[1].nodes[(*twin)?]]))
}

pub fn of_nodes(pipelines: [&Pipeline; 2], matching: &Matching, is_whole: bool) -> Vec<Change> {
    let mut changes = Vec::new();
    for [a, b] in matched(pipelines, matching) {
        for mut change in compare([&of_node(&a.op, &b.op, is_whole), &of_node(&b.op, &a.op, is_whole)]) {
            if let Op::Sink(sink) = &b.op {
                let fields = sink.fields.iter().map(|mapping| mapping.target.to_string()).collect();
                change.affects.push(Affected { output: b.origin.id.to_string(), fields, is_every_field: true });
            }
            changes.push(at(a, pipelines[0].format, change));
        }
    }
    changes
}

/// Renames, labels and descriptions.
pub fn cosmetic(pipelines: [&Pipeline; 2], matching: &Matching, is_whole: bool) -> Vec<Change> {
    let differ = |subject: &str, texts: [&Name; 2]| {
        let is_stated = is_whole && pipelines[0].format == Format::Dpe || texts.iter().all(|text| !text.is_empty());
        let texts = texts.map(|text| (!text.trim().is_empty()).then(|| text.trim().to_owned()));
        (is_stated && texts[0] != texts[1]).then(|| Change::new(subject, texts))
    };
    let mut changes: Vec<_> = differ("label", pipelines.map(|pipeline| &pipeline.label)).into_iter().collect();
    changes.extend(differ("description", pipelines.map(|pipeline| &pipeline.description)));
    let mut columns: Vec<_> = matching.columns.iter().map(|(b, a)| (*a, *b)).collect();
    columns.sort_unstable();
    let node = |side: usize, id: NodeId| &pipelines[side].nodes[id];
    let holders = columns.iter().map(|(a, b)| [node(0, a.0), node(1, b.0)]);
    let rest = [0, 1].map(|side| pipelines[side].nodes.iter().filter(|node| matches!(node.op, Op::Drop(_))).collect());
    let mut slices = Vec::new();
    pair_by(rest, true, |_, node: &Node| Some(fold(&node.origin.full_name())), |a, b| slices.push([a, b]));
    let mut seen = rustc_hash::FxHashSet::default();
    for nodes in matched(pipelines, matching).chain(holders).chain(slices) {
        let origins = nodes.map(|node| &node.origin);
        // A writer numbers the nodes that it splits a box into.
        let is_split = !is_whole
            && origins
                .iter()
                .any(|origin| origin.name.starts_with(&*origins[0].name) && origin.name != origins[0].name);
        if origins.iter().all(|origin| origin.part.is_empty()) && !is_split && seen.insert(&origins[0].name) {
            let name = differ("name", origins.map(|origin| &origin.name));
            let others = [
                ("label", origins.map(|origin| &origin.label)),
                ("description", origins.map(|origin| &origin.description)),
            ];
            let all = name.into_iter().chain(others.into_iter().filter_map(|(subject, texts)| differ(subject, texts)));
            changes.extend(all.map(|change| at(nodes[0], pipelines[0].format, change)));
        }
    }
    let mut seen = rustc_hash::FxHashSet::default();
    for (a, b) in columns.into_iter().filter(|_| is_whole) {
        let names = [&pipelines[0].symbols[a.1].name, &pipelines[1].symbols[b.1].name];
        changes.extend(
            differ("field name", names)
                .filter(|_| seen.insert(names))
                .map(|change| at(node(0, a.0), pipelines[0].format, change)),
        );
    }
    changes
}
