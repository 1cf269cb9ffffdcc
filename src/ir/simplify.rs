//! Brings a call to its one canonical form, so that different spellings of one formula become one tree.
//!
//! Every rule is exact, nulls included. Together they fold back what the writers expand.

use super::build::Builder;
use super::{Expr, Function, Type, Value};
use Function::*;
use rust_decimal::Decimal;

impl Builder<'_> {
    /// The arguments have the types that `function` takes.
    pub(super) fn simplify(&mut self, function: Function, mut args: Vec<Expr>) -> Expr {
        match (function, &args[..]) {
            (And | Or, _) => self.connective(function, args),
            (Not, _) => self.negation(args.swap_remove(0)),
            (Concat | Coalesce | Least | Greatest, [_]) => args.swap_remove(0),
            (Coalesce, [most @ .., _]) if let Some(last) = most.iter().position(Expr::is_never_null) => {
                args.truncate(last + 1);
                self.simplify(function, args)
            }
            (Concat | Coalesce | Least | Greatest, _) => Expr::Call(function, flatten(function, args)),
            (Equal | NotEqual, [_, Expr::Literal(Value::Boolean(flag))]) if self.ty(&args[0]) == Type::Boolean => {
                let holds = *flag == (function == Equal);
                if holds { args.swap_remove(0) } else { self.negation(args.swap_remove(0)) }
            }
            (Equal | NotEqual, [Expr::Literal(Value::Boolean(_)), other]) if other.literal().is_none() => {
                args.reverse();
                self.simplify(function, args)
            }
            (Equal | NotEqual, [Expr::Literal(Value::Text(a)), Expr::Literal(Value::Text(b))]) => {
                Expr::flag((a == b) == (function == Equal))
            }
            (In, [_, _]) => self.simplify(Equal, args),
            (InList, [_, Expr::Literal(Value::Text(list))]) => {
                let items: Vec<_> = list.split(',').map(|item| Expr::text(item.trim())).collect();
                args.truncate(1);
                args.extend(items);
                self.call(In, args)
            }
            (Subtract, [zero, _]) if zero.as_whole() == Some(0) => self.simplify(Negate, args.split_off(1)),
            (Negate, [Expr::Literal(Value::Number(number))]) => Expr::number(Decimal::ZERO - number),
            (Negate, [Expr::Call(Negate, inner)]) => inner[0].clone(),
            (Multiply, [Expr::Literal(Value::Number(a)), Expr::Literal(Value::Number(b))])
                if a.scale() + b.scale() == 0 =>
            {
                a.checked_mul(*b).map_or_else(|| Expr::Call(function, args), Expr::number)
            }
            (Year, [Expr::Literal(Value::Date(date))]) => Expr::number(date.year()),
            (Month, [Expr::Literal(Value::Date(date))]) => Expr::number(date.month()),
            (IsNull, [Expr::Literal(value)]) => Expr::flag(*value == Value::Null),
            (IsBlank, [Expr::Literal(value)]) => Expr::flag(value.to_text().is_empty()),
            (BlankValue, [Expr::Literal(value), _]) => args.swap_remove(usize::from(value.to_text().is_empty())),
            (Case, [arms @ .., _])
                if let Some(arm) = arms.iter().step_by(2).position(|test| test.literal().is_some()) =>
            {
                let is_taken = args.remove(2 * arm) == Expr::flag(true);
                if is_taken {
                    args.truncate(2 * arm + 1)
                } else {
                    _ = args.remove(2 * arm)
                }
                if args.len() == 1 { args.swap_remove(0) } else { self.simplify(Case, args) }
            }
            (Case, _) => self.case(args),
            (Round, [_]) => Expr::call(Round, [args.swap_remove(0), Expr::number(0)]),
            (Truncate, _) => self.truncation(args),
            (Substring, [_, start, ..]) if start.as_whole() == Some(0) => {
                args[1] = Expr::number(1);
                Expr::Call(function, args)
            }
            (Trim, [_, characters]) => Expr::call(TrimStart, [Expr::call(TrimEnd, args.clone()), characters.clone()]),
            (AddDays, [date, Expr::Call(TowardZero, count)]) => {
                self.simplify(AddDays, vec![date.clone(), count[0].clone()])
            }
            (AddDays, [_, count]) if count.as_whole() == Some(0) => args.swap_remove(0),
            (Sequence, _) => {
                Expr::Call(Sequence, args.iter().map(|arg| arg.operand_of(TowardZero).unwrap_or(arg).clone()).collect())
            }
            (ToNumber, [Expr::Call(Substring, part)]) => self.date_part(part).unwrap_or(Expr::Call(function, args)),
            _ => Expr::Call(function, args),
        }
    }

    fn connective(&mut self, function: Function, args: Vec<Expr>) -> Expr {
        let mut parts: Vec<Expr> = Vec::with_capacity(args.len());
        let (neutral, decisive) = (Expr::flag(function == And), Expr::flag(function == Or));
        if args.contains(&decisive) {
            return decisive;
        }
        for part in flatten(function, args).into_iter().filter(|part| *part != neutral) {
            match parts.last().and_then(|last| blank_test(function, last, &part)) {
                Some(blank) => *parts.last_mut().unwrap_or(&mut Expr::default()) = blank,
                None => parts.push(part),
            }
        }
        Expr::connect(function, parts)
    }

    fn negation(&mut self, operand: Expr) -> Expr {
        let opposite = operand.function().and_then(Function::opposite);
        match (operand, opposite) {
            (Expr::Literal(Value::Boolean(flag)), _) => Expr::flag(!flag),
            (Expr::Call(Not, mut args), _) => args.swap_remove(0),
            (Expr::Call(And | Or, args), Some(opposite)) => {
                let parts = args.into_iter().map(|part| self.negation(part)).collect();
                self.connective(opposite, parts)
            }
            (Expr::Call(_, args), Some(opposite)) => Expr::Call(opposite, args),
            (operand, _) => Expr::call(Not, [operand]),
        }
    }

    fn case(&mut self, mut args: Vec<Expr>) -> Expr {
        let [.., condition, then, otherwise] = &args[..] else { return Expr::Call(Case, args) };
        let (test, fallback, value) = match condition.operand_of(Not) {
            Some(test) => (test, otherwise, then),
            None => (condition, then, otherwise),
        };
        let guards = [(IsNull, Coalesce), (IsBlank, BlankValue)];
        let Some((_, function)) = guards.into_iter().find(|(kind, _)| test.operand_of(*kind) == Some(value)) else {
            if let Some(Expr::Call(Case, rest)) = args.pop_if(|last| last.function() == Some(Case)) {
                args.extend(rest);
            }
            return Expr::Call(Case, args);
        };
        let guarded = self.simplify(function, vec![value.clone(), fallback.clone()]);
        args.truncate(args.len() - 3);
        if args.is_empty() {
            return guarded;
        }
        args.push(guarded);
        self.case(args)
    }

    /// With a literal number of places, truncation is exact decimal arithmetic.
    fn truncation(&mut self, mut args: Vec<Expr>) -> Expr {
        let Some(places) = args.get(1).map_or(Some(0), Expr::as_whole).filter(|places| places.abs() <= 18) else {
            return Expr::Call(Truncate, args);
        };
        let power = |n: i64| Expr::number(if n < 0 { Decimal::new(1, -n as u32) } else { 10i64.pow(n as u32).into() });
        match (args.swap_remove(0), places) {
            (number, 0) => Expr::call(TowardZero, [number]),
            (number, _) => {
                let floating = is_floating(&number).then(|| number.clone());
                let scaled = self.simplify(Multiply, vec![number, power(places)]);
                let cut = Expr::call(Multiply, [Expr::call(TowardZero, [scaled]), power(-places)]);
                // In floating point, 1.15 * 100 is below 115. Rounding goes by the decimal digits, and has no such flaw.
                let Some(number) = floating else { return cut };
                let rounded = Expr::call(Round, [number.clone(), Expr::number(places)]);
                let sizes = [rounded.clone(), number].map(|number| Expr::call(Abs, [number]));
                Expr::call(Case, [Expr::call(LessOrEqual, sizes), rounded, cut])
            }
        }
    }

    /// The year or the month, where `part` cuts it out of a date's text.
    fn date_part(&mut self, part: &[Expr]) -> Option<Expr> {
        let date = part[0].operand_of(ToText).filter(|date| self.ty(date).is_temporal())?;
        let function = match (part[1].as_whole()?, part.get(2)?.as_whole()?) {
            (1, 4) => Year,
            (6, 2) => Month,
            _ => return None,
        };
        Some(self.call(function, [date.clone()]))
    }
}

/// Whether Spark computes the number in floating point. One that was cut before does not count, so that nested
/// truncations do not multiply their operand.
fn is_floating(number: &Expr) -> bool {
    let makes_float = |part: &Expr| match part {
        Expr::Call(Divide, args) => args.iter().all(Expr::is_integer),
        _ => matches!(part.function(), Some(ToNumber | Exp | Log | Power | Sqrt | MonthsBetween)),
    };
    number.any(&makes_float) && !number.any(&|part| part.function() == Some(TowardZero))
}

fn flatten(function: Function, args: Vec<Expr>) -> Vec<Expr> {
    if args.iter().all(|arg| arg.function() != Some(function)) {
        return args;
    }
    let spread = |arg| match arg {
        Expr::Call(inner, args) if inner == function => args,
        arg => vec![arg],
    };
    args.into_iter().flat_map(spread).collect()
}

/// The one test that two neighbours of an `Or` amount to, if they ask whether a value is null or empty. In an `And`,
/// the same for their negations.
fn blank_test(connective: Function, first: &Expr, second: &Expr) -> Option<Expr> {
    fn positive(connective: Function, test: &Expr) -> Option<(Function, &Expr)> {
        let empty = if connective == Or { Equal } else { NotEqual };
        if let Some([value, text]) = test.args_of(empty) {
            return (text.as_text() == Some("")).then_some((Equal, value));
        }
        let test = if connective == Or { test } else { test.operand_of(Not)? };
        [IsNull, IsBlank].into_iter().find_map(|function| Some((function, test.operand_of(function)?)))
    }
    let ((a, value), (b, other)) = (positive(connective, first)?, positive(connective, second)?);
    let blank = (a != b && value == other).then(|| Expr::call(IsBlank, [value.clone()]))?;
    Some(if connective == Or { blank } else { Expr::call(Not, [blank]) })
}
