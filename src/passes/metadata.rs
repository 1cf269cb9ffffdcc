//! Before typing: takes the types and keys that a definition leaves out from the settings and the project.

use crate::finding::{Code, Findings};
use crate::ir::{Format, Op, Pipeline, Type};
use crate::org::{Org, naming};

pub fn annotate(pipeline: &mut Pipeline, org: Org, findings: &mut Findings) {
    let Pipeline { name, nodes, symbols, .. } = pipeline;
    for node in nodes.iter_mut() {
        match &mut node.op {
            Op::Source(source) => {
                for field in &source.fields {
                    if symbols[field.column].ty == Type::Unknown {
                        let (hops, last) = org.follow(&source.object, &field.name);
                        symbols[field.column].ty =
                            org.field_type(hops.last().map_or(&source.object, |hop| &hop.parent), last);
                    }
                }
            }
            Op::Sink(sink) if sink.target.kind.in_data_cloud() => {
                let set = org.output(name, &node.origin.id).and_then(|output| output.key.as_deref());
                let known =
                    org.key(name, &node.origin.id, &sink.target.name).filter(|_| set.is_some() || sink.key().is_none());
                let key = known.or(sink.key().is_none().then_some(naming::STAGING_KEY));
                if let Some(key) = key.filter(|key| !sink.set_key(key) && known.is_some()) {
                    findings.enter(&node.origin.id);
                    findings.add(
                        Code::DataCloudRule,
                        node.origin.span,
                        format!("`{}` does not map the primary key `{key}`", node.origin.id),
                    );
                }
            }
            _ => {}
        }
    }
    findings.leave();
    report_unused_settings(pipeline, org, findings);
}

fn report_unused_settings(pipeline: &Pipeline, org: Org, findings: &mut Findings) {
    let Some(own) = org.settings.definitions.get(&pipeline.name) else { return };
    let variables: Vec<_> = pipeline.symbols.variables.iter().map(|variable| variable.name.as_str()).collect();
    let outputs: Vec<_> = pipeline.sinks().map(|(origin, _)| origin.id.as_str()).collect();
    let set_variables =
        own.variables.iter().filter(|_| pipeline.format == Format::Dpe).map(|(name, _)| (name, "variable", &variables));
    for (name, what, known) in set_variables.chain(own.outputs.iter().map(|(name, _)| (name, "output", &outputs))) {
        if !known.iter().any(|known| known.eq_ignore_ascii_case(name)) {
            let message = format!("the settings name the {what} `{name}`, which `{}` does not have", pipeline.name);
            findings.misspelt(Code::UnusedValue, pipeline.span, message, name, known.iter().copied());
        }
    }
}
