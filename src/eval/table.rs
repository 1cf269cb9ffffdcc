//! Rows, kept by column.

use crate::ir::{ColumnId, Type, Value};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::{Hash, Hasher};
use std::rc::Rc;

pub type Cells = Rc<Vec<Value>>;

/// An index that selects nulls.
pub const NO_ROW: u32 = u32::MAX;

#[derive(Clone, Debug, Default)]
pub struct Table {
    /// One per row: the sum of the tags of the source rows that it comes from. It settles ties, and so settles them
    /// alike however a pipeline is spelt.
    pub tags: Rc<Vec<u64>>,
    /// A table without rows need not have its columns.
    pub columns: FxHashMap<ColumnId, Cells>,
}

impl Table {
    pub fn len(&self) -> usize {
        self.tags.len()
    }

    pub fn is_empty(&self) -> bool {
        self.tags.is_empty()
    }

    pub fn rows(&self) -> std::ops::Range<u32> {
        0..self.len() as u32
    }

    pub fn cell(&self, column: ColumnId, row: u32) -> &Value {
        self.columns.get(&column).map_or(&Value::Null, |cells| at(cells, row))
    }

    pub fn cells(&self, column: ColumnId) -> Cells {
        self.columns.get(&column).cloned().unwrap_or_else(|| vec![Value::Null; self.len()].into())
    }

    pub fn tag(&self, row: u32) -> u64 {
        self.tags.get(row as usize).copied().unwrap_or(0)
    }

    /// The same rows with only these columns. No cell is copied.
    pub fn project(&self, columns: &[ColumnId]) -> Table {
        let columns = columns.iter().filter_map(|column| Some((*column, self.columns.get(column)?.clone())));
        Table { tags: self.tags.clone(), columns: columns.collect() }
    }

    pub fn remove(&mut self, columns: &[ColumnId]) {
        columns.iter().for_each(|column| _ = self.columns.remove(column));
    }

    pub fn select(&self, rows: &[u32]) -> Table {
        if rows.is_empty() {
            return Table::default();
        }
        let columns = self.columns.iter().map(|(column, cells)| (*column, gather(cells, rows)));
        Table { tags: Rc::new(rows.iter().map(|row| self.tag(*row)).collect()), columns: columns.collect() }
    }

    /// The rows of each distinct combination of `columns`, in the order of their first rows.
    pub fn partition(&self, columns: &[ColumnId]) -> Vec<Vec<u32>> {
        let keys: Vec<_> = columns.iter().map(|column| self.cells(*column)).collect();
        index(&keys, self.rows()).into_values().collect()
    }
}

pub fn at(cells: &[Value], row: u32) -> &Value {
    cells.get(row as usize).unwrap_or(&Value::Null)
}

pub fn gather(cells: &Cells, rows: &[u32]) -> Cells {
    if rows.iter().copied().eq(0..cells.len() as u32) {
        return cells.clone();
    }
    Rc::new(rows.iter().map(|row| at(cells, *row).clone()).collect())
}

pub fn converted(cells: Cells, ty: Type) -> Cells {
    if ty == Type::Unknown || cells.iter().all(|value| value.ty().or(ty) == ty) {
        return cells;
    }
    Rc::new(cells.iter().map(|value| value.clone().convert(ty)).collect())
}

/// One row's values in some columns, without copying them.
#[derive(Clone, Copy)]
pub struct Key<'t>(pub &'t [Cells], pub u32);

impl Key<'_> {
    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.0.iter().map(|cells| at(cells, self.1))
    }
}

impl PartialEq for Key<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.values().eq(other.values())
    }
}

impl Eq for Key<'_> {}

impl Hash for Key<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.values().for_each(|value| value.hash(state));
    }
}

pub fn index(keys: &[Cells], rows: impl Iterator<Item = u32>) -> IndexMap<Key<'_>, Vec<u32>, FxBuildHasher> {
    let mut groups = IndexMap::<_, Vec<u32>, _>::default();
    rows.for_each(|row| groups.entry(Key(keys, row)).or_default().push(row));
    groups
}

/// Spreads every bit of `seed` over the result.
pub fn scramble(seed: u64) -> u64 {
    fastrand::Rng::with_seed(seed).u64(..)
}
