//! One definition, made ready to run on the catalog's objects.

use super::catalog::{Catalog, Slot};
use crate::eval::table::{Cells, Table, at, converted, scramble};
use crate::eval::{self, Evaluator, Overflow};
use crate::finding::Findings;
use crate::ir::*;
use crate::org::{Org, naming};
use crate::passes;
use jiff::civil::DateTime;
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// The rows of one object, with a column per field of the catalog.
#[derive(Clone, Debug, Default)]
pub struct Rows {
    pub len: usize,
    pub fields: Vec<Cells>,
}

/// The rows of every object of the catalog.
pub type World = Vec<Rc<Rows>>;

#[derive(Clone, Copy)]
pub struct Conditions {
    pub now: DateTime,
    /// The most rows that one node may put out.
    pub limit: usize,
}

/// By node: the columns that are looked at after a run, or none if not even its rows are. Keeping all would take
/// memory for nodes times fields, and for nodes times rows.
pub type Watched = Vec<Option<Vec<ColumnId>>>;

/// The outcome of running a definition on one world.
pub struct Trace {
    /// By node: its rows, with the watched columns. A node that is not watched, or is behind an obstacle, has none.
    pub tables: Vec<Table>,
    /// About how many nodes, rows and cells were computed.
    pub work: usize,
}

/// How many cells can be copied, or terms computed, with the work that one row takes.
const CELLS_PER_ROW: usize = 6;

pub struct Side {
    /// A DPE is not converted, except that its lookup paths are joins and its variables have their values.
    pub pipeline: Pipeline,
    pub obstacles: Vec<Option<Name>>,
    pub outputs: Vec<Output>,
    pub slots: FxHashMap<ColumnId, Slot>,
    /// For each variable without a value, the field that carries it.
    pub variables: Vec<Option<Slot>>,
    /// By node: the object of a source.
    objects: Vec<Option<usize>>,
    parameters: Option<usize>,
    last_uses: Vec<Vec<ColumnId>>,
    /// By node: the size of its expressions.
    terms: Vec<usize>,
}

pub struct Output {
    pub node: NodeId,
    /// The sink as the definition has it.
    pub own: Sink,
    /// The sink as a transform would have it, with the same fields first.
    pub converted: Sink,
}

impl Side {
    pub fn new(mut pipeline: Pipeline, catalog: &Catalog, org: Org) -> Side {
        let (mut converted, ignored) = (pipeline.clone(), &mut Findings::default());
        if pipeline.format == Format::Dpe {
            passes::to_data_cloud(&mut converted, org, ignored);
        }
        passes::relationships::join_lookups(&mut pipeline, org, ignored);
        passes::inline_values(&mut pipeline, ignored);
        pipeline.remove_unused((0..pipeline.symbols.columns.len() as u32).map(ColumnId));
        let (mut slots, mut objects, mut sinks) = (FxHashMap::default(), Vec::new(), Vec::new());
        for (id, node) in pipeline.nodes.iter().enumerate() {
            objects.push(None);
            match &node.op {
                Op::Source(source) => {
                    objects[id] = catalog.object_of(source, org);
                    let slot = |field: &SourceField| {
                        Some((field.column, catalog.slot(source, objects[id], &field.name, org)?))
                    };
                    slots.extend(source.fields.iter().filter_map(slot));
                }
                Op::Sink(sink) => sinks.push((id, &**sink)),
                _ => {}
            }
        }
        let output = |((node, own), (_, converted)): ((NodeId, &Sink), (_, &Sink))| Output {
            node,
            own: own.clone(),
            converted: converted.clone(),
        };
        let outputs = sinks.into_iter().zip(converted.sinks()).map(output).collect();
        let variables = pipeline.symbols.variables.iter().map(|variable| catalog.parameter(&variable.name)).collect();
        Side {
            obstacles: eval::obstacles(&pipeline),
            last_uses: pipeline.last_uses(),
            terms: pipeline.nodes.iter().map(|node| node.op.exprs().map(Expr::size).sum()).collect(),
            pipeline,
            outputs,
            slots,
            variables,
            objects,
            parameters: catalog.parameters(),
        }
    }

    pub fn name(&self, node: NodeId) -> &Name {
        &self.pipeline.nodes[node].origin.id
    }

    pub fn evaluator(&self, world: &World, conditions: Conditions) -> Evaluator<'_> {
        let value = |(slot, variable): (&Option<Slot>, &Variable)| {
            let cells = slot.and_then(|(object, field)| world[object].fields.get(field));
            cells.map_or(Value::Null, |cells| at(cells, 0).clone().convert(variable.ty()))
        };
        let variables = self.variables.iter().zip(&self.pipeline.symbols.variables).map(value).collect();
        Evaluator::new(&self.pipeline, conditions.now, variables, conditions.limit)
    }

    /// Watches what the sinks write, and nothing else.
    pub fn watch_outputs(&self) -> Watched {
        let mut watched = vec![None; self.pipeline.nodes.len()];
        for output in &self.outputs {
            watched[output.node] = Some(output.own.fields.iter().map(|mapping| mapping.column).collect());
        }
        watched
    }

    pub fn run(&self, world: &World, conditions: Conditions, watched: &Watched) -> Result<Trace, Overflow> {
        let mut trace = Trace { tables: vec![Table::default(); watched.len()], work: 0 };
        let keep = |id: NodeId, table: &Table| {
            let copied = if matches!(self.pipeline.nodes[id].op, Op::Compute(_)) { 0 } else { table.columns.len() };
            trace.work += 1 + table.len() + (table.len() + 2) * (copied + self.terms[id]) / CELLS_PER_ROW;
            if let Some(columns) = watched[id].as_ref().filter(|_| !table.is_empty()) {
                trace.tables[id] = table.project(columns);
            }
        };
        let load = |id, source: &Source| self.load(id, source, world);
        self.evaluator(world, conditions).run(|id| self.obstacles[id].is_none(), &self.last_uses, load, keep)?;
        Ok(trace)
    }

    fn load(&self, id: NodeId, source: &Source, world: &World) -> Table {
        let Some(object) = self.objects[id] else { return Table::default() };
        let rows = &world[object];
        let columns = source.fields.iter().filter_map(|field| {
            let cells = rows.fields.get(self.slots.get(&field.column)?.1)?;
            Some((field.column, converted(cells.clone(), self.pipeline.symbols[field.column].ty)))
        });
        // Tags rise with the rows. The parameter row adds nothing to one, since only a transform joins it.
        let tag = |row: u64| {
            if self.parameters == Some(object) {
                0
            } else {
                (row + 1) << 32 | scramble(row << 20 | object as u64) >> 32
            }
        };
        Table { tags: Rc::new((0..rows.len as u64).map(tag).collect()), columns: columns.collect() }
    }
}

/// The value that each field of the parameter object must have: its key, and what the user or a default has fixed.
pub fn fixed_parameters(catalog: &Catalog, sides: &[Side], org: Org, conditions: Conditions) -> Vec<Option<Value>> {
    let Some(object) = catalog.parameters() else { return Vec::new() };
    let fields = &catalog.objects[object].fields;
    let mut fixed = vec![None; fields.len()];
    let mut fix = |name: &str, value: &dyn Fn(Type) -> Option<Value>| {
        if let Some((_, field)) = catalog.parameter(name) {
            fixed[field] = value(fields[field].ty);
        }
    };
    org.variables.iter().for_each(|(name, text)| fix(name, &|ty| Value::parse(text, ty)));
    for pipeline in sides.iter().map(|side| &side.pipeline) {
        let evaluator = Evaluator::new(pipeline, conditions.now, Vec::new(), conditions.limit);
        for variable in &pipeline.symbols.variables {
            let Some(value) = &variable.value else { continue };
            fix(&variable.name, &|ty| Some(evaluator.value(value, &Table::default(), 0).convert(ty)));
        }
    }
    fix(naming::PARAMS_KEY, &|_| Some(Value::Text(naming::PARAMS_ROW.into())));
    fixed
}
