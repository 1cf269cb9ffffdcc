//! Compares the evaluator with what Spark answered. `golden/spark/record.py` records those answers.

use crate::golden::{Case, cases};
use crate::harness::*;
use dpe_bdt::{Input, Target};
use std::collections::BTreeMap;
use std::path::Path;

/// Spark's decimals and doubles keep fewer digits than the evaluator, and each generated id is new.
fn settled(cell: &str) -> String {
    match cell.parse::<f64>() {
        Ok(number) if !cell.starts_with(' ') => format!("{:.9e}", (number * 1e7).round() / 1e7 + 0.0),
        _ if cell.len() == 36 && cell.matches('-').count() == 4 => "(id)".to_owned(),
        _ => cell.to_owned(),
    }
}

/// Each row as its cells by column, without the staging key, whose numbering is arbitrary.
fn comparable(csv: &str) -> Vec<BTreeMap<String, String>> {
    let rows = rows(csv);
    let row = |cells: &Vec<String>| {
        rows[0]
            .iter()
            .cloned()
            .zip(cells.iter().map(|cell| settled(cell)))
            .filter(|(name, _)| name != "Staging_Key__c")
            .collect()
    };
    let mut rows: Vec<BTreeMap<_, _>> = rows[1..].iter().map(row).collect();
    rows.sort_by_key(|row| (row.get("Id__c").cloned(), row.clone()));
    rows
}

fn assert_same_rows(own: &str, recorded: &Path) {
    let (own, spark) = (comparable(own), comparable(&read(recorded)));
    assert!(own.len() == spark.len() && !own.is_empty(), "{}:\n{own:?}\n{spark:?}", recorded.display());
    let cells = own
        .iter()
        .zip(&spark)
        .flat_map(|(own, spark)| own.iter().map(move |(name, cell)| (own.get("Id__c"), name, cell, spark.get(name))));
    let wrong: Vec<_> = cells.filter(|(.., own, spark)| Some(*own) != *spark).collect();
    assert!(wrong.is_empty(), "{}: row, column, evaluator, Spark:\n{wrong:?}", recorded.display());
}

/// Returns whether the case has a script.
fn compare(case: &Case, data: &[Input]) -> bool {
    let (text, options, folder) = (read(&case.input), case.options(), case.folder.join("spark"));
    let script = try_convert(&text, Some(Target::Sql), &options).unwrap_or_default();
    assert_stored(&folder.join("script.sql"), &script);
    if script.is_empty() || std::env::var_os("DPE_BDT_BLESS").is_some() {
        return !script.is_empty();
    }
    let is_dpe = text.contains("BatchCalcJobDefinition");
    let transform = if is_dpe { try_convert(&text, None, &options).unwrap() } else { text.clone() };
    let outcome = dpe_bdt::run(input(&transform), data, &options);
    assert_eq!(errors(&outcome.findings), [""; 0], "{}", folder.display());
    for output in outcome.value {
        assert_same_rows(&output.csv, &folder.join(format!("{}.csv", output.target)));
        if folder.to_string_lossy().contains("-functions") {
            assert_same_rows(&output.csv, &folder.join("formulas.csv"));
        }
    }
    if is_dpe {
        let verification = dpe_bdt::verify(input(&text), None, Some(data), &options).value.remove(0);
        assert_eq!(verification.agreement(), dpe_bdt::Agreement::Same, "{}\n{verification}", folder.display());
    }
    true
}

#[test]
fn the_evaluator_gives_the_rows_that_spark_gave() {
    let files: Vec<_> = files_below(project("golden/data"))
        .iter()
        .map(|path| (path.to_string_lossy().into_owned(), read(path)))
        .collect();
    let data: Vec<_> = files.iter().map(|(name, text)| Input::new(name, text.as_bytes())).collect();
    // Model objects have no rows in `golden/data`.
    let cases = cases().into_iter().filter(|case| case.is_plain() && !read(&case.input).contains("__dlm"));
    assert!(cases.filter(|case| compare(case, &data)).count() >= 25);
}
