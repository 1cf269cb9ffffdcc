//! From an input's bytes to its definitions, and from each of those to a typed pipeline.

use super::{Input, Options};
use crate::finding::{Code, Escape, Finding, Findings, Level, Span};
use crate::ir::{Format, Name, Pipeline, typing};
use crate::org::VariableSetting;
use crate::syntax::{self, Failure, MAX_BYTES, Node};
use crate::{bdt, dpe, passes};
use std::borrow::Cow;
use std::cell::OnceCell;

/// The decoded text of an input.
pub struct File<'a> {
    pub name: &'a str,
    text: Cow<'a, str>,
    damage: Option<Failure>,
    /// The layers of escaping around a formula, known once the text is parsed.
    escapes: OnceCell<Vec<Escape>>,
}

#[derive(Clone, Copy)]
pub enum Found<'a> {
    Dpe(dpe::read::Found<'a>),
    Bdt(bdt::read::Found<'a>),
}

/// One definition of a file.
pub struct Entry<'a> {
    pub found: Found<'a>,
    /// Its API name, or empty.
    pub name: Name,
}

impl<'a> File<'a> {
    pub fn decode(input: Input<'a>) -> File<'a> {
        let (text, decoded) = match input.bytes.len() {
            0..=MAX_BYTES => syntax::decode(input.bytes),
            _ => {
                let message = format!("the file is larger than {} MiB", MAX_BYTES >> 20);
                (Cow::Borrowed(""), Err(Box::new(Finding::new(Code::Limit, Span::default(), message))))
            }
        };
        File { name: input.name, text, damage: decoded.err(), escapes: OnceCell::new() }
    }

    pub fn parse(&self, findings: &mut Findings) -> Option<Node<'_>> {
        let parsed = self.damage.clone().map_or_else(|| syntax::parse(&self.text), Err).and_then(|mut root| {
            let is_dpe_xml = root.key.eq_ignore_ascii_case(dpe::model::ROOT);
            let escapes = if is_dpe_xml { vec![Escape::Xml] } else { bdt::read::unwrap(&mut root, &self.text)? };
            let _ = self.escapes.set(escapes);
            Ok(root)
        });
        parsed.map_err(|failure| _ = findings.push(*failure)).ok()
    }

    /// The file's name up to its first dot, or empty.
    pub fn stem(&self) -> &'a str {
        let file = self.name.rsplit(['/', '\\']).next().filter(|file| !matches!(*file, "-" | "<stdin>"));
        file.and_then(|file| file.split('.').next()).unwrap_or_default()
    }

    /// The definitions in `root`. Where there are none, an error says why.
    pub fn entries<'t>(&self, root: &'t Node<'t>, options: &Options, findings: &mut Findings) -> Vec<Entry<'t>> {
        let found: Vec<_> = match dpe::read::find(root) {
            Some(found) => found.into_iter().map(|found| (Found::Dpe(found), found.name)).collect(),
            None => match bdt::read::find(root, findings) {
                Some(found) => found.into_iter().map(|found| (Found::Bdt(found), found.word("name"))).collect(),
                None => {
                    let what = if root.key.is_empty() { "this JSON".to_owned() } else { format!("`<{}>`", root.key) };
                    findings.add(
                        Code::NotADefinition,
                        root.head(),
                        format!("{what} is neither a DPE definition nor a batch data transform"),
                    );
                    Vec::new()
                }
            },
        };

        let (is_alone, mut names) = (found.len() == 1, crate::ir::names::Namer::default());
        let entries = found.into_iter().map(|(found, stated)| {
            // The Tooling API puts a namespace before the name.
            let stated = stated.and_then(|name| name.rsplit("__").next());
            let name = options.name.as_deref().filter(|_| is_alone).or(stated).unwrap_or(self.stem());
            Entry { found, name: if is_alone { name.into() } else { names.fresh(name) } }
        });
        entries.collect()
    }

    /// Applies the user's review to the findings, and gives each its place.
    pub fn report(&self, mut findings: Findings, options: &Options) -> Vec<Finding> {
        findings.list.retain(|finding| !options.accepts(finding.code));
        findings.locate(self.name, &self.text, self.escapes.get().map_or(&[], Vec::as_slice))
    }
}

impl Options {
    pub(crate) fn accepts(&self, code: Code) -> bool {
        self.settings.0.findings.accept.contains(&code)
    }

    /// Whether the findings stand in the way of a result.
    pub(crate) fn blocks(&self, findings: &Findings) -> bool {
        let counts = |finding: &Finding| finding.is_error() || self.strict && finding.level == Level::Warning;
        findings.list.iter().any(|finding| counts(finding) && !self.accepts(finding.code))
    }
}

impl Entry<'_> {
    pub fn format(&self) -> Format {
        if matches!(self.found, Found::Dpe(_)) { Format::Dpe } else { Format::Bdt }
    }

    /// The pipeline before its types are settled.
    pub fn lower_untyped(&self, options: &Options, findings: &mut Findings) -> Pipeline {
        let org = options.org();
        let mut pipeline = match self.found {
            Found::Bdt(found) => bdt::lower(found, &bdt::read::read(found, findings), &self.name, findings),
            Found::Dpe(found) => {
                let given = |name: &str| match org.variable(&self.name, name)? {
                    VariableSetting::Text(text) => Some(dpe::Given { text, is_formula: false }),
                    VariableSetting::Formula(text) => Some(dpe::Given { text, is_formula: true }),
                };
                let pipeline = dpe::lower(&dpe::read::read(found.body, findings), &self.name, &given, findings);
                let declared = || pipeline.symbols.variables.iter().map(|variable| variable.name.as_str());
                for (name, _) in options.variables.iter().filter(|_| !options.shares_variables) {
                    if !declared().any(|known| known.eq_ignore_ascii_case(name)) {
                        findings.misspelt(
                            Code::UnusedValue,
                            pipeline.span,
                            format!("the definition has no variable `{name}`"),
                            name,
                            declared(),
                        );
                    }
                }
                pipeline
            }
        };
        passes::metadata::annotate(&mut pipeline, org, findings);
        pipeline
    }

    /// The typed pipeline, which is sound if no error was found.
    pub fn lower(&self, options: &Options, findings: &mut Findings) -> Pipeline {
        let mut pipeline = self.lower_untyped(options, findings);
        settle(&mut pipeline, findings);
        pipeline
    }
}

/// Types a lowered pipeline, and removes what leads to no output.
pub fn settle(pipeline: &mut Pipeline, findings: &mut Findings) {
    typing::assign_types(pipeline, findings);
    pipeline.prune(|_| true);
}
