//! The tables are well formed, and what is printed reads back as the same expression.

use super::parse::parse;
use super::table::{REWRITES, forms};
use super::{Dialect, Names, Raiser, lower};
use crate::finding::{Findings, Place, Span};
use crate::ir::build::Builder;
use crate::ir::*;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

const TYPES: [Type; 5] = [Type::Text, Type::Number, Type::Boolean, Type::Date, Type::DateTime];

/// Two columns of each type, named `C0` to `C9`.
fn symbols() -> Symbols {
    let columns = (0..10).map(|index| Column::new(format!("C{index}"), TYPES[index % 5], Span::default()));
    Symbols { columns: columns.collect(), ..Symbols::default() }
}

struct Numbered(Findings);

impl Names for Numbered {
    fn field(&mut self, name: &str, _: Place) -> Expr {
        Expr::Column(ColumnId(name[1..].parse().unwrap()))
    }

    fn variable(&mut self, name: &str, place: Place) -> Expr {
        self.0.variable(name, place)
    }

    fn findings(&mut self) -> &mut Findings {
        &mut self.0
    }
}

fn read(text: &str, dialect: Dialect) -> Expr {
    let mut names = Numbered(Findings::default());
    let expr = lower(text, Span::default(), dialect, &mut names);
    assert!(!names.0.has_errors(), "{text}: {}", names.0.list[0].message);
    Builder::new(&symbols()).build(expr)
}

fn write(expr: &Expr, dialect: Dialect) -> Option<String> {
    let symbols = symbols();
    Raiser::new(dialect, &symbols, &|column| Some(symbols[column].name.clone())).text(expr).ok()
}

/// A well-typed expression that `choices` spell out. Smaller choices give smaller expressions, so failures shrink.
fn generate(ty: Type, depth: u32, choices: &mut impl Iterator<Item = usize>) -> Expr {
    let mut choose = |count: usize| choices.next().unwrap_or(0) % count;
    match choose(if depth == 0 { 3 } else { 9 }) {
        side @ (0 | 1) => return Expr::Column(ColumnId((side * 5 + ty as usize - 1) as u32)),
        2 => {
            let samples = [
                ["a", "it's \"x\"", "\\%"],
                ["2", "-1.50", "0"],
                ["true"; 3],
                ["2024-02-29"; 3],
                ["2024-02-29T01:02:03Z"; 3],
            ];
            return Expr::Literal(Value::parse(samples[ty as usize - 1][choose(3)], ty).unwrap());
        }
        _ => {}
    }
    let fits = |function: &&Function| {
        [ty, Type::Unknown].contains(&function.result()) && !function.is_cast() && **function < Function::Sequence
    };
    let functions: Vec<_> =
        Function::ALL.iter().filter(fits).filter(|one| ![Function::InList, Function::Uuid].contains(one)).collect();
    let function = *functions[choose(functions.len())];
    let step = if matches!(function, Function::Case | Function::Switch) { 2 } else { 1 };
    let (count, compared) =
        ((function.arity().start() + step * choose(2)).min(*function.arity().end()), TYPES[choose(5)]);
    let args = (0..count).map(|index| match function.param(index, count) {
        // Only a constant can be an interval.
        Param::Is(Type::Number) if (Function::ShiftDays..=Function::ShiftSeconds).contains(&function) => {
            Expr::number(3)
        }
        Param::Is(own) => generate(own, depth - 1, choices),
        Param::Chosen => generate(ty, depth - 1, choices),
        Param::Compared | Param::Any => generate(compared, depth - 1, choices),
    });
    Expr::Call(function, args.collect())
}

proptest! {
    #![proptest_config(Config { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn print_then_parse_is_the_identity(ty in 0..5usize, choices in prop::collection::vec(0..1000usize, 0..80)) {
        let expr = Builder::new(&symbols()).build(generate(TYPES[ty], 3, &mut choices.into_iter()));
        for dialect in [Dialect::Dpe, Dialect::Bdt] {
            // DPE has no IN, so a list comes back as its equalities, which then stay.
            let has_list = dialect == Dialect::Dpe && expr.any(&|part| part.function() == Some(Function::In));
            let Some(text) = write(&expr, dialect) else { continue };
            let expr = if has_list { read(&text, dialect) } else { expr.clone() };
            let text = write(&expr, dialect).unwrap();
            prop_assert_eq!(read(&text, dialect), expr, "{}", text);
        }
    }
}

#[test]
fn every_template_parses() {
    for dialect in [Dialect::Dpe, Dialect::Bdt, Dialect::Spark] {
        let templates =
            Function::ALL.iter().flat_map(|function| forms(*function, dialect)).filter(|form| form.text.contains('$'));
        templates.for_each(|form| assert!(parse(form.text, dialect, true).is_ok(), "{}", form.text));
    }
    REWRITES
        .iter()
        .flat_map(|(from, to)| [from, to])
        .for_each(|sql| assert!(parse(sql, Dialect::Bdt, true).is_ok(), "{sql}"));
}

#[test]
fn sql_reads_as_a_person_would_write_it() {
    let cases = [
        (
            "IF({C1} > 1, \"a\", IF({C1} > 0, \"b\", \"c\"))",
            "case when \"C1\" > 1 then 'a' when \"C1\" > 0 then 'b' else 'c' end",
        ),
        ("(({C1}) + ({C6} * 2)) - ({C1} - 1)", "\"C1\" + \"C6\" * 2 - (\"C1\" - 1)"),
        ("IF(ISNULL({C1}), 0, {C1})", "coalesce(\"C1\", 0)"),
        ("CONCAT({C0}, {C3})", "concat(\"C0\", \"C3\")"),
        ("{C3} < {C4}", "\"C3\" < \"C4\""),
    ];
    cases.iter().for_each(|(dpe, sql)| assert_eq!(write(&read(dpe, Dialect::Dpe), Dialect::Bdt).unwrap(), *sql));
}
