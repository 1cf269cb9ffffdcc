//! The nodes with one input: filters, formulas, slices, aggregates and hierarchies.

use super::{Columns, Raiser, Stream, drop_slice, texts};
use crate::bdt::model::{self, Action, AggregateKind, Language};
use crate::finding::{Code, Span};
use crate::formula::vocabulary::{BDT, Spelt, Test, Vocabulary};
use crate::formula::{self, Dialect};
use crate::ir::criteria::{self, Criterion};
use crate::ir::*;
use crate::syntax::model::{Any, Text};
use Function::*;

/// Declared lengths are not enforced in a DPE, so a number never gets fewer digits than this.
const LEAST_PRECISION: u32 = 18;
const MOST_PRECISION: u32 = 38;

impl<'p> Raiser<'p, '_> {
    fn sql(&mut self, expr: &Expr, span: Span, columns: &Columns<'p>) -> Text<'p> {
        let name_of = |column| columns.get(column).map(Name::from);
        let raiser = formula::Raiser::new(Dialect::Bdt, &self.pipeline.symbols, &name_of).in_window(expr.has_window());
        Text::new(raiser.write(expr, span, self.findings))
    }

    pub(super) fn filter(&mut self, condition: &Expr, input: Stream<'p>) -> Stream<'p> {
        match criteria::split(condition, &mut |test| Some((And, vec![self.criterion(test, &input.columns)?]))) {
            Some((tests, logic)) => {
                let logic = logic.contains("OR").then(|| Text::new(logic));
                self.then(Action::Filter, ["", ""], input, model::Filter { tests, logic, node: None })
            }
            None => {
                let condition = self.sql(condition, self.origin.span, &input.columns);
                self.then(Action::SqlFilter, ["", ""], input, model::SqlFilter { condition, ..Default::default() })
            }
        }
    }

    /// Only the tests on which every source agrees.
    fn criterion(&self, test: Criterion, columns: &Columns<'p>) -> Option<model::FilterTest<'p>> {
        let column = &self.pipeline.symbols[test.column];
        let function = match (test.function, test.is_negated, column.ty) {
            (IsNull, _, Type::Text | Type::Number | Type::DateTime | Type::Date | Type::Boolean) => IsNull,
            (Equal | In, false, Type::Text | Type::Number) => Equal,
            (Contains | StartsWith, false, Type::Text) => test.function,
            (function, false, Type::Number) if function.is_ordering() => function,
            _ => return None,
        };
        let operands = test.operands.iter().map(|operand| {
            let value = operand.literal().filter(|value| value.ty() == column.ty)?.to_string();
            // Where the type is only assumed, SQL compares rightly whether the field is text or a number.
            let is_doubtful = column.basis == Basis::Default && Value::parse(&value, Type::Number).is_some();
            (!value.is_empty() && !is_doubtful).then(|| Any::of(Text::new(value)))
        });
        Some(model::FilterTest {
            operands: operands.collect::<Option<_>>()?,
            field: columns.get(test.column)?.into(),
            ty: Some(Spelt(column.ty)),
            operator: Text::new(Test(function, test.is_negated).spelling(BDT)?),
            node: None,
        })
    }

    pub(super) fn compute(&mut self, compute: &Compute, mut input: Stream<'p>) -> Stream<'p> {
        if compute.formulas.is_empty() {
            return self.drop(&[], input);
        }
        for formula in &compute.formulas {
            input = self.formula(formula, &self.pipeline.symbols[formula.column], compute.window.as_ref(), "", input);
        }
        input
    }

    /// One formula node, whose column is declared as `declared`.
    pub(super) fn formula(
        &mut self,
        formula: &Formula,
        declared: &Column,
        window: Option<&Window>,
        part: &str,
        mut input: Stream<'p>,
    ) -> Stream<'p> {
        let expression = self.sql(&formula.expr, formula.span, &input.columns);
        let name = input.columns_mut().add(formula.column, self.arena.alloc_str(&declared.name), self.arena);
        let ty = declared.ty.or(Type::Text);
        let digits = declared.length.unwrap_or(0).clamp(LEAST_PRECISION, MOST_PRECISION);
        let (precision, scale, format) = match (ty, declared.scale) {
            (Type::Text, _) => (Some(declared.length.unwrap_or(255)), None, None),
            (Type::Number, Some(scale)) => (Some(digits), Some(scale), None),
            (Type::Number, None) => (Some(MOST_PRECISION), Some(UNROUNDED), None),
            (Type::Date, _) => (None, None, Some("yyyy-MM-dd")),
            (Type::DateTime, _) => (None, None, Some("yyyy-MM-dd'T'HH:mm:ss.SSS'Z'")),
            _ => (None, None, None),
        };
        if ty == Type::MultiValue {
            self.findings.add(
                Code::NoForm,
                formula.span,
                format!("`{name}` is a multi-value formula, which has no BDT form"),
            );
        }
        let field = model::Formula {
            name: name.into(),
            label: Some(name.into()),
            expression,
            ty: Some(Spelt(ty)),
            business_type: Some(Spelt(ty)),
            default: Some(Text::new("")),
            precision: precision.map(|digits| digits as i32),
            scale: scale.map(i32::from),
            format: format.map(Text::new),
            node: None,
        };
        let mut parameters =
            model::Formulas { language: Some(Language::Sql), fields: vec![field], ..Default::default() };
        let Some(window) = window.filter(|_| formula.expr.has_window()) else {
            return self.then(Action::Formula, [part, name], input, parameters);
        };
        let sort = |(column, direction): &(ColumnId, Direction)| model::Sort {
            field: input.columns.name(*column).into(),
            direction: Some(Spelt(*direction)),
            node: None,
        };
        parameters.order = Some(window.order.iter().map(sort).collect());
        parameters.partition = Some(texts(window.partition.iter().map(|column| input.columns.name(*column))));
        self.then(Action::Window, [part, name], input, parameters)
    }

    pub(super) fn drop(&mut self, columns: &[ColumnId], mut input: Stream<'p>) -> Stream<'p> {
        let slice = drop_slice(input.columns_mut().remove(columns));
        if self.open_box.is_some() && self.steps[input.step].1.schema.is_none() {
            self.steps[input.step].1.schema = Some(slice);
            return input;
        }
        self.then(Action::Schema, ["", "Drop"], input, slice)
    }

    pub(super) fn aggregate(&mut self, aggregate: &Aggregate, input: Stream<'p>) -> Stream<'p> {
        let mut columns = Columns::with_capacity(aggregate.groups.len() + aggregate.measures.len());
        let named = aggregate.groups.iter().map(|group| (*group, input.columns.name(*group)));
        let groups = texts(named.filter(|(group, name)| columns.share(*group, name)).map(|(_, name)| name));
        let parameters = model::Aggregate { groups, kind: Some(AggregateKind::Standard), ..Default::default() };
        self.summarize(parameters, &aggregate.measures, columns, "", &input)
    }

    /// Adds `measures` to an aggregate that puts out `columns`. The builder needs a grains node before it.
    fn summarize(
        &mut self,
        mut parameters: model::Aggregate<'p>,
        measures: &[Measure],
        mut columns: Columns<'p>,
        part: &str,
        input: &Stream<'p>,
    ) -> Stream<'p> {
        parameters.measures.extend(measures.iter().map(|measure| {
            let name = columns.add(measure.column, &self.pipeline.symbols[measure.column].name, self.arena);
            let field = measure.of.map(|of| input.columns.name(of).into());
            model::Measure {
                function: Spelt(measure.function),
                field,
                label: Some(name.into()),
                name: name.into(),
                node: None,
            }
        }));
        self.open_box = None;
        let grains = self.emit(Action::Grains, [part, "Grains"], &[input], model::Grains::default());
        Stream { columns: columns.into(), ..self.emit(Action::Aggregate, [part, "Aggregate"], &[&grains], parameters) }
    }

    pub(super) fn hierarchy(&mut self, tree: &Hierarchy, mut input: Stream<'p>) -> Stream<'p> {
        let [id, parent] = [tree.id, tree.parent].map(|column| input.columns.name(column));
        if let Some(path) = tree.path {
            let name = input.columns_mut().add(path, &self.pipeline.symbols[path].name, self.arena);
            let flatten = model::Flatten {
                id: id.into(),
                parent: parent.into(),
                path: Some(model::Named { label: Some(name.into()), name: name.into(), ..Default::default() }),
                includes_self: Some(tree.includes_self),
                delimiter: Some(Text::new(PATH_DELIMITER)),
                ..Default::default()
            };
            input = self.then(Action::Flatten, ["", "Path"], input, flatten);
        }
        if tree.rollups.is_empty() {
            return input;
        }
        let message = format!("the hierarchical aggregate of `{}` is taken to give one row per `{id}`", self.origin.id);
        self.findings.add(Code::HierarchyShape, self.origin.span, message);
        let mut columns = Columns::default();
        columns.share(tree.id, id);
        columns.share(tree.parent, parent);
        let parameters = model::Aggregate {
            kind: Some(AggregateKind::Hierarchical),
            id: Some(id.into()),
            parent: Some(parent.into()),
            percentage: tree.percentage.map(|column| input.columns.name(column).into()),
            ..Default::default()
        };
        let totals = self.summarize(parameters, &tree.rollups, columns, "Totals", &input);
        let kept = input.columns.identities().map(|column| Pick { side: 0, from: column, column });
        let brought = tree.rollups.iter().map(|rollup| Pick { side: 1, from: rollup.column, column: rollup.column });
        let join = Join { kind: JoinKind::Left, keys: vec![[tree.id; 2]], picks: kept.chain(brought).collect() };
        self.join_as(&join, "Totals", "Join", [&input, &totals])
    }
}
