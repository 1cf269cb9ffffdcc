//! How each format spells types, joins, aggregates and the like: one row serves reading, writing and the manual.

use crate::finding::Findings;
use crate::ir::{Direction, Function, JoinKind, ObjectKind, Reducer, Type, WriteMode};
use crate::syntax::model::{Model, read_keyword, same_keyword};
use crate::syntax::shape::Shape;
use crate::syntax::{Node, Value};

pub const DPE: usize = 0;
pub const BDT: usize = 1;
/// Spark SQL or, for types, the fields of a Data Cloud object.
pub const THIRD: usize = 2;

pub trait Vocabulary: Copy + Default + PartialEq + 'static {
    /// Each value with its spellings per language, between spaces. The first is written; none means no form.
    const ROWS: &[(Self, [&str; 3])];

    fn spellings(language: usize) -> impl Iterator<Item = (Self, &'static str)> + Clone {
        Self::ROWS
            .iter()
            .flat_map(move |(value, row)| row[language].split_ascii_whitespace().map(|spelling| (*value, spelling)))
    }

    fn parse(word: &str, language: usize) -> Option<Self> {
        Self::spellings(language).find(|(_, spelling)| same_keyword(spelling, word)).map(|(value, _)| value)
    }

    fn spelling(self, language: usize) -> Option<&'static str> {
        Self::ROWS.iter().find(|(value, _)| *value == self)?.1[language].split_ascii_whitespace().next()
    }
}

/// An IR value as an element of a model.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Spelt<T, const LANGUAGE: usize>(pub T);

impl<'a, T: Vocabulary, const LANGUAGE: usize> Model<'a> for Spelt<T, LANGUAGE> {
    const SHAPE: Shape = Shape::Keyword(|| {
        T::spellings(LANGUAGE).filter_map(|(value, spelling)| Some((spelling, value.spelling(LANGUAGE)?))).collect()
    });

    fn fill(&mut self, node: &'a Node<'a>, findings: &mut Findings) {
        self.0 = read_keyword(node, T::spellings(LANGUAGE), findings);
    }

    fn into_value(self) -> Value<'a> {
        self.0.spelling(LANGUAGE).map_or(Value::Null, |spelling| Value::Text(spelling.into()))
    }
}

impl Vocabulary for Type {
    const ROWS: &[(Self, [&str; 3])] = &[
        (Type::Text, ["Text", "TEXT EMAIL PHONE URL", "Text Email Phone Url"]),
        (Type::Number, ["Numeric", "NUMBER PERCENT CURRENCY", "Number Percent Currency"]),
        (Type::Boolean, ["Boolean", "BOOLEAN", "Boolean Checkbox"]),
        (Type::Date, ["Date", "DATE_ONLY", "DateOnly Date"]),
        (Type::DateTime, ["DateTime", "DATETIME DATE", "DateTime"]),
        (Type::MultiValue, ["MultiValue", "MULTIVALUE", ""]),
    ];
}

impl Vocabulary for JoinKind {
    const ROWS: &[(Self, [&str; 3])] = &[
        (JoinKind::Inner, ["Inner", "INNER", "inner"]),
        (JoinKind::Left, ["LeftOuter", "LEFT_OUTER", "left"]),
        (JoinKind::Right, ["RightOuter", "RIGHT_OUTER", "right"]),
        (JoinKind::Full, ["Outer", "OUTER FULL_OUTER", "full"]),
        (JoinKind::Lookup, ["Lookup", "LOOKUP", "left"]),
        (JoinKind::MultiLookup, ["Lookup", "MULTI_VALUE_LOOKUP", "left"]),
        (JoinKind::Cross, ["", "CROSS", "cross"]),
    ];
}

impl Vocabulary for Reducer {
    const ROWS: &[(Self, [&str; 3])] = &[
        (Reducer::Count, ["Count", "COUNT", "count"]),
        (Reducer::Unique, ["Unique", "UNIQUE", "count"]),
        (Reducer::Sum, ["Sum", "SUM", "sum"]),
        (Reducer::Average, ["Avg", "AVG", "avg"]),
        (Reducer::Min, ["Min", "MIN MINIMUM", "min"]),
        (Reducer::Max, ["Max", "MAX MAXIMUM", "max"]),
        (Reducer::Median, ["", "MEDIAN", "median"]),
        (Reducer::SampleDeviation, ["Std", "STDDEV", "stddev_samp"]),
        (Reducer::Deviation, ["StdP", "STDDEVP", "stddev_pop"]),
        (Reducer::SampleVariance, ["Var", "VAR", "var_samp"]),
        (Reducer::Variance, ["VarP", "VARP", "var_pop"]),
    ];
}

impl Vocabulary for Direction {
    const ROWS: &[(Self, [&str; 3])] = &[
        (Direction::Ascending, ["Ascending", "ASC ASCENDING", "asc"]),
        (Direction::Descending, ["Descending", "DESC DESCENDING", "desc"]),
    ];
}

impl Vocabulary for WriteMode {
    const ROWS: &[(Self, [&str; 3])] = &[
        (WriteMode::Overwrite, ["Overwrite", "OVERWRITE", ""]),
        (WriteMode::Upsert, ["Upsert", "MERGE", ""]),
        (WriteMode::Insert, ["Insert", "APPEND", ""]),
        (WriteMode::Delete, ["Delete", "DELETE_ONLY", ""]),
        (WriteMode::Update, ["Update", "", ""]),
        (WriteMode::Marked, ["", "MERGE_UPSERT_DELETE", ""]),
    ];
}

/// DPE has lists of its own for sources and for targets. The third spelling is the suffix of the object's name.
impl Vocabulary for ObjectKind {
    const ROWS: &[(Self, [&str; 3])] = &[
        (ObjectKind::Lake, ["", "dataLakeObject", "__dll"]),
        (ObjectKind::Model, ["", "dataModelObject", "__dlm"]),
        (ObjectKind::Insight, ["", "calculatedInsightObject", "__cio"]),
    ];
}

/// The kind of Data Cloud object that a name's suffix tells, or else a data lake object.
pub fn kind_by_suffix(name: &str) -> ObjectKind {
    ObjectKind::spellings(THIRD).find(|(_, suffix)| name.ends_with(suffix)).map_or(ObjectKind::Lake, |(kind, _)| kind)
}

/// A filter criterion's operator: a function, and whether it is negated.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Test(pub Function, pub bool);

impl Default for Test {
    fn default() -> Self {
        Test(Function::IsNull, false)
    }
}

/// In BDT, `EQUAL` and `NOT` with several operands test a list.
impl Vocabulary for Test {
    const ROWS: &[(Self, [&str; 3])] = &[
        (Test(Function::Equal, false), ["Equals", "EQUAL", ""]),
        (Test(Function::NotEqual, false), ["NotEquals", "NOT NOT_EQUAL", ""]),
        (Test(Function::Greater, false), ["GreaterThan", "GREATER_THAN", ""]),
        (Test(Function::GreaterOrEqual, false), ["GreaterThanOrEquals GreaterThanOrEqual", "GREATER_OR_EQUAL", ""]),
        (Test(Function::Less, false), ["LessThan", "LESS_THAN", ""]),
        (Test(Function::LessOrEqual, false), ["LessThanOrEquals LessThanOrEqual", "LESS_OR_EQUAL", ""]),
        (Test(Function::StartsWith, false), ["StartsWith", "STARTS_WITH", ""]),
        (Test(Function::EndsWith, false), ["EndsWith", "ENDS_WITH", ""]),
        (Test(Function::Contains, false), ["Contains", "CONTAINS", ""]),
        (Test(Function::Contains, true), ["DoesNotContain", "DOES_NOT_CONTAIN", ""]),
        (Test(Function::IsNull, false), ["IsNull", "IS_NULL", ""]),
        (Test(Function::IsNull, true), ["IsNotNull", "IS_NOT_NULL", ""]),
        (Test(Function::In, false), ["In", "IN", ""]),
        (Test(Function::In, true), ["NotIn", "NOT_IN", ""]),
    ];
}
