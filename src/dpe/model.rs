//! The elements of a definition, in the order of Salesforce's schema. XML and JSON share them.

use crate::formula::vocabulary::{DPE, Spelt, Test};
use crate::ir::{Direction, JoinKind, Reducer, Type, WriteMode};
use crate::syntax::declare::{keywords, records};
use crate::syntax::model::{Any, Text};

pub const ROOT: &str = "BatchCalcJobDefinition";

/// The elements of the root that are nodes of the graph.
pub const NODE_KINDS: &[&str] = &[
    "aggregates",
    "appends",
    "customNodes",
    "datasources",
    "filters",
    "forecasts",
    "hierarchyPaths",
    "joins",
    "transforms",
    "writebacks",
];

keywords! {
    Status { Inactive "Inactive", Active "Active" }
    Runtime { Analytics "CRMA", DataCloud "CDP", Core "CORE" }
    PlatformObjectType { None "None", Model "DataModelObject", Lake "DataLakeObject", Insight "CalculatedInsightsObject" }
    RunMode { Batch "Batch", OnDemand "OnDemand" }
    CurrencyConversion { None "None", Enabled "Enabled", Disabled "Disabled" }
    SourceType {
        Standard "StandardObject", Analytics "Analytics", Model "DataModelObject", Insight "CalculatedInsightsObject",
        Crm "CRMObject", Csv "CSV", Lake "DataLakeObject", Context "Context",
    }
    Delimiter { Comma "COMMA", Backquote "BACKQUOTE", Caret "CARET", Pipe "PIPE", Semicolon "SEMICOLON", Tab "TAB" }
    FileSource { Content "ContentManagement", Context "ContextInstance" }
    ParameterType {
        Text "Text", Numeric "Numeric", Date "Date", DateTime "DateTime", Filter "Filter", Expression "Expression",
        File "FileIdentifier", Context "ContextInstanceIdentifier",
    }
    TransformType { Expression "Expression", Slice "Slice", ComputeRelative "ComputeRelative" }
    Storage {
        Crm "sObject", Analytics "Analytics", Lake "DataLakeObject" "CDP", Model "DataModelObject",
        Insight "CalculatedInsights", Json "Json",
    }
    FieldType {
        Key "PrimaryKey", Qualifier "QualifierKey", Record "RecordIdentifierField",
        ParentRecord "ParentRecordIdentifierField", EventTime "EventTimeField",
    }
    JsonStructure { Hierarchy "Hierarchy", Group "Group", Simple "Simple" }
    TargetCategory { Other "Other", Profile "Profile", Engagement "Engagement" }
    RollupFunction { Sum "Sum", Count "Count" }
    Accuracy { None "None", Eighty "Eighty", NinetyFive "NinetyFive" }
    ForecastModel { Auto "Auto", Additive "Additive", Multiplicative "Multiplicative" }
    ForecastPeriod {
        Year "Year", Quarter "YearQuarter", Month "YearMonth", Week "YearWeek", Day "YearMonthDay", FiscalYear "FiscalYear",
        FiscalQuarter "FiscalYearQuarter", FiscalMonth "FiscalYearMonth", FiscalWeek "FiscalYearWeek",
    }
}

records! {
    Definition {
        "fullName" full_name: Option<Text<'a>>,
        "module" module: Option<Text<'a>>,
        "aggregates" aggregates: Vec<Aggregate<'a>>,
        "appends" appends: Vec<Append<'a>>,
        "atomicWritebacks" composites: Vec<Composite<'a>>,
        "currencyConversion" currency_conversion: Option<CurrencyConversion>,
        "customNodes" custom_nodes: Vec<CustomNode<'a>>,
        "dataSpaceApiName" data_space: Option<Text<'a>>,
        "datasources" sources: Vec<Source<'a>>,
        "definitionRunMode" run_mode: Option<RunMode>,
        "description" description: Option<Text<'a>>,
        "doesGenAllFailedRecords" lists_failures: Option<bool>,
        "executionPlatformObjectType" object_type: Option<PlatformObjectType>,
        "executionPlatformType" runtime: Option<Runtime>,
        "filters" filters: Vec<Filter<'a>>,
        "forecasts" forecasts: Vec<Forecast<'a>>,
        "hierarchyPaths" hierarchies: Vec<Hierarchy<'a>>,
        "isTemplate" is_template: Option<bool>,
        "joins" joins: Vec<Join<'a>>,
        "label" label: Option<Text<'a>>,
        "parameters" parameters: Vec<Parameter<'a>>,
        "processType" process_type: Option<Text<'a>>,
        "status" status: Status,
        "targetCurrencyIsoCode" target_currency: Option<Text<'a>>,
        "transforms" transforms: Vec<Transform<'a>>,
        "writebacks" writebacks: Vec<Writeback<'a>>,
    }
    Aggregate {
        "description" description: Option<Text<'a>>,
        "fields" fields: Vec<AggregateField<'a>>,
        "groupBy" groups: Vec<Text<'a>>,
        "label" label: Text<'a>,
        "name" name: Text<'a>,
        "sourceName" source: Text<'a>,
    }
    AggregateField {
        "aggregateFunction" function: Spelt<Reducer, DPE>,
        "alias" alias: Text<'a>,
        "sourceFieldName" field: Text<'a>,
    }
    Append {
        "description" description: Option<Text<'a>>,
        "isDisjointedSchema" is_disjoint: Option<bool>,
        "label" label: Text<'a>,
        "name" name: Text<'a>,
        "sources" sources: Vec<Text<'a>>,
    }
    Composite {
        "description" description: Option<Text<'a>>,
        "label" label: Text<'a>,
        "name" name: Text<'a>,
        "writebackObjectRelationships" relationships: Vec<CompositeRelationship<'a>>,
        "writebackSequence" sequence: Option<i32>,
    }
    CompositeRelationship {
        "childWritebackObjectField" child_field: Option<Text<'a>>,
        "childWritebackObjectName" child: Option<Text<'a>>,
        "parentWritebackObjectField" parent_field: Option<Text<'a>>,
        "parentWritebackObjectName" parent: Text<'a>,
        "relationshipName" relationship: Option<Text<'a>>,
        "sequenceNumber" sequence: i32,
    }
    CustomNode {
        "description" description: Option<Text<'a>>,
        "extensionName" extension: Text<'a>,
        "extensionNamespace" namespace: Text<'a>,
        "label" label: Text<'a>,
        "name" name: Text<'a>,
        "parameters" arguments: Vec<Argument<'a>>,
        "sources" sources: Vec<Text<'a>>,
    }
    Argument {
        "name" name: Text<'a>,
        "value" value: Option<Text<'a>>,
    }
    Source {
        "CSVDelimiter" delimiter: Option<Delimiter>,
        "description" description: Option<Text<'a>>,
        "fields" fields: Vec<SourceField<'a>>,
        "fileIdentifier" file: Option<Text<'a>>,
        "filePath" file_path: Option<Text<'a>>,
        "fileSource" file_source: Option<FileSource>,
        "label" label: Text<'a>,
        "name" name: Text<'a>,
        "parentDataSource" parent: Option<Text<'a>>,
        "sourceName" object: Text<'a>,
        "type" kind: SourceType,
    }
    SourceField {
        "alias" alias: Option<Text<'a>>,
        "dataType" ty: Option<Spelt<Type, DPE>>,
        "displaySequence" display_sequence: Any<'a>,
        "isPrimaryKey" is_key: Option<bool>,
        "name" name: Text<'a>,
    }
    Filter {
        "criteria" criteria: Vec<Criterion<'a>>,
        "description" description: Option<Text<'a>>,
        "filterCondition" logic: Option<Text<'a>>,
        "filterParameterName" variable: Option<Text<'a>>,
        "isDynamicFilter" is_dynamic: Option<bool>,
        "label" label: Text<'a>,
        "name" name: Text<'a>,
        "sourceName" source: Text<'a>,
    }
    /// The value of a Filter variable.
    FilterValue {
        "criteria" criteria: Vec<Criterion<'a>>,
        "filterCondition" logic: Option<Text<'a>>,
    }
    Criterion {
        "inputVariable" variable: Option<Text<'a>>,
        "operator" operator: Spelt<Test, DPE>,
        "sequence" sequence: i32,
        "sourceFieldName" field: Text<'a>,
        "value" value: Option<Text<'a>>,
    }
    Forecast {
        "accuracyPercent" accuracy: Option<Accuracy>,
        "aggregationFields" measures: Vec<ForecastMeasure<'a>>,
        "dateFieldName" date_field: Text<'a>,
        "description" description: Option<Text<'a>>,
        "forecastModelType" model: Option<ForecastModel>,
        "forecastPeriodCount" periods: Option<i32>,
        "forecastPeriodType" period: ForecastPeriod,
        "groupFields" groups: Vec<ForecastGroup<'a>>,
        "label" label: Text<'a>,
        "name" name: Text<'a>,
        "periodStartDateName" period_start: Text<'a>,
        "seasonality" seasonality: Option<Text<'a>>,
        "shouldExcludeLastPeriod" excludes_last: Option<bool>,
        "sourceName" source: Text<'a>,
    }
    ForecastMeasure {
        "aggregateFunction" function: Spelt<Reducer, DPE>,
        "aggregationResultLabel" alias: Text<'a>,
        "fieldName" field: Text<'a>,
    }
    ForecastGroup {
        "fieldName" field: Text<'a>,
        "groupBy" grains: Option<Text<'a>>,
    }
    Hierarchy {
        "aggregateFields" rollups: Vec<Rollup<'a>>,
        "description" description: Option<Text<'a>>,
        "hierarchyFieldName" path: Text<'a>,
        "isAggregationRequired" aggregates: Option<bool>,
        "isSelfFieldValueIncluded" includes_self: Option<bool>,
        "label" label: Text<'a>,
        "name" name: Text<'a>,
        "parentFieldName" parent: Text<'a>,
        "rollupPercentageFieldName" percentage: Option<Text<'a>>,
        "selfFieldName" id: Text<'a>,
        "sourceName" source: Text<'a>,
    }
    Rollup {
        "aggregateFieldAliasName" alias: Option<Text<'a>>,
        "aggregateFunction" function: RollupFunction,
        "aggregationFieldName" field: Text<'a>,
    }
    Join {
        "description" description: Option<Text<'a>>,
        "fields" fields: Vec<JoinField<'a>>,
        "hasLookUpMultipleValues" is_multi_value: Option<bool>,
        "joinKeys" keys: Vec<JoinKey<'a>>,
        "label" label: Text<'a>,
        "name" name: Text<'a>,
        "primarySourceName" left: Text<'a>,
        "secondarySourceName" right: Text<'a>,
        "type" kind: Spelt<JoinKind, DPE>,
    }
    JoinField {
        "alias" alias: Text<'a>,
        "sourceFieldName" field: Text<'a>,
        "sourceName" source: Text<'a>,
    }
    JoinKey {
        "primarySourceFieldName" left: Text<'a>,
        "secondarySourceFieldName" right: Text<'a>,
    }
    Parameter {
        "dataType" ty: ParameterType,
        "defaultValue" default: Option<Text<'a>>,
        "description" description: Option<Text<'a>>,
        "isMultiValue" is_multi_value: Option<bool>,
        "label" label: Text<'a>,
        "name" name: Text<'a>,
    }
    Transform {
        "description" description: Option<Text<'a>>,
        "droppedFields" dropped: Vec<DroppedField<'a>>,
        "expressionFields" formulas: Vec<Formula<'a>>,
        "label" label: Text<'a>,
        "name" name: Text<'a>,
        "orderBy" order: Vec<OrderField<'a>>,
        "partitionBy" partition: Vec<Text<'a>>,
        "sourceName" source: Text<'a>,
        "transformationType" kind: TransformType,
    }
    DroppedField {
        "sourceFieldName" field: Text<'a>,
    }
    Formula {
        "alias" alias: Text<'a>,
        "dataType" ty: Spelt<Type, DPE>,
        "decimalPlaces" scale: Option<i32>,
        "expression" expression: Text<'a>,
        "length" length: Option<i32>,
    }
    OrderField {
        "name" field: Text<'a>,
        "orderType" direction: Spelt<Direction, DPE>,
    }
    Writeback {
        "canWrtbckToNonEditableFields" writes_non_editable: Option<bool>,
        "description" description: Option<Text<'a>>,
        "externalIdFieldName" external_id: Option<Text<'a>>,
        "fields" fields: Vec<WritebackField<'a>>,
        "filterCondition" security_predicate: Option<Text<'a>>,
        "folderName" folder: Option<Text<'a>>,
        "groupBy" group: Option<Text<'a>>,
        "isChangedRow" changed_rows_only: Option<bool>,
        "isExistingDataset" exists: Option<bool>,
        "jsonStructureType" json_structure: Option<JsonStructure>,
        "label" label: Text<'a>,
        "name" name: Text<'a>,
        "operationType" operation: Option<Spelt<WriteMode, DPE>>,
        "sharingInheritanceObjectName" sharing_source: Option<Text<'a>>,
        "shouldCreateTargetObject" creates_target: Option<bool>,
        "shouldMngRowLockForGroupedRec" locks_groups: Option<bool>,
        "sourceName" source: Text<'a>,
        "storageType" storage: Option<Storage>,
        "targetObjectCategory" category: Option<TargetCategory>,
        "targetObjectName" target: Text<'a>,
        "writebackRecordMaxLimit" record_limit: Option<i32>,
        "writebackSequence" sequence: Option<i32>,
        "writebackUser" user: Option<Text<'a>>,
    }
    WritebackField {
        "fieldType" role: Option<FieldType>,
        "isAutogenerated" is_generated: Option<bool>,
        "parentName" parent: Option<Text<'a>>,
        "relationshipName" relationship: Option<Text<'a>>,
        "runtimeParameter" is_variable: Option<bool>,
        "sourceFieldName" field: Text<'a>,
        "targetFieldName" target: Option<Text<'a>>,
    }
}
