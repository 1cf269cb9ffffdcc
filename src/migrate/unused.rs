//! Settings that name nothing in a project. One definition cannot tell, since the settings serve them all.

use super::definition::Migration;
use crate::api::Options;
use crate::finding::{Code, Finding};
use crate::ir::names::Caseless;
use rustc_hash::FxHashSet;

pub fn unused_settings(migrations: &[Migration], options: &Options) -> Vec<Finding> {
    let settings = &options.settings.0;
    let assessments = || migrations.iter().map(|migration| &migration.assessment);
    let names = || assessments().flat_map(|assessment| &assessment.names);
    let variables =
        migrations.iter().flat_map(|migration| &migration.sound).flat_map(|sound| &sound.original().symbols.variables);
    let given = options.variables.iter().map(|(name, _)| name.as_str());
    let mut findings = [
        unmatched("definition", settings.definitions.keys(), assessments().map(|one| one.name.as_str())),
        unmatched("variable", settings.variables.keys().chain(given), variables.map(|one| one.name.as_str())),
        unmatched("object", settings.objects.keys(), names().map(|name| name.object.as_str())),
    ]
    .concat();
    findings.retain(|finding| !options.accepts(finding.code));
    findings
}

fn unmatched<'a>(what: &str, set: impl Iterator<Item = &'a str>, known: impl Iterator<Item = &'a str>) -> Vec<Finding> {
    let known: FxHashSet<_> = known.map(Caseless).collect();
    let findings = set.filter(|name| !known.contains(&Caseless(name.trim()))).map(|name| {
        let message = format!("a setting names the {what} `{name}`, which is not in the project");
        let mut finding = Finding::about_file(Code::UnusedValue, "", message);
        finding.suggest(name, known.iter().map(|known| known.0));
        finding
    });
    findings.collect()
}
