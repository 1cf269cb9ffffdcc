//! x
mod finding;
mod formula;
mod ir;
mod syntax;
mod dpe;
mod org;
mod passes;
