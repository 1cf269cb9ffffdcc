//! Two small structures that keep walks over a pipeline linear.

use super::{ColumnId, NodeId};
use std::rc::Rc;

/// One state per node, handed to its readers. The last reader gets the only reference, so it can change the state in
/// place, and nothing is kept that nobody will read.
pub struct Flow<T> {
    states: Vec<Option<Rc<T>>>,
    readers: Vec<u32>,
}

impl<T: Default> Flow<T> {
    pub fn new(readers: Vec<u32>) -> Self {
        Flow { states: vec![None; readers.len()], readers }
    }

    pub fn put(&mut self, node: NodeId, state: impl Into<Rc<T>>) {
        if self.readers[node] > 0 {
            self.states[node] = Some(state.into());
        }
    }

    pub fn take(&mut self, node: NodeId) -> Rc<T> {
        self.readers[node] = self.readers[node].saturating_sub(1);
        let state = if self.readers[node] == 0 { self.states[node].take() } else { self.states[node].clone() };
        state.unwrap_or_default()
    }

    pub fn take_all(&mut self, nodes: &[NodeId]) -> Vec<Rc<T>> {
        nodes.iter().map(|node| self.take(*node)).collect()
    }

    /// Copies a state only where another reader still needs it.
    pub fn take_owned(&mut self, nodes: &[NodeId]) -> Vec<T>
    where
        T: Clone,
    {
        nodes.iter().map(|node| Rc::unwrap_or_clone(self.take(*node))).collect()
    }
}

/// Disjoint sets of columns.
pub struct Classes(Vec<usize>);

impl Classes {
    pub fn new(columns: usize) -> Self {
        Classes((0..columns).collect())
    }

    pub fn root(&mut self, column: ColumnId) -> usize {
        let mut at = column.0 as usize;
        while self.0[at] != at {
            self.0[at] = self.0[self.0[at]];
            at = self.0[at];
        }
        at
    }

    pub fn join(&mut self, a: ColumnId, b: ColumnId) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b)] = a.min(b);
    }
}
