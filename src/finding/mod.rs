//! Codes, places, findings and their renderings.

mod code;
mod place;
mod render;

pub use code::{Code, Level};
use compact_str::CompactString;
use place::Cursor;
pub use place::{Escape, Place, Span};
pub use render::Digest;

/// Something that the user should know about an input: what, where, and what to do next.
#[derive(Clone, Debug, PartialEq, serde::Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Finding {
    /// The kind of finding.
    #[schemars(with = "String", pattern("^[EWN][0-9]{4}$"))]
    pub code: Code,
    /// How much it matters.
    pub level: Level,
    /// What was found, in one sentence.
    pub message: String,
    /// The name of the input.
    pub file: String,
    /// The line, from 1.
    pub line: u32,
    /// The column in characters, from 1.
    pub column: u32,
    /// The node concerned, if any.
    pub node: Option<String>,
    /// What to do next.
    pub help: String,
    #[serde(skip)]
    pub(crate) place: Place,
    #[serde(skip)]
    label: String,
    #[serde(skip)]
    excerpt: Option<(String, Span)>,
}

impl Finding {
    /// A finding about a file as a whole.
    pub fn about_file(code: Code, file: &str, message: impl Into<String>) -> Finding {
        Finding { file: file.to_owned(), ..Finding::new(code, Place::default(), message) }
    }

    pub(crate) fn new(code: Code, place: impl Into<Place>, message: impl Into<String>) -> Finding {
        Finding {
            code,
            level: code.level(),
            message: message.into(),
            file: String::new(),
            line: 1,
            column: 1,
            node: None,
            help: code.action().to_owned(),
            place: place.into(),
            label: String::new(),
            excerpt: None,
        }
    }

    pub(crate) fn help(&mut self, help: impl Into<String>) -> &mut Self {
        self.help = help.into();
        self
    }

    /// Where one of `candidates` is close to the unknown `word`, names it as the help.
    pub(crate) fn suggest<'a>(&mut self, word: &str, candidates: impl IntoIterator<Item = &'a str>) {
        if let Some(name) = closest(word, candidates) {
            self.help(format!("did you mean `{name}`?"));
        }
    }

    /// Sets the words shown beside the marked text.
    pub(crate) fn label(&mut self, label: impl Into<String>) -> &mut Self {
        self.label = label.into();
        self
    }

    pub(crate) fn is_error(&self) -> bool {
        self.level == Level::Error
    }
}

/// The candidate that `word` is most likely a misspelling of.
pub fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.get(..word.floor_char_boundary(100))?.to_lowercase();
    let near = candidates.into_iter().filter(|name| name.len().abs_diff(word.len()) <= word.len().div_ceil(3));
    let scored = near.map(|name| (strsim::osa_distance(&word, &name.to_lowercase()), name));
    scored.min().filter(|(distance, _)| *distance <= word.len().div_ceil(3)).map(|(_, name)| name)
}

/// Collects the findings of one file. New ones belong to the node last entered.
#[derive(Clone, Debug, Default)]
pub struct Findings {
    pub list: Vec<Finding>,
    /// Each element that no model knows, as where it stands and what it says, for `diff`.
    pub unknown: Vec<(CompactString, CompactString)>,
    node: CompactString,
}

impl Findings {
    pub fn enter(&mut self, node: &str) {
        self.node.clear();
        self.node.push_str(node);
    }

    pub fn leave(&mut self) {
        self.node.clear();
    }

    pub fn add(&mut self, code: Code, place: impl Into<Place>, message: impl Into<String>) -> &mut Finding {
        self.push(Finding::new(code, place, message))
    }

    pub fn push(&mut self, mut finding: Finding) -> &mut Finding {
        if !self.node.is_empty() {
            finding.node = Some(self.node.to_string());
        }
        self.list.push_mut(finding)
    }

    /// Adds a finding about an unknown `word`, suggesting the closest of `candidates`.
    pub fn misspelt<'a>(
        &mut self,
        code: Code,
        place: impl Into<Place>,
        message: String,
        word: &str,
        candidates: impl IntoIterator<Item = &'a str>,
    ) -> &mut Finding {
        // A search per finding would take quadratic time on a file that is wrong throughout.
        let can_search = self.list.len() < 100;
        let finding = self.add(code, place, message);
        if can_search {
            finding.suggest(word, candidates);
        }
        finding
    }

    pub fn has_errors(&self) -> bool {
        self.list.iter().any(Finding::is_error)
    }

    /// Gives each finding its line and column in `text`, and returns them in file order without repeats.
    pub fn locate(self, file: &str, text: &str, escapes: &[Escape]) -> Vec<Finding> {
        let mut list = self.list;
        for finding in &mut list {
            finding.place = finding.place.resolve(text, escapes).into();
        }
        list.sort_by(|a, b| (a.place.span.start, a.code, &a.message).cmp(&(b.place.span.start, b.code, &b.message)));
        list.dedup();
        let mut cursor = Cursor::new(text);
        for finding in &mut list {
            let range = finding.place.span.range();
            cursor.advance(range.start);
            (finding.line, finding.column) = (cursor.line, cursor.column);
            finding.excerpt = (!range.is_empty() && !text.is_empty()).then(|| cursor.excerpt(range.len()));
            file.clone_into(&mut finding.file);
        }
        list
    }
}
