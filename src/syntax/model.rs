//! Typed models over the tree.
//!
//! Reading never stops: a bad or missing part is reported and left at its default, so one run finds every problem.

use super::shape::{Count, Field, Shape};
use super::{Node, Value};
use crate::finding::{Code, Findings, Span};
use std::borrow::Cow;

pub trait Model<'a>: Default {
    const SHAPE: Shape;
    const COUNT: Count = Count::One;

    /// Takes one occurrence of the element.
    fn fill(&mut self, node: &'a Node<'a>, findings: &mut Findings);

    /// Null is left out when written.
    fn into_value(self) -> Value<'a>;

    fn read(node: &'a Node<'a>, findings: &mut Findings) -> Self {
        let mut model = Self::default();
        model.fill(node, findings);
        model
    }
}

fn expected(what: &str, node: &Node, findings: &mut Findings) {
    let subject = if node.key.is_empty() { "this item".to_owned() } else { format!("`{}`", node.key) };
    match node.text() {
        Some(text) => findings.add(Code::BadValue, node.span, format!("{subject} must be {what}, not `{text}`")),
        None => findings.add(Code::BadValue, node.head(), format!("{subject} must be {what}")),
    };
}

/// Text with its place. A missing one is empty and has been reported.
#[derive(Clone, Debug, Default)]
pub struct Text<'a> {
    pub value: Cow<'a, str>,
    pub span: Span,
}

impl std::ops::Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.value
    }
}

impl std::fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self)
    }
}

impl<'a> Text<'a> {
    pub fn new(value: impl Into<Cow<'a, str>>) -> Self {
        Text { value: value.into(), span: Span::default() }
    }

    pub fn copy(value: &str) -> Self {
        Text::new(value.to_owned())
    }

    /// Nothing for empty text.
    pub fn some(value: &str) -> Option<Self> {
        (!value.is_empty()).then(|| Text::copy(value))
    }
}

impl<'a> From<&'a str> for Text<'a> {
    fn from(value: &'a str) -> Self {
        Text::new(value)
    }
}

impl From<compact_str::CompactString> for Text<'_> {
    fn from(name: compact_str::CompactString) -> Self {
        Text::new(name.into_string())
    }
}

impl<'a> Model<'a> for Text<'a> {
    const SHAPE: Shape = Shape::Text;

    fn fill(&mut self, node: &'a Node<'a>, findings: &mut Findings) {
        match node.text() {
            Some(text) => *self = Text { value: Cow::Borrowed(text), span: node.span },
            None => expected("text", node, findings),
        }
    }

    fn into_value(self) -> Value<'a> {
        Value::Text(self.value)
    }
}

pub fn parse_flag(text: &str) -> Option<bool> {
    let is = |spellings: [&str; 2]| spellings.iter().any(|spelling| spelling.eq_ignore_ascii_case(text.trim()));
    if is(["false", "0"]) { Some(false) } else { is(["true", "1"]).then_some(true) }
}

impl<'a> Model<'a> for bool {
    const SHAPE: Shape = Shape::Flag;

    fn fill(&mut self, node: &'a Node<'a>, findings: &mut Findings) {
        match node.text().and_then(parse_flag) {
            Some(flag) => *self = flag,
            None => expected("true or false", node, findings),
        }
    }

    fn into_value(self) -> Value<'a> {
        Value::Bool(self)
    }
}

pub fn parse_whole(text: &str) -> Option<i32> {
    text.trim().trim_end_matches(".0").parse().ok()
}

impl<'a> Model<'a> for i32 {
    const SHAPE: Shape = Shape::Whole;

    fn fill(&mut self, node: &'a Node<'a>, findings: &mut Findings) {
        match node.text().and_then(parse_whole) {
            Some(number) => *self = number,
            None => expected("a whole number", node, findings),
        }
    }

    fn into_value(self) -> Value<'a> {
        Value::Number(self.to_string().into())
    }
}

impl<'a, T: Model<'a>> Model<'a> for Option<T> {
    const SHAPE: Shape = T::SHAPE;
    const COUNT: Count = if matches!(T::COUNT, Count::Many) { Count::Many } else { Count::Optional };

    fn fill(&mut self, node: &'a Node<'a>, findings: &mut Findings) {
        if node.text() != Some("") || matches!(T::SHAPE, Shape::Text | Shape::Any) {
            self.get_or_insert_default().fill(node, findings);
        }
    }

    fn into_value(self) -> Value<'a> {
        self.map_or(Value::Null, T::into_value)
    }
}

impl<'a, T: Model<'a>> Model<'a> for Vec<T> {
    const SHAPE: Shape = if matches!(T::COUNT, Count::Many) { Shape::Any } else { T::SHAPE };
    const COUNT: Count = Count::Many;

    fn fill(&mut self, node: &'a Node<'a>, findings: &mut Findings) {
        for item in node.items() {
            self.push_mut(T::default()).fill(item, findings);
        }
    }

    fn into_value(self) -> Value<'a> {
        Value::List(self.into_iter().map(|item| Node::new("", item.into_value())).collect())
    }
}

/// A JSON object whose keys are data, in file order.
#[derive(Clone, Debug, Default)]
pub struct Map<'a, T>(pub Vec<(Text<'a>, T)>);

impl<'a, T: Model<'a>> Map<'a, T> {
    pub fn add(&mut self, entry: &'a Node<'a>, findings: &mut Findings) {
        self.0.push((Text { value: Cow::Borrowed(&entry.key), span: entry.head() }, T::read(entry, findings)));
    }
}

impl<'a, T: Model<'a>> Model<'a> for Map<'a, T> {
    const SHAPE: Shape = Shape::Map(&T::SHAPE);

    fn fill(&mut self, node: &'a Node<'a>, findings: &mut Findings) {
        let Value::Record(children) = &node.value else { return expected("an object", node, findings) };
        children.iter().for_each(|child| self.add(child, findings));
    }

    fn into_value(self) -> Value<'a> {
        Value::Record(self.0.into_iter().map(|(key, item)| Node::new(key.value, item.into_value())).collect())
    }
}

/// A part whose model depends on its context, or that nothing reads.
#[derive(Clone, Debug)]
pub enum Any<'a> {
    Read(&'a Node<'a>),
    Made(Value<'a>),
}

impl Default for Any<'_> {
    fn default() -> Self {
        Any::Made(Value::Null)
    }
}

impl<'a> Any<'a> {
    pub fn of(model: impl Model<'a>) -> Self {
        Any::Made(model.into_value())
    }

    pub fn node(&self) -> Option<&'a Node<'a>> {
        match self {
            Any::Read(node) => Some(node),
            Any::Made(_) => None,
        }
    }
}

impl<'a> Model<'a> for Any<'a> {
    const SHAPE: Shape = Shape::Any;
    const COUNT: Count = Count::Optional;

    fn fill(&mut self, node: &'a Node<'a>, _: &mut Findings) {
        *self = Any::Read(node);
    }

    fn into_value(self) -> Value<'a> {
        match self {
            Any::Read(node) => node.value.clone(),
            Any::Made(value) => value,
        }
    }
}

/// Whether two spellings of a keyword agree but for letter case and underscores.
pub fn same_keyword(a: &str, b: &str) -> bool {
    fn letters(word: &str) -> impl Iterator<Item = u8> {
        word.trim().bytes().filter(|byte| *byte != b'_').map(|byte| byte.to_ascii_lowercase())
    }
    letters(a).eq(letters(b))
}

/// The value that the node spells. Of several spellings for one value, the first is the one to suggest.
pub fn read_keyword<T: Copy + Default + PartialEq>(
    node: &Node,
    spellings: impl Iterator<Item = (T, &'static str)> + Clone,
    findings: &mut Findings,
) -> T {
    let word = node.text().unwrap_or_default();
    let exact = spellings.clone().find(|(_, spelling)| *spelling == word);
    if let Some((value, _)) = exact.or_else(|| spellings.clone().find(|(_, spelling)| same_keyword(spelling, word))) {
        return value;
    }
    let mut choices: Vec<_> = spellings.collect();
    choices.dedup_by_key(|(value, _)| *value);
    let choices: Vec<_> = choices.into_iter().map(|(_, spelling)| spelling).collect();
    let message = format!("`{word}` is not a value of `{}`, which takes {}", node.key, choices.join(", "));
    findings.misspelt(Code::BadValue, node.span, message, word, choices);
    T::default()
}

/// Hands each child to `fill` with the index of its field, and reports unknown, repeated and missing ones.
#[inline]
pub fn read_record<'a>(
    node: &'a Node<'a>,
    fields: &[Field],
    findings: &mut Findings,
    mut fill: impl FnMut(usize, &'a Node<'a>, &mut Findings),
) {
    if !matches!(node.value, Value::Record(_)) && node.text().is_none_or(|text| !text.trim().is_empty()) {
        return expected("an object with parts of its own", node, findings);
    }
    let mut seen = 0u64;
    for child in node.children().iter().filter(|child| !matches!(child.value, Value::Null)) {
        let Some(index) = Field::position(fields, &child.key) else {
            report_unknown(node, child, fields, findings);
            continue;
        };
        if seen & 1 << index != 0 && fields[index].count != Count::Many {
            findings.add(Code::Repeated, child.head(), format!("`{}` is given twice", child.key));
        } else if fields[index].count != Count::One || child.text().is_none_or(|text| !text.is_empty()) {
            seen |= 1 << index;
            fill(index, child, findings);
        }
    }
    for (index, field) in fields.iter().enumerate() {
        if field.count == Count::One && seen & 1 << index == 0 {
            let owner = node.word("name").or(node.word("alias")).unwrap_or(&node.key);
            let owner = if owner.is_empty() { "this object".to_owned() } else { format!("`{owner}`") };
            findings.add(Code::Missing, node.head(), format!("{owner} has no `{}`", field.key));
        }
    }
}

#[cold]
pub fn report_unknown(owner: &Node, child: &Node, fields: &[Field], findings: &mut Findings) {
    if !child.is_vacant() {
        let owner = owner.word("alias").or(owner.word("name")).map(|name| format!(" of {name}")).unwrap_or_default();
        findings.unknown.push((format!("{}{owner}", child.key).into(), child.canonical_text().into()));
        let message = format!("`{}` is unknown, and a conversion leaves it out", child.key);
        findings.misspelt(Code::Unknown, child.head(), message, &child.key, fields.iter().map(|field| field.key));
    }
}

pub trait Record<'a> {
    const FIELDS: &'static [Field];

    fn node(&self) -> Option<&'a Node<'a>>;

    /// Where a finding about the whole record points.
    fn head(&self) -> Span {
        self.node().map(Node::head).unwrap_or_default()
    }

    /// Where a finding about one of its elements points.
    fn span_of(&self, key: &str) -> Span {
        self.node().and_then(|node| node.get(key)).map_or_else(|| self.head(), Node::head)
    }
}
