//! Generates `schemas/` and the tables of `docs/` from the code, and tests that the files are current.

mod schemas;
mod tables;

use std::path::Path;

fn read(path: &str) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap_or_default()
}

fn assert_current(path: &str, text: &str) {
    if std::env::var_os("DPE_BDT_BLESS").is_some() {
        std::fs::write(Path::new(env!("CARGO_MANIFEST_DIR")).join(path), text).unwrap();
    }
    assert!(read(path) == text, "{path} is out of date; run `DPE_BDT_BLESS=1 cargo test`");
}

#[test]
fn schemas_are_current() {
    schemas::all().iter().for_each(|(name, text)| assert_current(&format!("schemas/{name}"), text));
}

#[test]
fn tables_are_current() {
    for (path, tables) in tables::all() {
        let mut page = read(path);
        for (name, table) in tables {
            let (before, rest) = page.split_once(&format!("<!-- generated: {name} -->\n")).expect(name);
            let (_, after) = rest.split_once("<!-- end -->").expect(name);
            page = format!("{before}<!-- generated: {name} -->\n{table}<!-- end -->{after}");
        }
        assert_current(path, &page);
    }
}
