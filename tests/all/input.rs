//! Files as people save them, damaged files, and files past the limits.

use crate::harness::*;
use dpe_bdt::{Code, Input, Options, Target, check};
use serde_json::{Value, json};

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn ordinary_forms_give_the_clean_result() {
    let xml = read(example("Donor_Summary")).replace("Major", "Majeur é");
    let prefixed =
        xml.replace('<', "<sf:").replace("<sf:/", "</sf:").replace("<sf:?", "<?").replace("xmlns=", "xmlns:sf=");
    let mut forms = vec![
        (xml.clone(), prefixed.into_bytes()),
        (xml.clone(), xml.replace("<label>", "<!-- a note --><Label>").replace("</label>", "</Label>").into()),
    ];
    for clean in [xml.clone(), try_convert(&xml, Some(Target::DpeJson), &Options::default()).unwrap(), convert(&xml)] {
        let one_line: String = clean.lines().map(str::trim).collect();
        let saved = [
            format!("\u{feff}{clean}").into(),
            clean.replace('\n', "\r\n").into(),
            utf16(&clean),
            one_line.into(),
            format!("\n\n{clean}\n\n").into(),
        ];
        forms.extend(saved.map(|bytes| (clean.clone(), bytes)));
    }
    for (index, (clean, bytes)) in forms.iter().enumerate() {
        assert!(
            dpe_bdt::convert(Input::new("input", bytes), None, &Options::default()).value[0].text == convert(clean),
            "form {index}"
        );
    }
}

#[test]
fn the_letter_case_of_generated_fields_does_not_matter() {
    let (dpe, options) = (read(example("Rebate_Payouts")), Options::default());
    let clean = convert(&dpe);
    let lowered = ["Params_Key__c", "Staging_Key__c", "Staged_At__c"].iter().fold(clean.clone(), |text, name| {
        assert!(text.contains(name), "{name}");
        text.replace(name, &name.to_lowercase())
    });
    assert!(changes(&dpe, &lowered, &options).is_empty());
    assert_eq!(verification(&dpe, Some(&lowered), &options).agreement(), dpe_bdt::Agreement::Same);
    let [a, b] =
        [&clean, &lowered].map(|bdt| dpe_bdt::rebase(input(bdt), input(&dpe), None, &options).value.remove(0).text);
    assert!(a == b);
}

#[test]
fn a_damaged_file_gets_one_error_that_names_the_cause() {
    let (xml, bdt) = (read(example("Donor_Summary")), convert(&read(example("Donor_Summary"))));
    let cases: [(Vec<u8>, &str); 12] = [
        (b"PK\x03\x04\0\0".into(), "binary"),
        (b"<BatchCalcJobDefinition><label>caf\xe9</label></BatchCalcJobDefinition>".into(), "not UTF-8"),
        (bdt[..700].into(), "cut short"),
        (xml.repeat(2).into(), "second root"),
        (bdt.repeat(2).into(), "second root"),
        (bdt.replacen("\"sources\"", "\"action\": \"load\", \"sources\"", 1).into(), "`action` is given twice"),
        (xml.replacen("<type>", "<type>Outer</type><type>", 1).into(), "`type` is given twice"),
        (xml.replacen("    <joins>", "<<<<<<< HEAD\n    <joins>", 1).into(), "merge-conflict"),
        (xml.replacen("Major", "<![CDATA[\n<<<<<<< HEAD\n]]>", 1).into(), "merge-conflict"),
        (format!("// a note\n{bdt}").into(), "a comment"),
        (xml.replacen("<Batch", "<!DOCTYPE x [<!ENTITY a \"b\">]><Batch", 1).into(), "DTD"),
        (xml.replacen("Major", "&big;", 1).into(), "unknown entity"),
    ];
    for (bytes, cause) in cases {
        let errors = errors(&check(Input::new("input", &bytes), &Options::default()));
        assert!(
            errors.last().is_some_and(|error| error.contains(cause))
                && errors.len() <= 1 + usize::from(cause.contains("`type`")),
            "{cause}: {errors:?}"
        );
    }
}

#[test]
fn a_connection_that_no_name_can_hold_is_refused() {
    for (alias, is_valid) in [("Prod_2", true), ("", false), ("Ｐrod", false)] {
        let settings = dpe_bdt::Settings::parse(input(&format!("data-cloud.connection = '{alias}'")));
        assert_eq!(settings.is_ok(), is_valid, "{alias}");
    }
}

#[test]
fn no_prefix_of_a_file_converts() {
    let xml = read(example("Donor_Summary"));
    for text in [&xml, &convert(&xml)] {
        for end in (0..text.trim_end().len()).step_by(37) {
            assert_eq!(try_convert(&text[..end], None, &Options::default()).unwrap_err().len(), 1, "{end}");
        }
    }
}

fn with_formula(formula: &str) -> String {
    read(example("Donor_Summary")).replace("{Total_Given} / {Gift_Count}", formula)
}

fn chain(length: usize) -> String {
    let mut nodes =
        json!({ "N0": { "action": "load", "parameters": { "dataset": { "name": "In__dll" }, "fields": ["A__c"] } } });
    for index in 1..=length {
        let (action, parameters) = match index == length {
            true => (
                "outputD360",
                json!({ "name": "Out__dll", "fieldsMappings": [{ "sourceField": "A__c", "targetField": "A__c" }] }),
            ),
            false => ("sqlFilter", json!({ "sqlFilterExpression": "A__c > 0" })),
        };
        nodes[format!("N{index}")] =
            json!({ "action": action, "sources": [format!("N{}", index - 1)], "parameters": parameters });
    }
    json!({ "nodes": nodes }).to_string()
}

/// A chain of filters that each read a variable of their own.
fn with_variables(count: usize) -> String {
    let variables = (1..=count).map(|at| json!({ "name": format!("V{at}"), "label": "V", "dataType": "Text" }));
    let filters = (1..=count).map(|at| {
        let criteria = json!([{ "sourceFieldName": "Id", "operator": "Equals", "inputVariable": format!("V{at}"), "sequence": 1 }]);
        json!({ "name": format!("N{at}"), "label": "N", "sourceName": format!("N{}", at - 1), "criteria": criteria })
    });
    json!({ "status": "Inactive", "parameters": Value::from_iter(variables), "filters": Value::from_iter(filters),
        "datasources": [{ "name": "N0", "label": "N", "sourceName": "Order", "type": "StandardObject", "fields": [{ "name": "Id" }] }],
        "writebacks": [{ "name": "Out", "label": "Out", "sourceName": format!("N{count}"), "targetObjectName": "Out", "fields": [{ "sourceFieldName": "Id" }] }] })
    .to_string()
}

/// Each is past a limit.
fn excesses() -> Vec<String> {
    let nested = |open: &str, close: &str| with_formula(&format!("{}1{}", open.repeat(10_000), close.repeat(10_000)));
    let mut rewritten: Value = json(&chain(2));
    rewritten["nodes"]["N1"]["parameters"]["sqlFilterExpression"] =
        format!("{}A__c{} > 0", "sign(".repeat(60), ")".repeat(60)).into();
    let logic =
        read(example("Donor_Summary")).replace("1 AND 2", &format!("{}1{}", "(".repeat(10_000), ")".repeat(10_000)));
    let deep = ["<a>", "[", "{\"a\":"].map(|open| open.repeat(1_000_000));
    let formulas =
        [nested("(", ")"), nested("ABS(", ")"), nested("-", ""), nested("1 + ", ""), rewritten.to_string(), logic];
    formulas
        .into_iter()
        .chain(deep)
        .chain([chain(50_001), with_variables(1_500), format!("<a>{}", " ".repeat(Input::MAX_BYTES))])
        .collect()
}

#[test]
fn past_a_limit_a_file_is_refused_on_an_ordinary_stack() {
    for (index, text) in excesses().iter().enumerate() {
        let findings = dpe_bdt::convert(input(text), None, &Options::default()).findings;
        assert!(findings.iter().any(|finding| finding.code == Code::Limit), "{index}: {:?}", errors(&findings));
    }
}

/// Runs the command line on `text`, with 400 MB of memory and 10 seconds of processor time.
#[cfg(target_os = "linux")]
fn capped(command: &str, text: &str) -> Ran {
    let script = format!("ulimit -v 400000; ulimit -t 10; exec \"$0\" {command} - --name Input");
    execute(std::process::Command::new("sh").args(["-c", &script, BINARY]), text.as_bytes())
}

#[test]
#[cfg(target_os = "linux")]
fn verify_needs_no_memory_for_nodes_times_fields() {
    const COUNT: usize = 4_000;
    let mut transform = json(&chain(COUNT + 1));
    let (nodes, mut mappings) = (&mut transform["nodes"], Vec::new());
    for index in 1..=COUNT {
        let (node, name) = (&mut nodes[format!("N{index}")], format!("F{index}__c"));
        node["action"] = "formula".into();
        let field = json!({ "name": name, "type": "NUMBER", "formulaExpression": "A__c * 2" });
        node["parameters"] = json!({ "expressionType": "SQL", "fields": [field] });
        mappings.push(json!({ "sourceField": name, "targetField": name }));
    }
    nodes[format!("N{}", COUNT + 1)]["parameters"]["fieldsMappings"] = mappings.into();
    let ran = capped("verify", &transform.to_string());
    assert_eq!(ran.status, 0, "{}", ran.stderr);
}

#[test]
#[cfg(target_os = "linux")]
fn refusals_stay_under_a_cap_on_memory_and_time() {
    let laughs = (1..10).fold("<!DOCTYPE x [<!ENTITY e0 \"ha\">".to_owned(), |dtd, at| {
        format!("{dtd}<!ENTITY e{at} \"{}\">", format!("&e{};", at - 1).repeat(10))
    });
    for (index, text) in excesses().into_iter().chain([laughs + "]><x>&e9;</x>"]).enumerate() {
        let ran = capped("convert", &text);
        assert!(
            ran.status == 1 && (ran.stderr.contains("E0103") || ran.stderr.contains("a DTD")),
            "{index}: {}",
            ran.stderr
        );
    }
}

#[test]
fn just_below_the_limits_every_command_works() {
    for text in [chain(5_000), with_formula(&format!("{}{{Total_Given}}{}", "ABS(".repeat(195), ")".repeat(195)))] {
        assert!(changes(&text, &convert(&text), &Options::default()).is_empty());
        assert_eq!(verification(&text, None, &Options::default()).agreement(), dpe_bdt::Agreement::Same);
    }
}
