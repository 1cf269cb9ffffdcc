//! The command line's grammar and help.

use clap::{Args, Parser, Subcommand, ValueEnum};
use dpe_bdt::Target;
use std::path::PathBuf;
use std::time::SystemTime;

/// Compiles between Salesforce Data Processing Engine definitions (DPE) and Data Cloud Batch Data Transforms (BDT).
#[derive(Parser)]
#[command(name = "dpe-bdt", version)]
#[command(after_help = "Examples:
  dpe-bdt convert Rollup.batchCalcJobDefinition-meta.xml -o Rollup.json
  dpe-bdt verify Rollup.batchCalcJobDefinition-meta.xml
  dpe-bdt migrate force-app -o bundle

Exit status:
  0  done
  1  an error finding, a difference or a row mismatch
  2  wrong usage, a file that cannot be read or written, or a comparison that could not be made")]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Args)]
#[command(next_help_heading = "Options of every command")]
pub struct Shared {
    /// The settings file [default: dpe-bdt.toml in the current folder, if there]
    #[arg(long, global = true, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// The value of an input variable; can be repeated for others
    #[arg(long = "var", global = true, value_name = "NAME=VALUE", value_parser = variable)]
    pub variables: Vec<(String, String)>,
    /// A folder of sfdx metadata or describes that gives true names, types and relationships
    #[arg(long, global = true, value_name = "DIR")]
    pub project: Option<PathBuf>,
    /// The definition's API name [default: the one that the file states, or its file name]
    #[arg(long, global = true)]
    pub name: Option<String>,
    /// Fail on warnings too
    #[arg(long, global = true)]
    pub strict: bool,
    /// How findings are printed on standard error
    #[arg(long, global = true, value_enum, default_value_t)]
    pub messages: Messages,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Messages {
    #[default]
    Human,
    /// One object per line
    Json,
}

#[derive(Subcommand)]
pub enum Command {
    /// Convert a definition, or every definition below a folder
    #[command(after_help = "Examples:
  dpe-bdt convert Rollup.xml -o Rollup.json
  dpe-bdt convert Rollup.xml --to bdt-api --var As_Of=2025-12-31
  dpe-bdt convert Rollup.json --base Rollup.xml -o Rollup.new.xml
  dpe-bdt convert force-app -o transforms")]
    Convert(Convert),
    /// Report the problems in definitions
    #[command(after_help = "Examples:
  dpe-bdt check force-app
  dpe-bdt check Rollup.xml Rollup.json --messages json")]
    Check {
        /// Files or folders; `-` is standard input
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<PathBuf>,
    },
    /// Compare two definitions, or two folders, by meaning
    #[command(after_help = "Examples:
  dpe-bdt diff old/Rollup.xml new/Rollup.xml
  dpe-bdt diff Rollup.xml Rollup.json --format unified
  git difftool --no-prompt --extcmd 'dpe-bdt diff' -- Rollup.xml")]
    Diff(Diff),
    /// Compute a definition's outputs from CSV files
    #[command(after_help = "Examples:
  dpe-bdt run Rollup.xml --data exports -o results
  dpe-bdt run Rollup.json --data exports -o results --now 2025-12-31")]
    Run(Run),
    /// Show whether two definitions give the same rows
    #[command(after_help = "Examples:
  dpe-bdt verify Rollup.xml
  dpe-bdt verify Rollup.xml edited.json --data exports")]
    Verify(Verify),
    /// Convert a whole project into a deployable bundle with a report
    #[command(after_help = "Examples:
  dpe-bdt migrate force-app -o bundle
  dpe-bdt migrate force-app -o bundle --config dpe-bdt.toml")]
    Migrate(Migrate),
    /// Say what a finding's code means
    #[command(after_help = "Example:\n  dpe-bdt explain W0401")]
    Explain {
        /// Such as W0401
        code: String,
    },
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  dpe-bdt completions bash > ~/.local/share/bash-completion/completions/dpe-bdt")]
    Completions {
        /// The shell to complete for
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub struct Convert {
    /// A file, a folder, or `-` for standard input
    pub input: PathBuf,
    /// The file or folder to write [default: standard output]
    #[arg(short, long, value_name = "PATH")]
    pub output: Option<PathBuf>,
    /// What to write [default: the other format]
    #[arg(long, value_enum, value_name = "FORMAT")]
    pub to: Option<Target>,
    /// The DPE that this BDT came from; the BDT's edits are carried back into it
    #[arg(long, value_name = "FILE", conflicts_with = "partial")]
    pub base: Option<PathBuf>,
    /// Write the outputs that do not depend on a refused node, and still exit 1
    #[arg(long)]
    pub partial: bool,
}

#[derive(Args)]
pub struct Diff {
    /// The old definition or folder
    pub a: PathBuf,
    /// The new definition or folder
    pub b: PathBuf,
    /// How the differences are printed
    #[arg(long, value_enum, default_value_t)]
    pub format: DiffFormat,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum DiffFormat {
    /// One entry per change
    #[default]
    Text,
    /// One document for tools
    Json,
    /// A patch over a canonical text form
    Unified,
}

#[derive(Args)]
pub struct Run {
    /// A DPE or a BDT
    pub file: PathBuf,
    /// A folder with one CSV file per source object
    #[arg(long, value_name = "DIR")]
    pub data: PathBuf,
    /// The folder that gets one CSV file per output
    #[arg(short, long, value_name = "DIR")]
    pub output: PathBuf,
    /// What NOW() and TODAY() give, in ISO 8601 [default: the clock]
    #[arg(long, value_name = "TIME", value_parser = time)]
    pub now: Option<SystemTime>,
}

#[derive(Args)]
pub struct Verify {
    /// A DPE or a BDT
    pub a: PathBuf,
    /// What to compare it with [default: A converted, written out and read back]
    pub b: Option<PathBuf>,
    /// A folder with one CSV file per source object [default: generated rows]
    #[arg(long, value_name = "DIR")]
    pub data: Option<PathBuf>,
    /// What NOW() and TODAY() give, in ISO 8601 [default: the clock with --data, and else a fixed time]
    #[arg(long, value_name = "TIME", value_parser = time)]
    pub now: Option<SystemTime>,
    /// What generated rows and values are drawn from
    #[arg(long, default_value_t)]
    pub seed: u64,
}

#[derive(Args)]
pub struct Migrate {
    /// The folder that holds the definitions
    pub folder: PathBuf,
    /// The folder that gets the bundle
    #[arg(short, long, value_name = "DIR")]
    pub output: PathBuf,
}

fn variable(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) =
        text.split_once('=').filter(|(name, _)| !name.trim().is_empty()).ok_or("expected NAME=VALUE")?;
    Ok((name.trim().to_owned(), value.to_owned()))
}

fn time(text: &str) -> Result<SystemTime, &'static str> {
    let in_utc = || jiff::tz::Offset::UTC.to_timestamp(text.parse().ok()?).ok();
    let instant = text.parse::<jiff::Timestamp>().ok().or_else(in_utc);
    instant
        .and_then(|instant| instant.try_into().ok())
        .ok_or("expected a time such as 2025-12-31 or 2025-12-31T09:00:00Z")
}
