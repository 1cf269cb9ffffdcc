//! The migration of one definition, before anything is known of the others.

use super::report::{Assessment, NameMapping, Verdict};
use super::{companion, graph};
use crate::api::convert::{compile, write_bdt, write_dpe};
use crate::api::document::{Entry, File, Found};
use crate::api::pair::{Loaded, catalog, load};
use crate::api::rows::verify_pair;
use crate::api::{Input, Options, Target};
use crate::dpe::model::{Definition, RunMode, Runtime};
use crate::finding::{Code, Finding, Findings};
use crate::formula::vocabulary::{THIRD, Vocabulary};
use crate::ir::*;
use crate::org::{Org, naming};
use crate::syntax::model::Model;
use crate::{dpe, passes};

pub struct Migration {
    pub assessment: Assessment,
    /// None if the definition has an error of its own.
    pub sound: Option<Sound>,
    /// None if it cannot be converted.
    pub texts: Option<Texts>,
}

pub struct Sound {
    pub loaded: Loaded,
    pub converted: Pipeline,
}

pub struct Texts {
    pub builder: String,
    pub api: String,
    pub companion: Option<String>,
}

/// Migrates each DPE in a file. A transform, or a file that is no definition, gives none.
pub fn migrate_file(input: Input, options: &Options) -> Vec<Migration> {
    let (file, mut findings) = (File::decode(input), Findings::default());
    let root = file.parse(&mut findings);
    let entries = root.as_ref().map(|root| file.entries(root, options, &mut findings)).unwrap_or_default();
    let findings = file.report(findings, options);
    if entries.is_empty()
        && !input.is_unrelated(&findings)
        && findings.iter().all(|finding| finding.code != Code::NotBatch)
    {
        let mut damaged = Migration::new(file.stem(), input.name);
        damaged.assessment.findings = findings;
        return vec![damaged];
    }
    let migrations = entries.iter().filter_map(|entry| {
        let Found::Dpe(found) = entry.found else { return None };
        let (mut migration, mut findings) = (Migration::new(&entry.name, input.name), Findings::default());
        let model = dpe::read::read(found.body, &mut Findings::default());
        migration.convert(entry, &model, options, &mut findings);
        migration.assessment.advice = advice(&model, &findings, migration.sound.as_ref()).map(str::to_owned);
        migration.assessment.findings.splice(..0, file.report(findings, options));
        Some(migration)
    });
    migrations.collect()
}

impl Migration {
    fn new(name: &str, file: &str) -> Migration {
        let assessment = Assessment {
            name: name.to_owned(),
            label: String::new(),
            file: file.to_owned(),
            verdict: Verdict::Blocked,
            reasons: Vec::new(),
            advice: None,
            transform: None,
            companion: None,
            verification: None,
            findings: Vec::new(),
            names: Vec::new(),
            dpe: Vec::new(),
            bdt: Vec::new(),
        };
        Migration { assessment, sound: None, texts: None }
    }

    fn convert(&mut self, entry: &Entry, model: &Definition, options: &Options, findings: &mut Findings) {
        let loaded = Loaded::new(entry, options, findings);
        let original = &loaded.settled;
        self.assessment.label = original.label.to_string();
        if findings.has_errors() {
            return;
        }
        let mut converted = original.clone();
        let builder = compile(&mut converted, Target::Bdt, options, findings);
        let api = builder.as_ref().and_then(|_| write_bdt(&converted, Target::BdtApi, options, findings));
        let companion = companion::companion(model, &converted, options.data_space(&converted), findings)
            .and_then(|companion| write_dpe(companion.into_value(), "", Target::Dpe, findings));
        self.assessment.dpe = graph::draw(original, original);
        self.assessment.names = name_mapping(original, &converted, options.org());
        if let Some((builder, api)) = builder.zip(api).filter(|_| !options.blocks(findings)) {
            self.verify(&loaded, &builder, options);
            self.texts = Some(Texts { builder, api, companion });
        }
        self.sound = Some(Sound { loaded, converted });
    }

    fn verify(&mut self, loaded: &Loaded, transform: &str, options: &Options) {
        let (assessment, mut complaints) = (&mut self.assessment, Vec::new());
        let read_back =
            load(Input::new(&format!("{}.json", assessment.name), transform.as_bytes()), options, &mut complaints);
        if let Some(transform) = read_back.as_ref().and_then(|definitions| definitions.first()) {
            assessment.bdt =
                graph::draw(&transform.typed(&catalog(&[loaded, transform], options), options), &loaded.settled);
            assessment.verification = verify_pair([loaded, transform], true, None, options, &mut complaints);
        }
        assessment.findings.extend(complaints.into_iter().filter(Finding::is_error));
    }
}

fn name_mapping(original: &Pipeline, converted: &Pipeline, org: Org) -> Vec<NameMapping> {
    let (mut joined, mut names) = (original.clone(), Vec::new());
    passes::relationships::join_lookups(&mut joined, org, &mut Findings::default());
    let mut add = |is_written, [object, field, copy, copy_field]: [&str; 4], ty: Type| {
        let (object, field, data_cloud_object, data_cloud_field) =
            (object.into(), field.into(), copy.into(), copy_field.into());
        let data_cloud_type = ty.spelling(THIRD).unwrap_or("Text").into();
        names.push(NameMapping { is_written, object, field, data_cloud_object, data_cloud_field, data_cloud_type });
    };
    for (_, Source { object, fields, .. }) in joined.sources() {
        for SourceField { name, column } in fields {
            let ty = org.stored_as(object, name, joined.symbols[*column].ty);
            add(false, [&object.name, name, &org.object(object).name, &org.field(object, name)], ty);
        }
    }
    for ((_, own), (_, copy)) in original.sinks().zip(converted.sinks()) {
        for (field, copy_field) in own.fields.iter().zip(&copy.fields) {
            add(
                true,
                [&own.target.name, &field.target, &copy.target.name, &copy_field.target],
                original.symbols[field.column].ty,
            );
        }
    }
    names.sort();
    names.dedup_by(|a, b| {
        (a.is_written, &a.data_cloud_object, &a.field) == (b.is_written, &b.data_cloud_object, &b.field)
    });
    names
}

fn advice(model: &Definition, findings: &Findings, sound: Option<&Sound>) -> Option<&'static str> {
    let nodes = &sound?.original().nodes;
    let reads_file =
        nodes.iter().any(|node| matches!(&node.op, Op::Source(source) if source.object.kind == ObjectKind::Document));
    let does_little =
        nodes.iter().all(|node| matches!(node.op, Op::Source(_) | Op::Filter(_) | Op::Drop(_) | Op::Sink(_)));
    let is_all_staged = sound?.converted.sinks().all(|(_, sink)| sink.staged_for.is_some());
    let cases = [
        (
            model.runtime == Some(Runtime::DataCloud),
            "It already runs on the Data Cloud runtime, so it does not need CRM Analytics.",
        ),
        (
            model.runtime == Some(Runtime::Core) || model.run_mode == Some(RunMode::OnDemand),
            "It runs on demand for one caller, without CRM Analytics. A transform runs in batch, on streamed copies.",
        ),
        (
            reads_file,
            "It reads a file or a context that each caller supplies. A transform would need that ingested before every run.",
        ),
        (
            findings
                .list
                .iter()
                .any(|finding| matches!(finding.code, Code::NoForm | Code::NeedsValue | Code::Extension)),
            "It rests on something that a transform lacks or may lack. Try it as a DPE on the Data Cloud runtime first.",
        ),
        (
            does_little && is_all_staged,
            "It only filters rows and writes them back, so its companion would be as large. Run it as a DPE on the Data Cloud runtime.",
        ),
    ];
    cases.into_iter().find_map(|(holds, advice)| holds.then_some(advice))
}

impl Sound {
    pub fn original(&self) -> &Pipeline {
        &self.loaded.settled
    }

    /// The parameter object, if the transform reads one.
    pub fn parameters(&self) -> Option<&Source> {
        let is_made = |source: &&Source| {
            source.fields.iter().any(|field| matches!(self.converted.symbols[field.column].role, Role::Parameter(_)))
        };
        self.converted.sources().map(|(_, source)| source).find(is_made)
    }

    pub fn transform(&self) -> Name {
        naming::transform(&self.original().name)
    }

    /// What the definition's files in the bundle are called.
    pub fn stem(&self) -> Name {
        naming::shorten(&self.original().name, "", 100)
    }
}
