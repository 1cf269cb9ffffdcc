//! IR to IR. Together they turn a pipeline that uses the CRM into one that Data Cloud can run.
//!
//! A pass keeps the identity of every column that it finds, and marks what it adds as a helper.

mod arrays;
pub mod metadata;
mod names;
pub mod relationships;
pub mod rules;
mod staging;
mod variables;

use crate::finding::{Code, Findings};
use crate::ir::{ObjectKind, Pipeline};
use crate::org::Org;
pub use variables::{bind, inline_values, instantiate};

pub fn to_data_cloud(pipeline: &mut Pipeline, org: Org, findings: &mut Findings) {
    relationships::join_lookups(pipeline, org, findings);
    names::rename_sources(pipeline, org, findings);
    arrays::inline_arrays(pipeline);
    let kinds = || pipeline.sources().map(|(_, source)| source.object.kind);
    let reads_models = kinds().any(|kind| kind == ObjectKind::Model) && kinds().all(|kind| kind != ObjectKind::Lake);
    let kind = if reads_models { ObjectKind::Model } else { ObjectKind::Lake };
    variables::bind(pipeline, kind, findings);
    staging::stage(pipeline, org, kind, findings);
    findings.leave();
}

/// Whether [`to_data_cloud`] has names, variables or writebacks to convert.
pub fn needs_converting(pipeline: &Pipeline) -> bool {
    pipeline.sources().any(|(_, source)| !source.object.kind.in_data_cloud())
        || pipeline.symbols.variables.iter().any(|variable| !variable.users.is_empty())
        || staging::needs_staging(pipeline)
}

fn require_name(pipeline: &Pipeline, findings: &mut Findings) {
    if pipeline.name.is_empty() {
        findings.leave();
        findings.add(
            Code::NeedsName,
            pipeline.span,
            "the definition has no name to give to its staging or parameter objects",
        );
    }
}
