//! The readers of both formula languages.
#![no_main]

use dpe_bdt_fuzz::{converts, dpe};
use serde_json::json;

libfuzzer_sys::fuzz_target!(|formula: &str| {
    let field = json!({ "alias": "R", "dataType": "Text", "expression": formula });
    converts(&dpe("transforms", json!({ "transformationType": "Expression", "expressionFields": [field] })));
    let nodes = json!({
        "In": { "action": "load", "parameters": { "dataset": { "name": "In__dll" }, "fields": ["T__c", "N__c", "D__c"] } },
        "Step": { "action": "formula", "sources": ["In"], "parameters": { "fields": [{ "name": "R", "formulaExpression": formula }] } },
        "Out": { "action": "outputD360", "sources": ["Step"],
            "parameters": { "name": "Out__dll", "fieldsMappings": [{ "sourceField": "R", "targetField": "R__c" }] } },
    });
    converts(json!({ "nodes": nodes }).to_string().as_bytes());
});
