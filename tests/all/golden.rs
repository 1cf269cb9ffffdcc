//! Runs each folder of `golden/` that has an input. `golden/README.md` describes them.

use crate::harness::*;
use dpe_bdt::{Agreement, Code, Input, Options, Settings};
use rayon::prelude::*;
use std::path::PathBuf;

pub struct Case {
    pub folder: PathBuf,
    pub input: PathBuf,
}

pub fn cases() -> Vec<Case> {
    let inputs = files_below(project("golden")).into_iter().filter(|path| path.file_stem().unwrap() == "input");
    inputs.map(|input| Case { folder: input.parent().unwrap().to_owned(), input }).collect()
}

impl Case {
    fn command(&self) -> Option<String> {
        std::fs::read_to_string(self.folder.join("command")).ok().map(|line| line.trim().to_owned())
    }

    pub fn options(&self) -> Options {
        let mut options = Options::default();
        if let Ok(bytes) = std::fs::read(self.folder.join("dpe-bdt.toml")) {
            options.settings = Settings::parse(Input::new("dpe-bdt.toml", &bytes)).unwrap_or_default();
        }
        options
    }

    /// Whether the case is a plain conversion, which may be refused.
    pub fn is_plain(&self) -> bool {
        self.command().is_none()
            && self
                .folder
                .file_name()
                .unwrap()
                .to_str()
                .is_some_and(|name| name.starts_with("dpe-") || name.starts_with("bdt-"))
    }

    fn store(&self, stem: &str, text: &str) {
        let own = match text.bytes().next() {
            Some(b'<') => "xml",
            Some(b'{' | b'[') => "json",
            _ if text.starts_with("-- ") => "sql",
            _ => "txt",
        };
        for extension in ["xml", "json", "sql", "txt"] {
            assert_stored(&self.folder.join(stem).with_extension(extension), if extension == own { text } else { "" });
        }
    }
}

/// The stored files of these names, once they are known to be current.
fn stored(name: &str) -> Vec<PathBuf> {
    static CURRENT: std::sync::Once = std::sync::Once::new();
    CURRENT.call_once(run_cases);
    let is_named = |path: &PathBuf| name.split(' ').any(|name| path.ends_with(name));
    files_below(project("golden")).into_iter().filter(is_named).collect()
}

fn run_cases() {
    cases().par_iter().for_each(|case| {
        let ran = cli(
            &case.folder,
            &case.command().unwrap_or_else(|| format!("convert {}", case.input.file_name().unwrap().display())),
        );
        case.store("expected", &ran.stdout);
        assert_stored(&case.folder.join("findings.txt"), &format!("{}exit status {}\n", ran.stderr, ran.status));
        if case.is_plain() && ran.status == 0 {
            let (text, context) = (read(&case.input), case.folder.display().to_string());
            case.store("round-trip", &assert_round_trips(&text, &case.options(), &context)[1]);
            let verification = verification(&text, None, &case.options());
            let is_opaque = text.contains("customNodes");
            assert_eq!(
                verification.agreement(),
                if is_opaque { Agreement::NotVerified } else { Agreement::Same },
                "{context}\n{verification}"
            );
        }
    });
}

#[test]
fn cases_give_their_stored_results_and_cover_every_code() {
    let all: String = stored("findings.txt").iter().map(read).collect();
    let missing: Vec<_> = Code::ALL.iter().filter(|code| !all.contains(code.id())).collect();
    // These take a whole project, and the tests of `migrate` have them.
    assert_eq!(missing, [&Code::ProjectClash, &Code::CalledByFlow, &Code::Identical]);
}

#[test]
fn json_outputs_and_settings_fit_their_schemas() {
    for path in stored("expected.json round-trip.json") {
        let document = json(&read(&path));
        let schema = if document.is_array() {
            "diff"
        } else if document.get("Metadata").is_some() {
            "dpe"
        } else {
            "bdt"
        };
        assert_valid_json(schema, &document, &path.to_string_lossy());
    }
    for path in stored("dpe-bdt.toml").into_iter().filter(|path| !path.to_string_lossy().contains("bad-")) {
        assert_valid_json("settings", &toml::from_str(&read(&path)).unwrap(), &path.to_string_lossy());
    }
    let lines = read(project("golden/check-json-messages/findings.txt"));
    assert!(
        lines
            .lines()
            .filter(|line| line.starts_with('{'))
            .map(|line| assert_valid_json("finding", &json(line), line))
            .count()
            > 5
    );
}

#[test]
#[should_panic(expected = "SIDEWAYS")]
fn the_schema_refuses_a_wrong_transform() {
    assert_valid_json(
        "bdt",
        &json(&read(&stored("dpe-joins/expected.json")[0]).replace("RIGHT_OUTER", "SIDEWAYS")),
        "SIDEWAYS",
    );
}

#[test]
#[ignore = "needs xmllint"]
fn xml_outputs_fit_the_xsd() {
    outside(
        "xmllint",
        &["--noout", "--schema", project("schemas/dpe.xsd").to_str().unwrap()],
        &stored("expected.xml round-trip.xml"),
    );
}
