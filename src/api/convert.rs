//! `convert` and `check`.

use super::document::{Entry, File, Found};
use super::{Converted, Input, Options, Outcome, Target};
use crate::bdt::write::{CREATE_SETTINGS, Envelope};
use crate::finding::{Code, Finding, Findings};
use crate::ir::validate::validate;
use crate::ir::{Format, ObjectKind, Pipeline};
use crate::org::naming;
use crate::syntax::model::Model;
use crate::syntax::{Failure, Value};
use crate::{bdt, dpe, passes, sql};

/// Converts each definition of the input. Without a target, each goes to the other format.
///
/// A definition with an error gives no result, unless [`Options::partial`] is set. The others of its file still do.
///
/// ```
/// use dpe_bdt::{Input, Options, convert};
///
/// let dpe = include_bytes!("../../examples/force-app/main/default/batchCalcJobDefinitions/Donor_Summary.batchCalcJobDefinition-meta.xml");
/// let outcome = convert(Input::new("Donor_Summary.xml", dpe), None, &Options::default());
/// assert!(outcome.value[0].text.contains("GiftTransaction_Home__dll"));
/// assert!(outcome.findings.iter().any(|finding| finding.code.id() == "W0401"));
/// ```
pub fn convert(input: Input, target: Option<Target>, options: &Options) -> Outcome<Vec<Converted>> {
    let (file, mut findings, mut value) = (File::decode(input), Findings::default(), Vec::new());
    if let Some(root) = file.parse(&mut findings) {
        let entries = file.entries(&root, options, &mut findings);
        let is_same_transform = |a: &Entry, b: &Entry| match (a.found, b.found) {
            (Found::Bdt(a), Found::Bdt(b)) => target == Some(Target::BdtApi) && std::ptr::eq(a.transform, b.transform),
            _ => false,
        };
        for group in entries.chunk_by(is_same_transform) {
            let target = target.unwrap_or(if group[0].format() == Format::Dpe { Target::Bdt } else { Target::Dpe });
            let mut own = Findings::default();
            let text = convert_group(group, target, options, &mut own);
            value.extend(text.map(|text| Converted { name: group[0].name.to_string(), target, text }));
            findings.list.append(&mut own.list);
        }
    }
    Outcome { value, findings: file.report(findings, options) }
}

/// Reports the problems of the definitions themselves, all in one run.
///
/// ```
/// use dpe_bdt::{Code, Input, Options, check};
///
/// let findings = check(Input::new("empty.xml", b""), &Options::default());
/// assert_eq!(findings[0].code, Code::NotADefinition);
/// ```
pub fn check(input: Input, options: &Options) -> Vec<Finding> {
    let (file, mut findings) = (File::decode(input), Findings::default());
    if let Some(root) = file.parse(&mut findings) {
        for entry in file.entries(&root, options, &mut findings) {
            let pipeline = entry.lower(options, &mut findings);
            if let Found::Bdt(found) = entry.found {
                passes::rules::check(&pipeline, &mut findings);
                passes::rules::check_transform(&pipeline, found.transform.get("name"), &mut findings);
            }
        }
    }
    findings.list.retain(|finding| !finding.code.is_about_conversion());
    file.report(findings, options)
}

fn convert_group(group: &[Entry], target: Target, options: &Options, findings: &mut Findings) -> Option<String> {
    let entry = &group[0];
    let text = match (entry.found, target.format()) {
        (Found::Dpe(found), Some(Format::Dpe)) => {
            dpe::read::read(found.body, findings);
            forgive_unknown(findings);
            write_dpe(dpe::write::normalize(found.body), &entry.name, target, findings)
        }
        (Found::Bdt(found), Some(Format::Bdt)) => rewrap_bdt(found, group, target, options, findings),
        _ => return translate(entry, target, options, findings),
    };
    text.filter(|_| !options.blocks(findings))
}

/// A conversion to the same side keeps what the model does not know.
fn forgive_unknown(findings: &mut Findings) {
    findings.list.retain(|finding| finding.code != Code::Unknown);
}

pub(crate) fn write_dpe(definition: Value, name: &str, target: Target, findings: &mut Findings) -> Option<String> {
    if target == Target::DpeJson {
        return Some(dpe::write::to_json(definition, name));
    }
    dpe::write::to_xml(definition).map_err(|failure: Failure| _ = findings.push(*failure)).ok()
}

fn rewrap_bdt(
    first: bdt::read::Found,
    group: &[Entry],
    target: Target,
    options: &Options,
    findings: &mut Findings,
) -> Option<String> {
    let is_api = target == Target::BdtApi;
    let (mut graphs, mut pipelines) = (Vec::new(), Vec::new());
    for entry in group {
        let Found::Bdt(found) = entry.found else { continue };
        found.report_dropped(|key| is_api && CREATE_SETTINGS.contains(&key), findings);
        let objects = bdt::read::read(found, findings).objects.unwrap_or_default();
        if !is_api {
            forgive_unknown(findings);
            if let Some(declared) = found.objects().first() {
                findings.add(
                    Code::LeftOut,
                    declared.head(),
                    "a builder file has no place for the output objects, with their keys and types",
                );
            }
            return Some(bdt::write::to_builder(bdt::write::rewrap(found)));
        }
        pipelines.push(objects.is_empty().then(|| entry.lower(options, findings)));
        findings.list.retain(|finding| {
            finding.code == Code::LeftOut || !finding.code.is_about_conversion() && finding.code != Code::Unknown
        });
        graphs.push((found, entry, objects));
    }
    let definitions = graphs.into_iter().zip(&pipelines).map(|((found, entry, declared), pipeline)| {
        let objects = pipeline.as_ref().map_or(declared, |pipeline| bdt::data_objects(pipeline, findings));
        let title = [&*entry.name, found.word("label").unwrap_or(&entry.name)];
        bdt::write::api_definition(bdt::write::rewrap(found), objects, found.has_siblings.then_some(title))
    });
    let definitions = definitions.collect();
    let word = |key| first.transform.word(key).unwrap_or_default();
    let name = if first.has_siblings && !word("name").is_empty() { word("name") } else { &group[0].name };
    let name = &api_name(name, word("name") == name, findings);
    let kept = CREATE_SETTINGS.iter().filter_map(|key| first.transform.get(key).cloned()).collect();
    let data_space = options.settings.0.data_cloud.data_space.as_deref().unwrap_or(word("dataSpaceName"));
    Some(bdt::write::to_api_body(
        Envelope { name, label: word("label"), description: word("description"), data_space, kept },
        definitions,
    ))
}

fn api_name(name: &str, is_stated: bool, findings: &mut Findings) -> String {
    if name.is_empty() {
        findings.add(
            Code::NeedsName,
            crate::finding::Span::default(),
            "an API body needs a name, and this input has none",
        );
    }
    if is_stated { name.to_owned() } else { naming::transform(name).into() }
}

/// Converts through the IR. With `partial`, it tries again without the outputs that depend on a node with an error.
pub(crate) fn translate(entry: &Entry, target: Target, options: &Options, findings: &mut Findings) -> Option<String> {
    let mut pipeline = entry.lower(options, findings);
    if let Found::Bdt(found) = entry.found
        && target != Target::Sql
    {
        found.report_dropped(|_| false, findings);
    }
    let spare = options.partial.then(|| pipeline.clone());
    let text = if findings.has_errors() { None } else { compile(&mut pipeline, target, options, findings) };
    if !options.blocks(findings) {
        return text;
    }
    let mut pipeline = spare?;
    loop {
        let errors: Vec<_> = findings
            .list
            .iter()
            .filter(|finding| finding.is_error())
            .map(|finding| finding.node.as_deref())
            .collect::<Option<_>>()?;
        let errors: rustc_hash::FxHashSet<_> = errors.into_iter().collect();
        let (is_tainted, count) =
            (pipeline.downstream_of(|node| errors.contains(&*node.origin.id)), pipeline.nodes.len());
        pipeline.prune(|sink| !is_tainted[sink]);
        if pipeline.nodes.is_empty() || pipeline.nodes.len() == count && text.is_some() {
            return None;
        }
        let mut again = Findings::default();
        let text = compile(&mut pipeline.clone(), target, options, &mut again);
        let (is_blocked, has_errors) = (options.blocks(&again), again.has_errors());
        findings.list.append(&mut again.list);
        if !has_errors || pipeline.nodes.len() == count {
            return text.filter(|_| !is_blocked);
        }
    }
}

/// Runs the passes that `target` needs on a sound pipeline, and writes it. The text counts only if no error was found.
pub(crate) fn compile(
    pipeline: &mut Pipeline,
    target: Target,
    options: &Options,
    findings: &mut Findings,
) -> Option<String> {
    if pipeline.format == Format::Dpe && target.format() != Some(Format::Dpe) {
        passes::to_data_cloud(pipeline, options.org(), findings);
    }
    match target {
        Target::Sql => Some(sql::write(&validate(pipeline, findings)?, findings)),
        Target::Bdt | Target::BdtApi => {
            passes::rules::check(pipeline, findings);
            write_bdt(pipeline, target, options, findings)
        }
        Target::Dpe | Target::DpeJson => {
            warn_if_converted_before(pipeline, findings);
            dpe::prepare(pipeline, findings);
            let (definition, _) = dpe::raise(&validate(pipeline, findings)?, findings);
            write_dpe(definition.into_value(), &pipeline.name, target, findings)
        }
    }
}

pub(crate) fn write_bdt(
    pipeline: &Pipeline,
    target: Target,
    options: &Options,
    findings: &mut Findings,
) -> Option<String> {
    let valid = validate(pipeline, findings)?;
    let arena = bumpalo::Bump::new();
    let graph = bdt::raise(&valid, &arena, findings);
    if target == Target::Bdt {
        return Some(bdt::write::to_builder(graph));
    }
    let definition = bdt::write::api_definition(graph, bdt::data_objects(pipeline, findings), None);
    let (name, label) = (&api_name(&pipeline.name, false, findings), &pipeline.label);
    let envelope = Envelope {
        name,
        label,
        description: &pipeline.description,
        data_space: options.data_space(pipeline),
        kept: Vec::new(),
    };
    Some(bdt::write::to_api_body(envelope, vec![definition]))
}

fn warn_if_converted_before(pipeline: &Pipeline, findings: &mut Findings) {
    let staging = pipeline.sinks().find(|(_, sink)| sink.writes(naming::STAGING_KEY));
    let parameters = pipeline.sources().find(|(_, source)| naming::is_parameter_row(source));
    let made = staging
        .map(|(origin, sink)| (origin, &sink.target))
        .or(parameters.map(|(origin, source)| (origin, &source.object)));
    if let Some((origin, object)) = made.filter(|(_, object)| object.kind != ObjectKind::Crm) {
        findings.add(
            Code::ConvertedBefore,
            origin.span,
            format!("the result uses `{}`, which a conversion made", object.name),
        );
    }
}
