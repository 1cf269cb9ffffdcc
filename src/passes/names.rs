//! Reads each source from its Data Cloud object, converting fields that are stored as another type.

use crate::finding::{Code, Findings};
use crate::ir::names::fold;
use crate::ir::typing::type_expression;
use crate::ir::*;
use crate::org::{Org, naming};
use rustc_hash::FxHashMap;

pub fn rename_sources(pipeline: &mut Pipeline, org: Org, findings: &mut Findings) {
    let flags = pipeline.carriers(compared_with_flags(pipeline));
    warn_of_assumed_types(pipeline, findings);
    pipeline.rewrite(|pipeline, _, mut node| {
        let Op::Source(source) = &mut node.op else { return pipeline.keep(node) };
        let (origin, symbols) = (&node.origin, &mut pipeline.symbols);
        findings.enter(&origin.id);
        let object = org.object(&source.object);
        warn_of_object(&source.object, &object, origin, org, findings);
        let (mut conversions, mut raws, mut named) = (Vec::new(), Vec::new(), FxHashMap::default());
        for field in &mut source.fields {
            let Column { ty: declared, span, .. } = symbols[field.column];
            let name = org.field(&source.object, &field.name);
            if let Some(other) =
                named.insert(fold(&name), field.name.clone()).filter(|other| !other.eq_ignore_ascii_case(&field.name))
            {
                findings.add(Code::NameClash, span, format!("`{other}` and `{}` would both be `{name}`", field.name));
            }
            let facts = org.project.object(&source.object.name).filter(|facts| facts.lists_stream_fields);
            if facts.is_some()
                && org.project.field(&object.name, &name).is_none()
                && org
                    .settings
                    .objects
                    .get(&source.object.name)
                    .is_none_or(|set| set.name.is_none() && set.fields.get(&field.name).is_none())
            {
                findings.add(
                    Code::NotIngested,
                    span,
                    format!("the stream of `{}` does not carry `{}`", source.object.name, field.name),
                );
            }
            // A custom checkbox is Boolean, and a custom text can say "true". Making either text is right for both.
            let may_be_flag = (source.object.kind, declared) == (ObjectKind::Crm, Type::Text)
                && naming::is_custom(&field.name)
                && flags[field.column.0 as usize];
            let stored = org.stored_as(&source.object, &field.name, if may_be_flag { Type::Unknown } else { declared });
            if stored != declared && declared != Type::MultiValue {
                let raw = symbols.helper(name.clone(), stored, span);
                let mut expr =
                    Function::cast_to(declared).map_or(Expr::Column(raw), |cast| Expr::call(cast, [Expr::Column(raw)]));
                type_expression(&mut expr, declared, span, symbols, findings);
                conversions.push(Formula { column: std::mem::replace(&mut field.column, raw), expr, span });
                raws.push(raw);
            }
            field.name = name;
        }
        source.object = object;
        if conversions.is_empty() {
            return pipeline.keep(node);
        }
        let part = if origin.part.is_empty() { "Types".into() } else { format!("{}_Types", origin.part) };
        let origin = origin.helper(&part);
        let loaded = pipeline.keep(node);
        let converted = pipeline.push(Op::compute(conversions), vec![loaded], origin.clone());
        pipeline.push(Op::Drop(raws), vec![converted], origin)
    });
}

fn warn_of_object(original: &Object, object: &Object, origin: &Origin, org: Org, findings: &mut Findings) {
    let (from, to) = (&original.name, &object.name);
    match original.kind {
        _ if org.stated_object(original).is_some() => {}
        ObjectKind::Dataset | ObjectKind::Document => {
            _ = findings.add(Code::MustIngest, origin.span, format!("`{from}` must be ingested into `{to}`"))
        }
        ObjectKind::Crm if names::legal(from).len() + 1 + org.connection().len() > naming::STEM_LIMIT => {
            findings.add(Code::GuessedName, origin.span, format!("`{from}` is taken to be streamed into `{to}`"));
        }
        _ => {}
    }
}

fn compared_with_flags(pipeline: &Pipeline) -> Vec<ColumnId> {
    let is_flag = |arg: &Expr| arg.as_text().is_some_and(|text| Value::parse(text, Type::Boolean).is_some());
    let mut columns = Vec::new();
    for expr in pipeline.nodes.iter().flat_map(|node| node.op.exprs()) {
        expr.walk(&mut |test| {
            let Expr::Call(function, args) = test else { return };
            let compared = || {
                args.iter()
                    .enumerate()
                    .filter(|(index, _)| function.param(*index, args.len()) == Param::Compared)
                    .map(|(_, arg)| arg)
            };
            if compared().any(is_flag) {
                columns.extend(compared().flat_map(|arg| arg.choices().chain([arg])).filter_map(Expr::column));
            }
        });
    }
    columns
}

fn warn_of_assumed_types(pipeline: &Pipeline, findings: &mut Findings) {
    if pipeline.symbols.columns.iter().all(|column| column.basis != Basis::Default) {
        return;
    }
    let written = pipeline.written_columns();
    let is_assumed = |field: &&SourceField| {
        pipeline.symbols[field.column].basis == Basis::Default && written[field.column.0 as usize]
    };
    for (origin, source) in pipeline.sources() {
        let assumed: Vec<_> = source.fields.iter().filter(is_assumed).map(|field| field.name.as_str()).collect();
        // An id is text in every org.
        if assumed.iter().any(|name| !name.ends_with("Id")) {
            findings.enter(&origin.id);
            let more = if assumed.len() > 5 { format!(" and {} more", assumed.len() - 5) } else { String::new() };
            let list = assumed[..assumed.len().min(5)].join("`, `");
            findings.add(
                Code::AssumedText,
                origin.span,
                format!("written as Text for want of a type: `{list}`{more} of `{}`", source.object.name),
            );
        }
    }
}
