//! Types, values, and the conversions between them. Constant folding and the evaluator share these.

use super::Name;
use compact_str::{ToCompactString, format_compact};
use jiff::civil::{Date, DateTime};
use rust_decimal::Decimal;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Type {
    #[default]
    Unknown,
    Text,
    Number,
    Boolean,
    Date,
    DateTime,
    MultiValue,
}

impl Type {
    pub fn is_temporal(self) -> bool {
        matches!(self, Type::Date | Type::DateTime)
    }

    pub fn or(self, fallback: Type) -> Type {
        if self == Type::Unknown { fallback } else { self }
    }

    /// The type that holds the values of both, as Spark widens them.
    pub fn widen(self, other: Type) -> Type {
        match (self.or(other), other.or(self)) {
            (a, b) if a == b => a,
            (a, b) if a.is_temporal() && b.is_temporal() => Type::DateTime,
            _ => Type::Text,
        }
    }

    /// The type in which values of the two are compared: text gives way to numbers and dates.
    pub fn compared_with(self, other: Type) -> Type {
        match (self, other) {
            (Type::Text, typed) | (typed, Type::Text) if typed == Type::Number || typed.is_temporal() => typed,
            (Type::Number, typed) | (typed, Type::Number) if typed != Type::Text => Type::Number,
            _ => self.widen(other),
        }
    }
}

impl std::fmt::Display for Type {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(
            ["a value of unknown type", "text", "a number", "a boolean", "a date", "a date-time", "a multi-value"]
                [*self as usize],
        )
    }
}

/// Times are UTC.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Value {
    #[default]
    Null,
    Boolean(bool),
    Number(Decimal),
    Date(Date),
    DateTime(DateTime),
    Text(Name),
    List(Arc<[Value]>),
}

impl Value {
    pub fn ty(&self) -> Type {
        match self {
            Value::Null => Type::Unknown,
            Value::Boolean(_) => Type::Boolean,
            Value::Number(_) => Type::Number,
            Value::Date(_) => Type::Date,
            Value::DateTime(_) => Type::DateTime,
            Value::Text(_) => Type::Text,
            Value::List(_) => Type::MultiValue,
        }
    }

    /// Reads a value as people and Salesforce write it: plain decimals, ISO dates, `true` or `false`.
    pub fn parse(text: &str, ty: Type) -> Option<Value> {
        let word = text.trim();
        match ty {
            Type::Number => parse_number(word).map(Value::Number),
            Type::Boolean => {
                [false, true].into_iter().find(|flag| word.eq_ignore_ascii_case(flag_text(*flag))).map(Value::Boolean)
            }
            Type::Date => parse_time(word).map(|time| Value::Date(time.date())),
            Type::DateTime => parse_time(word).map(Value::DateTime),
            Type::Text | Type::Unknown | Type::MultiValue => Some(Value::Text(text.into())),
        }
    }

    /// The value as Spark casts it with ANSI mode off: null where that fails.
    pub fn convert(self, ty: Type) -> Value {
        match (self, ty) {
            (value, Type::Unknown | Type::MultiValue) | (value @ Value::Null, _) => value,
            (value, ty) if value.ty() == ty => value,
            (value, Type::Text) => Value::Text(value.to_text()),
            (Value::Text(text), Type::Date | Type::DateTime) => cast_time(&text, ty).unwrap_or_default(),
            (Value::Text(text), Type::Boolean) => Value::Boolean(text == "true"),
            (Value::Text(text), ty) => Value::parse(&text, ty).unwrap_or_default(),
            (Value::Date(date), Type::DateTime) => Value::DateTime(date.into()),
            (Value::DateTime(time), Type::Date) => Value::Date(time.date()),
            (Value::Boolean(flag), Type::Number) => Value::Number(u8::from(flag).into()),
            (Value::Number(number), Type::Boolean) => Value::Boolean(!number.is_zero()),
            _ => Value::Null,
        }
    }

    /// The text that a formula makes of it.
    pub fn to_text(&self) -> Name {
        match self {
            Value::DateTime(time) => format_compact!("{} {}", time.date(), time.time()),
            _ => self.to_compact_string(),
        }
    }
}

/// The form that [`Value::parse`] reads.
impl std::fmt::Display for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Value::Null => Ok(()),
            Value::Boolean(flag) => f.write_str(flag_text(*flag)),
            Value::Number(number) if number.is_zero() => number.abs().fmt(f),
            Value::Number(number) => number.fmt(f),
            Value::Date(date) => date.fmt(f),
            Value::DateTime(time) => write!(f, "{time}Z"),
            Value::Text(text) => f.write_str(text),
            Value::List(items) => f.write_str(&items.iter().map(Value::to_string).collect::<Vec<_>>().join(";")),
        }
    }
}

fn flag_text(flag: bool) -> &'static str {
    if flag { "true" } else { "false" }
}

fn parse_number(word: &str) -> Option<Decimal> {
    if !word.bytes().all(|byte| byte.is_ascii_digit() || b"+-.eE".contains(&byte)) {
        return None;
    }
    if word.contains(['e', 'E']) { Decimal::from_scientific(word).ok() } else { word.parse().ok() }
}

fn parse_time(word: &str) -> Option<DateTime> {
    if word.as_bytes().get(4) != Some(&b'-') {
        return None;
    }
    let has_offset = word.get(10..)?.contains(['Z', 'z', '+', '-']);
    if has_offset {
        word.parse().ok().map(|instant| jiff::tz::Offset::UTC.to_datetime(instant))
    } else {
        word.parse().ok()
    }
}

/// Spark also takes a date whose month and day are short or missing.
fn cast_time(text: &str, ty: Type) -> Option<Value> {
    let text = text.trim();
    let (day, clock) = text.split_at(text.find([' ', 'T']).unwrap_or(text.len()));
    let parts: Vec<_> = day.split('-').collect();
    let is_whole = parts.len() == 3 || (parts.len() < 3 && clock.is_empty());
    if !is_whole || parts[0].len() != 4 {
        return None;
    }
    let part = |index: usize| parts.get(index).copied().unwrap_or("1");
    let clock = if ty == Type::Date { "" } else { clock };
    Value::parse(&format!("{}-{:0>2}-{:0>2}{clock}", parts[0], part(1), part(2)), ty)
}
