//! Runs the product, and finds the files that tests read.

use dpe_bdt::{Finding, Input, Level, Options, Target};
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn example(name: &str) -> PathBuf {
    project(&format!("examples/force-app/main/default/batchCalcJobDefinitions/{name}.batchCalcJobDefinition-meta.xml"))
}

pub const EXAMPLES: [&str; 3] = ["Donor_Summary", "Rebate_Payouts", "Account_Hierarchy_Revenue"];

pub fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.as_ref().display()))
}

pub fn write(path: impl AsRef<Path>, text: impl AsRef<[u8]>) {
    fs::create_dir_all(path.as_ref().parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

pub fn files_below(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().map(Result::unwrap);
    entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path).collect()
}

pub fn execute(command: &mut Command, input: &[u8]) -> Ran {
    let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = spawned.unwrap_or_else(|error| panic!("{:?}: {error}", command.get_program()));
    // A command need not read its input.
    let _ = child.stdin.take().unwrap().write_all(input);
    let output = child.wait_with_output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    Ran { status: output.status.code().unwrap_or(-1), stdout, stderr }
}

pub const BINARY: &str = env!("CARGO_BIN_EXE_dpe-bdt");

/// Runs the command line in `folder`. `line` is split as a shell splits it, and can end in `< FILE`.
pub fn cli(folder: impl AsRef<Path>, line: &str) -> Ran {
    let (line, input) =
        line.split_once(" < ").map_or((line, String::new()), |(line, file)| (line, read(folder.as_ref().join(file))));
    let mut command = Command::new(BINARY);
    execute(
        command.args(shlex::split(line).unwrap()).current_dir(folder).env_remove("CLICOLOR_FORCE"),
        input.as_bytes(),
    )
}

/// A path as one word of a command line.
pub fn word(path: impl AsRef<Path>) -> String {
    shlex::try_quote(path.as_ref().to_str().unwrap()).unwrap().into_owned()
}

/// Runs another program, which must succeed.
pub fn outside(program: impl AsRef<std::ffi::OsStr>, options: &[&str], files: &[PathBuf]) {
    assert!(!files.is_empty());
    let ran = execute(Command::new(program).args(options).args(files), b"");
    assert_eq!(ran.status, 0, "{}{}", ran.stdout, ran.stderr);
}

/// Compares with a stored file, or replaces that where `DPE_BDT_BLESS` is set. Empty text is stored as no file.
pub fn assert_stored(path: &Path, text: &str) {
    match std::env::var_os("DPE_BDT_BLESS") {
        Some(_) if text.is_empty() => _ = fs::remove_file(path),
        Some(_) => write(path, text),
        None => {}
    }
    let stored = fs::read_to_string(path).unwrap_or_default();
    let patch = similar::TextDiff::from_lines(&stored, text).unified_diff().to_string();
    assert!(stored == text, "{} differs; if that is right, run `DPE_BDT_BLESS=1 cargo test`\n{patch}", path.display());
}

/// Every text is called `input`, so that all share their staging and parameter objects.
pub fn input(text: &str) -> Input<'_> {
    Input::new("input", text.as_bytes())
}

pub fn errors(findings: &[Finding]) -> Vec<String> {
    findings
        .iter()
        .filter(|finding| finding.level == Level::Error)
        .map(|one| format!("{}: {}", one.code, one.message))
        .collect()
}

pub fn try_convert(text: &str, target: Option<Target>, options: &Options) -> Result<String, Vec<String>> {
    let mut outcome = dpe_bdt::convert(input(text), target, options);
    Some(errors(&outcome.findings))
        .filter(|errors| !errors.is_empty())
        .map_or_else(|| Ok(outcome.value.remove(0).text), Err)
}

pub fn convert(text: &str) -> String {
    try_convert(text, None, &Options::default()).unwrap_or_else(|errors| panic!("{errors:?}\n{text}"))
}

pub fn changes(a: &str, b: &str, options: &Options) -> Vec<dpe_bdt::Change> {
    let mut outcome = dpe_bdt::diff(input(a), input(b), options);
    assert_eq!(errors(&outcome.findings), [""; 0]);
    outcome.value.remove(0).changes
}

pub fn verification(a: &str, b: Option<&str>, options: &Options) -> dpe_bdt::Verification {
    let mut outcome = dpe_bdt::verify(input(a), b.map(input), None, options);
    assert_eq!(errors(&outcome.findings), [""; 0]);
    outcome.value.remove(0)
}

/// Converts `original` there and back three times. Each result must pass `check` and mean what the original does, and
/// the second and third round trips must give the same bytes. Returns the first two results.
pub fn assert_round_trips(original: &str, options: &Options, context: &str) -> [String; 2] {
    let mut texts = vec![original.to_owned()];
    for step in 0..6 {
        let next = try_convert(&texts[step], None, options)
            .unwrap_or_else(|errors| panic!("{context}, step {step}: {errors:?}"));
        assert_eq!(errors(&dpe_bdt::check(input(&next), options)), [""; 0], "{context}, step {step}");
        // Toward a DPE, unknown properties are left out and a total needs a grouping. Both are warned of, and stay so.
        let reference = &texts[usize::from(step > 0 && texts[1].starts_with('<'))];
        let changes: Vec<_> =
            changes(reference, &next, options).into_iter().map(|change| (change.node, change.message)).collect();
        assert_eq!(changes, [], "{context}, step {step}");
        texts.push(next);
    }
    let patch = similar::TextDiff::from_lines(&texts[4], &texts[6]).unified_diff().to_string();
    assert!(patch.is_empty(), "{context} still changes:\n{patch}");
    [texts.remove(1), texts.remove(1)]
}

pub fn assert_valid_json(schema: &str, document: &serde_json::Value, context: &str) {
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    let path = project(&format!("schemas/{schema}.schema.json"));
    let index = compiler.compile(path.to_str().unwrap(), &mut schemas).unwrap();
    schemas.validate(document, index).unwrap_or_else(|error| panic!("{context}: {error:#}"));
}

pub fn json(text: &str) -> serde_json::Value {
    serde_json::from_str(text).unwrap()
}

/// The rows of a CSV file, header first.
pub fn rows(text: &str) -> Vec<Vec<String>> {
    let records = csv::ReaderBuilder::new().has_headers(false).from_reader(text.as_bytes()).into_records();
    records.map(|record| record.unwrap().iter().map(str::to_owned).collect()).collect()
}
