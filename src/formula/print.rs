//! Writes a term with the parentheses that it needs, and those that keep AND apart from OR.

use super::Dialect;
use super::term::{Head, Term, binding, infix_operators};
use crate::ir::{Function, Value};
use Function::*;
use std::fmt::Write;

pub fn print(term: &Term, dialect: Dialect) -> String {
    let mut printer = Printer { out: String::with_capacity(term.size as usize * 12), dialect };
    printer.term(term, 0);
    printer.out
}

struct Printer {
    out: String,
    dialect: Dialect,
}

impl Printer {
    fn infix(&self, function: Function) -> Option<(u8, &'static str)> {
        let (_, binding, spellings) = infix_operators(self.dialect).find(|(infix, ..)| *infix == function)?;
        Some((binding, spellings.first()?))
    }

    fn binding(&self, term: &Term) -> u8 {
        match term.head {
            Head::Operator(IsNull | In) => binding::COMPARISON,
            Head::Operator(Not) if is_predicate(&term.args[0]) => binding::COMPARISON,
            Head::Operator(Not) => binding::NOT,
            Head::Operator(Negate) => binding::SIGN,
            Head::Operator(ShiftDays | ShiftMonths | ShiftSeconds) => binding::SUM,
            Head::Operator(function) => self.infix(function).map_or(binding::ATOM, |(binding, _)| binding),
            _ if is_predicate(term) => binding::COMPARISON,
            _ => binding::ATOM,
        }
    }

    /// Writes `term`, in parentheses if it binds less tightly than `least`.
    fn term(&mut self, term: &Term, least: u8) {
        let is_negative = matches!(&term.head, Head::Literal(Value::Number(number)) if number.is_sign_negative());
        let is_enclosed =
            self.binding(term) < least || (is_negative && (self.dialect == Dialect::Dpe || least == binding::ATOM));
        self.out.extend(is_enclosed.then_some('('));
        match &term.head {
            _ if is_predicate(term) => self.predicate(term, ""),
            Head::Literal(Value::Null) => self.out.push_str("null"),
            Head::Literal(Value::Text(text)) => self.text(text),
            Head::Literal(value) => _ = write!(self.out, "{value}"),
            Head::Field(name) => self.field(name),
            Head::Variable(name) => self.out.extend(["{$", name, "}"]),
            Head::Hole(index) => self.out.push(char::from(b'a' + *index as u8)),
            Head::Call(name) => {
                self.out.push_str(name);
                self.list(&term.args);
            }
            Head::Over(window) => {
                self.term(&term.args[0], 0);
                self.out.extend([" over ", window]);
            }
            Head::Operator(function) => self.operator(*function, &term.args),
        }
        self.out.extend(is_enclosed.then_some(')'));
    }

    fn list(&mut self, terms: &[Term]) {
        self.out.push('(');
        for (index, term) in terms.iter().enumerate() {
            self.out.extend((index > 0).then_some(", "));
            self.term(term, 0);
        }
        self.out.push(')');
    }

    fn operator(&mut self, function: Function, args: &[Term]) {
        match function {
            Not if is_predicate(&args[0]) => self.predicate(&args[0], "not "),
            Not | Negate => {
                self.out.push_str(if function == Not { "not " } else { "-" });
                self.term(&args[0], binding::ATOM);
            }
            Case | Switch => self.case(args, usize::from(function == Switch)),
            ShiftDays | ShiftMonths | ShiftSeconds => {
                self.term(&args[0], binding::SUM);
                self.out.push_str(" + interval ");
                self.term(&args[1], 0);
                self.out.push_str([" day", " month", " second"][function as usize - ShiftDays as usize]);
            }
            _ => {
                let Some((binding, spelling)) = self.infix(function) else { return };
                for (index, arg) in args.iter().enumerate() {
                    self.out.extend([" ", spelling, " "].into_iter().filter(|_| index > 0));
                    let least = match function {
                        And | Or if arg.is(function) => binding,
                        And | Or => binding::NOT,
                        _ => binding + u8::from(index > 0 || binding == binding::COMPARISON),
                    };
                    self.term(arg, least);
                }
            }
        }
    }

    fn predicate(&mut self, test: &Term, not: &str) {
        self.term(&test.args[0], binding::SUM);
        if test.is(IsNull) {
            self.out.extend([" is ", not, "null"]);
        } else if test.is(In) {
            self.out.extend([" ", not, "in "]);
            self.list(&test.args[1..]);
        } else {
            self.out.extend([" ", not, "like "]);
            self.term(&test.args[1], binding::SUM);
        }
    }

    fn case(&mut self, args: &[Term], subjects: usize) {
        self.out.push_str("case ");
        for (index, arg) in args.iter().enumerate() {
            let is_last = index + 1 == args.len();
            if is_last && arg.head == Head::Literal(Value::Null) {
                break;
            }
            self.out.push_str(if is_last {
                "else "
            } else {
                index.checked_sub(subjects).map_or("", |i| ["when ", "then "][i % 2])
            });
            self.term(arg, 0);
            self.out.push(' ');
        }
        self.out.push_str("end");
    }

    fn field(&mut self, name: &str) {
        match self.dialect {
            Dialect::Dpe => self.out.extend(["{", name, "}"]),
            Dialect::Bdt => self.out.extend(["\"", &name.replace('"', "\"\""), "\""]),
            Dialect::Spark => self.out.extend(["`", &name.replace('`', "``"), "`"]),
        }
    }

    fn text(&mut self, text: &str) {
        let (quote, is_sql) = if self.dialect == Dialect::Dpe { ('"', false) } else { ('\'', true) };
        self.out.push(quote);
        for character in text.chars() {
            match character {
                _ if character == quote || character == '\\' => self.out.extend(['\\', character]),
                '\n' if is_sql => self.out.push_str("\\n"),
                '\r' if is_sql => self.out.push_str("\\r"),
                // Spark's shells substitute `${name}` and split at `;` before they parse.
                '$' | ';' if self.dialect == Dialect::Spark => _ = write!(self.out, "\\u{:04x}", character as u32),
                _ => self.out.push(character),
            }
        }
        self.out.push(quote);
    }
}

/// Whether SQL puts the test's `not` inside it.
fn is_predicate(term: &Term) -> bool {
    term.is(IsNull) || term.is(In) || matches!(&term.head, Head::Call(name) if name == "like")
}
