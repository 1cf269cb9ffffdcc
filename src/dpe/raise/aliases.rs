//! The aliases of each node's fields.

use crate::ir::names::{Namer, legal};
use crate::ir::{ColumnId, Format, Name, Op, Pipeline};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

pub const NAME_LIMIT: usize = 80;

/// A raised node, as its readers see it.
#[derive(Clone)]
pub struct Fields {
    pub node: Name,
    pub aliases: IndexMap<ColumnId, Name, FxBuildHasher>,
    pub taken: Namer,
    /// Whether a free alias is taken as it is, legal or not.
    pub is_verbatim: bool,
}

impl Default for Fields {
    fn default() -> Self {
        Fields::new(Format::Bdt)
    }
}

impl Fields {
    pub fn new(from: Format) -> Fields {
        Fields {
            node: Name::default(),
            aliases: IndexMap::default(),
            taken: Namer::new(NAME_LIMIT),
            is_verbatim: from == Format::Dpe,
        }
    }

    /// Empty only behind a node that has been refused.
    pub fn alias(&self, column: ColumnId) -> Name {
        self.aliases.get(&column).cloned().unwrap_or_default()
    }

    pub fn add(&mut self, column: ColumnId, wanted: &str) -> Name {
        let alias =
            if self.is_verbatim && self.taken.reserve(wanted) { wanted.into() } else { self.taken.fresh(wanted) };
        self.aliases.insert(column, alias.clone());
        alias
    }

    /// Returns the aliases of the columns that `gone` accepts.
    pub fn remove(&mut self, gone: impl Fn(ColumnId) -> bool) -> Vec<Name> {
        let removed: Vec<_> = self.aliases.extract_if(.., |column, _| gone(*column)).map(|(_, alias)| alias).collect();
        removed.iter().for_each(|alias| self.taken.release(alias));
        removed
    }
}

/// A column's name without the qualifiers of joins.
pub fn unqualified(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

/// Names each column as a later append or custom node needs it, since a DPE can only rename by copying.
pub fn prefer_names(pipeline: &mut Pipeline) {
    let Pipeline { nodes, symbols, .. } = pipeline;
    let mut is_settled = vec![false; symbols.columns.len()];
    for node in nodes.iter().rev() {
        let mut wanted: Vec<(ColumnId, Name)> = Vec::new();
        match &node.op {
            Op::Opaque(opaque) => {
                wanted.extend(opaque.inputs.iter().flatten().map(|(name, column)| (*column, legal(name))))
            }
            Op::Union(columns) => {
                let mut taken = Namer::new(NAME_LIMIT);
                for merged in columns {
                    let name = &symbols[merged.column].name;
                    let alias =
                        taken.fresh(if taken.is_free(&legal(unqualified(name))) { unqualified(name) } else { name });
                    wanted.extend(
                        merged.from.iter().flatten().chain([&merged.column]).map(|column| (*column, alias.clone())),
                    );
                }
            }
            _ => {}
        }
        for (column, name) in wanted {
            if !std::mem::replace(&mut is_settled[column.0 as usize], true) {
                symbols[column].name = name;
            }
        }
    }
}
