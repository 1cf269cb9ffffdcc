//! Loads and outputs.

use super::{Lowerer, text};
use crate::bdt::model::{self, DataObject};
use crate::finding::Code;
use crate::formula::expand;
use crate::formula::vocabulary::{BDT, Spelt, kind_by_suffix};
use crate::ir::names::fold;
use crate::ir::scope::{Relation, Scope};
use crate::ir::*;
use crate::syntax::model::{Record, Text};
use rustc_hash::FxHashMap;

fn object(name: &Text, kind: Option<Spelt<ObjectKind, BDT>>) -> Object {
    Object {
        name: name.trim().into(),
        kind: kind.map(|kind| kind.0).filter(|kind| kind.in_data_cloud()).unwrap_or_else(|| kind_by_suffix(name)),
    }
}

impl Lowerer<'_, '_> {
    pub(super) fn load(&mut self, load: &model::Load) -> Relation {
        self.cx.require(!load.fields.is_empty(), "loads no fields");
        let mut scope = Scope::new(load.fields.len(), load.fields.is_empty());
        let mut fields = Vec::with_capacity(load.fields.len());
        for name in &load.fields {
            if scope.get(name).is_none() {
                let column = self.cx.declare(&mut scope, Column::new(name.trim(), Type::Unknown, name.span));
                fields.push(SourceField { name: name.trim().into(), column });
            }
        }
        let source = Source { object: object(&load.dataset.name, load.dataset.kind), fields, details: Details::new() };
        self.cx.push(Op::Source(source), Vec::new(), scope)
    }

    pub(super) fn output(&mut self, output: &model::Output, mut input: Relation) -> Relation {
        let fields = output.mappings.iter().map(|mapping| Mapping {
            column: self.field(&input, &mapping.field),
            target: mapping.target.trim().into(),
            role: FieldRole::Plain,
            span: mapping.target.span,
        });
        let (target, mode) = (object(&output.name, output.kind), output.mode.unwrap_or_default().0);
        let mut sink = Sink { target, mode, fields: fields.collect(), ..Sink::default() };
        let mut declared = self.definition.objects.iter().flatten();
        if let Some(declared) = declared.find(|object| object.name.trim().eq_ignore_ascii_case(&sink.target.name)) {
            self.apply_declaration(declared, &mut sink);
        }
        if let Some(sorts) = output.dedup_order.as_ref().filter(|sorts| !sorts.is_empty()) {
            let order = self.sorts(sorts, &input);
            let keys =
                sink.fields.iter().filter(|mapping| matches!(mapping.role, FieldRole::Key | FieldRole::Qualifier));
            let partition: Vec<_> = keys.map(|mapping| mapping.column).collect();
            if partition.is_empty() {
                sink.foreign =
                    Some(("`dedupOrder` without a declared primary key".into(), output.span_of("dedupOrder")));
                sink.details.extend(
                    sorts.iter().filter_map(|sort| Some(("dedupOrder".into(), sort.node?.canonical_text().into()))),
                );
            } else {
                input = self.keep_first(Window { partition, order }, input);
            }
        }
        self.cx.sink(&input, sink)
    }

    fn apply_declaration(&mut self, declared: &DataObject, sink: &mut Sink) {
        let categories = [Category::Profile, Category::Engagement];
        let category =
            categories.into_iter().find(|one| format!("{one:?}").eq_ignore_ascii_case(text(&declared.category)));
        sink.category = category.unwrap_or_default();
        let mapped: FxHashMap<_, _> =
            sink.fields.iter().enumerate().map(|(at, mapping)| (fold(&mapping.target), at)).collect();
        let mut mark = |name: &str, role| mapped.get(&fold(name)).map(|at| sink.fields[*at].role = role).is_some();
        mark(text(&declared.event_time), FieldRole::EventTime);
        for key in declared.fields.iter().filter(|field| field.is_key == Some(true)) {
            mark(text(&key.qualifier), FieldRole::Qualifier);
            if !mark(&key.name, FieldRole::Key) {
                self.cx.report(
                    Code::DataCloudRule,
                    format!("`{}` does not map the primary key `{}`", self.cx.origin.id, key.name),
                );
            }
        }
        for field in &declared.fields {
            let (Some(at), Some(Spelt(ty))) = (mapped.get(&fold(&field.name)), field.ty) else { continue };
            // Any value can be written to a text field, and a `Date` field holds date-times too.
            let is_loose = ty == Type::Text || field.node.and_then(|node| node.word("type")) == Some("Date");
            self.cx.hint(sink.fields[*at].column, ty, if is_loose { Evidence::Copied } else { Evidence::Told });
        }
    }

    /// Keeps the first row of each partition.
    fn keep_first(&mut self, window: Window, input: Relation) -> Relation {
        let (span, output) = (self.cx.origin.span, self.cx.origin.clone());
        self.cx.origin = output.helper("Dedup");
        let column = self.cx.symbols().helper("Dedup_Rank", Type::Number, span);
        let formulas = vec![Formula { column, expr: Expr::call(Function::RowNumber, []), span }];
        let ranked = self.cx.then(input, Op::Compute(Compute { formulas, window: Some(window) }));
        let first = self.cx.then(ranked, Op::Filter(expand("$0 = 1", &[Expr::Column(column)])));
        self.cx.origin = output;
        first
    }

    /// A recipe's output. It stands behind an opaque node, which says all that it does.
    pub(super) fn save(&mut self, opaque: Relation) -> Relation {
        let target = Object { name: self.cx.origin.id.clone(), kind: ObjectKind::Lake };
        self.cx.push(Op::Sink(Box::new(Sink { target, ..Sink::default() })), vec![opaque.node], Scope::default())
    }

    pub(super) fn sorts(&mut self, sorts: &[model::Sort], input: &Relation) -> Vec<(ColumnId, Direction)> {
        sorts.iter().map(|sort| (self.field(input, &sort.field), sort.direction.unwrap_or_default().0)).collect()
    }
}
