//! Splits a formula into tokens.

use super::Dialect;
use super::term::Head;
use crate::finding::{Code, Span};
use crate::ir::{Name, Type, Value};

#[derive(Clone, Debug, PartialEq)]
pub enum Token<'a> {
    /// A literal, a marked field or variable, or a hole.
    Leaf(Head),
    /// A word or a punctuation mark.
    Symbol(&'a str),
    End,
}

/// Something to report about a formula, at a span of its text.
#[derive(Debug)]
pub struct Remark {
    pub code: Code,
    pub span: Span,
    pub message: String,
}

pub struct Lexer<'a> {
    text: &'a str,
    at: usize,
    dialect: Dialect,
    allows_holes: bool,
    pub doubts: Vec<Remark>,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, dialect: Dialect, allows_holes: bool) -> Self {
        Lexer { text, at: 0, dialect, allows_holes, doubts: Vec::new() }
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn error<T>(&self, start: usize, message: impl Into<String>) -> Result<T, Remark> {
        let end = self.text.ceil_char_boundary(self.at.max(start + 1));
        Err(Remark { code: Code::FormulaSyntax, span: Span::new(start, end), message: message.into() })
    }

    fn take_while(&mut self, test: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.find(|c| !test(c)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    fn skip_blanks(&mut self) -> Result<(), Remark> {
        loop {
            self.take_while(char::is_whitespace);
            if self.rest().starts_with("--") && self.dialect != Dialect::Dpe {
                self.take_while(|c| c != '\n');
            } else if self.rest().starts_with("/*") {
                let Some(length) = self.rest()[2..].find("*/") else {
                    return self.error(self.at, "this comment is not closed");
                };
                self.at += length + 4;
            } else {
                return Ok(());
            }
        }
    }

    pub fn next(&mut self) -> Result<(Token<'a>, Span), Remark> {
        self.skip_blanks()?;
        let (start, rest, is_dpe) = (self.at, self.rest(), self.dialect == Dialect::Dpe);
        let Some(first) = rest.chars().next() else { return Ok((Token::End, Span::new(start, start))) };
        let token = match first {
            '{' if is_dpe => Token::Leaf(self.braced()?),
            '"' | '`' if !is_dpe => Token::Leaf(Head::Field(self.quoted_name(first)?)),
            '"' | '\'' => Token::Leaf(Head::Literal(Value::Text(self.quoted_text(first)?))),
            '$' if self.allows_holes => {
                self.at += 1;
                Token::Leaf(Head::Hole(self.take_while(|c| c.is_ascii_digit()).parse().unwrap_or_default()))
            }
            _ if rest.strip_prefix('.').unwrap_or(rest).starts_with(|c: char| c.is_ascii_digit()) => {
                Token::Leaf(self.number()?)
            }
            _ if first.is_alphabetic() || first == '_' => {
                Token::Symbol(self.take_while(|c| c.is_alphanumeric() || c == '_' || c == '.'))
            }
            _ => {
                let long =
                    ["<=>", "==", "!=", "<>", "<=", ">=", "&&", "||"].into_iter().find(|mark| rest.starts_with(mark));
                self.at += long.map_or(first.len_utf8(), str::len);
                Token::Symbol(&self.text[start..self.at])
            }
        };
        Ok((token, Span::new(start, self.at)))
    }

    fn number(&mut self) -> Result<Head, Remark> {
        let start = self.at;
        let is_part = |c: char| c.is_alphanumeric() || c == '.' || c == '_';
        if self.take_while(is_part).ends_with(['e', 'E']) && self.rest().starts_with(['+', '-']) {
            self.at += 1;
            self.take_while(is_part);
        }
        let digits = &self.text[start..self.at];
        match Value::parse(digits, Type::Number) {
            Some(number) => Ok(Head::Literal(number)),
            None => self.error(start, format!("`{digits}` is not a number of at most 28 digits")),
        }
    }

    fn braced(&mut self) -> Result<Head, Remark> {
        let start = self.at;
        self.at += 1;
        let name = self.take_while(|c| c != '}' && c != '{').trim();
        if !self.rest().starts_with('}') {
            return self.error(start, "this `{` is not closed");
        }
        self.at += 1;
        Ok(name.strip_prefix(['$', '!']).map_or_else(|| Head::Field(name.into()), |name| Head::Variable(name.into())))
    }

    fn quoted_name(&mut self, quote: char) -> Result<Name, Remark> {
        let (start, mut name) = (self.at, Name::default());
        loop {
            self.at += 1;
            name.push_str(self.take_while(|c| c != quote));
            if self.rest().is_empty() {
                return self.error(start, "this quoted name is not closed");
            }
            self.at += 1;
            if !self.rest().starts_with(quote) {
                return Ok(name);
            }
            name.push(quote);
        }
    }

    fn quoted_text(&mut self, quote: char) -> Result<Name, Remark> {
        let (start, mut text) = (self.at, Name::default());
        self.at += 1;
        loop {
            text.push_str(self.take_while(|c| c != quote && c != '\\'));
            let mut next = self.rest().chars();
            match (next.next(), next.next()) {
                (Some('\\'), Some(escaped)) => {
                    self.at += 1 + escaped.len_utf8();
                    self.unescape(escaped, &mut text);
                }
                (Some('\''), Some('\'')) if self.dialect != Dialect::Dpe => {
                    let message = "Spark reads `''` inside text as nothing, not as a quote".into();
                    self.doubts.push(Remark {
                        code: Code::DoubtfulFunction,
                        span: Span::new(self.at, self.at + 2),
                        message,
                    });
                    self.at += 2;
                }
                (Some(end), _) if end == quote => {
                    self.at += 1;
                    return Ok(text);
                }
                _ => return self.error(start, "this text is not closed"),
            }
        }
    }

    /// As Spark does, an unknown escape loses its backslash, except before a LIKE wildcard.
    fn unescape(&mut self, escaped: char, text: &mut Name) {
        let unicode = self.rest().get(..4).and_then(|hex| u32::from_str_radix(hex, 16).ok()).and_then(char::from_u32);
        match (escaped, unicode) {
            ('n', _) => text.push('\n'),
            ('t', _) => text.push('\t'),
            ('r', _) => text.push('\r'),
            ('%' | '_', _) => text.extend(['\\', escaped]),
            ('u', Some(character)) => {
                self.at += 4;
                text.push(character);
            }
            _ => text.push(escaped),
        }
    }
}
