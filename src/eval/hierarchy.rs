//! Paths to the root, and totals over descendants.

use super::group::measured;
use super::table::{NO_ROW, Table, at, converted, gather};
use crate::ir::{Hierarchy, Name, PATH_DELIMITER, Type, Value};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use std::rc::Rc;

/// None if the paths would have more than `limit` steps between them.
pub fn hierarchy(tree: &Hierarchy, mut table: Table, limit: usize) -> Option<Table> {
    let [ids, parents] = [tree.id, tree.parent].map(|column| converted(table.cells(column), Type::Text));
    // Every id and parent gets a number, and null gets none.
    let mut known = IndexSet::<&Value, FxBuildHasher>::default();
    let [id_of, parent_of] = [&ids, &parents].map(|cells| {
        let number = |value| if value == &Value::Null { NO_ROW } else { known.insert_full(value).0 as u32 };
        cells.iter().map(number).collect::<Vec<_>>()
    });
    // A repeated id has the least of its parents.
    let mut above = vec![NO_ROW; known.len()];
    for (row, (id, parent)) in id_of.iter().zip(&parent_of).enumerate().filter(|(_, (_, parent))| **parent != NO_ROW) {
        if let Some(least) = above.get_mut(*id as usize)
            && known.get_index(*least as usize).is_none_or(|least| at(&parents, row as u32) < *least)
        {
            *least = *parent;
        }
    }
    let (mut below, mut paths) = (vec![Vec::new(); known.len()], Vec::with_capacity(table.len()));
    let (mut visited_by, mut steps_left) = (vec![NO_ROW; known.len()], limit);
    for row in table.rows() {
        let (mut step, mut next) = (id_of[row as usize], parent_of[row as usize]);
        let (mut path, mut is_shown) = (Name::default(), tree.includes_self);
        while step != NO_ROW && std::mem::replace(&mut visited_by[step as usize], row) != row {
            steps_left = steps_left.checked_sub(1)?;
            if std::mem::replace(&mut is_shown, true) && tree.path.is_some() {
                path.extend([PATH_DELIMITER, &known[step as usize].to_text()]);
            }
            below[step as usize].extend((!tree.rollups.is_empty()).then_some(row));
            (step, next) = (next, above.get(next as usize).copied().unwrap_or(NO_ROW));
        }
        paths.push(if path.is_empty() { Value::Null } else { Value::Text(path) });
    }
    for rollup in &tree.rollups {
        let totals = gather(&Rc::new(measured(rollup, &table, &below)), &id_of);
        table.columns.insert(rollup.column, totals);
    }
    table.columns.extend(tree.path.map(|path| (path, Rc::new(paths))));
    Some(table)
}
