//! What the fuzz targets hold the library to, beyond not panicking.

use dpe_bdt::{Input, Level, Options, Target, check, convert, diff, run};
use serde_json::{Value, json};

/// Converts to `target`, and then checks that the result can be read and converts to itself.
pub fn rewraps(bytes: &[u8], target: Target) {
    for once in convert(Input::new("input", bytes), Some(target), &Options::default()).value {
        let twice = convert(Input::new("input", once.text.as_bytes()), Some(target), &Options::default());
        assert!(twice.findings.iter().all(|finding| finding.code.id() != "E0102"), "{:?}", twice.findings);
    }
}

/// Takes the input through every writer, the evaluator and the diff. A conversion's result must pass `check`.
pub fn converts(bytes: &[u8]) {
    let (input, options) = (Input::new("input", bytes), &Options::default());
    for target in [Target::Sql, Target::BdtApi] {
        convert(input, Some(target), options);
    }
    let is_valid = |input| check(input, options).iter().all(|finding| finding.level != Level::Error);
    for converted in convert(input, None, options).value.iter().filter(|_| is_valid(input)) {
        let result = Input::new("input", converted.text.as_bytes());
        let errors: Vec<_> =
            check(result, options).into_iter().filter(|finding| finding.level == Level::Error).collect();
        assert!(errors.is_empty(), "{errors:?}");
        diff(input, result, options);
    }
    run(
        input,
        &[Input::new("In__dll.csv", b"T__c,N__c,D__c\nab,-2.5,2024-02-29\n,,\n1,99999999999,9999-12-31\n")],
        options,
    );
}

/// A DPE with one node between a source and a writeback of the field `R`.
pub fn dpe(kind: &str, mut node: Value) -> Vec<u8> {
    let fields = [("T", "Text"), ("N", "Numeric"), ("D", "Date")]
        .map(|(name, ty)| json!({ "name": format!("{name}__c"), "alias": name, "dataType": ty }));
    node.as_object_mut().unwrap().extend(
        [("name", "Step"), ("label", "Step"), ("sourceName", "In")].map(|(key, text)| (key.to_owned(), json!(text))),
    );
    let mapping = json!([{ "sourceFieldName": if kind == "filters" { "T" } else { "R" }, "targetFieldName": "R" }]);
    let definition = json!({
        "status": "Inactive",
        "parameters": [{ "name": "V", "label": "V", "dataType": "Numeric", "defaultValue": "1" }],
        "datasources": [{ "name": "In", "label": "In", "sourceName": "In__dll", "type": "DataLakeObject", "fields": fields }],
        kind: [node],
        "writebacks": [{ "name": "Out", "label": "Out", "sourceName": "Step", "targetObjectName": "Out", "fields": mapping }],
    });
    definition.to_string().into_bytes()
}
