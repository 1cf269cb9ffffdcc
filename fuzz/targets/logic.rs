//! The reader of filter logic.
#![no_main]

use dpe_bdt_fuzz::{converts, dpe};
use serde_json::json;

libfuzzer_sys::fuzz_target!(|logic: &str| {
    let criteria = [1, 2, 3]
        .map(|number| json!({ "sourceFieldName": "N", "operator": "LessThan", "sequence": number, "value": number }));
    converts(&dpe("filters", json!({ "filterCondition": logic, "criteria": criteria })));
});
