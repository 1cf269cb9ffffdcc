//! The names that columns flow under. Several identities can share one, as when a source lists a field twice.

use crate::ir::ColumnId;
use crate::ir::names::{self, Caseless};
use bumpalo::Bump;
use compact_str::format_compact;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

#[derive(Clone, Default)]
pub struct Columns<'p> {
    /// In the order of the node's output.
    physical: IndexSet<Caseless<&'p str>, FxBuildHasher>,
    /// The index of each identity's name.
    slots: FxHashMap<ColumnId, usize>,
}

impl<'p> Columns<'p> {
    pub fn with_capacity(capacity: usize) -> Self {
        let slots = FxHashMap::with_capacity_and_hasher(capacity, FxBuildHasher);
        Columns { physical: IndexSet::with_capacity_and_hasher(capacity, FxBuildHasher), slots }
    }

    pub fn slot(&self, column: ColumnId) -> Option<usize> {
        self.slots.get(&column).copied()
    }

    pub fn get(&self, column: ColumnId) -> Option<&'p str> {
        self.slot(column).map(|slot| self.physical[slot].0)
    }

    /// Empty only behind a node that has been refused.
    pub fn name(&self, column: ColumnId) -> &'p str {
        self.get(column).unwrap_or_default()
    }

    pub fn names(&self) -> impl ExactSizeIterator<Item = &'p str> {
        self.physical.iter().map(|name| name.0)
    }

    pub fn slot_named(&self, name: &str) -> Option<usize> {
        self.physical.get_index_of(&Caseless(name))
    }

    /// Puts `column` under exactly `name`, and says whether that name is new.
    pub fn share(&mut self, column: ColumnId, name: &'p str) -> bool {
        let (slot, is_new) = self.physical.insert_full(Caseless(name));
        self.slots.insert(column, slot);
        is_new
    }

    /// `wanted`, numbered if that is taken.
    pub fn free(&self, wanted: &'p str, arena: &'p Bump) -> &'p str {
        let is_usable = !wanted.is_empty() && names::is_plain(wanted);
        let stem = if is_usable { wanted } else { arena.alloc_str(&names::legal(wanted)) };
        if self.slot_named(stem).is_none() {
            return stem;
        }
        let mut numbered = (2..).map(|number| format_compact!("{stem}_{number}"));
        arena.alloc_str(&numbered.find(|name| self.slot_named(name).is_none()).unwrap_or_default())
    }

    /// Gives `column` a name of its own.
    pub fn add(&mut self, column: ColumnId, wanted: &'p str, arena: &'p Bump) -> &'p str {
        let name = self.free(wanted, arena);
        self.share(column, name);
        name
    }

    /// Returns the old name. The new one must be free.
    pub fn rename(&mut self, slot: usize, name: &'p str) -> &'p str {
        self.physical.replace_index(slot, Caseless(name)).map_or(name, |old| old.0)
    }

    /// Forgets `columns`, and returns the names that no identity has any more.
    pub fn remove(&mut self, columns: &[ColumnId]) -> Vec<&'p str> {
        columns.iter().for_each(|column| _ = self.slots.remove(column));
        let mut moved = vec![None; self.physical.len()];
        self.slots.values().for_each(|slot| moved[*slot] = Some(0));
        let (mut dropped, mut at) = (Vec::new(), 0);
        self.physical.retain(|name| {
            moved[at] = moved[at].map(|_| at - dropped.len());
            dropped.extend(moved[at].is_none().then_some(name.0));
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
