//! The output fields that a node's rows, or a column, bear on.

use crate::ir::{ColumnId, NodeId, Op, Pipeline};
use std::collections::BTreeSet;

/// A graph whose vertices are the nodes, then the columns, and then the output fields.
pub struct Reach<'p> {
    pipeline: &'p Pipeline,
    edges: Vec<Vec<u32>>,
    /// The sink and the index of each output field.
    fields: Vec<(NodeId, usize)>,
}

impl<'p> Reach<'p> {
    pub fn new(pipeline: &'p Pipeline) -> Self {
        let vertex = |column: &ColumnId| pipeline.nodes.len() + column.0 as usize;
        let (mut edges, mut fields) =
            (vec![Vec::new(); pipeline.nodes.len() + pipeline.symbols.columns.len()], Vec::new());
        for (id, node) in pipeline.nodes.iter().enumerate() {
            node.inputs.iter().for_each(|input| edges[*input].push(id as u32));
            node.op.lineage(|made, from| from.iter().for_each(|from| edges[vertex(from)].push(vertex(&made) as u32)));
            let Op::Sink(sink) = &node.op else {
                node.op.deciding_columns().iter().for_each(|column| edges[vertex(column)].push(id as u32));
                continue;
            };
            for (index, mapping) in sink.fields.iter().enumerate() {
                let field = (edges.len() + fields.len()) as u32;
                [id, vertex(&mapping.column)].into_iter().for_each(|from| edges[from].push(field));
                fields.push((id, index));
            }
        }
        Reach { pipeline, edges, fields }
    }

    /// Each as its sink and its index there.
    pub fn fields(&self, node: NodeId, column: Option<ColumnId>) -> BTreeSet<(NodeId, usize)> {
        let start = column.map_or(node, |column| self.pipeline.nodes.len() + column.0 as usize);
        let (mut pending, mut seen, mut reached) =
            (vec![start as u32], rustc_hash::FxHashSet::default(), BTreeSet::new());
        while let Some(at) = pending.pop() {
            match self.edges.get(at as usize) {
                Some(next) => pending.extend(next.iter().filter(|next| seen.insert(**next))),
                None => _ = reached.insert(self.fields[at as usize - self.edges.len()]),
            }
        }
        reached
    }
}
