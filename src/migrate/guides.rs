//! The files that tell a person what to do: the runbook, the starter settings, the queries and the list to ingest.

use super::companion::SINCE;
use super::definition::{Migration, Sound};
use super::report::Verdict;
use crate::formula::vocabulary::{DPE, Vocabulary};
use crate::ir::names::{fold, is_api_name};
use crate::ir::*;
use crate::org::{Org, naming};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

/// A name as Markdown code, whatever it holds.
fn code(name: &str) -> String {
    format!("`{}`", name.replace(|c: char| c.is_control() || c == '`', " "))
}

fn codes<'n>(names: impl IntoIterator<Item = &'n Name>) -> String {
    BTreeSet::from_iter(names).into_iter().map(|name| code(name)).collect::<Vec<_>>().join(", ")
}

pub fn runbook(migrations: &[Migration], order: &[usize], cycles: &[String]) -> String {
    let mut out = include_str!("runbook.md").to_owned();
    for cycle in cycles {
        let _ = writeln!(
            out,
            "\nThese read each other's results, so one of them sees those of the round before: {}.",
            code(cycle)
        );
    }
    for (migration, number) in order.iter().map(|index| &migrations[*index]).zip(1..) {
        let (assessment, Some(sound)) = (&migration.assessment, &migration.sound) else { continue };
        let _ = writeln!(out, "\n## {number}. {} ({})\n", code(&assessment.name), assessment.verdict);
        steps(sound, assessment.companion.as_deref())
            .iter()
            .zip(1..)
            .for_each(|(step, number)| _ = writeln!(out, "{number}. {step}"));
    }
    let blocked: Vec<_> =
        migrations.iter().map(|one| &one.assessment).filter(|one| one.verdict == Verdict::Blocked).collect();
    if !blocked.is_empty() {
        out += "\n## Not in the bundle\n\nThese are blocked, and go on running as DPEs. `report.html` says why.\n\n";
        blocked.iter().for_each(|one| _ = writeln!(out, "- {} in {}", code(&one.name), code(&one.file)));
    }
    out
}

fn steps(sound: &Sound, companion: Option<&str>) -> Vec<String> {
    let (converted, parameters) = (&sound.converted, sound.parameters());
    let read = converted
        .sources()
        .map(|(_, source)| &source.object.name)
        .filter(|name| parameters.is_none_or(|own| own.object.name != **name));
    let mut steps = vec![format!("Refresh what fills {}, and wait for that to finish.", codes(read))];
    steps.extend(parameters.map(|source| {
        let (object, fields) =
            (code(&source.object.name), codes(source.fields.iter().skip(1).map(|field| &field.name)));
        let key = format!("`{}` = `{}`", naming::PARAMS_KEY, naming::PARAMS_ROW);
        format!(
            "Load one row into {object}, with {key} and a value for each of {fields}. Without it every output is empty."
        )
    }));
    steps.extend(companion.map(|_| "Note the time, in UTC.".to_owned()));
    steps.push(format!("Run the transform {} in full, not incrementally.", code(&sound.transform())));
    let outputs = codes(converted.sinks().map(|(_, sink)| &sink.target.name));
    steps.push(format!("Confirm that the run succeeded and was not skipped, and check the rows in {outputs}."));
    steps.extend(companion.map(|companion| {
        let staged = converted.sinks().filter_map(|(_, sink)| sink.staged_for.as_ref());
        let writes: BTreeSet<_> = staged
            .map(|(target, mode)| format!("{} of {}", mode.spelling(DPE).unwrap_or_default(), code(&target.name)))
            .collect();
        format!(
            "Run the companion {} once, with `{SINCE}` set to the time that you noted. It makes the {}.",
            code(companion),
            Vec::from_iter(writes).join(", the ")
        )
    }));
    steps
}

/// Text as a TOML string on one line, which a comment sign in front therefore covers.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string().replace('\x7f', "\\u007f")
}

fn key(name: &str) -> String {
    if is_api_name(name) { name.to_owned() } else { quoted(name) }
}

pub fn starter_settings(sounds: &[&Sound], org: Org) -> String {
    // By table and key, ignoring case as the settings do: the table's heading and the line.
    let mut lines = BTreeMap::<(Name, Name), (String, String)>::new();
    let mut add = |table: String, name: String, value: String, why: &str| {
        lines.entry((fold(&table), fold(&name))).or_insert((table, format!("# {name} = {value}  # {why}")));
    };
    add("data-cloud".into(), "connection".into(), quoted(org.connection()), "ends the name of each streamed object");
    for original in sounds.iter().map(|sound| sound.original()) {
        let written = original.written_columns();
        for (source, field) in
            original.sources().flat_map(|(_, source)| source.fields.iter().map(move |field| (source, field)))
        {
            let (hops, last) = org.follow(&source.object, &field.name);
            let mut object = &source.object;
            for hop in &hops {
                if hop.is_guess {
                    add(
                        "relationships".into(),
                        quoted(&format!("{}.{}", object.name, hop.relationship)),
                        quoted(&hop.parent.name),
                        "guessed from its name",
                    );
                }
                object = &hop.parent;
            }
            let table = || format!("objects.{}", key(&object.name));
            if org.stated_object(object).is_none() && !object.kind.in_data_cloud() {
                add(
                    table(),
                    "name".into(),
                    quoted(&org.object(object).name),
                    if object.kind == ObjectKind::Crm { "by the naming rule" } else { "must be ingested" },
                );
            }
            if original.symbols[field.column].basis == Basis::Default
                && written[field.column.0 as usize]
                && !last.ends_with("Id")
            {
                add(table(), format!("fields.{}", key(last)), "{ type = \"Text\" }".into(), "assumed");
            }
        }
        for variable in original
            .symbols
            .variables
            .iter()
            .filter(|one| one.given.is_none() && one.kind != VariableKind::File && !one.users.is_empty())
        {
            let why = match (&variable.default, variable.kind) {
                (Some(_), _) => "its default, which is now fixed".to_owned(),
                (None, VariableKind::Logic) => "a filter or a formula, which needs a value".to_owned(),
                (None, _) => format!("{}; without a value, it is read from the parameter object", variable.ty()),
            };
            add(
                format!("definitions.{}.variables", key(&original.name)),
                key(&variable.name),
                quoted(variable.default.as_deref().unwrap_or_default()),
                &why,
            );
        }
    }
    let mut out = "# Each guess that this migration made, and each variable without a value.\n\
        # Copy this file beside your project, uncomment and correct what you know, and migrate again.\n"
        .to_owned();
    for table in Vec::from_iter(lines).chunk_by(|a, b| a.0.0 == b.0.0) {
        let _ = writeln!(out, "\n[{}]", table[0].1.0);
        table.iter().for_each(|(_, (_, line))| _ = writeln!(out, "{line}"));
    }
    out
}

/// The fields that are read from each object that a stream must carry, with the definitions that read them.
type Reads<'m> = BTreeMap<(Name, Name), (&'m super::NameMapping, BTreeSet<&'m str>)>;

fn reads(migrations: &[Migration]) -> Reads<'_> {
    let mut reads = Reads::new();
    for assessment in migrations.iter().map(|migration| &migration.assessment) {
        for name in assessment.names.iter().filter(|name| !name.is_written && name.object != name.data_cloud_object) {
            reads
                .entry((fold(&name.object), fold(&name.field)))
                .or_insert((name, BTreeSet::new()))
                .1
                .insert(&assessment.name);
        }
    }
    reads
}

pub fn ingest_list(migrations: &[Migration]) -> String {
    let header = ["object", "field", "data_cloud_object", "data_cloud_field", "type", "definitions"].map(str::to_owned);
    let rows = reads(migrations).into_values().map(|(name, readers)| {
        let readers = Vec::from_iter(readers).join(" ");
        [&name.object, &name.field, &name.data_cloud_object, &name.data_cloud_field, &name.data_cloud_type, &readers]
            .map(String::clone)
    });
    crate::verify::csv::write(std::iter::once(header).chain(rows).map(|row| row.map(|cell| Value::Text(cell.into()))))
}

/// Each CRM object with its query. SOQL cannot quote a name, so what no org could have as one is left out.
pub fn queries(migrations: &[Migration], sounds: &[&Sound]) -> Vec<(String, String)> {
    let sources = sounds.iter().flat_map(|sound| sound.original().sources());
    let others: BTreeSet<_> = sources
        .filter(|(_, source)| source.object.kind != ObjectKind::Crm)
        .map(|(_, source)| fold(&source.object.name))
        .collect();
    let reads: Vec<_> = reads(migrations)
        .into_iter()
        .filter(|((object, _), _)| is_api_name(object) && !others.contains(object))
        .collect();
    let objects = reads.chunk_by(|a, b| a.0.0 == b.0.0).map(|fields| {
        let names = fields
            .iter()
            .filter(|((_, field), _)| is_api_name(field) && field != "id")
            .map(|(_, (name, _))| name.field.as_str());
        let object = &fields[0].1.0.object;
        (
            object.clone(),
            format!("SELECT {} FROM {object}\n", ["Id"].into_iter().chain(names).collect::<Vec<_>>().join(", ")),
        )
    });
    objects.collect()
}
