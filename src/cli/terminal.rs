//! Standard output, standard error and the exit status.

use crate::args::{Messages, Shared};
use crate::files::{Failure, refused};
use dpe_bdt::{Code, Digest, Finding, Level};
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

/// In the order in which they override each other.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Done,
    /// Nothing was found wrong, but not everything could be compared.
    Incomplete,
    /// An error finding, a difference or a row mismatch.
    Failed,
    /// Wrong usage, or a file that cannot be read or written.
    Trouble,
}

pub struct Terminal {
    messages: Messages,
    is_strict: bool,
    digest: Digest,
    status: Status,
    /// What the command did, for the closing line.
    pub headline: String,
    /// What goes to standard output after the findings.
    pub closing: String,
}

impl Terminal {
    pub fn new(shared: &Shared) -> Terminal {
        let (messages, is_strict) = (shared.messages, shared.strict);
        Terminal {
            messages,
            is_strict,
            digest: Digest::default(),
            status: Status::Done,
            headline: String::new(),
            closing: String::new(),
        }
    }

    pub fn is_json(&self) -> bool {
        self.messages == Messages::Json
    }

    pub fn raise(&mut self, status: Status) {
        self.status = self.status.max(status);
    }

    pub fn report(&mut self, findings: impl IntoIterator<Item = Finding>) {
        let mut lines = Vec::new();
        for finding in findings {
            self.raise(match finding.level {
                _ if matches!(finding.code, Code::File | Code::Usage | Code::Settings) => Status::Trouble,
                Level::Error => Status::Failed,
                Level::Warning if self.is_strict => Status::Failed,
                _ => Status::Done,
            });
            if self.messages == Messages::Human {
                self.digest.add(finding);
            } else if serde_json::to_writer(&mut lines, &finding).is_ok() {
                lines.push(b'\n');
            }
        }
        // There is nowhere left to say that standard error failed.
        let _ = io::stderr().write_all(&lines);
    }

    pub fn finish(self) -> ExitCode {
        let has_findings =
            [Level::Error, Level::Warning, Level::Note].iter().any(|level| self.digest.count(*level) > 0);
        if self.messages == Messages::Human && (has_findings || !self.headline.is_empty()) {
            let entries = self.digest.render(takes_colour(&io::stderr()));
            let separator = if self.headline.is_empty() { "" } else { "; " };
            let text = format!("{entries}{}{separator}{}\n", self.headline, self.digest.summary());
            let _ = anstream::AutoStream::always(io::stderr()).write_all(text.as_bytes());
        }
        let status = print(&self.closing).map_or(Status::Trouble, |()| self.status);
        ExitCode::from([0, 2, 1, 2][status as usize])
    }
}

pub fn takes_colour(stream: &impl anstream::stream::RawStream) -> bool {
    anstream::AutoStream::choice(stream) != anstream::ColorChoice::Never
}

/// Writes a result. A reader that has gone away, as `head` does, is no failure.
pub fn print(text: &str) -> Result<(), Failure> {
    let mut out = io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(refused("write", Path::new("<stdout>"), error)),
        _ => Ok(()),
    }
}

pub fn usage(path: &Path, message: impl Into<String>) -> Failure {
    Box::new(Finding::about_file(Code::Usage, &path.to_string_lossy(), message))
}

/// Such as "1 definition" or "2 definitions".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
