//! Hash joins and appends.

use super::expr::as_text;
use super::group::reduce;
use super::table::{Key, NO_ROW, Table, at, converted, gather, index};
use crate::ir::{Join, JoinKind, Merged, Reducer, Symbols, Type, Value};
use std::rc::Rc;

/// None if the result would have more than `limit` rows.
pub fn join(join: &Join, sides: [&Table; 2], symbols: &Symbols, limit: usize) -> Option<Table> {
    if (0..2).all(|side| sides[side].is_empty() || sides[1 - side].is_empty() && !join.kind.keeps(side)) {
        return Some(Table::default());
    }
    let keys = [0, 1].map(|side| {
        let cells = |pair: &[_; 2]| {
            let [left, right] = pair.map(|column: crate::ir::ColumnId| symbols[column].ty);
            converted(sides[side].cells(pair[side]), left.compared_with(right))
        };
        join.keys.iter().map(cells).collect::<Vec<_>>()
    });
    let is_whole = |row: &u32| Key(&keys[1], *row).values().all(|value| !matches!(value, Value::Null));
    let mut by_key = index(&keys[1], sides[1].rows().filter(is_whole));
    if join.kind == JoinKind::Lookup {
        by_key
            .values_mut()
            .for_each(|rows| *rows = rows.iter().copied().min_by_key(|row| sides[1].tag(*row)).into_iter().collect());
    }
    // For a multi-value lookup, the right "row" is the index of the group of matches.
    let (mut rows, mut is_matched) = ([Vec::new(), Vec::new()], vec![false; by_key.len()]);
    let mut pair = |left: u32, right: u32| {
        rows[0].push(left);
        rows[1].push(right);
        (rows[0].len() <= limit).then_some(())
    };
    for left in sides[0].rows() {
        match by_key.get_full(&Key(&keys[0], left)) {
            Some((group, ..)) if join.kind == JoinKind::MultiLookup => pair(left, group as u32)?,
            Some((group, _, matches)) => {
                is_matched[group] = true;
                matches.iter().try_for_each(|right| pair(left, *right))?;
            }
            None if join.kind.keeps(0) => pair(left, NO_ROW)?,
            None => {}
        }
    }
    if join.kind.keeps(1) {
        let is_unmatched = |row: &u32| by_key.get_index_of(&Key(&keys[1], *row)).is_none_or(|group| !is_matched[group]);
        sides[1].rows().filter(is_unmatched).try_for_each(|right| pair(NO_ROW, right))?;
    }
    let is_multi = join.kind == JoinKind::MultiLookup;
    let columns = join.picks.iter().map(|pick| {
        let mut cells = sides[pick.side].cells(pick.from);
        if is_multi && pick.side == 1 {
            let one = |matches: &Vec<u32>| collapse(symbols[pick.from].ty, matches.iter().map(|row| at(&cells, *row)));
            cells = Rc::new(by_key.values().map(one).collect());
        }
        (pick.column, gather(&cells, &rows[pick.side]))
    });
    let right_tag = |row: u32| if is_multi { 0 } else { sides[1].tag(row) };
    let tags = rows[0].iter().zip(&rows[1]).map(|(left, right)| sides[0].tag(*left).wrapping_add(right_tag(*right)));
    Some(Table { tags: Rc::new(tags.collect()), columns: columns.collect() })
}

/// What a multi-value lookup makes of a column's matches.
fn collapse<'v>(ty: Type, matches: impl Iterator<Item = &'v Value>) -> Value {
    if ty == Type::Number {
        return reduce(Reducer::Sum, matches);
    }
    let mut items: Vec<_> = matches.filter(|value| !matches!(value, Value::Null)).cloned().collect();
    items.sort();
    if items.is_empty() { Value::Null } else { Value::List(items.into()) }
}

pub fn union(columns: &[Merged], inputs: &[Rc<Table>], symbols: &Symbols) -> Table {
    let filled: Vec<_> = inputs.iter().enumerate().filter(|(_, input)| !input.is_empty()).collect();
    let columns = columns.iter().filter(|_| !filled.is_empty()).map(|merged| {
        let mut parts = filled.iter().map(|(side, input)| match merged.from[*side] {
            Some(from) if (symbols[from].ty, symbols[merged.column].ty) == (Type::Number, Type::Text) => {
                Rc::new(input.cells(from).iter().map(|value| as_text(value.clone(), || symbols[from].scale)).collect())
            }
            Some(from) => converted(input.cells(from), symbols[merged.column].ty),
            None => Rc::new(vec![Value::Null; input.len()]),
        });
        let mut cells = parts.next().unwrap_or_default();
        parts.for_each(|part| Rc::make_mut(&mut cells).extend_from_slice(&part));
        (merged.column, cells)
    });
    let tags = inputs.iter().flat_map(|input| input.tags.iter().copied());
    Table { tags: Rc::new(tags.collect()), columns: columns.collect() }
}
