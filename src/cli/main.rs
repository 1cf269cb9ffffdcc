//! The command line. It uses only the library's public API.

mod args;
mod convert;
mod diff;
mod files;
mod migrate;
mod rows;
mod terminal;

use args::{Arguments, Command, Shared};
use clap::{CommandFactory, Parser};
use dpe_bdt::{Finding, Options, Project, Settings};
use files::Failure;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use terminal::{Terminal, usage};

/// A conversion makes many small, short-lived allocations, which cost the system's allocator a fifth of its time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const DEFAULT_SETTINGS: &str = "dpe-bdt.toml";

fn main() -> ExitCode {
    let Arguments { command, shared } = Arguments::parse();
    let mut terminal = Terminal::new(&shared);
    let settings = shared.config.clone().or(Some(PathBuf::from(DEFAULT_SETTINGS)).filter(|path| path.exists()));
    match options(shared, settings.as_deref(), &command) {
        Ok(mut options) => {
            let failure = dispatch(&command, settings.as_deref(), &mut options, &mut terminal).err();
            terminal.report(failure.map(|failure| *failure));
        }
        Err(findings) => terminal.report(findings),
    }
    terminal.finish()
}

fn dispatch(
    command: &Command,
    settings: Option<&Path>,
    options: &mut Options,
    terminal: &mut Terminal,
) -> Result<(), Failure> {
    match command {
        Command::Convert(args) => convert::convert(args, settings, options, terminal),
        Command::Check { paths } => {
            convert::check(paths, options, terminal);
            Ok(())
        }
        Command::Run(args) => rows::run(args, options, terminal),
        Command::Verify(args) => rows::verify(args, options, terminal),
        Command::Diff(args) => diff::diff(args, options, terminal),
        Command::Explain { code } => match dpe_bdt::explain(code) {
            Some(text) => terminal::print(&text),
            None => Err(usage(Path::new(""), format!("`{code}` is not a finding code, such as W0401"))),
        },
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Arguments::command(), "dpe-bdt", &mut script);
            terminal::print(&String::from_utf8_lossy(&script))
        }
        Command::Migrate(args) => migrate::migrate(args, settings, options, terminal),
    }
}

fn options(shared: Shared, settings: Option<&Path>, command: &Command) -> Result<Options, Vec<Finding>> {
    for (at, (name, value)) in shared.variables.iter().enumerate() {
        if shared.variables[..at].iter().any(|earlier| earlier.0.eq_ignore_ascii_case(name) && earlier.1 != *value) {
            return Err(vec![*usage(Path::new(""), format!("--var gives `{name}` two values"))]);
        }
    }
    let mut options = Options::default();
    (options.variables, options.name, options.strict) = (shared.variables, shared.name, shared.strict);
    if let Some(path) = settings {
        options.settings = Settings::parse(files::read(path).map_err(|failure| vec![*failure])?.input())?;
    }
    let (own, output) = match command {
        Command::Migrate(args) => (Some(&*args.folder).filter(|folder| folder.is_dir()), Some(&*args.output)),
        _ => (None, None),
    };
    if let Some(folder) = shared.project.as_deref().or(own) {
        let wanted = files::walk(folder, output)
            .filter(|found| found.as_ref().map_or(true, |path| Project::wants(&path.to_string_lossy())));
        let mut reader = Project::reader();
        for found in wanted {
            reader.add(found.and_then(|path| files::read(&path)).map_err(|failure| vec![*failure])?.input())?;
        }
        options.project = reader.finish();
    }
    Ok(options)
}
