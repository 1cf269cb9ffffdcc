//! Sources, and the nodes between a source and a writeback other than filters.

use super::{Lowerer, details, text};
use crate::dpe::model::{self, RollupFunction, SourceType, TransformType};
use crate::finding::Code;
use crate::ir::graph::{Graph, describe_cycle};
use crate::ir::scope::{Relation, Scope};
use crate::ir::*;
use crate::syntax::model::{Record, Text};

impl Lowerer<'_, '_> {
    fn field(&mut self, input: &Relation, name: &Text) -> ColumnId {
        self.cx.field(input, name, name.span)
    }

    pub(super) fn source(&mut self, source: &model::Source) -> Relation {
        let kind = match source.kind {
            SourceType::Standard | SourceType::Crm => ObjectKind::Crm,
            SourceType::Lake => ObjectKind::Lake,
            SourceType::Model => ObjectKind::Model,
            SourceType::Insight => ObjectKind::Insight,
            SourceType::Analytics => ObjectKind::Dataset,
            SourceType::Csv | SourceType::Context => ObjectKind::Document,
        };
        self.cx.require(!source.fields.is_empty(), "has no fields");
        if let Some((file, name)) =
            source.file.as_ref().and_then(|file| Some((file, file.trim().strip_prefix("{!")?.strip_suffix('}')?)))
        {
            self.use_variable(name, file.span);
        }
        let mut scope = Scope::new(source.fields.len(), source.fields.is_empty());
        let fields = source.fields.iter().map(|field| {
            if kind == ObjectKind::Crm && field.name.matches('.').count() > 3 {
                self.cx.findings.add(
                    Code::InvalidNode,
                    field.name.span,
                    format!("`{}` follows more than three relationships", field.name),
                );
            }
            let alias = field.alias.as_ref().filter(|alias| !alias.is_empty()).unwrap_or(&field.name);
            let column = Column::new(alias.trim(), field.ty.unwrap_or_default().0, alias.span);
            SourceField { name: field.name.trim().into(), column: self.cx.declare(&mut scope, column) }
        });
        let (fields, object) = (fields.collect(), Object { name: source.object.trim().into(), kind });
        let settings = ["CSVDelimiter", "fileIdentifier", "filePath", "fileSource", "parentDataSource"];
        let details = details(source.node.filter(|_| kind == ObjectKind::Document), &settings);
        self.cx.push(Op::Source(Source { object, fields, details }), Vec::new(), scope)
    }

    pub(super) fn join(&mut self, join: &model::Join, inputs: &[Relation]) -> Relation {
        let sides = [join.left.trim_ascii(), join.right.trim_ascii()];
        let is_self_join = sides[0].eq_ignore_ascii_case(sides[1]) && !sides[0].is_empty();
        self.cx.require(!is_self_join, "has one node on both sides, so its fields cannot name a side");
        self.cx.require(!join.keys.is_empty(), "has no `joinKeys`");
        self.cx.require(!join.fields.is_empty(), "has no `fields`");
        let keys = join
            .keys
            .iter()
            .map(|key| [self.field(&inputs[0], &key.left), self.field(&inputs[1], &key.right)])
            .collect();
        let mut scope = Scope::new(join.fields.len(), join.fields.is_empty());
        let unknown = Relation { scope: Scope::new(0, true).into(), ..Relation::default() };
        let picks = join.fields.iter().map(|field| {
            let side = sides.iter().position(|side| side.eq_ignore_ascii_case(field.source.trim()));
            if side.is_none() && !field.source.is_empty() && inputs.iter().all(|input| !input.name.is_empty()) {
                let message = format!("`{}` is neither side of `{}`", field.source, join.name);
                self.cx.findings.misspelt(
                    Code::UnknownNode,
                    field.source.span,
                    message,
                    &field.source,
                    [&*join.left, &*join.right],
                );
            }
            let from = self.field(side.map_or(&unknown, |side| &inputs[side]), &field.field);
            let is_unchanged = side == Some(0) && *field.alias == *field.field;
            let column =
                if is_unchanged { from } else { self.cx.symbols().derive(from, field.alias.trim(), field.alias.span) };
            self.cx.define(&mut scope, &field.alias, column, field.alias.span);
            Pick { side: side.unwrap_or(0), from, column }
        });
        let picks = picks.collect();
        let is_multi = join.kind.0 == JoinKind::Lookup && join.is_multi_value == Some(true);
        let kind = if is_multi { JoinKind::MultiLookup } else { join.kind.0 };
        self.cx.push(Op::Join(Join { kind, keys, picks }), inputs.iter().map(|input| input.node).collect(), scope)
    }

    pub(super) fn transform(&mut self, node: &model::Transform, mut input: Relation) -> Relation {
        let states_kind = node.node.is_some_and(|node| {
            node.word("transformationType").is_some_and(|kind| {
                TransformType::SPELLINGS.iter().any(|(_, spelling)| spelling.eq_ignore_ascii_case(kind))
            })
        });
        let is_slice = if states_kind { node.kind == TransformType::Slice } else { node.formulas.is_empty() };
        self.cx.require(
            if is_slice { node.formulas.is_empty() } else { node.dropped.is_empty() },
            "both adds and drops fields",
        );
        if is_slice {
            let dropped: rustc_hash::FxHashSet<_> =
                node.dropped.iter().map(|dropped| self.field(&input, &dropped.field)).collect();
            return self.cx.drop(input, |column| dropped.contains(&column));
        }
        let is_window = if states_kind { node.kind == TransformType::ComputeRelative } else { !node.order.is_empty() };
        let window = is_window.then(|| Window {
            partition: node.partition.iter().map(|name| self.field(&input, name)).collect(),
            order: node.order.iter().map(|sort| (self.field(&input, &sort.field), sort.direction.0)).collect(),
        });
        window.iter().for_each(|window| self.cx.warn_of_ties(window));
        let formulas = self.formulas(&node.formulas, &mut input);
        self.cx.then(input, Op::Compute(Compute { formulas, window }))
    }

    /// A formula can read the others of its node, so they are put in dependency order.
    fn formulas(&mut self, fields: &[model::Formula], input: &mut Relation) -> Vec<Formula> {
        let first = self.cx.symbols().columns.len();
        for field in fields {
            let column = Column::new(field.alias.trim(), field.ty.0, field.alias.span).sized(field.length, field.scale);
            self.cx.declare(input.scope_mut(), column);
        }
        let lowered = fields.iter().enumerate().map(|(index, field)| {
            let (text, known) = (&field.expression, self.cx.findings.list.len());
            let expr = if text.is_empty() { Expr::NULL } else { self.formula(text, text.span, input) };
            self.cx.findings.list[known..]
                .iter_mut()
                .for_each(|finding| _ = finding.label(format!("in formula `{}`", field.alias)));
            Some(Formula { column: ColumnId((first + index) as u32), expr, span: text.span })
        });
        let mut formulas: Vec<_> = lowered.collect();
        let sibling = |column: ColumnId| (column.0 as usize).checked_sub(first).filter(|index| *index < fields.len());
        let reads = formulas
            .iter()
            .flatten()
            .map(|formula| formula.expr.columns().into_iter().filter_map(sibling).map(Some).collect());
        let graph = Graph::ordered(0..fields.len(), reads.collect(), |cycle, _| {
            let message =
                format!("the formulas read each other: {}", describe_cycle(cycle, |index| &fields[index].alias));
            self.cx.findings.add(Code::Cycle, fields[cycle[0]].expression.span, message);
        });
        graph.order.into_iter().filter_map(|index| formulas[index].take()).collect()
    }

    pub(super) fn aggregate(&mut self, node: &model::Aggregate, input: Relation) -> Relation {
        self.cx.require(!node.groups.is_empty() || !node.fields.is_empty(), "has neither groups nor fields");
        let mut scope = Scope::new(node.groups.len() + node.fields.len(), false);
        let groups = node.groups.iter().map(|name| {
            let column = self.field(&input, name);
            self.cx.define(&mut scope, name, column, name.span);
            column
        });
        let groups = groups.collect();
        let measures = node
            .fields
            .iter()
            .map(|field| self.measure(field.function.0, &field.field, &field.alias, &input, &mut scope));
        let measures = measures.collect();
        self.cx.push(Op::Aggregate(Aggregate { groups, measures }), vec![input.node], scope)
    }

    fn measure(
        &mut self,
        function: Reducer,
        field: &Text,
        alias: &Text,
        input: &Relation,
        scope: &mut Scope,
    ) -> Measure {
        let of = (function != Reducer::Count || field.trim() != "*").then(|| self.field(input, field));
        let ty = self.cx.measure_type(function, of);
        Measure { column: self.cx.declare(scope, Column::new(alias.trim(), ty, alias.span)), function, of }
    }

    pub(super) fn append(&mut self, node: &model::Append, inputs: &[Relation]) -> Relation {
        self.cx.require(inputs.len() > 1, "has fewer than two sources");
        let mut scope = Scope::new(0, inputs.len() < 2 || inputs.iter().any(|input| input.scope.is_open));
        let mut columns = Vec::new();
        for (name, from) in inputs.iter().flat_map(|input| input.scope.iter()) {
            if scope.get(name).is_none() {
                let column = self.cx.pipeline.symbols.derive(*from, name.clone(), node.name.span);
                scope.insert(name, column);
                columns.push(Merged { column, from: inputs.iter().map(|input| input.scope.get(name)).collect() });
            }
        }
        if let Some(partial) = columns
            .iter()
            .find(|merged| merged.from.contains(&None) && !scope.is_open && node.is_disjoint != Some(true))
        {
            let name = &self.cx.pipeline.symbols[partial.column].name;
            let message = format!(
                "`{name}` is missing from a source of `{}`, which does not allow that; it is taken as null there",
                node.name
            );
            self.cx.report(Code::MixedTypes, message).help("set `isDisjointedSchema`, or give every source the field");
        }
        self.cx.push(Op::Union(columns), inputs.iter().map(|input| input.node).collect(), scope)
    }

    pub(super) fn hierarchy(&mut self, node: &model::Hierarchy, mut input: Relation) -> Relation {
        let (id, parent) = (self.field(&input, &node.id), self.field(&input, &node.parent));
        let wanted = if node.aggregates == Some(false) { &[][..] } else { &node.rollups };
        let percentage = node
            .percentage
            .as_ref()
            .filter(|name| !name.is_empty() && !wanted.is_empty())
            .map(|name| self.field(&input, name));
        let mut scope = Scope::default();
        let rollups = wanted.iter().map(|rollup| {
            let function = if rollup.function == RollupFunction::Sum { Reducer::Sum } else { Reducer::Count };
            let made = Text {
                value: names::legal(&format!("{}_{}", rollup.function.spelling(), rollup.field)).into_string().into(),
                span: rollup.head(),
            };
            self.measure(function, &rollup.field, rollup.alias.as_ref().unwrap_or(&made), &input, &mut scope)
        });
        let rollups = rollups.collect();
        let path = Some(self.cx.declare(input.scope_mut(), Column::new(node.path.trim(), Type::Text, node.path.span)));
        for (name, column) in scope.iter() {
            self.cx.define(input.scope_mut(), name, *column, node.name.span);
        }
        let includes_self = node.includes_self == Some(true);
        self.cx.then(input, Op::Hierarchy(Hierarchy { id, parent, path, includes_self, rollups, percentage }))
    }

    pub(super) fn custom(&mut self, node: &model::CustomNode, inputs: &[Relation]) -> Relation {
        let arguments =
            node.arguments.iter().map(|argument| (argument.name.trim().into(), text(&argument.value).into()));
        self.cx.extension(node.namespace.trim(), node.extension.trim(), arguments.collect(), inputs)
    }

    pub(super) fn forecast(&mut self, node: &model::Forecast, input: Relation) -> Relation {
        let read =
            node.measures.iter().map(|measure| &measure.field).chain(node.groups.iter().map(|group| &group.field));
        read.chain([&node.date_field]).for_each(|name| _ = self.field(&input, name));
        let parts = node.node.into_iter().flat_map(|node| node.children());
        let parts = parts.filter(|part| !["name", "label", "description", "sourceName"].contains(&&*part.key));
        let mut content: Vec<_> = parts
            .flat_map(|part| part.items().iter().map(|item| format!("{}={}", part.key, item.canonical_text())))
            .collect();
        content.sort();
        self.cx.foreign("a forecast", content.join(" "), &[input])
    }
}
