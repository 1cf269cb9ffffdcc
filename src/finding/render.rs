//! Findings as a person reads them.

use super::{Code, Finding, Level};
use annotate_snippets::{AnnotationKind, Origin, Renderer, Snippet};
use std::collections::BTreeMap;
use std::fmt::Write;

const PLACES_PER_WARNING: usize = 6;
const PLACES_PER_ERROR: usize = 200;

/// Folds findings into one entry per code. Its memory does not grow with their number.
///
/// ```
/// use dpe_bdt::{Code, Digest, Finding};
///
/// let mut digest = Digest::default();
/// digest.add(Finding::about_file(Code::NotADefinition, "a.xml", "the file is empty"));
/// assert!(digest.render(false).starts_with("error[E0101]: the file is empty"));
/// assert_eq!(digest.summary(), "1 error");
/// ```
#[derive(Debug, Default)]
pub struct Digest {
    entries: BTreeMap<(std::cmp::Reverse<Level>, Code), Entry>,
}

#[derive(Debug, Default)]
struct Entry {
    shown: Vec<Finding>,
    count: usize,
}

impl Digest {
    /// Counts a finding, and keeps it if it is among the first of its code.
    pub fn add(&mut self, finding: Finding) {
        let entry = self.entries.entry((std::cmp::Reverse(finding.level), finding.code)).or_default();
        entry.count += 1;
        if entry.shown.len() < if finding.is_error() { PLACES_PER_ERROR } else { PLACES_PER_WARNING } {
            entry.shown.push(finding);
        }
    }

    /// How many findings of this level were added.
    pub fn count(&self, level: Level) -> usize {
        self.entries.iter().filter(|((of, _), _)| of.0 == level).map(|(_, entry)| entry.count).sum()
    }

    /// The counts, such as "1 error, 2 warnings".
    pub fn summary(&self) -> String {
        let counts = [Level::Error, Level::Warning, Level::Note].map(|level| (self.count(level), level));
        let parts = counts.iter().filter(|(count, _)| *count > 0);
        let parts: Vec<_> = parts.map(|(n, level)| format!("{n} {level}{}", if *n == 1 { "" } else { "s" })).collect();
        if parts.is_empty() { "no findings".to_owned() } else { parts.join(", ") }
    }

    /// Every entry, errors last so that they stay on the screen. `colour` adds terminal escapes.
    pub fn render(&self, colour: bool) -> String {
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        self.entries.values().map(|entry| entry.render(&renderer) + "\n\n").collect()
    }
}

impl Entry {
    fn render(&self, renderer: &Renderer) -> String {
        use annotate_snippets::Level as Style;
        let first = &self.shown[0];
        let style = [Style::ERROR, Style::WARNING, Style::NOTE][first.level as usize].clone();
        let title = style.primary_title(&first.message).id(first.code.id());
        let mut group = match &first.excerpt {
            // The library counts columns itself, so it gets an excerpt only with the place already stated.
            Some((line, marked))
                if first.is_error() && line[..marked.start as usize].chars().count() + 1 == first.column as usize =>
            {
                title.element(snippet(first, line, marked.range()).path(&first.file))
            }
            excerpt => {
                let origin = Origin::path(&first.file).line(first.line as usize).char_column(first.column as usize);
                let shown = excerpt.iter().filter(|_| first.is_error());
                title
                    .elements((!first.file.is_empty()).then_some(origin))
                    .elements(shown.map(|(line, marked)| snippet(first, line, marked.range())))
            }
        };
        group = group.element(Style::HELP.message(&first.help));
        let mut text = renderer.render(&[group]);
        for finding in &self.shown[1..] {
            let file = if finding.file == first.file { "line " } else { &format!("{}:", finding.file) };
            let place = format!("{file}{}:{}: ", finding.line, finding.column);
            let mut also = if finding.file.is_empty() { finding.message.clone() } else { place + &finding.message };
            if finding.help != first.help && finding.help != finding.code.action() {
                let _ = write!(also, " ({})", finding.help);
            }
            let _ = write!(text, "\n  also {}", also.replace(char::is_control, " "));
        }
        if self.count > self.shown.len() {
            let _ = write!(text, "\n  and {} more; --messages json lists them all", self.count - self.shown.len());
        }
        text
    }
}

fn snippet<'a>(
    finding: &'a Finding,
    line: &'a str,
    marked: std::ops::Range<usize>,
) -> Snippet<'a, annotate_snippets::Annotation<'a>> {
    let label = Some(finding.label.as_str()).filter(|label| !label.is_empty());
    Snippet::source(line)
        .line_start(finding.line as usize)
        .annotation(AnnotationKind::Primary.span(marked).label(label))
}
