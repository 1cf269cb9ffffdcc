//! Definitions that are read to be run or compared, and so share what they know about types.

use super::document::{Entry, File, settle};
use super::{Input, Options};
use crate::finding::{Finding, Findings};
use crate::ir::{Details, Format, Pipeline};
use crate::verify::catalog::Catalog;

/// A definition that is sound if no error was found.
#[derive(Clone)]
pub struct Loaded {
    /// Before its types are settled, so that it can still borrow some.
    pub untyped: Pipeline,
    /// With the types that it gives itself.
    pub settled: Pipeline,
    /// What no model knows in it.
    pub unknown: Details,
}

/// The definitions of an input, or none if any has an error. Findings about converting them are left out.
pub fn load(input: Input, options: &Options, report: &mut Vec<Finding>) -> Option<Vec<Loaded>> {
    let (file, mut findings, mut loaded) = (File::decode(input), Findings::default(), Vec::new());
    if let Some(root) = file.parse(&mut findings) {
        for entry in file.entries(&root, options, &mut findings) {
            loaded.push(Loaded::new(&entry, options, &mut findings));
        }
    }
    let is_sound = !findings.has_errors();
    report.extend(file.report(findings, options));
    is_sound.then_some(loaded)
}

pub fn catalog(definitions: &[&Loaded], options: &Options) -> Catalog {
    let mut catalog = Catalog::default();
    // The one that the other was converted from comes first, since the conversion rests on its types.
    let mut definitions = definitions.to_vec();
    definitions.sort_by_key(|Loaded { untyped, .. }| {
        (!crate::passes::needs_converting(untyped), untyped.format == Format::Dpe)
    });
    for definition in definitions {
        catalog.add(definition.settled.clone(), options.org());
    }
    catalog
}

impl Loaded {
    pub fn new(entry: &Entry, options: &Options, findings: &mut Findings) -> Loaded {
        let untyped = entry.lower_untyped(options, findings);
        let mut settled = untyped.clone();
        settle(&mut settled, findings);
        Loaded { untyped, settled, unknown: std::mem::take(&mut findings.unknown) }
    }

    pub fn typed(&self, catalog: &Catalog, options: &Options) -> Pipeline {
        let mut pipeline = self.untyped.clone();
        catalog.lend(&mut pipeline, options.org());
        settle(&mut pipeline, &mut Findings::default());
        pipeline
    }
}

/// Pairs the definitions of two files: the only one with the only one, and otherwise by name.
pub fn pair_up<'l>(a: &'l [Loaded], b: &'l [Loaded]) -> Vec<[Option<&'l Loaded>; 2]> {
    if let ([a], [b]) = (a, b) {
        return vec![[Some(a), Some(b)]];
    }
    let twin = |of: &Loaded, among: &'l [Loaded]| {
        among.iter().find(|other| other.untyped.name.eq_ignore_ascii_case(&of.untyped.name))
    };
    let only_b = b.iter().filter(|one| twin(one, a).is_none()).map(|one| [None, Some(one)]);
    a.iter().map(|one| [Some(one), twin(one, b)]).chain(only_b).collect()
}
