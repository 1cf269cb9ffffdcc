//! Undoes the passes: turns a transform's pipeline into one that uses the base's objects, aliases and variables.

use super::variables::{Frozen, restore};
use super::{Base, names};
use crate::diff::matching::Matching;
use crate::finding::{Code, Findings};
use crate::ir::flow::Flow;
use crate::ir::names::{fold, legal, unqualified};
use crate::ir::*;
use crate::org::naming;
use rustc_hash::FxHashMap;

#[derive(Clone, Default)]
struct State {
    node: NodeId,
    /// From the transform's columns to the result's.
    columns: FxHashMap<ColumnId, ColumnId>,
    is_parameter_row: bool,
}

struct Undoer<'a> {
    base: &'a Base<'a>,
    edited: &'a Pipeline,
    matching: Matching,
    /// It starts with the converted base's symbols, so a column that both have keeps its identity.
    result: Pipeline,
    /// Columns that only the transform needs: keys of lookup paths, and whatever a join passes on unasked.
    spare: Vec<ColumnId>,
    frozen: Vec<(Name, Frozen)>,
    findings: &'a mut Findings,
}

/// Also returns each variable that a value may have replaced, with the node where it did.
pub fn undo(edited: &Pipeline, base: &Base, findings: &mut Findings) -> (Pipeline, Vec<(Name, Frozen)>) {
    let result = Pipeline { nodes: Vec::new(), span: edited.span, ..base.converted.clone() };
    let matching = crate::diff::match_up([&base.converted, edited]);
    let mut undoer = Undoer { base, edited, matching, result, spare: Vec::new(), frozen: Vec::new(), findings };
    let mut flow = Flow::<State>::new(edited.readers());
    for (id, node) in edited.nodes.iter().enumerate() {
        undoer.findings.enter(&node.origin.id);
        let state = undoer.node(id, node, flow.take_owned(&node.inputs));
        flow.put(id, state);
    }
    undoer.findings.leave();
    let Undoer { mut result, spare, frozen, .. } = undoer;
    result.prune(|_| true);
    result.remove_unused(spare);
    (result, frozen)
}

impl<'a> Undoer<'a> {
    fn new_column(&mut self, column: ColumnId) -> ColumnId {
        let own = &self.edited.symbols[column];
        let name = unqualified(&own.name);
        self.result.symbols.add(Column { name: legal(name.strip_suffix("__c").unwrap_or(name)), ..own.clone() })
    }

    fn column(&mut self, column: ColumnId, state: &State) -> ColumnId {
        state
            .columns
            .get(&column)
            .copied()
            .unwrap_or_else(|| self.result.symbols.add(self.edited.symbols[column].clone()))
    }

    fn is_parameter(&self, column: ColumnId) -> bool {
        matches!(self.result.symbols[column].role, Role::Parameter(_))
    }

    fn node(&mut self, id: NodeId, node: &Node, mut inputs: Vec<State>) -> State {
        let twin = self.matching.nodes[1][id].map(|twin| &self.base.converted.nodes[twin]);
        let origin = self.base.origin(&node.origin, twin.map(|twin| &twin.origin));
        let nodes: Vec<_> = inputs.iter().map(|input| input.node).collect();
        let (op, state) = match &node.op {
            Op::Source(source) => self.source(source, &origin),
            Op::Join(join) if inputs[1].is_parameter_row => return self.bring(join, inputs, |_, from| from),
            Op::Join(join) if let Some(path) = self.base.lookup_path(&origin) => {
                return self.lookup(join, twin, &path, inputs);
            }
            Op::Join(join) => self.join(join, twin, &inputs),
            Op::Union(columns) => self.union(columns, twin, &inputs),
            Op::Sink(sink) => (self.sink(sink, twin, &origin, &inputs[0]), State::default()),
            // The conversions of stored types, and the slice after them.
            _ if origin.part.ends_with("Types") && self.is_conversion(id, &node.op) => {
                let mut state = inputs.remove(0);
                node.op.lineage(|made, from| {
                    _ = state.columns.get(&from[0]).copied().map(|raw| state.columns.insert(made, raw))
                });
                return state;
            }
            op => self.renumber(id, op.clone(), twin, &origin, inputs),
        };
        State { node: self.result.push(op, nodes, origin), ..state }
    }

    fn is_conversion(&self, id: NodeId, op: &Op) -> bool {
        let Op::Compute(compute) = op else { return matches!(op, Op::Drop(_)) };
        compute.formulas.iter().all(|formula| {
            self.matching.columns.contains_key(&(id, formula.column)) && !formula.expr.columns().is_empty()
        })
    }

    fn source(&mut self, source: &Source, origin: &Origin) -> (Op, State) {
        let (org, own) = (self.base.org, self.base.source(origin));
        let mut state =
            State { is_parameter_row: own.is_none() && naming::is_parameter_row(source), ..State::default() };
        let known: Vec<_> = own
            .into_iter()
            .chain(self.base.joined.sources().map(|(_, source)| source))
            .map(|one| &one.object)
            .collect();
        let object = names::object(&source.object, &known, org, origin.span, self.findings);
        let mut by_copy = FxHashMap::default();
        let mut listed: Vec<_> = own.iter().flat_map(|own| &own.fields).collect();
        // Of a field that is listed twice, the user's first alias is the one to go by.
        listed.sort_by_key(|field| self.result.symbols[field.column].role != Role::User);
        listed.into_iter().for_each(|field| _ = by_copy.entry(fold(&org.field(&object, &field.name))).or_insert(field));
        let fields = source.fields.iter().map(|field| {
            let made = by_copy.get(&fold(&field.name)).map(|known| (*known).clone()).unwrap_or_else(|| {
                let name =
                    names::field(&object, &field.name, org, self.edited.symbols[field.column].span, self.findings);
                let column = self.new_column(field.column);
                self.result.symbols[column].name = legal(name.strip_suffix("__c").unwrap_or(&name));
                SourceField { name, column }
            });
            if let Some(variable) = self.base.variable(&field.name).filter(|_| state.is_parameter_row) {
                self.result.symbols[made.column].role = Role::Parameter(variable);
            }
            self.spare.extend((self.result.symbols[made.column].role == Role::Helper).then_some(made.column));
            state.columns.insert(field.column, made.column);
            made
        });
        (Op::Source(Source { fields: fields.collect(), object, details: Details::new() }), state)
    }

    /// Passes over a join that the base has no node for. `column` gives the result's column for each from the right.
    fn bring(
        &mut self,
        join: &Join,
        mut inputs: Vec<State>,
        mut column: impl FnMut(&mut Self, ColumnId) -> ColumnId,
    ) -> State {
        let mut state = inputs.remove(0);
        for pick in join.picks.iter().filter(|pick| pick.side == 1) {
            let from = self.column(pick.from, &inputs[0]);
            state.columns.insert(pick.column, column(self, from));
        }
        state
    }

    /// Moves the fields of a related object into the source, as lookup paths.
    fn lookup(&mut self, join: &Join, twin: Option<&Node>, path: &str, inputs: Vec<State>) -> State {
        let ([main, related], known) = ([inputs[0].node, inputs[1].node], self.base.picks(twin));
        self.bring(join, inputs, |undoer, from| {
            let column = known.get(&(1, undoer.base.canonical(from))).copied().unwrap_or(from);
            let Op::Source(related) = &undoer.result.nodes[related].op else { return column };
            let name = related
                .fields
                .iter()
                .find(|field| field.column == from)
                .map(|field| Name::from_iter([path, ".", &field.name]));
            if let (Op::Source(main), Some(name)) = (&mut undoer.result.nodes[main].op, name) {
                main.fields.push(SourceField { name, column });
            }
            undoer.spare.extend((undoer.result.symbols[column].role == Role::Helper).then_some(column));
            column
        })
    }

    fn join(&mut self, join: &Join, twin: Option<&Node>, inputs: &[State]) -> (Op, State) {
        let (mut state, mut picks, known) = (State::default(), Vec::new(), self.base.picks(twin));
        for pick in &join.picks {
            let from = self.column(pick.from, &inputs[pick.side]);
            if self.is_parameter(from) {
                state.columns.insert(pick.column, from);
                continue;
            }
            let column = known.get(&(pick.side, self.base.canonical(from))).copied().unwrap_or_else(|| {
                let (name, span) = (self.result.symbols[from].name.clone(), self.edited.symbols[pick.column].span);
                // A new join keeps what it passes on, since the base's nodes after it may name any of that.
                let column =
                    if twin.is_none() && pick.side == 0 { from } else { self.result.symbols.derive(from, name, span) };
                self.spare.extend(twin.map(|_| column));
                column
            });
            state.columns.insert(pick.column, column);
            picks.push(Pick { side: pick.side, from, column });
        }
        let keys = join.keys.iter().map(|pair| [0, 1].map(|side| self.column(pair[side], &inputs[side]))).collect();
        (Op::Join(Join { kind: join.kind, keys, picks }), state)
    }

    fn union(&mut self, merged: &[Merged], twin: Option<&Node>, inputs: &[State]) -> (Op, State) {
        let known = if let Some(Op::Union(known)) = twin.map(|twin| &twin.op) { &known[..] } else { &[] };
        let mut by_alias: FxHashMap<_, _> =
            known.iter().map(|one| (fold(&self.result.symbols[one.column].name), one.column)).collect();
        let mut state = State::default();
        let columns = merged.iter().map(|one| {
            let from: Vec<_> =
                one.from.iter().zip(inputs).map(|(from, input)| from.map(|from| self.column(from, input))).collect();
            let mut aliases = from.iter().flatten().map(|member| self.result.symbols[*member].name.clone());
            let first = aliases.clone().next().unwrap_or_default();
            let column = aliases.find_map(|alias| by_alias.remove(&fold(&alias))).unwrap_or_else(|| {
                self.result.symbols.add(Column { name: first, ..self.edited.symbols[one.column].clone() })
            });
            state.columns.insert(one.column, column);
            Merged { column, from }
        });
        (Op::Union(columns.collect()), state)
    }

    /// Any operator that defines its columns by name, or none.
    fn renumber(
        &mut self,
        id: NodeId,
        mut op: Op,
        twin: Option<&Node>,
        origin: &Origin,
        inputs: Vec<State>,
    ) -> (Op, State) {
        let mut inputs = inputs.into_iter();
        let mut state = inputs.next().unwrap_or_default();
        inputs.for_each(|input| state.columns.extend(input.columns));
        op.lineage(|made, _| {
            let known = self.matching.columns.get(&(id, made)).map(|(_, column)| *column);
            let column = known.unwrap_or_else(|| self.new_column(made));
            let (own, declared) = (&self.edited.symbols[made], &mut self.result.symbols[column]);
            *declared = Column { name: std::mem::take(&mut declared.name), role: declared.role, ..own.clone() };
            if known.is_none() && !own.name.contains('.') {
                declared.name = legal(&own.name);
            }
            state.columns.insert(made, column);
        });
        let groups = if let Op::Aggregate(aggregate) = &op { aggregate.groups.clone() } else { Vec::new() };
        for (group, known) in groups.iter().flat_map(|group| {
            twin.into_iter().flat_map(|twin| twin.op.deciding_columns()).map(move |known| (group, known))
        }) {
            state.columns.entry(*group).and_modify(|own| {
                *own = if self.base.canonical(*own) == self.base.canonical(known) { known } else { *own }
            });
        }
        op.columns_mut(&mut |column| *column = self.column(*column, &state));
        if let Op::Drop(dropped) = &mut op {
            dropped.retain(|column| !self.is_parameter(*column));
        }
        let made: Vec<_> = if let Op::Compute(compute) = &op {
            compute.formulas.iter().map(|f| Some(f.column)).collect()
        } else {
            vec![None]
        };
        let symbols = &self.result.symbols;
        for (expr, column) in op.exprs_mut().zip(made) {
            expr.walk_mut(&mut |part| {
                if let Some(Role::Parameter(variable)) = part.column().map(|column| symbols[column].role) {
                    *part = Expr::Variable(variable);
                }
            });
            let frozen =
                self.base.expression(origin, column).map(|base| restore(expr, base, symbols)).unwrap_or_default();
            self.frozen.extend(frozen.into_iter().map(|frozen| (origin.name.clone(), frozen)));
        }
        (op, state)
    }

    fn sink(&mut self, sink: &Sink, twin: Option<&Node>, origin: &Origin, input: &State) -> Op {
        let mut result = sink.clone();
        result.fields.iter_mut().for_each(|mapping| mapping.column = self.column(mapping.column, input));
        let (Some(Op::Sink(converted)), Some(own)) = (twin.map(|twin| &twin.op), self.base.sink(origin)) else {
            return Op::Sink(result.into());
        };
        if own.target != converted.target {
            if !sink.target.name.eq_ignore_ascii_case(&converted.target.name) || sink.mode != converted.mode {
                let message =
                    format!("`{}` no longer writes `{}` as the base would", origin.name, converted.target.name);
                let (definition, target) = (&self.result.name, &sink.target.name);
                let help = format!(
                    "check --name, or set name = \"{target}\" and its key under [definitions.{definition}.outputs.{}]",
                    origin.name
                );
                self.findings.add(Code::NotCarriedBack, origin.span, message).help(help);
            }
            (result.target, result.mode) = (own.target.clone(), own.mode);
            result.fields.retain(|mapping| !naming::is_bookkeeping(&mapping.target));
        }
        let known: FxHashMap<_, _> =
            converted.fields.iter().zip(&own.fields).map(|(copy, own)| (fold(&copy.target), own)).collect();
        for mapping in &mut result.fields {
            match known.get(&fold(&mapping.target)) {
                Some(own) => {
                    (mapping.target, mapping.role) = (
                        own.target.clone(),
                        if sink.key().is_some() && own.target == mapping.target { mapping.role } else { own.role },
                    )
                }
                None => {
                    mapping.target =
                        names::field(&result.target, &mapping.target, self.base.org, mapping.span, self.findings)
                }
            }
        }
        Op::Sink(result.into())
    }
}
