//! Builds typed expressions: resolves overloads and makes every conversion explicit.
//!
//! Building a built expression again changes nothing, so a pass can substitute and then rebuild.

use super::{Basis, Expr, Function, Param, Symbols, Type, Value};
use crate::finding::Code;
use Function::*;

pub struct Builder<'a> {
    pub symbols: &'a Symbols,
    /// What went wrong or is in doubt. The caller knows the place.
    pub remarks: Vec<(Code, String)>,
}

impl<'a> Builder<'a> {
    pub fn new(symbols: &'a Symbols) -> Self {
        Builder { symbols, remarks: Vec::new() }
    }

    pub(super) fn ty(&self, expr: &Expr) -> Type {
        expr.ty(self.symbols)
    }

    pub fn build(&mut self, mut expr: Expr) -> Expr {
        for arg in expr.args_mut() {
            *arg = self.build(std::mem::take(arg));
        }
        if let Expr::Call(function, args) = expr { self.call(function, args) } else { expr }
    }

    /// Builds an expression whose result is used as `ty`.
    pub fn build_as(&mut self, expr: Expr, ty: Type) -> Expr {
        let built = self.build(expr);
        self.coerce(built, ty)
    }

    /// Calls `function` on arguments that are built already.
    pub fn call(&mut self, function: Function, args: impl Into<Vec<Expr>>) -> Expr {
        let mut args = args.into();
        // Where a type is only assumed, a conversion to it may well be needed.
        let is_assumed = |column: super::ColumnId| {
            self.symbols[column].basis >= Basis::DateOrTime && self.symbols[column].ty == function.result()
        };
        if function.is_cast() && !args[0].column().is_some_and(is_assumed) {
            return self.cast(args.swap_remove(0), function.result());
        }
        if function.is_comparison() && args.contains(&Expr::NULL) {
            self.remarks.push((Code::NeverTrue, "a comparison with null is never true".into()));
        }
        let function = self.overload(function, &mut args);
        let count = args.len();
        let (compared, chosen) =
            (self.common(function, &args, Param::Compared), self.common(function, &args, Param::Chosen));
        for (index, arg) in args.iter_mut().enumerate() {
            let wanted = match function.param(index, count) {
                Param::Is(ty) => ty,
                Param::Compared => compared,
                Param::Chosen => chosen,
                Param::Any => continue,
            };
            *arg = self.coerce(std::mem::take(arg), wanted);
        }
        self.simplify(function, args)
    }

    /// Picks the function that the operands' types call for.
    fn overload(&mut self, function: Function, args: &mut [Expr]) -> Function {
        if !matches!(function, Add | Subtract | IsBlank | BlankValue | ShiftDays | ShiftMonths) {
            return function;
        }
        let [left, right] = [0, 1].map(|index| args.get(index).map_or(Type::Unknown, |arg| self.ty(arg)));
        if matches!(
            (function, left, right),
            (Add | Subtract, Type::DateTime, Type::Number) | (Add, Type::Number, Type::DateTime)
        ) {
            let message = "a date-time plus or minus a number is taken as its date and whole days, without its time";
            self.remarks.push((Code::DoubtfulFunction, message.into()));
        }
        let can_be_empty = matches!(left, Type::Text | Type::Unknown);
        match function {
            Add if left.is_temporal() => AddDays,
            Add if right.is_temporal() => {
                args.swap(0, 1);
                AddDays
            }
            Subtract if left.is_temporal() && right.is_temporal() => {
                self.remarks.push((Code::DoubtfulFunction, "a date minus a date is taken as a number of days".into()));
                DaysBetween
            }
            Subtract if left.is_temporal() => {
                args[1] = self.call(Negate, [std::mem::take(&mut args[1])]);
                AddDays
            }
            IsBlank if !can_be_empty => IsNull,
            BlankValue if !can_be_empty => Coalesce,
            ShiftDays if left == Type::Date => AddDays,
            ShiftMonths if left == Type::Date => AddMonths,
            _ => function,
        }
    }

    /// The one type of the arguments in the role `param`. A text or boolean literal adapts to the others.
    fn common(&self, function: Function, args: &[Expr], param: Param) -> Type {
        let members = || {
            args.iter().enumerate().filter(|(index, _)| function.param(*index, args.len()) == param).map(|(_, arg)| arg)
        };
        let adapts = |arg: &&Expr| matches!(arg, Expr::Literal(Value::Text(_) | Value::Boolean(_) | Value::Null));
        let merge = if param == Param::Compared { Type::compared_with } else { Type::widen };
        let firm = members().filter(|arg| !adapts(arg)).map(|arg| self.ty(arg)).reduce(merge);
        let literals = || members().filter(adapts).filter_map(Expr::literal);
        match firm {
            None => literals().map(Value::ty).fold(Type::Unknown, Type::widen),
            // A text result such as "n/a" must survive beside numbers.
            Some(ty) if param == Param::Chosen && ty != Type::Unknown => {
                literals().map(Value::ty).fold(ty, Type::widen)
            }
            Some(ty) => ty,
        }
    }

    /// Converts implicitly: a value of unknown type is left as it is.
    pub fn coerce(&mut self, expr: Expr, ty: Type) -> Expr {
        if ty == Type::Unknown || self.ty(&expr) == Type::Unknown { expr } else { self.cast(expr, ty) }
    }

    fn cast(&mut self, expr: Expr, to: Type) -> Expr {
        let from = self.ty(&expr);
        match (from, to) {
            _ if from == to || expr == Expr::NULL => return expr,
            (Type::MultiValue, _) | (_, Type::MultiValue) => return self.mismatch(expr, to),
            (Type::Number | Type::Boolean, _) if to.is_temporal() => return self.mismatch(expr, to),
            (_, Type::Number | Type::Boolean) if from.is_temporal() => return self.mismatch(expr, to),
            _ => {}
        }
        match expr {
            // A date stays a date beside a date-time, where both languages widen it unasked.
            Expr::Literal(value) if (from, to) != (Type::Date, Type::DateTime) => Expr::Literal(self.fold(value, to)),
            Expr::Call(ToText | ToDateTime, mut args) if self.ty(&args[0]) == to => args.swap_remove(0),
            Expr::Call(ToText, mut args) if to.is_temporal() && self.ty(&args[0]).is_temporal() => {
                self.cast(args.swap_remove(0), to)
            }
            Expr::Call(function @ (Case | Switch), mut args)
                if from == Type::Text && is_only_text_by_widening(function, &args) =>
            {
                let count = args.len();
                for (_, arg) in
                    args.iter_mut().enumerate().filter(|(index, _)| function.param(*index, count) == Param::Chosen)
                {
                    *arg = self.cast(std::mem::take(arg), to);
                }
                self.call(function, args)
            }
            _ if to == Type::Boolean && from == Type::Number => self.call(NotEqual, [expr, Expr::number(0)]),
            _ if to == Type::Boolean => self.call(Equal, [expr, Expr::text("true")]),
            _ if from == Type::Boolean && (to == Type::Number || expr.is_never_null()) => {
                let [no, yes] = [false, true].map(|flag| Expr::Literal(Value::Boolean(flag).convert(to)));
                if expr.is_never_null() {
                    return self.call(Case, [expr, yes, no]);
                }
                Expr::call(Switch, [expr, Expr::flag(true), yes, Expr::flag(false), no, Expr::NULL])
            }
            _ => match Function::cast_to(to) {
                Some(cast) => self.simplify(cast, vec![expr]),
                None => expr,
            },
        }
    }

    fn fold(&mut self, value: Value, to: Type) -> Value {
        let folded = match &value {
            Value::Text(text) if to == Type::Boolean => Value::parse(text, to).unwrap_or_default(),
            _ => value.clone().convert(to),
        };
        if folded == Value::Null {
            self.remarks.push((Code::NeverTrue, format!("\"{value}\" is not {to}, so it counts as null")));
        }
        folded
    }

    fn mismatch(&mut self, expr: Expr, to: Type) -> Expr {
        let subject = expr.column().map_or("this".into(), |column| format!("`{}`", self.symbols[column].name));
        self.remarks
            .push((Code::TypeMismatch, format!("{subject} is {}, which cannot be used as {to}", self.ty(&expr))));
        Expr::NULL
    }
}

/// Whether each result is a literal or was made text only to sit beside one, as in `IF(c, {Date}, "")`.
fn is_only_text_by_widening(function: Function, args: &[Expr]) -> bool {
    let mut results = args.iter().enumerate().filter(|(index, _)| function.param(*index, args.len()) == Param::Chosen);
    results.all(|(_, arg)| arg.literal().is_some() || arg.function() == Some(ToText))
}
