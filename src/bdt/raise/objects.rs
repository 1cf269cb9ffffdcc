//! The declarations of the objects that a transform writes.

use crate::bdt::model::{DataField, DataObject};
use crate::finding::{Code, Findings};
use crate::formula::vocabulary::Spelt;
use crate::ir::{Category, FieldRole, Origin, Pipeline, Sink, Symbols, Type, names};
use crate::syntax::model::Text;

/// An API body's `outputDataObjects`.
pub fn data_objects<'p>(pipeline: &'p Pipeline, findings: &mut Findings) -> Vec<DataObject<'p>> {
    pipeline.sinks().map(|(origin, sink)| data_object(origin, sink, &pipeline.symbols, findings)).collect()
}

fn data_object<'p>(origin: &Origin, sink: &'p Sink, symbols: &Symbols, findings: &mut Findings) -> DataObject<'p> {
    findings.enter(&origin.id);
    let with_role = |role| {
        sink.fields.iter().filter(move |mapping| mapping.role == role).map(|mapping| Text::new(&*mapping.target))
    };
    let keys = with_role(FieldRole::Key).count();
    if keys != 1 {
        let problem = if keys == 0 { "has no known primary key" } else { "has more than one primary key" };
        findings.add(
            Code::NeedsKey,
            origin.span,
            format!("`{}`, which `{}` writes, {problem}", sink.target.name, origin.id),
        );
    }
    if let Some(untyped) = sink.fields.iter().find(|mapping| symbols[mapping.column].ty == Type::Unknown) {
        let message = format!(
            "fields of `{}` such as `{}` are declared as Text for want of a type",
            sink.target.name, untyped.target
        );
        findings.add(Code::AssumedText, origin.span, message);
    }
    let event_time = with_role(FieldRole::EventTime).next();
    if sink.category == Category::Engagement && event_time.is_none() {
        findings.add(
            Code::DataCloudRule,
            origin.span,
            format!("`{}` is an Engagement object and has no event time field", sink.target.name),
        );
    }
    findings.leave();
    let label = |name: &str| Some(Text::new(names::label(name)));
    let fields = sink.fields.iter().map(|mapping| DataField {
        name: Text::new(&*mapping.target),
        label: label(&mapping.target),
        ty: Some(Spelt(symbols[mapping.column].ty.or(Type::Text))),
        is_key: Some(mapping.role == FieldRole::Key),
        qualifier: with_role(FieldRole::Qualifier).next().filter(|_| mapping.role == FieldRole::Key),
        node: None,
    });
    DataObject {
        name: Text::new(&*sink.target.name),
        label: label(&sink.target.name),
        kind: Some(Spelt(sink.target.kind)),
        category: Some(Text::new(format!("{:?}", sink.category))),
        event_time,
        fields: fields.collect(),
        ..DataObject::default()
    }
}
