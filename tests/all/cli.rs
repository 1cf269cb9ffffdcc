//! Files, folders, streams and exit statuses.

use crate::harness::*;
use std::fs;
use std::process::{Command, Stdio};
use tempfile::{TempDir, tempdir};

fn folder_with(files: &[(&str, &str)]) -> TempDir {
    let folder = tempdir().unwrap();
    files.iter().for_each(|(name, text)| write(folder.path().join(name), text));
    folder
}

fn names_below(folder: &std::path::Path) -> Vec<String> {
    files_below(folder).iter().map(|path| path.strip_prefix(folder).unwrap().to_string_lossy().into_owned()).collect()
}

#[test]
fn a_folder_keeps_its_shape_and_goes_on_after_an_error() {
    let dpe = read(example("Donor_Summary"));
    let folder = folder_with(&[
        ("in/a/One.batchCalcJobDefinition-meta.xml", &dpe),
        ("in/a/Cut.xml", &dpe[..900]),
        ("in/b/Two.json", &convert(&dpe)),
        ("in/package.xml", "<Package><types><name>BatchCalcJobDefinition</name></types></Package>"),
        ("in/tsconfig.json", "{ // not JSON\n}"),
    ]);
    for _ in 0..2 {
        let ran = cli(&folder, "convert in -o in/out");
        assert_eq!((ran.status, ran.stderr.matches("error[").count()), (1, 1), "{}", ran.stderr);
        assert_eq!(names_below(&folder.path().join("in/out")), ["a/One.json", "b/Two.batchCalcJobDefinition-meta.xml"]);
    }
}

#[test]
fn the_thread_count_changes_nothing() {
    let run = |threads| {
        let out = tempdir().unwrap();
        let mut command = Command::new(BINARY);
        command.args(["convert", "golden", "--messages", "json", "-o"]).arg(out.path()).current_dir(project(""));
        (
            execute(command.env("RAYON_NUM_THREADS", threads), b"").stderr,
            files_below(&out).iter().map(read).collect::<Vec<_>>(),
        )
    };
    assert!(run("1") == run("5"));
}

#[test]
fn nothing_is_overwritten_by_an_error_or_by_a_rival() {
    let dpe = read(example("Donor_Summary"));
    let folder = folder_with(&[
        ("in/A.xml", &dpe),
        ("in/A.batchCalcJobDefinition", &dpe),
        ("bad.xml", &dpe[..900]),
        ("old.json", "old"),
    ]);
    assert_eq!(cli(&folder, "convert bad.xml -o old.json").status, 1);
    assert_eq!(cli(&folder, "convert bad.xml -o new.json").status, 1);
    assert_eq!(cli(&folder, "convert in -o in").status, 2);
    assert!(cli(&folder, "convert in -o out").stderr.contains("another file also converts to `A.json`"));
    assert_eq!(
        names_below(folder.path()),
        ["bad.xml", "in/A.batchCalcJobDefinition", "in/A.xml", "old.json", "out/A.json"]
    );
    assert_eq!(read(folder.path().join("old.json")), "old");
}

#[test]
fn a_file_with_several_definitions_needs_a_folder() {
    let mut body = json(&convert(&read(example("Donor_Summary"))));
    let definitions = ["First", "../Second"].map(|name| {
        body["name"] = name.into();
        body.clone()
    });
    let folder =
        folder_with(&[("both.json", &serde_json::json!({ "name": "Both", "definitions": definitions }).to_string())]);
    assert_eq!(cli(&folder, "convert both.json").status, 2);
    assert_eq!(cli(&folder, "convert both.json -o out").status, 0);
    assert_eq!(
        names_below(&folder.path().join("out")),
        ["First", "Second"].map(|name| format!("{name}.batchCalcJobDefinition-meta.xml"))
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_or_an_unwritable_place_gets_a_clear_error() {
    let folder = folder_with(&[("in.xml", &read(example("Donor_Summary"))), ("out.json", "old")]);
    for (output, cause) in
        [("/dev/full", "No space left on device"), ("in.xml/out.json", "cannot write `in.xml/out.json`")]
    {
        let ran = cli(&folder, &format!("convert in.xml -o {output}"));
        assert!(ran.status == 2 && ran.stderr.contains(cause), "{}", ran.stderr);
    }
    // A limit on the size of files makes the write fail halfway, or kills the process there.
    for (trap, leftovers) in [("trap '' XFSZ;", 0), ("", 1)] {
        let script = format!("{trap} ulimit -c 0; ulimit -f 2; exec \"$0\" convert in.xml -o out.json");
        assert_ne!(execute(Command::new("sh").args(["-c", &script, BINARY]).current_dir(&folder), b"").status, 0);
        assert_eq!(read(folder.path().join("out.json")), "old");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 2 + leftovers);
    }
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output =
        Command::new(BINARY).args(["completions", "bash"]).stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

#[test]
fn colour_follows_the_environment() {
    let stderr = |variables: &[&str]| {
        let mut command = Command::new(BINARY);
        command
            .arg("convert")
            .arg(example("Donor_Summary"))
            .env_remove("NO_COLOR")
            .envs(variables.iter().map(|name| (name, "1")));
        execute(&mut command, b"").stderr
    };
    assert!(stderr(&["CLICOLOR_FORCE"]).contains('\x1b'));
    assert!(!stderr(&["CLICOLOR_FORCE", "NO_COLOR"]).contains('\x1b'));
}

#[test]
fn every_command_shows_examples() {
    for command in ["", "convert", "check", "diff", "run", "verify", "migrate", "explain", "completions"] {
        assert!(
            cli(project(""), &format!("{command} --help")).stdout.contains(&format!("  dpe-bdt {command}")),
            "{command}"
        );
    }
    assert_eq!(cli(project(""), "--version").stdout, concat!("dpe-bdt ", env!("CARGO_PKG_VERSION"), "\n"));
    assert!(cli(project(""), "explain w0401").stdout.starts_with("W0401 (warning): Writeback is staged"));
    assert_eq!(cli(project(""), "explain W9").status, 2);
}

#[test]
fn folders_are_compared_by_their_stems() {
    let dpe = read(example("Donor_Summary"));
    let transform = convert(&dpe);
    let folder = folder_with(&[
        ("a/input.xml", &dpe),
        ("b/input.json", &transform),
        ("a/package.json", "{}"),
        ("b/package.json", "[]"),
    ]);
    assert_eq!(cli(&folder, "diff a b").status, 0);
    write(folder.path().join("b/New.json"), &transform);
    let ran = cli(&folder, "diff a b");
    assert!(
        ran.status == 1
            && ran.stdout.contains("definition added: New")
            && ran.stdout.ends_with("1 of 2 definitions differ\n"),
        "{}",
        ran.stdout
    );
    write(folder.path().join("b/input.json"), &transform[..500]);
    assert_eq!(cli(&folder, "diff a b").status, 2);
}

#[test]
#[ignore = "needs git"]
fn git_can_use_diff_as_the_manual_says() {
    let dpe = read(example("Donor_Summary"));
    let name = "Donor_Summary.batchCalcJobDefinition-meta.xml";
    let folder = folder_with(&[(name, &dpe), (".gitattributes", "*.batchCalcJobDefinition-meta.xml diff=dpe\n")]);
    let shell = |line: &str| {
        let path =
            format!("{}:{}", std::path::Path::new(BINARY).parent().unwrap().display(), std::env::var("PATH").unwrap());
        execute(Command::new("sh").args(["-c", line]).current_dir(&folder).env("PATH", path), b"")
    };
    assert_eq!(shell("git init -q && git add .").status, 0);
    write(folder.path().join(name), dpe.replace(">Inner<", ">LeftOuter<"));
    let manual = read(project("docs/diff.md"));
    let [tool, driver] =
        ["git difftool", "git config"].map(|start| manual.lines().find(|line| line.starts_with(start)).unwrap());
    for line in [tool, &format!("{driver} && git diff")] {
        assert!(shell(line).stdout.contains("join `Gifts_With_Donor`: Inner became LeftOuter"), "{line}");
    }
}

#[test]
fn the_settings_file_is_an_input_and_a_variable_has_one_value() {
    let folder = folder_with(&[("A.xml", &read(example("Donor_Summary"))), ("my.toml", "")]);
    for (extra, cause) in [("--config my.toml -o my.toml", "never overwritten"), ("--var V=1 --var v=2", "two values")]
    {
        let ran = cli(&folder, &format!("convert A.xml {extra}"));
        assert!(ran.status == 2 && ran.stderr.contains(cause), "{}", ran.stderr);
    }
    assert_eq!(read(folder.path().join("my.toml")), "");
}
