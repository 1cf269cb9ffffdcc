//! `run` and `verify`.

use crate::args::{Run, Verify};
use crate::files::{self, Failure, Loaded};
use crate::terminal::{self, Status, Terminal, count};
use dpe_bdt::{Agreement, Code, Level, Options, OutputRows};
use std::path::Path;
use std::time::SystemTime;

pub fn run(args: &Run, options: &mut Options, terminal: &mut Terminal) -> Result<(), Failure> {
    options.now = args.now.or_else(|| Some(SystemTime::now()));
    let (file, tables) = (files::read(&args.file)?, files::read_tables(&args.data, Some(&args.output))?);
    let outcome = dpe_bdt::run(file.input(), &tables.iter().map(Loaded::input).collect::<Vec<_>>(), options);
    let is_blocked = options.strict && outcome.findings.iter().any(|finding| finding.level == Level::Warning);
    terminal.report(outcome.findings);
    let outputs = if is_blocked { &[][..] } else { &outcome.value };
    let paths: Vec<_> = outputs.iter().map(|output| args.output.join(file_name(output, outputs))).collect();
    paths.iter().try_for_each(|path| files::spare_inputs(path, tables.iter().map(|table| Path::new(&table.name))))?;
    for (output, path) in outputs.iter().zip(&paths) {
        files::write(path, &output.csv)?;
        terminal::print(&format!("{}: {}\n", path.display(), count(output.rows, "row")))?;
    }
    Ok(())
}

/// Named after the target, so that a later run can read it as that object.
fn file_name(output: &OutputRows, all: &[OutputRows]) -> String {
    let is_shared = all.iter().filter(|other| other.target.eq_ignore_ascii_case(&output.target)).count() > 1;
    let node = if is_shared { format!(".{}", files::safe_name(&output.name)) } else { String::new() };
    format!("{}{node}.csv", files::safe_name(&output.target))
}

pub fn verify(args: &Verify, options: &mut Options, terminal: &mut Terminal) -> Result<(), Failure> {
    options.now = args.now.or_else(|| args.data.as_ref().map(|_| SystemTime::now()));
    options.seed = args.seed;
    let (a, b) = (files::read(&args.a)?, args.b.as_deref().map(files::read).transpose()?);
    let tables = args.data.as_deref().map(|folder| files::read_tables(folder, None)).transpose()?;
    let data: Option<Vec<_>> = tables.as_ref().map(|tables| tables.iter().map(Loaded::input).collect());
    let outcome = dpe_bdt::verify(a.input(), b.as_ref().map(Loaded::input), data.as_deref(), options);
    // What a conversion asks of the org is `convert`'s to say.
    let is_relevant = |code: Code| options.strict || code.level() == Level::Error || ROW_WARNINGS.contains(&code);
    terminal.report(outcome.findings.into_iter().filter(|finding| is_relevant(finding.code)));
    for verification in outcome.value {
        terminal::print(&verification.to_string())?;
        terminal.raise(match verification.agreement() {
            Agreement::Same => Status::Done,
            Agreement::NotVerified => Status::Incomplete,
            Agreement::Different => Status::Failed,
        });
    }
    Ok(())
}

/// The warnings that qualify "same": they name an assumption that both sides were computed under.
const ROW_WARNINGS: &[Code] = &[
    Code::Unknown,
    Code::AssumedText,
    Code::CoreRuntime,
    Code::LookupNumbers,
    Code::HierarchyShape,
    Code::LeftOut,
    Code::DoubtfulFunction,
    Code::Rewritten,
    Code::UnusedValue,
];
