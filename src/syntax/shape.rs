//! What a model looks like, as data: for schemas, and to move a tree between XML and JSON.

use super::model::{parse_flag, parse_whole, same_keyword};
use super::{Node, Value};

#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(test), expect(dead_code, reason = "only the generator of schemas reads some parts"))]
pub enum Shape {
    Any,
    Text,
    Flag,
    Whole,
    /// Each spelling that is read, with the one that is written for it.
    Keyword(fn() -> Vec<(&'static str, &'static str)>),
    Record(&'static str, &'static [Field]),
    Map(&'static Shape),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Count {
    One,
    Optional,
    Many,
}

#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub key: &'static str,
    pub count: Count,
    pub shape: Shape,
}

impl Field {
    #[inline]
    pub fn position(fields: &[Field], key: &str) -> Option<usize> {
        let exact = fields.iter().position(|field| field.key == key);
        exact.or_else(|| fields.iter().position(|field| field.key.eq_ignore_ascii_case(key)))
    }
}

impl Shape {
    /// The value in its one right spelling: typed scalars, a list for what repeats, no nulls, keys in ASCII order.
    /// What the shape does not know is kept.
    pub fn normalize<'a>(self, node: &'a Node<'a>) -> Value<'a> {
        let Some(text) = node.text() else {
            return match &node.value {
                Value::List(items) => Value::List(items.iter().map(|item| self.relabel("", item)).collect()),
                Value::Record(children) => Value::Record(self.normalize_record(children)),
                _ => Value::Null,
            };
        };
        match self {
            Shape::Text => Value::Text(text.into()),
            Shape::Flag => parse_flag(text).map_or(Value::Null, Value::Bool),
            Shape::Whole => parse_whole(text).map_or(Value::Null, |number| Value::Number(number.to_string().into())),
            Shape::Keyword(spellings) => {
                let written = spellings().into_iter().find(|(read, _)| same_keyword(read, text));
                written.map_or(Value::Null, |(_, written)| Value::Text(written.into()))
            }
            _ => node.value.clone(),
        }
    }

    fn relabel<'a>(self, key: &'a str, node: &'a Node<'a>) -> Node<'a> {
        Node { key: key.into(), value: self.normalize(node), at: node.at, span: node.span }
    }

    fn normalize_record<'a>(self, children: &'a [Node<'a>]) -> Vec<Node<'a>> {
        let fields = if let Shape::Record(_, fields) = self { fields } else { &[] };
        let field_of = |child: &Node| Field::position(fields, &child.key).map(|index| fields[index]);
        let mut keyed: Vec<_> =
            children.iter().map(|child| (field_of(child).map_or(&*child.key, |field| field.key), child)).collect();
        keyed.sort_by_key(|(key, _)| *key);
        let groups = keyed.chunk_by(|a, b| a.0 == b.0).map(|group| {
            let (key, first) = group[0];
            let field = field_of(first);
            let shape = field.map_or(Shape::Any, |field| field.shape);
            if group.len() == 1 && field.is_none_or(|field| field.count != Count::Many) {
                return shape.relabel(key, first);
            }
            let items = group.iter().flat_map(|(_, child)| child.items()).map(|item| shape.relabel("", item));
            Node { key: key.into(), value: Value::List(items.collect()), at: first.at, span: first.span }
        });
        groups.filter(|node| node.value != Value::Null).collect()
    }
}
