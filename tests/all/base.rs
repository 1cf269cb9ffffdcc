//! `convert --base`.

use crate::faults::plant;
use crate::harness::*;
use dpe_bdt::{Code, Level, Options, Target};
use serde_json::{Value, json};
use std::collections::BTreeMap;

fn rebase(edited: &str, base: &str, options: &Options) -> Result<String, Vec<dpe_bdt::Finding>> {
    let mut outcome = dpe_bdt::rebase(input(edited), input(base), None, options);
    outcome.findings.retain(|finding| finding.level == Level::Error);
    outcome.value.pop().map(|converted| converted.text).ok_or(outcome.findings)
}

/// The nodes, variables and settings that differ in more than which nodes they read.
fn touched(before: &str, after: &str) -> Vec<String> {
    let [before, after] = [before, after].map(|text| {
        let mut parts = BTreeMap::new();
        for (key, value) in json(&try_convert(text, Some(Target::DpeJson), &Options::default()).unwrap())["Metadata"]
            .as_object()
            .unwrap()
        {
            for item in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
                let lines = format!("{item:#}")
                    .lines()
                    .filter(|line| !line.to_lowercase().contains("sourcename\""))
                    .collect::<String>();
                let without_sources = item["sources"]
                    .as_array()
                    .into_iter()
                    .flatten()
                    .fold(lines, |lines, source| lines.replace(&source.to_string(), ""));
                parts.insert(item["name"].as_str().unwrap_or(key).to_owned(), without_sources);
            }
        }
        parts
    });
    let names: std::collections::BTreeSet<_> =
        before.keys().chain(after.keys()).filter(|name| before.get(*name) != after.get(*name)).cloned().collect();
    names.into_iter().collect()
}

/// Puts `node` between `reader` and its first source.
fn insert(document: &mut Value, reader: &str, mut node: Value) {
    node["sources"] = json!([std::mem::replace(&mut document["nodes"][reader]["sources"][0], json!("Added"))]);
    document["nodes"]["Added"] = node;
}

pub fn assert_edits_come_back(base: &str, context: &str, most: usize) {
    let (transform, options) = (convert(base), Options::default());
    assert!(
        rebase(&transform, base, &options).unwrap() == try_convert(base, Some(Target::Dpe), &options).unwrap(),
        "{context}"
    );
    let mut problems = Vec::new();
    for fault in
        plant(&transform, most).iter().filter(|fault| fault.kind != "wrong column" && !fault.node.ends_with("_Join"))
    {
        match rebase(&fault.text, base, &options) {
            Ok(result) => {
                let names = touched(base, &result);
                problems.extend(
                    names
                        .iter()
                        .any(|name| !name.starts_with(&fault.node))
                        .then(|| format!("{}: touches {names:?}", fault.description)),
                );
            }
            // The value of a variable was edited.
            Err(errors) if errors.iter().all(|error| error.help.contains("--var")) => {}
            Err(errors) => problems.push(format!("{}: {}", fault.description, errors[0].message)),
        }
    }
    // A custom node sees every field, so a new one changes what it is given.
    let document = json(&transform);
    let is_reader = |(id, node): &(&String, &Value)| {
        ["filter", "sqlFilter", "join"].contains(&node["action"].as_str().unwrap())
            && base.contains(&format!("<name>{id}<"))
    };
    for (reader, _) in document["nodes"]
        .as_object()
        .unwrap()
        .iter()
        .filter(is_reader)
        .take(if base.contains("<customNodes>") { 0 } else { most })
    {
        let mut edited = document.clone();
        let field = json!({ "name": "Extra", "formulaExpression": "1 + 1", "type": "NUMBER", "scale": 0 });
        insert(&mut edited, reader, json!({ "action": "formula", "parameters": { "fields": [field] } }));
        match rebase(&edited.to_string(), base, &options) {
            // An append that the new field gets to must allow for it.
            Ok(result) => problems.extend(
                Some(touched(base, &result.replace("<isDisjointedSchema>true", "<isDisjointedSchema>false")))
                    .filter(|names| {
                        !names.contains(&"Added".to_owned()) || names.len() > 1 && !base.contains("<appends>")
                    })
                    .map(|names| format!("before {reader}: touches {names:?}")),
            ),
            Err(errors) => problems.push(format!("before {reader}: {}", errors[0].message)),
        }
    }
    assert!(problems.is_empty(), "{context}:\n{}", problems.join("\n"));
}

#[test]
fn edits_come_back_and_touch_nothing_else() {
    let cases =
        ["filters", "joins", "aggregates", "windows", "crm-sources", "functions-logic", "append-slice", "staging"];
    let paths = cases
        .iter()
        .map(|case| project(&format!("golden/dpe-{case}/input.xml")))
        .chain(EXAMPLES[..2].iter().map(|name| example(name)));
    paths.for_each(|path| assert_edits_come_back(&read(&path), &path.to_string_lossy(), 8));
}

#[test]
fn an_added_filter_uses_the_aliases_of_the_base() {
    let base = read(example("Donor_Summary"));
    let mut edited = json(&convert(&base));
    insert(
        &mut edited,
        "Gifts_With_Donor",
        json!({ "action": "sqlFilter", "parameters": { "sqlFilterExpression": "CurrentAmount__c < 5000" } }),
    );
    let result = rebase(&edited.to_string(), &base, &Options::default()).unwrap();
    assert_eq!(touched(&base, &result), ["Added"]);
    let criterion = "<operator>LessThan</operator><sequence>1</sequence><sourceFieldName>Amount</sourceFieldName><value>5000</value>";
    assert!(
        result.split_whitespace().collect::<String>().contains(criterion)
            && result.contains("<primarySourceName>Added<"),
        "{result}"
    );
}

#[test]
fn a_new_field_gets_its_crm_name_at_both_ends() {
    let base = read(project("golden/dpe-crm-sources/input.xml"));
    let mut edited = json(&convert(&base));
    let nodes = &mut edited["nodes"];
    nodes["Accounts"]["parameters"]["fields"].as_array_mut().unwrap().push(json!("Rating_c__c"));
    nodes["Accounts_Owner"]["parameters"]["fields"].as_array_mut().unwrap().push(json!("Email__c"));
    let mappings = [("Rating_c__c", "Rating__c"), ("Owner.Email__c", "Email__c")]
        .map(|(from, to)| json!({ "sourceField": from, "targetField": to }));
    nodes["Write_Dataset"]["parameters"]["fieldsMappings"].as_array_mut().unwrap().extend(mappings);
    let result = rebase(&edited.to_string(), &base, &Options::default()).unwrap();
    assert_eq!(touched(&base, &result), ["Accounts", "With_Goals", "Write_Dataset"]);
    assert!(
        ["<name>Rating__c<", "<name>Owner.Email<", "<targetFieldName>Rating<"].iter().all(|part| result.contains(part)),
        "{result}"
    );
}

#[test]
fn a_variable_is_never_frozen_and_keeps_its_default() {
    let (base, mut options) = (read(example("Rebate_Payouts")), Options::default());
    options.variables.push(("Period_Start".into(), "2025-01-01".into()));
    let edited = try_convert(&base, None, &options)
        .unwrap()
        .replace("GREATER_OR_EQUAL", "GREATER_THAN")
        .replace("\"25\"", "\"40\"");
    let refusals = rebase(&edited, &base, &options).unwrap_err();
    assert_eq!((refusals.len(), refusals[0].code), (1, Code::NotCarriedBack));
    assert!(refusals[0].help.ends_with("--var 'Minimum_Payout=40'"), "{}", refusals[0].help);
    options.variables.push(("Minimum_Payout".into(), "40".into()));
    let expected =
        base.replace("GreaterThanOrEquals", "GreaterThan").replacen("GreaterThan<", "GreaterThanOrEquals<", 1);
    assert_eq!(rebase(&edited, &base, &options).unwrap(), expected);
}

#[test]
fn an_edited_dynamic_filter_asks_for_its_value() {
    let (base, options) = (read(project("golden/dpe-variables-bound/input.xml")), &mut Options::default());
    let edited = convert(&base).replace("\"GREATER_THAN\"", "\"LESS_THAN\"");
    let help = rebase(&edited, &base, options).unwrap_err().remove(0).help;
    options.variables.push(("Extra".into(), help.split_once("'Extra=").unwrap().1.trim_end_matches('\'').into()));
    assert_eq!(rebase(&edited, &base, options).unwrap(), base);
}
