//! Aggregates and windows.

use super::functions::{compare, inexact, mended};
use super::table::{Cells, Table, at, gather};
use crate::ir::{Aggregate, Direction, Function, Measure, Reducer, Type, UNROUNDED, Value, Window};
use rust_decimal::Decimal;
use std::rc::Rc;

pub fn aggregate(aggregate: &Aggregate, input: &Table) -> Table {
    let groups =
        if aggregate.groups.is_empty() { vec![input.rows().collect()] } else { input.partition(&aggregate.groups) };
    if groups.is_empty() {
        return Table::default();
    }
    let firsts: Vec<_> = groups.iter().filter_map(|rows| rows.first().copied()).collect();
    let keys = aggregate.groups.iter().map(|column| (*column, gather(&input.cells(*column), &firsts)));
    let measures =
        aggregate.measures.iter().map(|measure| (measure.column, Rc::new(measured(measure, input, &groups))));
    let tags = groups.iter().map(|rows| rows.iter().fold(0u64, |sum, row| sum.wrapping_add(input.tag(*row))));
    Table { tags: Rc::new(tags.collect()), columns: keys.chain(measures).collect() }
}

/// The measure over each group of rows.
pub fn measured(measure: &Measure, input: &Table, groups: &[Vec<u32>]) -> Vec<Value> {
    let cells = measure.of.map(|of| input.cells(of));
    let one = |rows: &Vec<u32>| match &cells {
        Some(cells) => reduce(measure.function, rows.iter().map(|row| at(cells, *row))),
        None => Value::Number(rows.len().into()),
    };
    groups.iter().map(one).collect()
}

pub fn reduce<'v>(function: Reducer, values: impl Iterator<Item = &'v Value>) -> Value {
    let present = values.filter(|value| !matches!(value, Value::Null));
    match function {
        Reducer::Count => Value::Number(present.count().into()),
        Reducer::Unique => Value::Number(present.collect::<rustc_hash::FxHashSet<_>>().len().into()),
        Reducer::Min => present.min().cloned().unwrap_or_default(),
        Reducer::Max => present.max().cloned().unwrap_or_default(),
        _ => {
            let number =
                |value: &Value| if let Value::Number(n) = value.clone().convert(Type::Number) { Some(n) } else { None };
            statistic(function, present.filter_map(number).collect()).map(mended).map_or(Value::Null, Value::Number)
        }
    }
}

fn statistic(function: Reducer, mut numbers: Vec<Decimal>) -> Option<Decimal> {
    // A sum that needs more than 28 digits is rounded at each step, so its order must not depend on that of the rows.
    if function > Reducer::Max || numbers.iter().any(|number| number.scale() >= u32::from(UNROUNDED)) {
        numbers.sort_unstable();
    }
    let count = Decimal::from(numbers.len());
    let sum =
        numbers.iter().try_fold(Decimal::ZERO, |sum, number| sum.checked_add(*number)).filter(|_| !count.is_zero())?;
    let variance = |freedom: Decimal| {
        let mean = sum / count;
        let square = |number: &Decimal| number.checked_sub(mean).and_then(|distance| distance.checked_mul(distance));
        numbers.iter().try_fold(Decimal::ZERO, |total, number| total.checked_add(square(number)?))?.checked_div(freedom)
    };
    match function {
        Reducer::Average => Some(sum / count),
        Reducer::Median => {
            Some(numbers[numbers.len() / 2].checked_add(numbers[(numbers.len() - 1) / 2])? / Decimal::TWO)
        }
        Reducer::Variance => variance(count),
        Reducer::SampleVariance => variance(count - Decimal::ONE),
        Reducer::Deviation => inexact(variance(count)?, f64::sqrt),
        Reducer::SampleDeviation => inexact(variance(count - Decimal::ONE)?, f64::sqrt),
        _ => Some(sum),
    }
}

/// The partitions of a window, each in its order.
pub struct Frames {
    partitions: Vec<Vec<u32>>,
    order: Vec<(Cells, Direction)>,
    rows: usize,
}

impl Frames {
    pub fn new(window: &Window, input: &Table) -> Frames {
        let order = window.order.iter().map(|(column, direction)| (input.cells(*column), *direction)).collect();
        let mut frames = Frames { partitions: Vec::new(), order, rows: input.len() };
        let mut partitions = input.partition(&window.partition);
        for rows in &mut partitions {
            rows.sort_by(|a, b| frames.rank(*a, *b).then(input.tag(*a).cmp(&input.tag(*b))));
        }
        frames.partitions = partitions;
        frames
    }

    fn rank(&self, a: u32, b: u32) -> std::cmp::Ordering {
        let mut orders = self.order.iter().map(|(cells, direction)| match direction {
            Direction::Ascending => compare(at(cells, a), at(cells, b)),
            Direction::Descending => compare(at(cells, b), at(cells, a)),
        });
        orders.find(|order| order.is_ne()).unwrap_or(std::cmp::Ordering::Equal)
    }

    /// A window function's value for each row, given that of its argument.
    pub fn apply(&self, function: Function, argument: &[Value]) -> Vec<Value> {
        let mut results = vec![Value::Null; self.rows];
        for rows in &self.partitions {
            let (mut rank, mut dense_rank) = (0, 0usize);
            let value_at = |place: usize| rows.get(place).map_or(Value::Null, |row| at(argument, *row).clone());
            for (place, row) in rows.iter().enumerate() {
                if place == 0 || self.rank(rows[place - 1], *row).is_ne() {
                    (rank, dense_rank) = (place + 1, dense_rank + 1);
                }
                results[*row as usize] = match function {
                    Function::Rank => Value::Number(rank.into()),
                    Function::DenseRank => Value::Number(dense_rank.into()),
                    Function::Lag => value_at(place.wrapping_sub(1)),
                    Function::Lead => value_at(place + 1),
                    Function::First => value_at(0),
                    Function::Last => value_at(rows.len() - 1),
                    _ => Value::Number((place + 1).into()),
                };
            }
        }
        results
    }
}
