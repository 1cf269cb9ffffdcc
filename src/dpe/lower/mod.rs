//! From a DPE to the IR, reporting everything that is wrong with it on the way.

mod filter;
mod nodes;
mod variables;
mod writeback;

use super::model::{self, CurrencyConversion, Definition, Runtime};
use crate::finding::{Code, Findings, Span};
use crate::ir::graph::Vertex;
use crate::ir::scope::{FrontEnd, Lowering, Relation, lower_graph};
use crate::ir::{Details, Format, Origin, Pipeline};
use crate::syntax::Node;
use crate::syntax::model::{Record, Text, parse_flag};
pub use variables::Given;
use variables::Variables;

#[derive(Clone, Copy)]
enum Kind<'m> {
    Source(&'m model::Source<'m>),
    Filter(&'m model::Filter<'m>),
    Join(&'m model::Join<'m>),
    Transform(&'m model::Transform<'m>),
    Aggregate(&'m model::Aggregate<'m>),
    Append(&'m model::Append<'m>),
    Hierarchy(&'m model::Hierarchy<'m>),
    Custom(&'m model::CustomNode<'m>),
    Forecast(&'m model::Forecast<'m>),
    Writeback(&'m model::Writeback<'m>),
}

struct Entry<'m> {
    kind: Kind<'m>,
    name: &'m Text<'m>,
    label: &'m str,
    description: &'m str,
    head: Span,
}

struct Lowerer<'m, 'f> {
    cx: Lowering<'f>,
    entries: &'m [Entry<'m>],
    definition: &'m Definition<'m>,
    variables: Variables<'m>,
}

/// `given` tells the value that a variable has in this run, if any.
pub fn lower(
    definition: &Definition,
    name: &str,
    given: &dyn Fn(&str) -> Option<Given>,
    findings: &mut Findings,
) -> Pipeline {
    let (mut entries, mut vertices) = (Vec::new(), Vec::new());
    macro_rules! list {
        ($($field:ident $kind:ident |$node:ident| $inputs:expr;)*) => {$(
            for $node in &definition.$field {
                let inputs = $inputs.into_iter().map(|input: &Text| (&**input, input.span)).collect();
                let (name, kind) = (&$node.name, Kind::$kind($node));
                vertices.push(Vertex { name, span: name.span, inputs, is_sink: matches!(kind, Kind::Writeback(_)) });
                entries.push(Entry { kind, name, label: &$node.label, description: text(&$node.description), head: $node.head() });
            }
        )*};
    }
    list! {
        sources Source |node| [];
        filters Filter |node| [&node.source];
        joins Join |node| [&node.left, &node.right];
        transforms Transform |node| [&node.source];
        aggregates Aggregate |node| [&node.source];
        appends Append |node| &node.sources;
        hierarchies Hierarchy |node| [&node.source];
        custom_nodes Custom |node| &node.sources;
        forecasts Forecast |node| [&node.source];
        writebacks Writeback |node| [&node.source];
    }
    let mut pipeline = Pipeline::new(Format::Dpe, name, definition.head());
    pipeline.label = text(&definition.label).into();
    pipeline.description = text(&definition.description).into();
    pipeline.data_space = text(&definition.data_space).trim().into();
    let mut cx = Lowering { pipeline, findings, origin: Origin::default() };
    let variables = Variables::declare(definition, given, &mut cx);
    let mut lowerer = Lowerer { cx, entries: &entries, definition, variables };
    lowerer.settings();
    lowerer.composites();
    lower_graph(&mut lowerer, &vertices);
    lowerer.cx.pipeline
}

fn text<'t>(text: &'t Option<Text>) -> &'t str {
    text.as_deref().unwrap_or_default()
}

/// The settings among `keys` that are given and are not off.
fn details(node: Option<&Node>, keys: &[&str]) -> Details {
    let given = node.into_iter().flat_map(Node::children).filter_map(|child| {
        let key = keys.iter().find(|key| key.eq_ignore_ascii_case(&child.key))?;
        let value = child.text()?.trim();
        (!value.is_empty() && parse_flag(value) != Some(false)).then(|| ((*key).into(), value.into()))
    });
    given.collect()
}

impl Lowerer<'_, '_> {
    fn settings(&mut self) {
        let (definition, cx) = (self.definition, &mut self.cx);
        if definition.runtime == Some(Runtime::Core) {
            let span = definition.span_of("executionPlatformType");
            cx.findings.add(
                Code::CoreRuntime,
                span,
                "the definition runs on the CORE runtime, whose nulls may behave otherwise",
            );
            cx.pipeline.details.push(("executionPlatformType".into(), Runtime::Core.spelling().into()));
        }
        if definition.currency_conversion == Some(CurrencyConversion::Enabled)
            || !text(&definition.target_currency).is_empty()
        {
            let message = "currency conversion is left out, so amounts stay in each record's own currency";
            cx.findings.add(Code::LeftOut, definition.span_of("currencyConversion"), message);
            cx.pipeline.details.extend(details(definition.node, &["currencyConversion", "targetCurrencyIsoCode"]));
        }
    }
}

impl<'f> FrontEnd<'f> for Lowerer<'_, 'f> {
    fn lowering(&mut self) -> &mut Lowering<'f> {
        &mut self.cx
    }

    fn origin(&self, index: usize) -> Origin {
        let Entry { name, label, description, head, .. } = self.entries[index];
        let (span, name) = (if name.is_empty() { head } else { name.span }, name.trim());
        Origin {
            name: name.into(),
            id: name.into(),
            label: label.into(),
            description: description.into(),
            part: "".into(),
            span,
        }
    }

    fn lower(&mut self, index: usize, mut inputs: Vec<Relation>) -> Relation {
        let mut input = || inputs.pop().unwrap_or_default();
        match self.entries[index].kind {
            Kind::Source(node) => self.source(node),
            Kind::Filter(node) => self.filter(node, input()),
            Kind::Transform(node) => self.transform(node, input()),
            Kind::Aggregate(node) => self.aggregate(node, input()),
            Kind::Hierarchy(node) => self.hierarchy(node, input()),
            Kind::Forecast(node) => self.forecast(node, input()),
            Kind::Writeback(node) => self.writeback(node, input()),
            Kind::Join(node) => self.join(node, &inputs),
            Kind::Append(node) => self.append(node, &inputs),
            Kind::Custom(node) => self.custom(node, &inputs),
        }
    }
}
