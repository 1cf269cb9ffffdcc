//! The intermediate representation: a pipeline of relational operators over columns that are identities, not names.
//!
//! Nothing here is spelt as in either format. A front end lowers into it untyped; [`typing`] then settles every type
//! and makes every conversion explicit, and [`validate`] turns the result into what a writer takes.

pub mod build;
pub mod criteria;
mod expr;
pub mod flow;
mod function;
pub mod graph;
mod infer;
pub mod layout;
mod lineage;
pub mod names;
mod op;
pub mod scope;
mod simplify;
pub mod typing;
pub mod validate;
mod value;

use crate::finding::Span;
pub use expr::Expr;
pub use function::{Function, Param};
pub use infer::Evidence;
pub use op::*;
pub use value::{Type, Value};

pub type Name = compact_str::CompactString;

pub const MAX_NODES: usize = 50_000;
pub const MAX_COLUMNS: usize = 2_000_000;

/// One of the two languages that definitions are written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// A Data Processing Engine definition.
    Dpe,
    /// A Batch Data Transform.
    Bdt,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ColumnId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct VariableId(pub u32);

/// An index into [`Pipeline::nodes`].
pub type NodeId = usize;

#[derive(Clone, Debug)]
pub struct Pipeline {
    /// Empty when the input has none.
    pub name: Name,
    pub label: Name,
    pub description: Name,
    pub data_space: Name,
    pub format: Format,
    pub span: Span,
    pub symbols: Symbols,
    /// Every node comes after its inputs. The order follows from the graph and its names, not from the file.
    pub nodes: Vec<Node>,
    /// Settings of the whole definition that no operator models, for `diff`.
    pub details: Details,
}

/// Named settings in the words of the format that they came from.
pub type Details = Vec<(Name, Name)>;

#[derive(Clone, Debug)]
pub struct Node {
    pub op: Op,
    pub inputs: Vec<NodeId>,
    pub origin: Origin,
}

/// The node that the user sees. Several operators can share one.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    /// The DPE node, or the box on the BDT canvas.
    pub name: Name,
    /// What findings call it: in a BDT, the node inside the box.
    pub id: Name,
    pub label: Name,
    pub description: Name,
    /// Empty for the user's own operator; else what a pass added it for, such as `Params`.
    pub part: Name,
    pub span: Span,
}

impl Origin {
    /// The origin of an operator that a pass adds on this one's behalf.
    pub fn helper(&self, part: &str) -> Origin {
        Origin { part: part.into(), description: Name::default(), ..self.clone() }
    }

    /// The preferred name of the node that a writer makes for it.
    pub fn full_name(&self) -> Name {
        if self.part.is_empty() {
            self.name.clone()
        } else {
            compact_str::format_compact!("{}_{}", self.name, self.part)
        }
    }

    /// Whether the user sees the two as one node.
    pub fn is_same_box(&self, other: &Origin) -> bool {
        self.name == other.name && self.part == other.part
    }

    /// The first words of the label, to tell this node's columns from another's. It survives a round trip.
    pub fn short_name(&self) -> Name {
        const LIMIT: usize = 16;
        let label = self.full_label();
        let name = names::legal(label.rsplit(": ").next().unwrap_or_default());
        let whole_words =
            name.get(..=LIMIT).map(|head| head.rsplit_once('_').map_or(&head[..LIMIT], |(words, _)| words));
        whole_words.unwrap_or(&name).into()
    }

    pub fn full_label(&self) -> Name {
        let label = if self.label.is_empty() { &self.name } else { &self.label };
        if self.part.is_empty() { label.clone() } else { compact_str::format_compact!("{label}: {}", self.part) }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Symbols {
    pub columns: Vec<Column>,
    pub variables: Vec<Variable>,
    /// What a front end learnt about columns of unknown type. Inference uses these up.
    pub hints: Vec<(ColumnId, Type, Evidence)>,
}

#[derive(Clone, Debug, Default)]
pub struct Column {
    /// What a writer calls it, where that is legal and free.
    pub name: Name,
    pub ty: Type,
    pub basis: Basis,
    /// Declared characters or digits. Not part of meaning.
    pub length: Option<u32>,
    /// The decimals that a computed number is rounded to. Without it, nothing is rounded.
    pub scale: Option<u8>,
    pub role: Role,
    pub span: Span,
}

/// A declared scale this large stands for "not rounded", which neither format can say.
pub const UNROUNDED: u8 = 18;

impl Column {
    pub fn new(name: impl Into<Name>, ty: Type, span: Span) -> Column {
        Column { name: name.into(), ty, span, ..Column::default() }
    }

    pub fn sized(self, length: Option<i32>, scale: Option<i32>) -> Column {
        let scale = scale.and_then(|scale| u8::try_from(scale).ok()).filter(|scale| *scale < UNROUNDED);
        let length = length.and_then(|length| u32::try_from(length).ok()).filter(|length| *length > 0);
        Column { length, scale: scale.filter(|_| self.ty == Type::Number), ..self }
    }
}

/// How a column's type is known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Basis {
    #[default]
    Stated,
    Use,
    /// Its use shows a date or a date-time. It counts as a date-time, which loses nothing either way.
    DateOrTime,
    /// Nothing tells.
    Default,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    User,
    /// Made by a pass or a front end, and unknown to the user.
    Helper,
    /// Carries a variable's value out of the parameter object.
    Parameter(VariableId),
    /// Referred to, but made by no operator: a misspelling, or a column behind an opaque node.
    Phantom,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: Name,
    pub kind: VariableKind,
    pub default: Option<Name>,
    /// The value that it has in this run, as the user spelt it.
    pub given: Option<Name>,
    /// That value or the default, for a variable that is not inlined while lowering.
    pub value: Option<Expr>,
    /// The nodes that use it.
    pub users: Vec<Name>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VariableKind {
    Value(Type),
    /// Text with items between commas.
    List,
    /// A whole filter or formula.
    Logic,
    /// Names a file, and plays no part in the rows.
    File,
}

impl Variable {
    /// What stands in an expression for logic that has no value.
    pub fn placeholder(&self) -> Name {
        compact_str::format_compact!("the variable `{}`", self.name)
    }

    pub fn ty(&self) -> Type {
        if let VariableKind::Value(ty) = self.kind { ty } else { Type::Text }
    }
}

impl Symbols {
    pub fn add(&mut self, column: Column) -> ColumnId {
        self.columns.push(column);
        ColumnId(self.columns.len() as u32 - 1)
    }

    /// A new identity for the values of `from`.
    pub fn derive(&mut self, from: ColumnId, name: impl Into<Name>, span: Span) -> ColumnId {
        let Column { ty, basis, length, scale, .. } = self[from];
        self.add(Column { name: name.into(), ty, basis, length, scale, role: Role::User, span })
    }

    pub fn helper(&mut self, name: impl Into<Name>, ty: Type, span: Span) -> ColumnId {
        self.add(Column { role: Role::Helper, ..Column::new(name, ty, span) })
    }
}

macro_rules! indexed {
    ($id:ty, $list:ident, $item:ty) => {
        impl std::ops::Index<$id> for Symbols {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$list[id.0 as usize]
            }
        }

        impl std::ops::IndexMut<$id> for Symbols {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$list[id.0 as usize]
            }
        }
    };
}
indexed!(ColumnId, columns, Column);
indexed!(VariableId, variables, Variable);

impl Pipeline {
    pub fn new(format: Format, name: &str, span: Span) -> Pipeline {
        let (label, description, data_space) = Default::default();
        let (symbols, nodes, details) = Default::default();
        Pipeline { name: name.into(), label, description, data_space, format, span, symbols, nodes, details }
    }

    pub fn push(&mut self, op: Op, inputs: Vec<NodeId>, origin: Origin) -> NodeId {
        self.nodes.push(Node { op, inputs, origin });
        self.nodes.len() - 1
    }

    pub fn sources(&self) -> impl Iterator<Item = (&Origin, &Source)> {
        self.nodes
            .iter()
            .filter_map(|node| if let Op::Source(source) = &node.op { Some((&node.origin, source)) } else { None })
    }

    pub fn sinks(&self) -> impl Iterator<Item = (&Origin, &Sink)> {
        self.nodes
            .iter()
            .filter_map(|node| if let Op::Sink(sink) = &node.op { Some((&node.origin, &**sink)) } else { None })
    }

    /// Rebuilds the node list. `step` gets each node with its old id and its new inputs, pushes what replaces it, and
    /// returns the node that its readers should read.
    pub fn rewrite(&mut self, mut step: impl FnMut(&mut Pipeline, NodeId, Node) -> NodeId) {
        let old = std::mem::take(&mut self.nodes);
        self.nodes.reserve(old.len() + 8);
        let mut moved = Vec::with_capacity(old.len());
        for (id, mut node) in old.into_iter().enumerate() {
            node.inputs.iter_mut().for_each(|input| *input = moved[*input]);
            moved.push(step(self, id, node));
        }
    }

    pub fn keep(&mut self, node: Node) -> NodeId {
        self.push(node.op, node.inputs, node.origin)
    }

    /// For each node, how many inputs of other nodes it is.
    pub fn readers(&self) -> Vec<u32> {
        let mut readers = vec![0; self.nodes.len()];
        self.nodes.iter().flat_map(|node| &node.inputs).for_each(|input| readers[*input] += 1);
        readers
    }

    /// For each node, whether it or anything upstream of it passes `test`.
    pub fn downstream_of(&self, test: impl Fn(&Node) -> bool) -> Vec<bool> {
        let mut marked = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            marked.push(test(node) || node.inputs.iter().any(|input| marked[*input]));
        }
        marked
    }

    /// For each node, whether it leads to a sink that `wanted` accepts.
    pub fn live_nodes(&self, wanted: impl Fn(NodeId) -> bool) -> Vec<bool> {
        let mut live = vec![false; self.nodes.len()];
        for (id, node) in self.nodes.iter().enumerate().rev() {
            live[id] |= matches!(node.op, Op::Sink(_)) && wanted(id);
            if live[id] {
                node.inputs.iter().for_each(|input| live[*input] = true);
            }
        }
        live
    }

    /// Removes every node that leads to no sink that `wanted` accepts.
    pub fn prune(&mut self, wanted: impl Fn(NodeId) -> bool) {
        let live = self.live_nodes(wanted);
        if live.contains(&false) {
            self.rewrite(|pipeline, id, node| if live[id] { pipeline.keep(node) } else { NodeId::MAX });
        }
    }
}
