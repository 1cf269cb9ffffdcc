//! Data Cloud's own rules for a transform, whether it was read or is about to be written.

use crate::finding::{Code, Findings, Span};
use crate::ir::names::{Namer, is_legal};
use crate::ir::{ObjectKind, Pipeline, Type};
use crate::org::naming::{self, STEM_LIMIT};
use crate::syntax::Node;

pub fn check(pipeline: &Pipeline, findings: &mut Findings) {
    let (mut read, mut written) = (Namer::default(), Namer::default());
    pipeline.sources().for_each(|(_, source)| _ = read.reserve(&source.object.name));
    for (origin, sink) in pipeline.sinks().filter(|(_, sink)| !sink.fields.is_empty()) {
        findings.enter(&origin.id);
        let target = &sink.target.name;
        if !read.is_free(target) {
            findings.add(Code::DataCloudRule, origin.span, format!("`{target}` is both read and written"));
        }
        if !written.reserve(target) {
            findings.add(Code::DataCloudRule, origin.span, format!("`{target}` is written by two outputs"));
        }
        check_name(target, origin.span, findings);
        for mapping in &sink.fields {
            check_name(&mapping.target, mapping.span, findings);
            if pipeline.symbols[mapping.column].ty == Type::MultiValue {
                findings.add(
                    Code::MultiValueOutput,
                    mapping.span,
                    format!("`{}` would get a multi-value", mapping.target),
                );
            }
        }
    }
    let sources = pipeline.sources().map(|(origin, source)| (origin, &source.object));
    let ends: Vec<_> = sources.chain(pipeline.sinks().map(|(origin, sink)| (origin, &sink.target))).collect();
    let first_of = |kind| ends.iter().find(|(_, object)| object.kind == kind);
    if let (Some((origin, lake)), Some((_, model))) = (first_of(ObjectKind::Lake), first_of(ObjectKind::Model)) {
        findings.enter(&origin.id);
        let message = format!("`{}` is a data lake object and `{}` a data model object", lake.name, model.name);
        findings.add(Code::MixedObjects, origin.span, message);
    }
    findings.leave();
}

/// The rules for a transform that was read: it has an output, and the name that it states is legal.
pub fn check_transform(pipeline: &Pipeline, name: Option<&Node>, findings: &mut Findings) {
    if pipeline.nodes.is_empty() && !findings.has_errors() {
        findings.add(Code::NoOutput, pipeline.span, "the transform has no output node");
    }
    if let Some((node, name)) = name.and_then(|node| Some((node, node.text()?.rsplit("__").next()?)))
        && (name.len() > STEM_LIMIT || !is_legal(name))
    {
        let message =
            format!("`{name}` is not an API name of at most {STEM_LIMIT} letters, digits and single underscores");
        findings.add(Code::DataCloudRule, node.span, message);
    }
}

fn check_name(name: &str, span: Span, findings: &mut Findings) {
    let stem = naming::stem(name);
    let own = stem.split_once("__").map_or(stem, |(_namespace, own)| own);
    let problem = if name.is_empty() {
        return;
    } else if own.len() > STEM_LIMIT {
        format!("has more than {STEM_LIMIT} characters before its suffix")
    } else if !is_legal(own) {
        "is not a letter followed by letters, digits and single underscores".to_owned()
    } else if stem == name {
        "lacks a suffix such as `__c` or `__dll`".to_owned()
    } else {
        return;
    };
    findings.add(Code::DataCloudRule, span, format!("the name `{name}` {problem}"));
}
