//! Which columns an operator reads and makes, and what follows for a whole pipeline.

use super::*;

impl Op {
    /// Calls `visit` with each column that the operator makes, and those that it is made from.
    pub fn lineage(&self, mut visit: impl FnMut(ColumnId, &[ColumnId])) {
        match self {
            Op::Source(source) => source.fields.iter().for_each(|field| visit(field.column, &[])),
            Op::Compute(compute) => {
                for formula in &compute.formulas {
                    let mut from = formula.expr.columns();
                    if let Some(window) = &compute.window {
                        from.extend(window.partition.iter().chain(window.order.iter().map(|(column, _)| column)));
                    }
                    visit(formula.column, &from);
                }
            }
            Op::Aggregate(aggregate) => aggregate.measures.iter().for_each(|m| visit(m.column, m.of.as_slice())),
            Op::Join(join) => join.picks.iter().filter(|p| p.column != p.from).for_each(|p| visit(p.column, &[p.from])),
            Op::Union(columns) => {
                columns.iter().for_each(|m| visit(m.column, &m.from.iter().flatten().copied().collect::<Vec<_>>()));
            }
            Op::Hierarchy(tree) => {
                let made =
                    tree.path.iter().map(|path| (*path, None)).chain(tree.rollups.iter().map(|m| (m.column, m.of)));
                for (column, of) in made {
                    visit(
                        column,
                        &[tree.id, tree.parent].into_iter().chain(of).chain(tree.percentage).collect::<Vec<_>>(),
                    );
                }
            }
            Op::Opaque(opaque) => opaque.added.iter().for_each(|column| visit(*column, &[])),
            Op::Filter(_) | Op::Drop(_) | Op::Sink(_) => {}
        }
    }

    /// The columns that decide which rows the operator puts out, or that leave the pipeline through it.
    pub fn deciding_columns(&self) -> Vec<ColumnId> {
        match self {
            Op::Filter(condition) => condition.columns(),
            Op::Compute(_) => self.exprs().filter(|expr| expr.multiplies_rows()).flat_map(Expr::columns).collect(),
            Op::Aggregate(aggregate) => aggregate.groups.clone(),
            Op::Join(join) => join.keys.concat(),
            Op::Sink(sink) => sink.fields.iter().map(|mapping| mapping.column).collect(),
            Op::Opaque(opaque) => opaque.inputs.iter().flatten().map(|(_, column)| *column).collect(),
            Op::Source(_) | Op::Union(_) | Op::Drop(_) | Op::Hierarchy(_) => Vec::new(),
        }
    }

    /// Calls `visit` with every mention of a column, made here or read.
    pub fn columns_mut(&mut self, visit: &mut impl FnMut(&mut ColumnId)) {
        self.exprs_mut().for_each(|expr| expr.columns_mut(visit));
        fn measured(measures: &mut [Measure]) -> impl Iterator<Item = &mut ColumnId> {
            measures.iter_mut().flat_map(|measure| measure.of.iter_mut().chain([&mut measure.column]))
        }
        match self {
            Op::Source(source) => source.fields.iter_mut().for_each(|field| visit(&mut field.column)),
            Op::Filter(_) => {}
            Op::Compute(compute) => {
                compute.formulas.iter_mut().for_each(|formula| visit(&mut formula.column));
                if let Some(Window { partition, order }) = &mut compute.window {
                    partition.iter_mut().chain(order.iter_mut().map(|(column, _)| column)).for_each(visit);
                }
            }
            Op::Aggregate(Aggregate { groups, measures }) => {
                groups.iter_mut().chain(measured(measures)).for_each(visit)
            }
            Op::Join(Join { keys, picks, .. }) => {
                let picked = picks.iter_mut().flat_map(|pick| [&mut pick.from, &mut pick.column]);
                keys.iter_mut().flatten().chain(picked).for_each(visit);
            }
            Op::Union(columns) => {
                columns.iter_mut().flat_map(|m| m.from.iter_mut().flatten().chain([&mut m.column])).for_each(visit);
            }
            Op::Drop(columns) => columns.iter_mut().for_each(visit),
            Op::Hierarchy(Hierarchy { id, parent, path, rollups, percentage, .. }) => {
                [id, parent].into_iter().chain(path).chain(percentage).chain(measured(rollups)).for_each(visit);
            }
            Op::Sink(sink) => sink.fields.iter_mut().for_each(|mapping| visit(&mut mapping.column)),
            Op::Opaque(opaque) => {
                opaque.inputs.iter_mut().flatten().map(|(_, column)| column).chain(&mut opaque.added).for_each(visit);
            }
        }
    }

    /// Stops making or passing on the columns that `gone` accepts. Nothing that is left may read them.
    pub fn remove_columns(&mut self, gone: impl Fn(ColumnId) -> bool) {
        match self {
            Op::Source(source) => source.fields.retain(|field| !gone(field.column)),
            Op::Compute(compute) => compute.formulas.retain(|formula| !gone(formula.column)),
            Op::Aggregate(aggregate) => aggregate.measures.retain(|measure| !gone(measure.column)),
            Op::Join(join) => join.picks.retain(|pick| !gone(pick.column)),
            Op::Union(columns) => columns.retain(|merged| !gone(merged.column)),
            Op::Drop(columns) => columns.retain(|column| !gone(*column)),
            Op::Hierarchy(tree) => {
                tree.path.take_if(|path| gone(*path));
                tree.rollups.retain(|measure| !gone(measure.column));
            }
            Op::Filter(_) | Op::Sink(_) | Op::Opaque(_) => {}
        }
    }

    /// Whether the output is the input, unchanged.
    pub fn does_nothing(&self) -> bool {
        match self {
            Op::Compute(compute) => compute.formulas.is_empty(),
            Op::Drop(columns) => columns.is_empty(),
            Op::Hierarchy(tree) => tree.path.is_none() && tree.rollups.is_empty(),
            _ => false,
        }
    }
}

impl Pipeline {
    /// For each column, whether it is one of `seeds` or its values are copied into one.
    pub fn carriers(&self, seeds: impl IntoIterator<Item = ColumnId>) -> Vec<bool> {
        fn copied(expr: &Expr, marked: &mut [bool]) {
            expr.column().into_iter().for_each(|column| marked[column.0 as usize] = true);
            expr.choices().for_each(|choice| copied(choice, marked));
        }
        let mut marked = vec![false; self.symbols.columns.len()];
        seeds.into_iter().for_each(|seed| marked[seed.0 as usize] = true);
        for node in self.nodes.iter().rev() {
            let mut copy = |made: ColumnId, from: &[ColumnId]| {
                from.iter().for_each(|from| marked[from.0 as usize] |= marked[made.0 as usize])
            };
            match &node.op {
                Op::Join(_) | Op::Union(_) => node.op.lineage(copy),
                Op::Aggregate(aggregate) => {
                    let extremes =
                        aggregate.measures.iter().filter(|m| matches!(m.function, Reducer::Min | Reducer::Max));
                    extremes.for_each(|measure| copy(measure.column, measure.of.as_slice()));
                }
                Op::Compute(compute) => {
                    for formula in compute.formulas.iter().rev() {
                        if marked[formula.column.0 as usize] {
                            copied(&formula.expr, &mut marked);
                        }
                    }
                }
                _ => {}
            }
        }
        marked
    }

    /// For each column, whether its values are copied into an output.
    pub fn written_columns(&self) -> Vec<bool> {
        self.carriers(self.sinks().flat_map(|(_, sink)| &sink.fields).map(|mapping| mapping.column))
    }

    /// Removes those of `candidates`, and of the columns made from them, that no output depends on.
    pub fn remove_unused(&mut self, candidates: impl IntoIterator<Item = ColumnId>) {
        let live = self.live_columns();
        let mut gone = vec![false; live.len()];
        candidates.into_iter().for_each(|column| gone[column.0 as usize] = !live[column.0 as usize]);
        for node in &mut self.nodes {
            node.op.lineage(|made, from| gone[made.0 as usize] |= from.iter().any(|from| gone[from.0 as usize]));
            node.op.remove_columns(|column| gone[column.0 as usize]);
        }
    }

    /// For each node, the columns that it reads or makes and no later node does.
    pub fn last_uses(&self) -> Vec<Vec<ColumnId>> {
        let mut is_used_later = vec![false; self.symbols.columns.len()];
        let mut last_uses = vec![Vec::new(); self.nodes.len()];
        for (node, columns) in self.nodes.iter().zip(&mut last_uses).rev() {
            node.op.clone().columns_mut(&mut |column| {
                if !std::mem::replace(&mut is_used_later[column.0 as usize], true) {
                    columns.push(*column);
                }
            });
        }
        last_uses
    }

    /// For each column, whether any output depends on it.
    pub fn live_columns(&self) -> Vec<bool> {
        let mut live = vec![false; self.symbols.columns.len()];
        for node in self.nodes.iter().rev() {
            node.op.deciding_columns().into_iter().for_each(|column| live[column.0 as usize] = true);
            if let Op::Compute(compute) = &node.op {
                compute
                    .formulas
                    .iter()
                    .filter(|f| f.expr.multiplies_rows())
                    .for_each(|f| live[f.column.0 as usize] = true);
            }
            let mut made = Vec::new();
            node.op.lineage(|column, from| made.extend(from.iter().map(|from| (column, *from))));
            for (column, from) in made.into_iter().rev() {
                live[from.0 as usize] |= live[column.0 as usize];
            }
        }
        live
    }
}
