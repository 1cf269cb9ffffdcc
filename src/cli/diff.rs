//! `diff`, on two files or two folders.

use crate::args::{Diff, DiffFormat};
use crate::files::{self, Failure, Loaded};
use crate::terminal::{self, Status, Terminal, count, usage};
use dpe_bdt::{Difference, Finding, Level, Options};
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

type Compared = (Vec<Difference>, Vec<Finding>);

pub fn diff(args: &Diff, options: &Options, terminal: &mut Terminal) -> Result<(), Failure> {
    let results = match (args.a.is_dir(), args.b.is_dir()) {
        (false, false) => {
            vec![compare([Some(&args.a), Some(&args.b)].map(|path| path.map(PathBuf::as_path)), false, options)]
        }
        (true, true) => {
            let mut pairs = BTreeMap::<String, [Vec<PathBuf>; 2]>::new();
            for (side, folder) in [&args.a, &args.b].into_iter().enumerate() {
                for path in files::candidates(folder, None) {
                    let path = path?;
                    pairs.entry(files::stem(&path, folder)).or_default()[side].push(path);
                }
            }
            let pairs: Vec<_> = pairs.values().flat_map(pair_files).collect();
            pairs.into_par_iter().map(|pair| compare(pair, true, options)).collect()
        }
        _ => return Err(usage(&args.b, "compare two files or two folders, not one of each")),
    };
    let (differences, findings): (Vec<_>, Vec<_>) = results.into_iter().unzip();
    let (differences, findings) = (differences.concat(), findings.concat());
    if findings.iter().any(|finding| finding.level == Level::Error) {
        terminal.raise(Status::Trouble);
    }
    // The definitions' own warnings are `check`'s to give.
    terminal.report(findings.into_iter().filter(|finding| finding.level == Level::Error || options.strict));
    let differing = differences.iter().filter(|difference| !difference.is_same()).count();
    terminal.raise(if differing > 0 { Status::Failed } else { Status::Done });
    let colour = terminal::takes_colour(&std::io::stdout());
    terminal::print(&match args.format {
        DiffFormat::Json => serde_json::to_string_pretty(&differences).unwrap_or_default() + "\n",
        DiffFormat::Unified => differences.iter().map(Difference::to_unified).collect(),
        DiffFormat::Text if !args.a.is_dir() => {
            differences.iter().map(|difference| difference.to_text(colour)).collect()
        }
        DiffFormat::Text => {
            let notable =
                differences.iter().filter(|difference| !difference.is_same() || !difference.cosmetic.is_empty());
            let entries: String = notable.map(|difference| difference.to_text(colour) + "\n").collect();
            format!("{entries}{differing} of {} differ\n", count(differences.len(), "definition"))
        }
    })
}

/// Pairs the files of one stem: those of one name first, and then the rest in order.
fn pair_files(sides: &[Vec<PathBuf>; 2]) -> Vec<[Option<&Path>; 2]> {
    let [a, b] = [0, 1].map(|side| {
        let mut paths: Vec<_> = sides[side].iter().map(PathBuf::as_path).collect();
        paths.sort_by_key(|path| !sides[1 - side].iter().any(|other| other.file_name() == path.file_name()));
        paths
    });
    (0..a.len().max(b.len())).map(|at| [a.get(at).copied(), b.get(at).copied()]).collect()
}

fn compare(paths: [Option<&Path>; 2], is_in_folder: bool, options: &Options) -> Compared {
    // Git passes the null device for the missing side of a file that was added or deleted.
    let read = |path: Option<&Path>| path.filter(|path| *path != Path::new("/dev/null")).map(files::read).transpose();
    let files = match (read(paths[0]), read(paths[1])) {
        (Ok(a), Ok(b)) => [a, b],
        (Err(failure), _) | (_, Err(failure)) => return (Vec::new(), vec![*failure]),
    };
    if let [Some(a), Some(b)] = &files {
        let outcome = dpe_bdt::diff(a.input(), b.input(), options);
        if !is_in_folder || !outcome.value.is_empty() {
            return (outcome.value, outcome.findings);
        }
    }
    let (mut differences, mut findings) = Compared::default();
    for (side, file) in files.iter().enumerate().filter_map(|(side, file)| Some((side, file.as_ref()?))) {
        let outcome = dpe_bdt::read(Loaded::input(file), options);
        let names = [0, 1].map(|at| (at == side).then_some(file.name.as_str()));
        if !is_in_folder || !file.input().is_unrelated(&outcome.findings) {
            differences.extend(outcome.value.iter().map(|summary| Difference::of_lone(&summary.name, names)));
            findings.extend(
                dpe_bdt::check(file.input(), options).into_iter().filter(|finding| finding.level == Level::Error),
            );
        }
    }
    differences.retain(|_| findings.is_empty());
    (differences, findings)
}
