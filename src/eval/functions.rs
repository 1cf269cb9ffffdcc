//! The functions that give null for a null argument, as Spark computes them with ANSI mode off.

use crate::ir::{Function, Type, Value};
use Function::*;
use jiff::civil::{Date, DateTime};
use jiff::tz::Offset;
use jiff::{Span, Timestamp};
use rust_decimal::prelude::{FromPrimitive, ToPrimitive};
use rust_decimal::{Decimal, RoundingStrategy};

/// A longer sequence is cut here, which is past any limit on rows that it could then be exploded into.
pub const MOST_ITEMS: usize = 100_000;

/// None stands for null. The arguments are not null, and have the types of the function's signature.
pub fn apply(function: Function, args: &[Value]) -> Option<Value> {
    match (function, args) {
        (_, [value]) if function.is_cast() => Some(value.clone().convert(function.result())),
        (_, [a, b]) if function.is_comparison() => Some(Value::Boolean(holds(function, compare(a, b)))),
        (Not, [Value::Boolean(flag)]) => Some(Value::Boolean(!flag)),
        (InList, [item, Value::Text(list)]) => {
            let is_item = |text: &str| Value::parse(text.trim(), item.ty()).as_ref() == Some(item);
            Some(Value::Boolean(list.split(',').any(is_item)))
        }
        (Sequence, [first, last, step @ ..]) => sequence(first, last, step.first()),
        (_, [Value::Number(number), rest @ ..]) => of_number(function, *number, rest).map(Value::Number),
        (_, [Value::Text(text), rest @ ..]) => of_text(function, text, rest),
        (_, [Value::Date(date), rest @ ..]) => of_date(function, *date, rest),
        (_, [Value::DateTime(time), rest @ ..]) => of_time(function, *time, rest),
        _ => None,
    }
}

/// Orders two values of one type. A date counts as its midnight.
pub fn compare(a: &Value, b: &Value) -> std::cmp::Ordering {
    match (a, b) {
        (Value::Date(date), Value::DateTime(time)) => DateTime::from(*date).cmp(time),
        (Value::DateTime(time), Value::Date(date)) => time.cmp(&DateTime::from(*date)),
        _ => a.cmp(b),
    }
}

fn holds(comparison: Function, order: std::cmp::Ordering) -> bool {
    match comparison {
        Equal => order.is_eq(),
        NotEqual => order.is_ne(),
        Less => order.is_lt(),
        LessOrEqual => order.is_le(),
        Greater => order.is_gt(),
        _ => order.is_ge(),
    }
}

fn number(value: &Value) -> Option<Decimal> {
    if let Value::Number(number) = value { Some(*number) } else { None }
}

/// A count, without its fraction.
fn whole(value: &Value) -> Option<i64> {
    number(value)?.trunc().to_i32().map(i64::from)
}

pub fn round(number: Decimal, places: i64, strategy: RoundingStrategy) -> Option<Decimal> {
    match u32::try_from(places) {
        Ok(places) => Some(number.round_dp_with_strategy(places, strategy)),
        Err(_) if places < -28 => Some(Decimal::ZERO),
        Err(_) => {
            let unit = Decimal::from_i128(10i128.pow(-places as u32))?;
            number.checked_div(unit)?.round_dp_with_strategy(0, strategy).checked_mul(unit)
        }
    }
}

/// Computes in floating point, as Spark does. Infinities and NaN, which no field can store, are null.
pub fn inexact(number: Decimal, compute: impl Fn(f64) -> f64) -> Option<Decimal> {
    Decimal::from_f64(compute(number.to_f64()?))
}

/// A quotient is cut at 28 digits, so 1200 * (1 / 12) gives 99.99…96. This makes that 100, before anything can round
/// it down or compare it.
pub fn mended(number: Decimal) -> Decimal {
    const KEPT_DIGITS: u32 = 16;
    const TRUSTED_DIGITS: u32 = 21;
    // No stored value, and no product of two, has this many decimals.
    if number.scale() <= 12 {
        return number;
    }
    let tolerance = Decimal::from_i128_with_scale(number.mantissa().abs() / 10i128.pow(TRUSTED_DIGITS), number.scale());
    let is_near = |short: &Decimal| !tolerance.is_zero() && (number - short).abs() <= tolerance;
    number.round_sf(KEPT_DIGITS).filter(is_near).map_or(number, |short| short.normalize())
}

fn of_number(function: Function, a: Decimal, rest: &[Value]) -> Option<Decimal> {
    let b = || number(rest.first()?);
    let places = || rest.first().map_or(Some(0), whole);
    match function {
        Add => a.checked_add(b()?).map(mended),
        Subtract => a.checked_sub(b()?).map(mended),
        Multiply => a.checked_mul(b()?).map(mended),
        Divide => a.checked_div(b()?).map(mended),
        Remainder => a.checked_rem(b()?),
        Negate => Decimal::ZERO.checked_sub(a),
        Abs => Some(a.abs()),
        Ceil => Some(a.ceil()),
        Floor => Some(a.floor()),
        AwayFromZero => round(a, 0, RoundingStrategy::AwayFromZero),
        TowardZero => Some(a.trunc()),
        Round => round(a, places()?, RoundingStrategy::MidpointAwayFromZero),
        Truncate => round(a, places()?, RoundingStrategy::ToZero),
        Exp => inexact(a, f64::exp),
        Sqrt => inexact(a, f64::sqrt),
        Power => b()?.to_f64().and_then(|exponent| inexact(a, |base| base.powf(exponent))),
        Log => a.to_f64().filter(|base| *base > 0.0).and_then(|base| inexact(b()?, |number| number.ln() / base.ln())),
        _ => None,
    }
}

fn of_text(function: Function, text: &str, rest: &[Value]) -> Option<Value> {
    let word = |index: usize| if let Value::Text(word) = rest.get(index)? { Some(word.as_str()) } else { None };
    let is_stripped = |character| word(0).unwrap_or(" ").contains(character);
    let count = |text: &str| text.chars().count();
    Some(match function {
        Concat => Value::Text(std::iter::once(text).chain((0..rest.len()).filter_map(word)).collect()),
        Substring => {
            let start = match whole(rest.first()?)? {
                start if start < 0 => count(text) as i64 + start,
                start => (start - 1).max(0),
            };
            let end = start + rest.get(1).map_or(Some(i64::from(i32::MAX)), whole)?;
            Value::Text(text.chars().take(end.max(0) as usize).skip(start.max(0) as usize).collect())
        }
        Replace if word(0)?.is_empty() => Value::Text(text.into()),
        Replace => Value::Text(text.replace(word(0)?, word(1)?).into()),
        Length => Value::Number(count(text).into()),
        Contains => Value::Boolean(text.contains(word(0)?)),
        StartsWith => Value::Boolean(text.starts_with(word(0)?)),
        EndsWith => Value::Boolean(text.ends_with(word(0)?)),
        Upper => Value::Text(text.to_uppercase().into()),
        Lower => Value::Text(text.to_lowercase().into()),
        Trim => Value::Text(text.trim_matches(is_stripped).into()),
        TrimStart => Value::Text(text.trim_start_matches(is_stripped).into()),
        TrimEnd => Value::Text(text.trim_end_matches(is_stripped).into()),
        Position => Value::Number(text.find(word(0)?).map_or(0, |at| count(&text[..at]) + 1).into()),
        SplitPart => Value::Text(text.split(word(0)?).nth(usize::try_from(whole(rest.get(1)?)? - 1).ok()?)?.into()),
        _ => return None,
    })
}

fn period(function: Function, count: &Value) -> Option<Span> {
    match function {
        AddDays | ShiftDays => Span::new().try_days(whole(count)?).ok(),
        AddMonths | ShiftMonths => Span::new().try_months(whole(count)?).ok(),
        _ => Span::new().try_seconds(number(count)?.trunc().to_i64()?).ok(),
    }
}

fn days_between(end: Date, start: Date) -> i64 {
    end.duration_since(start).as_hours() / 24
}

fn of_date(function: Function, date: Date, rest: &[Value]) -> Option<Value> {
    let part = match (function, rest) {
        (AddDays | AddMonths, [count]) => return date.checked_add(period(function, count)?).ok().map(Value::Date),
        (DaysBetween, [Value::Date(start)]) => days_between(date, *start),
        (Year, _) => date.year().into(),
        (Month, _) => date.month().into(),
        (Day, _) => date.day().into(),
        (Weekday, _) => date.weekday().to_sunday_one_offset().into(),
        _ => return None,
    };
    Some(Value::Number(part.into()))
}

fn of_time(function: Function, time: DateTime, rest: &[Value]) -> Option<Value> {
    let part = match (function, rest) {
        (ShiftDays | ShiftMonths | ShiftSeconds, [count]) => {
            return time.checked_add(period(function, count)?).ok().map(Value::DateTime);
        }
        (MonthsBetween, [Value::DateTime(start)]) => return months_between(time, *start).map(Value::Number),
        (Hour, _) => time.hour().into(),
        (Minute, _) => time.minute().into(),
        (Second, _) => time.second().into(),
        (UnixSeconds, _) => {
            time.duration_since(Offset::UTC.to_datetime(Timestamp::UNIX_EPOCH)).as_nanos().div_euclid(1_000_000_000)
        }
        _ => return None,
    };
    Decimal::from_i128(part).map(Value::Number)
}

/// Whole on the same day of two months, or on their last days. Otherwise a month counts as 31 days.
fn months_between(end: DateTime, start: DateTime) -> Option<Decimal> {
    let months = |time: DateTime| i64::from(time.year()) * 12 + i64::from(time.month());
    let whole = Decimal::from(months(end) - months(start));
    if end.day() == start.day() || [end, start].iter().all(|time| time.day() == time.days_in_month()) {
        return Some(whole);
    }
    let seconds = |time: DateTime| time.duration_since(time.first_of_month().start_of_day()).as_secs();
    let fraction = Decimal::from(seconds(end) - seconds(start)) / Decimal::from(31 * 86_400);
    round(whole + fraction, 8, RoundingStrategy::MidpointAwayFromZero)
}

fn sequence(first: &Value, last: &Value, step: Option<&Value>) -> Option<Value> {
    let is_dates = first.ty().is_temporal();
    let distance = match (first.clone().convert(Type::Date), last.clone().convert(Type::Date)) {
        (Value::Date(first), Value::Date(last)) if is_dates => days_between(last, first),
        _ => whole(last)? - whole(first)?,
    };
    let step = step.map_or(Some(if distance < 0 { -1 } else { 1 }), whole)?;
    let steps = if distance == 0 { 0 } else { distance.checked_div(step).filter(|_| distance * step > 0)? };
    let items = (0..=steps).take(MOST_ITEMS + 1).map(|index| match first {
        Value::Number(_) => Some(Value::Number((whole(first)? + index * step).into())),
        Value::Date(_) => apply(AddDays, &[first.clone(), Value::Number((index * step).into())]),
        _ => apply(ShiftDays, &[first.clone(), Value::Number((index * step).into())]),
    });
    items.collect::<Option<_>>().map(Value::List)
}
