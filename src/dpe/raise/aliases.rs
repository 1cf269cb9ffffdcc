//! The aliases of each node's fields.

use crate::ir::flow::Flow;
use crate::ir::names::{Namer, legal, unqualified};
use crate::ir::{ColumnId, Format, Name, Op, Pipeline};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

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

/// Gives the left columns of each join identities of their own, so that the join can rename them.
fn separate_left_columns(pipeline: &mut Pipeline) {
    let mut flow = Flow::<FxHashMap<ColumnId, ColumnId>>::new(pipeline.readers());
    let Pipeline { nodes, symbols, .. } = pipeline;
    for (id, node) in nodes.iter_mut().enumerate() {
        let inputs = flow.take_all(&node.inputs);
        let renew = |side: usize, column: &mut ColumnId| {
            *column = *inputs.get(side).and_then(|new| new.get(column)).unwrap_or(column)
        };
        let mut renewed = FxHashMap::default();
        match &mut node.op {
            Op::Join(join) => {
                join.keys.iter_mut().for_each(|pair| (0..2).for_each(|side| renew(side, &mut pair[side])));
                for pick in &mut join.picks {
                    if pick.column == pick.from {
                        pick.column =
                            symbols.derive(pick.from, format!("Left.{}", symbols[pick.from].name), node.origin.span);
                        renewed.insert(pick.from, pick.column);
                    }
                    renew(pick.side, &mut pick.from);
                }
            }
            Op::Union(columns) => {
                let members = columns.iter_mut().flat_map(|merged| merged.from.iter_mut().enumerate());
                members.for_each(|(side, from)| from.iter_mut().for_each(|from| renew(side, from)));
            }
            op => {
                op.columns_mut(&mut |column| renew(0, column));
                flow.put(id, inputs.first().cloned().unwrap_or_default());
                continue;
            }
        }
        flow.put(id, renewed);
    }
}

/// Names each column as a later append or custom node needs it, since a DPE can only rename by copying.
pub fn prefer_names(pipeline: &mut Pipeline) {
    let has = |test: fn(&Op) -> bool| pipeline.nodes.iter().any(|node| test(&node.op));
    // A custom node passes on the columns of several inputs under their own identities.
    if has(|op| matches!(op, Op::Union(_))) && !has(|op| matches!(op, Op::Opaque(_))) {
        separate_left_columns(pipeline);
    }
    let Pipeline { nodes, symbols, .. } = pipeline;
    // Unless the user renamed the append's column, a name that a member has of its own is best left as it is.
    let merged = nodes.iter().flat_map(|node| if let Op::Union(columns) = &node.op { &columns[..] } else { &[] });
    let name = |column: ColumnId| unqualified(&symbols[column].name);
    let unnamed: Vec<_> =
        merged.filter(|merged| merged.from[0].is_none_or(|top| name(top) == name(merged.column))).collect();
    for merged in unnamed {
        let names = merged.from.iter().flatten().map(|member| &symbols[*member].name);
        symbols[merged.column].name = names.min_by_key(|name| name.contains('.')).cloned().unwrap_or_default();
    }
    let mut is_settled = vec![false; symbols.columns.len()];
    for node in nodes.iter().rev() {
        let mut wanted: Vec<(ColumnId, Name)> = Vec::new();
        match &node.op {
            Op::Opaque(opaque) => {
                wanted.extend(opaque.inputs.iter().flatten().map(|(name, column)| (*column, legal(name))))
            }
            Op::Union(columns) => {
                let (mut taken, mut columns) = (Namer::new(NAME_LIMIT), Vec::from_iter(columns));
                columns.sort_by_key(|merged| symbols[merged.column].name.contains('.'));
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
