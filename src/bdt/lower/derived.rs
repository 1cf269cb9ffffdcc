//! The nodes that add columns: formulas, and the builder's shorthands for them.

use super::filter::is_open_end;
use super::{Lowerer, text};
use crate::bdt::model::{self, BucketSetup, Grain};
use crate::finding::Code;
use crate::formula::expand;
use crate::ir::scope::Relation;
use crate::ir::*;
use crate::syntax::model::{Record, Text};

fn named(name: &Text, ty: Type) -> Column {
    Column::new(name.trim(), ty, name.span)
}

impl Lowerer<'_, '_> {
    pub(super) fn derive(&mut self, column: Column, expr: Expr, input: Relation) -> Relation {
        let span = column.span;
        self.add_formula(column, Formula { column: ColumnId(0), expr, span }, None, input)
    }

    /// Adds `formula` as a new column. One that had its name before is replaced.
    fn add_formula(
        &mut self,
        column: Column,
        mut formula: Formula,
        window: Option<Window>,
        mut input: Relation,
    ) -> Relation {
        let name = column.name.clone();
        formula.column = self.cx.symbols().add(column);
        let replaced = input.scope_mut().insert(&name, formula.column);
        let computed = self.cx.then(input, Op::Compute(Compute { formulas: vec![formula], window }));
        match replaced {
            Some(old) => self.cx.then(computed, Op::Drop(vec![old])),
            None => computed,
        }
    }

    pub(super) fn formulas(&mut self, node: &model::Formulas, is_window: bool, mut input: Relation) -> Relation {
        self.cx.require(!node.fields.is_empty(), "has no `fields`");
        let window = is_window.then(|| Window {
            partition: node.partition.iter().flatten().map(|name| self.field(&input, name)).collect(),
            order: self.sorts(node.order.as_deref().unwrap_or_default(), &input),
        });
        for field in &node.fields {
            let known = self.cx.findings.list.len();
            let mut expr = self.sql(&field.expression, node.language, &input);
            self.cx.findings.list[known..]
                .iter_mut()
                .for_each(|finding| _ = finding.label(format!("in formula `{}`", field.name)));
            window.iter().filter(|_| expr.has_window()).for_each(|window| self.cx.warn_of_ties(window));
            let ty = field.ty.or(field.business_type).unwrap_or_default().0;
            if let Some(default) = field.default.as_ref().filter(|default| !default.is_empty()) {
                expr = self.with_default(expr, default, ty);
            }
            let column = named(&field.name, ty).sized(field.precision, field.scale);
            input = self.add_formula(
                column,
                Formula { column: ColumnId(0), expr, span: field.expression.span },
                window.clone(),
                input,
            );
        }
        input
    }

    fn with_default(&mut self, expr: Expr, default: &Text, ty: Type) -> Expr {
        let fallback = match Value::parse(default, ty) {
            Some(value) if !expr.multiplies_rows() => Expr::Literal(value),
            _ => Expr::foreign(format!("the default value `{default}`"), Vec::new(), ty, default.span),
        };
        // The default stands in for a result that is null once it has the declared type.
        let cast = Function::cast_to(ty).filter(|_| expr.column().is_none() && !expr.multiplies_rows());
        match (expr, cast) {
            (Expr::Call(Function::Explode, items), _) => {
                Expr::foreign("a default value for `explode`", items, ty, default.span)
            }
            (expr, Some(cast)) => Expr::call(Function::Coalesce, [Expr::call(cast, [expr]), fallback]),
            (expr, None) => Expr::call(Function::Coalesce, [expr, fallback]),
        }
    }

    pub(super) fn split(&mut self, split: &model::Split, mut input: Relation) -> Relation {
        let whole = Expr::Column(self.field(&input, &split.field));
        for (target, index) in split.targets.iter().zip(1..) {
            let part =
                Expr::call(Function::SplitPart, [whole.clone(), Expr::text(&*split.delimiter), Expr::number(index)]);
            input = self.derive(named(&target.name, Type::Text), part, input);
        }
        input
    }

    pub(super) fn format_date(&mut self, node: &model::FormatDate, input: Relation) -> Relation {
        let date = Expr::Column(self.field(&input, &node.field));
        let formats =
            [&node.from, &node.to].map(|format| format.node().map(|node| node.canonical_text()).unwrap_or_default());
        let expr =
            self.foreign("a `formatDate` with regular expressions", formats.join(" to "), vec![date], Type::Text);
        self.derive(named(&node.target.name, Type::Text), expr, input)
    }

    pub(super) fn grains(&mut self, node: &model::Grains, mut input: Relation) -> Relation {
        for extraction in &node.extractions {
            let date = [Expr::Column(self.field(&input, &extraction.field))];
            for target in &extraction.targets {
                let sql = match target.grain {
                    Grain::Year
                    | Grain::Quarter
                    | Grain::Month
                    | Grain::Day
                    | Grain::Hour
                    | Grain::Minute
                    | Grain::Second => {
                        self.cx.report(
                            Code::Rewritten,
                            "a part of a date is taken as a number in UTC, without leading zeros",
                        );
                        Some(format!("{}($0)", target.grain.spelling()))
                    }
                    Grain::DayEpoch => Some("datediff($0, to_date('1970-01-01'))".to_owned()),
                    Grain::SecondEpoch => Some("to_unix_timestamp($0)".to_owned()),
                    _ => None,
                };
                let what = format!("the grain `{}`", target.grain.spelling());
                let expr = sql.map_or_else(
                    || self.foreign(&what, text(&node.calendar).into(), date.to_vec(), Type::Number),
                    |sql| expand(&sql, &date),
                );
                input = self.derive(named(&target.name, Type::Number).sized(None, Some(0)), expr, input);
            }
        }
        input
    }

    pub(super) fn buckets(&mut self, node: &model::Buckets, mut input: Relation) -> Relation {
        for field in &node.fields {
            let expr = match field.setup.as_ref().or(field.catalog_setup.as_ref()) {
                Some(setup) => self.bucket(setup, &input),
                None => {
                    self.cx.findings.add(
                        Code::Missing,
                        field.head(),
                        format!("`{}` has no `bucketsSetup`", field.name),
                    );
                    Expr::NULL
                }
            };
            input = self.derive(named(&field.name, Type::Text), expr, input);
        }
        input
    }

    fn bucket(&mut self, setup: &BucketSetup, input: &Relation) -> Expr {
        let (column, ty) = (self.field(input, &setup.field.name), setup.field.ty.unwrap_or_default().0);
        self.cx.hint(column, ty, Evidence::Told);
        let subject = Expr::Column(column);
        if setup.algorithm.node().is_some_and(|algorithm| !algorithm.is_vacant()) {
            let content = setup.node.map(|node| node.canonical_text()).unwrap_or_default();
            return self.foreign("a bucket made by clustering", content, vec![subject], Type::Text);
        }
        let label = |label: &Option<Text>| label.as_deref().filter(|label| !label.is_empty()).map(Expr::text);
        let mut args = Vec::new();
        args.extend(
            label(&setup.for_null)
                .into_iter()
                .flat_map(|label| [Expr::call(Function::IsNull, [subject.clone()]), label]),
        );
        for bucket in &setup.buckets {
            let mut tests = Vec::new();
            for (end, function) in [(&bucket.start, Function::GreaterOrEqual), (&bucket.end, Function::Less)] {
                let Some(end) = end.node().filter(|end| !is_open_end(end)) else { continue };
                self.cx.report(Code::Rewritten, "a bucket's range is taken to hold its start and not its end");
                // A period that ends a range is in it.
                let function =
                    if function == Function::Less && end.text().is_none() { Function::LessOrEqual } else { function };
                tests.push(self.operand(end, ty).compare(&subject, function));
            }
            let members = bucket.members.iter().filter_map(|member| member.node());
            let members: Vec<_> =
                members.map(|member| self.operand(member, ty).compare(&subject, Function::Equal)).collect();
            if !tests.is_empty() || !members.is_empty() {
                let test = if members.is_empty() {
                    Expr::connect(Function::And, tests)
                } else {
                    Expr::connect(Function::Or, members)
                };
                args.extend([test, label(&bucket.value).unwrap_or_default()]);
            }
        }
        let otherwise =
            if setup.passes_through == Some(true) { subject } else { label(&setup.default).unwrap_or_default() };
        if args.is_empty() {
            otherwise
        } else {
            Expr::Call(Function::Case, args.into_iter().chain([otherwise]).collect())
        }
    }

    pub(super) fn flatten(&mut self, node: &model::Flatten, mut input: Relation) -> Relation {
        let (id, parent) = (self.field(&input, &node.id), self.field(&input, &node.parent));
        let delimiter = node.delimiter.as_deref().unwrap_or(PATH_DELIMITER);
        let own = node.path.as_ref().filter(|_| delimiter == PATH_DELIMITER);
        let span = self.cx.origin.span;
        let path = match own {
            Some(own) => self.cx.declare(input.scope_mut(), named(&own.name, Type::Text)),
            None => self.cx.symbols().helper("Path", Type::Text, span),
        };
        if node.delimiter.is_none() && node.path.is_some() {
            self.cx.report(
                Code::HierarchyShape,
                format!("`{}` names no delimiter, so its path is taken to use `\\`", self.cx.origin.id),
            );
        }
        let includes_self = node.includes_self == Some(true);
        let tree = Hierarchy { id, parent, path: Some(path), includes_self, rollups: Vec::new(), percentage: None };
        input = self.cx.then(input, Op::Hierarchy(tree));
        if let Some(other) = node.path.as_ref().filter(|_| own.is_none()) {
            self.cx.report(
                Code::Rewritten,
                format!("the path's backslashes are replaced with `{delimiter}`, also any inside an id"),
            );
            let replaced =
                Expr::call(Function::Replace, [Expr::Column(path), Expr::text(PATH_DELIMITER), Expr::text(delimiter)]);
            input = self.derive(named(&other.name, Type::Text), replaced, input);
        }
        if let Some(ancestors) = &node.ancestors {
            let list = self.foreign(
                "the `multiField` of a flatten node",
                String::new(),
                vec![Expr::Column(path)],
                Type::Unknown,
            );
            input = self.derive(named(&ancestors.name, Type::Unknown), list, input);
        }
        if own.is_some() { input } else { self.cx.then(input, Op::Drop(vec![path])) }
    }
}
