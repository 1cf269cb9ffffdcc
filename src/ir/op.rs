//! The operators.

use super::{ColumnId, Details, Expr, Format, Name, Type};
use crate::finding::{Place, Span};

#[derive(Clone, Debug)]
pub enum Op {
    Source(Source),
    /// Keeps the rows for which the condition is true.
    Filter(Expr),
    Compute(Compute),
    Aggregate(Aggregate),
    Join(Join),
    /// All rows of all inputs, under new identities.
    Union(Vec<Merged>),
    Drop(Vec<ColumnId>),
    Hierarchy(Hierarchy),
    Sink(Box<Sink>),
    Opaque(Box<Opaque>),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Object {
    pub name: Name,
    pub kind: ObjectKind,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum ObjectKind {
    #[default]
    Crm,
    Lake,
    Model,
    Insight,
    Dataset,
    /// A CSV file, a context or a JSON result.
    Document,
}

impl ObjectKind {
    pub fn in_data_cloud(self) -> bool {
        matches!(self, ObjectKind::Lake | ObjectKind::Model | ObjectKind::Insight)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Source {
    pub object: Object,
    pub fields: Vec<SourceField>,
    pub details: Details,
}

#[derive(Clone, Debug)]
pub struct SourceField {
    /// On a CRM object, this can be a lookup path.
    pub name: Name,
    pub column: ColumnId,
}

/// Adds columns. Each value is converted to its column's type and rounded to its scale.
#[derive(Clone, Debug, Default)]
pub struct Compute {
    /// A formula can read the columns of those before it.
    pub formulas: Vec<Formula>,
    /// What window functions in the formulas range over.
    pub window: Option<Window>,
}

#[derive(Clone, Debug)]
pub struct Formula {
    pub column: ColumnId,
    pub expr: Expr,
    pub span: Span,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Window {
    pub partition: Vec<ColumnId>,
    pub order: Vec<(ColumnId, Direction)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Direction {
    #[default]
    Ascending,
    Descending,
}

/// One row per group, with the groups under their own identities. Without groups there is always one row.
#[derive(Clone, Debug, Default)]
pub struct Aggregate {
    pub groups: Vec<ColumnId>,
    pub measures: Vec<Measure>,
}

#[derive(Clone, Copy, Debug)]
pub struct Measure {
    pub column: ColumnId,
    pub function: Reducer,
    /// Without one, rows are counted.
    pub of: Option<ColumnId>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Reducer {
    #[default]
    Count,
    Unique,
    Sum,
    Average,
    Min,
    Max,
    Median,
    SampleDeviation,
    Deviation,
    SampleVariance,
    Variance,
}

/// Puts out its picks and nothing else.
#[derive(Clone, Debug, Default)]
pub struct Join {
    pub kind: JoinKind,
    /// Left and right.
    pub keys: Vec<[ColumnId; 2]>,
    pub picks: Vec<Pick>,
}

/// A pick from the right has a new identity, since both sides can descend from one node.
#[derive(Clone, Copy, Debug)]
pub struct Pick {
    /// The index of the input.
    pub side: usize,
    pub from: ColumnId,
    pub column: ColumnId,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum JoinKind {
    #[default]
    Inner,
    Left,
    Right,
    Full,
    /// Each left row once, with one match.
    Lookup,
    /// Each left row once, with numbers summed over its matches and other values listed.
    MultiLookup,
    Cross,
}

impl JoinKind {
    /// Whether rows of this side are kept when nothing matches them.
    pub fn keeps(self, side: usize) -> bool {
        match self {
            JoinKind::Inner | JoinKind::Cross => false,
            JoinKind::Left | JoinKind::Lookup | JoinKind::MultiLookup => side == 0,
            JoinKind::Right => side == 1,
            JoinKind::Full => true,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Merged {
    pub column: ColumnId,
    /// One per input. Rows of an input without one get null.
    pub from: Vec<Option<ColumnId>>,
}

/// Adds to each row its path to the root, and totals over itself and its descendants.
#[derive(Clone, Debug)]
pub struct Hierarchy {
    pub id: ColumnId,
    pub parent: ColumnId,
    pub path: Option<ColumnId>,
    pub includes_self: bool,
    pub rollups: Vec<Measure>,
    pub percentage: Option<ColumnId>,
}

pub const PATH_DELIMITER: &str = "\\";

#[derive(Clone, Debug, Default)]
pub struct Sink {
    pub target: Object,
    pub mode: WriteMode,
    pub fields: Vec<Mapping>,
    /// Where the target is given row-level security.
    pub security: Option<Span>,
    /// Whether it is written together with other sinks.
    pub is_composite: bool,
    /// What this sink wrote, and how, before it was staged.
    pub staged_for: Option<(Object, WriteMode)>,
    pub category: Category,
    pub details: Details,
    /// Settings that change what is written, and that only a staged writeback keeps.
    pub fragile: Vec<(&'static str, Span)>,
    /// A way of writing that only its own format has.
    pub foreign: Option<(Name, Span)>,
}

impl Sink {
    /// Makes the field `name` the one primary key, if it is mapped.
    pub fn set_key(&mut self, name: &str) -> bool {
        let Some(key) = self.fields.iter().position(|mapping| mapping.target.eq_ignore_ascii_case(name)) else {
            return false;
        };
        self.fields
            .iter_mut()
            .filter(|mapping| mapping.role == FieldRole::Key)
            .for_each(|mapping| mapping.role = FieldRole::Plain);
        self.fields[key].role = FieldRole::Key;
        true
    }

    pub fn writes(&self, field: &str) -> bool {
        self.fields.iter().any(|mapping| mapping.target.eq_ignore_ascii_case(field))
    }

    pub fn key(&self) -> Option<&Mapping> {
        self.fields.iter().find(|mapping| mapping.role == FieldRole::Key)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum WriteMode {
    #[default]
    Overwrite,
    Upsert,
    Insert,
    Delete,
    Update,
    /// Each row says whether it is upserted or deleted.
    Marked,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Category {
    #[default]
    Other,
    Profile,
    Engagement,
}

#[derive(Clone, Debug)]
pub struct Mapping {
    pub column: ColumnId,
    /// A field of the target, or `Relationship.Field` for the key of a related record.
    pub target: Name,
    pub role: FieldRole,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum FieldRole {
    #[default]
    Plain,
    Key,
    Qualifier,
    EventTime,
}

/// A node whose rows are not modelled. It passes on the columns of its inputs and adds its own.
#[derive(Clone, Debug)]
pub struct Opaque {
    pub kind: OpaqueKind,
    /// For each input, its columns under the names that the node sees.
    pub inputs: Vec<Vec<(Name, ColumnId)>>,
    pub added: Vec<ColumnId>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum OpaqueKind {
    /// Code in the org, which both formats can call.
    Extension { namespace: Name, name: Name, arguments: Details },
    /// Only its own format has it. `content` is all that it says, in a canonical spelling.
    Foreign { format: Format, what: Name, content: String },
}

impl OpaqueKind {
    /// A phrase for messages.
    pub fn describe(&self) -> Name {
        match self {
            OpaqueKind::Extension { namespace, name, .. } => {
                compact_str::format_compact!("the extension `{namespace}.{name}`")
            }
            OpaqueKind::Foreign { what, .. } => what.clone(),
        }
    }
}

/// Part of an expression that has no form beyond its own format.
#[derive(Clone, Debug)]
pub struct Foreign {
    /// A phrase for messages, such as "the function `eval`".
    pub what: Name,
    pub args: Vec<Expr>,
    pub ty: Type,
    pub place: Place,
}

impl PartialEq for Foreign {
    fn eq(&self, other: &Self) -> bool {
        self.what == other.what && self.args == other.args
    }
}

impl Op {
    pub fn compute(formulas: Vec<Formula>) -> Op {
        Op::Compute(Compute { formulas, window: None })
    }

    pub fn exprs(&self) -> impl Iterator<Item = &Expr> {
        let condition = if let Op::Filter(condition) = self { Some(condition) } else { None };
        let formulas = if let Op::Compute(compute) = self { &compute.formulas[..] } else { &[] };
        condition.into_iter().chain(formulas.iter().map(|formula| &formula.expr))
    }

    pub fn exprs_mut(&mut self) -> impl Iterator<Item = &mut Expr> {
        let (condition, formulas) = match self {
            Op::Filter(condition) => (Some(condition), &mut [][..]),
            Op::Compute(compute) => (None, &mut compute.formulas[..]),
            _ => (None, &mut [][..]),
        };
        condition.into_iter().chain(formulas.iter_mut().map(|formula| &mut formula.expr))
    }
}
