//! What `verify` found, as data and as text.

use std::fmt;

/// Whether two definitions gave the same rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Agreement {
    /// Rows came out, and they were the same.
    Same,
    /// No rows came out, or they cannot be computed. Nothing is known.
    NotVerified,
    /// The rows differ, or go to different places.
    Different,
}

/// The comparison of two definitions. Its `Display` form is the report that the command line prints.
#[derive(Clone, Debug, serde::Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Verification {
    /// The first definition's API name.
    pub name: String,
    /// Every output of either definition.
    pub outputs: Vec<OutputCheck>,
    /// How many outcomes, true or not, the tests of the first definition's filters have had.
    pub branches_reached: usize,
    /// How many they can have: two per test.
    pub branches: usize,
    /// How many sets of input rows were tried on both.
    pub data_sets: usize,
    /// The first difference in rows that was found.
    pub mismatch: Option<Mismatch>,
}

/// The comparison of one output.
#[derive(Clone, Debug, serde::Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct OutputCheck {
    /// The writeback or output node.
    pub name: String,
    /// The object that it writes.
    pub target: String,
    /// The result.
    pub agreement: Agreement,
    /// How many rows were compared, over all data sets.
    pub rows: usize,
    /// Why the result is not `same`.
    pub reason: Option<String>,
}

/// Where two definitions part, with rows that show it.
#[derive(Clone, Debug, serde::Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Mismatch {
    /// The output whose rows differ.
    pub output: String,
    /// The first node of the first definition whose counterpart gives something else.
    pub node: String,
    /// The column that differs there. None if the node passes other rows.
    pub column: Option<String>,
    /// A few rows: of the inputs, and of the output on each side.
    pub samples: Vec<Sample>,
}

/// A few rows of a few columns.
#[derive(Clone, Debug, serde::Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Sample {
    /// What the rows are.
    pub title: String,
    /// The names of the columns.
    pub columns: Vec<String>,
    /// Text is in quotes, so that it stands apart from numbers and `null`.
    pub rows: Vec<Vec<String>>,
}

impl Verification {
    /// The worst result of any output. A definition without outputs is not verified.
    pub fn agreement(&self) -> Agreement {
        self.outputs.iter().map(|output| output.agreement).max().unwrap_or(Agreement::NotVerified)
    }
}

impl fmt::Display for Agreement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["same", "not verified", "DIFFERENT"][*self as usize])
    }
}

impl fmt::Display for Verification {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for OutputCheck { name, target, agreement, rows, reason } in &self.outputs {
            let detail = reason.clone().unwrap_or_else(|| format!("{rows} row{}", if *rows == 1 { "" } else { "s" }));
            writeln!(f, "{agreement:<12}  {name} -> {target}: {detail}")?;
        }
        if let Some(Mismatch { output, node, column, samples }) = &self.mismatch {
            let what = column
                .as_ref()
                .map_or("which passes other rows".to_owned(), |column| format!("in the column `{column}`"));
            writeln!(f, "\nOn the way to `{output}`, the two first part at `{node}`, {what}.")?;
            samples.iter().try_for_each(|sample| write!(f, "\n{sample}"))?;
            writeln!(f)?;
        }
        let reached = self.outputs.iter().filter(|output| output.rows > 0).count();
        let Verification { name, branches_reached, branches, data_sets, .. } = self;
        let sets = if *data_sets == 1 { "data set" } else { "data sets" };
        write!(f, "{name}{}{}; ", if name.is_empty() { "" } else { ": " }, self.agreement())?;
        writeln!(
            f,
            "{data_sets} {sets} reached {reached} of {} outputs and {branches_reached} of {branches} filter branches",
            self.outputs.len()
        )
    }
}

impl fmt::Display for Sample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.rows.is_empty() {
            return writeln!(f, "{}: no rows", self.title);
        }
        writeln!(f, "{}:", self.title)?;
        let lines = || std::iter::once(&self.columns).chain(&self.rows);
        let width = |at: usize| lines().map(|line| line[at].chars().count()).max().unwrap_or(0);
        lines().try_for_each(|line| {
            let cells: String = line.iter().enumerate().map(|(at, cell)| format!("  {cell:<0$}", width(at))).collect();
            writeln!(f, "{}", cells.trim_end())
        })
    }
}
