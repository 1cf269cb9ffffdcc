//! One DPE node per operator.

use super::aliases::Fields;
use super::{Raiser, criteria, cut_label};
use crate::dpe::model::{self, FieldType, RollupFunction, SourceType, Storage, TargetCategory, TransformType};
use crate::finding::Code;
use crate::formula::vocabulary::Spelt;
use crate::formula::{self, Dialect};
use crate::ir::build::Builder;
use crate::ir::names::{fold, legal, unqualified};
use crate::ir::*;
use crate::syntax::model::Text;
use compact_str::format_compact;
use rustc_hash::FxHashSet;

/// A node with the current name, label and description, and the given parts.
macro_rules! add {
    ($raiser:ident.$list:ident, $kind:ident { $($field:ident $(: $value:expr)?),* $(,)? }) => {{
        let (name, label) = ($raiser.name.clone().into(), cut_label(&$raiser.origin.full_label()));
        let description = Text::some(&$raiser.origin.description);
        let node = model::$kind { $($field $(: $value)?,)* name, label, description, ..Default::default() };
        $raiser.definition.$list.push(node);
        $raiser.boxes.push(($raiser.name.clone(), $raiser.origin.name.clone()));
    }};
}

fn text(name: &Name) -> Text<'static> {
    name.clone().into()
}

impl Raiser<'_, '_> {
    pub(super) fn node(&mut self, node: &Node, mut inputs: Vec<Fields>) -> Fields {
        let mut input = || inputs.pop().unwrap_or_default();
        match &node.op {
            Op::Source(source) => self.source(source),
            Op::Filter(condition) => self.filter(condition, input()),
            Op::Compute(compute) => self.compute(compute, input()),
            Op::Drop(columns) => self.slice(&columns.iter().copied().collect(), input()),
            Op::Aggregate(aggregate) => self.aggregate(aggregate, input()),
            Op::Hierarchy(tree) => self.hierarchy(tree, input()),
            Op::Sink(sink) => self.writeback(sink, input()),
            Op::Join(join) => self.join(join, &self.pipeline.nodes[node.inputs[1]].origin, &inputs),
            Op::Union(columns) => self.append(columns, inputs),
            Op::Opaque(opaque) => self.opaque(opaque, &inputs),
        }
    }

    fn refuse(&mut self, what: &str) {
        self.findings.add(Code::NoForm, self.origin.span, format!("{what} has no DPE form"));
    }

    fn declare(&self, column: ColumnId, fields: &mut Fields) -> Text<'static> {
        let name = &self.pipeline.symbols[column].name;
        fields.add(column, if fields.is_verbatim { name } else { unqualified(name) }).into()
    }

    fn source(&mut self, source: &Source) -> Fields {
        let mut output = Fields::new(self.pipeline.format);
        let fields = source.fields.iter().map(|field| {
            let column = &self.pipeline.symbols[field.column];
            let ty = (column.ty != Type::Unknown && column.basis <= Basis::Use).then_some(Spelt(column.ty));
            let alias = Some(self.declare(field.column, &mut output));
            model::SourceField { alias, ty, is_key: Some(false), name: text(&field.name), ..Default::default() }
        });
        let kind = match source.object.kind {
            ObjectKind::Crm => SourceType::Standard,
            ObjectKind::Lake => SourceType::Lake,
            ObjectKind::Model => SourceType::Model,
            ObjectKind::Insight => SourceType::Insight,
            ObjectKind::Dataset => SourceType::Analytics,
            ObjectKind::Document => SourceType::Csv,
        };
        add!(self.sources, Source { fields: fields.collect(), object: text(&source.object.name), kind });
        output
    }

    fn filter(&mut self, condition: &Expr, input: Fields) -> Fields {
        let (criteria, logic) =
            criteria::spell(condition, &self.pipeline.symbols, &|column| input.alias(column)).unwrap_or_default();
        add!(
            self.filters,
            Filter { criteria, logic: Some(Text::new(logic)), is_dynamic: Some(false), source: text(&input.node) }
        );
        input
    }

    fn formula(&mut self, formula: &Formula, alias: Text<'static>, input: &Fields) -> model::Formula<'static> {
        let symbols = &self.pipeline.symbols;
        let (column, name_of) = (&symbols[formula.column], |column| Some(input.alias(column)));
        let expression =
            formula::Raiser::new(Dialect::Dpe, symbols, &name_of).write(&formula.expr, formula.span, self.findings);
        if column.ty == Type::Unknown && !expression.is_empty() {
            self.findings.add(
                Code::AssumedText,
                formula.span,
                format!("`{alias}` is declared as Text for want of a type"),
            );
        }
        let scale = column.scale.or_else(|| formula.expr.scale(symbols)).unwrap_or(UNROUNDED).min(UNROUNDED);
        let (length, scale) = match column.ty.or(Type::Text) {
            Type::Text => (Some(column.length.unwrap_or(255)), None),
            Type::Number if scale == UNROUNDED => (Some(38), Some(scale)),
            Type::Number => (Some(column.length.unwrap_or(18)), Some(scale)),
            _ => (None, None),
        };
        let (ty, length, scale) =
            (Spelt(column.ty.or(Type::Text)), length.map(|digits| digits as i32), scale.map(i32::from));
        model::Formula { alias, ty, scale, expression: Text::new(expression), length, node: None }
    }

    fn compute(&mut self, compute: &Compute, mut input: Fields) -> Fields {
        let formulas = compute.formulas.iter().map(|formula| {
            let alias = self.declare(formula.column, &mut input);
            self.formula(formula, alias, &input)
        });
        let formulas = formulas.collect();
        let Window { partition, order } = compute.window.clone().unwrap_or_default();
        let sort = |(column, direction)| model::OrderField {
            field: input.alias(column).into(),
            direction: Spelt(direction),
            node: None,
        };
        add!(
            self.transforms,
            Transform {
                formulas,
                partition: partition.into_iter().map(|column| input.alias(column).into()).collect(),
                order: order.into_iter().map(sort).collect(),
                source: text(&input.node),
                kind: if compute.window.is_some() { TransformType::ComputeRelative } else { TransformType::Expression },
            }
        );
        input
    }

    fn slice(&mut self, gone: &FxHashSet<ColumnId>, mut input: Fields) -> Fields {
        let dropped = input
            .remove(|column| gone.contains(&column))
            .into_iter()
            .map(|alias| model::DroppedField { field: alias.into(), node: None });
        add!(
            self.transforms,
            Transform { dropped: dropped.collect(), source: text(&input.node), kind: TransformType::Slice }
        );
        input
    }

    fn aggregate(&mut self, aggregate: &Aggregate, input: Fields) -> Fields {
        let mut output = Fields::new(self.pipeline.format);
        let groups = aggregate.groups.iter().map(|group| output.add(*group, &input.alias(*group)).into()).collect();
        let fields = aggregate.measures.iter().map(|measure| {
            if measure.function == Reducer::Median {
                self.refuse("the aggregate `MEDIAN`");
            }
            let field = measure.of.map(|of| input.alias(of)).unwrap_or_default().into();
            model::AggregateField {
                function: Spelt(measure.function),
                alias: self.declare(measure.column, &mut output),
                field,
                node: None,
            }
        });
        let fields = fields.collect();
        add!(self.aggregates, Aggregate { fields, groups, source: text(&input.node) });
        output
    }

    fn hierarchy(&mut self, tree: &Hierarchy, mut input: Fields) -> Fields {
        if self.pipeline.format == Format::Bdt && !tree.rollups.is_empty() {
            let message = "Salesforce lists hierarchy aggregation as missing from the Data Cloud runtime";
            self.findings.add(Code::HierarchyShape, self.origin.span, message);
        }
        let path = tree.path.map(|path| self.declare(path, &mut input)).unwrap_or_default();
        let rollups = tree.rollups.iter().map(|rollup| model::Rollup {
            field: rollup.of.map_or("*".into(), |of| input.alias(of)).into(),
            alias: Some(self.declare(rollup.column, &mut input)),
            function: if rollup.function == Reducer::Sum { RollupFunction::Sum } else { RollupFunction::Count },
            node: None,
        });
        add!(
            self.hierarchies,
            Hierarchy {
                rollups: rollups.collect(),
                path,
                aggregates: (!tree.rollups.is_empty()).then_some(true),
                includes_self: Some(tree.includes_self),
                parent: input.alias(tree.parent).into(),
                percentage: tree.percentage.map(|column| input.alias(column).into()),
                id: input.alias(tree.id).into(),
                source: text(&input.node),
            }
        );
        input
    }

    fn join(&mut self, join: &Join, right: &Origin, sides: &[Fields]) -> Fields {
        let mut output = Fields::new(self.pipeline.format);
        // A qualified name says nothing new, so such a column keeps its alias unless one with a name of its own took that.
        let keeps_alias =
            |pick: &Pick| self.pipeline.symbols[pick.column].name.contains('.') && self.pipeline.format == Format::Bdt;
        for pick in join
            .picks
            .iter()
            .filter(|pick| !keeps_alias(pick))
            .chain(join.picks.iter().filter(|pick| keeps_alias(pick)))
        {
            let is_unnamed = keeps_alias(pick) || pick.column == pick.from;
            let mut wanted = if is_unnamed {
                sides[pick.side].alias(pick.from)
            } else {
                self.pipeline.symbols[pick.column].name.clone()
            };
            if pick.side == 1
                && !output.taken.is_free(&if output.is_verbatim { wanted.clone() } else { legal(&wanted) })
            {
                wanted = format_compact!("{}_{wanted}", right.short_name());
            }
            output.add(pick.column, &wanted);
        }
        let fields = join.picks.iter().map(|pick| {
            let (alias, side) = (output.alias(pick.column).into(), &sides[pick.side]);
            model::JoinField { alias, field: side.alias(pick.from).into(), source: text(&side.node), node: None }
        });
        let key = |pair: &[ColumnId; 2]| model::JoinKey {
            left: sides[0].alias(pair[0]).into(),
            right: sides[1].alias(pair[1]).into(),
            node: None,
        };
        add!(
            self.joins,
            Join {
                fields: fields.collect(),
                is_multi_value: matches!(join.kind, JoinKind::Lookup | JoinKind::MultiLookup)
                    .then_some(join.kind == JoinKind::MultiLookup),
                keys: join.keys.iter().map(key).collect(),
                left: text(&sides[0].node),
                right: text(&sides[1].node),
                kind: Spelt(join.kind),
            }
        );
        let brings_number = |pick: &Pick| pick.side == 1 && self.pipeline.symbols[pick.from].ty == Type::Number;
        if self.pipeline.format == Format::Bdt && join.kind == JoinKind::Lookup && join.picks.iter().any(brings_number)
        {
            let message =
                format!("where `{}` finds no match, a number that may have been 0 is now null", self.origin.id);
            self.findings.add(Code::LookupNumbers, self.origin.span, message);
        }
        output
    }

    /// A DPE appends by alias, so a column that has another alias on some side is copied there.
    fn append(&mut self, merged: &[Merged], inputs: Vec<Fields>) -> Fields {
        let mut output = Fields::new(self.pipeline.format);
        for one in merged {
            let wanted = legal(unqualified(&self.pipeline.symbols[one.column].name));
            // A number from an earlier round trip is not numbered again.
            let stem = names::unnumbered(&wanted).unwrap_or(&wanted);
            let held = || inputs.iter().zip(&one.from).filter_map(|(input, from)| Some(input.alias((*from)?)));
            let suits = |alias: &Name| {
                let is_own = |(input, from): (&Fields, &Option<ColumnId>)| {
                    from.is_some_and(|from| fold(&input.alias(from)) == fold(alias))
                };
                output.taken.is_free(alias)
                    && inputs.iter().zip(&one.from).all(|side| side.0.taken.is_free(alias) || is_own(side))
            };
            let alias =
                held().chain((2..).map(|number| format_compact!("{}_{number}", names::cut(stem, 70)))).find(suits);
            output.add(one.column, &alias.unwrap_or_default());
        }
        let sources = inputs
            .into_iter()
            .enumerate()
            .map(|(side, input)| self.align(merged, side, &output, input).into())
            .collect();
        let is_disjoint = Some(merged.iter().any(|one| one.from.contains(&None)));
        add!(self.appends, Append { is_disjoint, sources });
        output
    }

    /// Returns the node that has this side's columns under the aliases of `output`, and no others.
    fn align(&mut self, merged: &[Merged], side: usize, output: &Fields, mut input: Fields) -> Name {
        let main = self.name.clone();
        let (mut formulas, mut extra) = (Vec::new(), input.aliases.keys().copied().collect::<FxHashSet<_>>());
        for (one, from) in merged.iter().filter_map(|one| Some((one, one.from[side]?))) {
            let alias = output.alias(one.column);
            if fold(&input.alias(from)) == fold(&alias) {
                extra.remove(&from);
            } else {
                let symbols = &self.pipeline.symbols;
                let expr = Builder::new(symbols).coerce(Expr::Column(from), symbols[one.column].ty);
                formulas.push(self.formula(
                    &Formula { column: one.column, expr, span: self.origin.span },
                    alias.into(),
                    &input,
                ));
            }
        }
        if !formulas.is_empty() {
            self.name = self.names.fresh(&format!("{main}_Names"));
            add!(self.transforms, Transform { formulas, source: text(&input.node) });
            input.node = self.name.clone();
        }
        if !extra.is_empty() {
            self.name = self.names.fresh(&format!("{main}_Drop"));
            self.slice(&extra, input);
            return std::mem::replace(&mut self.name, main);
        }
        self.name = main;
        input.node
    }

    fn opaque(&mut self, opaque: &Opaque, inputs: &[Fields]) -> Fields {
        let mut output = Fields::new(self.pipeline.format);
        for (column, alias) in inputs.iter().flat_map(|input| &input.aliases) {
            output.taken.reserve(alias);
            output.aliases.entry(*column).or_insert(alias.clone());
        }
        opaque.added.iter().for_each(|column| _ = self.declare(*column, &mut output));
        let (namespace, name, arguments) = match &opaque.kind {
            OpaqueKind::Extension { namespace, name, arguments } => (namespace, name, arguments),
            OpaqueKind::Foreign { what, .. } => {
                self.refuse(what);
                return output;
            }
        };
        let mut message = format!("the extension `{namespace}.{name}` must exist as a custom node");
        let seen = || {
            opaque
                .inputs
                .iter()
                .flatten()
                .cloned()
                .chain(opaque.added.iter().map(|added| (self.pipeline.symbols[*added].name.clone(), *added)))
        };
        if let Some((name, column)) = seen().find(|(name, column)| output.alias(*column) != name) {
            message += &format!("; it now sees columns under aliases, such as `{}` for `{name}`", output.alias(column));
        }
        self.findings.add(Code::Extension, self.origin.span, message);
        let arguments = arguments.iter().map(|(key, value)| {
            let named = seen().find(|(name, _)| name == value).map(|(_, column)| output.alias(column));
            model::Argument { name: text(key), value: Text::some(named.as_ref().unwrap_or(value)), node: None }
        });
        let sources = inputs.iter().map(|input| text(&input.node)).collect();
        add!(
            self.custom_nodes,
            CustomNode { extension: text(name), namespace: text(namespace), arguments: arguments.collect(), sources }
        );
        output
    }

    fn writeback(&mut self, sink: &Sink, input: Fields) -> Fields {
        if sink.mode == WriteMode::Marked {
            self.refuse("the write mode `MERGE_UPSERT_DELETE`");
        }
        if let Some((what, span)) = &sink.foreign {
            self.findings.add(Code::NoForm, *span, format!("{what} has no DPE form"));
        }
        if sink.target.kind.in_data_cloud() && sink.key().is_none() && !sink.fields.is_empty() {
            self.findings.add(
                Code::NoKey,
                self.origin.span,
                format!("no primary key of `{}` is known", sink.target.name),
            );
        }
        let fields = sink.fields.iter().map(|mapping| model::WritebackField {
            role: [None, Some(FieldType::Key), Some(FieldType::Qualifier), Some(FieldType::EventTime)]
                [mapping.role as usize],
            is_variable: Some(false),
            field: input.alias(mapping.column).into(),
            target: Some(text(&mapping.target)),
            ..Default::default()
        });
        add!(
            self.writebacks,
            Writeback {
                fields: fields.collect(),
                changed_rows_only: Some(false),
                operation: Some(Spelt(sink.mode)),
                source: text(&input.node),
                storage: Some(if sink.target.kind == ObjectKind::Model { Storage::Model } else { Storage::Lake }),
                category: [None, Some(TargetCategory::Profile), Some(TargetCategory::Engagement)]
                    [sink.category as usize],
                target: text(&sink.target.name),
            }
        );
        Fields::default()
    }
}
