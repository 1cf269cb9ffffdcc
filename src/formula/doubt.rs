//! Where a mapping's meaning is in doubt, and the operands make the doubt real.

use super::Dialect;
use crate::ir::Function::*;
use crate::ir::{Expr, Symbols, Type, Value};

/// What may come out differently when `expr` is written in `target`.
pub fn doubts(expr: &Expr, symbols: &Symbols, target: Dialect) -> Vec<&'static str> {
    let mut doubts = Vec::new();
    if target != Dialect::Spark {
        collect(expr, symbols, target, &mut doubts);
    }
    doubts
}

fn collect(expr: &Expr, symbols: &Symbols, target: Dialect, doubts: &mut Vec<&'static str>) {
    let ty = |arg: &Expr| arg.ty(symbols);
    doubts.extend(match (expr.function(), expr.args()) {
        // The first ten characters of a date-time are its date in any ISO format.
        (Some(Substring), [Expr::Call(ToText, time), start, length])
            if ty(&time[0]).is_temporal() && start.as_whole().zip(length.as_whole()).is_some_and(|(s, n)| s > 0 && s.saturating_add(n) <= 11) =>
        {
            return collect(&time[0], symbols, target, doubts);
        }
        (Some(AwayFromZero | TowardZero), [number]) if can_be_negative(number) && number.scale(symbols) != Some(0) => {
            Some("DPE's CEILING and FLOOR are taken to round negative numbers away from and toward zero, as its Help says")
        }
        (Some(ToText), [number]) if ty(number) == Type::Number && number.scale(symbols) != Some(0) => {
            Some("a number becomes text with as many decimals as its stored type has, such as 5.000000")
        }
        (Some(ToText), [time]) if ty(time) == Type::DateTime => Some("the format of a date-time as text is not documented"),
        (Some(ShiftDays | ShiftMonths), _) => Some("the time of day is carried over as text, whose format is not documented"),
        (Some(ToNumber), _) if target == Dialect::Bdt => {
            Some("text becomes a floating-point number, in which 1.15 * 100 is below 115, or null if it is no number")
        }
        (Some(MonthsBetween), _) => Some("a difference in months is taken to have a fraction, as in Spark"),
        (Some(Least | Greatest), args) if !args.iter().all(Expr::is_never_null) => Some("MIN and MAX within a row are taken to skip nulls"),
        (Some(Truncate), _) => Some("truncating to a computed number of places goes through floating point"),
        (Some(Round), [_, places]) if places.literal().is_none() => Some("Spark rounds only to a constant number of places"),
        _ if expr.as_text().is_some_and(|text| text.contains(if target == Dialect::Bdt { '\'' } else { '"' })) => {
            Some("a quote inside text is escaped with a backslash, which no real export confirms")
        }
        _ if target == Dialect::Bdt && expr.as_text().is_some_and(|text| text.contains('\\')) => {
            Some("a backslash inside text is doubled, which no real export confirms")
        }
        _ => None,
    });
    expr.args().iter().for_each(|arg| collect(arg, symbols, target, doubts));
}

fn can_be_negative(expr: &Expr) -> bool {
    match expr {
        Expr::Literal(Value::Number(number)) => number.is_sign_negative(),
        Expr::Call(Abs | Length | Sqrt | Exp | RowNumber | Rank | DenseRank | Year | Month | Day | Weekday, _) => false,
        Expr::Call(Add | Multiply | Divide, args) => args.iter().any(can_be_negative),
        _ => true,
    }
}
