//! From a BDT to the IR, reporting everything that is wrong with it on the way.

mod combine;
mod derived;
mod ends;
mod filter;
mod schema;

use super::model::{Action, Definition, Language, OPAQUE_ACTIONS, Step};
use super::read::Found;
use crate::finding::{Code, Findings, Place};
use crate::formula::{self, Dialect, Names};
use crate::ir::graph::Vertex;
use crate::ir::scope::{FrontEnd, Lowering, Relation, Scope, lower_graph};
use crate::ir::{ColumnId, Expr, Format, Hierarchy, NodeId, Origin, Pipeline, Type};
use crate::syntax::Node;
use crate::syntax::model::{Model, Record, Text};
use rustc_hash::FxHashMap;

struct Lowerer<'m, 'f> {
    cx: Lowering<'f>,
    definition: &'m Definition<'m>,
    /// The box on the canvas that holds each node.
    boxes: FxHashMap<&'m str, &'m Node<'m>>,
    /// Each hierarchical aggregate, with the node that it reads.
    rollups: FxHashMap<NodeId, (NodeId, Hierarchy)>,
}

pub fn lower(found: Found, definition: &Definition, name: &str, findings: &mut Findings) -> Pipeline {
    let vertices = definition.nodes.0.iter().map(|(id, step)| Vertex {
        name: id,
        span: id.span,
        inputs: step.sources.iter().map(|source| (&**source, source.span)).collect(),
        is_sink: Action::parse(&step.action) == Some(Action::Output) || step.action.eq_ignore_ascii_case("save"),
    });
    let mut boxes = FxHashMap::default();
    for drawn in definition.ui.node().and_then(|ui| ui.get("nodes")).map_or(&[][..], Node::children) {
        let members = drawn.get("graph").map_or(&[][..], Node::children);
        boxes.extend(members.iter().chain([drawn]).map(|member| (&*member.key, drawn)));
    }
    let mut pipeline = Pipeline::new(Format::Bdt, name, definition.span_of("nodes"));
    let word = |key| found.word(key).unwrap_or_default().into();
    (pipeline.label, pipeline.description, pipeline.data_space) =
        (word("label"), word("description"), word("dataSpaceName"));
    let cx = Lowering { pipeline, findings, origin: Origin::default() };
    let mut lowerer = Lowerer { cx, definition, boxes, rollups: FxHashMap::default() };
    lower_graph(&mut lowerer, &vertices.collect::<Vec<_>>());
    lowerer.cx.pipeline
}

fn text<'t>(text: &'t Option<Text>) -> &'t str {
    text.as_deref().unwrap_or_default()
}

impl<'f> FrontEnd<'f> for Lowerer<'_, 'f> {
    fn lowering(&mut self) -> &mut Lowering<'f> {
        &mut self.cx
    }

    fn origin(&self, index: usize) -> Origin {
        let id = &self.definition.nodes.0[index].0;
        let drawn = self.boxes.get(&**id);
        let word = |key| drawn.and_then(|drawn| drawn.word(key)).unwrap_or_default().into();
        let name = drawn.map_or(&**id, |drawn| &drawn.key).into();
        Origin {
            name,
            id: (**id).into(),
            label: word("label"),
            description: word("description"),
            part: "".into(),
            span: id.span,
        }
    }

    fn lower(&mut self, index: usize, inputs: Vec<Relation>) -> Relation {
        let step = &self.definition.nodes.0[index].1;
        let parameters = step.parameters.node();
        let lowered = match (Action::parse(&step.action), parameters) {
            (Some(action), Some(parameters)) if action.sources().contains(&inputs.len()) => {
                self.action(action, parameters, step, inputs)
            }
            (Some(action), _) => {
                let wanted = ["no source", "one source", "two sources"][*action.sources().start()];
                match parameters {
                    Some(_) => self.cx.report(
                        Code::InvalidNode,
                        format!("a `{}` node takes {wanted}, not {}", step.action, inputs.len()),
                    ),
                    None => self.cx.report(Code::Missing, format!("`{}` has no `parameters`", self.cx.origin.id)),
                };
                self.cx.foreign("an invalid node", String::new(), &inputs)
            }
            (None, _) => self.opaque(step, inputs),
        };
        match &step.schema {
            Some(schema) => self.schema(schema, lowered),
            None => lowered,
        }
    }
}

impl<'m> Lowerer<'m, '_> {
    fn action(&mut self, action: Action, parameters: &'m Node<'m>, step: &Step, mut inputs: Vec<Relation>) -> Relation {
        macro_rules! with_parameters {
            ($method:ident $(, $argument:expr)*) => {{
                let read = Model::read(parameters, self.cx.findings);
                self.$method(&read $(, $argument)*)
            }};
        }
        match action {
            Action::Load => with_parameters!(load),
            Action::Join => with_parameters!(join, &inputs),
            Action::Update => with_parameters!(update, &inputs),
            Action::Append => with_parameters!(append, &step.sources, &inputs),
            Action::Extension => with_parameters!(extension, &inputs),
            Action::Filter => with_parameters!(filter, inputs.remove(0)),
            Action::SqlFilter => with_parameters!(sql_filter, inputs.remove(0)),
            Action::Formula | Action::Window => with_parameters!(formulas, action == Action::Window, inputs.remove(0)),
            Action::Schema => with_parameters!(schema, inputs.remove(0)),
            Action::Cast => with_parameters!(cast, inputs.remove(0)),
            Action::Split => with_parameters!(split, inputs.remove(0)),
            Action::Bucket => with_parameters!(buckets, inputs.remove(0)),
            Action::FormatDate => with_parameters!(format_date, inputs.remove(0)),
            Action::Flatten => with_parameters!(flatten, inputs.remove(0)),
            Action::Grains => with_parameters!(grains, inputs.remove(0)),
            Action::Aggregate => with_parameters!(aggregate, inputs.remove(0)),
            Action::Output => with_parameters!(output, inputs.remove(0)),
        }
    }

    fn opaque(&mut self, step: &Step, inputs: Vec<Relation>) -> Relation {
        let action = &step.action;
        if !action.is_empty() && !OPAQUE_ACTIONS.iter().any(|known| known.eq_ignore_ascii_case(action)) {
            let known = Action::ALL.iter().map(|action| action.spelling()).chain(OPAQUE_ACTIONS.iter().copied());
            self.cx.findings.misspelt(
                Code::Unknown,
                action.span,
                format!("`{action}` is not a known action"),
                action,
                known,
            );
        }
        let content = step.parameters.node().map(Node::canonical_text).unwrap_or_default();
        let opaque = self.cx.foreign(&format!("the action `{action}`"), content, &inputs);
        if action.eq_ignore_ascii_case("save") { self.save(opaque) } else { opaque }
    }

    fn field(&mut self, input: &Relation, name: &Text) -> ColumnId {
        self.cx.field(input, name, name.span)
    }

    /// A part of the current node that only a BDT can say. `content` tells it from others of its kind.
    fn foreign(&self, what: &str, content: String, mut args: Vec<Expr>, ty: Type) -> Expr {
        args.push(Expr::text(content));
        Expr::foreign(what, args, ty, self.cx.origin.span)
    }

    fn sql(&mut self, text: &Text, language: Option<Language>, input: &Relation) -> Expr {
        match language {
            _ if text.is_empty() => Expr::NULL,
            Some(Language::DataCloudSql) => {
                // It is not parsed, so it may read any column.
                let columns = input.scope.iter().map(|(_, column)| Expr::Column(*column)).collect();
                self.foreign("a DCSQL expression", text.to_string(), columns, Type::Unknown)
            }
            _ => formula::lower(text, text.span, Dialect::Bdt, &mut InScope { cx: &mut self.cx, input }),
        }
    }

    fn open_scope(capacity: usize, inputs: &[Relation]) -> Scope {
        Scope::new(capacity, inputs.iter().any(|input| input.scope.is_open))
    }
}

struct InScope<'a, 'f> {
    cx: &'a mut Lowering<'f>,
    input: &'a Relation,
}

impl Names for InScope<'_, '_> {
    fn field(&mut self, name: &str, place: Place) -> Expr {
        Expr::Column(self.cx.field(self.input, name, place))
    }

    fn variable(&mut self, name: &str, place: Place) -> Expr {
        self.cx.findings.variable(name, place)
    }

    fn findings(&mut self) -> &mut Findings {
        self.cx.findings
    }
}
