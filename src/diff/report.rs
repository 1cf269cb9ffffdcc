//! What `diff` found, as data and as text.

use similar::{ChangeTag, TextDiff};
use std::fmt::Write;

/// How two definitions differ.
#[derive(Clone, Debug, Default, serde::Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Difference {
    /// The definition's API name.
    pub name: String,
    /// The name of the first input.
    pub a: String,
    /// The name of the second input.
    pub b: String,
    /// What can change the rows, or how they are written. Empty if the two are the same.
    pub changes: Vec<Change>,
    /// Renames, labels and descriptions.
    pub cosmetic: Vec<Change>,
    /// What one side has no place for, and so was not compared.
    pub uncompared: Vec<String>,
    /// The first definition's canonical text: each node's heading and lines.
    #[serde(skip)]
    pub(crate) listing: Vec<(String, Vec<String>)>,
}

/// One thing that was changed, added or removed.
#[derive(Clone, Debug, serde::Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Change {
    /// The kind of node, such as `join`, or `definition`.
    pub kind: String,
    /// The node at which it arises.
    pub node: Option<String>,
    /// The part of that node, such as `criterion`.
    pub subject: String,
    /// What it was. None if it was added.
    pub before: Option<String>,
    /// What it is. None if it was removed.
    pub after: Option<String>,
    /// All that in one line.
    pub message: String,
    /// The output fields whose values can differ because of it.
    pub affects: Vec<Affected>,
}

/// Fields of one output.
#[derive(Clone, Debug, serde::Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Affected {
    /// The writeback or output node.
    pub output: String,
    /// Fields of its target.
    pub fields: Vec<String>,
    /// Whether those are all that it writes, as when its rows can differ.
    pub is_every_field: bool,
}

/// Longer texts stand on lines of their own, where their words can be compared.
const MOST_INLINE: usize = 60;
const MOST_FIELDS_SHOWN: usize = 8;

impl Change {
    pub(crate) fn new(subject: impl Into<String>, [before, after]: [Option<String>; 2]) -> Change {
        let subject = subject.into();
        let message = match (&before, &after) {
            (Some(before), Some(after)) if subject == "join type" => format!("{before} became {after}"),
            (Some(before), Some(after)) => format!("{subject}: {before} became {after}"),
            (Some(only), None) | (None, Some(only)) => {
                format!(
                    "{subject} {}{}{only}",
                    if before.is_some() { "removed" } else { "added" },
                    if only.is_empty() { "" } else { ": " }
                )
            }
            (None, None) => subject.clone(),
        };
        Change { kind: "definition".into(), node: None, subject, before, after, message, affects: Vec::new() }
    }

    fn heading(&self) -> String {
        self.node.as_ref().map_or_else(|| self.kind.clone(), |node| format!("{} `{node}`", self.kind))
    }

    fn render(&self, out: &mut String, colour: bool) {
        let is_formula = self.subject.starts_with("formula") || self.subject == "criterion";
        match (&self.before, &self.after) {
            (Some(before), Some(after))
                if before != after && (is_formula || before.len() + after.len() > MOST_INLINE) =>
            {
                let _ = writeln!(out, "{}: {} changed", plain(&self.heading()), plain(&self.subject));
                let (before, after) = (plain(before), plain(after));
                let tokens = [&before, &after].map(|text| words(text));
                let diff = TextDiff::from_slices(&tokens[0], &tokens[1]);
                for (sign, own, style) in
                    [('-', ChangeTag::Delete, "\x1b[1;31m"), ('+', ChangeTag::Insert, "\x1b[1;32m")]
                {
                    let shown =
                        diff.iter_all_changes().filter(|word| word.tag() == own || word.tag() == ChangeTag::Equal);
                    let painted = shown.map(|word| match word.value() {
                        text if colour && word.tag() == own => format!("{style}{text}\x1b[0m"),
                        text => text.to_owned(),
                    });
                    let _ = writeln!(out, "  {sign} {}", painted.collect::<String>());
                }
            }
            _ => _ = writeln!(out, "{}: {}", plain(&self.heading()), plain(&self.message)),
        }
        for Affected { output, fields, is_every_field } in &self.affects {
            let more = fields.len().checked_sub(MOST_FIELDS_SHOWN + 1).map(|more| format!(" and {} more", more + 1));
            let list = fields[..fields.len().min(MOST_FIELDS_SHOWN)].join(", ") + &more.unwrap_or_default();
            let _ = writeln!(
                out,
                "  affects {}`{}`: {}",
                if *is_every_field { "all of " } else { "" },
                plain(output),
                plain(&list)
            );
        }
    }
}

/// The text on one line, with nothing in it that a terminal would obey.
fn plain(text: &str) -> String {
    text.replace(char::is_control, " ")
}

fn words(text: &str) -> Vec<&str> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let pieces = text.split_inclusive(|c| !is_word(c));
    let split =
        pieces.flat_map(|piece| <[&str; 2]>::from(piece.split_at(piece.trim_end_matches(|c| !is_word(c)).len())));
    split.filter(|word| !word.is_empty()).collect()
}

impl Difference {
    /// Stands for a definition that only one side has.
    pub fn of_lone(name: &str, [a, b]: [Option<&str>; 2]) -> Difference {
        let changes = vec![Change::new("definition", [a, b].map(|file| file.map(|_| name.to_owned())))];
        let [a, b] = [a, b].map(|file| file.unwrap_or("/dev/null").to_owned());
        Difference { name: name.to_owned(), a, b, changes, ..Difference::default() }
    }

    /// Whether the two give the same rows and write them in the same way, as far as they were compared.
    pub fn is_same(&self) -> bool {
        self.changes.is_empty()
    }

    /// The changes as a person reads them. `colour` marks changed words with terminal escapes.
    pub fn to_text(&self, colour: bool) -> String {
        let mut out = String::new();
        self.changes.iter().for_each(|change| change.render(&mut out, colour));
        if !self.cosmetic.is_empty() {
            out += if out.is_empty() { "Cosmetic:\n" } else { "\nCosmetic:\n" };
            self.cosmetic
                .iter()
                .for_each(|change| _ = writeln!(out, "  {}: {}", plain(&change.heading()), plain(&change.message)));
        }
        self.uncompared.iter().for_each(|what| _ = writeln!(out, "Not compared: {}", plain(what)));
        let verdict = match self.changes.len() {
            0 => "same".to_owned(),
            1 => "1 change".to_owned(),
            count => format!("{count} changes"),
        };
        out + &format!("{} and {}: {verdict}\n", self.a, self.b)
    }

    /// A patch from the first definition's canonical text to the second's. It is empty if they are the same.
    pub fn to_unified(&self) -> String {
        let mut nodes = indexmap::IndexMap::<String, [Vec<String>; 2]>::default();
        for (heading, own) in &self.listing {
            nodes.entry(heading.clone()).or_default().iter_mut().for_each(|lines| lines.extend_from_slice(own));
        }
        for change in &self.changes {
            let [old, new] = nodes.entry(change.heading()).or_default();
            let line = |text: &String| format!("{}: {text}", change.subject);
            let (before, after) = (change.before.as_ref().map(line), change.after.as_ref().map(line));
            let after = if before == after { Some(change.message.clone()) } else { after };
            match new.iter().position(|line| Some(line) == before.as_ref()) {
                Some(at) => _ = new.splice(at..=at, after),
                None if change.subject == "node" && after.is_none() => new.clear(),
                None => {
                    old.extend(before);
                    new.extend(after);
                }
            }
        }
        let [old, new] = [0, 1].map(|side| {
            let present = nodes.iter().filter(|(_, lines)| !lines[side].is_empty());
            present.fold(String::new(), |text, (heading, lines)| {
                lines[side].iter().fold(text + &plain(heading) + "\n", |text, line| text + "  " + &plain(line) + "\n")
            })
        });
        TextDiff::from_lines(&old, &new).unified_diff().header(&self.a, &self.b).to_string()
    }
}
