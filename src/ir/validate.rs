//! The check that stands between the passes and a writer.

use super::flow::Flow;
use super::{ColumnId, Op, Pipeline, Role};
use crate::finding::{Code, Findings};
use rustc_hash::FxHashSet;
use std::rc::Rc;

/// A pipeline in which every node leads to a sink and reads only columns that its inputs put out.
pub struct Valid<'p>(&'p Pipeline);

impl std::ops::Deref for Valid<'_> {
    type Target = Pipeline;

    fn deref(&self) -> &Pipeline {
        self.0
    }
}

pub type Columns = FxHashSet<ColumnId>;

pub fn validate<'p>(pipeline: &'p Pipeline, findings: &mut Findings) -> Option<Valid<'p>> {
    let mut flow = Flow::<Columns>::new(pipeline.readers());
    let mut is_valid = pipeline.sinks().next().is_some();
    if !is_valid {
        findings.add(Code::NoOutput, pipeline.span, "the definition writes nothing");
    }
    let behind_opaque = pipeline.downstream_of(|node| matches!(node.op, Op::Opaque(_)));
    for (id, node) in pipeline.nodes.iter().enumerate() {
        let mut absent = Vec::new();
        let output = step(&node.op, flow.take_all(&node.inputs), &mut absent);
        flow.put(id, output);
        let is_excused = |column: &&ColumnId| behind_opaque[id] && pipeline.symbols[**column].role == Role::Phantom;
        if let Some(column) = absent.iter().find(|column| !is_excused(column)) {
            findings.enter(&node.origin.id);
            let message = format!("`{}` does not reach `{}`", pipeline.symbols[*column].name, node.origin.id);
            findings.add(Code::UnknownField, node.origin.span, message);
            is_valid = false;
        }
    }
    findings.leave();
    is_valid.then_some(Valid(pipeline))
}

/// The columns that `op` puts out. Those that it reads and its inputs lack go to `absent`.
pub fn step(op: &Op, mut inputs: Vec<Rc<Columns>>, absent: &mut Vec<ColumnId>) -> Rc<Columns> {
    let mut need = |input: Option<&Rc<Columns>>, column: ColumnId| {
        absent.extend(input.is_none_or(|input| !input.contains(&column)).then_some(column));
    };
    match op {
        Op::Join(join) => {
            join.keys.iter().for_each(|pair| (0..2).for_each(|side| need(inputs.get(side), pair[side])));
            join.picks.iter().for_each(|pick| need(inputs.get(pick.side), pick.from));
            Rc::new(join.picks.iter().map(|pick| pick.column).collect())
        }
        Op::Union(columns) => {
            let members = columns.iter().flat_map(|merged| merged.from.iter().enumerate());
            members.for_each(|(side, from)| from.iter().for_each(|from| need(inputs.get(side), *from)));
            Rc::new(columns.iter().map(|merged| merged.column).collect())
        }
        Op::Opaque(opaque) => {
            Rc::new(inputs.iter().flat_map(|input| input.iter()).chain(&opaque.added).copied().collect())
        }
        _ => {
            let mut columns = inputs.pop().unwrap_or_default();
            op.deciding_columns().into_iter().for_each(|column| need(Some(&columns), column));
            op.lineage(|made, from| {
                from.iter().for_each(|column| need(Some(&columns), *column));
                Rc::make_mut(&mut columns).insert(made);
            });
            match op {
                Op::Drop(dropped) => dropped.iter().for_each(|column| _ = Rc::make_mut(&mut columns).remove(column)),
                Op::Aggregate(aggregate) => {
                    columns = Rc::new(
                        aggregate.groups.iter().copied().chain(aggregate.measures.iter().map(|m| m.column)).collect(),
                    );
                }
                _ => {}
            }
            columns
        }
    }
}
