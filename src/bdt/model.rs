//! The properties of a transform, in the order that the builder writes them.

use crate::formula::vocabulary::{BDT, Spelt, THIRD};
use crate::ir::{Direction, JoinKind, ObjectKind, Reducer, Type, WriteMode};
use crate::syntax::declare::{keywords, records};
use crate::syntax::model::{Any, Map, Model, Text, same_keyword};
use crate::syntax::shape::Shape;

/// What every builder-made definition says.
pub const VERSION: &str = "56.0";

macro_rules! actions {
    ($($name:ident $($spelling:literal)+: $parameters:ty, $sources:expr, $drawn:literal;)*) => {
        /// The actions that are lowered. Any other is kept opaque.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Action { $($name),* }

        impl Action {
            pub const ALL: &[Action] = &[$(Action::$name),*];
            const ROWS: &[(&[&str], Shape, std::ops::RangeInclusive<usize>, &str)] =
                &[$((&[$($spelling),+], <$parameters>::SHAPE, $sources, $drawn)),*];
        }
    };
}

actions! {
    Load "load": Load, 0..=0, "LOAD_DATASET";
    Filter "filter": Filter, 1..=1, "FILTER";
    SqlFilter "sqlFilter": SqlFilter, 1..=1, "FILTER";
    Join "join": Join, 2..=2, "JOIN";
    Append "appendV2" "append": Append, 2..=usize::MAX, "APPEND";
    Update "update": Update, 2..=2, "UPDATE";
    Formula "formula": Formulas, 1..=1, "TRANSFORM";
    Window "computeRelative": Formulas, 1..=1, "TRANSFORM";
    Schema "schema": Schema, 1..=1, "TRANSFORM";
    Cast "typeCast": Schema, 1..=1, "TRANSFORM";
    Split "split": Split, 1..=1, "TRANSFORM";
    Bucket "bucket": Buckets, 1..=1, "TRANSFORM";
    FormatDate "formatDate" "dateFormatConversion": FormatDate, 1..=1, "TRANSFORM";
    Flatten "flatten": Flatten, 1..=1, "TRANSFORM";
    Grains "extractGrains" "extract": Grains, 1..=1, "AGGREGATE";
    Aggregate "aggregate": Aggregate, 1..=1, "AGGREGATE";
    Extension "extension": Extension, 0..=usize::MAX, "TRANSFORM";
    Output "outputD360": Output, 1..=1, "OUTPUT";
}

/// Documented actions whose rows are not modelled.
pub const OPAQUE_ACTIONS: &[&str] =
    &["flattenJson", "extractTable", "cdpPredict", "jsonAggregate", "recommendation", "save", "extensionFunction"];

impl Action {
    pub fn parse(word: &str) -> Option<Action> {
        let spelt = |is: fn(&str, &str) -> bool| {
            Self::ALL.iter().copied().find(|action| Self::ROWS[*action as usize].0.iter().any(|one| is(one, word)))
        };
        spelt(|a, b| a == b).or_else(|| spelt(same_keyword))
    }

    pub fn spelling(self) -> &'static str {
        Self::ROWS[self as usize].0[0]
    }

    #[cfg(test)]
    pub fn parameters(self) -> Shape {
        Self::ROWS[self as usize].1
    }

    /// How many sources a node takes.
    pub fn sources(self) -> std::ops::RangeInclusive<usize> {
        Self::ROWS[self as usize].2.clone()
    }

    /// The type of the box that the builder draws it in.
    pub fn box_type(self) -> &'static str {
        Self::ROWS[self as usize].3
    }
}

keywords! {
    Language { Sql "SQL", DataCloudSql "DCSQL" }
    SliceMode { Drop "DROP", Select "SELECT" }
    AggregateKind { Standard "STANDARD", Hierarchical "HIERARCHICAL" }
    Grain {
        Year "YEAR", Quarter "QUARTER", Month "MONTH", Week "WEEK", Day "DAY", Hour "HOUR", Minute "MINUTE",
        Second "SECOND", DayEpoch "DAY_EPOCH", SecondEpoch "SEC_EPOCH" "SECOND_EPOCH", FiscalYear "FISCAL_YEAR",
        FiscalQuarter "FISCAL_QUARTER", FiscalMonth "FISCAL_MONTH", FiscalWeek "FISCAL_WEEK",
    }
}

records! {
    /// The body of the Connect API's create call.
    Transform {
        "name" name: Text<'a>,
        "label" label: Text<'a>,
        "description" description: Option<Text<'a>>,
        "type" kind: Text<'a>,
        "dataSpaceName" data_space: Option<Text<'a>>,
        "definition" definition: Option<Definition<'a>>,
        "definitions" definitions: Option<Vec<Definition<'a>>>,
    }
    /// A builder file, or one definition of an API body.
    Definition {
        "name" name: Option<Text<'a>>,
        "label" label: Option<Text<'a>>,
        "description" description: Option<Text<'a>>,
        "type" kind: Option<Text<'a>>,
        "version" version: Option<Text<'a>>,
        "nodes" nodes: Map<'a, Step<'a>>,
        "ui" ui: Any<'a>,
        "outputDataObjects" objects: Option<Vec<DataObject<'a>>>,
    }
    DataObject {
        "name" name: Text<'a>,
        "label" label: Option<Text<'a>>,
        "description" description: Option<Text<'a>>,
        "type" kind: Option<Spelt<ObjectKind, BDT>>,
        "category" category: Option<Text<'a>>,
        "dataSpaceName" data_space: Option<Text<'a>>,
        "eventDateTimeFieldName" event_time: Option<Text<'a>>,
        "recordModifiedFieldName" modified_time: Option<Text<'a>>,
        "fields" fields: Vec<DataField<'a>>,
    }
    DataField {
        "name" name: Text<'a>,
        "label" label: Option<Text<'a>>,
        "type" ty: Option<Spelt<Type, THIRD>>,
        "isPrimaryKey" is_key: Option<bool>,
        "keyQualifierFieldName" qualifier: Option<Text<'a>>,
    }
    /// A node of the graph. Its parameters depend on its action.
    Step {
        "action" action: Text<'a>,
        "sources" sources: Vec<Text<'a>>,
        "parameters" parameters: Any<'a>,
        "schema" schema: Option<Schema<'a>>,
    }
    Schema {
        "fields" fields: Option<Vec<Edit<'a>>>,
        "slice" slice: Option<Slice<'a>>,
    }
    Slice {
        "mode" mode: SliceMode,
        "fields" fields: Vec<Text<'a>>,
        "ignoreMissingFields" ignores_missing: Option<bool>,
    }
    Edit {
        "name" name: Text<'a>,
        "errorValue" error_value: Option<Text<'a>>,
        "newProperties" new: Option<Properties<'a>>,
    }
    Properties {
        "name" name: Option<Text<'a>>,
        "label" label: Option<Text<'a>>,
        "typeProperties" cast: Option<Cast<'a>>,
    }
    Cast {
        "type" ty: Option<Spelt<Type, BDT>>,
        "businessType" business_type: Option<Spelt<Type, BDT>>,
        "format" format: Option<Text<'a>>,
        "length" length: Option<i32>,
        "precision" precision: Option<i32>,
        "scale" scale: Option<i32>,
        "symbols" symbols: Any<'a>,
    }
    Named {
        "name" name: Text<'a>,
        "label" label: Option<Text<'a>>,
        "isSystemField" is_system: Option<bool>,
    }
    Sort {
        "fieldName" field: Text<'a>,
        "direction" direction: Option<Spelt<Direction, BDT>>,
    }
    Load {
        "dataset" dataset: Dataset<'a>,
        "fields" fields: Vec<Text<'a>>,
        "sampleDetails" sample: Any<'a>,
        "sampleSize" sample_size: Any<'a>,
    }
    Dataset {
        "name" name: Text<'a>,
        "label" label: Option<Text<'a>>,
        "type" kind: Option<Spelt<ObjectKind, BDT>>,
    }
    Filter {
        "filterExpressions" tests: Vec<FilterTest<'a>>,
        "filterBooleanLogic" logic: Option<Text<'a>>,
    }
    FilterTest {
        "field" field: Text<'a>,
        "type" ty: Option<Spelt<Type, BDT>>,
        "operator" operator: Text<'a>,
        "operands" operands: Vec<Any<'a>>,
    }
    SqlFilter {
        "sqlFilterExpression" condition: Text<'a>,
        "expressionType" language: Option<Language>,
    }
    Join {
        "joinType" kind: Spelt<JoinKind, BDT>,
        "leftKeys" left_keys: Option<Vec<Text<'a>>>,
        "rightKeys" right_keys: Option<Vec<Text<'a>>>,
        "leftQualifier" left_qualifier: Option<Text<'a>>,
        "rightQualifier" right_qualifier: Option<Text<'a>>,
    }
    Update {
        "leftKeys" left_keys: Vec<Text<'a>>,
        "rightKeys" right_keys: Vec<Text<'a>>,
        "updateColumns" columns: Map<'a, Text<'a>>,
    }
    Append {
        "fieldMappings" mappings: Vec<AppendMapping<'a>>,
        "columnMappings" pairs: Option<Map<'a, Text<'a>>>,
        "allowImplicitDisjointSchema" maps_by_name: Option<bool>,
    }
    /// Real files have `top` and `bottom`; Salesforce's node catalog has the other two.
    AppendMapping {
        "top" top: Option<Text<'a>>,
        "bottom" bottom: Option<Text<'a>>,
        "targetField" target: Option<Text<'a>>,
        "sources" members: Option<Vec<AppendMember<'a>>>,
    }
    AppendMember {
        "node" source: Text<'a>,
        "field" field: Text<'a>,
    }
    Formulas {
        "expressionType" language: Option<Language>,
        "fields" fields: Vec<Formula<'a>>,
        "partitionBy" partition: Option<Vec<Text<'a>>>,
        "orderBy" order: Option<Vec<Sort<'a>>>,
    }
    Formula {
        "name" name: Text<'a>,
        "label" label: Option<Text<'a>>,
        "formulaExpression" expression: Text<'a>,
        "type" ty: Option<Spelt<Type, BDT>>,
        "businessType" business_type: Option<Spelt<Type, BDT>>,
        "defaultValue" default: Option<Text<'a>>,
        "precision" precision: Option<i32>,
        "scale" scale: Option<i32>,
        "format" format: Option<Text<'a>>,
    }
    Aggregate {
        "groupings" groups: Vec<Text<'a>>,
        "aggregations" measures: Vec<Measure<'a>>,
        "nodeType" kind: Option<AggregateKind>,
        "selfField" id: Option<Text<'a>>,
        "parentField" parent: Option<Text<'a>>,
        "percentageField" percentage: Option<Text<'a>>,
        "pivots" pivots: Any<'a>,
        "pivot_v2" pivot: Any<'a>,
    }
    Measure {
        "action" function: Spelt<Reducer, BDT>,
        "source" field: Option<Text<'a>>,
        "name" name: Text<'a>,
        "label" label: Option<Text<'a>>,
    }
    Grains {
        "grainExtractions" extractions: Vec<Extraction<'a>>,
        "dateConfigurationName" calendar: Option<Text<'a>>,
    }
    Extraction {
        "source" field: Text<'a>,
        "targets" targets: Vec<GrainTarget<'a>>,
    }
    GrainTarget {
        "name" name: Text<'a>,
        "label" label: Option<Text<'a>>,
        "grainType" grain: Grain,
    }
    Split {
        "sourceField" field: Text<'a>,
        "delimiter" delimiter: Text<'a>,
        "targetFields" targets: Vec<Named<'a>>,
    }
    FormatDate {
        "sourceField" field: Text<'a>,
        "sourceFormats" from: Any<'a>,
        "targetField" target: Named<'a>,
        "targetFormat" to: Any<'a>,
    }
    Buckets {
        "fields" fields: Vec<BucketField<'a>>,
    }
    BucketField {
        "name" name: Text<'a>,
        "label" label: Option<Text<'a>>,
        "type" ty: Option<Spelt<Type, BDT>>,
        "bucketsSetup" setup: Option<BucketSetup<'a>>,
        "setup" catalog_setup: Option<BucketSetup<'a>>,
    }
    BucketSetup {
        "sourceField" field: BucketSource<'a>,
        "buckets" buckets: Vec<Bucket<'a>>,
        "defaultBucketValue" default: Option<Text<'a>>,
        "nullBucketValue" for_null: Option<Text<'a>>,
        "isPassthroughEnabled" passes_through: Option<bool>,
        "algorithm" algorithm: Any<'a>,
    }
    BucketSource {
        "name" name: Text<'a>,
        "type" ty: Option<Spelt<Type, BDT>>,
    }
    Bucket {
        "value" value: Option<Text<'a>>,
        "sourceValues" members: Vec<Any<'a>>,
        "rangeStart" start: Any<'a>,
        "rangeEnd" end: Any<'a>,
    }
    Flatten {
        "selfField" id: Text<'a>,
        "parentField" parent: Text<'a>,
        "pathField" path: Option<Named<'a>>,
        "multiField" ancestors: Option<Named<'a>>,
        "includeSelfId" includes_self: Option<bool>,
        "delimiter" delimiter: Option<Text<'a>>,
    }
    Extension {
        "name" name: Text<'a>,
        "namespace" namespace: Text<'a>,
        "version" version: Any<'a>,
        "args" arguments: Option<Map<'a, Any<'a>>>,
    }
    Output {
        "name" name: Text<'a>,
        "type" kind: Option<Spelt<ObjectKind, BDT>>,
        "writeMode" mode: Option<Spelt<WriteMode, BDT>>,
        "fieldsMappings" mappings: Vec<OutputMapping<'a>>,
        "dedupOrder" dedup_order: Option<Vec<Sort<'a>>>,
        "priority" priority: Any<'a>,
        "streaming" streaming: Any<'a>,
    }
    OutputMapping {
        "sourceField" field: Text<'a>,
        "targetField" target: Text<'a>,
    }
}
