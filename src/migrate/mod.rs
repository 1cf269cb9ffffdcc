//! A whole project: a deployable bundle and a report.

mod companion;
mod definition;
mod deploy;
mod graph;
mod guides;
mod project;
mod report;
mod unused;

use crate::api::{Input, Options, Target};
use crate::finding::Finding;
use definition::{Migration, migrate_file};
use rayon::prelude::*;
pub use report::{Action, Assessment, GraphNode, NameMapping, Report, Verdict};
use std::collections::BTreeSet;

/// All that a migration makes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Bundle {
    /// The same inputs give the same files.
    pub files: Vec<BundleFile>,
    /// What `report.json` holds.
    pub report: Report,
    /// The settings and values that match nothing in the project. Each definition's findings are in the report.
    pub findings: Vec<Finding>,
}

/// One file of a bundle.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BundleFile {
    /// Relative to the bundle's folder, with `/` between its parts.
    pub path: String,
    /// The whole file.
    pub text: String,
}

/// Migrates every DPE among `files`, in parallel, and notes the Flows among them that start one. Other files are passed
/// over. `on_progress` is called as each file is done.
///
/// ```
/// use dpe_bdt::{Input, Options, Verdict, migrate};
///
/// let dpe = include_bytes!("../../examples/force-app/main/default/batchCalcJobDefinitions/Donor_Summary.batchCalcJobDefinition-meta.xml");
/// let bundle = migrate(&[Input::new("Donor_Summary.xml", dpe)], &Options::default(), || {});
/// assert_eq!(bundle.report.definitions[0].verdict, Verdict::Ready);
/// assert!(bundle.files.iter().any(|file| file.path == "transforms/Donor_Summary.json"));
/// ```
pub fn migrate(files: &[Input], options: &Options, on_progress: impl Fn() + Sync) -> Bundle {
    let options = &Options { shares_variables: true, name: None, partial: false, ..options.clone() };
    let mut files = files.to_vec();
    files.sort_by_key(|file| file.name);
    let is_flow = |file: &Input| file.name.trim_end_matches("-meta.xml").ends_with(".flow");
    let each = files.par_iter().with_max_len(1).flat_map_iter(|file| {
        let migrations = if is_flow(file) { Vec::new() } else { migrate_file(*file, options) };
        on_progress();
        migrations
    });
    let mut migrations: Vec<_> = each.collect();
    files.retain(is_flow);
    project::check_clashes(&mut migrations, options);
    project::find_identical(&mut migrations, options);
    project::find_callers(&mut migrations, &files, options);
    migrations.iter_mut().for_each(project::judge);
    let findings = unused::unused_settings(&migrations, options);
    let (order, cycles) = project::run_order(&migrations, options);
    let mut files = bundle(&migrations, &order, options);
    files.push(("runbook.md".into(), guides::runbook(&migrations, &order, &cycles)));
    let run_order = order.iter().map(|index| migrations[*index].assessment.name.clone()).collect();
    let definitions: Vec<_> = migrations.into_iter().map(|migration| migration.assessment).collect();
    let codes: BTreeSet<_> =
        definitions.iter().flat_map(|one| &one.findings).map(|finding| (finding.level, finding.code)).collect();
    let report =
        Report { definitions, run_order, actions: codes.into_iter().map(|(_, code)| Action::of(code)).collect() };
    files.push(("report.json".into(), serde_json::to_string_pretty(&report).unwrap_or_default() + "\n"));
    files.push(("report.html".into(), page(&report)));
    Bundle { files: files.into_iter().map(|(path, text)| BundleFile { path, text }).collect(), report, findings }
}

/// The paths and texts of what is deployed, and of what prepares for that.
fn bundle(migrations: &[Migration], order: &[usize], options: &Options) -> Vec<(String, String)> {
    let (mut files, mut objects, mut transforms, mut companions) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for Migration { assessment, sound, texts } in order.iter().map(|index| &migrations[*index]) {
        let (Some(sound), Some(texts)) = (sound, texts) else { continue };
        files.push((format!("transforms/{}.json", sound.stem()), texts.builder.clone()));
        files.push((format!("api/{}.json", sound.stem()), texts.api.clone()));
        if let (Some(name), Some(text)) = (&assessment.companion, &texts.companion) {
            files.push((
                format!("force-app/main/default/batchCalcJobDefinitions/{name}{}", Target::Dpe.suffix()),
                text.clone(),
            ));
            companions.push(name.as_str());
        }
        objects.extend(deploy::new_objects(sound, options.data_space(&sound.converted)));
        transforms.push((sound.stem(), sound.transform()));
    }
    let sounds: Vec<_> = migrations.iter().filter_map(|migration| migration.sound.as_ref()).collect();
    files.extend(
        guides::queries(migrations, &sounds)
            .into_iter()
            .map(|(object, query)| (format!("queries/{object}.soql"), query)),
    );
    let singles = [
        ("deploy.sh", deploy::script(&objects, &transforms, &companions)),
        ("package.xml", deploy::manifest(&companions)),
        ("sfdx-project.json", deploy::project_file()),
        ("ingest.csv", guides::ingest_list(migrations)),
        ("dpe-bdt.toml", guides::starter_settings(&sounds, options.org())),
    ];
    files.extend(objects.into_iter().map(|new| (format!("api/objects/{}.json", new.object.name), new.body)));
    files.extend(singles.map(|(path, text)| (path.to_owned(), text)));
    files
}

fn page(report: &Report) -> String {
    // Without a `<`, no text can end the element that holds it. The script puts text into the page only as text.
    let data = serde_json::to_string(report).unwrap_or_default().replace('<', "\\u003c");
    let script = [
        include_str!("page/dom.js"),
        include_str!("page/canvas.js"),
        include_str!("page/overview.js"),
        include_str!("page/definition.js"),
    ];
    let page = include_str!("page/page.html").replacen("/*style*/", include_str!("page/page.css"), 1);
    page.replacen("/*script*/", &script.concat(), 1).replacen("\"report\":0", &format!("\"report\":{data}"), 1)
}
