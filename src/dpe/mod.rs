//! Data Processing Engine definitions: the metadata type `BatchCalcJobDefinition`.

mod lower;
pub mod model;
mod raise;
pub mod read;
pub mod write;

pub use lower::{Given, lower};
pub use raise::{NAME_LIMIT, cut_label, empty_definition, prepare, raise};
