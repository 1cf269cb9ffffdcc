//! What `migrate` found. It is written as `report.json`, and `report.html` draws it.

use crate::finding::{Code, Finding};
use crate::verify::Verification;
use schemars::JsonSchema;
use serde::Serialize;

/// The state of a whole project's migration.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Report {
    /// Every definition, and every damaged file that seems to be one, in the order of their files.
    pub definitions: Vec<Assessment>,
    /// The definitions that are not blocked, each after those whose results it reads.
    pub run_order: Vec<String>,
    /// What clears each kind of finding that occurs.
    pub actions: Vec<Action>,
}

/// What is left to do for a definition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// It gives the same rows, and the runbook covers all that remains.
    Ready,
    /// It is in the bundle, and its reasons need a person's judgement.
    Review,
    /// It is not in the bundle.
    Blocked,
}

/// One definition's migration.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Assessment {
    /// Its API name.
    pub name: String,
    /// Its label.
    pub label: String,
    /// The input that holds it.
    pub file: String,
    /// What is left to do.
    pub verdict: Verdict,
    /// Why it is not ready.
    pub reasons: Vec<String>,
    /// Why keeping the DPE may be the better course.
    pub advice: Option<String>,
    /// The API name of its transform, unless it is blocked.
    pub transform: Option<String>,
    /// The API name of its companion DPE, if it has one.
    pub companion: Option<String>,
    /// The comparison with its transform on generated rows.
    pub verification: Option<Verification>,
    /// Everything that was found, except what the settings accept.
    pub findings: Vec<Finding>,
    /// What each object and field is called in Data Cloud.
    pub names: Vec<NameMapping>,
    /// The DPE's graph.
    pub dpe: Vec<GraphNode>,
    /// The transform's graph.
    pub bdt: Vec<GraphNode>,
}

/// An object, or one of its fields, before and after.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct NameMapping {
    /// Whether the definition writes it. If not, it reads it.
    pub is_written: bool,
    /// The object in the DPE.
    pub object: String,
    /// The field in the DPE.
    pub field: String,
    /// The object in Data Cloud.
    pub data_cloud_object: String,
    /// The field in Data Cloud.
    pub data_cloud_field: String,
    /// The type that the transform takes the field to have.
    pub data_cloud_type: String,
}

/// A box on a canvas.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct GraphNode {
    /// Its name.
    pub name: String,
    /// Its label.
    pub label: String,
    /// Its kind, such as `join`.
    pub kind: String,
    /// The DPE node that it is, or that it serves.
    pub origin: String,
    /// The indexes of the boxes that it reads.
    pub inputs: Vec<usize>,
    /// Its place on a grid, from the left.
    pub column: u32,
    /// Its place on a grid, from the top.
    pub row: u32,
    /// What it does: its formulas, criteria, keys or mappings.
    pub details: Vec<String>,
}

/// A kind of finding.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Action {
    /// Its code.
    #[schemars(with = "String")]
    pub code: Code,
    /// A few words that name the problem.
    pub title: String,
    /// Why it matters.
    pub explanation: String,
    /// What clears it.
    pub action: String,
}

impl Action {
    pub(crate) fn of(code: Code) -> Action {
        Action {
            code,
            title: code.title().into(),
            explanation: code.explanation().into(),
            action: code.action().into(),
        }
    }
}

impl std::fmt::Display for Verdict {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(["ready", "review", "blocked"][*self as usize])
    }
}
