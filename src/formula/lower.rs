//! From a formula's text to an untyped expression.

use super::lex::Remark;
use super::parse::{parse, too_large};
use super::table::{BDT_ONLY, Readings, readings, template};
use super::term::{Head, Term};
use super::{Dialect, MAX_DEPTH, MAX_TERMS, pattern};
use crate::finding::{Code, Findings, Place, Span};
use crate::ir::{Expr, Function, Type, Value};

/// What a formula's names mean where it stands. An unknown name is reported there.
pub trait Names {
    fn field(&mut self, name: &str, place: Place) -> Expr;
    fn variable(&mut self, name: &str, place: Place) -> Expr;
    fn findings(&mut self) -> &mut Findings;
}

/// For a formula that may name nothing.
impl Names for Findings {
    fn field(&mut self, name: &str, place: Place) -> Expr {
        self.add(Code::UnknownField, place, format!("the field `{name}` cannot be used here"));
        Expr::NULL
    }

    fn variable(&mut self, name: &str, place: Place) -> Expr {
        self.add(Code::UnknownVariable, place, format!("the variable `{name}` cannot be used here"));
        Expr::NULL
    }

    fn findings(&mut self) -> &mut Findings {
        self
    }
}

/// Lowers the formula `text`, which stands at `span` of its file. A part with an error becomes null.
pub fn lower(text: &str, span: Span, dialect: Dialect, names: &mut dyn Names) -> Expr {
    let mut binder = Binder { dialect, span, names, holes: &[], budget: MAX_TERMS };
    let bound = parse(text, dialect, false).and_then(|(term, doubts)| {
        doubts.into_iter().for_each(|doubt| binder.report(doubt));
        binder.bind(&term, 0)
    });
    bound.unwrap_or_else(|error| {
        binder.report(error);
        Expr::NULL
    })
}

/// The untyped expression that SQL of this crate's own spells, with `$0`, `$1`, ... standing for `holes`.
pub fn expand(sql: &str, holes: &[Expr]) -> Expr {
    let names = &mut Findings::default();
    let mut binder = Binder { dialect: Dialect::Bdt, span: Span::default(), names, holes, budget: MAX_TERMS };
    binder
        .bind(&template(sql, Dialect::Bdt), 0)
        .unwrap_or_else(|_| Expr::foreign(sql, Vec::new(), Type::Unknown, Span::default()))
}

struct Binder<'a> {
    dialect: Dialect,
    span: Span,
    names: &'a mut dyn Names,
    holes: &'a [Expr],
    /// A rewrite can repeat its arguments, so the result is bounded as well as the text.
    budget: u32,
}

impl Binder<'_> {
    fn place(&self, inner: Span) -> Place {
        Place { span: self.span, inner: Some(inner) }
    }

    fn report(&mut self, remark: Remark) {
        let place = self.place(remark.span);
        self.names.findings().add(remark.code, place, remark.message);
    }

    fn spend(&mut self, terms: u32, span: Span) -> Result<(), Remark> {
        self.budget = self.budget.checked_sub(terms).ok_or_else(|| too_large(span))?;
        Ok(())
    }

    fn bind_all<'t>(&mut self, terms: impl IntoIterator<Item = &'t Term>, depth: u32) -> Result<Vec<Expr>, Remark> {
        terms.into_iter().map(|term| self.bind(term, depth + 1)).collect()
    }

    fn bind(&mut self, term: &Term, depth: u32) -> Result<Expr, Remark> {
        self.spend(if depth > 2 * MAX_DEPTH { u32::MAX } else { 1 }, term.span)?;
        match &term.head {
            Head::Literal(value) => return Ok(Expr::Literal(value.clone())),
            Head::Field(name) => return Ok(self.names.field(name, self.place(term.span))),
            Head::Variable(name) => return Ok(self.names.variable(name, self.place(term.span))),
            Head::Hole(index) => return Ok(self.holes.get(*index).cloned().unwrap_or_default()),
            _ => {}
        }
        let readings = readings(self.dialect).get(&term.head.key());
        if let Some(rewritten) = readings.and_then(|readings| self.rewrite(term, readings)) {
            self.spend(rewritten.size, term.span)?;
            return self.bind(&rewritten, depth + 1);
        }
        for form in readings.iter().flat_map(|readings| &readings.forms) {
            let args = match form.template() {
                Some((template, _)) => template.captures(term),
                None => fits(form.function, term).then(|| term.args.iter().collect()),
            };
            if let Some(args) = args {
                return Ok(call(form.function, self.bind_all(args, depth)?));
            }
        }
        let args = self.bind_all(&term.args, depth)?;
        match &term.head {
            Head::Operator(function) if function.arity().contains(&args.len()) => Ok(call(*function, args)),
            Head::Call(name) => self.other_call(term, name, args, readings),
            _ => Err(Remark { code: Code::FormulaSyntax, span: term.span, message: "this list is empty".into() }),
        }
    }

    fn rewrite(&self, term: &Term, readings: &Readings) -> Option<Term> {
        let unit = |arg: &Term| match &arg.head {
            Head::Literal(Value::Text(unit)) => Term::literal(Value::Text(unit.to_ascii_lowercase())),
            _ => arg.clone(),
        };
        let is_trunc = matches!(term.head.key(), Head::Call(name) if name == "trunc");
        let spelt = is_trunc.then(|| Term::new(term.head.clone(), term.args.iter().map(unit).collect(), term.span));
        let (holes, sql) = readings
            .rewrites
            .iter()
            .find_map(|(from, to)| Some((from.captures(spelt.as_ref().unwrap_or(term))?, to)))?;
        (!term.calls_uuid()).then(|| template(sql, self.dialect).fill(&holes, term.span))
    }

    /// A call that no row of the table matches.
    fn other_call(
        &mut self,
        term: &Term,
        name: &str,
        args: Vec<Expr>,
        readings: Option<&Readings>,
    ) -> Result<Expr, Remark> {
        let (key, place) = (name.to_ascii_lowercase(), self.place(term.span));
        let is_sql = self.dialect != Dialect::Dpe;
        if let Some(exact) = is_sql.then(|| exact_form(&key, &args)).flatten() {
            let mut size = 0;
            exact.walk(&mut |_| size += 1);
            return self.spend(size, term.span).map(|()| exact);
        }
        let elsewhere = if is_sql { BDT_ONLY } else { "eval" }.split_whitespace();
        let arities = readings.into_iter().flat_map(|readings| {
            let rewrites = readings.rewrites.iter().map(|(from, _)| from.args.len()..=from.args.len());
            readings.forms.iter().filter_map(|form| form.arity()).chain(rewrites)
        });
        let arity = arities.reduce(|a, b| *a.start().min(b.start())..=*a.end().max(b.end()));
        match arity {
            _ if elsewhere.clone().any(|known| known == key) || (term.calls_uuid() && is_sql && readings.is_some()) => {
            }
            Some(arity) => {
                let message = format!("`{name}` takes {}, not {}", describe(&key, arity), args.len());
                self.names.findings().add(Code::ArgumentCount, place, message);
                return Ok(Expr::NULL);
            }
            None => {
                let forms = super::table::readings(self.dialect).values().flat_map(|readings| &readings.forms);
                let known = forms.filter(|form| form.arity().is_some()).filter_map(|form| form.text.split('(').next());
                let code = if is_sql { Code::UnknownSqlFunction } else { Code::UnknownFunction };
                let message = format!("`{name}` is not a known {} function", self.dialect.name());
                self.names.findings().misspelt(code, place, message, name, known.chain(elsewhere));
                if !is_sql {
                    return Ok(Expr::NULL);
                }
            }
        }
        let with = if readings.is_some() || key == "like" { " with these arguments" } else { "" };
        Ok(Expr::foreign(format!("the function `{key}`{with}"), args, Type::Unknown, place))
    }
}

fn fits(function: Function, term: &Term) -> bool {
    let is_text = |arg: &Term| matches!(&arg.head, Head::Literal(Value::Text(text)) if Value::parse(text, Type::Number).is_none());
    // SQL's `trunc` with a unit is about dates.
    let is_other = function == Function::Truncate && term.args.get(1).is_some_and(is_text);
    function.arity().contains(&term.args.len()) && !is_other || function == Function::Switch && term.args.len() == 3
}

fn call(function: Function, mut args: Vec<Expr>) -> Expr {
    if function == Function::Switch && args.len() % 2 == 1 {
        args.push(Expr::NULL);
    }
    Expr::Call(function, args)
}

fn exact_form(name: &str, args: &[Expr]) -> Option<Expr> {
    match (name, args) {
        ("like", [subject, text]) => match text.operand_of(Function::Lower) {
            Some(text) => pattern::like(subject, &text.as_text()?.to_lowercase()),
            None => pattern::like(subject, text.as_text()?),
        },
        ("date_format", [date, text]) => pattern::date_format(date, text.as_text()?),
        ("array_contains", [Expr::Foreign(array), item])
            if array.what == "the function `array`" && !array.args.is_empty() =>
        {
            Some(Expr::call(Function::In, [std::slice::from_ref(item), &array.args].concat()))
        }
        _ => None,
    }
}

fn describe(name: &str, arity: std::ops::RangeInclusive<usize>) -> String {
    match arity.into_inner() {
        _ if name == "case" => "a value and at least one pair".into(),
        (1, 1) => "1 argument".into(),
        (least, most) if least == most => format!("{least} arguments"),
        (least, usize::MAX) => format!("{least} or more arguments"),
        (least, most) => format!("{least} to {most} arguments"),
    }
}
