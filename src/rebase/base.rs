//! The original DPE at each stage of its conversion, and what can be looked up in it.

use crate::finding::Findings;
use crate::ir::names::fold;
use crate::ir::*;
use crate::org::{Org, naming};
use crate::passes;
use rustc_hash::FxHashMap;

/// A column has one identity at every stage.
pub struct Base<'a> {
    pub org: Org<'a>,
    original: &'a Pipeline,
    /// With its lookup paths as joins.
    pub joined: Pipeline,
    pub converted: Pipeline,
    /// The first operator of each box of `joined`.
    by_name: FxHashMap<Name, NodeId>,
    formulas: FxHashMap<ColumnId, &'a Expr>,
    /// Where a transform has one column for several aliases, the first of those.
    canonical: FxHashMap<ColumnId, ColumnId>,
    /// For each box that the conversion adds, the node that it serves.
    pub helpers: FxHashMap<Name, Name>,
}

impl<'a> Base<'a> {
    pub fn new(original: &'a Pipeline, org: Org<'a>, findings: &mut Findings) -> Self {
        let (mut joined, mut converted) = (original.clone(), original.clone());
        passes::relationships::join_lookups(&mut joined, org, &mut Findings::default());
        passes::to_data_cloud(&mut converted, org, findings);
        let by_name =
            joined.nodes.iter().enumerate().rev().map(|(id, node)| (fold(&node.origin.full_name()), id)).collect();
        let (mut formulas, mut canonical) = (FxHashMap::default(), FxHashMap::default());
        for node in &original.nodes {
            let Op::Compute(compute) = &node.op else { continue };
            formulas.extend(compute.formulas.iter().map(|formula| (formula.column, &formula.expr)));
        }
        for node in &joined.nodes {
            let (mut fields, mut brought) = (FxHashMap::default(), FxHashMap::default());
            match &node.op {
                Op::Source(source) => canonical.extend(
                    source
                        .fields
                        .iter()
                        .map(|field| (field.column, *fields.entry(fold(&field.name)).or_insert(field.column))),
                ),
                Op::Join(join) => {
                    for pick in &join.picks {
                        let from = canonical.get(&pick.from).copied().unwrap_or(pick.from);
                        canonical.insert(
                            pick.column,
                            if pick.side == 0 { from } else { *brought.entry(from).or_insert(pick.column) },
                        );
                    }
                }
                _ => {}
            }
        }
        Base { org, original, joined, converted, by_name, formulas, canonical, helpers: FxHashMap::default() }
    }

    /// Learns from the unedited transform which boxes the conversion adds. Each is named after the node that it serves.
    pub fn learn_helpers(&mut self, unedited: &Pipeline) {
        let own: rustc_hash::FxHashSet<_> = self.original.nodes.iter().map(|node| node.origin.name.as_str()).collect();
        for name in unedited.nodes.iter().map(|node| &node.origin.name).filter(|name| !own.contains(name.as_str())) {
            let served = names::served(name, |stem| own.contains(stem));
            self.helpers.extend(served.map(|served| (name.clone(), served.into())));
        }
    }

    /// A transform's origin in the base's terms.
    pub fn origin(&self, own: &Origin, twin: Option<&Origin>) -> Origin {
        match (twin, self.helpers.get(&own.name)) {
            (Some(twin), _) => Origin { name: twin.name.clone(), part: twin.part.clone(), ..own.clone() },
            (None, Some(served)) => {
                Origin { name: served.clone(), part: own.name[served.len() + 1..].into(), ..own.clone() }
            }
            (None, None) => own.clone(),
        }
    }

    fn op(&self, name: &str) -> Option<&Op> {
        self.by_name.get(&fold(name)).map(|id| &self.joined.nodes[*id].op)
    }

    pub fn source(&self, origin: &Origin) -> Option<&Source> {
        if let Op::Source(source) = self.op(&origin.full_name())? { Some(source) } else { None }
    }

    pub fn sink(&self, origin: &Origin) -> Option<&Sink> {
        if let Op::Sink(sink) = self.op(&origin.name)? { Some(sink) } else { None }
    }

    /// The formula of `column`, or else the condition of the filter.
    pub fn expression(&self, origin: &Origin, column: Option<ColumnId>) -> Option<&Expr> {
        match column {
            Some(column) => self.formulas.get(&column).copied(),
            None => self.op(&origin.full_name())?.exprs().next(),
        }
    }

    /// The relationships that a join follows, if the conversion made it for a lookup path.
    pub fn lookup_path(&self, origin: &Origin) -> Option<Name> {
        let part = origin.part.strip_suffix("_Join")?;
        let (_, source) = self.original.sources().find(|(own, _)| own.name == origin.name)?;
        let mut paths =
            source.fields.iter().flat_map(|field| field.name.match_indices('.').map(|(at, _)| &field.name[..at]));
        paths.find(|path| path.replace('.', "_").eq_ignore_ascii_case(part)).map(Name::from)
    }

    /// The variable that a field of the parameter object carries.
    pub fn variable(&self, field: &str) -> Option<VariableId> {
        let is_it = |variable: &Variable| naming::field(&variable.name).eq_ignore_ascii_case(field);
        self.original.symbols.variables.iter().position(is_it).map(|at| VariableId(at as u32))
    }

    pub fn canonical(&self, column: ColumnId) -> ColumnId {
        self.canonical.get(&column).copied().unwrap_or(column)
    }

    /// What a join calls each column of each side.
    pub fn picks(&self, join: Option<&Node>) -> FxHashMap<(usize, ColumnId), ColumnId> {
        let Some(Op::Join(join)) = join.and_then(|join| self.op(&join.origin.full_name())) else {
            return FxHashMap::default();
        };
        join.picks.iter().rev().map(|pick| ((pick.side, self.canonical(pick.from)), pick.column)).collect()
    }
}
