//! Data Processing Engine definitions: the metadata type `BatchCalcJobDefinition`.

mod lower;
pub mod model;
pub mod read;
pub mod write;

pub use lower::{Given, lower};
