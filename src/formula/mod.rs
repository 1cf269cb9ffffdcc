//! The formula languages, to and from IR expressions.
//!
//! ```text
//! text ─ parse ─ Term ─ lower ─ Expr ─ raise ─ Term ─ print ─ text
//! ```
//!
//! `lower` and `raise` read the same rows of [`table`], so what one expands the other folds back.

pub mod doubt;
mod lex;
pub mod logic;
mod lower;
mod parse;
mod pattern;
mod print;
mod raise;
pub mod table;
mod term;
pub mod vocabulary;

pub use lower::{Names, expand, lower};
pub use raise::Raiser;

pub const MAX_DEPTH: u32 = 200;
pub const MAX_TERMS: u32 = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Dpe,
    Bdt,
    /// Only written.
    Spark,
}

impl Dialect {
    pub fn name(self) -> &'static str {
        ["DPE", "BDT", "Spark SQL"][self as usize]
    }
}

/// Whether the text follows the dialect's grammar.
pub fn parses(text: &str, dialect: Dialect) -> bool {
    parse::parse(text, dialect, false).is_ok()
}

#[cfg(test)]
mod tests;
