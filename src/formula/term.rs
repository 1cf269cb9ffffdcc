//! A formula's syntax, before any name has a meaning.

use super::Dialect;
use crate::finding::Span;
use crate::ir::{Function, Name, Value};
use Function::*;

#[derive(Clone, Debug)]
pub struct Term {
    pub head: Head,
    pub args: Vec<Term>,
    /// Of the head, within the formula's text.
    pub span: Span,
    pub height: u32,
    pub size: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Head {
    Literal(Value),
    Field(Name),
    Variable(Name),
    /// `$0`, in a table's template.
    Hole(usize),
    Call(Name),
    /// Syntax whose meaning the grammar fixes, such as `+` or `case`.
    Operator(Function),
    /// A window call and the name of its window.
    Over(&'static str),
}

impl Head {
    /// The head as it is looked up: function names ignore case.
    pub fn key(&self) -> Head {
        if let Head::Call(name) = self { Head::Call(crate::ir::names::fold(name)) } else { self.clone() }
    }

    fn same(&self, other: &Head) -> bool {
        if let (Head::Call(a), Head::Call(b)) = (self, other) { a.eq_ignore_ascii_case(b) } else { self == other }
    }
}

/// How tightly operators bind, loosest first.
pub mod binding {
    pub const OR: u8 = 1;
    pub const AND: u8 = 2;
    pub const NOT: u8 = 3;
    pub const COMPARISON: u8 = 4;
    pub const SUM: u8 = 5;
    pub const PRODUCT: u8 = 6;
    pub const SIGN: u8 = 7;
    pub const ATOM: u8 = 8;
}

/// Each infix operator with its binding and its spellings in DPE and in SQL. The first spelling is written.
const INFIX: &[(Function, u8, &[&str], &[&str])] = &[
    (Or, binding::OR, &["||"], &["or"]),
    (And, binding::AND, &["&&"], &["and"]),
    (Equal, binding::COMPARISON, &["==", "="], &["=", "=="]),
    (NotEqual, binding::COMPARISON, &["!=", "<>"], &["!=", "<>"]),
    (Less, binding::COMPARISON, &["<"], &["<"]),
    (LessOrEqual, binding::COMPARISON, &["<="], &["<="]),
    (Greater, binding::COMPARISON, &[">"], &[">"]),
    (GreaterOrEqual, binding::COMPARISON, &[">="], &[">="]),
    (Add, binding::SUM, &["+"], &["+"]),
    (Subtract, binding::SUM, &["-"], &["-"]),
    (Concat, binding::SUM, &["&"], &["||"]),
    (Multiply, binding::PRODUCT, &["*"], &["*"]),
    (Divide, binding::PRODUCT, &["/"], &["/"]),
    (Remainder, binding::PRODUCT, &["%"], &["%"]),
    (Power, binding::SIGN, &["^"], &[]),
];

pub fn infix_operators(dialect: Dialect) -> impl Iterator<Item = (Function, u8, &'static [&'static str])> {
    INFIX
        .iter()
        .map(move |&(function, binding, dpe, sql)| (function, binding, if dialect == Dialect::Dpe { dpe } else { sql }))
}

impl Term {
    pub fn new(head: Head, args: Vec<Term>, span: Span) -> Term {
        let height = args.iter().map(|arg| arg.height).max().unwrap_or(0) + 1;
        let size = args.iter().fold(1u32, |size, arg| size.saturating_add(arg.size));
        Term { head, args, span, height, size }
    }

    pub fn leaf(head: Head) -> Term {
        Term::new(head, Vec::new(), Span::default())
    }

    pub fn literal(value: Value) -> Term {
        Term::leaf(Head::Literal(value))
    }

    pub fn operator(function: Function, args: impl Into<Vec<Term>>) -> Term {
        Term::new(Head::Operator(function), args.into(), Span::default())
    }

    pub fn call(name: &str, args: impl Into<Vec<Term>>) -> Term {
        Term::new(Head::Call(name.into()), args.into(), Span::default())
    }

    pub fn is(&self, function: Function) -> bool {
        self.head == Head::Operator(function)
    }

    fn same(&self, other: &Term) -> bool {
        self.size == other.size && self.alike(other, &mut Term::same)
    }

    fn alike<'t>(&self, other: &'t Term, args_match: &mut impl FnMut(&Term, &'t Term) -> bool) -> bool {
        self.head.same(&other.head)
            && self.args.len() == other.args.len()
            && self.args.iter().zip(&other.args).all(|(a, b)| args_match(a, b))
    }

    /// How often each hole occurs in this template.
    pub fn hole_counts(&self) -> Vec<u32> {
        let mut counts = Vec::new();
        let mut pending = vec![self];
        while let Some(term) = pending.pop() {
            if let Head::Hole(index) = term.head {
                counts.resize(counts.len().max(index + 1), 0);
                counts[index] += 1;
            }
            pending.extend(&term.args);
        }
        counts
    }

    /// What fills each hole of this template to give `term`.
    pub fn captures<'t>(&self, term: &'t Term) -> Option<Vec<&'t Term>> {
        let mut holes = [None; 4];
        self.matches(term, &mut holes).then(|| holes.into_iter().flatten().collect())
    }

    fn matches<'t>(&self, term: &'t Term, holes: &mut [Option<&'t Term>; 4]) -> bool {
        match self.head {
            Head::Hole(index) => holes[index].get_or_insert(term).same(term),
            _ => self.alike(term, &mut |template, term| template.matches(term, holes)),
        }
    }

    /// This template with its holes filled. Its own parts take the place `span`.
    pub fn fill(&self, holes: &[&Term], span: Span) -> Term {
        match self.head {
            Head::Hole(index) => holes[index].clone(),
            _ => Term::new(self.head.clone(), self.args.iter().map(|arg| arg.fill(holes, span)).collect(), span),
        }
    }

    pub fn calls_uuid(&self) -> bool {
        self.head.same(&Head::Call("uuid".into())) || self.args.iter().any(Term::calls_uuid)
    }
}
