//! Data Cloud Batch Data Transforms.

mod canvas;
mod lower;
pub mod model;
mod raise;
pub mod read;
pub mod write;

pub use lower::lower;
pub use raise::{data_objects, raise};
