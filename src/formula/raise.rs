//! From a typed expression to a formula's text.

use super::table::{Form, forms};
use super::term::{Head, Term};
use super::{Dialect, MAX_DEPTH, MAX_TERMS, print::print};
use crate::finding::{Code, Findings, Place, Span};
use crate::ir::{ColumnId, Expr, Function, Name, Param, Symbols, Type, Value};
use Function::*;

/// Something that the target cannot say.
#[derive(Debug)]
pub struct Refusal {
    pub what: String,
    pub place: Option<Place>,
}

impl Refusal {
    fn of(what: impl Into<String>) -> Refusal {
        Refusal { what: what.into(), place: None }
    }
}

pub struct Raiser<'a> {
    dialect: Dialect,
    symbols: &'a Symbols,
    name_of: &'a dyn Fn(ColumnId) -> Option<Name>,
    /// Whether a column outside any window call is to be marked as this row's.
    marks_current: bool,
    unconfirmed: Vec<&'static Form>,
}

/// No real DPE gives CONCAT more.
const MOST_CONCATENATED: usize = 5;

impl<'a> Raiser<'a> {
    pub fn new(dialect: Dialect, symbols: &'a Symbols, name_of: &'a dyn Fn(ColumnId) -> Option<Name>) -> Self {
        Raiser { dialect, symbols, name_of, marks_current: false, unconfirmed: Vec::new() }
    }

    pub fn in_window(self, is_in_window: bool) -> Self {
        Raiser { marks_current: is_in_window && self.dialect == Dialect::Bdt, ..self }
    }

    pub fn text(&mut self, expr: &Expr) -> Result<String, Refusal> {
        Ok(print(&self.term(expr)?, self.dialect))
    }

    /// The text of a formula that stands at `span`. What is refused, unconfirmed or in doubt is reported.
    pub fn write(mut self, expr: &Expr, span: Span, findings: &mut Findings) -> String {
        let target = self.dialect.name();
        match self.text(expr) {
            Ok(text) => {
                for form in self.unconfirmed {
                    let name = if form.function == Truncate {
                        "power"
                    } else {
                        form.text.split('(').next().unwrap_or_default()
                    };
                    findings.add(Code::Unconfirmed, span, format!("no real {target} is known to call `{name}`"));
                }
                for doubt in super::doubt::doubts(expr, self.symbols, self.dialect) {
                    findings.add(Code::DoubtfulFunction, span, doubt);
                }
                text
            }
            Err(Refusal { what, place }) => {
                findings.add(Code::NoForm, place.unwrap_or(span.into()), format!("{what} has no {target} form"));
                String::new()
            }
        }
    }

    fn term(&mut self, expr: &Expr) -> Result<Term, Refusal> {
        match expr {
            Expr::Literal(value @ (Value::Date(_) | Value::DateTime(_))) => {
                let cast = Function::cast_to(value.ty()).unwrap_or(ToDate);
                self.apply(cast, vec![Term::literal(Value::Text(value.to_text()))])
            }
            Expr::Literal(value) => Ok(Term::literal(value.clone())),
            Expr::Column(column) => {
                let unknown = || {
                    Refusal::of(format!(
                        "`{}`, which comes from a node that is not modelled,",
                        self.symbols[*column].name
                    ))
                };
                let field = Term::leaf(Head::Field((self.name_of)(*column).ok_or_else(unknown)?));
                Ok(if self.marks_current { Term::call("current", [field]) } else { field })
            }
            Expr::Variable(variable) => Ok(Term::leaf(Head::Variable(self.symbols[*variable].name.clone()))),
            Expr::Foreign(foreign) => Err(Refusal { what: foreign.what.to_string(), place: Some(foreign.place) }),
            Expr::Call(function, args) => {
                let marks_current = self.marks_current;
                self.marks_current &= !function.is_window();
                let terms: Result<Vec<_>, _> =
                    (0..args.len()).map(|index| self.argument(*function, args, index)).collect();
                self.marks_current = marks_current;
                self.call(*function, terms?)
            }
        }
    }

    fn argument(&mut self, function: Function, args: &[Expr], index: usize) -> Result<Term, Refusal> {
        let arg = &args[index];
        let term = self.term(if self.is_implicit(function, args, index) { arg.uncast() } else { arg })?;
        let is_bare_flag =
            function.param(index, args.len()) == Param::Is(Type::Boolean) && function != Not && arg.column().is_some();
        // Spark's date_add and sequence refuse a decimal, even a whole one.
        let is_count =
            (function, index) == (AddDays, 1) || function == Sequence && arg.ty(self.symbols) == Type::Number;
        Ok(if is_bare_flag {
            Term::operator(Equal, [term, Term::literal(Value::Boolean(true))])
        } else if is_count && self.dialect != Dialect::Dpe && !arg.is_integer() {
            Term::call("int", [term])
        } else {
            term
        })
    }

    /// Whether the argument is a conversion that the target makes unasked.
    fn is_implicit(&self, function: Function, args: &[Expr], index: usize) -> bool {
        let (Some(cast), from) = (args[index].function(), args[index].uncast().ty(self.symbols)) else { return false };
        let role = function.param(index, args.len());
        match (cast, from) {
            (ToText, Type::Number) => function == Concat,
            (ToText, Type::Date | Type::DateTime) => matches!(function, Concat | Substring),
            (ToDate, Type::DateTime) if self.dialect == Dialect::Dpe => {
                matches!(function, AddDays | AddMonths | DaysBetween)
            }
            (ToDate, Type::DateTime) => role == Param::Is(Type::Date),
            (ToDateTime, Type::Date) if matches!(role, Param::Compared | Param::Chosen) => {
                let is_widened =
                    |arg: &Expr| arg.operand_of(ToDateTime).is_some_and(|date| date.ty(self.symbols) == Type::Date);
                let mut peers = args.iter().enumerate().filter(|(peer, _)| function.param(*peer, args.len()) == role);
                peers.any(|(_, peer)| !is_widened(peer) && peer.ty(self.symbols) == Type::DateTime)
            }
            (ToDateTime, Type::Date) => function == MonthsBetween,
            _ => false,
        }
    }

    /// Spells a call, in steps where the target takes fewer arguments at a time.
    fn call(&mut self, function: Function, mut args: Vec<Term>) -> Result<Term, Refusal> {
        let is_dpe = self.dialect == Dialect::Dpe;
        match (function, &args[..]) {
            (StartsWith | EndsWith, [_, Term { head: Head::Literal(Value::Text(word)), .. }])
                if self.dialect == Dialect::Bdt && !word.is_empty() && !word.contains(['%', '_', '\\']) =>
            {
                let pattern = if function == StartsWith { format!("{word}%") } else { format!("%{word}") };
                Ok(Term::call("like", [args.swap_remove(0), Term::literal(Value::Text(pattern.into()))]))
            }
            (In, [subject, items @ ..]) if is_dpe => {
                check_repeatable(subject, items.len() as u32)?;
                let tests: Vec<_> =
                    items.iter().map(|item| Term::operator(Equal, [subject.clone(), item.clone()])).collect();
                self.apply(Or, tests)
            }
            (Case | Coalesce, _) if is_dpe => {
                let step = if function == Case { 3 } else { 2 };
                while args.len() > 1 {
                    let last = args.split_off(args.len() - step);
                    args.push(self.apply(function, last)?);
                }
                Ok(args.swap_remove(0))
            }
            (Concat | Least | Greatest, _) if is_dpe || function != Concat => {
                let step = if function == Concat { MOST_CONCATENATED } else { 2 };
                while args.len() > 1 {
                    let first = args.drain(..step.min(args.len())).collect();
                    args.insert(0, self.apply(function, first)?);
                }
                Ok(args.swap_remove(0))
            }
            _ if function.is_window() && self.dialect == Dialect::Spark => {
                let window = if matches!(function, First | Last) { "whole" } else { "ordered" };
                Ok(Term::new(Head::Over(window), vec![self.apply(function, args)?], Span::default()))
            }
            _ => self.apply(function, args),
        }
    }

    fn apply(&mut self, function: Function, args: Vec<Term>) -> Result<Term, Refusal> {
        let fits = |form: &&Form| form.is_written && form.template().is_none_or(|(_, holes)| holes.len() == args.len());
        let form = forms(function, self.dialect).iter().find(fits).ok_or_else(|| Refusal::of(describe(function)))?;
        self.unconfirmed.extend((!form.is_confirmed).then_some(form));
        let term = match form.template() {
            Some((template, holes)) => {
                args.iter().zip(holes).try_for_each(|(arg, times)| check_repeatable(arg, *times))?;
                template.fill(&args.iter().collect::<Vec<_>>(), Span::default())
            }
            None => Term::new(form.head(), args, Span::default()),
        };
        if term.height > MAX_DEPTH || term.size > MAX_TERMS { Err(too_large()) } else { Ok(term) }
    }
}

fn too_large() -> Refusal {
    Refusal::of(format!(
        "a formula that would be nested more than {MAX_DEPTH} deep, or have more than {MAX_TERMS} parts,"
    ))
}

fn check_repeatable(term: &Term, times: u32) -> Result<(), Refusal> {
    if term.size.saturating_mul(times) > MAX_TERMS {
        Err(too_large())
    } else if times > 1 && term.calls_uuid() {
        Err(Refusal::of("a generated id that would have to be computed twice"))
    } else {
        Ok(())
    }
}

fn describe(function: Function) -> String {
    match (function, forms(function, Dialect::Bdt).first()) {
        (ShiftSeconds, _) => "an interval of hours, minutes or seconds".into(),
        (SplitPart, _) => "a `split` at a delimiter".into(),
        (_, Some(form)) => format!("the function `{}`", form.text),
        (_, None) => "a test against a list that is not known yet".into(),
    }
}
