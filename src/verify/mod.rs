//! Runs two definitions on the same rows, given or bred, and compares what comes out.

pub mod catalog;
mod compare;
mod coverage;
pub mod csv;
mod genes;
mod mutate;
mod report;
mod search;
pub mod side;

use crate::eval::table::{Table, at};
use crate::ir::{ColumnId, Expr, Name, Op, Value};
use catalog::Catalog;
use compare::{Counterparts, Pair, Parting, Unpaired, counterparts, pair_outputs, surplus};
use genes::Genes;
use mutate::Mutator;
pub use report::{Agreement, Mismatch, OutputCheck, Sample, Verification};
use side::{Conditions, Rows, Side, Trace, Watched, World};
use std::rc::Rc;

const SHOWN_ROWS: usize = 4;
const SHOWN_COLUMNS: usize = 6;

pub struct Setup<'a> {
    pub catalog: &'a Catalog,
    pub sides: [&'a Side; 2],
    pub conditions: Conditions,
    /// The user's rows. Without them, all rows are generated.
    pub data: Option<World>,
    /// The values that fields of the parameter object must have.
    pub parameters: Vec<Option<Value>>,
    pub seed: u64,
    /// Whether to pass over rows that leave an aggregate without groupings empty, which the conversion warns of.
    pub avoids_empty_totals: bool,
}

pub fn verify(setup: Setup) -> Verification {
    let Setup { catalog, sides, conditions, .. } = setup;
    let is_given = setup.data.is_some();
    let mut world = setup.data.unwrap_or_else(|| vec![Rc::default(); catalog.objects.len()]);
    let genes = Genes::new(catalog, sides, &world, conditions);
    let mut is_frozen: Vec<_> = genes.genes.iter().map(|_| is_given).collect();
    if let Some(object) = catalog.parameters().filter(|object| world[*object].fields.is_empty()) {
        let fields = setup.parameters.into_iter().zip(genes.offsets[object]..).map(|(fixed, gene)| {
            is_frozen[gene] = fixed.is_some();
            Rc::new(vec![fixed.unwrap_or_else(|| genes.found_in(gene, &world).unwrap_or_else(|| genes.plain(gene, 0)))])
        });
        world[object] = Rc::new(Rows { len: 1, fields: fields.collect() });
    }
    let pairs = pair_outputs(sides);
    let tallies = vec![Tally::default(); pairs.len()];
    let avoids_empty_totals = setup.avoids_empty_totals && !is_given;
    let counterparts = counterparts(sides);
    let mut comparison = Comparison {
        catalog,
        genes: &genes,
        sides,
        conditions,
        avoids_empty_totals,
        pairs,
        tallies,
        watched: watched(sides, &counterparts),
        counterparts,
        partings: Vec::new(),
        data_sets: 0,
        overflow: None,
        mismatch: None,
    };
    let mutator = Mutator { genes: &genes, rng: fastrand::Rng::with_seed(setup.seed), is_frozen };
    let branches = search::search(&mut comparison, mutator, world);
    comparison.conclude(branches, is_given)
}

/// What is compared on each side, and on the first also what the search steers by.
fn watched(sides: [&Side; 2], counterparts: &[Counterparts]) -> [Watched; 2] {
    let mut watched = sides.map(Side::watch_outputs);
    for (side, watched) in watched.iter_mut().enumerate() {
        for pair in counterparts {
            watched[pair.nodes[side]].get_or_insert_default().extend(pair.columns.iter().map(|columns| columns[side]));
        }
        // Only whether these are empty matters.
        for node in sides[side].pipeline.nodes.iter().filter(|node| matches!(node.op, Op::Aggregate(_))) {
            watched[node.inputs[0]].get_or_insert_default();
        }
    }
    for (id, node) in sides[0].pipeline.nodes.iter().enumerate() {
        watched[0][id].get_or_insert_default().extend(node.op.exprs().flat_map(Expr::columns));
        let deciding: Vec<_> = mutate::deciders(node).iter().flat_map(Expr::columns).collect();
        node.inputs.iter().for_each(|input| watched[0][*input].get_or_insert_default().extend(&deciding));
    }
    for columns in watched.iter_mut().flatten().flatten() {
        columns.sort_unstable();
        columns.dedup();
    }
    watched
}

#[derive(Clone, Default)]
struct Tally {
    rows: usize,
    /// How many rows only each side had, in the last world where any did.
    surplus: Option<[usize; 2]>,
}

struct Comparison<'a> {
    catalog: &'a Catalog,
    genes: &'a Genes,
    sides: [&'a Side; 2],
    conditions: Conditions,
    avoids_empty_totals: bool,
    pairs: Vec<Pair>,
    tallies: Vec<Tally>,
    counterparts: Vec<Counterparts>,
    watched: [Watched; 2],
    /// Where the two differed inside, in the last world that was compared.
    partings: Vec<Parting>,
    data_sets: usize,
    /// A node that put out too many rows.
    overflow: Option<Name>,
    mismatch: Option<Mismatch>,
}

impl Comparison<'_> {
    fn is_worth_searching(&self) -> bool {
        self.pairs.iter().any(|pair| pair.nodes.is_ok())
    }

    /// None where the world is passed over.
    fn run(&mut self, side: usize, world: &World) -> Option<Trace> {
        let (watched, side) = (&self.watched[side], self.sides[side]);
        let trace = side
            .run(world, self.conditions, watched)
            .map_err(|overflow| self.overflow = Some(side.name(overflow.0).clone()))
            .ok()?;
        let is_empty_total = |(id, node): (usize, &crate::ir::Node)| {
            matches!(&node.op, Op::Aggregate(total) if total.groups.is_empty())
                && side.obstacles[id].is_none()
                && trace.tables[node.inputs[0]].is_empty()
        };
        (!self.avoids_empty_totals || !side.pipeline.nodes.iter().enumerate().any(is_empty_total)).then_some(trace)
    }

    /// Runs the second definition, and compares its outputs with those among `own`.
    fn differs(&mut self, world: &World, own: &[Table]) -> bool {
        self.partings.clear();
        let Some(Trace { tables: other, .. }) = self.run(1, world) else { return false };
        self.partings.extend(self.counterparts.iter().filter_map(|pair| pair.parting([own, &other])));
        self.data_sets += 1;
        let mut differs = false;
        for (pair, tally) in self.pairs.iter().zip(&mut self.tallies) {
            let Ok([a, b]) = pair.nodes else { continue };
            let counts = surplus(&pair.fields, [&own[a], &other[b]]).map(|rows| rows.len());
            tally.rows += own[a].len().max(other[b].len());
            if counts != [0, 0] {
                (tally.surplus, differs) = (Some(counts), true);
            }
        }
        differs
    }

    /// Works out where the definitions part in a world in which they differ.
    fn describe(&mut self, world: &World) -> Option<Mismatch> {
        let tables = [self.run(0, world)?.tables, self.run(1, world)?.tables];
        let (pair, sinks, rows) = self.pairs.iter().find_map(|pair| {
            let sinks = *pair.nodes.as_ref().ok()?;
            let rows = surplus(&pair.fields, [&tables[0][sinks[0]], &tables[1][sinks[1]]]);
            rows.iter().any(|rows| !rows.is_empty()).then_some((pair, sinks, rows))
        })?;
        let outputs = [0, 1].map(|side| &tables[side][sinks[side]]);
        let surplus_only = [0, 1].map(|side| outputs[side].select(&rows[side]));
        let is_same = |field: &&(Name, [ColumnId; 2])| {
            surplus(std::slice::from_ref(field), surplus_only.each_ref()).iter().all(Vec::is_empty)
        };
        let (same, mut fields): (Vec<_>, Vec<_>) = pair.fields.iter().partition(is_same);
        let first_field = fields.first().filter(|_| rows[0].len() == rows[1].len()).copied();
        fields.truncate(SHOWN_COLUMNS - same.len().min(2));
        fields.extend(same);
        fields.truncate(SHOWN_COLUMNS);
        let pipeline = &self.sides[0].pipeline;
        let is_upstream = pipeline.live_nodes(|sink| sink == sinks[0]);
        let parting = self
            .counterparts
            .iter()
            .filter_map(|pair| pair.parting([&tables[0], &tables[1]]))
            .find(|parting| is_upstream[parting.node]);
        let (node, column, name) = match parting {
            Some(parting) => {
                (parting.node, parting.column, parting.column.map(|column| &pipeline.symbols[column].name))
            }
            None => (sinks[0], first_field.map(|field| field.1[0]), first_field.map(|field| &field.0)),
        };
        let deciders =
            column.map_or_else(|| mutate::deciders(&pipeline.nodes[node]), |column| vec![Expr::Column(column)]);
        let mut samples = self.inputs(world, &deciders);
        samples.extend([0, 1].map(|side| {
            let columns: Vec<_> =
                fields.iter().map(|(name, columns)| (name, surplus_only[side].cells(columns[side]))).collect();
            sample(format!("Output only of {}", ["A", "B"][side]), &columns, rows[side].len())
        }));
        let node = pipeline.nodes[node].origin.name.to_string();
        Some(Mismatch { output: pair.name.to_string(), node, column: name.map(Name::to_string), samples })
    }

    /// The stored fields that `deciders` are computed from, where they are small enough to read.
    fn inputs(&self, world: &World, deciders: &[Expr]) -> Vec<Sample> {
        let mut genes: Vec<_> = deciders.iter().flat_map(|decider| self.genes.lineages[0].roots_of(decider)).collect();
        genes.sort_unstable();
        genes.dedup();
        let slots: Vec<_> = genes.into_iter().map(|gene| self.genes.genes[gene].slot).collect();
        let objects =
            slots.chunk_by(|a, b| a.0 == b.0).filter(|slots| world[slots[0].0].len <= 2 * SHOWN_ROWS).map(|slots| {
                let (rows, name) = (&world[slots[0].0], &self.catalog.objects[slots[0].0].names[0]);
                let column = |slot: &_| Some((&self.catalog.field(*slot).names[0], rows.fields.get(slot.1)?.clone()));
                sample(
                    format!("Input from {name}"),
                    &slots.iter().take(SHOWN_COLUMNS).filter_map(column).collect::<Vec<_>>(),
                    rows.len,
                )
            });
        objects.take(3).collect()
    }

    fn conclude(self, (branches_reached, branches): (usize, usize), is_given: bool) -> Verification {
        let outputs = self.pairs.into_iter().zip(self.tallies).map(|(pair, Tally { rows, surplus })| {
            let unverified = |reason: &str| (Agreement::NotVerified, Some(reason.to_owned()));
            let (agreement, reason) = match (pair.nodes, surplus, &self.overflow) {
                (Err(Unpaired::Differs(reason)), ..) => (Agreement::Different, Some(reason)),
                (Err(Unpaired::Hidden(reason)), ..) => unverified(&reason),
                (_, Some([a, b]), _) => (Agreement::Different, Some(format!("rows only in A: {a}, only in B: {b}"))),
                _ if self.mismatch.is_some() && !is_given => unverified("the search ended at the first mismatch"),
                _ if rows > 0 => (Agreement::Same, None),
                (.., Some(node)) => unverified(&format!("`{node}` puts out more than {} rows", self.conditions.limit)),
                _ => unverified("no row reached it"),
            };
            OutputCheck { name: pair.name.into(), target: pair.target.into(), agreement, rows, reason }
        });
        let (name, outputs) = (self.sides[0].pipeline.name.to_string(), outputs.collect());
        Verification { name, outputs, branches_reached, branches, data_sets: self.data_sets, mismatch: self.mismatch }
    }
}

fn sample(title: String, columns: &[(&Name, Rc<Vec<Value>>)], len: usize) -> Sample {
    let show = |value: &Value| match value {
        Value::Null => "null".to_owned(),
        Value::Text(text) => format!("{:?}", &text[..text.floor_char_boundary(60)]),
        value => value.to_string(),
    };
    let row = |row: usize| columns.iter().map(|(_, cells)| show(at(cells, row as u32))).collect();
    let title = if len > SHOWN_ROWS { format!("{title} (the first {SHOWN_ROWS} of {len})") } else { title };
    Sample {
        title,
        columns: columns.iter().map(|(name, _)| name.to_string()).collect(),
        rows: (0..len.min(SHOWN_ROWS)).map(row).collect(),
    }
}
