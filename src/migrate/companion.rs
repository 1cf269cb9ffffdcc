//! The companion DPE, which reads the staging objects and makes the original writebacks.

use crate::dpe::model::{self, Definition, ParameterType, SourceType, Storage};
use crate::dpe::{NAME_LIMIT, cut_label, empty_definition};
use crate::finding::{Code, Findings};
use crate::formula::vocabulary::{Spelt, Test};
use crate::ir::names::{Namer, fold};
use crate::ir::*;
use crate::org::naming;
use crate::syntax::model::{Record, Text};

pub const SINCE: &str = "Staged_Since";

pub fn name(definition: &str) -> Name {
    naming::shorten(definition, "_Writeback", NAME_LIMIT)
}

/// None if `converted` stages nothing.
pub fn companion<'a>(
    original: &Definition<'a>,
    converted: &Pipeline,
    data_space: &str,
    findings: &mut Findings,
) -> Option<Definition<'a>> {
    let staged: Vec<_> = converted.sinks().filter(|(_, sink)| sink.staged_for.is_some()).collect();
    let label = if converted.label.is_empty() { &converted.name } else { &converted.label };
    let mut companion: Definition<'a> =
        empty_definition(&format!("Writeback of {label}"), data_space, staged.first()?.1.target.kind);
    companion.description = Some(Text::new(
        "Writes the rows that a batch data transform has staged. Run it once after each successful run of that transform.",
    ));
    companion.process_type = original.process_type.clone().or(companion.process_type);
    companion.composites = original.composites.clone();
    let description = Some(Text::new("The time, in UTC, just before the transform was started."));
    companion.parameters.push(model::Parameter {
        ty: ParameterType::DateTime,
        description,
        is_multi_value: Some(false),
        label: Text::new("Staged Since"),
        name: Text::new(SINCE),
        ..Default::default()
    });
    let mut names = Namer::new(NAME_LIMIT);
    let others = original.composites.iter().map(|composite| &*composite.name);
    staged
        .iter()
        .map(|(origin, _)| origin.id.as_str())
        .chain(others)
        .chain([SINCE])
        .for_each(|name| _ = names.reserve(name));
    for (origin, sink) in staged {
        let mut writeback = original.writebacks.iter().find(|writeback| writeback.name.trim() == origin.id)?.clone();
        let [source_name, filter_name] =
            ["Staged", "Fresh"].map(|part| Text::from(names.fresh(&format!("{part}_{}", origin.id))));
        let fields = read_staged_fields(&mut writeback, sink, &converted.symbols, findings);
        let time = fields.last()?.alias.clone()?;
        let test = model::Criterion {
            variable: Some(Text::new(SINCE)),
            operator: Spelt(Test(Function::GreaterOrEqual, false)),
            sequence: 1,
            field: time,
            ..Default::default()
        };
        let (kind, label) = (
            if sink.target.kind == ObjectKind::Model { SourceType::Model } else { SourceType::Lake },
            origin.full_label(),
        );
        let (object, name) = (sink.target.name.clone().into(), source_name.clone());
        companion.sources.push(model::Source {
            fields,
            label: cut_label(&format!("Staged: {label}")),
            name,
            object,
            kind,
            ..Default::default()
        });
        let (label, logic) = (cut_label(&format!("This run's: {label}")), Some(Text::new("1")));
        companion.filters.push(model::Filter {
            criteria: vec![test],
            logic,
            is_dynamic: Some(false),
            label,
            name: filter_name.clone(),
            source: source_name,
            ..Default::default()
        });
        match sink.staged_for.as_ref()?.0.kind {
            ObjectKind::Crm => writeback.storage = Some(Storage::Crm),
            ObjectKind::Lake | ObjectKind::Model => {}
            _ => {
                findings.enter(&origin.id);
                let message = format!(
                    "`{}` is staged, and a DPE on the Data Cloud runtime cannot write `{}`",
                    origin.id, writeback.target
                );
                let help = format!(
                    "give it an object of its own under [definitions.{}.outputs.{}]",
                    converted.name, origin.id
                );
                findings.add(Code::NoForm, origin.span, message).help(help);
            }
        }
        companion.writebacks.push(model::Writeback { source: filter_name, ..writeback });
    }
    findings.leave();
    Some(companion)
}

/// Points the writeback at the staging object's fields, and returns those. The last is the time of staging.
fn read_staged_fields<'a>(
    writeback: &mut model::Writeback<'a>,
    sink: &Sink,
    symbols: &Symbols,
    findings: &mut Findings,
) -> Vec<model::SourceField<'a>> {
    let (mut aliases, mut group) = (Namer::new(NAME_LIMIT), None);
    let mut read = |name: &str, ty, alias: &str| {
        let alias = Some(aliases.fresh(alias).into());
        model::SourceField {
            alias,
            ty: Some(Spelt(ty)),
            is_key: Some(false),
            name: Text::copy(name),
            ..Default::default()
        }
    };
    let mut fields = Vec::new();
    for (field, mapping) in writeback.fields.iter_mut().zip(&sink.fields) {
        let staged = fields.push_mut(read(&mapping.target, symbols[mapping.column].ty.or(Type::Text), &field.field));
        if writeback.group.as_ref().is_some_and(|name| fold(name) == fold(&field.field)) {
            group = staged.alias.clone();
        }
        let original = std::mem::replace(&mut field.field, staged.alias.clone().unwrap_or_default());
        field.target = field.target.take().filter(|target| !target.is_empty()).or(Some(original));
        // The transform has put a variable's value into the rows.
        field.is_variable = field.is_variable.map(|_| false);
    }
    if let Some(lost) =
        std::mem::replace(&mut writeback.group, group).filter(|name| !name.is_empty() && writeback.group.is_none())
    {
        findings.enter(&writeback.name);
        findings.add(
            Code::LeftOut,
            writeback.span_of("groupBy"),
            format!("the companion cannot group by `{lost}`, which is not written"),
        );
        writeback.locks_groups = None;
    }
    fields.push(read(naming::STAGED_AT, Type::DateTime, naming::stem(naming::STAGED_AT)));
    fields
}
