//! One Pratt parser for both languages.

use super::lex::{Lexer, Remark, Token};
use super::term::{Head, Term, binding, infix_operators};
use super::{Dialect, MAX_DEPTH, MAX_TERMS};
use crate::finding::{Code, Span};
use crate::ir::{Function, Type, Value};
use Function::*;

type Parsed<T = Term> = Result<T, Remark>;

/// The formula, and what is in doubt about its reading.
pub fn parse(text: &str, dialect: Dialect, allows_holes: bool) -> Parsed<(Term, Vec<Remark>)> {
    let mut lexer = Lexer::new(text, dialect, allows_holes);
    let (token, span) = lexer.next()?;
    let mut parser = Parser { lexer, text, token, span, dialect, depth: 0, terms: 0 };
    let term = parser.expression(0)?;
    if parser.token == Token::End { Ok((term, parser.lexer.doubts)) } else { parser.unexpected("an operator") }
}

pub fn too_large(span: Span) -> Remark {
    let message = format!("the formula is nested more than {MAX_DEPTH} deep, or has more than {MAX_TERMS} parts");
    Remark { code: Code::Limit, span, message }
}

struct Parser<'a> {
    lexer: Lexer<'a>,
    text: &'a str,
    token: Token<'a>,
    span: Span,
    dialect: Dialect,
    depth: u32,
    terms: u32,
}

/// Each unit of an interval, as a count of the unit that a shift takes.
const UNITS: &[(&str, Function, i64)] = &[
    ("year", ShiftMonths, 12),
    ("month", ShiftMonths, 1),
    ("week", ShiftDays, 7),
    ("day", ShiftDays, 1),
    ("hour", ShiftSeconds, 3600),
    ("minute", ShiftSeconds, 60),
    ("second", ShiftSeconds, 1),
];

const RESERVED: &[&str] = &["and", "or", "when", "then", "else", "end", "is", "in", "like", "between", "as"];

impl<'a> Parser<'a> {
    fn advance(&mut self) -> Parsed<(Token<'a>, Span)> {
        let (token, span) = self.lexer.next()?;
        Ok((std::mem::replace(&mut self.token, token), std::mem::replace(&mut self.span, span)))
    }

    fn sees(&self, symbol: &str) -> bool {
        matches!(self.token, Token::Symbol(seen) if seen.eq_ignore_ascii_case(symbol))
    }

    fn eat(&mut self, symbol: &str) -> Parsed<bool> {
        if self.sees(symbol) { self.advance().map(|_| true) } else { Ok(false) }
    }

    fn expect(&mut self, symbol: &str) -> Parsed<()> {
        if self.eat(symbol)? { Ok(()) } else { self.unexpected(&format!("`{symbol}`")) }
    }

    fn word(&mut self, what: &str) -> Parsed<String> {
        let Token::Symbol(word) = self.token else { return self.unexpected(what) };
        self.advance().map(|_| word.to_ascii_lowercase())
    }

    fn unexpected<T>(&self, wanted: &str) -> Parsed<T> {
        let (span, message) = match self.token {
            Token::End => (
                Span::new(self.text.floor_char_boundary(self.text.trim_end().len().saturating_sub(1)), self.text.len()),
                format!("expected {wanted}, but the text ends"),
            ),
            _ => (self.span, format!("expected {wanted}, found `{}`", &self.text[self.span.range()])),
        };
        Err(Remark { code: Code::FormulaSyntax, span, message })
    }

    fn make(&mut self, head: Head, args: impl Into<Vec<Term>>, span: Span) -> Parsed {
        let term = Term::new(head, args.into(), span);
        self.terms += 1;
        if term.height > MAX_DEPTH || self.terms > MAX_TERMS { Err(too_large(span)) } else { Ok(term) }
    }

    fn operator(&mut self, function: Function, args: impl Into<Vec<Term>>, span: Span) -> Parsed {
        self.make(Head::Operator(function), args, span)
    }

    fn infix(&self) -> Option<(Function, u8)> {
        let mut operators = infix_operators(self.dialect);
        operators
            .find(|(_, _, spellings)| spellings.iter().any(|spelling| self.sees(spelling)))
            .map(|(f, binding, _)| (f, binding))
    }

    /// Parses operators that bind more tightly than `floor`.
    fn expression(&mut self, floor: u8) -> Parsed {
        self.depth += 1;
        if self.depth > 2 * MAX_DEPTH {
            return Err(too_large(self.span));
        }
        let mut left = self.prefix()?;
        loop {
            left = match self.infix() {
                Some((function, binding)) if binding > floor => self.chain(left, function, binding)?,
                None if floor < binding::COMPARISON && self.sees_predicate() => self.predicate(left)?,
                _ => break,
            };
        }
        self.depth -= 1;
        Ok(left)
    }

    fn chain(&mut self, left: Term, function: Function, binding: u8) -> Parsed {
        let (span, mut args) = (self.span, vec![left]);
        // A run of one associative operator is one term, so its length is not depth.
        while args.len() == 1 || (matches!(function, And | Or | Concat) && self.infix() == Some((function, binding))) {
            self.advance()?;
            if matches!(function, Add | Subtract) && self.dialect != Dialect::Dpe && self.eat("interval")? {
                return self.interval(args.remove(0), if function == Add { 1 } else { -1 }, span);
            }
            args.push(self.expression(binding)?);
        }
        self.operator(function, args, span)
    }

    fn interval(&mut self, time: Term, sign: i64, span: Span) -> Parsed {
        let spelt = match self.expression(binding::SIGN)?.head {
            Head::Literal(amount) => amount.to_string(),
            _ => String::new(),
        };
        let (amount, unit) = match spelt.trim().split_once(' ') {
            Some((amount, unit)) => (amount, unit.trim().to_ascii_lowercase()),
            None => (spelt.trim(), self.word("a unit of time")?),
        };
        let unit = UNITS.iter().find(|(name, ..)| *name == unit.trim_end_matches('s'));
        let (Some((_, shift, factor)), Ok(amount)) = (unit, amount.parse::<i32>()) else {
            let message = "an interval is a whole number and a unit from second to year".into();
            return Err(Remark { code: Code::FormulaSyntax, span, message });
        };
        self.operator(*shift, [time, Term::literal(Value::Number((sign * i64::from(amount) * factor).into()))], span)
    }

    fn sees_predicate(&self) -> bool {
        let words = ["is", "not", "in", "between", "like", "ilike", "rlike", "regexp", "<=>"];
        self.dialect != Dialect::Dpe && words.iter().any(|word| self.sees(word))
    }

    fn predicate(&mut self, subject: Term) -> Parsed {
        let span = self.span;
        let (is, is_negated) = (self.eat("is")?, self.eat("not")?);
        let mut args = vec![subject];
        let test = if is && self.eat("null")? {
            self.operator(IsNull, args, span)?
        } else if is && (self.sees("true") || self.sees("false")) {
            args.push(self.prefix()?);
            self.make(Head::Call("equal_null".into()), args, span)?
        } else if is || !self.sees_predicate() {
            return self.unexpected(if is { "`null`" } else { "`in`, `like` or `between`" });
        } else if self.eat("in")? {
            self.expect("(")?;
            args.extend(self.arguments()?);
            self.operator(In, args, span)?
        } else {
            let name = self.word("a predicate")?.replace("<=>", "equal_null");
            args.push(self.expression(binding::COMPARISON)?);
            if self.eat(if name == "between" { "and" } else { "escape" })? {
                args.push(self.expression(binding::COMPARISON)?);
            }
            self.make(Head::Call(name.into()), args, span)?
        };
        if is_negated { self.operator(Not, [test], span) } else { Ok(test) }
    }

    /// What follows an opening parenthesis, through the closing one.
    fn arguments(&mut self) -> Parsed<Vec<Term>> {
        let mut args = Vec::new();
        while !self.eat(")")? {
            if !args.is_empty() && !self.eat(",")? {
                return self.unexpected("`,` or `)`");
            }
            args.push(self.expression(0)?);
        }
        Ok(args)
    }

    fn prefix(&mut self) -> Parsed {
        let is_sql = self.dialect != Dialect::Dpe;
        let symbol = match self.token {
            Token::Leaf(_) => "",
            Token::Symbol(word) if is_sql && RESERVED.iter().any(|reserved| reserved.eq_ignore_ascii_case(word)) => {
                return self.unexpected("a value");
            }
            Token::Symbol(word)
                if word.starts_with(|c: char| c.is_alphabetic() || "_(+-!".contains(c)) && word != "!=" =>
            {
                word
            }
            _ => return self.unexpected("a value"),
        };
        let (token, span) = self.advance()?;
        if let Token::Leaf(head) = token {
            return self.make(head, [], span);
        }
        match crate::ir::names::fold(symbol).as_str() {
            "(" => self.expression(0).and_then(|inner| self.expect(")").map(|()| inner)),
            "+" => self.expression(binding::SIGN),
            "-" => match self.expression(binding::SIGN)? {
                Term { head: Head::Literal(Value::Number(number)), .. } => {
                    self.make(Head::Literal(Value::Number(-number)), [], span)
                }
                operand => self.operator(Negate, [operand], span),
            },
            "!" => self.expression(binding::SIGN).and_then(|operand| self.operator(Not, [operand], span)),
            "not" if is_sql => self.expression(binding::NOT).and_then(|operand| self.operator(Not, [operand], span)),
            "null" => self.make(Head::Literal(Value::Null), [], span),
            word @ ("true" | "false") => self.make(Head::Literal(Value::Boolean(word == "true")), [], span),
            "case" if is_sql => self.case(span),
            "cast" | "try_cast" if is_sql && self.eat("(")? => self.cast(span),
            "extract" if is_sql && self.eat("(")? => {
                let part = self.word("a part of a date")?;
                self.expect("from")?;
                self.arguments().and_then(|args| self.make(Head::Call(part.into()), args, span))
            }
            _ if self.eat("(")? => self.arguments().and_then(|args| self.make(Head::Call(symbol.into()), args, span)),
            "current_date" | "current_timestamp" if is_sql => self.make(Head::Call(symbol.into()), [], span),
            word @ ("date" | "timestamp") if is_sql && matches!(self.token, Token::Leaf(Head::Literal(_))) => self
                .prefix()
                .and_then(|text| self.operator(if word == "date" { ToDate } else { ToDateTime }, [text], span)),
            _ if is_sql => self.make(Head::Field(symbol.into()), [], span),
            _ => {
                let message = format!(
                    "expected a value, found `{symbol}`; a field is written `{{{symbol}}}` and text `\"{symbol}\"`"
                );
                Err(Remark { code: Code::FormulaSyntax, span, message })
            }
        }
    }

    fn case(&mut self, span: Span) -> Parsed {
        let function = if self.sees("when") { Case } else { Switch };
        let mut args = if function == Case { Vec::new() } else { vec![self.expression(0)?] };
        self.expect("when")?;
        loop {
            args.push(self.expression(0)?);
            self.expect("then")?;
            args.push(self.expression(0)?);
            if !self.eat("when")? {
                break;
            }
        }
        args.push(if self.eat("else")? { self.expression(0)? } else { Term::literal(Value::Null) });
        self.expect("end")?;
        self.operator(function, args, span)
    }

    fn cast(&mut self, span: Span) -> Parsed {
        let value = self.expression(0)?;
        self.expect("as")?;
        let name = self.word("a type")?;
        let size = if self.eat("(")? { self.arguments()? } else { Vec::new() };
        self.expect(")")?;
        let ty = match name.as_str() {
            "string" | "varchar" | "char" | "text" => Type::Text,
            "double" | "float" | "real" | "number" => Type::Number,
            "date" => Type::Date,
            "timestamp" | "datetime" => Type::DateTime,
            "decimal" | "numeric" => {
                let places = size.into_iter().nth(1).unwrap_or(Term::literal(Value::Number(0.into())));
                return self
                    .operator(ToNumber, [value], span)
                    .and_then(|number| self.operator(Round, [number, places], span));
            }
            _ => Type::Unknown,
        };
        // Any other type has a function of its name.
        self.make(Function::cast_to(ty).map_or(Head::Call(name.into()), Head::Operator), [value], span)
    }
}
