//! Joins, updates, appends, aggregates and extensions.

use super::{Lowerer, text};
use crate::bdt::model::{self, AggregateKind};
use crate::finding::Code;
use crate::formula::expand;
use crate::ir::names::fold;
use crate::ir::scope::{Relation, Scope};
use crate::ir::*;
use crate::syntax::model::{Record, Text};
use indexmap::IndexMap;

fn qualified(qualifier: &str, name: &Name) -> Name {
    if qualifier.is_empty() { name.clone() } else { Name::from_iter([qualifier, ".", name]) }
}

impl Lowerer<'_, '_> {
    fn keys(&mut self, names: [&[Text]; 2], inputs: &[Relation]) -> Vec<[ColumnId; 2]> {
        self.cx.require(names[0].len() == names[1].len(), "has unequal numbers of left and right keys");
        names[0]
            .iter()
            .zip(names[1])
            .map(|(left, right)| [self.field(&inputs[0], left), self.field(&inputs[1], right)])
            .collect()
    }

    pub(super) fn join(&mut self, join: &model::Join, inputs: &[Relation]) -> Relation {
        let (kind, span) = (join.kind.0, self.cx.origin.span);
        let mut keys =
            self.keys([&join.left_keys, &join.right_keys].map(|keys| keys.as_deref().unwrap_or_default()), inputs);
        self.cx.require(kind == JoinKind::Cross || !keys.is_empty(), "has no keys");
        keys.retain(|_| kind != JoinKind::Cross);
        let qualifiers = [text(&join.left_qualifier).trim(), text(&join.right_qualifier).trim()];
        if kind == JoinKind::Left
            && qualifiers[0].is_empty()
            && let Some(folded) = self.join_rollups_back(&keys, qualifiers[1], inputs)
        {
            return folded;
        }
        let count = inputs.iter().map(|input| input.scope.iter().len()).sum();
        let (mut scope, mut picks) = (Self::open_scope(count, inputs), Vec::with_capacity(count));
        for (side, input) in inputs.iter().enumerate() {
            for (name, from) in input.scope.iter() {
                let name = qualified(qualifiers[side], name);
                let column = if side == 0 { *from } else { self.cx.symbols().derive(*from, name.clone(), span) };
                self.cx.define(&mut scope, &name, column, span);
                picks.push(Pick { side, from: *from, column });
            }
        }
        self.cx.push(Op::Join(Join { kind, keys, picks }), vec![inputs[0].node, inputs[1].node], scope)
    }

    /// A hierarchical aggregate that is joined back to its own input adds its totals to each row.
    fn join_rollups_back(&mut self, keys: &[[ColumnId; 2]], qualifier: &str, inputs: &[Relation]) -> Option<Relation> {
        let (read, tree) = self.rollups.get(&inputs[1].node)?.clone();
        if read != inputs[0].node || keys != [[tree.id; 2]] || inputs[1].scope.iter().len() != tree.rollups.len() + 1 {
            return None;
        }
        let (mut joined, span) = (inputs[0].clone(), self.cx.origin.span);
        let mut names = inputs[1].scope.iter().map(|(name, _)| qualified(qualifier, name));
        let id = self.cx.symbols().derive(tree.id, names.next()?, span);
        let rollups = tree.rollups.iter().zip(names).map(|(rollup, name)| {
            let column = self.cx.declare(joined.scope_mut(), Column::new(name, Type::Number, span));
            Measure { column, ..*rollup }
        });
        let rollups: Vec<_> = rollups.collect();
        match &mut self.cx.pipeline.nodes[read].op {
            Op::Hierarchy(path) if (path.id, path.parent) == (tree.id, tree.parent) && path.rollups.is_empty() => {
                (path.rollups, path.percentage) = (rollups, tree.percentage);
            }
            _ => joined = self.cx.then(joined, Op::Hierarchy(Hierarchy { rollups, ..tree })),
        }
        let name = self.cx.symbols()[id].name.clone();
        self.cx.symbols()[id].role = Role::Helper;
        self.cx.define(joined.scope_mut(), &name, id, span);
        Some(self.cx.then(joined, Op::compute(vec![Formula { column: id, expr: Expr::Column(keys[0][0]), span }])))
    }

    pub(super) fn update(&mut self, update: &model::Update, inputs: &[Relation]) -> Relation {
        let span = self.cx.origin.span;
        let keys = self.keys([&update.left_keys, &update.right_keys], inputs);
        self.cx.require(!keys.is_empty(), "has no keys");
        self.cx.report(
            Code::Rewritten,
            "an update is taken to use one matching row, and to keep a value that has no match",
        );
        let pairs: Vec<_> = update
            .columns
            .0
            .iter()
            .map(|(left, right)| (left, self.field(&inputs[0], left), self.field(&inputs[1], right)))
            .collect();
        let mut picks: Vec<_> =
            inputs[0].scope.iter().map(|(_, column)| Pick { side: 0, from: *column, column: *column }).collect();
        let first_brought = picks.len();
        for from in keys.first().map(|pair| pair[1]).into_iter().chain(pairs.iter().map(|pair| pair.2)) {
            let name = format!("New_{}", self.cx.symbols()[from].name);
            picks.push(Pick { side: 1, from, column: self.cx.symbols().derive(from, name, span) });
        }
        let brought: Vec<_> = picks[first_brought..].iter().map(|pick| pick.column).collect();
        let join = Join { kind: JoinKind::Lookup, keys, picks };
        let mut joined = self.cx.push(Op::Join(join), vec![inputs[0].node, inputs[1].node], inputs[0].scope.clone());
        for ((name, old, _), new) in pairs.into_iter().zip(brought.iter().skip(1)) {
            let expr = expand("case when $0 is null then $1 else $2 end", &[brought[0], old, *new].map(Expr::Column));
            joined = self.derive(Column::new(name.trim(), Type::Unknown, name.span), expr, joined);
        }
        self.cx.then(joined, Op::Drop(brought))
    }

    pub(super) fn append(&mut self, append: &model::Append, sources: &[Text], inputs: &[Relation]) -> Relation {
        let mut columns = IndexMap::<Name, (Name, Vec<Option<ColumnId>>)>::default();
        let mut put = |name: &str, side: usize, from: ColumnId| {
            columns.entry(fold(name)).or_insert_with(|| (name.trim().into(), vec![None; inputs.len()])).1[side]
                .get_or_insert(from);
        };
        let is_catalog = append.mappings.iter().any(|mapping| mapping.members.is_some());
        self.cx.require(
            is_catalog || inputs.len() == 2 || append.mappings.is_empty(),
            "maps `top` and `bottom`, so it takes two sources",
        );
        inputs[0].scope.iter().filter(|_| !is_catalog).for_each(|(name, column)| put(name, 0, *column));
        let mut mapped = rustc_hash::FxHashSet::default();
        let listed = append.mappings.iter().map(|mapping| (mapping.top.as_ref(), mapping.bottom.as_ref()));
        for (top, bottom) in
            listed.chain(append.pairs.iter().flat_map(|pairs| &pairs.0).map(|(top, bottom)| (Some(top), Some(bottom))))
        {
            let [top, bottom] = [top, bottom].map(|name| name.filter(|name| !name.is_empty()));
            top.into_iter().for_each(|top| put(top, 0, self.field(&inputs[0], top)));
            if let Some(bottom) = bottom {
                let from = self.field(&inputs[1], bottom);
                put(top.unwrap_or(bottom), 1, from);
                mapped.insert(from);
            }
        }
        for mapping in &append.mappings {
            for member in mapping.members.iter().flatten() {
                match sources.iter().position(|source| source.eq_ignore_ascii_case(&member.source)) {
                    Some(side) => put(
                        mapping.target.as_ref().unwrap_or(&member.field),
                        side,
                        self.field(&inputs[side], &member.field),
                    ),
                    None => {
                        _ = self.cx.findings.add(
                            Code::UnknownNode,
                            member.source.span,
                            format!("`{}` is not a source of this append", member.source),
                        )
                    }
                }
            }
        }
        let by_name = append.maps_by_name == Some(true) || (mapped.is_empty() && !is_catalog);
        for (side, input) in inputs.iter().enumerate().filter(|_| by_name) {
            let unmapped = input.scope.iter().filter(|(_, column)| side == 0 || !mapped.contains(column));
            unmapped.for_each(|(name, column)| put(name, side, *column));
        }
        let mut scope = Self::open_scope(columns.len(), inputs);
        let merged = columns.into_values().filter_map(|(name, from)| {
            let span = self.cx.origin.span;
            let column = self.cx.symbols().derive(*from.iter().flatten().next()?, name.clone(), span);
            scope.insert(&name, column);
            Some(Merged { column, from })
        });
        let union = Op::Union(merged.collect());
        self.cx.push(union, inputs.iter().map(|input| input.node).collect(), scope)
    }

    pub(super) fn aggregate(&mut self, node: &model::Aggregate, input: Relation) -> Relation {
        let has_pivot = [&node.pivots, &node.pivot]
            .iter()
            .any(|pivot| pivot.node().is_some_and(|pivot| !pivot.canonical_text().is_empty()));
        let is_tree = node.kind == Some(AggregateKind::Hierarchical);
        if has_pivot || (is_tree && node.groups.iter().any(|group| !group.eq_ignore_ascii_case(text(&node.id)))) {
            let what = if has_pivot { "an aggregate with a pivot" } else { "a hierarchical aggregate with groupings" };
            return self.cx.foreign(what, node.node.map(|node| node.canonical_text()).unwrap_or_default(), &[input]);
        }
        self.cx.require(!node.groups.is_empty() || !node.measures.is_empty(), "has neither groupings nor aggregations");
        let mut scope = Scope::new(node.groups.len() + node.measures.len(), false);
        let mut groups = Vec::new();
        for name in if is_tree { node.id.as_slice() } else { &node.groups } {
            let column = self.field(&input, name);
            groups.extend(scope.insert(name, column).is_none().then_some(column));
        }
        let measures = node.measures.iter().map(|measure| {
            let (function, field) =
                (measure.function.0, measure.field.as_ref().filter(|field| !matches!(field.trim(), "" | "*")));
            if field.is_none() && function != Reducer::Count {
                self.cx.findings.add(Code::Missing, measure.head(), format!("`{}` has no `source`", measure.name));
            }
            let of = field.map(|field| self.field(&input, field));
            let column = Column::new(measure.name.trim(), self.cx.measure_type(function, of), measure.name.span);
            Measure { column: self.cx.declare(&mut scope, column), function, of }
        });
        let aggregate = Aggregate { measures: measures.collect(), groups };
        if is_tree {
            self.roll_up(node, aggregate, scope, input)
        } else {
            self.cx.push(Op::Aggregate(aggregate), vec![input.node], scope)
        }
    }

    /// A hierarchical aggregate: the totals of each row, and then one row per id.
    fn roll_up(
        &mut self,
        node: &model::Aggregate,
        mut aggregate: Aggregate,
        scope: Scope,
        input: Relation,
    ) -> Relation {
        let (Some(&id), Some(parent)) = (aggregate.groups.first(), &node.parent) else {
            self.cx.report(Code::Missing, "a hierarchical aggregate needs `selfField` and `parentField`");
            return self.cx.foreign("an invalid node", String::new(), &[input]);
        };
        if aggregate.measures.iter().any(|measure| !matches!(measure.function, Reducer::Sum | Reducer::Count)) {
            let content = node.node.map(|node| node.canonical_text()).unwrap_or_default();
            return self.cx.foreign("a hierarchical aggregate other than a sum or a count", content, &[input]);
        }
        self.cx
            .report(Code::HierarchyShape, "a hierarchical aggregate is taken to give one row per id, with its totals");
        let rollups = aggregate.measures.iter_mut().map(|measure| {
            let Column { name, span, .. } = self.cx.symbols()[measure.column].clone();
            let column = self.cx.symbols().derive(measure.column, format!("Row_{name}"), span);
            let rollup = Measure { column, ..*measure };
            (measure.function, measure.of) = (Reducer::Max, Some(column));
            rollup
        });
        let rollups = rollups.collect();
        let percentage = node.percentage.as_ref().filter(|name| !name.is_empty()).map(|name| self.field(&input, name));
        let tree =
            Hierarchy { id, parent: self.field(&input, parent), path: None, includes_self: true, rollups, percentage };
        let (read, totals) = (input.node, self.cx.then(input, Op::Hierarchy(tree.clone())));
        let output = self.cx.push(Op::Aggregate(aggregate), vec![totals.node], scope);
        self.rollups.insert(output.node, (read, tree));
        output
    }

    pub(super) fn extension(&mut self, node: &model::Extension, inputs: &[Relation]) -> Relation {
        let given = node
            .arguments
            .iter()
            .flat_map(|arguments| &arguments.0)
            .filter_map(|(key, value)| Some((key, value.node()?)));
        let given: Vec<_> = given.collect();
        if given.iter().any(|(_, value)| value.text().is_none()) {
            let content = node.node.map(|node| node.canonical_text()).unwrap_or_default();
            return self.cx.foreign("an extension whose arguments are not text", content, inputs);
        }
        if let Some(version) = node.version.node() {
            self.cx.findings.add(Code::LeftOut, version.head(), "the extension's `version` is left out");
            self.cx
                .pipeline
                .details
                .push((format!("version of {}", node.name).into(), version.canonical_text().into()));
        }
        let arguments = given.iter().map(|(key, value)| (key.trim().into(), value.canonical_text().into())).collect();
        self.cx.extension(node.namespace.trim(), node.name.trim(), arguments, inputs)
    }
}
