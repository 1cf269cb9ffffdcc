//! Small random changes to a world, aimed at one node.

use super::genes::{Genes, beside};
use super::side::{Rows, World};
use crate::eval::table::Table;
use crate::ir::{Expr, Node, Op, Value};
use fastrand::Rng;
use std::rc::Rc;

const MOST_ROWS: usize = 6;

pub struct Mutator<'g> {
    pub genes: &'g Genes,
    pub rng: Rng,
    /// By gene: whether its cells must stay as they are.
    pub is_frozen: Vec<bool>,
}

/// The expressions that decide what a node puts out.
pub fn deciders(node: &Node) -> Vec<Expr> {
    let mut deciders: Vec<_> = match &node.op {
        Op::Filter(condition) => {
            condition.args_of(crate::ir::Function::And).map_or(vec![condition.clone()], <[_]>::to_vec)
        }
        Op::Join(join) => {
            join.keys.iter().map(|pair| Expr::call(crate::ir::Function::Equal, pair.map(Expr::Column))).collect()
        }
        op => op.deciding_columns().into_iter().map(Expr::Column).collect(),
    };
    if !matches!(node.op, Op::Join(_)) {
        let mut formulas = node.op.exprs().filter(|_| matches!(node.op, Op::Compute(_)));
        node.op.lineage(|made, _| {
            deciders.push(formulas.next().filter(|expr| !expr.has_window()).cloned().unwrap_or(Expr::Column(made)))
        });
    }
    deciders
}

impl Mutator<'_> {
    /// Adds to each object a row in which all keys match. Rows of different variants do not match each other.
    pub fn add_family(&self, world: &mut World, variant: usize) {
        for (object, rows) in world.iter_mut().enumerate() {
            let genes = self.genes.offsets[object]..self.genes.offsets[object + 1];
            if genes.clone().any(|gene| self.is_locked(gene)) || rows.len >= MOST_ROWS {
                continue;
            }
            let rows = Rc::make_mut(rows);
            rows.fields.resize_with(genes.len(), Rc::default);
            rows.fields
                .iter_mut()
                .zip(genes)
                .for_each(|(cells, gene)| Rc::make_mut(cells).push(self.genes.plain(gene, variant)));
            rows.len += 1;
        }
    }

    pub fn can_add_rows(&self) -> bool {
        (0..self.is_frozen.len()).any(|gene| !self.is_locked(gene))
    }

    /// Whether the gene's object must keep its rows.
    fn is_locked(&self, gene: usize) -> bool {
        self.is_frozen[gene] || self.genes.genes[gene].is_parameter
    }

    /// Changes one of the genes that `decider` is computed from. `tables` hold the values that it has seen.
    pub fn mutate(&mut self, world: &mut World, side: usize, decider: &Expr, tables: &[&Table], mate: &World) {
        let mut roots = self.genes.lineages[side].roots_of(decider);
        roots.retain(|gene| !self.is_frozen[*gene]);
        let any = || (0..self.is_frozen.len()).filter(|gene| !self.is_frozen[*gene]).collect();
        let roots = if roots.is_empty() || self.rng.u8(..16) == 0 { any() } else { roots };
        let Some(&gene) = self.rng.choice(&roots) else { return };
        let object = self.genes.genes[gene].slot.0;
        let mut row = self.rng.usize(..world[object].len.max(1));
        let roll = if self.is_locked(gene) { self.rng.u8(40..100) } else { self.rng.u8(..100) };
        match roll {
            _ if world[object].len == 0 => return self.add_family(world, 0),
            0..4 => return self.add_family(world, usize::from(roll)),
            4..9 => return self.cross(world, mate),
            9..15 => return remove_row(Rc::make_mut(&mut world[object]), row),
            15..40 if world[object].len < MOST_ROWS => {
                row = self.repeat_row(world, object, row);
                if roll < 22 {
                    return;
                }
            }
            _ => {}
        }
        let value = self
            .seen_value(gene, decider, tables)
            .or_else(|| self.peer_value(gene, world))
            .unwrap_or_else(|| self.genes.draw(gene, &mut self.rng));
        if roll < 85 || value == Value::Null {
            return self.set(world, gene, row, value);
        }
        // Keys that matched before still do.
        let old = world[object].fields[self.genes.genes[gene].slot.1][row].clone();
        for &member in &self.genes.classes[self.genes.genes[gene].class].members {
            let (object, field) = self.genes.genes[member].slot;
            let rows = 0..if self.is_frozen[member] { 0 } else { world[object].len };
            for row in rows.filter(|row| world[object].fields[field][*row] == old).collect::<Vec<_>>() {
                self.set(world, member, row, self.genes.fit(member, value.clone()));
            }
        }
    }

    fn set(&self, world: &mut World, gene: usize, row: usize, value: Value) {
        let (object, field) = self.genes.genes[gene].slot;
        // Without a complete parameter row there are no rows to compare.
        if value != Value::Null || !self.genes.genes[gene].is_parameter {
            Rc::make_mut(&mut Rc::make_mut(&mut world[object]).fields[field])[row] = value;
        }
    }

    /// Now and then, a value that the decider met at run time, such as a key that a formula made.
    fn seen_value(&mut self, gene: usize, decider: &Expr, tables: &[&Table]) -> Option<Value> {
        let columns = Some(decider.columns()).filter(|_| self.rng.u8(..3) == 0)?;
        let column = self.rng.choice(&columns)?;
        let holders: Vec<_> = tables.iter().filter_map(|table| table.columns.get(column)).collect();
        let seen = self.rng.choice(&holders).and_then(|cells| self.rng.choice(cells.iter()))?;
        let value = if self.rng.u8(..4) == 0 { beside(seen, &mut self.rng) } else { seen.clone() };
        Some(self.genes.fit(gene, value)).filter(|value| *value != Value::Null)
    }

    /// Now and then, a value of a field that this one is compared with, which is the edge of that comparison.
    fn peer_value(&mut self, gene: usize, world: &World) -> Option<Value> {
        let peer = self
            .rng
            .choice(&self.genes.classes[self.genes.genes[gene].class].members)
            .filter(|peer| **peer != gene && self.rng.bool())?;
        let (object, field) = self.genes.genes[*peer].slot;
        let cells = world[object].fields.get(field)?;
        self.rng.choice(cells.iter()).map(|value| self.genes.fit(gene, value.clone()))
    }

    /// Adds a row that joins and groups like `row` and holds other amounts. Returns its index.
    fn repeat_row(&mut self, world: &mut World, object: usize, row: usize) -> usize {
        let (rows, varies) = (Rc::make_mut(&mut world[object]), self.rng.u8(..5) > 0);
        for (cells, gene) in rows.fields.iter_mut().zip(self.genes.offsets[object]..) {
            let is_deciding = self.genes.classes[self.genes.genes[gene].class].is_deciding;
            let is_varied = varies && (!is_deciding || self.rng.u8(..8) == 0);
            let value = if is_varied { self.genes.draw(gene, &mut self.rng) } else { cells[row].clone() };
            Rc::make_mut(cells).push(value);
        }
        rows.len += 1;
        rows.len - 1
    }

    /// Adds the rows that only `mate` has.
    fn cross(&self, world: &mut World, mate: &World) {
        for (object, (rows, other)) in world.iter_mut().zip(mate).enumerate() {
            for row in
                (0..other.len).filter(|_| !other.fields.is_empty() && !self.is_locked(self.genes.offsets[object]))
            {
                let is_twin = |own: usize| rows.fields.iter().zip(&other.fields).all(|(a, b)| a[own] == b[row]);
                if rows.len < MOST_ROWS && !(0..rows.len).any(is_twin) {
                    let rows = Rc::make_mut(rows);
                    rows.fields
                        .iter_mut()
                        .zip(&other.fields)
                        .for_each(|(cells, from)| Rc::make_mut(cells).push(from[row].clone()));
                    rows.len += 1;
                }
            }
        }
    }
}

pub fn remove_row(rows: &mut Rows, row: usize) {
    rows.fields.iter_mut().for_each(|cells| _ = Rc::make_mut(cells).remove(row));
    rows.len -= 1;
}
