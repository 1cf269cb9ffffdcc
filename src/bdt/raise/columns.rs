//! The names that columns flow under. Several identities can share one, as when a source lists a field twice.

use crate::ir::names::{self, fold};
use crate::ir::{ColumnId, Name};
use compact_str::format_compact;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

#[derive(Clone, Default)]
pub struct Columns {
    /// By folded name, in the order of the node's output.
    physical: IndexMap<Name, Name, FxBuildHasher>,
    /// The index of each identity's name.
    slots: FxHashMap<ColumnId, usize>,
}

impl Columns {
    pub fn with_capacity(capacity: usize) -> Self {
        let slots = FxHashMap::with_capacity_and_hasher(capacity, FxBuildHasher);
        Columns { physical: IndexMap::with_capacity_and_hasher(capacity, FxBuildHasher), slots }
    }

    pub fn slot(&self, column: ColumnId) -> Option<usize> {
        self.slots.get(&column).copied()
    }

    pub fn get(&self, column: ColumnId) -> Option<Name> {
        self.slot(column).map(|slot| self.physical[slot].clone())
    }

    /// Empty only behind a node that has been refused.
    pub fn name(&self, column: ColumnId) -> Name {
        self.get(column).unwrap_or_default()
    }

    pub fn names(&self) -> impl ExactSizeIterator<Item = &Name> {
        self.physical.values()
    }

    pub fn slot_named(&self, name: &str) -> Option<usize> {
        self.physical.get_index_of(&fold(name))
    }

    /// Puts `column` under exactly `name`, and says whether that name is new.
    pub fn share(&mut self, column: ColumnId, name: &str) -> bool {
        let known = self.physical.len();
        let entry = self.physical.entry(fold(name));
        self.slots.insert(column, entry.index());
        entry.or_insert_with(|| name.into());
        self.physical.len() > known
    }

    /// `wanted`, numbered if that is taken.
    pub fn free(&self, wanted: &str) -> Name {
        let is_plain = !wanted.is_empty() && wanted.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let stem = if is_plain { wanted.into() } else { names::legal(wanted) };
        let mut candidates =
            std::iter::once(stem.clone()).chain((2..).map(|number| format_compact!("{stem}_{number}")));
        candidates.find(|name| self.slot_named(name).is_none()).unwrap_or_default()
    }

    /// Gives `column` a name of its own.
    pub fn add(&mut self, column: ColumnId, wanted: &str) -> Name {
        let name = self.free(wanted);
        self.share(column, &name);
        name
    }

    /// Returns the old name. The new one must be free.
    pub fn rename(&mut self, slot: usize, name: &str) -> Name {
        let _ = self.physical.replace_index(slot, fold(name));
        std::mem::replace(&mut self.physical[slot], name.into())
    }

    /// Forgets `columns`, and returns the names that no identity has any more.
    pub fn remove(&mut self, columns: &[ColumnId]) -> Vec<Name> {
        columns.iter().for_each(|column| _ = self.slots.remove(column));
        let mut moved = vec![None; self.physical.len()];
        self.slots.values().for_each(|slot| moved[*slot] = Some(0));
        let (mut dropped, mut at) = (Vec::new(), 0);
        self.physical.retain(|_, name| {
            moved[at] = moved[at].map(|_| at - dropped.len());
            dropped.extend(moved[at].is_none().then(|| name.clone()));
            at += 1;
            moved[at - 1].is_some()
        });
        self.slots.values_mut().for_each(|slot| *slot = moved[*slot].unwrap_or_default());
        dropped
    }

    /// In the order of their names.
    pub fn identities(&self) -> impl Iterator<Item = ColumnId> {
        let mut slots: Vec<_> = self.slots.iter().map(|(column, slot)| (*slot, *column)).collect();
        slots.sort_unstable();
        slots.into_iter().map(|(_, column)| column)
    }
}
