//! Pairs the outputs of two definitions, compares their rows, and finds where the two part.

use super::side::{Output, Side};
use crate::eval::table::{Cells, Key, Table, converted, scramble};
use crate::eval::without_ids;
use crate::formula::vocabulary::{BDT, DPE, Vocabulary};
use crate::ir::names::{fold, legal};
use crate::ir::*;
use crate::org::naming;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;
use std::rc::Rc;

/// An output of either definition, and its counterpart.
pub struct Pair {
    pub name: Name,
    pub target: Name,
    /// The sinks, or else why their rows cannot be compared.
    pub nodes: Result<[NodeId; 2], Unpaired>,
    /// What the first definition calls each field, and its column on each side.
    pub fields: Vec<(Name, [ColumnId; 2])>,
}

pub enum Unpaired {
    Differs(String),
    Hidden(String),
}

pub fn pair_outputs([a, b]: [&Side; 2]) -> Vec<Pair> {
    let mut partners: Vec<Option<&Output>> = vec![None; a.outputs.len()];
    let mut unpaired: Vec<_> = b.outputs.iter().map(Some).collect();
    let keys: [fn(&Side, &Output) -> Name; 3] = [
        |side, output| fold(side.name(output.node)),
        |_, output| fold(&output.converted.target.name),
        |_, output| fold(&output.own.target.name) + output.own.mode.spelling(DPE).unwrap_or_default(),
    ];
    for key in keys {
        let free = unpaired.iter().enumerate().rev().filter_map(|(at, output)| Some((key(b, (*output)?), at)));
        let mut by_key: FxHashMap<_, _> = free.collect();
        for (output, partner) in a.outputs.iter().zip(&mut partners).filter(|(_, partner)| partner.is_none()) {
            *partner = by_key.remove(&key(a, output)).and_then(|at| unpaired[at].take());
        }
    }
    let alone = |side: &Side, output: &Output, which: &str| Pair {
        name: side.name(output.node).clone(),
        target: output.own.target.name.clone(),
        nodes: Err(Unpaired::Differs(format!("only {which} has this output"))),
        fields: Vec::new(),
    };
    let paired = a.outputs.iter().zip(partners).map(|(output, partner)| {
        let mut pair = alone(a, output, "A");
        if let Some(partner) = partner {
            pair.nodes = pair_fields([a, b], [output, partner])
                .map(|fields| pair.fields = fields)
                .map(|()| [output.node, partner.node]);
        }
        pair
    });
    paired.chain(unpaired.into_iter().flatten().map(|output| alone(b, output, "B"))).collect()
}

fn pair_fields(sides: [&Side; 2], outputs: [&Output; 2]) -> Result<Vec<(Name, [ColumnId; 2])>, Unpaired> {
    let is_made = outputs.map(|output| output.converted.target != output.own.target);
    let [a, b] = outputs.map(|output| if is_made == [true; 2] { &output.own } else { &output.converted });
    if !a.target.name.eq_ignore_ascii_case(&b.target.name) || a.mode != b.mode {
        let are_staging = a.writes(naming::STAGED_AT) && b.writes(naming::STAGED_AT);
        let hint = if are_staging { "; if the DPE's file was renamed, pass its old --name" } else { "" };
        let [a, b] = [a, b].map(|sink| {
            format!(
                "`{}` by {}",
                sink.target.name,
                sink.mode.spelling(DPE).or(sink.mode.spelling(BDT)).unwrap_or_default()
            )
        });
        return Err(Unpaired::Differs(format!("A writes {a}, and B {b}{hint}")));
    }
    let [mut own, mut other] = [(a, outputs[0]), (b, outputs[1])].map(|(sink, output)| {
        let fields =
            sink.fields.iter().zip(&output.own.fields).filter(|(named, _)| !naming::is_bookkeeping(&named.target));
        fields.map(|(named, own)| (fold(&named.target), own.clone())).collect::<indexmap::IndexMap<_, _>>()
    });
    let fields = own.extract_if(.., |key, _| other.contains_key(key)).collect::<Vec<_>>().into_iter();
    let fields = fields.filter_map(|(key, a)| Some((a.target, [a.column, other.swap_remove(&key)?.column]))).collect();
    if let Some((which, mapping)) =
        own.values().map(|one| ("A", one)).chain(other.values().map(|one| ("B", one))).next()
    {
        return Err(Unpaired::Differs(format!("only {which} writes the field `{}`", mapping.target)));
    }
    match (0..2).find_map(|side| sides[side].obstacles[outputs[side].node].as_ref()) {
        Some(obstacle) => Err(Unpaired::Hidden(format!("it depends on {obstacle}"))),
        None => Ok(fields),
    }
}

/// A column as it is compared: a date as its midnight, and every generated id alike.
fn comparable(cells: Cells, beside: &Cells) -> Cells {
    let masked = |value: &Value| if let Value::Text(text) = value { without_ids(text) } else { None };
    let has = |cells: &Cells, ty| cells.iter().any(|value| value.ty() == ty);
    if cells.iter().any(|value| masked(value).is_some()) {
        return Rc::new(
            cells
                .iter()
                .map(|value| masked(value).map_or_else(|| value.clone(), |text| Value::Text(text.into())))
                .collect(),
        );
    }
    if has(&cells, Type::Date) && has(beside, Type::DateTime) { converted(cells, Type::DateTime) } else { cells }
}

/// The rows of each table that the other lacks, counting repeats.
pub fn surplus(fields: &[(Name, [ColumnId; 2])], tables: [&Table; 2]) -> [Vec<u32>; 2] {
    if tables[0].is_empty() || tables[1].is_empty() {
        return tables.map(|table| table.rows().collect());
    }
    let cells = |(_, columns): &(Name, [ColumnId; 2])| [0, 1].map(|side| tables[side].cells(columns[side]));
    let differing = fields.iter().map(cells).collect::<Vec<_>>();
    if tables[0].len() == tables[1].len() && differing.iter().all(|[a, b]| a == b) {
        return Default::default();
    }
    let columns = [0, 1]
        .map(|side| differing.iter().map(|pair| comparable(pair[side].clone(), &pair[1 - side])).collect::<Vec<_>>());
    let mut unmatched = crate::eval::table::index(&columns[0], tables[0].rows());
    let only_b = tables[1]
        .rows()
        .filter(|row| unmatched.get_mut(&Key(&columns[1], *row)).and_then(Vec::pop).is_none())
        .collect();
    [unmatched.into_values().flatten().collect(), only_b]
}

/// Stands for which source rows a table's rows come from and, given a column, for their values in it.
fn fingerprint(table: &Table, column: Option<ColumnId>) -> u64 {
    let cells = column.map(|column| comparable(table.cells(column), &Cells::default()));
    let hash =
        |row: u32| scramble(FxBuildHasher.hash_one((table.tag(row), cells.as_ref().map(|cells| &cells[row as usize]))));
    table.rows().fold(0, |sum, row| sum.wrapping_add(hash(row)))
}

/// A node of each definition, of one name, with the columns of one name that they compute.
pub struct Counterparts {
    pub nodes: [NodeId; 2],
    pub columns: Vec<[ColumnId; 2]>,
}

/// A node of the first definition whose counterpart gives other rows, or other values in a column.
#[derive(Clone, Copy)]
pub struct Parting {
    pub node: NodeId,
    pub column: Option<ColumnId>,
}

/// In the order of the first definition.
pub fn counterparts(sides: [&Side; 2]) -> Vec<Counterparts> {
    let mut boxes = indexmap::IndexMap::<Name, [Vec<NodeId>; 2]>::default();
    for (side, nodes) in sides.iter().map(|side| &side.pipeline.nodes).enumerate() {
        for (id, node) in nodes
            .iter()
            .enumerate()
            .filter(|(id, node)| !matches!(node.op, Op::Sink(_)) && sides[side].obstacles[*id].is_none())
        {
            let name = fold(&legal(&node.origin.full_name()));
            // A box that takes several DPE nodes numbers them.
            let unnumbered =
                names::unnumbered(&name).filter(|_| side == 1 && !boxes.contains_key(&name)).map(Name::from);
            boxes.entry(unnumbered.unwrap_or(name)).or_default()[side].push(id);
        }
    }
    let paired = boxes.into_values().filter_map(|members| {
        let [own, other] = [0, 1].map(|side| computed(&sides[side].pipeline, &members[side]));
        let columns = own.iter().filter_map(|(name, column)| Some([*column, *other.get(name)?])).collect();
        Some(Counterparts { nodes: [*members[0].last()?, *members[1].last()?], columns })
    });
    let mut paired: Vec<_> = paired.collect();
    paired.sort_by_key(|pair| pair.nodes[0]);
    paired
}

impl Counterparts {
    pub fn parting(&self, tables: [&[Table]; 2]) -> Option<Parting> {
        let ([a, b], node) = ([0, 1].map(|side| &tables[side][self.nodes[side]]), self.nodes[0]);
        let is_aligned = a.tags == b.tags;
        if !is_aligned && fingerprint(a, None) != fingerprint(b, None) {
            return Some(Parting { node, column: None });
        }
        let differs = |[own, other]: &&[ColumnId; 2]| {
            let cells = a.columns.get(own).zip(b.columns.get(other));
            cells.is_some_and(|(x, y)| {
                !(is_aligned && x == y) && fingerprint(a, Some(*own)) != fingerprint(b, Some(*other))
            })
        };
        self.columns.iter().find(differs).map(|[column, _]| Parting { node, column: Some(*column) })
    }
}

/// The columns that these nodes compute, by name.
fn computed(pipeline: &Pipeline, nodes: &[NodeId]) -> indexmap::IndexMap<Name, ColumnId> {
    let mut columns = indexmap::IndexMap::default();
    for op in nodes
        .iter()
        .map(|id| &pipeline.nodes[*id].op)
        .filter(|op| matches!(op, Op::Compute(_) | Op::Aggregate(_) | Op::Hierarchy(_)))
    {
        op.lineage(|column, _| _ = columns.insert(fold(&legal(&pipeline.symbols[column].name)), column));
    }
    columns
}
