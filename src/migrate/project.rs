//! The checks across definitions, each definition's verdict, and the order of runs.

use super::companion;
use super::definition::{Migration, Sound};
use super::report::Verdict;
use crate::api::compare::diff_pair;
use crate::api::{Input, Options};
use crate::finding::{Code, Finding, Level};
use crate::formula::vocabulary::{DPE, Vocabulary};
use crate::ir::graph::{Graph, describe_cycle};
use crate::ir::names::fold;
use crate::ir::{Name, WriteMode};
use crate::syntax;
use crate::verify::Agreement;
use std::collections::{BTreeMap, BTreeSet};

/// Warnings that the bundle and its runbook deal with in full.
const ROUTINE: &[Code] = &[Code::Staged, Code::LaggingCopy, Code::Parameter];

fn add(migration: &mut Migration, code: Code, message: String, options: &Options) {
    if !options.accepts(code) {
        migration.assessment.findings.push(Finding::about_file(code, &migration.assessment.file, message));
    }
}

/// The definitions that have each key.
fn group<K: Ord>(migrations: &[Migration], keys: impl Fn(&Migration) -> Vec<K>) -> BTreeMap<K, Vec<usize>> {
    let mut groups = BTreeMap::<K, Vec<usize>>::new();
    for (index, migration) in migrations.iter().enumerate() {
        BTreeSet::from_iter(keys(migration)).into_iter().for_each(|key| groups.entry(key).or_default().push(index));
    }
    groups
}

fn converted(migration: &Migration) -> Option<&Sound> {
    migration.sound.as_ref().filter(|_| migration.texts.is_some())
}

/// What a definition takes for itself in the org: each a kind of thing and its name.
fn claims(migration: &Migration) -> Vec<(&'static str, Name)> {
    let mut claims = vec![("definition name", migration.assessment.name.as_str().into())];
    if let Some((sound, texts)) = migration.sound.as_ref().zip(migration.texts.as_ref()) {
        claims.extend(texts.companion.as_ref().map(|_| ("definition name", companion::name(&sound.original().name))));
        claims.push(("transform name", sound.transform()));
        claims.extend(sound.converted.sinks().map(|(_, sink)| ("output object", sink.target.name.clone())));
    }
    claims
}

pub fn check_clashes(migrations: &mut [Migration], options: &Options) {
    let claimants = group(migrations, |one| claims(one).iter().map(|(what, name)| (*what, fold(name))).collect());
    for index in 0..migrations.len() {
        let mut told = BTreeSet::new();
        for (what, name) in claims(&migrations[index]) {
            // Two definitions of one name also clash in everything that is named after them.
            let rival = claimants[&(what, fold(&name))].iter().find(|other| **other != index);
            if let Some(rival) = rival.filter(|rival| told.insert(**rival)) {
                let message =
                    format!("the {what} `{name}` is also claimed by `{}`", migrations[*rival].assessment.file);
                add(&mut migrations[index], Code::ProjectClash, message, options);
            }
        }
    }
}

pub fn find_identical(migrations: &mut [Migration], options: &Options) {
    // Only definitions that read and write the same fields can be identical.
    let alike = group(migrations, |migration| {
        let names =
            migration.assessment.names.iter().map(|name| (name.is_written, fold(&name.object), fold(&name.field)));
        Vec::from_iter(migration.sound.as_ref().map(|_| names.collect::<BTreeSet<_>>()))
    });
    for members in alike.values() {
        let mut distinct: Vec<usize> = Vec::new();
        for &index in members {
            let loaded = |at: usize| migrations[at].sound.as_ref().map(|sound| &sound.loaded);
            let is_same = |other: &&usize| {
                loaded(**other).zip(loaded(index)).is_some_and(|(a, b)| diff_pair([a, b], false, options).is_same())
            };
            match distinct.iter().rev().take(MOST_COMPARED).find(is_same) {
                Some(&twin) => {
                    for (own, other) in [(index, twin), (twin, index)] {
                        let message = format!(
                            "the definition is identical to the one in `{}`",
                            migrations[other].assessment.file
                        );
                        add(&mut migrations[own], Code::Identical, message, options);
                    }
                }
                None => distinct.push(index),
            }
        }
    }
}

/// How many near copies a definition is compared with, so that a project of nothing else takes linear time.
const MOST_COMPARED: usize = 20;

pub fn find_callers(migrations: &mut [Migration], flows: &[Input], options: &Options) {
    let by_name = group(migrations, |migration| vec![fold(&migration.assessment.name)]);
    for flow in flows {
        let (text, _) = syntax::decode(flow.bytes);
        let Ok(root) = syntax::parse(&text) else { continue };
        let calls =
            root.all("actionCalls").filter(|call| call.word("actionType") == Some("dataProcessingEngineAction"));
        let called: BTreeSet<_> =
            calls.filter_map(|call| call.word("actionName")?.rsplit("__").next().map(fold)).collect();
        for &index in called.iter().filter_map(|name| by_name.get(name)).flatten() {
            add(
                &mut migrations[index],
                Code::CalledByFlow,
                format!("the Flow in `{}` starts this definition", flow.name),
                options,
            );
        }
    }
}

pub fn judge(migration: &mut Migration) {
    let (assessment, mut reasons) = (&mut migration.assessment, Vec::new());
    let mut by_code = BTreeMap::<Code, Vec<&Finding>>::new();
    let notable =
        assessment.findings.iter().filter(|finding| finding.level != Level::Note && !ROUTINE.contains(&finding.code));
    notable.for_each(|finding| by_code.entry(finding.code).or_default().push(finding));
    for (code, findings) in by_code {
        let more = if findings.len() > 1 { format!(" (and {} more)", findings.len() - 1) } else { String::new() };
        reasons.push((
            if code.level() == Level::Error { Verdict::Blocked } else { Verdict::Review },
            format!("{code}: {}{more}", findings[0].message),
        ));
    }
    for output in assessment.verification.iter().flat_map(|verification| &verification.outputs) {
        let (verdict, what) = if output.agreement == Agreement::Different {
            (Verdict::Blocked, "differs")
        } else {
            (Verdict::Review, "is not verified")
        };
        reasons.extend(output.reason.as_ref().map(|reason| (verdict, format!("`{}` {what}: {reason}", output.name))));
    }
    for (origin, sink) in migration.sound.iter().flat_map(|sound| sound.converted.sinks()) {
        if let Some((target, mode @ (WriteMode::Insert | WriteMode::Delete))) = &sink.staged_for {
            let operation = mode.spelling(DPE).unwrap_or_default();
            reasons.push((
                Verdict::Review,
                format!(
                    "`{}` stages the {operation} of `{}`, which does harm if it is run twice or on stale rows",
                    origin.id, target.name
                ),
            ));
        }
    }
    if migration.texts.is_none() && reasons.iter().all(|(verdict, _)| *verdict != Verdict::Blocked) {
        reasons.push((Verdict::Blocked, "--strict lets no warning pass".into()));
    }
    reasons.sort_by_key(|(verdict, _)| std::cmp::Reverse(*verdict));
    assessment.verdict = reasons.first().map_or(Verdict::Ready, |(verdict, _)| *verdict);
    assessment.reasons = reasons.into_iter().map(|(_, reason)| reason).collect();
    migration.texts.take_if(|_| assessment.verdict == Verdict::Blocked);
    if let Some((sound, texts)) = migration.sound.as_ref().zip(migration.texts.as_ref()) {
        assessment.transform = Some(sound.transform().into());
        assessment.companion = texts.companion.as_ref().map(|_| companion::name(&sound.original().name).into());
    }
}

/// The converted definitions, each after those that write what it reads, and the cycles that had to be cut for that.
pub fn run_order(migrations: &[Migration], options: &Options) -> (Vec<usize>, Vec<String>) {
    let writers = group(migrations, |migration| {
        let sinks = converted(migration).into_iter().flat_map(|sound| sound.converted.sinks());
        sinks
            .map(|(_, sink)| {
                fold(&options.org().object(sink.staged_for.as_ref().map_or(&sink.target, |(own, _)| own)).name)
            })
            .collect::<Vec<Name>>()
    });
    let inputs = migrations.iter().enumerate().map(|(index, migration)| {
        let sources = converted(migration).into_iter().flat_map(|sound| sound.converted.sources());
        let before: BTreeSet<_> =
            sources.filter_map(|(_, source)| writers.get(&fold(&source.object.name))).flatten().collect();
        before.into_iter().filter(|writer| **writer != index).map(|writer| Some(*writer)).collect()
    });
    let (mut roots, mut cycles) =
        ((0..migrations.len()).filter(|index| migrations[*index].texts.is_some()).collect::<Vec<_>>(), Vec::new());
    roots.sort_by_key(|index| &migrations[*index].assessment.name);
    let graph = Graph::ordered(roots, inputs.collect(), |cycle, _| {
        cycles.push(describe_cycle(cycle, |index| &migrations[index].assessment.name))
    });
    (graph.order, cycles)
}
