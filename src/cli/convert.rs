//! `convert` and `check`, on a file or on every definition below a folder.

use crate::args::Convert;
use crate::files::{self, Failure, Loaded};
use crate::terminal::{self, Terminal, count, usage};
use dpe_bdt::{Converted, Finding, Options, Outcome};
use rayon::prelude::*;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

/// How many files are in work at once. It bounds the findings that wait to be printed in order.
const BATCH: usize = 512;

pub fn convert(
    args: &Convert,
    settings: Option<&Path>,
    options: &mut Options,
    terminal: &mut Terminal,
) -> Result<(), Failure> {
    options.partial = args.partial;
    let output = args.output.as_deref().filter(|path| !files::is_standard_stream(path));
    if args.input.is_dir() {
        let output = output.ok_or_else(|| usage(&args.input, "converting a folder needs `-o DIR`"))?;
        return convert_folder(args, output, options, terminal);
    }
    let file = files::read(&args.input)?;
    let Outcome { value, findings, .. } = match &args.base {
        Some(base) => dpe_bdt::rebase(file.input(), files::read(base)?.input(), args.to, options),
        None => dpe_bdt::convert(file.input(), args.to, options),
    };
    terminal.report(findings);
    let Some(output) = output else {
        return match &value[..] {
            [] | [_] => value.iter().try_for_each(|one| terminal::print(&one.text)),
            _ => Err(usage(&args.input, format!("the file holds {} definitions, which need `-o DIR`", value.len()))),
        };
    };
    let is_folder = value.len() > 1 || output.is_dir() || output.to_string_lossy().ends_with(std::path::is_separator);
    for one in &value {
        let path = if is_folder { output.join(file_name(one)) } else { output.to_owned() };
        files::spare_inputs(&path, [&*args.input].into_iter().chain(args.base.as_deref()).chain(settings))?;
        files::write(&path, &one.text)?;
        terminal.headline = format!("wrote {}", if value.len() > 1 { output } else { &path }.display());
    }
    Ok(())
}

fn file_name(converted: &Converted) -> String {
    files::safe_name(&converted.name) + converted.target.suffix()
}

fn convert_folder(
    args: &Convert,
    output: &Path,
    options: &mut Options,
    terminal: &mut Terminal,
) -> Result<(), Failure> {
    if args.base.is_some() || options.name.is_some() {
        return Err(usage(&args.input, "`--base` and `--name` are for one file, not for a folder"));
    }
    let root = prepare_output(&args.input, output)?;
    options.shares_variables = true;
    let options = &*options;
    let claimed = Mutex::new(rustc_hash::FxHashSet::default());
    let converted = for_each_definition(&args.input, Some(output), terminal, |path, file| {
        let Outcome { value, mut findings, .. } = dpe_bdt::convert(file.input(), args.to, options);
        let (stem, mut written) = (files::stem(path, &args.input), 0);
        for one in &value {
            let name = match value.len() {
                1 => format!("{stem}{}", one.target.suffix()),
                _ => format!("{stem}/{}", file_name(one)),
            };
            let target = output.join(&name);
            let is_first = claimed.lock().is_ok_and(|mut claimed| claimed.insert(name.to_lowercase()));
            let result = if !is_first {
                Err(files::failure(path, format!("another file also converts to `{name}`")))
            } else if root.as_ref().is_some_and(|root| Path::new(&name).starts_with(root)) {
                Err(files::failure(path, format!("`{}` would lie among the inputs", target.display())))
            } else {
                files::write(&target, &one.text)
            };
            written += usize::from(result.is_ok());
            findings.extend(result.err().map(|failure| *failure));
        }
        (written, findings)
    });
    terminal.headline = format!("wrote {} to {}", count(converted, "definition"), output.display());
    Ok(())
}

/// Makes the output folder. Where the input lies inside it, returns the way there.
pub fn prepare_output(input: &Path, output: &Path) -> Result<Option<PathBuf>, Failure> {
    let input = input.canonicalize().map_err(|error| files::refused("read", input, error))?;
    let made = std::fs::create_dir_all(output).and_then(|()| output.canonicalize());
    match made.map_err(|error| files::refused("write", output, error))? {
        made if made == input => Err(usage(output, "the output folder must differ from the input folder")),
        made => Ok(input.strip_prefix(made).ok().map(Path::to_owned)),
    }
}

pub fn check(paths: &[PathBuf], options: &mut Options, terminal: &mut Terminal) {
    options.shares_variables = paths.len() > 1 || paths[0].is_dir();
    let (options, mut checked) = (&*options, 0);
    for path in paths {
        if path.is_dir() {
            checked += for_each_definition(path, None, terminal, |_, file| (1, dpe_bdt::check(file.input(), options)));
        } else {
            let findings = files::read(path).map(|file| dpe_bdt::check(file.input(), options));
            checked += usize::from(findings.is_ok());
            terminal.report(findings.unwrap_or_else(|failure| vec![*failure]));
        }
    }
    terminal.headline = format!("checked {}", count(checked, "file"));
}

/// Runs `work` in parallel on each file below `folder`, reports its findings in the order of the files, and sums its
/// counts. Files that are no definitions are passed over.
fn for_each_definition(
    folder: &Path,
    skipped: Option<&Path>,
    terminal: &mut Terminal,
    work: impl Fn(&Path, &Loaded) -> (usize, Vec<Finding>) + Sync,
) -> usize {
    let one = |found: &Result<PathBuf, Failure>| match found
        .as_ref()
        .map_err(Clone::clone)
        .and_then(|path| Ok((path, files::read(path)?)))
    {
        Ok((path, file)) => Some(work(path, &file)).filter(|(_, findings)| !file.input().is_unrelated(findings)),
        Err(failure) => Some((0, vec![*failure])),
    };
    // Files of one stem can want one output name, so they take turns.
    let rivals = |a: &Result<PathBuf, Failure>, b: &Result<PathBuf, Failure>| match (a, b) {
        (Ok(a), Ok(b)) => a.file_prefix() == b.file_prefix() && a.parent() == b.parent(),
        _ => false,
    };
    let (mut found, mut total, mut is_empty) = (files::candidates(folder, skipped).peekable(), 0, true);
    while found.peek().is_some() {
        let batch: Vec<_> = found.by_ref().take(BATCH).collect();
        let groups: Vec<_> = batch.chunk_by(rivals).collect();
        let results: Vec<_> =
            groups.par_iter().with_max_len(4).flat_map_iter(|group| group.iter().filter_map(one)).collect();
        for (count, findings) in results {
            (total, is_empty) = (total + count, false);
            terminal.report(findings);
        }
    }
    if is_empty {
        terminal.report([*usage(folder, format!("`{}` holds no definition", folder.display()))]);
    }
    total
}
