//! Slices, renames and casts.

use super::{Lowerer, text};
use crate::bdt::model::{Cast, Edit, Schema, Slice, SliceMode};
use crate::finding::Code;
use crate::formula::expand;
use crate::ir::scope::{Relation, Scope};
use crate::ir::*;
use crate::syntax::model::Text;
use rustc_hash::{FxHashMap, FxHashSet};

impl Cast<'_> {
    fn column(&self, name: &Text) -> Column {
        let ty = self.ty.or(self.business_type).unwrap_or_default().0;
        Column::new(name.trim(), ty, name.span).sized(self.length.or(self.precision), self.scale)
    }
}

impl Lowerer<'_, '_> {
    pub(super) fn schema(&mut self, schema: &Schema, mut input: Relation) -> Relation {
        if let Some(slice) = &schema.slice {
            input = self.slice(slice, input);
        }
        let mut renames = FxHashMap::default();
        for edit in schema.fields.iter().flatten() {
            let Some(new) = &edit.new else { continue };
            let mut column = self.field(&input, &edit.name);
            if let Some(cast) = &new.cast {
                (column, input) = self.retype(edit, cast, column, input);
            }
            if let Some(name) = new.name.as_ref().filter(|name| !name.is_empty() && name.trim() != edit.name.trim()) {
                if input.scope.get(&edit.name).is_none() {
                    input.scope_mut().insert(&edit.name, column);
                } else {
                    self.cx.symbols()[column].name = name.trim().into();
                }
                renames.insert(column, name);
            }
        }
        if !renames.is_empty() {
            let mut scope = Scope::new(input.scope.iter().len(), input.scope.is_open);
            for (old, column) in input.scope.iter() {
                let (name, span) = renames.get(column).map_or((&**old, self.cx.origin.span), |new| (new, new.span));
                self.cx.define(&mut scope, name, *column, span);
            }
            input.scope = scope.into();
        }
        input
    }

    fn slice(&mut self, slice: &Slice, mut input: Relation) -> Relation {
        let is_select = slice.mode == SliceMode::Select;
        let must_resolve = slice.ignores_missing == Some(false) || input.scope.is_open;
        let mut listed = FxHashSet::default();
        for name in &slice.fields {
            match input.scope.get(name) {
                Some(column) => _ = listed.insert(column),
                None if must_resolve => {
                    let phantom = self.field(&input, name);
                    input.scope_mut().insert(name, phantom);
                    listed.insert(phantom);
                }
                None => {}
            }
        }
        input.scope_mut().is_open &= !is_select;
        let dropped = input.scope_mut().remove(|column| listed.contains(&column) != is_select);
        match self.cx.pipeline.nodes.get_mut(input.node) {
            _ if dropped.is_empty() => input,
            // Nothing else has seen this node yet.
            Some(Node { op: Op::Join(join), origin, .. }) if origin.id == self.cx.origin.id => {
                join.picks.retain(|pick| listed.contains(&pick.column) == is_select);
                input
            }
            _ => self.cx.then(input, Op::Drop(dropped)),
        }
    }

    /// An edit cannot change a type in the builder, so it tells the type of a loaded field. It can still round.
    fn retype(&mut self, edit: &Edit, cast: &Cast, old: ColumnId, mut input: Relation) -> (ColumnId, Relation) {
        let declared = cast.column(&edit.name);
        self.cx.hint(old, declared.ty, Evidence::Told);
        let Column { ty, scale, .. } = self.cx.symbols()[old];
        let rounds = declared.scale.is_some_and(|declared| scale.is_none_or(|scale| scale > declared));
        if !rounds && ty.or(declared.ty) == declared.ty.or(ty) {
            return (old, input);
        }
        let expr = self.converted(edit, cast, old, declared.ty);
        let column = self.cx.symbols().add(declared);
        input.scope_mut().insert(&edit.name, column);
        let computed = self.cx.then(input, Op::compute(vec![Formula { column, expr, span: edit.name.span }]));
        (column, self.cx.then(computed, Op::Drop(vec![old])))
    }

    pub(super) fn cast(&mut self, casts: &Schema, mut input: Relation) -> Relation {
        for edit in casts.fields.iter().flatten() {
            let from = self.field(&input, &edit.name);
            let Some((new, cast)) = edit.new.as_ref().and_then(|new| Some((new, new.cast.as_ref()?))) else {
                self.cx.findings.add(
                    Code::Missing,
                    edit.name.span,
                    format!("the cast of `{}` has no `typeProperties`", edit.name),
                );
                continue;
            };
            let declared = cast.column(new.name.as_ref().unwrap_or(&edit.name));
            let expr = self.converted(edit, cast, from, declared.ty);
            input = self.derive(declared, expr, input);
        }
        input
    }

    fn converted(&mut self, edit: &Edit, cast: &Cast, from: ColumnId, ty: Type) -> Expr {
        let (value, format) = (Expr::Column(from), text(&cast.format));
        let is_same = self.cx.symbols()[from].ty == ty;
        let is_iso = format.is_empty()
            || format.strip_prefix("yyyy-MM-dd").is_some_and(|time| time.is_empty() || time.contains("HH:mm:ss"));
        let symbols = cast.symbols.node().into_iter().flat_map(|symbols| symbols.children());
        let has_symbols = symbols.into_iter().any(|symbol| {
            symbol.text().is_some_and(|mark| !mark.is_empty() && (&*symbol.key, mark) != ("decimalSymbol", "."))
        });
        let converted = match ty {
            _ if is_same => value,
            Type::Number if has_symbols => {
                let content = cast.symbols.node().map(|symbols| symbols.canonical_text()).unwrap_or_default();
                self.foreign("a cast of text with currency or grouping symbols", content, vec![value], ty)
            }
            Type::Date | Type::DateTime if !is_iso => {
                self.foreign(&format!("a cast of text in the format `{format}`"), String::new(), vec![value], ty)
            }
            Type::Text if !format.is_empty() => expand("date_format($0, $1)", &[value, Expr::text(format)]),
            _ => Function::cast_to(ty).map_or(value.clone(), |cast| Expr::call(cast, [value])),
        };
        match Value::parse(text(&edit.error_value), ty).filter(|_| !text(&edit.error_value).is_empty()) {
            Some(fallback) => expand(
                "case when $0 is not null then coalesce($1, $2) end",
                &[Expr::Column(from), converted, Expr::Literal(fallback)],
            ),
            None => converted,
        }
    }
}
