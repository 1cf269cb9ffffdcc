//! The manual's tables, in Markdown.

use crate::Code;
use crate::formula::Dialect;
use crate::formula::table::{REWRITES, forms};
use crate::formula::vocabulary::{BDT, DPE, THIRD, Test, Vocabulary};
use crate::ir::{Function, JoinKind, Reducer, Type, WriteMode};

/// Each page, with its tables by name.
pub fn all() -> Vec<(&'static str, Vec<(&'static str, String)>)> {
    let rewrites = REWRITES.iter().map(|(from, to)| vec![code(from), code(to)]);
    let mapping = vec![
        ("types", vocabulary::<Type>(&[(DPE, "DPE"), (BDT, "BDT"), (THIRD, "Object field")])),
        ("joins", vocabulary::<JoinKind>(TWO)),
        ("aggregates", vocabulary::<Reducer>(TWO)),
        ("operators", vocabulary::<Test>(TWO)),
        ("write modes", vocabulary::<WriteMode>(TWO)),
        ("functions", functions()),
        ("rewrites", table(&["BDT SQL", "Is read as"], rewrites)),
    ];
    let codes = Code::ALL
        .iter()
        .map(|code| [code.id(), code.title(), code.explanation(), code.action()].map(str::to_owned).into());
    vec![
        ("docs/mapping.md", mapping),
        ("docs/findings.md", vec![("codes", table(&["Code", "Problem", "Why it matters", "What to do"], codes))]),
    ]
}

const TWO: &[(usize, &str)] = &[(DPE, "DPE"), (BDT, "BDT")];

fn table(header: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let lines = rows.map(|cells| {
        format!("| {} |\n", cells.iter().map(|cell| cell.replace('|', "\\|")).collect::<Vec<_>>().join(" | "))
    });
    format!("| {} |\n|{}\n{}", header.join(" | "), "---|".repeat(header.len()), lines.collect::<String>())
}

fn code(text: &str) -> String {
    format!(
        "`{}`",
        ["$0", "$1", "$2"]
            .iter()
            .zip(["a", "b", "c"])
            .fold(text.to_owned(), |text, (hole, name)| text.replace(hole, name))
    )
}

fn cell(written: Vec<String>, read: Vec<String>) -> String {
    match (written.is_empty(), read.is_empty()) {
        (true, _) => "none".to_owned(),
        (_, true) => written.join(", "),
        _ => format!("{} (also reads {})", written.join(", "), read.join(", ")),
    }
}

fn vocabulary<T: Vocabulary>(languages: &[(usize, &str)]) -> String {
    let rows = T::ROWS.iter().map(|(_, row)| {
        let spellings = |language: usize| row[language].split_whitespace().map(code);
        languages
            .iter()
            .map(|(language, _)| cell(spellings(*language).take(1).collect(), spellings(*language).skip(1).collect()))
            .collect()
    });
    table(&languages.iter().map(|(_, name)| *name).collect::<Vec<_>>(), rows)
}

fn functions() -> String {
    let rows = Function::ALL.iter().filter(|function| **function != Function::InList).map(|function| {
        let cells = [Dialect::Dpe, Dialect::Bdt].map(|dialect| {
            let of = |is_written| forms(*function, dialect).iter().filter(move |form| form.is_written == is_written);
            let spelt = |form: &crate::formula::table::Form| {
                code(&form.spelling()) + if form.is_confirmed { "" } else { " †" }
            };
            cell(of(true).map(spelt).collect(), of(false).map(spelt).collect())
        });
        cells.into()
    });
    table(&["DPE", "BDT"], rows)
}
