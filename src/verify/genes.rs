//! What the definitions tell about each stored field: which nodes it decides, which fields it must equal, and which
//! values are worth trying in it.

use super::catalog::{Catalog, Slot};
use super::side::{Conditions, Side, World};
use crate::eval::functions::apply;
use crate::eval::table::Table;
use crate::ir::flow::Classes;
use crate::ir::*;
use Function::*;
use compact_str::format_compact;
use fastrand::Rng;
use rust_decimal::Decimal;

/// A column can descend from every field. Remembering a few keeps the analysis linear.
const MOST_ROOTS: usize = 24;

pub struct Gene {
    pub slot: Slot,
    pub ty: Type,
    content: Type,
    /// Fields that are compared or joined with each other share a class.
    pub class: usize,
    pub is_parameter: bool,
}

#[derive(Default)]
pub struct Class {
    name: Name,
    ty: Type,
    pub members: Vec<usize>,
    /// What its fields, or formulas over them, are compared with.
    constants: Vec<Value>,
    /// Whether anything joins, groups or filters by it.
    pub is_deciding: bool,
}

pub struct Genes {
    pub genes: Vec<Gene>,
    pub classes: Vec<Class>,
    /// The first gene of each object.
    pub offsets: Vec<usize>,
    pub lineages: Vec<Lineage>,
    now: Value,
}

/// For each column of one side, the genes that it is computed from and those that it is a copy of.
#[derive(Default)]
pub struct Lineage {
    roots: Vec<Vec<usize>>,
    copies: Vec<Vec<usize>>,
    variables: Vec<Option<usize>>,
}

fn merge(into: &mut Vec<usize>, genes: &[usize]) {
    for gene in genes {
        if into.len() < MOST_ROOTS && !into.contains(gene) {
            into.push(*gene);
        }
    }
}

impl Lineage {
    fn new(side: &Side, offsets: &[usize]) -> Lineage {
        let gene = |(object, field): &Slot| offsets[*object] + field;
        let mut roots = vec![Vec::new(); side.pipeline.symbols.columns.len()];
        side.slots.iter().for_each(|(column, slot)| roots[column.0 as usize].push(gene(slot)));
        let variables = side.variables.iter().map(|slot| slot.as_ref().map(gene)).collect();
        let mut lineage = Lineage { copies: roots.clone(), roots, variables };
        for op in side.pipeline.nodes.iter().map(|node| &node.op) {
            let mut formulas = op.exprs();
            op.lineage(|made, from| {
                let (mut roots, mut copies) =
                    (lineage.roots[made.0 as usize].clone(), lineage.copies[made.0 as usize].clone());
                match formulas.next() {
                    Some(expr) => (roots, copies) = (lineage.roots_of(expr), lineage.copies_of(expr)),
                    None => from.iter().for_each(|from| merge(&mut copies, &lineage.copies[from.0 as usize])),
                }
                from.iter().for_each(|from| merge(&mut roots, &lineage.roots[from.0 as usize]));
                let is_count =
                    |of: &Aggregate| of.measures.iter().any(|m| m.column == made && m.function <= Reducer::Unique);
                copies.retain(|_| !matches!(op, Op::Aggregate(of) if is_count(of)) && !matches!(op, Op::Hierarchy(_)));
                (lineage.roots[made.0 as usize], lineage.copies[made.0 as usize]) = (roots, copies);
            });
        }
        lineage
    }

    fn leaf<'l>(&'l self, expr: &Expr, of_column: &'l [Vec<usize>]) -> &'l [usize] {
        match expr {
            Expr::Column(column) => &of_column[column.0 as usize],
            Expr::Variable(variable) => self.variables[variable.0 as usize].as_slice(),
            _ => &[],
        }
    }

    pub fn roots_of(&self, expr: &Expr) -> Vec<usize> {
        let mut genes = Vec::new();
        expr.walk(&mut |part| merge(&mut genes, self.leaf(part, &self.roots)));
        genes
    }

    fn copies_of(&self, expr: &Expr) -> Vec<usize> {
        let mut genes = self.leaf(expr.uncast(), &self.copies).to_vec();
        expr.uncast().choices().for_each(|choice| merge(&mut genes, &self.copies_of(choice)));
        genes
    }
}

/// What the analysis of the nodes gathers before the classes are known.
struct Clues {
    links: Classes,
    constants: Vec<(usize, Value)>,
    deciding: Vec<usize>,
}

impl Clues {
    fn link(&mut self, genes: impl IntoIterator<Item = usize>) {
        let genes: Vec<_> = genes.into_iter().map(|gene| ColumnId(gene as u32)).collect();
        genes.windows(2).for_each(|pair| self.links.join(pair[0], pair[1]));
    }

    fn node(&mut self, op: &Op, lineage: &Lineage, constant: &impl Fn(&Expr) -> Value) {
        let copies = |column: &ColumnId| lineage.copies[column.0 as usize].clone();
        match op {
            Op::Join(join) => join.keys.iter().for_each(|pair| self.link(pair.iter().flat_map(copies))),
            Op::Hierarchy(tree) => self.link([tree.id, tree.parent].iter().flat_map(copies)),
            Op::Compute(Compute { window: Some(window), .. }) => {
                self.deciding.extend(window.partition.iter().flat_map(copies))
            }
            _ => {}
        }
        if !matches!(op, Op::Sink(_)) {
            self.deciding.extend(op.deciding_columns().iter().flat_map(|column| &lineage.roots[column.0 as usize]));
        }
        op.exprs().for_each(|expr| expr.walk(&mut |call| self.call(call, lineage, constant)));
    }

    fn call(&mut self, call: &Expr, lineage: &Lineage, constant: &impl Fn(&Expr) -> Value) {
        let Expr::Call(function, args) = call else { return };
        let is_search = matches!(function, InList | Contains | StartsWith | EndsWith | Position | Replace | SplitPart);
        let compared =
            args.iter().enumerate().filter(|(at, _)| is_search || function.param(*at, args.len()) == Param::Compared);
        let is_fixed = |arg: &&Expr| !arg.any(&|part| matches!(part, Expr::Column(_) | Expr::Variable(_)));
        let (fixed, varying): (Vec<_>, Vec<_>) = compared.map(|(_, arg)| arg).partition(is_fixed);
        self.link(varying.iter().flat_map(|arg| lineage.copies_of(arg)));
        let mut values: Vec<_> = fixed.into_iter().map(constant).collect();
        let mut subjects = varying;
        // Text that is converted must sometimes read as the other type.
        if let (ToNumber | ToDate | ToDateTime, [text]) = (function, &args[..]) {
            let sample = if *function == ToNumber {
                Value::Number(Decimal::new(125, 1))
            } else {
                constant(&Expr::call(Today, []))
            };
            (values, subjects) = (vec![Value::Text(sample.to_text())], vec![text]);
        }
        for gene in subjects.into_iter().filter(|_| !values.is_empty()).flat_map(|arg| lineage.roots_of(arg)) {
            self.constants.extend(values.iter().map(|value| (gene, value.clone())));
        }
    }
}

impl Genes {
    pub fn new(catalog: &Catalog, sides: [&Side; 2], world: &World, conditions: Conditions) -> Genes {
        let (mut genes, mut offsets) = (Vec::new(), Vec::new());
        for (object, stored) in catalog.objects.values().enumerate() {
            offsets.push(genes.len());
            let is_parameter = catalog.parameters() == Some(object);
            let fields = stored.fields.values().enumerate();
            genes.extend(fields.map(|(at, field)| Gene {
                slot: (object, at),
                ty: field.ty,
                content: field.content,
                class: 0,
                is_parameter,
            }));
        }
        offsets.push(genes.len());
        let mut clues = Clues { links: Classes::new(genes.len()), constants: Vec::new(), deciding: Vec::new() };
        let lineages: Vec<_> = sides.iter().map(|side| Lineage::new(side, &offsets)).collect();
        for (side, lineage) in sides.iter().zip(&lineages) {
            let evaluator = side.evaluator(world, conditions);
            let constant = |expr: &Expr| evaluator.value(expr, &Table::default(), 0);
            side.pipeline.nodes.iter().for_each(|node| clues.node(&node.op, lineage, &constant));
        }
        let mut classes: Vec<Class> = genes.iter().map(|_| Class::default()).collect();
        for (index, gene) in genes.iter_mut().enumerate() {
            gene.class = clues.links.root(ColumnId(index as u32));
            let class = &mut classes[gene.class];
            class.members.push(index);
            class.ty = class.ty.or(gene.content).compared_with(gene.content);
            class.name = catalog.field(gene.slot).names[0].chars().take(12).collect();
        }
        clues.deciding.into_iter().for_each(|gene| classes[genes[gene].class].is_deciding = true);
        clues.constants.sort();
        clues.constants.dedup();
        for (gene, value) in clues.constants {
            let ty = genes[gene].content;
            if value.ty() == ty
                || value.ty().is_temporal() && ty.is_temporal()
                || ty == Type::Boolean && value.ty() == Type::Text
            {
                classes[genes[gene].class].constants.push(value);
            }
        }
        Genes { genes, classes, offsets, lineages, now: Value::DateTime(conditions.now) }
    }

    /// The value as the gene's field would store it.
    pub fn fit(&self, gene: usize, value: Value) -> Value {
        let Gene { ty, content, .. } = self.genes[gene];
        // A list of numbers is text, and holds them without trailing zeros.
        let value = if let Value::Number(number) = value { Value::Number(number.normalize()) } else { value };
        value.convert(content).convert(ty)
    }

    /// An ordinary value, which is the same throughout a class and differs between classes.
    pub fn plain(&self, gene: usize, variant: usize) -> Value {
        let index = self.genes[gene].class;
        let (class, own) = (&self.classes[index], index as i64 % 83 + 3);
        let text = |variant: usize| match variant % 6 {
            5 => format_compact!(" {} a ", class.name.to_lowercase()),
            variant => format_compact!("{}-{index}{}", class.name, char::from(b'a' + (variant % 3) as u8)),
        };
        let value = match class.ty {
            Type::Number => {
                let thousandths =
                    [own * 1000 + 250, own * 2000 + 505, -own * 1000 - 500, 0, 1000, 2000, own * 100_000 + 675, -1000];
                Value::Number(Decimal::new(thousandths[variant % 8], 3))
            }
            Type::Date | Type::DateTime => {
                let days =
                    [-own % 20 - 1, 0, 1, -1, own + 20, -own - 20, -own - 366, own + 366, -own - 731][variant % 9];
                let seconds = days * 86_400 - if variant.is_multiple_of(2) { own * 67 } else { 0 };
                apply(ShiftSeconds, &[self.now.clone(), Value::Number(seconds.into())]).unwrap_or_default()
            }
            Type::Boolean => Value::Boolean(variant.is_multiple_of(2)),
            Type::MultiValue => Value::List([variant, variant + 1].map(|variant| Value::Text(text(variant))).into()),
            _ => Value::Text(text(variant)),
        };
        self.fit(gene, value)
    }

    /// A value that a field of the gene's class has in `world`.
    pub fn found_in(&self, gene: usize, world: &World) -> Option<Value> {
        let slots = self.classes[self.genes[gene].class].members.iter().map(|member| self.genes[*member].slot);
        let cells = slots.filter_map(|(object, field)| world[object].fields.get(field)).flat_map(|cells| cells.iter());
        cells.map(|value| self.fit(gene, value.clone())).find(|value| *value != Value::Null)
    }

    /// A value at or beside a constant, an ordinary one, or null.
    pub fn draw(&self, gene: usize, rng: &mut Rng) -> Value {
        match (rng.u8(..10), rng.choice(&self.classes[self.genes[gene].class].constants)) {
            (0, _) => Value::Null,
            (1..=4, Some(constant)) => self.fit(gene, constant.clone()),
            (5 | 6, Some(constant)) => self.fit(gene, beside(constant, rng)),
            (7, _) => self.fit(gene, far_from(self.plain(gene, 0), rng)),
            _ => self.plain(gene, rng.usize(..72)),
        }
    }
}

/// A number or a time at a distance of any order of magnitude.
fn far_from(value: Value, rng: &mut Rng) -> Value {
    let reach = 1 << rng.u32(3..14);
    let function = match value.ty() {
        Type::Number => Add,
        Type::Date => AddDays,
        Type::DateTime => ShiftDays,
        _ => return value,
    };
    apply(function, &[value, Value::Number(rng.i64(-reach..reach).into())]).unwrap_or_default()
}

pub fn beside(value: &Value, rng: &mut Rng) -> Value {
    let sign = if rng.bool() { 1 } else { -1 };
    let moved = |function, step: Decimal| apply(function, &[value.clone(), Value::Number(step)]).unwrap_or_default();
    match value {
        Value::Number(number) => {
            moved(Add, Decimal::new(sign, if rng.bool() { 0 } else { (number.scale() + 1).min(6) }))
        }
        Value::Date(_) => moved(AddDays, sign.into()),
        Value::DateTime(_) => moved(if rng.bool() { ShiftDays } else { ShiftSeconds }, sign.into()),
        Value::Text(text) => Value::Text(match rng.u8(..4) {
            0 => format_compact!("{text}z"),
            1 => format_compact!("z{text}"),
            2 => format_compact!("z,{text}"),
            _ if text == "true" => "false".into(),
            _ => text.to_uppercase(),
        }),
        Value::Boolean(flag) => Value::Boolean(!flag),
        _ => value.clone(),
    }
}
