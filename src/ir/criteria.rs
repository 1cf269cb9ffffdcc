//! A condition as both builders show it: numbered tests of one column each, and logic over the numbers.

use super::{ColumnId, Expr, Function};
use std::fmt::Write;

/// `column function operands`, or its negation.
pub struct Criterion<'e> {
    pub column: ColumnId,
    pub function: Function,
    pub is_negated: bool,
    pub operands: &'e [Expr],
}

impl<'e> Criterion<'e> {
    fn of(test: &'e Expr) -> Option<Self> {
        let (is_negated, test) = test.operand_of(Function::Not).map_or((false, test), |inner| (true, inner));
        let (function, operands, column) = match test {
            Expr::Column(column) => (Function::Equal, &[][..], *column),
            Expr::Call(function, args) => match (args.first()?.column(), function.mirrored()) {
                (Some(column), _) => (*function, &args[1..], column),
                (None, mirrored) => (mirrored?, &args[..1], args[1].column()?),
            },
            _ => return None,
        };
        Some(Criterion { column, function, is_negated, operands })
    }
}

/// The tests of `condition` as `spell` writes them, and their logic. `spell` gives none for a test that it cannot
/// write, and several for one that it must split, with the connective between them.
pub fn split<T>(
    condition: &Expr,
    spell: &mut impl FnMut(Criterion) -> Option<(Function, Vec<T>)>,
) -> Option<(Vec<T>, String)> {
    let (mut tests, mut logic) = (Vec::new(), String::new());
    collect(condition, None, spell, &mut tests, &mut logic)?;
    Some((tests, logic))
}

fn collect<T>(
    condition: &Expr,
    outer: Option<Function>,
    spell: &mut impl FnMut(Criterion) -> Option<(Function, Vec<T>)>,
    tests: &mut Vec<T>,
    logic: &mut String,
) -> Option<()> {
    let (connective, parts, spelt) = match condition {
        Expr::Call(connective @ (Function::And | Function::Or), parts) => (*connective, &parts[..], Vec::new()),
        _ => spell(Criterion::of(condition)?).map(|(connective, spelt)| (connective, &[][..], spelt))?,
    };
    let count = parts.len() + spelt.len();
    let is_nested = count > 1 && outer.is_some_and(|outer| outer != connective);
    logic.extend(is_nested.then_some('('));
    let (mut spelt, mut parts) = (spelt.into_iter(), parts.iter());
    for index in 0..count {
        logic.extend((index > 0).then_some(if connective == Function::And { " AND " } else { " OR " }));
        match spelt.next() {
            Some(test) => {
                tests.push(test);
                let _ = write!(logic, "{}", tests.len());
            }
            None => collect(parts.next()?, Some(connective), spell, tests, logic)?,
        }
    }
    logic.extend(is_nested.then_some(')'));
    Some(())
}
