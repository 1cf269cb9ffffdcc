//! Meanings as numbers. Two things get one number only if they are sure to give the same values or rows.
//!
//! A column's term says how its value follows from a row of the relation that it is in. Formulas are inlined, so neither
//! their names nor the nodes that hold them leave a trace.

use crate::ir::*;
use Function::*;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Term(u32);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Literal(Value),
    Call(Function),
    /// A conversion to text, which shows the type and the scale of what it converts.
    Text(Type, Option<u8>),
    Rounded(u8),
    /// Anything that is told apart by what it is and by a name, such as a field or a variable.
    Named(&'static str, Name),
    Numbered(&'static str, usize),
    Opaque(OpaqueKind),
}

#[derive(Default)]
pub struct Terms(IndexSet<(Kind, Box<[Term]>), FxBuildHasher>);

impl Terms {
    pub fn make(&mut self, kind: Kind, args: impl Into<Box<[Term]>>) -> Term {
        Term(self.0.insert_full((kind, args.into())).0 as u32)
    }

    pub fn tagged(&mut self, tag: &'static str, number: usize, args: impl Into<Box<[Term]>>) -> Term {
        self.make(Kind::Numbered(tag, number), args)
    }

    pub fn named(&mut self, tag: &'static str, name: &str) -> Term {
        self.make(Kind::Named(tag, names::fold(name)), [])
    }

    /// A term of parts whose order and repeats do not matter.
    pub fn set(&mut self, mut parts: Vec<Term>) -> Term {
        parts.sort_unstable();
        parts.dedup();
        self.tagged("set", 0, parts)
    }

    pub fn literal(&mut self, value: Value) -> Term {
        let ty = if value.ty() == Type::Date { Type::DateTime } else { Type::Unknown };
        self.make(Kind::Literal(value.convert(ty)), [])
    }

    pub fn kind(&self, term: Term) -> &Kind {
        &self.0[term.0 as usize].0
    }

    pub fn args(&self, term: Term) -> &[Term] {
        &self.0[term.0 as usize].1
    }

    pub fn is_constant(&self, term: Term) -> bool {
        matches!(self.kind(term), Kind::Literal(value) if *value != Value::Null)
    }

    pub fn cast(&mut self, operand: Term, (from, scale): (Type, Option<u8>), to: Type) -> Term {
        match Function::cast_to(to) {
            _ if from == to || (from, to) == (Type::Date, Type::DateTime) => operand,
            _ if *self.kind(operand) == Kind::Literal(Value::Null) => operand,
            Some(ToText) => self.make(Kind::Text(from, scale.filter(|_| from == Type::Number)), [operand]),
            Some(cast) => self.make(Kind::Call(cast), [operand]),
            None => operand,
        }
    }

    pub fn call(&mut self, function: Function, mut args: Vec<Term>) -> Term {
        match function {
            Greater | GreaterOrEqual => {
                return self.call(function.mirrored().unwrap_or(function), vec![args[1], args[0]]);
            }
            In => {
                let tests = args[1..].iter().map(|item| self.call(Equal, vec![args[0], *item])).collect();
                return self.call(Or, tests);
            }
            Not => return self.negation(args[0]),
            // The IR folds this only where both mentions are of one alias.
            Case if args.len() == 3 && *self.kind(args[0]) == Kind::Call(IsNull) && self.args(args[0]) == [args[2]] => {
                return self.call(Coalesce, vec![args[2], args[1]]);
            }
            Add | Multiply | Equal | NotEqual | Least | Greatest => args.sort_unstable(),
            And | Or => {
                let spread = |arg: &Term| {
                    let parts = self.args(*arg);
                    // Formulas that build on each other would otherwise take quadratic space.
                    if *self.kind(*arg) == Kind::Call(function) && parts.len() <= MOST_SPREAD {
                        parts.to_vec()
                    } else {
                        vec![*arg]
                    }
                };
                args = args.iter().flat_map(spread).collect();
                args.sort_unstable();
                args.dedup();
                if let [only] = args[..] {
                    return only;
                }
            }
            _ => {}
        }
        self.make(Kind::Call(function), args)
    }

    /// Negates an equality, or a list of them. The IR has negated every other comparison already.
    fn negation(&mut self, operand: Term) -> Term {
        let is_equality = |term: &Term| *self.kind(*term) == Kind::Call(Equal);
        let tests = if *self.kind(operand) == Kind::Call(Or) { self.args(operand).to_vec() } else { vec![operand] };
        if !tests.iter().all(is_equality) {
            return self.make(Kind::Call(Not), [operand]);
        }
        let opposites = tests.into_iter().map(|test| self.call(NotEqual, self.args(test).to_vec())).collect();
        self.call(And, opposites)
    }

    /// A filter on a flag that is 1 where a condition holds, and else 0, is a filter on that condition.
    pub fn unflagged(&mut self, test: Term) -> Term {
        let [zero, one] = [0, 1].map(|number| self.literal(Value::Number(number.into())));
        let flag = match self.args(test) {
            [a, b] if *self.kind(test) == Kind::Call(Equal) && (*a == one || *b == one) => {
                if *a == one {
                    *b
                } else {
                    *a
                }
            }
            _ => return test,
        };
        match self.args(flag) {
            [condition, results @ ..] if *self.kind(flag) == Kind::Call(Case) && results == [one, zero] => *condition,
            _ => test,
        }
    }
}

/// The most parts that are taken out of a nested connective or append.
pub const MOST_SPREAD: usize = 1000;
