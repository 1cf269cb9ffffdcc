//! Folds operators that one DPE node can hold, so that the result looks built by hand.

use crate::formula::{Dialect, Raiser};
use crate::ir::*;
use rustc_hash::FxHashSet;

/// Removes unused columns that the user never saw, or whose formulas a DPE cannot say.
pub fn remove_unwritable(pipeline: &mut Pipeline) {
    let (symbols, live) = (&pipeline.symbols, pipeline.live_columns());
    let mut candidates = Vec::new();
    for node in &pipeline.nodes {
        let Op::Compute(compute) = &node.op else { continue };
        for formula in compute.formulas.iter().filter(|formula| !live[formula.column.0 as usize]) {
            let is_refused =
                || Raiser::new(Dialect::Dpe, symbols, &|_| Some(Name::default())).text(&formula.expr).is_err();
            candidates.extend((symbols[formula.column].role == Role::Helper || is_refused()).then_some(formula.column));
        }
    }
    pipeline.remove_unused(candidates);
}

/// Takes out the copies and slices that a writer put before an append to line up its names. They are made afresh where
/// they are still needed, and would otherwise pile up over round trips.
pub fn remove_alignment(pipeline: &mut Pipeline) {
    let readers = pipeline.readers();
    let Pipeline { nodes, symbols, .. } = pipeline;
    for id in 0..nodes.len() {
        let (before, [Node { op: Op::Union(columns), inputs, origin }, ..]) = nodes.split_at_mut(id) else { continue };
        for (side, input) in inputs.iter_mut().enumerate() {
            let is_own = |node: &Node| {
                node.origin
                    .name
                    .strip_prefix(&*origin.name)
                    .is_some_and(|part| part.starts_with("_Names") || part.starts_with("_Drop"))
            };
            let is_copy = |formula: &Formula| {
                formula.expr.column().is_some_and(|from| {
                    let (from, copy) = (&symbols[from], &symbols[formula.column]);
                    from.ty.or(copy.ty) == copy.ty
                        && copy.scale.is_none_or(|scale| from.scale.is_some_and(|own| own <= scale))
                })
            };
            while readers[*input] == 1 && is_own(&before[*input]) {
                match &before[*input].op {
                    Op::Compute(compute) if compute.formulas.iter().all(is_copy) => {
                        let members = columns.iter_mut().filter_map(|merged| merged.from[side].as_mut());
                        for member in members {
                            let copy = compute.formulas.iter().find(|formula| formula.column == *member);
                            *member = copy.and_then(|copy| copy.expr.column()).unwrap_or(*member);
                        }
                    }
                    Op::Drop(_) => {}
                    _ => break,
                }
                *input = before[*input].inputs[0];
            }
        }
    }
    pipeline.prune(|_| true);
}

/// A null that only fills a gap in an append goes, since a DPE append fills gaps itself.
pub fn remove_fillers(pipeline: &mut Pipeline) {
    let Pipeline { nodes, symbols, .. } = pipeline;
    let mut mentions = vec![0u32; symbols.columns.len()];
    nodes.iter_mut().for_each(|node| node.op.columns_mut(&mut |column| mentions[column.0 as usize] += 1));
    let (mut nulls, mut fillers) = (FxHashSet::default(), FxHashSet::default());
    for node in nodes.iter_mut() {
        match &mut node.op {
            Op::Compute(compute) => {
                nulls.extend(compute.formulas.iter().filter(|f| f.expr == Expr::NULL).map(|f| f.column))
            }
            Op::Union(columns) => {
                for Merged { column, from } in columns {
                    let is_filler = |member: &ColumnId| nulls.contains(member) && mentions[member.0 as usize] == 2;
                    if from
                        .iter()
                        .flatten()
                        .any(|member| !is_filler(member) && symbols[*member].ty == symbols[*column].ty)
                    {
                        fillers.extend(from.iter_mut().filter_map(|member| member.take_if(|member| is_filler(member))));
                    }
                }
            }
            _ => {}
        }
    }
    nodes.iter_mut().for_each(|node| node.op.remove_columns(|column| fillers.contains(&column)));
}

/// Removes operators that do nothing, and slices of a node's own that its readers make needless.
pub fn remove_idle(pipeline: &mut Pipeline) {
    let mut passes_on_all = vec![false; pipeline.nodes.len()];
    for node in pipeline.nodes.iter().filter(|node| !matches!(node.op, Op::Join(_) | Op::Aggregate(_) | Op::Sink(_))) {
        node.inputs.iter().for_each(|input| passes_on_all[*input] = true);
    }
    pipeline.rewrite(|pipeline, id, node| {
        let is_own = || !node.origin.part.is_empty() || pipeline.nodes[node.inputs[0]].origin.is_same_box(&node.origin);
        let is_needless = matches!(node.op, Op::Drop(_)) && !passes_on_all[id] && is_own();
        if node.op.does_nothing() || is_needless { node.inputs[0] } else { pipeline.keep(node) }
    });
}

/// An append whose first input is another append takes over that one's inputs.
pub fn merge_appends(pipeline: &mut Pipeline) {
    let readers = pipeline.readers();
    for id in 0..pipeline.nodes.len() {
        let (before, after) = pipeline.nodes.split_at_mut(id);
        let Node { op: Op::Union(outer), inputs, .. } = &mut after[0] else { continue };
        let Node { op: Op::Union(inner), inputs: first_inputs, .. } = &mut before[inputs[0]] else { continue };
        let symbols = &pipeline.symbols;
        let keeps_types =
            outer.iter().all(|one| one.from[0].is_none_or(|from| symbols[from].ty == symbols[one.column].ty));
        let distinct: FxHashSet<_> = outer.iter().filter_map(|one| one.from[0]).collect();
        if readers[inputs[0]] != 1
            || !keeps_types
            || distinct.len() != outer.iter().filter(|one| one.from[0].is_some()).count()
        {
            continue;
        }
        let mut members: rustc_hash::FxHashMap<_, _> = inner.drain(..).map(|one| (one.column, one.from)).collect();
        for one in outer {
            let mut from =
                one.from[0].and_then(|from| members.remove(&from)).unwrap_or_else(|| vec![None; first_inputs.len()]);
            from.extend(&one.from[1..]);
            one.from = from;
        }
        first_inputs.extend(&inputs[1..]);
        *inputs = std::mem::take(first_inputs);
    }
    pipeline.prune(|_| true);
}

/// Regroups the formulas and slices of each box: independent formulas share a node, and the slices come last as one.
pub fn group_formulas(pipeline: &mut Pipeline) {
    let (readers, was_dpe) = (pipeline.readers(), pipeline.format == Format::Dpe);
    let is_row_wise = |node: &Node| matches!(node.op, Op::Compute(_) | Op::Drop(_));
    let mut continues = vec![false; readers.len()];
    for node in pipeline.nodes.iter().filter(|node| is_row_wise(node)) {
        let input = &pipeline.nodes[node.inputs[0]];
        continues[node.inputs[0]] =
            readers[node.inputs[0]] == 1 && is_row_wise(input) && input.origin.is_same_box(&node.origin);
    }
    // For the last node of each unfinished run: the columns that it makes, if it takes more, and those to drop.
    let mut runs = rustc_hash::FxHashMap::<NodeId, (FxHashSet<ColumnId>, Vec<ColumnId>)>::default();
    let old_inputs: Vec<_> = pipeline.nodes.iter().map(|node| node.inputs.first().copied()).collect();
    pipeline.rewrite(|pipeline, id, node| {
        if !is_row_wise(&node) {
            return pipeline.keep(node);
        }
        let (mut made, mut dropped) = old_inputs[id].and_then(|input| runs.remove(&input)).unwrap_or_default();
        let mut last = node.inputs[0];
        match node.op {
            Op::Drop(columns) => dropped.extend(columns),
            Op::Compute(Compute { formulas, window }) => {
                for formula in formulas {
                    let window = window.clone().filter(|_| formula.expr.has_window());
                    let (column, is_alone) = (formula.column, formula.expr.multiplies_rows());
                    let is_independent = !made.is_empty()
                        && !is_alone
                        && (was_dpe || !formula.expr.columns().iter().any(|read| made.contains(read)));
                    match &mut pipeline.nodes[last].op {
                        Op::Compute(open) if is_independent && open.window == window => open.formulas.push(formula),
                        _ => {
                            made.clear();
                            last = pipeline.push(
                                Op::Compute(Compute { formulas: vec![formula], window }),
                                vec![last],
                                node.origin.clone(),
                            );
                        }
                    }
                    made.extend((!is_alone).then_some(column));
                }
            }
            _ => {}
        }
        if continues[id] {
            runs.insert(id, (made, dropped));
        } else if !dropped.is_empty() {
            last = pipeline.push(Op::Drop(dropped), vec![last], node.origin);
        }
        last
    });
}
