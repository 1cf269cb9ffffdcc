//! From the IR to a BDT's nodes and canvas.

mod columns;
mod combine;
mod objects;
mod rows;

use super::canvas::{self, Drawn};
use super::model::{self, Action, Definition, SliceMode, Step, VERSION};
use crate::finding::{Code, Findings};
use crate::formula::vocabulary::Spelt;
use crate::ir::flow::Flow;
use crate::ir::names::{Namer, is_plain};
use crate::ir::validate::Valid;
use crate::ir::{Node, Op, Origin, Pipeline, Sink, Source, WriteMode};
use crate::syntax::model::{Any, Map, Model, Text};
use bumpalo::Bump;
use columns::Columns;
pub use objects::data_objects;
use std::rc::Rc;

/// What a reader of a raised node sees.
#[derive(Clone, Default)]
struct Stream<'p> {
    /// Indexes into the raiser's steps and boxes.
    step: usize,
    drawn: usize,
    columns: Rc<Columns<'p>>,
}

impl<'p> Stream<'p> {
    fn columns_mut(&mut self) -> &mut Columns<'p> {
        Rc::make_mut(&mut self.columns)
    }
}

struct Raiser<'p, 'f> {
    pipeline: &'p Pipeline,
    findings: &'f mut Findings,
    /// Holds the names that are made here, each of which the result repeats many times.
    arena: &'p Bump,
    ids: Namer,
    steps: Vec<(Text<'p>, Step<'p>)>,
    boxes: Vec<Drawn<'p>>,
    origin: &'p Origin,
    /// The box that the current node's next step can go into.
    open_box: Option<usize>,
}

/// The builder's `version`, `nodes` and `ui`.
pub fn raise<'p>(pipeline: &'p Valid, arena: &'p Bump, findings: &mut Findings) -> Vec<crate::syntax::Node<'p>> {
    let (nodes, readers) = (&pipeline.nodes, pipeline.readers());
    let (steps, boxes) = (Vec::with_capacity(nodes.len() * 2), Vec::with_capacity(nodes.len()));
    let mut raiser = Raiser {
        pipeline,
        findings,
        arena,
        ids: Namer::default(),
        steps,
        boxes,
        origin: &nodes[0].origin,
        open_box: None,
    };
    nodes.iter().for_each(|node| _ = raiser.ids.reserve(&node.origin.name));
    let mut flow = Flow::<Stream<'p>>::new(readers.clone());
    for (id, node) in nodes.iter().enumerate() {
        let inputs = flow.take_owned(&node.inputs);
        let continues = |input: &usize| readers[*input] == 1 && nodes[*input].origin.is_same_box(&node.origin);
        raiser.open_box = matches!(&node.inputs[..], [input] if continues(input)).then(|| inputs[0].drawn);
        raiser.origin = &node.origin;
        raiser.findings.enter(&node.origin.id);
        flow.put(id, raiser.node(node, inputs));
    }
    raiser.findings.leave();
    let ui = Any::Made(canvas::draw(raiser.boxes));
    let definition =
        Definition { version: Some(Text::new(VERSION)), nodes: Map(raiser.steps), ui, ..Definition::default() };
    definition.into_value().into_children()
}

fn texts<'p>(names: impl IntoIterator<Item = &'p str>) -> Vec<Text<'p>> {
    names.into_iter().map(Text::from).collect()
}

fn drop_slice<'p>(dropped: Vec<&'p str>) -> model::Schema<'p> {
    let slice = model::Slice { mode: SliceMode::Drop, fields: texts(dropped), ignores_missing: Some(true), node: None };
    model::Schema { slice: Some(slice), ..model::Schema::default() }
}

impl<'p> Raiser<'p, '_> {
    fn node(&mut self, node: &'p Node, mut inputs: Vec<Stream<'p>>) -> Stream<'p> {
        let mut input = || inputs.pop().unwrap_or_default();
        match &node.op {
            Op::Source(source) => self.load(source),
            Op::Filter(condition) => self.filter(condition, input()),
            Op::Compute(compute) => self.compute(compute, input()),
            Op::Drop(columns) => self.drop(columns, input()),
            Op::Aggregate(aggregate) => self.aggregate(aggregate, input()),
            Op::Hierarchy(tree) => self.hierarchy(tree, input()),
            Op::Sink(sink) => self.output(sink, input()),
            Op::Join(join) => self.join(join, &self.pipeline.nodes[node.inputs[1]].origin, &inputs),
            Op::Union(columns) => self.append(columns, inputs),
            Op::Opaque(opaque) => self.opaque(opaque, inputs),
        }
    }

    /// Adds a node, in the open box if that is of its type. `part` names an extra box, and `member` a node inside one.
    fn emit(
        &mut self,
        action: Action,
        [part, member]: [&str; 2],
        inputs: &[&Stream<'p>],
        parameters: impl Model<'p>,
    ) -> Stream<'p> {
        let fits =
            |at: &usize| canvas::is_container(action) && self.boxes[*at].members[0].1.box_type() == action.box_type();
        let drawn = self.open_box.filter(fits).unwrap_or_else(|| self.new_box(part, inputs));
        self.open_box = Some(drawn);
        let box_id = self.boxes[drawn].id;
        let id = if canvas::is_container(action) { self.fresh_id(self.concat([box_id, "_", member])) } else { box_id };
        self.boxes[drawn].members.push((id, action));
        let sources = inputs.iter().map(|input| self.steps[input.step].0.clone()).collect();
        let step =
            Step { action: Text::new(action.spelling()), sources, parameters: Any::of(parameters), ..Step::default() };
        self.steps.push((id.into(), step));
        Stream { step: self.steps.len() - 1, drawn, columns: Rc::default() }
    }

    /// Adds a node that reads `input` alone and puts out its columns.
    fn then(&mut self, action: Action, names: [&str; 2], input: Stream<'p>, parameters: impl Model<'p>) -> Stream<'p> {
        let emitted = self.emit(action, names, &[&input], parameters);
        Stream { columns: input.columns, ..emitted }
    }

    fn new_box(&mut self, part: &str, inputs: &[&Stream<'p>]) -> usize {
        let helper = (!part.is_empty()).then(|| self.origin.helper(part));
        let origin = helper.as_ref().unwrap_or(self.origin);

        let is_own = origin.part.is_empty() && is_plain(&origin.name);
        let id = if is_own { &self.origin.name } else { self.fresh_id(&origin.full_name()) };
        let label = self.arena.alloc_str(&origin.full_label());
        let description = self.arena.alloc_str(&origin.description);
        let inputs = inputs.iter().map(|input| input.drawn).collect();
        self.boxes.push(Drawn { id, label, description, inputs, members: Vec::new() });
        self.boxes.len() - 1
    }

    fn fresh_id(&mut self, wanted: &str) -> &'p str {
        self.arena.alloc_str(&self.ids.fresh(wanted))
    }

    fn concat(&self, parts: [&str; 3]) -> &'p str {
        let mut text = bumpalo::collections::String::with_capacity_in(parts.map(str::len).iter().sum(), self.arena);
        text.extend(parts);
        text.into_bump_str()
    }

    fn refuse(&mut self, what: &str) {
        self.findings.add(Code::NoForm, self.origin.span, format!("{what} has no BDT form"));
    }

    fn load(&mut self, source: &'p Source) -> Stream<'p> {
        let mut columns = Columns::with_capacity(source.fields.len());
        let distinct = source.fields.iter().filter(|field| columns.share(field.column, &field.name));
        let fields = distinct.map(|field| Text::new(&*field.name)).collect();
        let dataset = model::Dataset {
            name: Text::new(&*source.object.name),
            kind: Some(Spelt(source.object.kind)),
            ..Default::default()
        };
        let sample =
            crate::syntax::Value::Record(vec![crate::syntax::Node::new("type", Text::new("TopN").into_value())]);
        let load = model::Load { dataset, fields, sample: Any::Made(sample), ..model::Load::default() };
        Stream { columns: columns.into(), ..self.emit(Action::Load, ["", ""], &[], load) }
    }

    fn output(&mut self, sink: &'p Sink, input: Stream<'p>) -> Stream<'p> {
        if sink.mode == WriteMode::Update {
            self.refuse("an update that inserts nothing");
        }
        let mappings = sink.fields.iter().map(|mapping| model::OutputMapping {
            field: input.columns.name(mapping.column).into(),
            target: Text::new(&*mapping.target),
            node: None,
        });
        let (kind, mode) = (Some(Spelt(sink.target.kind)), Some(Spelt(sink.mode)));
        let output = model::Output {
            name: Text::new(&*sink.target.name),
            kind,
            mode,
            mappings: mappings.collect(),
            ..Default::default()
        };
        self.emit(Action::Output, ["", ""], &[&input], output)
    }
}
