//! A condition as a filter's criteria.

use crate::dpe::model;
use crate::formula::vocabulary::{DPE, Spelt, Test, Vocabulary};
use crate::ir::criteria::{Criterion, split};
use crate::ir::{ColumnId, Expr, Function, Name, Symbols, Type};
use crate::syntax::model::Text;
use Function::*;

const MOST_CRITERIA: usize = 50;

/// The criteria and their logic, if they can say the condition exactly.
pub fn spell(
    condition: &Expr,
    symbols: &Symbols,
    alias: &dyn Fn(ColumnId) -> Name,
) -> Option<(Vec<model::Criterion<'static>>, String)> {
    let mut condition = condition.clone();
    condition.walk_mut(&mut |test| {
        if let Some(Expr::Column(column)) = test.operand_of(Not).filter(|operand| operand.column().is_some()) {
            *test = Expr::call(Equal, [Expr::Column(*column), Expr::flag(false)]);
        }
    });
    let (mut criteria, logic) = split(&condition, &mut |test| criteria(&test, symbols, alias(test.column)))?;
    criteria.iter_mut().zip(1..).for_each(|(criterion, sequence)| criterion.sequence = sequence);
    (criteria.len() <= MOST_CRITERIA).then_some((criteria, logic))
}

fn criteria(test: &Criterion, symbols: &Symbols, field: Name) -> Option<(Function, Vec<model::Criterion<'static>>)> {
    let ty = symbols[test.column].ty;
    let criterion = |function, is_negated, value: Option<String>, variable: Option<&str>| {
        let operator = Test(function, is_negated);
        operator.spelling(DPE)?;
        let (value, variable) = (value.map(Text::new), variable.map(Text::copy));
        Some(model::Criterion {
            field: field.clone().into(),
            operator: Spelt(operator),
            value,
            variable,
            ..Default::default()
        })
    };
    let value = |operand: &Expr| {
        let value = operand.literal().or(operand.operand_of(ToDateTime).and_then(Expr::literal))?.clone();
        let text = (value.ty() == ty || value.ty().is_temporal() && ty == Type::DateTime)
            .then(|| value.convert(ty).to_string())?;
        // A value is bare text, so an org may trim it and takes an empty one as missing.
        (!text.is_empty() && text.trim() == text).then_some(text)
    };
    let one = match (test.function, test.operands) {
        (IsNull, _) => criterion(IsNull, test.is_negated, None, None),
        (Equal, []) => criterion(Equal, false, Some("true".into()), None),
        (function, [operand]) if let Expr::Variable(id) = operand.uncast() => {
            criterion(if function == InList { In } else { function }, test.is_negated, None, Some(&symbols[*id].name))
        }
        (In, items) => {
            let items: Vec<_> = items.iter().map(value).collect::<Option<_>>()?;
            if ty == Type::Text && items.iter().all(|item| !item.contains(',')) {
                criterion(In, test.is_negated, Some(items.join(",")), None)
            } else {
                let (connective, function) = if test.is_negated { (And, NotEqual) } else { (Or, Equal) };
                return Some((
                    connective,
                    items
                        .into_iter()
                        .map(|item| criterion(function, false, Some(item), None))
                        .collect::<Option<_>>()?,
                ));
            }
        }
        (function, [operand]) => criterion(function, test.is_negated, Some(value(operand)?), None),
        _ => None,
    };
    Some((And, vec![one?]))
}
