//! Compiles between Salesforce Data Processing Engine definitions (DPE) and Data Cloud Batch Data Transforms (BDT).
//!
//! ```text
//! DPE XML, JSON ─ read ─ lower ─┐               ┌─ raise ─ write ─ BDT JSON
//!                               ├─ IR ─ passes ─┼─ raise ─ write ─ DPE XML, JSON
//! BDT, any wrapper ─ read ─ lower               └─ rows, differences, Spark SQL
//! ```
//!
//! Each function takes bytes and [`Options`], and returns its result beside its [`Finding`]s. None of them panics on
//! bad input or touches files, the clock or the terminal.

mod api;
mod bdt;
mod diff;
mod dpe;
mod eval;
mod finding;
mod formula;
mod ir;
#[cfg(test)]
mod manual;
mod migrate;
mod org;
mod passes;
mod rebase;
mod sql;
mod syntax;
mod verify;

pub use api::{
    Converted, Input, Options, Outcome, OutputRows, Summary, Target, check, convert, diff, explain, read, rebase, run,
    verify,
};
pub use diff::{Affected, Change, Difference};
pub use finding::{Code, Digest, Finding, Level};
pub use ir::Format;
pub use migrate::{Action, Assessment, Bundle, BundleFile, GraphNode, NameMapping, Report, Verdict, migrate};
pub use org::{Project, ProjectReader, Settings};
pub use verify::{Agreement, Mismatch, OutputCheck, Sample, Verification};
