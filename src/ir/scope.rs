//! What both front ends lower with: names in scope, and the pipeline being built.

use super::flow::Flow;
use super::graph::{Graph, Vertex};
use super::names::{Caseless, CaselessMap};
use super::*;
use crate::finding::{Code, Findings, Place};
use rustc_hash::FxBuildHasher;
use std::rc::Rc;

/// The columns that a node puts out, in order, under the names that its readers use.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    columns: CaselessMap<ColumnId>,
    /// Whether there may be columns beyond these, behind an opaque or a faulty node.
    pub is_open: bool,
}

impl Scope {
    pub fn new(capacity: usize, is_open: bool) -> Scope {
        Scope { columns: CaselessMap::with_capacity_and_hasher(capacity, FxBuildHasher), is_open }
    }

    pub fn get(&self, name: &str) -> Option<ColumnId> {
        self.columns.get(&Caseless(name.trim_ascii())).copied()
    }

    /// Returns the column that had the name before.
    pub fn insert(&mut self, name: &str, column: ColumnId) -> Option<ColumnId> {
        self.columns.insert(Caseless(name.trim_ascii().into()), column)
    }

    /// Removes the columns that `gone` accepts, and returns them.
    pub fn remove(&mut self, gone: impl Fn(ColumnId) -> bool) -> Vec<ColumnId> {
        let mut removed = Vec::new();
        self.columns.retain(|_, column| {
            removed.extend(gone(*column).then_some(*column));
            !gone(*column)
        });
        removed
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&Name, &ColumnId)> {
        self.columns.iter().map(|(name, column)| (&name.0, column))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.iter().map(|(name, _)| name.as_str())
    }
}

/// A lowered node, as its readers see it.
#[derive(Clone, Debug, Default)]
pub struct Relation {
    pub node: NodeId,
    pub name: Name,
    pub scope: Rc<Scope>,
}

impl Relation {
    pub fn scope_mut(&mut self) -> &mut Scope {
        Rc::make_mut(&mut self.scope)
    }
}

pub struct Lowering<'f> {
    pub pipeline: Pipeline,
    pub findings: &'f mut Findings,
    /// Of the node being lowered.
    pub origin: Origin,
}

/// A front end, as [`lower_graph`] drives it.
pub trait FrontEnd<'f> {
    fn lowering(&mut self) -> &mut Lowering<'f>;
    fn origin(&self, index: usize) -> Origin;
    fn lower(&mut self, index: usize, inputs: Vec<Relation>) -> Relation;
}

/// Lowers every vertex after its inputs. A faulty input becomes one of unknown columns, so that lowering can go on.
pub fn lower_graph<'f>(front_end: &mut impl FrontEnd<'f>, vertices: &[Vertex]) {
    let lowering = front_end.lowering();
    if vertices.len() > MAX_NODES {
        lowering.findings.add(
            Code::Limit,
            lowering.pipeline.span,
            format!("the definition has more than {MAX_NODES} nodes"),
        );
        return;
    }
    let graph = Graph::of_nodes(vertices, lowering.findings);
    graph.warn_of_dead_ends(vertices, lowering.findings);
    let mut flow = Flow::<Relation>::new(graph.readers());
    for &index in &graph.order {
        let origin = front_end.origin(index);
        let lowering = front_end.lowering();
        lowering.findings.enter(&origin.id);
        lowering.origin = origin;
        if lowering.pipeline.symbols.columns.len() > MAX_COLUMNS {
            lowering.report(Code::Limit, format!("the nodes have more than {MAX_COLUMNS} columns between them"));
            lowering.pipeline.nodes.clear();
            break;
        }
        let input = |input: &Option<usize>| {
            input.map_or_else(|| lowering.unknown(), |input| Rc::unwrap_or_clone(flow.take(input)))
        };
        let inputs = graph.inputs[index].iter().map(input).collect();
        let relation = front_end.lower(index, inputs);
        flow.put(index, Relation { name: vertices[index].name.into(), ..relation });
    }
    front_end.lowering().findings.leave();
}

impl Lowering<'_> {
    pub fn symbols(&mut self) -> &mut Symbols {
        &mut self.pipeline.symbols
    }

    /// Reports something about the current node as a whole.
    pub fn report(&mut self, code: Code, message: impl Into<String>) -> &mut crate::finding::Finding {
        self.findings.add(code, self.origin.span, message)
    }

    pub fn require(&mut self, holds: bool, otherwise: &str) {
        if !holds {
            self.report(Code::InvalidNode, format!("`{}` {otherwise}", self.origin.id));
        }
    }

    pub fn push(&mut self, op: Op, inputs: Vec<NodeId>, scope: impl Into<Rc<Scope>>) -> Relation {
        Relation {
            node: self.pipeline.push(op, inputs, self.origin.clone()),
            name: self.origin.id.clone(),
            scope: scope.into(),
        }
    }

    /// Adds an operator that reads `input` alone and puts out its scope.
    pub fn then(&mut self, input: Relation, op: Op) -> Relation {
        Relation { name: input.name, ..self.push(op, vec![input.node], input.scope) }
    }

    fn unknown(&mut self) -> Relation {
        Relation { name: Name::default(), ..self.foreign("a missing node", String::new(), &[]) }
    }

    /// A node that only this format has.
    pub fn foreign(&mut self, what: &str, content: String, inputs: &[Relation]) -> Relation {
        let mut relation =
            self.opaque(OpaqueKind::Foreign { format: self.pipeline.format, what: what.into(), content }, inputs, &[]);
        relation.scope_mut().is_open = true;
        relation
    }

    /// A node that passes on its inputs' columns, and adds those of `named` that they lack.
    pub fn opaque(&mut self, kind: OpaqueKind, inputs: &[Relation], named: &[&str]) -> Relation {
        let mut scope = Scope::new(0, inputs.iter().any(|input| input.scope.is_open));
        let mut passed = rustc_hash::FxHashSet::default();
        for (name, column) in inputs.iter().flat_map(|input| input.scope.iter()) {
            if scope.get(name).is_none() && passed.insert(*column) {
                scope.insert(name, *column);
            }
        }
        let mut added = Vec::new();
        for name in named {
            if scope.get(name).is_none() {
                let column = self.pipeline.symbols.add(Column::new(*name, Type::Unknown, self.origin.span));
                scope.insert(name, column);
                added.push(column);
            }
        }
        let seen = inputs
            .iter()
            .map(|input| input.scope.iter().map(|(name, column)| (name.clone(), *column)).collect())
            .collect();
        let opaque = Opaque { kind, inputs: seen, added };
        self.push(Op::Opaque(Box::new(opaque)), inputs.iter().map(|input| input.node).collect(), scope)
    }

    /// A call of code in the org. It adds the columns that its arguments name and its inputs lack.
    pub fn extension(&mut self, namespace: &str, name: &str, mut arguments: Details, inputs: &[Relation]) -> Relation {
        arguments.sort();
        let values: Vec<_> = arguments.iter().map(|(_, value)| value.clone()).collect();
        let could_name = |value: &&str| names::is_api_name(value) && Value::parse(value, Type::Boolean).is_none();
        let named: Vec<_> = values.iter().map(Name::as_str).filter(could_name).collect();
        self.opaque(OpaqueKind::Extension { namespace: namespace.into(), name: name.into(), arguments }, inputs, &named)
    }

    /// The column of `input` that `name` refers to. An unknown one is reported, and stood in for.
    pub fn field(&mut self, input: &Relation, name: &str, place: impl Into<Place>) -> ColumnId {
        if let Some(column) = input.scope.get(name) {
            return column;
        }
        let place = place.into();
        if !input.scope.is_open && (!name.is_empty() || place.inner.is_some()) {
            let message = format!("`{name}` is not a field of `{}`", input.name);
            self.findings.misspelt(Code::UnknownField, place, message, name, input.scope.names());
        }
        self.symbols().add(Column { role: Role::Phantom, ..Column::new(name, Type::Unknown, place.span) })
    }

    /// Puts a column in scope under a name that must be new.
    pub fn define(&mut self, scope: &mut Scope, name: &str, column: ColumnId, span: Span) {
        if scope.insert(name, column).is_some() && !name.is_empty() {
            self.findings.add(Code::Duplicate, span, format!("`{}` has two fields named `{name}`", self.origin.id));
        }
    }

    /// Adds a column, and puts it in scope under its own name.
    pub fn declare(&mut self, scope: &mut Scope, column: Column) -> ColumnId {
        let (name, span) = (column.name.clone(), column.span);
        let id = self.symbols().add(column);
        self.define(scope, &name, id, span);
        id
    }

    /// The type of a measure, as far as it is known before inference.
    pub fn measure_type(&self, function: Reducer, of: Option<ColumnId>) -> Type {
        of.filter(|_| matches!(function, Reducer::Min | Reducer::Max))
            .map_or(Type::Number, |of| self.pipeline.symbols[of].ty)
    }

    pub fn hint(&mut self, column: ColumnId, ty: Type, evidence: Evidence) {
        if self.pipeline.symbols[column].ty == Type::Unknown && ty != Type::Unknown {
            self.symbols().hints.push((column, ty, evidence));
        }
    }

    /// Drops the columns that `gone` accepts.
    pub fn drop(&mut self, mut input: Relation, gone: impl Fn(ColumnId) -> bool) -> Relation {
        let dropped = input.scope_mut().remove(gone);
        self.then(input, Op::Drop(dropped))
    }

    pub fn warn_of_ties(&mut self, window: &Window) {
        if window.order.iter().all(|(column, _)| window.partition.contains(column)) {
            self.report(Code::WindowTies, format!("`{}` does not sort the rows within a partition", self.origin.id));
        }
    }

    /// Adds the sink, after checking that it writes something and nothing twice.
    pub fn sink(&mut self, input: &Relation, sink: Sink) -> Relation {
        let mut targets = names::Namer::default();
        for mapping in
            sink.fields.iter().filter(|mapping| !mapping.target.is_empty() && !targets.reserve(&mapping.target))
        {
            self.findings.add(Code::Duplicate, mapping.span, format!("`{}` is written twice", mapping.target));
        }
        if sink.fields.is_empty() {
            self.report(Code::InvalidNode, format!("`{}` writes no field", self.origin.id));
        }
        self.push(Op::Sink(Box::new(sink)), vec![input.node], Scope::default())
    }
}
