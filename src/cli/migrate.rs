//! `migrate`: writes the bundle, and keeps track of which files in its folder are its own.

use crate::args::Migrate;
use crate::convert::prepare_output;
use crate::files::{self, Failure, Loaded};
use crate::terminal::{self, Status, Terminal, count, usage};
use dpe_bdt::{BundleFile, Code, Finding, Input, Level, Options, Report, Verdict};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Component, Path};

const MANIFEST: &str = ".dpe-bdt-bundle.json";
const MANIFEST_FORMAT: u32 = 1;

/// The files that the last run wrote, with their checksums.
#[derive(Default, serde::Serialize, serde::Deserialize)]
struct Manifest {
    format: u32,
    files: BTreeMap<String, String>,
}

pub fn migrate(
    args: &Migrate,
    settings: Option<&Path>,
    options: &Options,
    terminal: &mut Terminal,
) -> Result<(), Failure> {
    if !args.folder.is_dir() {
        return Err(usage(&args.folder, format!("`{}` is not a folder", args.folder.display())));
    }
    if prepare_output(&args.folder, &args.output)?.is_some() {
        return Err(usage(
            &args.output,
            "the bundle has a `force-app` of its own, so its folder must not hold the input",
        ));
    }
    let inputs = read_inputs(args, terminal);
    let bar = indicatif::ProgressBar::new(inputs.len() as u64);
    let bundle = dpe_bdt::migrate(&inputs.iter().map(Loaded::input).collect::<Vec<Input>>(), options, || bar.inc(1));
    bar.finish_and_clear();
    if bundle.report.definitions.is_empty() {
        return Err(usage(&args.folder, format!("`{}` holds no DPE definition", args.folder.display())));
    }
    // The starter settings may have become the settings of this run.
    let is_input =
        |file: &BundleFile| files::spare_inputs(&args.output.join(&file.path), settings.into_iter()).is_err();
    let (kept, written): (Vec<_>, Vec<_>) = bundle.files.iter().partition(|file| is_input(file));
    if !update(&args.output, &written, &kept, terminal)? {
        return Ok(());
    }
    let findings = bundle.report.definitions.iter().flat_map(|definition| &definition.findings).cloned();
    let located = findings.map(|mut finding| {
        finding.file = args.folder.join(&finding.file).to_string_lossy().into_owned();
        finding
    });
    terminal.report(bundle.findings.iter().cloned());
    // A person reads the warnings in the report.
    let shows_all = terminal.is_json() || options.strict;
    terminal.report(located.filter(|finding| shows_all || finding.level == Level::Error));
    if bundle.report.definitions.iter().any(|definition| definition.verdict == Verdict::Blocked) {
        terminal.raise(Status::Failed);
    }
    terminal.closing = summary(&bundle.report, &args.output);
    Ok(())
}

/// Named by their paths below the folder, so that the bundle does not depend on where that lies.
fn read_inputs(args: &Migrate, terminal: &mut Terminal) -> Vec<Loaded> {
    let read = files::candidates(&args.folder, Some(&args.output)).map(|found| {
        let path = found?;
        let name =
            path.strip_prefix(&args.folder).unwrap_or(&path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        Ok(Loaded { name, ..files::read(&path)? })
    });
    read.filter_map(|file: Result<Loaded, Failure>| file.map_err(|failure| terminal.report([*failure])).ok()).collect()
}

fn summary(report: &Report, output: &Path) -> String {
    let counts = [Verdict::Ready, Verdict::Review, Verdict::Blocked]
        .map(|verdict| format!("{} {verdict}", report.definitions.iter().filter(|one| one.verdict == verdict).count()));
    let [page, runbook] = ["report.html", "runbook.md"].map(|name| output.join(name));
    let definitions = count(report.definitions.len(), "definition");
    format!("{definitions}: {}\nOpen {}, then follow {}.\n", counts.join(", "), page.display(), runbook.display())
}

/// FNV-1a, which later releases must be able to repeat.
fn checksum(bytes: &[u8]) -> String {
    let hash = bytes
        .iter()
        .fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| (hash ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3));
    format!("{hash:016x}")
}

fn read_manifest(path: &Path) -> Result<Manifest, Failure> {
    let Ok(bytes) = fs::read(path) else { return Ok(Manifest::default()) };
    let manifest: Manifest = serde_json::from_slice(&bytes).map_err(|error| files::refused("read", path, error))?;
    let is_inside = |name: &String| Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
    if manifest.format != MANIFEST_FORMAT || !manifest.files.keys().all(is_inside) {
        return Err(files::refused("read", path, "it is from a later release, or names a file outside its folder"));
    }
    Ok(manifest)
}

/// Brings the folder up to date. If that would replace a file that the user made or edited, it changes nothing.
fn update(
    folder: &Path,
    written: &[&BundleFile],
    kept: &[&BundleFile],
    terminal: &mut Terminal,
) -> Result<bool, Failure> {
    let mut old = read_manifest(&folder.join(MANIFEST))?.files;
    let on_disk = |name: &str| fs::read(folder.join(name)).ok().map(|bytes| checksum(&bytes));
    let files: BTreeMap<_, _> =
        written.iter().map(|file| (file.path.clone(), checksum(file.text.as_bytes()))).collect();
    let outdated: Vec<_> = written
        .iter()
        .map(|file| (file, on_disk(&file.path)))
        .filter(|(file, sum)| sum.as_ref() != files.get(&file.path))
        .collect();
    let edited =
        outdated.iter().filter(|(file, sum)| sum.is_some() && sum.as_ref() != old.get(&file.path)).map(|(file, _)| {
            let path = folder.join(&file.path);
            let mut finding = Finding::about_file(
                Code::File,
                &path.to_string_lossy(),
                format!("`{}` was edited, so nothing was written", path.display()),
            );
            finding.help = "move it away or delete it, or migrate into another folder".into();
            finding
        });
    if let edited @ [_, ..] = &edited.collect::<Vec<_>>()[..] {
        terminal.report(edited.to_vec());
        return Ok(false);
    }
    for (file, _) in outdated {
        let path = folder.join(&file.path);
        files::write(&path, &file.text)?;
        #[cfg(unix)]
        if file.text.starts_with("#!") {
            let mode = std::os::unix::fs::PermissionsExt::from_mode(0o755);
            fs::set_permissions(&path, mode).map_err(|error| files::refused("write", &path, error))?;
        }
    }
    old.retain(|name, _| !files.contains_key(name) && kept.iter().all(|file| file.path != *name));
    for (path, is_own) in old.iter().filter_map(|(name, sum)| Some((folder.join(name), on_disk(name)? == *sum))) {
        match is_own {
            true => fs::remove_file(&path).map_err(|error| files::refused("remove", &path, error))?,
            false => terminal::print(&format!(
                "`{}` is no longer part of the bundle, and stays since it was edited\n",
                path.display()
            ))?,
        }
    }
    let manifest = serde_json::to_string_pretty(&Manifest { format: MANIFEST_FORMAT, files }).unwrap_or_default();
    files::write(&folder.join(MANIFEST), &(manifest + "\n")).map(|()| true)
}
