//! The objects and fields that some definitions read, under their Data Cloud names and with their stored types.
//!
//! It is what lets a DPE and a BDT read the same rows, and lends each the types that only the other knows.

use crate::finding::Findings;
use crate::ir::names::fold;
use crate::ir::*;
use crate::org::{Org, naming};
use crate::passes;
use indexmap::IndexMap;

/// The key of the parameter object, whatever it is called: its name depends on that of a file.
const PARAMETERS: &str = "";

#[derive(Default)]
pub struct Catalog {
    pub objects: IndexMap<Name, StoredObject>,
}

#[derive(Default)]
pub struct StoredObject {
    /// What the definitions call it, and its Data Cloud name.
    pub names: Vec<Name>,
    pub fields: IndexMap<Name, StoredField>,
}

#[derive(Default)]
pub struct StoredField {
    pub names: Vec<Name>,
    pub ty: Type,
    /// The type of the values that it holds, where that is narrower: a date that is stored as a date-time.
    pub content: Type,
    pub basis: Basis,

    /// Whether a result depends on its type: it is sorted or ranked, or a lookup sums it if it is a number.
    pub type_matters: bool,
}

/// The indexes of an object and of one of its fields.
pub type Slot = (usize, usize);

fn object_key(source: &Source, object: &Object, org: Org) -> Name {
    if naming::is_parameter_row(source) { PARAMETERS.into() } else { fold(&org.object(object).name) }
}

fn add_names(names: &mut Vec<Name>, new: [&Name; 2]) {
    for name in new {
        if !names.iter().any(|known| known.eq_ignore_ascii_case(name)) {
            names.push(name.clone());
        }
    }
}

impl Catalog {
    /// Takes in what a typed pipeline reads. A stated type wins over an inferred one, and else the earlier.
    pub fn add(&mut self, mut pipeline: Pipeline, org: Org) {
        passes::relationships::join_lookups(&mut pipeline, org, &mut Findings::default());
        let matters = pipeline.carriers(type_bound_columns(&pipeline));
        pipeline.sources().for_each(|(_, source)| self.add_source(source, &pipeline.symbols, &matters, org));
        if pipeline.symbols.variables.iter().any(|variable| variable.value.is_none()) {
            passes::bind(&mut pipeline, ObjectKind::Lake, &mut Findings::default());
            for (_, source) in
                pipeline.sources().filter(|(_, source)| object_key(source, &source.object, org) == PARAMETERS)
            {
                self.add_source(source, &pipeline.symbols, &[], org);
            }
        }
    }

    fn add_source(&mut self, source: &Source, symbols: &Symbols, matters: &[bool], org: Org) {
        let object = self.objects.entry(object_key(source, &source.object, org)).or_default();
        add_names(&mut object.names, [&source.object.name, &org.object(&source.object).name]);
        for field in &source.fields {
            let (name, column) = (org.field(&source.object, &field.name), &symbols[field.column]);
            let basis = if column.ty == Type::Unknown { Basis::Default } else { column.basis };
            let stored = object.fields.entry(fold(&name)).or_default();
            let own = if let Role::Parameter(id) = column.role { &symbols[id].name } else { &field.name };
            add_names(&mut stored.names, [own, &name]);
            stored.type_matters |= matters.get(field.column.0 as usize) == Some(&true);
            if stored.ty == Type::Unknown
                || basis < stored.basis && (basis == Basis::Stated || stored.basis == Basis::Default)
            {
                let content = column.ty.or(Type::Text);
                (stored.ty, stored.content) = (org.stored_as(&source.object, &field.name, content), content);
                stored.basis = basis;
            }
        }
    }

    pub fn parameters(&self) -> Option<usize> {
        self.objects.get_index_of(PARAMETERS)
    }

    /// The field of the parameter object that carries a variable.
    pub fn parameter(&self, variable: &str) -> Option<Slot> {
        let (object, by_rule) = (self.parameters()?, naming::field(variable));
        let is_it = |name: &Name| name.eq_ignore_ascii_case(variable) || name.eq_ignore_ascii_case(&by_rule);
        Some((object, self.objects[object].fields.values().position(|field| field.names.iter().any(is_it))?))
    }

    pub fn object_of(&self, source: &Source, org: Org) -> Option<usize> {
        self.objects.get_index_of(&object_key(source, &source.object, org))
    }

    /// Where a source's field, which can be a lookup path, is stored.
    pub fn slot(&self, source: &Source, object_index: Option<usize>, field: &str, org: Org) -> Option<Slot> {
        let (hops, field) = org.follow(&source.object, field);
        let (index, object) = match hops.last() {
            Some(hop) => (self.objects.get_index_of(&fold(&org.object(&hop.parent).name))?, &hop.parent),
            None => (object_index?, &source.object),
        };
        Some((index, self.objects[index].fields.get_index_of(&fold(&org.field(object, field)))?))
    }

    pub fn field(&self, (object, field): Slot) -> &StoredField {
        &self.objects[object].fields[field]
    }

    /// Gives the untyped source fields of a pipeline that is not typed yet the types that are known here.
    pub fn lend(&self, pipeline: &mut Pipeline, org: Org) {
        let Pipeline { nodes, symbols, .. } = pipeline;
        for node in nodes.iter() {
            let Op::Source(source) = &node.op else { continue };
            let object = self.object_of(source, org);
            for field in &source.fields {
                let stored = self.slot(source, object, &field.name, org).map(|slot| self.field(slot));
                let column = &mut symbols[field.column];
                if let Some(stored) = stored.filter(|_| column.ty == Type::Unknown) {
                    let ty = if source.object.kind == ObjectKind::Crm { stored.content } else { stored.ty };
                    (column.ty, column.basis) = (ty, stored.basis);
                }
            }
        }
    }
}

fn type_bound_columns(pipeline: &Pipeline) -> Vec<ColumnId> {
    let mut columns = Vec::new();
    for node in &pipeline.nodes {
        match &node.op {
            Op::Compute(Compute { window: Some(window), .. }) => columns.extend(window.order.iter().map(|sort| sort.0)),
            Op::Join(join) if join.kind == JoinKind::MultiLookup => {
                columns.extend(join.picks.iter().filter(|pick| pick.side == 1).map(|pick| pick.from))
            }
            Op::Aggregate(aggregate) => {
                let extremes = aggregate.measures.iter().filter(|m| matches!(m.function, Reducer::Min | Reducer::Max));
                columns.extend(extremes.filter_map(|measure| measure.of));
            }
            _ => {}
        }
        let orders =
            |function: Function| function.is_ordering() || matches!(function, Function::Least | Function::Greatest);
        node.op.exprs().for_each(|expr| {
            expr.walk(&mut |call| {
                columns.extend(
                    call.args().iter().filter(|_| call.function().is_some_and(orders)).filter_map(Expr::column),
                );
            });
        });
    }
    columns
}
