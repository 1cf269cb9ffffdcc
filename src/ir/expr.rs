//! Expressions: trees with one meaning each.

use super::{ColumnId, Foreign, Function, Name, Param, Symbols, Type, Value, VariableId};
use crate::finding::Place;
use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;

/// Front ends limit the depth, so walks over an expression can recurse.
#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Literal(Value),
    Column(ColumnId),
    Variable(VariableId),
    Call(Function, Vec<Expr>),
    Foreign(Box<Foreign>),
}

impl Default for Expr {
    fn default() -> Self {
        Expr::NULL
    }
}

impl Expr {
    pub const NULL: Expr = Expr::Literal(Value::Null);

    pub fn text(text: impl Into<Name>) -> Expr {
        Expr::Literal(Value::Text(text.into()))
    }

    pub fn number(number: impl Into<Decimal>) -> Expr {
        Expr::Literal(Value::Number(number.into()))
    }

    pub fn flag(flag: bool) -> Expr {
        Expr::Literal(Value::Boolean(flag))
    }

    pub fn call(function: Function, args: impl Into<Vec<Expr>>) -> Expr {
        Expr::Call(function, args.into())
    }

    pub fn foreign(what: impl Into<Name>, args: Vec<Expr>, ty: Type, place: impl Into<Place>) -> Expr {
        Expr::Foreign(Box::new(Foreign { what: what.into(), args, ty, place: place.into() }))
    }

    /// `And` or `Or` of any number of parts.
    pub fn connect(function: Function, mut parts: Vec<Expr>) -> Expr {
        if parts.len() > 1 {
            Expr::Call(function, parts)
        } else {
            parts.pop().unwrap_or(Expr::flag(function == Function::And))
        }
    }

    pub fn args(&self) -> &[Expr] {
        match self {
            Expr::Call(_, args) => args,
            Expr::Foreign(foreign) => &foreign.args,
            _ => &[],
        }
    }

    pub fn args_mut(&mut self) -> &mut [Expr] {
        match self {
            Expr::Call(_, args) => args,
            Expr::Foreign(foreign) => &mut foreign.args,
            _ => &mut [],
        }
    }

    pub fn function(&self) -> Option<Function> {
        if let Expr::Call(function, _) = self { Some(*function) } else { None }
    }

    /// The arguments, if this is a call of `function`.
    pub fn args_of(&self, function: Function) -> Option<&[Expr]> {
        (self.function() == Some(function)).then(|| self.args())
    }

    /// The first argument, if this is a call of `function`.
    pub fn operand_of(&self, function: Function) -> Option<&Expr> {
        self.args_of(function)?.first()
    }

    pub fn literal(&self) -> Option<&Value> {
        if let Expr::Literal(value) = self { Some(value) } else { None }
    }

    pub fn column(&self) -> Option<ColumnId> {
        if let Expr::Column(column) = self { Some(*column) } else { None }
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Expr::Literal(Value::Text(text)) = self { Some(text) } else { None }
    }

    pub fn as_whole(&self) -> Option<i64> {
        if let Expr::Literal(Value::Number(number)) = self {
            number.to_i64().filter(|_| number.is_integer())
        } else {
            None
        }
    }

    /// The expression inside any conversion at its top.
    pub fn uncast(&self) -> &Expr {
        match self {
            Expr::Call(function, args) if function.is_cast() => &args[0],
            _ => self,
        }
    }

    /// Visits the expression and then everything inside it.
    pub fn walk<'e>(&'e self, visit: &mut impl FnMut(&'e Expr)) {
        visit(self);
        self.args().iter().for_each(|arg| arg.walk(visit));
    }

    /// Visits everything inside the expression and then the expression.
    pub fn walk_mut(&mut self, visit: &mut impl FnMut(&mut Expr)) {
        self.args_mut().iter_mut().for_each(|arg| arg.walk_mut(visit));
        visit(self);
    }

    pub fn any(&self, test: &impl Fn(&Expr) -> bool) -> bool {
        test(self) || self.args().iter().any(|arg| arg.any(test))
    }

    pub fn size(&self) -> usize {
        1 + self.args().iter().map(Expr::size).sum::<usize>()
    }

    pub fn columns(&self) -> Vec<ColumnId> {
        let mut columns = Vec::new();
        self.walk(&mut |expr| columns.extend(expr.column()));
        columns
    }

    pub fn variables(&self) -> Vec<VariableId> {
        let mut variables = Vec::new();
        self.walk(&mut |expr| variables.extend(if let Expr::Variable(id) = expr { Some(*id) } else { None }));
        variables
    }

    pub fn columns_mut(&mut self, visit: &mut impl FnMut(&mut ColumnId)) {
        self.walk_mut(&mut |expr| {
            if let Expr::Column(column) = expr {
                visit(column);
            }
        });
    }

    pub fn has_window(&self) -> bool {
        self.any(&|expr| expr.function().is_some_and(Function::is_window))
    }

    pub fn has_foreign(&self) -> bool {
        self.any(&|expr| matches!(expr, Expr::Foreign(_)))
    }

    pub fn is_volatile(&self) -> bool {
        self.any(&|expr| expr.function() == Some(Function::Uuid))
    }

    pub fn multiplies_rows(&self) -> bool {
        self.function() == Some(Function::Explode)
    }

    /// The arguments that the result is one of.
    pub fn choices(&self) -> impl Iterator<Item = &Expr> {
        let (function, args) = (self.function(), self.args());
        let is_chosen =
            move |index| function.is_some_and(|function| function.param(index, args.len()) == Param::Chosen);
        args.iter().enumerate().filter(move |(index, _)| is_chosen(*index)).map(|(_, arg)| arg)
    }

    pub fn ty(&self, symbols: &Symbols) -> Type {
        match self {
            Expr::Literal(value) => value.ty(),
            Expr::Column(column) => symbols[*column].ty,
            Expr::Variable(variable) => symbols[*variable].ty(),
            Expr::Foreign(foreign) => foreign.ty,
            Expr::Call(function, _) => match function.result() {
                Type::Unknown => {
                    self.choices().map(|choice| choice.ty(symbols)).find(|ty| *ty != Type::Unknown).unwrap_or_default()
                }
                ty => ty,
            },
        }
    }

    /// The most decimals that a number can have, where the expression alone tells.
    pub fn scale(&self, symbols: &Symbols) -> Option<u8> {
        use Function::*;
        let most = |args: &mut dyn Iterator<Item = &Expr>| {
            args.map(|arg| arg.scale(symbols)).try_fold(0, |most, scale| Some(scale?.max(most)))
        };
        match self {
            Expr::Literal(Value::Null) => Some(0),
            Expr::Literal(Value::Number(number)) => Some(number.scale() as u8),
            Expr::Column(column) => symbols[*column].scale,
            Expr::Call(Add | Subtract | Remainder | Negate | Abs | Sequence | Explode, args) => most(&mut args.iter()),
            Expr::Call(Multiply, args) => args[0].scale(symbols)?.checked_add(args[1].scale(symbols)?),
            Expr::Call(Round, args) => u8::try_from(args.get(1).map_or(Some(0), Expr::as_whole)?.max(0)).ok(),
            Expr::Call(Ceil | Floor | AwayFromZero | TowardZero | UnixSeconds, _) => Some(0),
            Expr::Call(function, _) if function.result() == Type::Unknown => most(&mut self.choices()),
            _ => self.is_integer().then_some(0),
        }
    }

    /// Whether Spark gives it the type `int`, and not a decimal that happens to be whole.
    pub fn is_integer(&self) -> bool {
        use Function::*;
        match self {
            Expr::Literal(Value::Number(number)) => number.scale() == 0 && number.to_i32().is_some(),
            Expr::Call(Add | Subtract | Multiply | Remainder | Negate | Abs, args) => args.iter().all(Expr::is_integer),
            Expr::Call(Case | Switch | Coalesce, _) => self.choices().all(Expr::is_integer),
            Expr::Call(Length | Position | DaysBetween | RowNumber | Rank | DenseRank, _) => true,
            Expr::Call(function, _) => (Year..=Second).contains(function),
            _ => false,
        }
    }

    pub fn is_never_null(&self) -> bool {
        use Function::*;
        match self {
            Expr::Literal(value) => *value != Value::Null,
            Expr::Call(IsNull | IsBlank | Today | Now | Uuid | RowNumber | Rank | DenseRank, _) => true,
            Expr::Call(And | Or | Not | AddDays | Concat | ToText, args) => args.iter().all(Expr::is_never_null),
            Expr::Call(Case | Switch, _) => self.choices().all(Expr::is_never_null),
            Expr::Call(Coalesce, args) => args.iter().any(Expr::is_never_null),
            _ => false,
        }
    }
}
