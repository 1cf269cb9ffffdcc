//! Moves each multi-value formula into the formulas that use it, since a BDT formula cannot put one out.

use crate::ir::{ColumnId, Expr, Op, Pipeline, Type};
use rustc_hash::FxHashMap;

pub fn inline_arrays(pipeline: &mut Pipeline) {
    if pipeline.symbols.columns.iter().all(|column| column.ty != Type::MultiValue) {
        return;
    }
    // Each array's formula, and for each node the run of row-wise nodes that it ends: a formula's inputs last that long.
    let mut arrays = FxHashMap::<ColumnId, (Expr, usize)>::default();
    let mut runs = Vec::with_capacity(pipeline.nodes.len());
    for (id, node) in pipeline.nodes.iter_mut().enumerate() {
        let run = if matches!(node.op, Op::Compute(_) | Op::Filter(_)) { runs[node.inputs[0]] } else { id };
        runs.push(run);
        let Op::Compute(compute) = &mut node.op else { continue };
        for formula in &mut compute.formulas {
            formula.expr.walk_mut(&mut |expr| {
                if let Some((array, _)) =
                    expr.column().and_then(|column| arrays.get(&column)).filter(|(_, made_in)| *made_in == run)
                {
                    *expr = array.clone();
                }
            });
            let is_plain = formula.expr.function() == Some(crate::ir::Function::Sequence) && !formula.expr.has_window();
            if is_plain {
                arrays.insert(formula.column, (formula.expr.clone(), run));
            }
        }
    }
    pipeline.remove_unused(arrays.keys().copied());
}
