//! Computes the rows of a typed pipeline, with exact decimals and a fixed clock.

mod combine;
mod expr;
pub mod functions;
mod group;
mod hierarchy;
pub mod table;

use crate::ir::flow::Flow;
use crate::ir::*;
pub use expr::without_ids;
use group::Frames;
use jiff::civil::DateTime;
use rust_decimal::RoundingStrategy;
use rustc_hash::FxHashMap;
use std::cell::{Cell, RefCell};
use std::hash::BuildHasher;
use std::rc::Rc;
use table::{Table, scramble};

pub struct Evaluator<'p> {
    pipeline: &'p Pipeline,
    now: DateTime,
    /// By variable.
    variables: Vec<Value>,
    /// The most rows that one node may put out.
    limit: usize,
    ids: Cell<u64>,
    /// The values of the current formula's window calls.
    windows: RefCell<FxHashMap<*const Expr, Vec<Value>>>,
}

/// The node that would put out more rows than the limit.
#[derive(Debug)]
pub struct Overflow(pub NodeId);

/// For each node, what only an org can compute in it or before it.
pub fn obstacles(pipeline: &Pipeline) -> Vec<Option<Name>> {
    let mut obstacles: Vec<Option<Name>> = Vec::with_capacity(pipeline.nodes.len());
    for node in &pipeline.nodes {
        let mut what = match &node.op {
            Op::Opaque(opaque) => Some(opaque.kind.describe()),
            Op::Hierarchy(tree) if tree.percentage.is_some() => Some("a rollup by percentage".into()),
            Op::Sink(sink) => sink.foreign.as_ref().map(|(what, _)| what.clone()),
            _ => None,
        };
        node.op.exprs().for_each(|expr| {
            expr.walk(&mut |part| {
                if let Expr::Foreign(foreign) = part {
                    what.get_or_insert_with(|| foreign.what.clone());
                }
            });
        });
        let own = what.map(|what| compact_str::format_compact!("{what} in `{}`", node.origin.id));
        obstacles.push(node.inputs.iter().find_map(|input| obstacles[*input].clone()).or(own));
    }
    obstacles
}

impl<'p> Evaluator<'p> {
    pub fn new(pipeline: &'p Pipeline, now: DateTime, variables: Vec<Value>, limit: usize) -> Self {
        Evaluator { pipeline, now, variables, limit, ids: Cell::new(0), windows: RefCell::default() }
    }

    /// Hands the rows of each node that `is_wanted` accepts to `visit`, in order. A sink's rows are its input's.
    /// A column may be gone after the node under which `last_uses` lists it.
    pub fn run(
        &self,
        is_wanted: impl Fn(NodeId) -> bool,
        last_uses: &[Vec<ColumnId>],
        load: impl Fn(NodeId, &Source) -> Table,
        mut visit: impl FnMut(NodeId, &Table),
    ) -> Result<(), Overflow> {
        let mut flow = Flow::<Table>::new(self.pipeline.readers());
        for (id, node) in self.pipeline.nodes.iter().enumerate().filter(|(id, _)| is_wanted(*id)) {
            let mut table = match &node.op {
                Op::Source(source) => Rc::new(load(id, source)),
                op => self.operator(op, flow.take_all(&node.inputs)).ok_or(Overflow(id))?,
            };
            visit(id, &table);
            if let Some(table) = Rc::get_mut(&mut table) {
                table.remove(&last_uses[id]);
            }
            flow.put(id, table);
        }
        Ok(())
    }

    fn operator(&self, op: &Op, mut inputs: Vec<Rc<Table>>) -> Option<Rc<Table>> {
        let symbols = &self.pipeline.symbols;
        let table = match op {
            Op::Join(join) => combine::join(join, [&inputs[0], &inputs[1]], symbols, self.limit)?,
            Op::Union(_) if inputs.iter().map(|input| input.len()).sum::<usize>() > self.limit => return None,
            Op::Union(columns) => combine::union(columns, &inputs, symbols),
            Op::Aggregate(aggregate) => group::aggregate(aggregate, &inputs[0]),
            Op::Source(_) | Op::Opaque(_) => Table::default(),
            _ if inputs[0].is_empty() || op.does_nothing() => return inputs.pop(),
            Op::Sink(_) => return inputs.pop(),
            Op::Filter(condition) => {
                let kept: Vec<_> = inputs[0].rows().filter(|row| self.holds(condition, &inputs[0], *row)).collect();
                if kept.len() == inputs[0].len() {
                    return inputs.pop();
                }
                inputs[0].select(&kept)
            }
            Op::Drop(columns) => {
                let mut table = Rc::unwrap_or_clone(inputs.pop()?);
                table.remove(columns);
                table
            }
            Op::Compute(compute) => self.compute(compute, Rc::unwrap_or_clone(inputs.pop()?))?,
            Op::Hierarchy(tree) => hierarchy::hierarchy(tree, Rc::unwrap_or_clone(inputs.pop()?), self.limit)?,
        };
        Some(Rc::new(table))
    }

    fn values(&self, expr: &Expr, table: &Table) -> Vec<Value> {
        table.rows().map(|row| self.value(expr, table, row)).collect()
    }

    fn compute(&self, compute: &Compute, mut table: Table) -> Option<Table> {
        for Formula { column, expr, .. } in &compute.formulas {
            let mut values = match (&compute.window, expr.operand_of(Function::Explode)) {
                (Some(window), list) if expr.has_window() => self.over(window, list.unwrap_or(expr), &table),
                (_, list) => self.values(list.unwrap_or(expr), &table),
            };
            if expr.multiplies_rows() {
                (table, values) = self.explode(&table, &values)?;
            }
            let declared = &self.pipeline.symbols[*column];
            let scale = declared.scale.map(u32::from);
            for value in &mut values {
                *value = std::mem::take(value).convert(declared.ty);
                if let (Value::Number(number), Some(scale)) = (value, scale) {
                    *number = number.round_dp_with_strategy(scale, RoundingStrategy::MidpointAwayFromZero);
                    number.rescale(scale);
                }
            }
            table.columns.insert(*column, Rc::new(values));
        }
        Some(table)
    }

    /// Computes each window call for all rows, and then the formula around them.
    fn over(&self, window: &Window, expr: &Expr, table: &Table) -> Vec<Value> {
        let (frames, mut results) = (Frames::new(window, table), FxHashMap::default());
        expr.walk(&mut |call| {
            if let Some(function) = call.function().filter(|function| function.is_window()) {
                let argument = call.args().first().map(|argument| self.values(argument, table)).unwrap_or_default();
                results.insert(std::ptr::from_ref(call), frames.apply(function, &argument));
            }
        });
        self.windows.replace(results);
        self.values(expr, table)
    }

    fn explode(&self, table: &Table, lists: &[Value]) -> Option<(Table, Vec<Value>)> {
        let (mut rows, mut items) = (Vec::new(), Vec::new());
        for (row, list) in table.rows().zip(lists) {
            match list {
                Value::Null => {}
                Value::List(list) if list.len() > functions::MOST_ITEMS => return None,
                Value::List(list) => items.extend_from_slice(list),
                single => items.push(single.clone()),
            }
            rows.resize(Some(items.len()).filter(|count| *count <= self.limit)?, row);
        }
        let mut table = table.select(&rows);
        for (tag, item) in Rc::make_mut(&mut table.tags).iter_mut().zip(&items) {
            *tag = tag.wrapping_add(scramble(rustc_hash::FxBuildHasher.hash_one(item)) >> 32);
        }
        Some((table, items))
    }
}
