//! Finds the types of source fields that have none, from how they are used.

use super::flow::Classes;
use super::names::fold;
use super::{Basis, ColumnId, Expr, Function, JoinKind, Measure, Op, Param, Pipeline, Reducer, Symbols, Type, Value};
use Function::*;
use rustc_hash::FxHashSet;

/// How strongly a use points to a type. The strongest wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    /// A formula of that type copies it.
    Copied,
    /// It is added to or subtracted from, which a date can be too.
    Added,
    Compared,
    /// A function or an aggregate takes nothing else.
    Operated,
    /// The definition names its type where it uses it.
    Told,
}

struct Inference<'a> {
    symbols: &'a Symbols,
    /// Columns of unknown type that must have one type, except that a date can meet a date-time.
    classes: Classes,
    /// Columns that hold the very same values.
    copies: Classes,
    nulls: FxHashSet<ColumnId>,
    hints: Vec<(ColumnId, Type, Evidence)>,
}

/// Gives a type to each column of unknown type that its use, or that of its copies, points to.
pub fn infer(pipeline: &mut Pipeline) {
    let hints = std::mem::take(&mut pipeline.symbols.hints);
    let symbols = &pipeline.symbols;
    if symbols.columns.iter().all(|column| column.ty != Type::Unknown) {
        return;
    }
    let [classes, copies] = [(); 2].map(|()| Classes::new(symbols.columns.len()));
    let mut inference = Inference { symbols, classes, copies, nulls: FxHashSet::default(), hints };
    inference.sources(pipeline);
    pipeline.nodes.iter().for_each(|node| inference.operator(&node.op));
    let Inference { mut classes, mut copies, hints, .. } = inference;
    let (mut best, mut told) = (vec![None; symbols.columns.len()], vec![Type::Unknown; symbols.columns.len()]);
    for (column, ty, evidence) in hints.into_iter().filter(|(_, ty, _)| *ty != Type::MultiValue) {
        let class = &mut best[classes.root(column)];
        *class = (*class).max(Some((evidence, ty)));
        if evidence == Evidence::Told {
            let own = &mut told[copies.root(column)];
            *own = ty.max(*own);
        }
    }
    // What is told of an append's column holds for its members, but not the other way round.
    for node in pipeline.nodes.iter().rev() {
        let Op::Union(columns) = &node.op else { continue };
        for (merged, member) in
            columns.iter().flat_map(|one| one.from.iter().flatten().map(|member| (one.column, *member)))
        {
            let [merged, member] = [merged, member].map(|column| copies.root(column));
            told[member] = told[member].or(told[merged]);
        }
    }
    for (index, column) in
        pipeline.symbols.columns.iter_mut().enumerate().filter(|(_, column)| column.ty == Type::Unknown)
    {
        let id = ColumnId(index as u32);
        (column.ty, column.basis) = match best[classes.root(id)] {
            _ if told[copies.root(id)] != Type::Unknown => (told[copies.root(id)], Basis::Use),
            Some((_, ty)) if ty.is_temporal() => (Type::DateTime, Basis::DateOrTime),
            Some((_, ty)) => (ty, Basis::Use),
            None => continue,
        };
    }
}

impl Inference<'_> {
    /// A field has one type, however many sources read it.
    fn sources(&mut self, pipeline: &Pipeline) {
        let mut sources: Vec<_> = pipeline.sources().map(|(_, source)| source).collect();
        sources.sort_by_cached_key(|source| fold(&source.object.name));
        for twins in
            sources.chunk_by(|a, b| a.object.name.eq_ignore_ascii_case(&b.object.name)).filter(|twins| twins.len() > 1)
        {
            let mut first = rustc_hash::FxHashMap::default();
            for field in twins.iter().flat_map(|source| &source.fields) {
                let twin = *first.entry(fold(&field.name)).or_insert(field.column);
                self.same(twin, field.column);
            }
        }
    }

    fn operator(&mut self, op: &Op) {
        let column = |column: &ColumnId| Expr::Column(*column);
        match op {
            Op::Filter(condition) => self.expression(condition, Type::Unknown, Evidence::Copied),
            Op::Compute(compute) => {
                for formula in &compute.formulas {
                    self.nulls.extend((formula.expr == Expr::NULL).then_some(formula.column));
                    self.expression(&formula.expr, self.symbols[formula.column].ty, Evidence::Copied);
                    if self.symbols[formula.column].ty == Type::Unknown {
                        self.alike([&column(&formula.column), &formula.expr], Evidence::Told);
                    }
                }
            }
            Op::Aggregate(aggregate) => self.measures(&aggregate.measures),
            Op::Hierarchy(tree) => {
                self.measures(&tree.rollups);
                self.alike(&[tree.id, tree.parent].map(Expr::Column), Evidence::Compared);
            }
            Op::Join(join) => {
                join.keys.iter().for_each(|pair| self.alike(&pair.map(Expr::Column), Evidence::Compared));
                let copies = join.picks.iter().filter(|pick| pick.side == 0 || join.kind != JoinKind::MultiLookup);
                copies.for_each(|pick| self.same(pick.from, pick.column));
            }
            Op::Union(columns) => {
                for merged in columns {
                    let members: Vec<_> = merged.from.iter().flatten().chain([&merged.column]).map(column).collect();
                    self.alike(&members, Evidence::Compared);
                    // A null that fills a gap is declared with the type of what it stands beside.
                    if let Some(filler) = merged.from.iter().flatten().find(|member| self.nulls.contains(member)) {
                        self.nulls.extend((merged.from.iter().flatten().count() == 1).then_some(merged.column));
                        merged.from.iter().flatten().for_each(|member| self.same(*filler, *member));
                    }
                }
            }
            Op::Source(_) | Op::Drop(_) | Op::Sink(_) | Op::Opaque(_) => {}
        }
    }

    fn same(&mut self, a: ColumnId, b: ColumnId) {
        match [a, b].map(|column| self.symbols[column].ty) {
            [Type::Unknown, Type::Unknown] => {
                [&mut self.classes, &mut self.copies].into_iter().for_each(|sets| sets.join(a, b))
            }
            [Type::Unknown, known] => self.hints.push((a, known, Evidence::Told)),
            [known, Type::Unknown] => self.hints.push((b, known, Evidence::Told)),
            _ => {}
        }
    }

    fn measures(&mut self, measures: &[Measure]) {
        for measure in measures {
            match (measure.function, measure.of) {
                (Reducer::Count | Reducer::Unique, _) | (_, None) => {}
                (Reducer::Min | Reducer::Max, Some(of)) => self.same(of, measure.column),
                (_, Some(of)) => self.hints.push((of, Type::Number, Evidence::Operated)),
            }
        }
    }

    /// Notes that `expr` is used as `ty`, which may be unknown.
    fn expression(&mut self, expr: &Expr, ty: Type, evidence: Evidence) {
        self.expect(expr, ty, evidence);
        let Expr::Call(function, args) = expr else {
            return expr.args().iter().for_each(|arg| self.expression(arg, Type::Unknown, evidence));
        };
        for role in [Param::Compared, Param::Chosen] {
            let members = args.iter().enumerate().filter(|(index, _)| function.param(*index, args.len()) == role);
            let evidence = if role == Param::Compared { Evidence::Compared } else { Evidence::Copied };
            self.alike(members.map(|(_, arg)| arg), evidence);
        }
        let has_date = || ty.is_temporal() || args.iter().any(|arg| arg.ty(self.symbols).is_temporal());
        let is_date_arithmetic = matches!(function, Add | Subtract) && has_date();
        for (index, arg) in args.iter().enumerate() {
            let (wanted, evidence) = match (function, function.param(index, args.len())) {
                (Add | Subtract, _) if is_date_arithmetic && index == 0 => (Type::DateTime, Evidence::Added),
                (Subtract, _) if is_date_arithmetic && ty == Type::Number => (Type::DateTime, Evidence::Added),
                (Add | Subtract, _) => (Type::Number, Evidence::Added),
                (ToDate, _) => (Type::DateTime, Evidence::Added),
                (_, Param::Chosen) => (ty, evidence),
                (_, Param::Is(wanted)) if wanted != Type::Text => (wanted, Evidence::Operated),
                _ => (Type::Unknown, evidence),
            };
            self.expression(arg, wanted, evidence);
        }
    }

    fn expect(&mut self, expr: &Expr, ty: Type, evidence: Evidence) {
        if ty != Type::Unknown {
            self.hints.extend(self.unknowns(expr).into_iter().map(|column| (column, ty, evidence)));
        }
    }

    /// The columns of unknown type whose value `expr` can be.
    fn unknowns(&self, expr: &Expr) -> Vec<ColumnId> {
        match expr.column() {
            Some(column) if self.symbols[column].ty == Type::Unknown => vec![column],
            _ => expr.choices().flat_map(|choice| self.unknowns(choice)).collect(),
        }
    }

    fn alike<'e>(&mut self, members: impl IntoIterator<Item = &'e Expr>, evidence: Evidence) {
        let (mut unknowns, mut known) = (Vec::new(), Type::Unknown);
        for member in members {
            unknowns.extend(self.unknowns(member));
            // Text that reads as another type can stand for that type, so it tells nothing.
            let reads_as =
                |text| [Type::Number, Type::Boolean, Type::Date].iter().any(|ty| Value::parse(text, *ty).is_some());
            match member.as_text() {
                Some("") => self.hints.extend(unknowns.first().map(|column| (*column, Type::Text, Evidence::Copied))),
                Some(text) if reads_as(text) => {}
                _ if matches!(member.function(), Some(Add | Subtract)) => {}
                _ => known = known.or(member.ty(self.symbols)),
            }
        }
        unknowns.windows(2).for_each(|pair| self.classes.join(pair[0], pair[1]));
        if let Some(first) = unknowns.first().filter(|_| known != Type::Unknown) {
            self.hints.push((*first, known, evidence));
        }
    }
}
