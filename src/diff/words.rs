//! Facts in the user's words.

use super::meaning::{Pardons, Shown, meanings};
use super::terms::Terms;
use crate::formula::vocabulary::{BDT, DPE, Vocabulary};
use crate::formula::{Dialect, Raiser};
use crate::ir::*;
use rustc_hash::FxHashMap;

pub struct Speaker<'p> {
    pub pipeline: &'p Pipeline,
    /// The language of both sides' formulas, so that they can be compared word by word.
    pub format: Format,
    /// Columns that go by another name than their own.
    pub names: FxHashMap<ColumnId, &'p Name>,
}

/// What the user calls such a node.
pub fn kind_of(node: &Node, format: Format) -> &'static str {
    match &node.op {
        Op::Source(_) => "source",
        Op::Filter(_) => "filter",
        Op::Compute(_) => "transform",
        Op::Drop(_) => "slice",
        Op::Aggregate(_) => "aggregate",
        Op::Join(_) => "join",
        Op::Union(_) => "append",
        Op::Hierarchy(_) => "hierarchy",
        Op::Sink(_) if format == Format::Dpe => "writeback",
        Op::Sink(_) => "output",
        Op::Opaque(_) => "node",
    }
}

/// For each node, one line per thing that it says.
pub fn describe(pipeline: &Pipeline) -> Vec<Vec<String>> {
    let speaker = Speaker { pipeline, format: pipeline.format, names: FxHashMap::default() };
    let nodes = pipeline.nodes.iter().zip(meanings(pipeline, &mut Terms::default(), &Pardons::default())).map(
        |(node, meaning)| {
            let facts = meaning.facts.iter().map(|fact| format!("{}: {}", fact.topic, speaker.say(&fact.shown)));
            let columns = meaning.columns.iter().enumerate().map(|(index, (column, fact))| match &node.op {
                Op::Sink(sink) => format!("mapping: {} <- {}", sink.fields[index].target, speaker.say(&fact.shown)),
                _ => format!("{} `{}`: {}", fact.topic, pipeline.symbols[*column].name, speaker.say(&fact.shown)),
            });
            facts.chain(columns).collect()
        },
    );
    nodes.collect()
}

impl Speaker<'_> {
    fn name(&self, column: ColumnId) -> Name {
        self.names.get(&column).copied().unwrap_or(&self.pipeline.symbols[column].name).clone()
    }

    fn spell<T: Vocabulary>(&self, value: T) -> &'static str {
        value
            .spelling(if self.format == Format::Dpe { DPE } else { BDT })
            .or(value.spelling(BDT))
            .unwrap_or("of unknown type")
    }

    pub fn expression(&self, expr: &Expr) -> String {
        let name_of = |column| Some(self.name(column));
        let dialects = if self.format == Format::Dpe { &[Dialect::Dpe, Dialect::Bdt][..] } else { &[Dialect::Bdt] };
        let spelt =
            dialects.iter().find_map(|dialect| Raiser::new(*dialect, &self.pipeline.symbols, &name_of).text(expr).ok());
        spelt.unwrap_or_else(|| {
            let args: Vec<_> = expr.args().iter().map(|arg| self.expression(arg)).collect();
            match expr {
                Expr::Foreign(foreign) => format!("{}({})", foreign.what, args.join(", ")),
                _ => format!("{:?}({})", expr.function().unwrap_or(Function::In), args.join(", ")),
            }
        })
    }

    fn list(&self, columns: impl IntoIterator<Item = ColumnId>) -> String {
        columns.into_iter().map(|column| self.name(column)).collect::<Vec<_>>().join(", ")
    }

    fn window(&self, Window { partition, order }: &Window) -> String {
        let sorts =
            order.iter().map(|(column, direction)| format!("{} {}", self.name(*column), self.spell(*direction)));
        format!(" per ({}) sorted by ({})", self.list(partition.iter().copied()), sorts.collect::<Vec<_>>().join(", "))
    }

    fn tree(&self, tree: &Hierarchy) -> String {
        let weighted = tree.percentage.map(|column| format!(", weighted by {}", self.name(column))).unwrap_or_default();
        format!("from {} up through {}{weighted}", self.name(tree.id), self.name(tree.parent))
    }

    pub fn say(&self, shown: &Shown) -> String {
        let (symbols, nodes) = (&self.pipeline.symbols, &self.pipeline.nodes);
        match *shown {
            Shown::Word(word) => word.to_owned(),
            Shown::Node(node) => nodes[node].origin.full_name().into(),
            Shown::Column(column) => self.name(column).into(),
            Shown::Key([left, right]) => format!("{} = {}", self.name(left), self.name(right)),
            Shown::Condition(condition) => self.expression(condition),
            Shown::Formula(formula, window) => {
                let Column { ty, scale, .. } = symbols[formula.column];
                let (window, scale) =
                    (window.map(|window| self.window(window)), scale.map(|scale| format!(" with {scale} decimals")));
                format!(
                    "{}{} as {}{}",
                    self.expression(&formula.expr),
                    window.unwrap_or_default(),
                    self.spell(ty),
                    scale.unwrap_or_default()
                )
            }
            Shown::Field(field) => format!("{} as {}", field.name, self.spell(symbols[field.column].ty)),
            Shown::Measure(measure, tree) => {
                let of = measure.of.map_or("rows".into(), |of| self.name(of));
                format!(
                    "{} of {of}{}",
                    self.spell(measure.function),
                    tree.map(|tree| format!(" {}", self.tree(tree))).unwrap_or_default()
                )
            }
            Shown::Path(tree) => {
                format!("{}, {} itself", self.tree(tree), if tree.includes_self { "with" } else { "without" })
            }
            Shown::Pick(node, column) => format!("{} of {}", self.name(column), nodes[node].origin.full_name()),
            Shown::Merged(merged) => merged
                .from
                .iter()
                .map(|from| from.map_or("null".into(), |from| self.name(from)))
                .collect::<Vec<_>>()
                .join(" over "),
            Shown::Opaque(kind @ OpaqueKind::Extension { arguments, .. }) => {
                arguments.iter().fold(kind.describe().into(), |text, (name, value)| format!("{text} {name}={value:?}"))
            }
            Shown::Opaque(OpaqueKind::Foreign { what, content, .. }) => format!("{what} {content}"),
        }
    }
}
