//! The terms of each node's rows and columns, and the facts that they are made from.

use super::terms::{Kind, MOST_SPREAD, Term, Terms};
use crate::formula::vocabulary::{BDT, DPE, Vocabulary};
use crate::ir::flow::Flow;
use crate::ir::names::fold;
use crate::ir::*;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::rc::Rc;

/// One thing that a node says.
#[derive(Clone)]
pub struct Fact<'p> {
    pub topic: &'static str,
    pub term: Term,
    pub shown: Shown<'p>,
}

/// What to show for a fact, should it come to that.
#[derive(Clone)]
pub enum Shown<'p> {
    Word(&'p str),
    Node(NodeId),
    Column(ColumnId),
    Key([ColumnId; 2]),
    Condition(&'p Expr),
    Formula(&'p Formula, Option<&'p Window>),
    Field(&'p SourceField),
    Measure(&'p Measure, Option<&'p Hierarchy>),
    Path(&'p Hierarchy),
    Pick(NodeId, ColumnId),
    Merged(&'p Merged),
    Opaque(&'p OpaqueKind),
}

#[derive(Clone, Default)]
pub struct Meaning<'p> {
    pub rows: Term,
    /// What decides the rows.
    pub facts: Vec<Fact<'p>>,
    /// The columns that the node defines. For a sink, those that it writes, in the order of its fields.
    pub columns: Vec<(ColumnId, Fact<'p>)>,
    /// The terms of the columns that its facts mention.
    pub reads: Vec<(ColumnId, Term)>,
}

/// What to take in place of a pipeline's own terms, so that a change shows where it arises and not again downstream.
#[derive(Clone, Default)]
pub struct Pardons {
    /// Nodes that count as passing on one of their inputs.
    pub bypassed: FxHashMap<NodeId, usize>,
    pub rows: FxHashMap<NodeId, Term>,
    pub columns: FxHashMap<(NodeId, ColumnId), Term>,
    /// Whether all generated ids count as one.
    pub merges_ids: bool,
    /// Whether an aggregate without groupings counts as one that groups by a constant.
    pub ignores_empty_totals: bool,
    /// Whether fields' aliases tell apart the branches of an append that nothing else does. Otherwise their order does.
    pub trusts_aliases: bool,
    /// Whether the parameter row is taken to exist, so that it does not matter where it is joined.
    pub trusts_parameters: bool,
}

#[derive(Clone, Default)]
struct State {
    rows: Term,
    columns: FxHashMap<ColumnId, Term>,
    /// If the rows are an append's: its branches, in the order of the arguments of its columns' terms.
    branches: Rc<[(Term, NodeId)]>,
    is_parameter_row: bool,
}

struct Reader<'p, 't> {
    pipeline: &'p Pipeline,
    terms: &'t mut Terms,
    pardons: &'t Pardons,
    live: Vec<bool>,
    /// The formulas that generate ids, in an order that a shuffle of the file leaves alone.
    generators: Vec<ColumnId>,
    id: NodeId,
    meaning: Meaning<'p>,
}

pub fn meanings<'p>(pipeline: &'p Pipeline, terms: &mut Terms, pardons: &Pardons) -> Vec<Meaning<'p>> {
    let (live, mut generators) = (pipeline.live_columns(), Vec::new());
    for node in pipeline.nodes.iter().filter(|_| !pardons.merges_ids) {
        let Op::Compute(compute) = &node.op else { continue };
        generators.extend(
            compute.formulas.iter().filter(|f| live[f.column.0 as usize] && f.expr.is_volatile()).map(|f| f.column),
        );
    }
    generators.sort_by_cached_key(|column| fold(&names::legal(&pipeline.symbols[*column].name)));
    let mut reader = Reader { pipeline, terms, pardons, live, generators, id: 0, meaning: Meaning::default() };
    let mut flow = Flow::<State>::new(pipeline.readers());
    let nodes = pipeline.nodes.iter().enumerate().map(|(id, node)| {
        reader.id = id;
        let mut state = reader.node(node, flow.take_all(&node.inputs));
        reader.meaning.rows = state.rows;
        state.rows = pardons.rows.get(&id).copied().unwrap_or(state.rows);
        flow.put(id, state);
        std::mem::take(&mut reader.meaning)
    });
    nodes.collect()
}

impl<'p> Reader<'p, '_> {
    fn fact(&mut self, topic: &'static str, term: Term, shown: Shown<'p>) -> Term {
        self.meaning.facts.push(Fact { topic, term, shown });
        term
    }

    fn word(&mut self, topic: &'static str, word: &'p str) -> Term {
        let term = self.terms.named(topic, word);
        self.fact(topic, term, Shown::Word(word))
    }

    fn input(&mut self, topic: &'static str, side: usize, state: &State) -> Term {
        self.fact(topic, state.rows, Shown::Node(self.pipeline.nodes[self.id].inputs[side]))
    }

    fn define(&mut self, state: &mut State, column: ColumnId, topic: &'static str, term: Term, shown: Shown<'p>) {
        self.meaning.columns.push((column, Fact { topic, term, shown }));
        state.columns.insert(column, self.pardons.columns.get(&(self.id, column)).copied().unwrap_or(term));
    }

    /// A column that no operator makes lies behind an opaque node, and is known only by its name.
    fn column(&mut self, column: ColumnId, state: &State) -> Term {
        let known = state.columns.get(&column).copied();
        let term = known.unwrap_or_else(|| self.terms.named("column", &self.pipeline.symbols[column].name));
        self.meaning.reads.push((column, term));
        term
    }

    fn node(&mut self, node: &'p Node, mut inputs: Vec<Rc<State>>) -> State {
        let joins_parameters =
            self.pardons.trusts_parameters && inputs.get(1).is_some_and(|right| right.is_parameter_row);
        let bypassed = self.pardons.bypassed.get(&self.id).copied().or(joins_parameters.then_some(0));
        let main = bypassed.and_then(|side| inputs.get(side)).map(|input| (input.rows, input.branches.clone()));
        let mut input = || inputs.pop().map(Rc::unwrap_or_clone).unwrap_or_default();
        let mut state = match &node.op {
            Op::Source(source) => self.source(source),
            Op::Filter(condition) => self.filter(condition, input()),
            Op::Compute(compute) => self.compute(compute, input()),
            Op::Drop(columns) => {
                let mut state = input();
                columns.iter().for_each(|column| _ = state.columns.remove(column));
                state
            }
            Op::Aggregate(aggregate) => self.aggregate(aggregate, &input(), bypassed.is_some()),
            Op::Hierarchy(tree) => self.hierarchy(tree, input()),
            Op::Sink(sink) => self.sink(sink, input()),
            Op::Join(join) => self.join(join, &inputs, bypassed),
            Op::Union(columns) => self.union(columns, &inputs, bypassed),
            Op::Opaque(opaque) => self.opaque(opaque, &inputs, bypassed),
        };
        if let Some(main) = main {
            (state.rows, state.branches) = main;
        }
        state
    }

    fn source(&mut self, source: &'p Source) -> State {
        let is_parameter_row = crate::org::naming::is_parameter_row(source);
        let mut state = State { rows: self.word("object", &source.object.name), is_parameter_row, ..State::default() };
        for field in &source.fields {
            let (name, ty) = (self.terms.named("field", &field.name), self.pipeline.symbols[field.column].ty);
            let term = self.terms.tagged("of type", ty as usize, [name]);
            self.define(&mut state, field.column, "field", term, Shown::Field(field));
        }
        state
    }

    fn filter(&mut self, condition: &'p Expr, state: State) -> State {
        let input = self.input("input", 0, &state);
        let parts = condition.args_of(Function::And).unwrap_or(std::slice::from_ref(condition)).iter().map(|part| {
            let term = self.expression(part, &state, None, 0);
            let term = self.terms.unflagged(term);
            self.fact("criterion", term, Shown::Condition(part))
        });
        let parts = parts.collect();
        let condition = self.terms.call(Function::And, parts);
        State { rows: self.terms.tagged("filter", 0, [input, condition]), branches: Rc::default(), ..state }
    }

    /// `window` stands for what window calls range over, and `serial` for the formula that generates an id.
    fn expression(&mut self, expr: &Expr, state: &State, window: Option<Term>, serial: usize) -> Term {
        let symbols = &self.pipeline.symbols;
        let mut args: Vec<_> = expr.args().iter().map(|arg| self.expression(arg, state, window, serial)).collect();
        match expr {
            Expr::Literal(value) => self.terms.literal(value.clone()),
            Expr::Column(column) => self.column(*column, state),
            Expr::Variable(variable) => self.terms.named("variable", &symbols[*variable].name),
            Expr::Foreign(foreign) => {
                // It may be a window function.
                args.extend(window);
                self.terms.make(Kind::Named("foreign", foreign.what.clone()), args)
            }
            Expr::Call(Function::Uuid, _) => self.terms.tagged("id", serial, [state.rows]),
            Expr::Call(cast, operand) if cast.is_cast() => {
                self.terms.cast(args[0], (operand[0].ty(symbols), operand[0].scale(symbols)), cast.result())
            }
            Expr::Call(function, _) => {
                args.extend(window.filter(|_| function.is_window()));
                self.terms.call(*function, args)
            }
        }
    }

    fn window(&mut self, window: &Window, state: &State) -> Term {
        let partition = window.partition.iter().map(|column| self.column(*column, state)).collect();
        let mut parts = vec![state.rows, self.terms.set(partition)];
        for (column, direction) in &window.order {
            let column = self.column(*column, state);
            parts.push(self.terms.tagged("sort", *direction as usize, [column]));
        }
        self.terms.tagged("window", 0, parts)
    }

    fn compute(&mut self, compute: &'p Compute, mut state: State) -> State {
        let symbols = &self.pipeline.symbols;
        for formula in &compute.formulas {
            let (expr, declared) = (&formula.expr, &symbols[formula.column]);
            let window = compute.window.as_ref().filter(|_| expr.has_window() || expr.has_foreign());
            let over = window.map(|window| self.window(window, &state));
            let serial = self.generators.iter().position(|column| *column == formula.column).unwrap_or(0);
            let mut term = self.expression(expr, &state, over, serial);
            if expr.multiplies_rows() {
                state.rows = self.terms.tagged("explode", 0, [state.rows, term]);
                (term, state.branches) = (self.terms.tagged("item", 0, [state.rows]), Rc::default());
            }
            if expr.ty(symbols) == Type::Unknown && declared.ty != Type::Text {
                term = self.terms.cast(term, (Type::Unknown, None), declared.ty);
            }
            if let Some(scale) = declared.scale.filter(|scale| expr.scale(symbols).is_none_or(|own| own > *scale)) {
                term = self.terms.make(Kind::Rounded(scale), [term]);
            }
            self.define(&mut state, formula.column, "formula", term, Shown::Formula(formula, window));
        }
        state
    }

    fn measure(&mut self, measure: &Measure, input: &State, context: &[Term]) -> Term {
        let of = measure.of.map(|of| self.column(of, input));
        let of = of.filter(|of| measure.function != Reducer::Count || !self.terms.is_constant(*of));
        self.terms.tagged("measure", measure.function as usize, [context, of.as_slice()].concat())
    }

    fn aggregate(&mut self, aggregate: &'p Aggregate, input: &State, is_bypassed: bool) -> State {
        let (rows, mut state, mut groups) = (self.input("input", 0, input), State::default(), Vec::new());
        for column in &aggregate.groups {
            let term = self.column(*column, input);
            if !self.terms.is_constant(term) {
                groups.push(self.fact("grouping", term, Shown::Column(*column)));
            }
            state.columns.insert(*column, if is_bypassed { term } else { self.terms.tagged("group", 0, [term]) });
        }
        if aggregate.groups.is_empty() && !self.pardons.ignores_empty_totals {
            groups.push(self.word("grouping", "nothing"));
        }
        let groups = self.terms.set(groups);
        state.rows = self.terms.tagged("aggregate", 0, [rows, groups]);
        for measure in &aggregate.measures {
            let term = self.measure(measure, input, &[]);
            self.define(&mut state, measure.column, "aggregate field", term, Shown::Measure(measure, None));
        }
        state
    }

    fn hierarchy(&mut self, tree: &'p Hierarchy, mut state: State) -> State {
        let links = [state.rows, self.column(tree.id, &state), self.column(tree.parent, &state)];
        if let Some(path) = tree.path {
            let term = self.terms.tagged("path", tree.includes_self.into(), links);
            self.define(&mut state, path, "path", term, Shown::Path(tree));
        }
        let context =
            links.into_iter().chain(tree.percentage.map(|column| self.column(column, &state))).collect::<Vec<_>>();
        let context = self.terms.tagged("tree", 0, context);
        for rollup in &tree.rollups {
            let term = self.measure(rollup, &state, &[context]);
            self.define(&mut state, rollup.column, "rollup", term, Shown::Measure(rollup, Some(tree)));
        }
        state
    }

    fn join(&mut self, join: &'p Join, inputs: &[Rc<State>], bypassed: Option<usize>) -> State {
        let sides = [self.input("left input", 0, &inputs[0]), self.input("right input", 1, &inputs[1])];
        let mut keys = Vec::new();
        for pair in &join.keys {
            let terms = [0, 1].map(|side| self.column(pair[side], &inputs[side]));
            if terms[0] != terms[1] || !self.terms.is_constant(terms[0]) {
                let term = self.terms.tagged("key", 0, terms);
                keys.push(self.fact("key", term, Shown::Key(*pair)));
            }
        }
        let kind = if join.kind == JoinKind::Inner && keys.is_empty() { JoinKind::Cross } else { join.kind };
        let word = kind.spelling(DPE).filter(|_| kind != JoinKind::MultiLookup).or(kind.spelling(BDT));
        let parts = [sides[0], sides[1], self.word("join type", word.unwrap_or_default()), self.terms.set(keys)];
        let mut state = State { rows: self.terms.tagged("join", 0, parts), ..State::default() };
        for pick in &join.picks {
            let from = self.column(pick.from, &inputs[pick.side]);
            let term = if bypassed == Some(pick.side) { from } else { self.terms.tagged("side", pick.side, [from]) };
            let shown = Shown::Pick(self.pipeline.nodes[self.id].inputs[pick.side], pick.from);
            self.define(&mut state, pick.column, "field", term, shown);
        }
        state
    }

    /// An append of appends is one append, and the order of its branches does not matter.
    fn union(&mut self, merged: &'p [Merged], inputs: &[Rc<State>], bypassed: Option<usize>) -> State {
        let (symbols, null) = (&self.pipeline.symbols, self.terms.literal(Value::Null));
        let mut branches: Vec<(Term, NodeId, Vec<Term>)> = Vec::new();
        for (side, input) in inputs.iter().enumerate().filter(|(side, _)| bypassed.is_none_or(|main| main == *side)) {
            let member = |one: &Merged| {
                let Some(from) = one.from[side] else { return null };
                let term = self.column(from, input);
                self.terms.cast(
                    term,
                    (symbols[from].ty.or(symbols[one.column].ty), symbols[from].scale),
                    symbols[one.column].ty,
                )
            };
            let members: Vec<_> = merged.iter().map(member).collect();
            if bypassed.is_some() || input.branches.is_empty() || input.branches.len() > MOST_SPREAD {
                branches.push((input.rows, self.pipeline.nodes[self.id].inputs[side], members));
                continue;
            }
            for (index, (rows, node)) in input.branches.iter().enumerate() {
                let part = |term: &Term| match self.terms.kind(*term) {
                    Kind::Numbered("merged", count) if *count == input.branches.len() => self.terms.args(*term)[index],
                    Kind::Literal(_) => *term,
                    _ => self.terms.tagged("in branch", index, [input.rows, *term]),
                };
                branches.push((*rows, *node, members.iter().map(part).collect()));
            }
        }
        branches.sort_by_cached_key(|(rows, _, members)| {
            let live = members.iter().zip(merged).filter(|(_, one)| self.live[one.column.0 as usize]);
            let named = live
                .clone()
                .filter(|_| self.pardons.trusts_aliases)
                .map(|(term, one)| (fold(&symbols[one.column].name), *term));
            (*rows, live.map(|(term, _)| *term).collect::<BTreeSet<_>>(), named.collect::<BTreeSet<_>>())
        });
        let rows: Vec<_> =
            branches.iter().map(|(rows, node, _)| self.fact("input", *rows, Shown::Node(*node))).collect();
        let spread = branches.iter().map(|(rows, node, _)| (*rows, *node)).collect();
        let mut state = State { rows: self.terms.tagged("append", 0, rows), branches: spread, ..State::default() };
        for (index, one) in merged.iter().enumerate() {
            let members: Vec<_> = branches.iter().map(|(.., members)| members[index]).collect();
            let is_uniform = members.iter().all(|member| *member == null) || bypassed.is_some();
            let term = if is_uniform { members[0] } else { self.terms.tagged("merged", members.len(), members) };
            self.define(&mut state, one.column, "field", term, Shown::Merged(one));
        }
        state
    }

    fn opaque(&mut self, opaque: &'p Opaque, inputs: &[Rc<State>], bypassed: Option<usize>) -> State {
        let (mut state, kind) = (State::default(), self.terms.make(Kind::Opaque(opaque.kind.clone()), []));
        let mut parts = vec![self.fact("call", kind, Shown::Opaque(&opaque.kind))];
        for (side, (input, seen)) in inputs.iter().zip(&opaque.inputs).enumerate() {
            let columns = seen.iter().map(|(name, column)| {
                let (name, term) = (self.terms.named("column", name), self.column(*column, input));
                state.columns.entry(*column).or_insert(if bypassed.is_some() { term } else { name });
                let term = self.terms.tagged("seen as", side, [name, term]);
                self.fact("input field", term, Shown::Column(*column))
            });
            let columns = columns.collect();
            parts.extend([self.terms.set(columns), self.input("input", side, input)]);
        }
        State { rows: self.terms.tagged("opaque", 0, parts), ..state }
    }

    fn sink(&mut self, sink: &'p Sink, state: State) -> State {
        let operation = sink.mode.spelling(DPE).or(sink.mode.spelling(BDT)).unwrap_or_default();
        let parts =
            [self.input("input", 0, &state), self.word("target", &sink.target.name), self.word("operation", operation)];
        for mapping in &sink.fields {
            let fact = Fact {
                topic: "mapping",
                term: self.column(mapping.column, &state),
                shown: Shown::Column(mapping.column),
            };
            self.meaning.columns.push((mapping.column, fact));
        }
        State { rows: self.terms.tagged("sink", 0, parts), ..state }
    }
}
