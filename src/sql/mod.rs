//! A Spark SQL script with one temporary view per operator.
//!
//! It reads tables that are named after the source objects, and leaves a view named after each target.

mod hierarchy;
mod join;

use crate::finding::{Code, Findings, Span};
use crate::formula::vocabulary::{THIRD, Vocabulary};
use crate::formula::{Dialect, Raiser};
use crate::ir::flow::Flow;
use crate::ir::names::Namer;
use crate::ir::validate::Valid;
use crate::ir::*;
use indexmap::IndexMap;
use std::fmt::Write;

const PREAMBLE: &str = "-- Reads one table per source object, and leaves one temporary view per target.
-- The conversions below rest on these two settings.
set spark.sql.ansi.enabled = false;
set spark.sql.session.timeZone = UTC;
";

/// A view, as its readers see it.
#[derive(Clone, Default)]
struct View {
    name: String,
    columns: IndexMap<ColumnId, Name>,
    taken: Namer,
}

impl View {
    fn column(&self, column: ColumnId) -> String {
        self.columns.get(&column).map_or_else(String::new, |name| quote(name))
    }
}

fn quote(name: &str) -> String {
    // Spark's shells substitute `${name}` and split at `;` before they parse, even inside a name.
    format!("`{}`", name.replace('`', "``").replace(['$', ';', '\n', '\r'], "_"))
}

fn select(items: impl IntoIterator<Item = String>, from: &str) -> String {
    let items: Vec<_> = items.into_iter().collect();
    match items.len() {
        0 => format!("select 1 as `_row`\nfrom {from}"),
        1 => format!("select {}\nfrom {from}", items[0]),
        _ => format!("select\n  {}\nfrom {from}", items.join(",\n  ")),
    }
}

fn aliased(value: String, name: String) -> String {
    if value == name { value } else { format!("{value} as {name}") }
}

struct Writer<'p, 'f> {
    symbols: &'p Symbols,
    findings: &'f mut Findings,
    out: String,
    names: Namer,
    origin: &'p Origin,
}

pub fn write(pipeline: &Valid, findings: &mut Findings) -> String {
    let mut names = Namer::default();
    // A temporary view would hide a table of its name.
    pipeline.sources().for_each(|(_, source)| _ = names.reserve(&source.object.name));
    pipeline.sinks().for_each(|(_, sink)| _ = names.reserve(&sink.target.name));
    let mut writer = Writer {
        symbols: &pipeline.symbols,
        findings,
        out: PREAMBLE.to_owned(),
        names,
        origin: &pipeline.nodes[0].origin,
    };
    let mut flow = Flow::<View>::new(pipeline.readers());
    let (mut outputs, mut written) = (Vec::new(), Namer::default());
    pipeline.sources().for_each(|(_, source)| _ = written.reserve(&source.object.name));
    for (id, node) in pipeline.nodes.iter().enumerate() {
        writer.findings.enter(&node.origin.id);
        writer.origin = &node.origin;
        let inputs = flow.take_owned(&node.inputs);
        if let Op::Sink(sink) = &node.op {
            let name = if written.reserve(&sink.target.name) {
                sink.target.name.clone()
            } else {
                writer.names.fresh(&node.origin.id)
            };
            let items =
                sink.fields.iter().map(|mapping| aliased(inputs[0].column(mapping.column), quote(&mapping.target)));
            outputs.push((quote(&name), select(items, &inputs[0].name)));
        }
        flow.put(id, writer.node(&node.op, inputs));
    }
    writer.findings.leave();
    outputs.iter().for_each(|(name, query)| writer.define(name, query));
    writer.out
}

impl Writer<'_, '_> {
    fn define(&mut self, name: &str, query: &str) {
        let _ = write!(self.out, "\ncreate or replace temporary view {name} as\n{query};\n");
    }

    /// Defines the next view of the current node, and returns its name.
    fn view(&mut self, query: &str) -> String {
        let name = quote(&self.names.fresh(&self.origin.full_name()));
        self.define(&name, query);
        name
    }

    fn declare(&self, column: ColumnId, view: &mut View) -> String {
        let name = view.taken.fresh(&self.symbols[column].name);
        view.columns.insert(column, name);
        view.column(column)
    }

    fn refuse(&mut self, what: &str) {
        self.findings.add(Code::NoForm, self.origin.span, format!("{what} has no Spark SQL form"));
    }

    fn expression(&mut self, expr: &Expr, span: Span, input: &View) -> String {
        let name_of = |column| Some(input.columns.get(&column).cloned().unwrap_or_default());
        Raiser::new(Dialect::Spark, self.symbols, &name_of).write(expr, span, self.findings)
    }

    /// A column as a value of `ty`.
    fn converted(&mut self, column: ColumnId, ty: Type, input: &View) -> String {
        let expr = build::Builder::new(self.symbols).coerce(Expr::Column(column), ty);
        self.expression(&expr, self.origin.span, input)
    }

    fn node(&mut self, op: &Op, mut inputs: Vec<View>) -> View {
        let mut output = View::default();
        let query = match op {
            Op::Source(source) => {
                let items = source
                    .fields
                    .iter()
                    .map(|field| aliased(quote(&field.name), self.declare(field.column, &mut output)));
                select(items, &quote(&source.object.name))
            }
            Op::Filter(condition) => {
                output = inputs.remove(0);
                format!(
                    "select *\nfrom {}\nwhere {}",
                    output.name,
                    self.expression(condition, self.origin.span, &output)
                )
            }
            Op::Drop(dropped) => {
                output = inputs.remove(0);
                let dropped: rustc_hash::FxHashSet<_> = dropped.iter().collect();
                output
                    .columns
                    .extract_if(.., |column, _| dropped.contains(column))
                    .for_each(|(_, name)| output.taken.release(&name));
                select(output.columns.values().map(|name| quote(name)), &output.name)
            }
            Op::Compute(compute) => return self.compute(compute, inputs.remove(0)),
            Op::Hierarchy(tree) => return self.hierarchy(tree, inputs.remove(0)),
            Op::Aggregate(aggregate) => self.aggregate(aggregate, &inputs[0], &mut output),
            Op::Join(join) => self.join(join, &inputs, &mut output),
            Op::Union(columns) => self.union(columns, &inputs, &mut output),
            Op::Opaque(opaque) => {
                self.refuse(&opaque.kind.describe());
                return output;
            }
            Op::Sink(sink) => {
                sink.foreign.iter().for_each(|(what, _)| self.refuse(what));
                return output;
            }
        };
        View { name: self.view(&query), ..output }
    }

    fn compute(&mut self, compute: &Compute, mut view: View) -> View {
        let mut rest = &compute.formulas[..];
        while !rest.is_empty() {
            let mut made = rustc_hash::FxHashSet::default();
            let is_independent = |(index, formula): (usize, &Formula)| {
                let stands_alone = index > 0 && (formula.expr.multiplies_rows() || rest[0].expr.multiplies_rows());
                !stands_alone
                    && formula.expr.columns().iter().all(|read| !made.contains(read))
                    && made.insert(formula.column)
            };
            let count = rest.iter().enumerate().map(is_independent).take_while(|holds| *holds).count();
            let (layer, later) = rest.split_at(count);
            let items: Vec<_> = layer
                .iter()
                .map(|formula| {
                    format!("{} as {}", self.formula(formula, &view), self.declare(formula.column, &mut view))
                })
                .collect();
            let mut query = select(std::iter::once("*".to_owned()).chain(items), &view.name);
            if let Some(window) =
                compute.window.as_ref().filter(|_| layer.iter().any(|formula| formula.expr.has_window()))
            {
                query += &window_clause(window, &view, layer);
            }
            view.name = self.view(&query);
            if layer.iter().any(|formula| formula.expr.is_volatile()) {
                let _ =
                    writeln!(self.out, "-- Every reader must see the same generated ids.\ncache table {};", view.name);
            }
            rest = later;
        }
        view
    }

    fn formula(&mut self, formula: &Formula, input: &View) -> String {
        let (column, text) = (&self.symbols[formula.column], self.expression(&formula.expr, formula.span, input));
        match column.scale {
            _ if formula.expr == Expr::NULL => null_of(column.ty),
            Some(scale) if formula.expr.multiplies_rows() || formula.expr.is_integer() && scale == 0 => text,
            Some(scale) => format!("cast({text} as decimal({}, {scale}))", 22 + scale.min(16)),
            None => text,
        }
    }

    fn measure(&mut self, measure: &Measure, input: &View) -> String {
        let function = measure.function.spelling(THIRD).unwrap_or_default();
        match (measure.function, measure.of) {
            (_, None) => "count(*)".to_owned(),
            (Reducer::Unique, Some(of)) => format!("count(distinct {})", input.column(of)),
            (_, Some(of)) => format!("{function}({})", input.column(of)),
        }
    }

    fn aggregate(&mut self, aggregate: &Aggregate, input: &View, output: &mut View) -> String {
        let groups: Vec<_> = aggregate.groups.iter().map(|group| input.column(*group)).collect();
        let mut items: Vec<_> =
            aggregate.groups.iter().map(|group| aliased(input.column(*group), self.declare(*group, output))).collect();
        for measure in &aggregate.measures {
            items.push(aliased(self.measure(measure, input), self.declare(measure.column, output)));
        }
        let grouping = if groups.is_empty() { String::new() } else { format!("\ngroup by {}", groups.join(", ")) };
        select(items, &input.name) + &grouping
    }

    fn union(&mut self, columns: &[Merged], inputs: &[View], output: &mut View) -> String {
        let names: Vec<_> = columns.iter().map(|merged| self.declare(merged.column, output)).collect();
        let sides = inputs.iter().enumerate().map(|(side, input)| {
            let items = columns.iter().zip(&names).map(|(merged, name)| {
                let ty = self.symbols[merged.column].ty;
                aliased(
                    merged.from[side].map_or_else(|| "null".to_owned(), |from| self.converted(from, ty, input)),
                    name.clone(),
                )
            });
            select(items, &input.name)
        });
        sides.collect::<Vec<_>>().join("\nunion all\n")
    }
}

fn null_of(ty: Type) -> String {
    let spelling = ["string", "string", "decimal(18, 6)", "boolean", "date", "timestamp", "array<string>"][ty as usize];
    format!("cast(null as {spelling})")
}

/// Defines the windows that the formulas name: `ordered`, and `whole` for the ends of a partition.
fn window_clause(window: &Window, input: &View, formulas: &[Formula]) -> String {
    let partition: Vec<_> = window.partition.iter().map(|column| input.column(*column)).collect();
    let sort = |(column, direction): &(ColumnId, Direction)| {
        format!("{} {}", input.column(*column), direction.spelling(THIRD).unwrap_or_default())
    };
    let order: Vec<_> = window.order.iter().map(sort).collect();
    let partition =
        if partition.is_empty() { String::new() } else { format!("partition by {} ", partition.join(", ")) };
    let ordered =
        format!("{partition}order by {}", if order.is_empty() { "true".to_owned() } else { order.join(", ") });
    let needs_whole = formulas
        .iter()
        .any(|formula| formula.expr.any(&|expr| matches!(expr.function(), Some(Function::First | Function::Last))));
    let whole = format!(",\n  whole as ({ordered} rows between unbounded preceding and unbounded following)");
    format!("\nwindow ordered as ({ordered}){}", if needs_whole { &whole } else { "" })
}
