//! Finds the definitions in a file: builder JSON, an API body, a GET or list response, or a data kit.

use super::model::{DataObject, Definition};
use crate::finding::{Code, Escape, Findings};
use crate::formula::{self, Dialect};
use crate::syntax::model::{Model, Record};
use crate::syntax::shape::Field;
use crate::syntax::{Failure, Node, Value, failure, json};

/// Properties around the graph that change how or when a transform runs.
const RUN_SETTINGS: &[&str] = &["schedule", "fullRunFrequency", "currencyIsoCode", "primarySource", "runMode"];
/// Properties of a definition that only its wrapper needs.
const PACKAGING: &[&str] = &["Output", "tokenMap", "dloTokenMap", "dmoTokenMap", "id", "url"];
/// Properties that only a GET response has.
const RESPONSE_MARKS: &[&str] = &["id", "url", "status", "lastRunStatus", "actionUrls", "createdDate"];

#[derive(Clone, Copy)]
pub struct Found<'a> {
    /// What has the `nodes`.
    pub body: &'a Node<'a>,
    /// The API body around it, or the same node again.
    pub transform: &'a Node<'a>,
    /// Whether the transform has other definitions.
    pub has_siblings: bool,
}

impl<'a> Found<'a> {
    /// A property of the definition where it is one of several, and else of its transform.
    pub fn word(&self, key: &str) -> Option<&'a str> {
        let (own, shared) = (self.body.word(key), self.transform.word(key));
        if self.has_siblings { own.or(shared) } else { shared.or(own) }
    }

    /// The declared output objects.
    pub fn objects(&self) -> &'a [Node<'a>] {
        self.body.get("outputDataObjects").or(self.body.get("Output")).map_or(&[], Node::items)
    }

    /// Reports each setting of the wrapper that `is_kept` refuses.
    pub fn report_dropped(&self, is_kept: impl Fn(&str) -> bool, findings: &mut Findings) {
        let settings =
            RUN_SETTINGS.iter().flat_map(|key| self.transform.get(key).into_iter().chain(self.body.get(key)));
        for setting in settings.filter(|setting| !setting.is_vacant() && !is_kept(&setting.key)) {
            findings.add(Code::LeftOut, setting.head(), format!("the transform's `{}` is left out", setting.key));
        }
    }
}

/// Whether a property of a definition belongs neither to the model nor to a wrapper.
pub fn is_unknown(part: &Node) -> bool {
    Field::position(Definition::FIELDS, &part.key).is_none()
        && !RUN_SETTINGS.iter().chain(PACKAGING).any(|known| known.eq_ignore_ascii_case(&part.key))
}

/// Takes the JSON out of a data kit and decodes HTML escapes. Returns the layers of escaping around a formula.
pub fn unwrap<'a>(root: &mut Node<'a>, file: &str) -> Result<Vec<Escape>, Failure> {
    let mut escapes = vec![Escape::Json];
    if root.key == "DataKitObjectTemplate" && root.word("sourceObjectType") == Some("MktDataTransform") {
        *root = kit_payload(root, file)?;
        escapes.insert(0, Escape::Xml);
    }
    if memchr::memchr(b'&', file.as_bytes()).is_some() && is_html_escaped(root) {
        decode_html(root);
        escapes.push(Escape::Xml);
    }
    Ok(escapes)
}

/// Parses JSON that is the text of `node`, as if it stood in the file.
fn embedded(node: &Node, escapes: &[Escape], file: &str) -> Result<Node<'static>, Failure> {
    let mut text = file.get(node.span.range()).unwrap_or_default().to_owned();
    let mut offsets: Vec<u32> = (node.span.start..=node.span.end).collect();
    for escape in escapes {
        let (unescaped, inner) = escape.unescape(&text);
        (text, offsets) = (unescaped, inner.iter().map(|at| offsets[*at as usize]).collect());
    }
    let relocate = |at: u32| offsets[(at as usize).min(offsets.len() - 1)];
    match json::parse(node.text().unwrap_or_default()) {
        Ok(tree) => Ok(tree.into_owned(&relocate)),
        Err(cause) => Err(failure(cause.code, relocate(cause.place.span.start) as usize, cause.message)),
    }
}

fn kit_payload(kit: &Node, file: &str) -> Result<Node<'static>, Failure> {
    let missing = || failure(Code::Missing, kit.at as usize, "the data kit has no `entityPayload`");
    let mut payload = embedded(kit.get("entityPayload").ok_or_else(missing)?, &[Escape::Xml], file)?;
    let definitions = payload.children_mut().iter_mut().filter(|child| child.key.starts_with("definition"));
    for definition in definitions.flat_map(Node::items_mut) {
        // Older exports hold this as JSON inside a JSON string.
        for output in definition.children_mut().iter_mut().filter(|part| part.key == "Output" && part.text().is_some())
        {
            output.value = embedded(output, &[Escape::Xml, Escape::Json], file)?.value;
        }
    }
    if let (Value::Record(parts), Some(name)) = (&mut payload.value, kit.word("sourceObject")) {
        parts.retain(|part| part.key != "name");
        parts.push(Node::new("name", Value::Text(name.to_owned().into())));
    }
    Ok(payload)
}

fn collect_formulas<'n>(node: &'n Node, formulas: &mut Vec<&'n str>) {
    formulas.extend(node.text().filter(|_| matches!(&*node.key, "formulaExpression" | "sqlFilterExpression")));
    node.children().iter().for_each(|child| collect_formulas(child, formulas));
}

fn is_html_escaped(root: &Node) -> bool {
    let mut formulas = Vec::new();
    collect_formulas(root, &mut formulas);
    let is_response = |transform: &Node| RESPONSE_MARKS.iter().any(|key| transform.get(key).is_some());
    let needs_decoding = |text: &&str| {
        text.contains('&')
            && !formula::parses(text, Dialect::Bdt)
            && formula::parses(&Escape::Xml.unescape(text).0, Dialect::Bdt)
    };
    !formulas.iter().any(|text| text.contains(['\'', '"']))
        && (transforms(root).iter().any(is_response) || formulas.iter().any(needs_decoding))
}

fn decode_html(node: &mut Node) {
    match &mut node.value {
        Value::Text(text) if text.contains('&') => *text = Escape::Xml.unescape(text).0.into(),
        _ => node.children_mut().iter_mut().for_each(decode_html),
    }
}

fn transforms<'a>(root: &'a Node<'a>) -> &'a [Node<'a>] {
    // The Salesforce CLI wraps a response in `result`.
    let root = root.get("result").unwrap_or(root);
    root.get("dataTransforms").unwrap_or(root).items()
}

/// None if the document is not a BDT. A transform of another kind is reported.
pub fn find<'a>(root: &'a Node<'a>, findings: &mut Findings) -> Option<Vec<Found<'a>>> {
    let (mut found, mut is_transform) = (Vec::new(), false);
    for transform in transforms(root).iter().filter(|_| root.key.is_empty()) {
        let listed = transform.get("definitions").filter(|list| !list.is_vacant()).or(transform.get("definition"));
        let bodies = listed.unwrap_or(transform).items();
        for body in bodies {
            let is = |node: &Node, kinds: &[&str]| {
                node.word("type").is_some_and(|word| kinds.iter().any(|kind| kind.eq_ignore_ascii_case(word)))
            };
            let other = if listed.is_some() && (body.get("manifest").is_some() || is(body, &["DCSQL"])) {
                Some("DCSQL")
            } else if listed.is_some() && (is(transform, &["STREAMING"]) || is(body, &["SQL"])) {
                Some("streaming")
            } else {
                None
            };
            let nodes = body.get("nodes").filter(|nodes| matches!(nodes.value, Value::Record(_)));
            let is_graph = |nodes: &Node| {
                nodes.children().iter().any(|node| node.get("action").is_some())
                    || nodes.is_vacant() && body.get("version").is_some()
            };
            if let Some(kind) = other {
                let name = transform.word("name").map_or("this".to_owned(), |name| format!("`{name}`"));
                findings.add(
                    Code::NotBatch,
                    body.head(),
                    format!("{name} is a {kind} transform, not a graph of nodes"),
                );
                is_transform = true;
            } else if nodes.is_some_and(is_graph) {
                found.push(Found { body, transform, has_siblings: bodies.len() > 1 });
            }
        }
    }
    (is_transform || !found.is_empty()).then_some(found)
}

pub fn read<'a>(found: Found<'a>, findings: &mut Findings) -> Definition<'a> {
    let mut definition = Definition { node: Some(found.body), ..Definition::default() };
    for part in found.body.children() {
        if part.key.eq_ignore_ascii_case("nodes") {
            for step in part.children() {
                findings.enter(&step.key);
                definition.nodes.add(step, findings);
            }
            findings.leave();
        } else if part.key.eq_ignore_ascii_case("ui") {
            definition.ui.fill(part, findings);
        } else if is_unknown(part) {
            crate::syntax::model::report_unknown(found.body, part, Definition::FIELDS, findings);
        }
    }
    // An org adds many properties to an output object, and none of them changes the rows.
    let objects = found.objects().iter().map(|object| {
        let mut read = DataObject::read(object, &mut Findings::default());
        for field in read.fields.iter_mut().filter(|field| field.qualifier.is_none()) {
            field.qualifier =
                field.node.and_then(|node| node.word("keyQualifierField")).map(crate::syntax::model::Text::new);
        }
        read
    });
    definition.objects = Some(objects.collect());
    definition
}
