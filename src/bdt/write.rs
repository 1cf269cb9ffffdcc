//! Writes a definition as the builder uploads it, or as the body of the API's create call.

use super::canvas::{self, Drawn};
use super::model::{Action, DataObject, Transform, VERSION};
use super::read::{Found, is_unknown};
use crate::syntax::model::{Model, Text};
use crate::syntax::{Node, Value, json};

/// What an API body says about its transform.
pub struct Envelope<'a> {
    pub name: &'a str,
    pub label: &'a str,
    pub description: &'a str,
    pub data_space: &'a str,
    /// Properties of the input's own body that a create call takes.
    pub kept: Vec<Node<'a>>,
}

/// The wrapper's settings that a create call takes.
pub const CREATE_SETTINGS: &[&str] = &["fullRunFrequency", "currencyIsoCode", "primarySource"];

/// The builder's `{version, nodes, ui}` of a definition that was read, with whatever the model does not know.
pub fn rewrap<'a>(found: Found<'a>) -> Vec<Node<'a>> {
    let nodes = found.body.get("nodes").map(|nodes| nodes.value.clone()).unwrap_or_default();
    let ui = found
        .body
        .get("ui")
        .filter(|ui| !ui.is_vacant())
        .map_or_else(|| draw_afresh(found.body), |ui| ui.value.clone());
    let version = Value::Text(found.body.word("version").unwrap_or(VERSION).into());
    let known = [Node::new("version", version), Node::new("nodes", nodes), Node::new("ui", ui)];
    known.into_iter().chain(found.body.children().iter().filter(|part| is_unknown(part)).cloned()).collect()
}

/// A canvas with one box per node.
fn draw_afresh(body: &Node) -> Value<'static> {
    let steps = body.get("nodes").map_or(&[][..], Node::children);
    let index: rustc_hash::FxHashMap<_, _> = steps.iter().enumerate().map(|(at, step)| (&*step.key, at)).collect();
    let arena = bumpalo::Bump::new();
    let mut ids = crate::ir::names::Namer::default();
    steps.iter().for_each(|step| _ = ids.reserve(&step.key));
    let boxes = steps.iter().map(|step| {
        let action = step.word("action").and_then(Action::parse).unwrap_or(Action::Extension);
        let name = &*step.key;
        let id = if canvas::is_container(action) { arena.alloc_str(&ids.fresh(&format!("{name}_Box"))) } else { name };
        let inputs = step.all("sources").filter_map(|source| index.get(source.text()?).copied()).collect();
        Drawn { id, label: name, description: "", inputs, members: vec![(name, action)] }
    });
    Node::new("", canvas::draw(boxes.collect())).into_owned(&|at| at).value
}

pub fn to_builder(graph: Vec<Node>) -> String {
    json::write(&Value::Record(graph))
}

/// One definition of an API body. `title` is its name and label, which it needs when it is one of several.
pub fn api_definition<'a>(
    graph: Vec<Node<'a>>,
    objects: Vec<DataObject<'a>>,
    title: Option<[&'a str; 2]>,
) -> Value<'a> {
    let title = title.into_iter().flat_map(|title| ["name", "label"].into_iter().zip(title));
    let head = title.chain([("type", "STL")]).map(|(key, text)| Node::new(key, Value::Text(text.into())));
    Value::Record(head.chain(graph).chain([Node::new("outputDataObjects", objects.into_value())]).collect())
}

pub fn to_api_body(envelope: Envelope, mut definitions: Vec<Value>) -> String {
    let transform = Transform {
        name: Text::new(envelope.name),
        label: Text::new(if envelope.label.is_empty() { envelope.name } else { envelope.label }),
        description: Text::some(envelope.description),
        kind: Text::new("BATCH"),
        data_space: Text::some(envelope.data_space),
        ..Transform::default()
    };
    let mut parts = transform.into_value().into_children();
    parts.extend(envelope.kept);
    parts.push(match definitions.len() {
        1 => Node::new("definition", definitions.swap_remove(0)),
        _ => Node::new("definitions", Value::List(definitions.into_iter().map(|one| Node::new("", one)).collect())),
    });
    json::write(&Value::Record(parts))
}
