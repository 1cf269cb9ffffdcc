//! The public functions, over bytes and options. Nothing here touches files, the clock or the terminal.

mod base;
pub(crate) mod compare;
pub(crate) mod convert;
pub(crate) mod document;
pub(crate) mod pair;
pub(crate) mod rows;

use crate::finding::{Code, Finding, Findings, Level};
use crate::ir::{Format, Pipeline};
use crate::org::{Org, Project, ProjectReader, Settings, SettingsFile};
pub use base::rebase;
pub use compare::diff;
pub use convert::{check, convert};
use document::File;
pub use rows::{OutputRows, run, verify};

/// The bytes of a file, and the name that findings call it by.
///
/// A definition that states no API name takes this name's last part, up to its first dot. `-` stands for no name.
#[derive(Clone, Copy, Debug)]
pub struct Input<'a> {
    pub(crate) name: &'a str,
    pub(crate) bytes: &'a [u8],
}

impl<'a> Input<'a> {
    /// The most bytes that a definition's file can have.
    pub const MAX_BYTES: usize = crate::syntax::MAX_BYTES;

    /// The bytes are UTF-8, or UTF-16 with a byte-order mark.
    pub fn new(name: &'a str, bytes: &'a [u8]) -> Self {
        Input { name, bytes }
    }

    /// Whether `findings` say only that this is some other file, as most in a folder are, and not a damaged definition.
    pub fn is_unrelated(self, findings: &[Finding]) -> bool {
        let [Finding { code: Code::NotADefinition | Code::Malformed | Code::Limit, .. }] = findings else {
            return false;
        };
        let text = encoding_rs::UTF_8.decode(self.bytes).0.replace('\0', "");
        let has = |marks: &[&str]| marks.iter().all(|mark| text.contains(mark));
        let marks: [&[&str]; 4] = [
            &["BatchCalcJobDefinition xmlns"],
            &["<BatchCalcJobDefinition"],
            &["\"datasources\""],
            &["\"nodes\"", "\"action\""],
        ];
        !self.name.to_lowercase().contains(".batchcalcjobdefinition") && !marks.into_iter().any(has)
    }
}

/// What every operation takes. The default converts a real file.
///
/// ```
/// let mut options = dpe_bdt::Options::default();
/// options.variables.push(("As_Of".into(), "2025-12-31".into()));
/// options.strict = true;
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The settings file.
    pub settings: Settings,
    /// The org's metadata.
    pub project: Project,
    /// Values of input variables, by name. They win over the settings.
    pub variables: Vec<(String, String)>,
    /// Whether `variables` serve many definitions, so that one which lacks a variable is not worth a warning.
    pub shares_variables: bool,
    /// The definition's API name, in place of the one that the input states.
    pub name: Option<String>,
    /// Whether a warning blocks a result, as an error does.
    pub strict: bool,
    /// Whether to convert the outputs that do not depend on a node with an error.
    pub partial: bool,
    /// What `NOW()` gives when rows are computed. The default is a fixed time, so that results repeat.
    pub now: Option<std::time::SystemTime>,
    /// What generated rows are drawn from.
    pub seed: u64,
}

impl Options {
    pub(crate) fn org(&self) -> Org<'_> {
        Org { settings: &self.settings.0, project: &self.project, variables: &self.variables }
    }

    pub(crate) fn data_space<'a>(&'a self, pipeline: &'a Pipeline) -> &'a str {
        let own = Some(pipeline.data_space.as_str()).filter(|own| !own.is_empty());
        self.settings.0.data_cloud.data_space.as_deref().or(own).unwrap_or("default")
    }
}

/// A result, and what the user should know about it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome<T> {
    /// Empty or `None` where an error stood in the way.
    pub value: T,
    /// In the order of their places.
    pub findings: Vec<Finding>,
}

impl<T> Outcome<T> {
    /// Whether any finding is an error.
    pub fn has_errors(&self) -> bool {
        self.findings.iter().any(|finding| finding.level == Level::Error)
    }
}

/// What a conversion writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Target {
    /// The JSON that the transform builder uploads.
    Bdt,
    /// The body of the Connect API's create call.
    BdtApi,
    /// Metadata XML.
    Dpe,
    /// The JSON that the DPE builder uploads.
    DpeJson,
    /// A Spark SQL script with a view per node.
    Sql,
}

impl Target {
    /// What the name of such a file ends in.
    pub fn suffix(self) -> &'static str {
        match self {
            Target::Bdt | Target::BdtApi | Target::DpeJson => ".json",
            Target::Dpe => ".batchCalcJobDefinition-meta.xml",
            Target::Sql => ".sql",
        }
    }

    pub(crate) fn format(self) -> Option<Format> {
        match self {
            Target::Bdt | Target::BdtApi => Some(Format::Bdt),
            Target::Dpe | Target::DpeJson => Some(Format::Dpe),
            Target::Sql => None,
        }
    }
}

/// One converted definition.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Converted {
    /// Its API name, or empty.
    pub name: String,
    /// What `text` is.
    pub target: Target,
    /// The whole file.
    pub text: String,
}

/// What a definition is, reads and writes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Summary {
    /// Its API name, or empty.
    pub name: String,
    /// Its label, or empty.
    pub label: String,
    /// Its language.
    pub format: Format,
    /// The objects that it reads, sorted.
    pub sources: Vec<String>,
    /// The objects that it writes, sorted.
    pub targets: Vec<String>,
    /// Its input variables.
    pub variables: Vec<String>,
}

/// Lists the definitions in an input, whatever its wrapper.
///
/// ```
/// use dpe_bdt::{Format, Input, Options, read};
///
/// let dpe = include_bytes!("../../examples/force-app/main/default/batchCalcJobDefinitions/Donor_Summary.batchCalcJobDefinition-meta.xml");
/// let summary = &read(Input::new("Donor_Summary.xml", dpe), &Options::default()).value[0];
/// assert_eq!((summary.format, summary.name.as_str()), (Format::Dpe, "Donor_Summary"));
/// assert_eq!(summary.targets, ["Account"]);
/// ```
pub fn read(input: Input, options: &Options) -> Outcome<Vec<Summary>> {
    let (file, mut findings) = (File::decode(input), Findings::default());
    let root = file.parse(&mut findings);
    let entries = root.as_ref().map(|root| file.entries(root, options, &mut findings)).unwrap_or_default();
    let summaries = entries.iter().map(|entry| {
        let pipeline = entry.lower_untyped(options, &mut findings);
        let sorted = |names: std::collections::BTreeSet<String>| names.into_iter().collect();
        Summary {
            name: entry.name.to_string(),
            label: pipeline.label.to_string(),
            format: pipeline.format,
            sources: sorted(pipeline.sources().map(|(_, source)| source.object.name.to_string()).collect()),
            targets: sorted(pipeline.sinks().map(|(_, sink)| sink.target.name.to_string()).collect()),
            variables: pipeline.symbols.variables.iter().map(|variable| variable.name.to_string()).collect(),
        }
    });
    Outcome { value: summaries.collect(), findings: file.report(findings, options) }
}

/// What a finding's code means and what to do about it, or `None` if there is no such code.
///
/// ```
/// assert!(dpe_bdt::explain("e0203").unwrap().starts_with("E0203 (error): Unknown field"));
/// ```
pub fn explain(code: &str) -> Option<String> {
    let code = Code::parse(code)?;
    Some(format!(
        "{code} ({}): {}\n\n{}\n\nWhat to do: {}\n",
        code.level(),
        code.title(),
        code.explanation(),
        code.action()
    ))
}

impl Settings {
    /// Reads a settings file. A misspelt key is an error.
    pub fn parse(input: Input) -> Result<Settings, Vec<Finding>> {
        SettingsFile::parse(input.name, input.bytes).map(Settings)
    }
}

impl ProjectReader {
    /// Takes in what a file tells. It is named by its path, since a field's object is the folder above it.
    pub fn add(&mut self, file: Input) -> Result<(), Vec<Finding>> {
        self.read(file.name, file.bytes)
    }
}
