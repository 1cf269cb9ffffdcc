//! The `ui` block: the boxes that the builder draws, and the links between them.

use super::model::Action;
use crate::ir::layout;
use crate::syntax::{Node, Value};

const MARGIN: u32 = 112;
const PITCH: u32 = 140;

pub struct Drawn<'a> {
    pub id: &'a str,
    pub label: &'a str,
    pub description: &'a str,
    /// Indexes of the boxes that it reads.
    pub inputs: Vec<usize>,
    /// The nodes in the box, each reading the one before.
    pub members: Vec<(&'a str, Action)>,
}

/// Whether the action sits inside a box whose id is no node's.
pub fn is_container(action: Action) -> bool {
    matches!(action.box_type(), "TRANSFORM" | "AGGREGATE")
}

fn text<'a>(key: &'static str, text: &'a str) -> Node<'a> {
    Node::new(key, Value::Text(text.into()))
}

fn link<'a>(source: &'a str, target: &'a str) -> Node<'a> {
    Node::new("", Value::Record(vec![text("source", source), text("target", target)]))
}

fn member(action: Action) -> Value<'static> {
    let label = match action {
        Action::Grains | Action::Aggregate => return Value::Null,
        Action::Formula => {
            let parameters = Node::new("parameters", Value::Record(vec![text("type", "BASE_FORMULA_UI")]));
            return Value::Record(vec![text("label", "Formula"), parameters]);
        }
        Action::Window => "Formula",
        Action::Schema => "Edit Columns",
        other => other.spelling(),
    };
    Value::Record(vec![text("label", label)])
}

pub fn draw(boxes: Vec<Drawn>) -> Value {
    let spots = layout::place(&boxes.iter().map(|drawn| &drawn.inputs[..]).collect::<Vec<_>>());
    let mut connectors = Vec::with_capacity(boxes.len());
    for drawn in &boxes {
        let distinct = drawn.inputs.iter().enumerate().filter(|(at, input)| *at == 0 || drawn.inputs[0] != **input);
        connectors.extend(distinct.map(|(_, input)| link(boxes[*input].id, drawn.id)));
    }
    let nodes = boxes.into_iter().zip(spots).map(|(drawn, (column, row))| {
        let action = drawn.members[0].1;
        let at = |key, step: u32| Node::new(key, Value::Number((MARGIN + step * PITCH).to_string().into()));
        let mut parts = Vec::with_capacity(7);
        parts.push(text("label", drawn.label));
        parts.extend((!drawn.description.is_empty()).then(|| text("description", drawn.description)));
        parts.extend([text("type", action.box_type()), at("top", row), at("left", column)]);
        if is_container(action) {
            let graph = drawn.members.iter().map(|(id, action)| Node::new(*id, member(*action)));
            parts.push(Node::new("graph", Value::Record(graph.collect())));
            let links = drawn.members.windows(2).map(|pair| link(pair[0].0, pair[1].0));
            parts.push(Node::new("connectors", Value::List(links.collect())));
        }
        Node::new(drawn.id, Value::Record(parts))
    });
    Value::Record(vec![
        Node::new("nodes", Value::Record(nodes.collect())),
        Node::new("connectors", Value::List(connectors)),
        Node::new("hiddenColumns", Value::List(Vec::new())),
    ])
}
