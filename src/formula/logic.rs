//! Filter logic, such as `1 AND (2 OR 3)`, which both formats share.

use super::parse::parse;
use super::term::{Head, Term};
use super::{Dialect, MAX_TERMS};
use crate::finding::{Code, Findings, Place, Span};
use crate::ir::{Expr, Function, Value};
use rust_decimal::prelude::ToPrimitive;
use rustc_hash::FxHashMap;

/// Combines numbered tests as `logic` says, or with AND where there is none.
pub fn combine(logic: &str, span: Span, tests: Vec<(i32, Expr, Span)>, findings: &mut Findings) -> Expr {
    if logic.trim().is_empty() {
        return Expr::connect(Function::And, tests.into_iter().map(|(_, test, _)| test).collect());
    }
    let term = match parse(logic, Dialect::Bdt, false) {
        Ok((term, _)) => term,
        Err(error) => {
            let code = if error.code == Code::Limit { Code::Limit } else { Code::FilterLogic };
            findings.add(code, Place { span, inner: Some(error.span) }, format!("bad filter logic: {}", error.message));
            return Expr::NULL;
        }
    };
    if mixes_bare(logic) {
        findings.add(Code::DoubtfulFilter, span, "AND and OR are mixed without parentheses; AND is taken first");
    }
    let unused = tests.iter().map(|(number, _, span)| (*number, *span)).collect();
    let tests = tests.into_iter().map(|(number, test, _)| (number, test)).collect();
    let mut combiner = Combiner { logic, span, tests, unused, findings, budget: MAX_TERMS as usize };
    let condition = combiner.combine(&term);
    for (number, span) in combiner.unused {
        findings.add(
            Code::DoubtfulFilter,
            span,
            format!("criterion {number} is not in the filter logic, so it has no effect"),
        );
    }
    condition
}

struct Combiner<'a> {
    logic: &'a str,
    span: Span,
    tests: FxHashMap<i32, Expr>,
    unused: FxHashMap<i32, Span>,
    findings: &'a mut Findings,
    /// Logic can repeat a long list.
    budget: usize,
}

impl Combiner<'_> {
    fn combine(&mut self, term: &Term) -> Expr {
        let place = Place { span: self.span, inner: Some(term.span) };
        let spelt = self.logic.get(term.span.range()).unwrap_or_default();
        let message = match &term.head {
            Head::Operator(function @ (Function::And | Function::Or | Function::Not)) => {
                return Expr::Call(*function, term.args.iter().map(|arg| self.combine(arg)).collect());
            }
            Head::Literal(Value::Number(number)) => {
                let number = number.to_i32().filter(|_| number.is_integer()).unwrap_or(-1);
                self.unused.remove(&number);
                match self.tests.get(&number) {
                    Some(test) if test.args().len() <= self.budget => {
                        self.budget -= test.args().len();
                        return test.clone();
                    }
                    Some(_) => format!("the filter has more than {MAX_TERMS} parts"),
                    None => format!("the filter has no criterion {spelt}"),
                }
            }
            _ => format!("`{spelt}` is not a criterion's number, AND, OR or NOT"),
        };
        self.findings.add(Code::FilterLogic, place, message);
        Expr::NULL
    }
}

/// Whether AND and OR stand side by side within one pair of parentheses.
fn mixes_bare(logic: &str) -> bool {
    let mut open = vec![None];
    logic.bytes().any(|byte| {
        match byte.to_ascii_lowercase() {
            b'(' => open.push(None),
            b')' => _ = open.pop(),
            // Among the words of the logic, only AND has a `d` and only OR an `r`.
            letter @ (b'd' | b'r') => {
                return open.last_mut().and_then(|seen| seen.replace(letter)).is_some_and(|seen| seen != letter);
            }
            _ => {}
        }
        false
    })
}
