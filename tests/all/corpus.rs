//! Real definitions from public repositories. `DPE_BDT_CORPUS` names their folder, which has `dpe/`, `bdt/`,
//! `bdt-from-recipes/` and `projects/`. `DPE_BDT_CHECKER` names an independent checker of transforms, and `DPE_BDT_XSD`
//! an independent schema of DPE XML.

use crate::faults::assert_faults_are_found;
use crate::harness::*;
use dpe_bdt::{Agreement, Code, Level, Options, Target};
use rayon::prelude::*;
use std::path::{Path, PathBuf};

fn variable(name: &str) -> PathBuf {
    std::env::var_os(name).unwrap_or_else(|| panic!("set {name}")).into()
}

fn corpus(folder: &str) -> Vec<(String, String)> {
    let files = files_below(variable("DPE_BDT_CORPUS").join(folder));
    assert!(!files.is_empty());
    files.iter().map(|path| (path.to_string_lossy().into_owned(), read(path))).collect()
}

fn transforms() -> Vec<(String, String)> {
    [corpus("bdt"), corpus("bdt-from-recipes")].concat()
}

fn convertible(files: Vec<(String, String)>) -> Vec<(String, String)> {
    files.into_iter().filter(|(_, text)| try_convert(text, None, &Options::default()).is_ok()).collect()
}

fn is_org_export(name: &str) -> bool {
    name.ends_with("-meta.xml")
}

fn assert_valid_xml(files: &[PathBuf]) {
    for schema in [variable("DPE_BDT_XSD"), project("schemas/dpe.xsd")] {
        outside("xmllint", &["--noout", "--schema", schema.to_str().unwrap()], files);
    }
}

fn convert_folder(from: &Path, to: &Path, target: &str) -> Vec<PathBuf> {
    assert!(cli(project(""), &format!("convert {} -o {} --to {target}", word(from), word(to))).status < 2);
    files_below(to)
}

#[test]
#[ignore = "needs the corpus"]
fn org_exports_convert_and_come_back_byte_for_byte() {
    for (name, text) in corpus("dpe").iter().filter(|(name, _)| is_org_export(name)) {
        assert_eq!(cli(project(""), &format!("convert {}", word(name))).status, 0, "{name}");
        assert!(
            try_convert(text, Some(Target::Dpe), &Options::default()).unwrap() == text.replace("&#39;", "&apos;"),
            "{name}"
        );
    }
}

#[test]
#[ignore = "needs the corpus"]
fn refusals_name_a_construct_without_a_form() {
    for (name, text) in [corpus("dpe"), transforms()].concat() {
        let findings = dpe_bdt::convert(input(&text), None, &Options::default()).findings;
        for error in findings.iter().filter(|finding| finding.level == Level::Error) {
            assert!([Code::NoForm, Code::NotBatch].contains(&error.code), "{name}: {}", error.message);
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn results_pass_the_independent_checks() {
    let (root, out) = (variable("DPE_BDT_CORPUS"), tempfile::tempdir().unwrap());
    let built = convert_folder(&root.join("dpe"), &out.path().join("built"), "bdt");
    outside(variable("DPE_BDT_CHECKER"), &[], &built);
    outside(variable("DPE_BDT_CHECKER"), &[], &convert_folder(&root.join("dpe"), &out.path().join("api"), "bdt-api"));
    for (index, folder) in
        [out.path().join("built"), root.join("bdt"), root.join("bdt-from-recipes")].iter().enumerate()
    {
        assert_valid_xml(&convert_folder(folder, &out.path().join(index.to_string()), "dpe"));
    }
    built.iter().for_each(|path| assert_valid_json("bdt", &json(&read(path)), &path.to_string_lossy()));
}

#[test]
#[ignore = "needs the corpus"]
fn the_canvas_has_few_extra_boxes() {
    let (mut nodes, mut boxes) = (0, 0);
    for (_, text) in convertible(corpus("dpe")) {
        let definition = json(&try_convert(&text, Some(Target::DpeJson), &Options::default()).unwrap());
        let lists = definition["Metadata"]
            .as_object()
            .unwrap()
            .iter()
            .filter(|(key, _)| !["parameters", "atomicWritebacks"].contains(&key.as_str()));
        nodes += lists.filter_map(|(_, list)| list.as_array()).map(Vec::len).sum::<usize>();
        boxes += json(&convert(&text))["ui"]["nodes"].as_object().unwrap().len();
    }
    println!("{boxes} boxes for {nodes} nodes");
    assert!(boxes * 10 <= nodes * 14);
}

#[test]
#[ignore = "needs the corpus"]
fn round_trips_keep_the_meaning_and_settle() {
    convertible([corpus("dpe"), transforms()].concat())
        .par_iter()
        .for_each(|(name, text)| _ = assert_round_trips(text, &Options::default(), name));
}

#[test]
#[ignore = "needs the corpus"]
fn exported_transforms_pass_check_and_keep_their_graph() {
    let mut count = 0;
    for (name, text) in corpus("bdt").iter().filter(|(name, _)| !name.contains("synthetic") && !name.contains("spec")) {
        assert_eq!(errors(&dpe_bdt::check(input(text), &Options::default())), [""; 0], "{name}");
        let payload = text.split(['<', '>']).skip_while(|part| *part != "entityPayload").nth(1);
        // A GET response escapes its formulas, and a builder file must not.
        let unescaped = || text.replace("&quot;", "\\\"").replace("&#39;", "'").into();
        let original = json(&payload.map_or_else(unescaped, |payload| quick_xml::escape::unescape(payload).unwrap()));
        let original = [&original["definitions"][0], &original["definition"], &original]
            .into_iter()
            .find(|body| body["nodes"].is_object())
            .unwrap();
        let written = json(&try_convert(text, Some(Target::Bdt), &Options::default()).unwrap());
        for key in
            ["nodes", "ui"].into_iter().filter(|key| original[key].as_object().is_some_and(|part| !part.is_empty()))
        {
            assert!(written[key] == original[key], "{name}: {key}");
            count += 1;
        }
    }
    assert!(count >= 10);
}

#[test]
#[ignore = "needs the corpus"]
fn generated_rows_reach_every_output_and_agree() {
    let dpes = convertible(corpus("dpe"));
    let converted: Vec<_> = dpes.iter().map(|(name, text)| (format!("{name}, converted"), convert(text))).collect();
    [dpes, converted, convertible(transforms())].concat().par_iter().for_each(|(name, text)| {
        let verification = verification(text, None, &Options::default());
        for output in verification.outputs.iter().filter(|output| output.agreement != Agreement::Same) {
            assert!(
                output.reason.as_ref().unwrap().starts_with("it depends on the extension"),
                "{name}\n{verification}"
            );
        }
    });
}

#[test]
#[ignore = "needs the corpus"]
fn planted_faults_are_caught_and_placed() {
    let computable =
        convertible(corpus("dpe")).into_iter().map(|(_, text)| text).filter(|text| !text.contains("extensionName"));
    assert_faults_are_found(&computable.collect::<Vec<_>>(), 4);
}

#[test]
#[ignore = "needs the corpus"]
fn edits_come_back_into_the_base_and_touch_nothing_else() {
    let exports: Vec<_> = corpus("dpe").into_iter().filter(|(name, _)| is_org_export(name)).collect();
    exports.par_iter().for_each(|(name, text)| crate::base::assert_edits_come_back(text, name, 6));
}

#[test]
#[ignore = "needs the corpus"]
fn a_migration_gives_valid_transforms_and_companions() {
    let out = tempfile::tempdir().unwrap();
    assert_eq!(cli(out.path(), &format!("migrate {} -o .", word(variable("DPE_BDT_CORPUS").join("dpe")))).status, 1);
    let mut transforms = [files_below(out.path().join("transforms")), files_below(out.path().join("api"))].concat();
    transforms.retain(|path| !path.parent().unwrap().ends_with("objects"));
    outside(variable("DPE_BDT_CHECKER"), &[], &transforms);
    assert_valid_xml(&files_below(out.path().join("force-app")));
    assert_eq!(cli(out.path(), "check force-app --strict").status, 0);
    assert_valid_json("report", &json(&read(out.path().join("report.json"))), "report.json");
}

#[test]
#[ignore = "needs the corpus"]
fn real_data_streams_give_names_and_types() {
    let definition = |object: &str, field: &str| {
        let fields =
            serde_json::json!([{ "name": field, "alias": "Value" }, { "name": "Never_Streamed__c", "alias": "Other" }]);
        let mapping = serde_json::json!([{ "sourceFieldName": "Value", "targetFieldName": "Value" }]);
        serde_json::json!({ "status": "Inactive",
            "datasources": [{ "name": "In", "label": "In", "sourceName": object, "type": "StandardObject", "fields": fields }],
            "writebacks": [{ "name": "Out", "label": "Out", "sourceName": "In", "targetObjectName": "Result", "fields": mapping }] })
    };
    let (folder, projects) = (tempfile::tempdir().unwrap(), variable("DPE_BDT_CORPUS").join("projects"));
    for (object, field) in [("Web_Event__c", "Cart_Value__c"), ("Account", "AnnualRevenue")] {
        write(folder.path().join("In.json"), definition(object, field).to_string());
        let ran = cli(folder.path(), &format!("convert In.json --to bdt-api --project {}", word(&projects)));
        assert_eq!(json(&ran.stdout)["definition"]["outputDataObjects"][0]["fields"][0]["type"], "Number", "{object}");
        assert!(ran.stderr.contains("does not carry `Never_Streamed__c`"), "{}", ran.stderr);
    }
}
