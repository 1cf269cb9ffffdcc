//! XML and JSON text, to and from one tree with spans.

pub mod declare;
pub mod json;
pub mod model;
mod scan;
pub mod shape;
pub mod xml;

use crate::finding::{Code, Finding, Span};
use std::borrow::Cow;

pub const MAX_BYTES: usize = 64 << 20;
pub const MAX_DEPTH: usize = 100;
/// Room for a typical definition, so that writing it seldom moves it.
const OUTPUT_CAPACITY: usize = 32 << 10;

/// An XML element, a JSON property or an item of a JSON array, which has no key.
#[derive(Clone, Debug, Default)]
pub struct Node<'a> {
    pub key: Cow<'a, str>,
    pub value: Value<'a>,
    /// Where the key starts.
    pub at: u32,
    /// The value. For text, the part between its tags or quotes.
    pub span: Span,
}

/// XML has only text and records, and repeats a key where JSON has a list.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value<'a> {
    #[default]
    Null,
    Bool(bool),
    /// As it was spelt.
    Number(Cow<'a, str>),
    Text(Cow<'a, str>),
    List(Vec<Node<'a>>),
    Record(Vec<Node<'a>>),
}

impl<'a> Value<'a> {
    pub fn into_children(self) -> Vec<Node<'a>> {
        match self {
            Value::List(children) | Value::Record(children) => children,
            _ => Vec::new(),
        }
    }
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key && self.value == other.value
    }
}

impl<'a> Node<'a> {
    pub fn new(key: impl Into<Cow<'a, str>>, value: Value<'a>) -> Self {
        Node { key: key.into(), value, at: 0, span: Span::default() }
    }

    /// The place that stands for the whole node in a finding.
    pub fn head(&self) -> Span {
        Span { start: self.at, end: self.at + self.key.len().max(1) as u32 }
    }

    pub fn children(&self) -> &[Node<'a>] {
        match &self.value {
            Value::List(children) | Value::Record(children) => children,
            _ => &[],
        }
    }

    pub fn children_mut(&mut self) -> &mut [Node<'a>] {
        match &mut self.value {
            Value::List(children) | Value::Record(children) => children,
            _ => &mut [],
        }
    }

    /// The first child of this name, in any letter case, that is not null.
    pub fn get(&self, key: &str) -> Option<&Node<'a>> {
        self.children().iter().find(|child| child.key.eq_ignore_ascii_case(key) && child.value != Value::Null)
    }

    /// Every child of this name, or its items where it is a list.
    pub fn all<'n>(&'n self, key: &'n str) -> impl Iterator<Item = &'n Node<'a>> {
        self.children().iter().filter(move |child| child.key.eq_ignore_ascii_case(key)).flat_map(Node::items)
    }

    /// The items of a list, none for null, or else the node itself.
    pub fn items(&self) -> &[Node<'a>] {
        match &self.value {
            Value::List(items) => items,
            Value::Null => &[],
            _ => std::slice::from_ref(self),
        }
    }

    pub fn items_mut(&mut self) -> &mut [Node<'a>] {
        if matches!(self.value, Value::List(_) | Value::Null) {
            self.children_mut()
        } else {
            std::slice::from_mut(self)
        }
    }

    /// The text of a scalar.
    pub fn text(&self) -> Option<&str> {
        match &self.value {
            Value::Text(text) | Value::Number(text) => Some(text),
            Value::Bool(value) => Some(if *value { "true" } else { "false" }),
            _ => None,
        }
    }

    /// The trimmed text of a child, unless that is empty.
    pub fn word(&self, key: &str) -> Option<&str> {
        self.get(key)?.text().map(str::trim).filter(|text| !text.is_empty())
    }

    /// Whether the node says nothing: null, or without items.
    pub fn is_vacant(&self) -> bool {
        self.text().is_none() && self.children().is_empty()
    }

    /// All that the value says, in one line and whatever the order of its keys.
    pub fn canonical_text(&self) -> String {
        let mut parts: Vec<_> = self.children().iter().filter(|child| !child.is_vacant()).collect();
        parts.sort_by_key(|child| &child.key);
        let part = |child: &&Node| match (&*child.key, child.text()) {
            (key, Some(text)) => format!("{key}={text:?}"),
            (key, None) => format!("{key}({})", child.canonical_text()),
        };
        self.text().map_or_else(|| parts.iter().map(part).collect::<Vec<_>>().join(" "), str::to_owned)
    }

    /// Detaches the tree from its text, passing each offset through `relocate`.
    pub fn into_owned(self, relocate: &impl Fn(u32) -> u32) -> Node<'static> {
        let own = |text: Cow<str>| Cow::Owned(text.into_owned());
        let own_all = |nodes: Vec<Node>| nodes.into_iter().map(|node| node.into_owned(relocate)).collect();
        let value = match self.value {
            Value::Null => Value::Null,
            Value::Bool(value) => Value::Bool(value),
            Value::Number(text) => Value::Number(own(text)),
            Value::Text(text) => Value::Text(own(text)),
            Value::List(items) => Value::List(own_all(items)),
            Value::Record(children) => Value::Record(own_all(children)),
        };
        let span = Span { start: relocate(self.span.start), end: relocate(self.span.end) };
        Node { key: own(self.key), value, at: relocate(self.at), span }
    }
}

/// Why text could not be parsed.
pub type Failure = Box<Finding>;

pub fn failure(code: Code, at: usize, message: impl Into<String>) -> Failure {
    Box::new(Finding::new(code, Span::new(at, at + 1), message))
}

/// Decodes UTF-8, or the encoding that a byte-order mark names. The text comes back even on failure, to locate it.
pub fn decode(bytes: &[u8]) -> (Cow<'_, str>, Result<(), Failure>) {
    let (text, _, damaged) = encoding_rs::UTF_8.decode(bytes);
    if memchr::memchr(0, text.as_bytes()).is_some() {
        let message = "the file is binary, or is UTF-16 without a byte-order mark";
        return (Cow::Borrowed(""), Err(Box::new(Finding::new(Code::NotADefinition, Span::default(), message))));
    }
    let starts_line = |at: &usize| *at == 0 || text.as_bytes()[at - 1] == b'\n';
    let checked = if let Some(at) = damaged.then(|| text.find(char::REPLACEMENT_CHARACTER)).flatten() {
        Err(failure(Code::NotADefinition, at, "the file is not UTF-8 text"))
    } else if let Some(at) = memchr::memmem::find_iter(text.as_bytes(), "<<<<<<< ").find(starts_line) {
        // Inside a long value, no parser would notice them.
        Err(failure(Code::Malformed, at, "the file holds merge-conflict markers"))
    } else {
        Ok(())
    };
    (text, checked)
}

/// Parses XML or JSON, as the first character tells. An XML root has its element's name as key; a JSON root has none.
pub fn parse(text: &str) -> Result<Node<'_>, Failure> {
    match text.trim_start().bytes().next() {
        None => Err(failure(Code::NotADefinition, 0, "the file is empty")),
        Some(b'<') => xml::parse(text),
        Some(b'{' | b'[' | b'/') => json::parse(text),
        Some(_) => Err(failure(Code::NotADefinition, 0, "the file is neither XML nor JSON")),
    }
}

fn too_deep(at: usize) -> Failure {
    failure(Code::Limit, at, format!("the file is nested more than {MAX_DEPTH} levels deep"))
}

/// Starts a new line. Writing a fixed length and cutting it is faster than a copy of any length.
#[inline]
fn indent(out: &mut String, width: usize) {
    let end = out.len() + 1 + width;
    out.push_str("\n               ");
    while out.len() < end {
        out.push_str("                ");
    }
    out.truncate(end);
}
