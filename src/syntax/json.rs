//! JSON. `serde_json` validates and unescapes; a cursor follows it through the text to record spans.

use super::scan::{self, count_while};
use super::{Failure, MAX_DEPTH, Node, OUTPUT_CAPACITY, Value, failure, indent, too_deep};
use crate::finding::{Code, Span};
use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use std::borrow::Cow;

pub fn parse(text: &str) -> Result<Node<'_>, Failure> {
    let mut builder = Builder { text, at: 0, depth: 0, pending: Vec::with_capacity(128), failure: None };
    let mut reader = serde_json::Deserializer::from_str(text);
    let root = (&mut builder).deserialize(&mut reader).and_then(|root| reader.end().map(|()| root));
    root.map_err(|error| builder.failure.unwrap_or_else(|| describe(&error, text)))
}

fn describe(error: &serde_json::Error, text: &str) -> Failure {
    if error.is_eof() {
        return failure(
            Code::Malformed,
            text.trim_end().len(),
            "invalid JSON: the file ends inside a value; it is cut short",
        );
    }
    let line_start: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let at = line_start + error.column().saturating_sub(1);
    let message = error.to_string();
    let cause = match message.split(" at line ").next().unwrap_or_default() {
        _ if text.as_bytes().get(at) == Some(&b'/') => "a comment, which JSON does not allow",
        "trailing characters" => "a second root, or other text after the first",
        cause => cause,
    };
    failure(Code::Malformed, at, format!("invalid JSON: {cause}"))
}

struct Builder<'a> {
    text: &'a str,
    /// The end of the last token that was visited.
    at: usize,
    depth: usize,
    /// The children of every container that is still open.
    pending: Vec<Node<'a>>,
    failure: Option<Failure>,
}

impl<'a> Builder<'a> {
    /// Moves to the next token, which `serde_json` has accepted already.
    fn next_token(&mut self) -> usize {
        let is_filler = |byte| (byte <= b' ') | (byte == b',') | (byte == b':');
        self.at += count_while(&self.text.as_bytes()[self.at..], is_filler);
        self.at
    }

    fn bare(&mut self, value: impl FnOnce(Cow<'a, str>) -> Value<'a>) -> Node<'a> {
        let start = self.next_token();
        let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || b"+-.".contains(byte);
        self.at += self.text[start..].bytes().take_while(is_part).count();
        self.node(value(Cow::Borrowed(&self.text[start..self.at])), start, self.at)
    }

    fn node(&self, value: Value<'a>, start: usize, end: usize) -> Node<'a> {
        Node { key: Cow::Borrowed(""), value, at: start as u32, span: Span::new(start, end) }
    }

    fn stop<E: de::Error>(&mut self, failure: Failure) -> E {
        self.failure = Some(failure);
        E::custom("stopped")
    }

    fn container<E: de::Error>(
        &mut self,
        wrap: fn(Vec<Node<'a>>) -> Value<'a>,
        mut next: impl FnMut(&mut Self) -> Result<Option<Node<'a>>, E>,
    ) -> Result<Node<'a>, E> {
        let (start, first) = (self.next_token(), self.pending.len());
        if self.depth >= MAX_DEPTH {
            return Err(self.stop(too_deep(start)));
        }
        (self.at, self.depth) = (start + 1, self.depth + 1);
        while let Some(child) = next(self)? {
            self.pending.push(child);
        }
        (self.at, self.depth) = (self.next_token() + 1, self.depth - 1);
        let children = self.pending.drain(first..).collect();
        Ok(self.node(wrap(children), start, self.at))
    }
}

fn repeated_key<'n>(children: &'n [Node]) -> Option<&'n Node<'n>> {
    if children.len() <= 12 {
        return (1..children.len())
            .find(|&i| children[..i].iter().any(|earlier| earlier.key == children[i].key))
            .map(|i| &children[i]);
    }
    let mut seen = std::collections::HashSet::with_capacity(children.len());
    children.iter().find(|child| !seen.insert(&child.key))
}

impl<'a> DeserializeSeed<'a> for &mut Builder<'a> {
    type Value = Node<'a>;

    fn deserialize<D: de::Deserializer<'a>>(self, reader: D) -> Result<Node<'a>, D::Error> {
        reader.deserialize_any(self)
    }
}

impl<'a> Visitor<'a> for &mut Builder<'a> {
    type Value = Node<'a>;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Node<'a>, E> {
        Ok(self.bare(|_| Value::Null))
    }

    fn visit_bool<E>(self, value: bool) -> Result<Node<'a>, E> {
        Ok(self.bare(|_| Value::Bool(value)))
    }

    fn visit_i64<E>(self, _: i64) -> Result<Node<'a>, E> {
        Ok(self.bare(Value::Number))
    }

    fn visit_u64<E>(self, _: u64) -> Result<Node<'a>, E> {
        Ok(self.bare(Value::Number))
    }

    fn visit_f64<E>(self, _: f64) -> Result<Node<'a>, E> {
        Ok(self.bare(Value::Number))
    }

    fn visit_borrowed_str<E>(self, text: &'a str) -> Result<Node<'a>, E> {
        let start = text.as_ptr().addr() - self.text.as_ptr().addr();
        self.at = start + text.len() + 1;
        Ok(self.node(Value::Text(Cow::Borrowed(text)), start, self.at - 1))
    }

    fn visit_str<E>(self, text: &str) -> Result<Node<'a>, E> {
        let start = self.next_token() + 1;
        let mut end = start;
        while let Some(&byte) = self.text.as_bytes().get(end).filter(|byte| **byte != b'"') {
            end += 1 + usize::from(byte == b'\\');
        }
        self.at = end + 1;
        Ok(self.node(Value::Text(Cow::Owned(text.to_owned())), start, end))
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut items: A) -> Result<Node<'a>, A::Error> {
        self.container(Value::List, |builder| items.next_element_seed(builder))
    }

    fn visit_map<A: MapAccess<'a>>(self, mut entries: A) -> Result<Node<'a>, A::Error> {
        let record = self.container(Value::Record, |builder| {
            let Some(Node { value: Value::Text(key), at, .. }) = entries.next_key_seed(&mut *builder)? else {
                return Ok(None);
            };
            Ok(Some(Node { key, at, ..entries.next_value_seed(builder)? }))
        })?;
        if let Some(child) = repeated_key(record.children()) {
            let message = format!("invalid JSON: the key `{}` is given twice", child.key);
            return Err(self.stop(failure(Code::Malformed, child.at as usize, message)));
        }
        Ok(record)
    }
}

/// Writes a document with two spaces a level.
pub fn write(root: &Value) -> String {
    let mut out = String::with_capacity(OUTPUT_CAPACITY);
    write_value(&mut out, root, 0);
    out.push('\n');
    out
}

fn write_value(out: &mut String, value: &Value, width: usize) {
    let (children, is_record) = match value {
        Value::Null => return out.push_str("null"),
        Value::Bool(value) => return out.push_str(if *value { "true" } else { "false" }),
        Value::Number(digits) => return out.push_str(digits),
        Value::Text(text) => return write_text(out, text),
        Value::List(items) => (items, false),
        Value::Record(children) => (children, true),
    };
    out.push(if is_record { '{' } else { '[' });
    for (index, child) in children.iter().enumerate() {
        if index > 0 {
            out.push(',');
        }
        indent(out, width + 2);
        if is_record {
            write_text(out, &child.key);
            out.push_str(": ");
        }
        write_value(out, &child.value, width + 2);
    }
    if !children.is_empty() {
        indent(out, width);
    }
    out.push(if is_record { '}' } else { ']' });
}

#[inline]
fn write_text(out: &mut String, text: &str) {
    if needs_escapes(text.as_bytes()) {
        out.push_str(&serde_json::to_string(text).unwrap_or_default());
    } else {
        out.push('"');
        out.push_str(text);
        out.push('"');
    }
}

#[inline]
fn needs_escapes(text: &[u8]) -> bool {
    !scan::all(text, |byte| (byte >= b' ') & (byte != b'"') & (byte != b'\\'))
}

#[cfg(test)]
mod tests {
    #[test]
    fn exactly_the_special_bytes_need_escapes_wherever_they_stand() {
        let places = [(3, 1), (5, 4), (8, 0), (13, 4), (13, 12), (20, 3), (20, 19)];
        for (byte, (length, at)) in (0..=255).flat_map(|byte| places.map(|place| (byte, place))) {
            let mut text = vec![b'a'; length];
            text[at] = byte;
            assert_eq!(super::needs_escapes(&text), byte < 0x20 || b"\"\\".contains(&byte), "{byte}");
        }
    }
}
