//! The value of an expression in one row.

use super::Evaluator;
use super::functions::{apply, compare};
use super::table::{Table, at, scramble};
use crate::ir::{Expr, Function, Type, Value};
use Function::*;
use compact_str::format_compact;

/// Stands in the middle of every generated id, so that a comparison can tell them from data.
const ID_MARK: &str = "-d9eb-4d70-8000-";
const TRUE: Value = Value::Boolean(true);

/// The text with each generated id replaced by one fixed word, if it has any.
pub fn without_ids(text: &str) -> Option<String> {
    let at = text.find(ID_MARK)?;
    let (before, after) = (text.get(..at.checked_sub(8)?)?, text.get(at + ID_MARK.len() + 12..)?);
    Some(format!("{before}(generated id){}", without_ids(after).as_deref().unwrap_or(after)))
}

/// A number shows as many decimals as its type has. Where that is not known, it shows those that it needs.
pub fn as_text(mut value: Value, scale: impl FnOnce() -> Option<u8>) -> Value {
    if let Value::Number(number) = &mut value {
        number.normalize_assign();
        number.rescale(scale().map_or(0, u32::from).max(number.scale()));
    }
    value.convert(Type::Text)
}

fn is_blank(value: &Value) -> bool {
    matches!(value, Value::Null) || matches!(value, Value::Text(text) if text.is_empty())
}

/// `decisive` if any of `flags` is, else null if any is null, and else the opposite.
fn decide(decisive: bool, flags: impl Iterator<Item = Value>) -> Value {
    let mut result = Value::Boolean(!decisive);
    for flag in flags {
        match flag {
            Value::Boolean(flag) if flag == decisive => return Value::Boolean(decisive),
            Value::Boolean(_) => {}
            _ => result = Value::Null,
        }
    }
    result
}

fn strictly(function: Function, args: &[Value]) -> Value {
    if args.iter().any(|arg| matches!(arg, Value::Null)) {
        Value::Null
    } else {
        apply(function, args).unwrap_or_default()
    }
}

impl Evaluator<'_> {
    pub fn holds(&self, condition: &Expr, table: &Table, row: u32) -> bool {
        self.value(condition, table, row) == TRUE
    }

    pub fn value(&self, expr: &Expr, table: &Table, row: u32) -> Value {
        match expr {
            Expr::Literal(value) => value.clone(),
            Expr::Column(column) => table.cell(*column, row).clone(),
            Expr::Variable(variable) => self.variables.get(variable.0 as usize).cloned().unwrap_or_default(),
            Expr::Call(function, _) if function.is_window() => self
                .windows
                .borrow()
                .get(&std::ptr::from_ref(expr))
                .map_or(Value::Null, |values| at(values, row).clone()),
            Expr::Call(function, args) => self.call(*function, args, table, row),
            Expr::Foreign(_) => Value::Null,
        }
    }

    fn call(&self, function: Function, args: &[Expr], table: &Table, row: u32) -> Value {
        let value = |expr| self.value(expr, table, row);
        let values = || args.iter().map(value);
        let present = || values().filter(|value| !matches!(value, Value::Null));
        match (function, args) {
            (And | Or, _) => decide(function == Or, values()),
            (IsNull, _) => Value::Boolean(present().next().is_none()),
            (IsBlank, _) => Value::Boolean(values().all(|value| is_blank(&value))),
            (In, [subject, items @ ..]) => {
                let subject = value(subject);
                decide(true, items.iter().map(|item| strictly(Equal, &[subject.clone(), value(item)])))
            }
            (Case, [arms @ .., otherwise]) => {
                value(arms.chunks_exact(2).find(|arm| value(&arm[0]) == TRUE).map_or(otherwise, |arm| &arm[1]))
            }
            (Switch, [subject, arms @ .., otherwise]) => {
                let subject = value(subject);
                let matches =
                    |arm: &&[Expr]| strictly(Equal, &[subject.clone(), self.value(&arm[0], table, row)]) == TRUE;
                value(arms.chunks_exact(2).find(matches).map_or(otherwise, |arm| &arm[1]))
            }
            (Coalesce, _) => present().next().unwrap_or_default(),
            (BlankValue, [first, second]) => {
                Some(value(first)).filter(|first| !is_blank(first)).unwrap_or_else(|| value(second))
            }
            (Least, _) => present().min_by(compare).unwrap_or_default(),
            (Greatest, _) => present().max_by(compare).unwrap_or_default(),
            (ToText, [operand]) => as_text(value(operand), || operand.scale(&self.pipeline.symbols)),
            (Today, _) => Value::Date(self.now.date()),
            (Now, _) => Value::DateTime(self.now),
            (Uuid, _) => {
                let serial = self.ids.replace(self.ids.get() + 1);
                Value::Text(format_compact!("{:08x}{ID_MARK}{serial:012x}", scramble(table.tag(row)) as u32))
            }
            (_, [only]) => strictly(function, &[value(only)]),
            (_, [first, second]) => strictly(function, &[value(first), value(second)]),
            _ => strictly(function, &values().collect::<Vec<_>>()),
        }
    }
}
