//! The tests that use the product from outside, as one program so that it is linked once.
//!
//! An ignored test needs the corpus or another program; `.ci/run` runs them all.

mod base;
mod cli;
mod corpus;
mod faults;
mod generate;
mod golden;
mod harness;
mod input;
mod migrate;
mod properties;
mod rows;
mod spark;
