//! Writes a definition's tree as Salesforce retrieves it, or as the builder uploads it.

use super::model::{Definition, ROOT};
use crate::syntax::model::Model;
use crate::syntax::{Failure, Node, Value, json, xml};

/// The tree in its one right spelling, keeping the order of nodes and whatever the model does not know.
pub fn normalize<'a>(body: &'a Node<'a>) -> Value<'a> {
    let Value::Record(mut children) = Definition::SHAPE.normalize(body) else { return Value::Record(Vec::new()) };
    // These two belong to every metadata type, and come first.
    children.sort_by_key(|child| !matches!(&*child.key, "fullName" | "module"));
    let mut tree = Node::new(ROOT, Value::Record(children));
    for_each_record(&mut tree, &["parameters"], &mut |parts| {
        if parts.iter().all(|part| part.key != "isMultiValue") {
            parts.insert(
                parts.partition_point(|part| &*part.key < "isMultiValue"),
                Node::new("isMultiValue", Value::Bool(false)),
            );
        }
    });
    tree.value
}

fn for_each_record<'a>(node: &mut Node<'a>, path: &[&str], visit: &mut impl FnMut(&mut Vec<Node<'a>>)) {
    match (path.split_first(), &mut node.value) {
        (None, Value::Record(parts)) => visit(parts),
        (Some((key, rest)), Value::Record(parts)) => {
            let items = parts.iter_mut().filter(|part| part.key == *key).flat_map(Node::children_mut);
            items.for_each(|item| for_each_record(item, rest, visit));
        }
        _ => {}
    }
}

pub fn to_xml(definition: Value) -> Result<String, Failure> {
    let mut tree = Node::new(ROOT, definition);
    // Only the builder's JSON has this, and the Metadata API refuses it.
    for_each_record(&mut tree, &["datasources", "fields"], &mut |parts| {
        parts.retain(|part| part.key != "displaySequence")
    });
    xml::write(&tree)
}

pub fn to_json(mut definition: Value, name: &str) -> String {
    if let Value::Record(children) = &mut definition {
        children.retain(|child| child.key != "fullName");
    }
    json::write(&Value::Record(vec![
        Node::new("FullName", Value::Text(name.into())),
        Node::new("Metadata", definition),
    ]))
}
