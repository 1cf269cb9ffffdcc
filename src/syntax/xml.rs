//! XML as the Metadata API uses it: elements that hold either text or other elements.

use super::{Failure, MAX_DEPTH, Node, OUTPUT_CAPACITY, Value, failure, indent, scan, too_deep};
use crate::finding::{Code, Span};
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, errors, escape};
use std::borrow::Cow;

pub const NAMESPACE: &str = "http://soap.sforce.com/2006/04/metadata";

/// An element whose end tag is still to come.
struct Open<'a> {
    name: &'a str,
    /// The length of the name's namespace prefix, with its colon.
    prefix: usize,
    at: usize,
    content: usize,
    first_child: usize,
    /// Where it has text other than white space.
    text_at: Option<usize>,
    is_nil: bool,
}

impl<'a> Open<'a> {
    fn into_node(self, value: Value<'a>, end: usize) -> Node<'a> {
        let (key, at) = (Cow::Borrowed(&self.name[self.prefix..]), (self.at + self.prefix) as u32);
        Node { key, value, at, span: Span::new(self.content, end) }
    }
}

fn malformed(at: usize, message: impl std::fmt::Display) -> Failure {
    failure(Code::Malformed, at, format!("invalid XML: {message}"))
}

fn is_forbidden(byte: u8) -> bool {
    (byte < 0x20) & (byte != b'\n') & (byte != b'\t') & (byte != b'\r')
}

/// Where `text` has a character that XML cannot hold.
pub fn forbidden_at(text: &str) -> Option<usize> {
    let clean = scan::count_while(text.as_bytes(), |byte| !is_forbidden(byte));
    (clean < text.len()).then_some(clean)
}

/// What starts with `<`.
enum Markup<'a> {
    Start {
        name: &'a str,
        prefix: usize,
        is_empty: bool,
        is_nil: bool,
    },
    End(&'a str),
    /// A CDATA section.
    Text,
    /// A comment, a declaration or a processing instruction.
    Aside,
}

pub fn parse(text: &str) -> Result<Node<'_>, Failure> {
    if let Some(at) = forbidden_at(text) {
        return Err(malformed(at, "a control character"));
    }
    let (mut open, mut done): (Vec<Open>, Vec<Node>) = (Vec::new(), Vec::with_capacity(128));
    let (bytes, mut after) = (text.as_bytes(), 0);
    loop {
        let at = after + scan::count_while(&bytes[after..], |byte| byte <= b' ');
        let (found, length) = match bytes.get(at) {
            Some(b'<') => plain_tag(&text[at..]).map_or_else(|| other_markup(&text[at..], at), Ok)?,
            Some(_) => (Markup::Text, memchr::memchr(b'<', &bytes[at..]).unwrap_or(bytes.len() - at)),
            None => break,
        };
        after = at + length;
        match found {
            Markup::Start { .. } if open.is_empty() && !done.is_empty() => {
                return Err(malformed(at + 1, "a second root element"));
            }
            Markup::Start { .. } if open.len() >= MAX_DEPTH => return Err(too_deep(at + 1)),
            Markup::Start { name, prefix, is_empty, is_nil } => {
                let element =
                    Open { name, prefix, at: at + 1, content: after, first_child: done.len(), text_at: None, is_nil };
                if is_empty {
                    close(element, text, after, &mut done)?;
                } else if let Some(content) = plain_content(&text[after..], name).filter(|_| !is_nil) {
                    done.push(element.into_node(Value::Text(Cow::Borrowed(content)), after + content.len()));
                    after += content.len() + name.len() + "</>".len();
                } else {
                    open.push(element);
                }
            }
            Markup::End(end) => match open.pop() {
                Some(element) if element.name == end => close(element, text, at, &mut done)?,
                Some(Open { name, .. }) => return Err(malformed(at, format!("`</{end}>` closes `<{name}>`"))),
                None => return Err(malformed(at, format!("`</{end}>` closes nothing"))),
            },
            Markup::Text => {
                _ = open
                    .last_mut()
                    .ok_or_else(|| malformed(at, "text outside the root element"))?
                    .text_at
                    .get_or_insert(at)
            }
            Markup::Aside => {}
        }
    }
    match open.last() {
        Some(Open { name, .. }) => {
            Err(malformed(text.trim_end().len(), format!("the file ends inside `<{name}>`; it is cut short")))
        }
        None => done.pop().ok_or_else(|| malformed(0, "the file ends before any element")),
    }
}

/// `<name>` or `</name>` and its length. Nearly all tags are such, and a general reader takes three times as long on them.
#[inline]
fn plain_tag(rest: &str) -> Option<(Markup<'_>, usize)> {
    if rest.starts_with("</") {
        let end = memchr::memchr(b'>', rest.as_bytes())?;
        return Some((Markup::End(rest.get(2..end)?.trim_ascii_end()), end + 1));
    }
    let end = 1 + scan::count_while(&rest.as_bytes()[1..], |byte| byte.is_ascii_alphabetic());
    let name = rest.get(1..end).filter(|name| !name.is_empty() && rest.as_bytes().get(end) == Some(&b'>'))?;
    Some((Markup::Start { name, prefix: 0, is_empty: false, is_nil: false }, end + 1))
}

/// The text of an element that ends at once, with nothing in it to decode.
#[inline]
fn plain_content<'a>(rest: &'a str, name: &str) -> Option<&'a str> {
    let end = scan::count_while(rest.as_bytes(), |byte| (byte != b'<') & (byte != b'&') & (byte != b'\r'));
    let tag = rest.as_bytes()[end..].strip_prefix(b"</")?.strip_prefix(name.as_bytes())?;
    rest.get(..end).filter(|_| tag.starts_with(b">"))
}

/// Any other markup, which stands at `at` of its file.
#[cold]
fn other_markup(rest: &str, at: usize) -> Result<(Markup<'_>, usize), Failure> {
    let mut reader = Reader::from_str(rest);
    let event = reader.read_event().map_err(|error| describe(&error, at + reader.error_position() as usize))?;
    let found = match &event {
        Event::Start(tag) | Event::Empty(tag) => {
            let name = &rest[1..][..tag.name().0.len()];
            let prefix = name.rfind(':').map_or(0, |colon| colon + 1);
            if !is_name(&name[prefix..]) {
                return Err(malformed(at + 1, format!("`{name}` is not an element name")));
            }
            Markup::Start {
                name,
                prefix,
                is_empty: matches!(event, Event::Empty(_)),
                is_nil: read_attributes(tag, at + 1)?,
            }
        }
        Event::DocType(_) => return Err(malformed(at, "a DTD, which is refused since its entities can expand")),
        Event::CData(_) => Markup::Text,
        _ => Markup::Aside,
    };
    Ok((found, reader.buffer_position() as usize))
}

fn describe(error: &errors::Error, at: usize) -> Failure {
    match error {
        errors::Error::Syntax(cause) if cause.to_string().contains("end of input") => {
            malformed(at, "the file ends inside a tag; it is cut short")
        }
        _ => malformed(at, error),
    }
}

/// Whether the element is marked nil. The Metadata API keeps no data in attributes.
fn read_attributes(tag: &BytesStart, at: usize) -> Result<bool, Failure> {
    let mut is_nil = false;
    for attribute in tag.attributes() {
        let attribute = attribute.map_err(|error| malformed(at, error))?;
        let name = attribute.key.0;
        if name.ends_with(":nil") {
            is_nil = matches!(&*attribute.value, "true" | "1");
        }
    }
    Ok(is_nil)
}

#[inline]
fn close<'a>(element: Open<'a>, text: &'a str, end: usize, done: &mut Vec<Node<'a>>) -> Result<(), Failure> {
    let Open { name, content, first_child, .. } = element;
    let value = if done.len() > first_child {
        if let Some(stray) = element.text_at {
            return Err(malformed(stray, format!("stray text between the elements of `<{name}>`")));
        }
        Value::Record(done.drain(first_child..).collect())
    } else if element.is_nil {
        Value::Null
    } else {
        Value::Text(content_of(&text[content..end]).map_err(|message| malformed(content, message))?)
    };
    done.push(element.into_node(value, end));
    Ok(())
}

fn is_name(name: &str) -> bool {
    let is_part = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-' | '.');
    name.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && (scan::all(name.as_bytes(), |byte| byte.is_ascii_alphabetic()) || name.chars().all(is_part))
}

/// The text of an element without children.
fn content_of(raw: &str) -> Result<Cow<'_, str>, String> {
    if memchr::memchr3(b'&', b'<', b'\r', raw.as_bytes()).is_none() {
        return Ok(Cow::Borrowed(raw));
    }
    let mut reader = Reader::from_str(raw);
    let mut text = String::with_capacity(raw.len());
    loop {
        match reader.read_event().map_err(|error| error.to_string())? {
            Event::Text(part) => text.push_str(&part.xml10_content()),
            Event::CData(part) => text.push_str(&part.xml10_content()),
            Event::GeneralRef(entity) => match entity.resolve_char_ref().map_err(|error| error.to_string())? {
                Some(character) if character.is_ascii() && is_forbidden(character as u8) => {
                    return Err("a control character".into());
                }
                Some(character) => text.push(character),
                None => text.push_str(
                    escape::resolve_xml_entity(&entity).ok_or_else(|| format!("unknown entity `&{};`", &*entity))?,
                ),
            },
            Event::Eof => return Ok(Cow::Owned(text)),
            _ => {}
        }
    }
}

/// Writes a document as Salesforce retrieves it: four spaces a level, every special character escaped by name.
pub fn write(root: &Node) -> Result<String, Failure> {
    let mut out = String::with_capacity(OUTPUT_CAPACITY);
    out.extend(["<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<", &root.key, " xmlns=\"", NAMESPACE, "\">"]);
    for child in root.children() {
        write_element(&mut out, &child.key, child, 1)?;
    }
    out.extend(["\n</", &root.key, ">\n"]);
    Ok(out)
}

fn write_element(out: &mut String, name: &str, node: &Node, depth: usize) -> Result<(), Failure> {
    let unwritable = |what: &str| Err(failure(Code::NoForm, node.at as usize, format!("XML cannot hold {what}")));
    match &node.value {
        Value::Null => return Ok(()),
        Value::List(items) => return items.iter().try_for_each(|item| write_element(out, name, item, depth)),
        _ if !is_name(name) => return unwritable(&format!("an element named `{name}`")),
        _ => {}
    }
    indent(out, depth * 4);
    write_tag(out, "<", name);
    if let Some(text) = node.text() {
        if scan::all(text.as_bytes(), |byte| (byte == b' ') | matches!(byte, b'('..=b';') | matches!(byte, b'?'..=b'~'))
        {
            out.push_str(text);
        } else if forbidden_at(text).is_some() || text.contains(['\u{fffe}', '\u{ffff}']) {
            return unwritable(&format!("the control character in `{name}`"));
        } else {
            out.push_str(&escape::escape(text).replace('\r', "&#13;"));
        }
    } else if !node.children().is_empty() {
        node.children().iter().try_for_each(|child| write_element(out, &child.key, child, depth + 1))?;
        indent(out, depth * 4);
    }
    write_tag(out, "</", name);
    Ok(())
}

#[inline]
fn write_tag(out: &mut String, opening: &str, name: &str) {
    out.push_str(opening);
    out.push_str(name);
    out.push('>');
}
