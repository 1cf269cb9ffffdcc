//! Definitions of any size, in shapes that strain different parts of the compiler.

use serde_json::{Value, json};

struct Definition(Value);

impl Definition {
    fn new() -> Self {
        Definition(json!({ "label": "Bench", "status": "Inactive", "processType": "DataProcessingEngine" }))
    }

    fn add(&mut self, kind: &str, name: String, mut node: Value) -> String {
        (node["name"], node["label"]) = (json!(name), json!(name));
        match self.0[kind].as_array_mut() {
            Some(nodes) => nodes.push(node),
            None => self.0[kind] = json!([node]),
        }
        name
    }

    fn source(&mut self, object: &str, numbers: &[String]) -> String {
        let field = |name: &str, ty| json!({ "name": name, "alias": name, "dataType": ty });
        let fields: Value =
            [field("Id", "Text")].into_iter().chain(numbers.iter().map(|name| field(name, "Numeric"))).collect();
        self.add(
            "datasources",
            object.to_owned(),
            json!({ "sourceName": object, "type": "StandardObject", "fields": fields }),
        )
    }

    fn filter(&mut self, name: String, input: &str, field: &str) -> String {
        let criteria = json!([{ "sourceFieldName": field, "operator": "GreaterThan", "value": "-7", "sequence": 1 }]);
        self.add("filters", name, json!({ "sourceName": input, "criteria": criteria }))
    }

    fn formulas(&mut self, name: String, input: &str, formulas: impl Iterator<Item = (String, String)>) -> String {
        let field = |(alias, expression)| json!({ "alias": alias, "expression": expression, "dataType": "Numeric", "length": 18, "decimalPlaces": 2 });
        self.add("transforms", name, json!({ "sourceName": input, "transformationType": "Expression", "expressionFields": formulas.map(field).collect::<Value>() }))
    }

    /// Joins on `Id`. Each field is its alias, its side and its name there.
    fn join(&mut self, name: String, sides: [&str; 2], fields: &[(&str, usize, &str)]) -> String {
        let fields: Value = fields
            .iter()
            .map(|(alias, side, field)| json!({ "alias": alias, "sourceName": sides[*side], "sourceFieldName": field }))
            .collect();
        let keys = json!([{ "primarySourceFieldName": "Id", "secondarySourceFieldName": "Id" }]);
        self.add("joins", name, json!({ "type": "Inner", "primarySourceName": sides[0], "secondarySourceName": sides[1], "joinKeys": keys, "fields": fields }))
    }

    fn finish(mut self, input: &str, fields: &[String]) -> String {
        let fields: Value =
            fields.iter().map(|name| json!({ "sourceFieldName": name, "targetFieldName": name })).collect();
        self.add("writebacks", "Out".into(), json!({ "sourceName": input, "targetObjectName": "Result", "operationType": "Insert", "storageType": "sObject", "fields": fields }));
        json!({ "Metadata": self.0 }).to_string()
    }
}

/// Formulas and filters in turn, each formula building on the last, so that the fields pile up too.
pub fn chain(nodes: usize) -> String {
    let mut definition = Definition::new();
    let mut last = definition.source("Order", &["V0".into()]);
    for step in 1..nodes / 2 {
        last = definition.formulas(
            format!("Step{step}"),
            &last,
            [(format!("V{step}"), format!("IF({{V{0}}} > 9, 0, {{V{0}}} + 1)", step - 1))].into_iter(),
        );
        last = definition.filter(format!("Keep{step}"), &last, &format!("V{step}"));
    }
    definition.finish(&last, &[format!("V{}", nodes / 2 - 1)])
}

/// One source, one formula per field, and one writeback.
pub fn wide(fields: usize) -> String {
    let (mut definition, names) =
        (Definition::new(), |stem: &str| (0..fields).map(|at| format!("{stem}{at}")).collect::<Vec<_>>());
    let source = definition.source("Order", &names("F"));
    let doubled = definition.formulas(
        "Double".into(),
        &source,
        names("D").into_iter().zip(names("F").iter().map(|name| format!("{{{name}}} * 2"))),
    );
    definition.finish(&doubled, &names("D"))
}

/// Each level splits in two and joins again, so the number of paths doubles.
pub fn diamonds(levels: usize) -> String {
    let mut definition = Definition::new();
    let mut last = definition.source("Order", &["V".into()]);
    for level in 0..levels {
        let left = definition.filter(format!("Left{level}"), &last, "V");
        let right = definition.formulas(format!("Right{level}"), &last, [("W".into(), "{V} + 1".into())].into_iter());
        last = definition.join(format!("Join{level}"), [&left, &right], &[("Id", 0, "Id"), ("V", 1, "W")]);
    }
    definition.finish(&last, &["V".into()])
}

/// Joins `Order` to `Account` and totals by account.
pub fn rollup() -> String {
    let mut definition = Definition::new();
    let (orders, accounts) =
        (definition.source("Order", &["Amount".into()]), definition.source("Account", &["Rate".into()]));
    let joined = definition.join(
        "Both".into(),
        [&orders, &accounts],
        &[("Id", 0, "Id"), ("Amount", 0, "Amount"), ("Rate", 1, "Rate")],
    );
    let priced = definition.formulas("Fees".into(), &joined, [("Fee".into(), "{Amount} * {Rate}".into())].into_iter());
    let fields = json!([{ "aggregateFunction": "Sum", "alias": "Total", "sourceFieldName": "Fee" }]);
    let totals = definition.add(
        "aggregates",
        "Totals".into(),
        json!({ "sourceName": priced, "groupBy": ["Id"], "fields": fields }),
    );
    definition.finish(&totals, &["Id".into(), "Total".into()])
}
