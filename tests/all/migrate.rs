//! `migrate`: the bundle, its script and its report.

use crate::harness::*;
use serde_json::Value;
use std::path::Path;
use std::process::Command;
use tempfile::{TempDir, tempdir};

const HOSTILE: &str = "=1+1 \"q\" 'a' </script><img src=x onerror=document.title='run'> $(touch run) `touch run`";

/// A folder with the examples in `in`, and their bundle in `out`.
fn migrated(edit: impl Fn(&Path)) -> (TempDir, Ran) {
    let (folder, from) = (tempdir().unwrap(), project("examples/force-app"));
    files_below(&from)
        .iter()
        .for_each(|path| write(folder.path().join("in").join(path.strip_prefix(&from).unwrap()), read(path)));
    edit(&folder.path().join("in"));
    let ran = cli(&folder, "migrate in -o out");
    (folder, ran)
}

fn add_hostile(folder: &Path) {
    let text = quick_xml::escape::escape(HOSTILE);
    let dpe = read(example("Donor_Summary"))
        .replace("Donor Summary", &text)
        .replace("Paid Gifts", &text)
        .replace("Paid,Partially Refunded", &text);
    write(
        folder.join("x$(touch run)'.xml"),
        dpe.replace("<name>Status<", &format!("<name>{}<", text.replace('.', ""))),
    );
}

fn definitions(folder: &TempDir) -> Vec<Value> {
    let report = json(&read(folder.path().join("out/report.json")));
    assert_valid_json("report", &report, "report.json");
    report["definitions"].as_array().unwrap().clone()
}

#[test]
fn each_transform_and_then_its_companion_give_the_rows_of_the_original() {
    let (folder, _) = migrated(|_| {});
    let run = |file: &str, data: &str, out: &str, extra: &str| {
        let values = "--var Period_Start=2025-01-01 --var Period_End=2025-03-31 --project in";
        let ran = cli(&folder, &format!("run {file} --data {data} -o {out} {values} {extra}"));
        assert_eq!(ran.status, 0, "{}", ran.stderr);
        let result = files_below(folder.path().join(out)).remove(0);
        (read(&result), result)
    };
    let data = word(project("examples/data"));
    for name in EXAMPLES {
        let (transform, companion) = (
            format!("out/transforms/{name}.json"),
            format!(
                "out/force-app/main/default/batchCalcJobDefinitions/{name}_Writeback.batchCalcJobDefinition-meta.xml"
            ),
        );
        let (original, _) = run(&word(example(name)), &data, &format!("{name}/original"), "--now 2025-12-31T09:00:00Z");
        let (staged, path) = run(&transform, &data, &format!("{name}/staged"), "--now 2025-12-31T09:00:00Z");
        assert!(rows(&original).len() > 2);
        if !folder.path().join(&companion).exists() {
            let written: Vec<_> = rows(&staged).iter().map(|row| row[..row.len() - 1].to_vec()).collect();
            assert_eq!(written[1..], rows(&original)[1..]);
            continue;
        }
        // An overwrite can leave the rows of an earlier run.
        let (earlier, _) = run(&transform, &data, &format!("{name}/earlier"), "--now 2025-12-30T09:00:00Z");
        write(path, earlier + staged.split_once('\n').unwrap().1);
        assert_eq!(
            run(
                &companion,
                &format!("{name}/staged"),
                &format!("{name}/written"),
                "--var Staged_Since=2025-12-31T08:59:00Z"
            )
            .0,
            original
        );
    }
}

#[test]
fn a_companion_keeps_the_settings_of_its_writebacks() {
    let (folder, _) =
        migrated(|folder| write(folder.join("Staging.xml"), read(project("golden/dpe-staging/input.xml"))));
    let path = "out/force-app/main/default/batchCalcJobDefinitions/Staging_Writeback.batchCalcJobDefinition-meta.xml";
    let [companion, original] = [path, "in/Staging.xml"]
        .map(|file| json(&cli(&folder, &format!("convert {file} --to dpe-json")).stdout)["Metadata"].take());
    assert_eq!(
        (&companion["atomicWritebacks"], &companion["status"]),
        (&original["atomicWritebacks"], &"Inactive".into())
    );
    assert_eq!(companion["writebacks"].as_array().unwrap().len(), 5);
    for mut writeback in companion["writebacks"].as_array().unwrap().clone() {
        let own =
            original["writebacks"].as_array().unwrap().iter().find(|own| own["name"] == writeback["name"]).unwrap();
        writeback["sourceName"] = own["sourceName"].clone();
        assert_eq!(&writeback, own);
    }
}

#[test]
fn definitions_are_checked_against_each_other() {
    let (folder, ran) = migrated(|folder| {
        write(folder.join("Copy.xml"), read(example("Donor_Summary")));
        write(folder.join("Cut.batchCalcJobDefinition"), "<BatchCalcJobDefinition>");
        write(folder.join("Rival.xml"), read(example("Account_Hierarchy_Revenue")).replace(">Sum<", ">Count<"));
        ["a", "b"].iter().for_each(|name| {
            write(
                folder.join(name).join("Twin.xml"),
                read(project("golden/dpe-model-objects/input.xml")).replace("Contact", name),
            )
        });
    });
    let summary = definitions(&folder).into_iter().map(|one| {
        let codes = one["findings"].as_array().unwrap().iter().map(|finding| finding["code"].as_str().unwrap());
        let codes: Vec<_> = codes.filter(|code| !code.starts_with("W040") && !code.starts_with("W041")).collect();
        format!("{} {} {}", one["name"].as_str().unwrap(), one["verdict"].as_str().unwrap(), codes.join(" "))
    });
    let expected = [
        "Copy ready N0423",
        "Cut blocked E0102",
        "Rival blocked E0312",
        "Twin blocked E0312",
        "Twin blocked E0312",
        "Account_Hierarchy_Revenue blocked E0312",
        "Donor_Summary ready N0423",
        "Rebate_Payouts review W0422",
    ];
    assert_eq!((ran.status, summary.collect::<Vec<_>>()), (1, expected.map(str::to_owned).into()));
    assert_eq!(files_below(folder.path().join("out/transforms")).len(), 3);
}

#[test]
fn a_setting_that_matches_nothing_is_reported() {
    let settings = "variables = { MinimumPayout = 5, period_end = 2025-01-01 }
        definitions = { Rebate_Payout = {}, Donor_Summary = {} }
        objects = { Purchase = {}, Account = {} }";
    let (_, ran) = migrated(|input| write(input.with_file_name("dpe-bdt.toml"), settings));
    let named: Vec<_> =
        ran.stderr.split("a setting names the ").skip(1).filter_map(|rest| rest.split('`').nth(1)).collect();
    assert_eq!(named, ["Rebate_Payout", "MinimumPayout", "Purchase"], "{}", ran.stderr);
    assert!(ran.stderr.contains("did you mean `Rebate_Payouts`?"));
}

#[test]
fn a_reader_runs_after_its_writer() {
    let (folder, _) = migrated(|_| {});
    assert_eq!(
        json(&read(folder.path().join("out/report.json")))["run_order"],
        serde_json::json!(["Donor_Summary", "Account_Hierarchy_Revenue", "Rebate_Payouts"])
    );
}

#[test]
fn a_second_run_repeats_itself_and_spares_what_is_not_its_own() {
    let (folder, _) = migrated(|_| {});
    let out = folder.path().join("out");
    let snapshot = || files_below(&out).into_iter().map(|path| (read(&path), path)).collect::<Vec<_>>();
    write(out.join("transforms/Mine.json"), "mine");
    let first = snapshot();
    assert!(cli(&folder, "migrate in -o out").status == 0 && snapshot() == first);
    std::fs::remove_file(
        folder.path().join("in/main/default/batchCalcJobDefinitions/Rebate_Payouts.batchCalcJobDefinition-meta.xml"),
    )
    .unwrap();
    write(out.join("runbook.md"), "edited");
    let (before, ran) = (snapshot(), cli(&folder, "migrate in -o out"));
    assert!(ran.status == 2 && ran.stderr.contains("runbook.md` was edited") && snapshot() == before, "{}", ran.stderr);
    std::fs::remove_file(out.join("runbook.md")).unwrap();
    assert_eq!(cli(&folder, "migrate in -o out").status, 0);
    assert!(!out.join("transforms/Rebate_Payouts.json").exists() && out.join("transforms/Mine.json").exists());
}

#[test]
fn the_starter_settings_work_once_uncommented_and_names_stay_text() {
    let (folder, _) = migrated(add_hostile);
    let settings = read(folder.path().join("out/dpe-bdt.toml")).replace("\"\"", "\"2025-01-01\"");
    let uncommented: Vec<_> = settings
        .lines()
        .map(|line| line.strip_prefix("# ").filter(|rest| rest.contains(" = ")).unwrap_or(line))
        .collect();
    write(folder.path().join("out/dpe-bdt.toml"), uncommented.join("\n"));
    assert_eq!(cli(&folder, "migrate in -o out --config out/dpe-bdt.toml").status, 0);
    assert!(!folder.path().join("out/api/objects/Rebate_Payouts_Params__dll.json").exists());
    assert!(rows(&read(folder.path().join("out/ingest.csv"))).iter().any(|row| row[1].starts_with("'=1+1")));
    assert_eq!(
        read(folder.path().join("out/queries/GiftTransaction.soql")),
        "SELECT Id, CurrentAmount, DonorId, RefundedAmount, Status, TransactionDate FROM GiftTransaction\n"
    );
}

#[test]
#[ignore = "needs bash and shellcheck"]
fn the_script_deploys_in_order_stops_at_an_invalid_transform_and_can_be_run_again() {
    let (folder, _) = migrated(add_hostile);
    outside("shellcheck", &[], &[folder.path().join("out/deploy.sh"), project("tests/stand-in/sf")]);
    let deploy = |arguments: &str, invalid: &str| {
        write(folder.path().join("calls"), "");
        let path = format!("{}:{}", project("tests/stand-in").display(), std::env::var("PATH").unwrap());
        let mut command = Command::new(folder.path().join("out/deploy.sh"));
        let ran = execute(
            command
                .args(arguments.split_whitespace())
                .env("PATH", path)
                .env("ORG_FOLDER", folder.path())
                .env("INVALID", invalid),
            b"",
        );
        let mut calls: Vec<_> = read(folder.path().join("calls"))
            .lines()
            .filter(|call| !call.starts_with("GET"))
            .map(str::to_owned)
            .collect();
        let count = calls.len();
        calls.dedup();
        (ran.status, count, calls.join(", "))
    };
    assert_eq!(deploy("--target-org Test", ""), (0, 0, String::new()));
    assert_eq!(deploy("--execute", "").0, 2);
    assert_eq!(
        deploy("-o Test --execute", "Rebate_Payouts"),
        (1, 9, "POST data-lake-objects, POST data-transforms-validation".into())
    );
    assert_eq!(
        deploy("-o Test --execute", ""),
        (0, 9, "POST data-transforms-validation, POST data-transforms, project deploy start".into())
    );
    assert_eq!(deploy("-o Test --execute", ""), (0, 1, "project deploy start".into()));
    assert!(!folder.path().join("out/run").exists());
}

#[test]
#[ignore = "needs chromium"]
fn the_report_works_in_a_browser() {
    let (folder, _) = migrated(add_hostile);
    let (page, visit) = (folder.path().join("out/report.html"), read(project("tests/stand-in/visitor.js")));
    write(&page, read(&page).replace("</body>", &format!("<script>{visit}</script></body>")));
    let mut browser = Command::new("chromium");
    browser.args("--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync".split(' '));
    // Chromium's sandbox does not start for root.
    browser.args((execute(Command::new("id").arg("-u"), b"").stdout.trim() == "0").then_some("--no-sandbox"));
    browser
        .arg(format!("--user-data-dir={}", folder.path().join("profile").display()))
        .args(["--window-size=1400,1000", "--dump-dom"]);
    let dom = execute(browser.arg(format!("file://{}", page.display())), b"").stdout;
    let seen = dom.split_once("<output>").and_then(|(_, rest)| rest.split_once("</output>")).expect(&dom).0;
    let expected = serde_json::json!({
        "firstByVerdict": "Account_Hierarchy_Revenue", "firstByNameDescending": "x$(touch run)'", "filtered": ["Rebate_Payouts"], "ready": 2,
        "lit": [1, 2], "formulas": [true, true], "findings": 2, "zooms": true, "pans": true,
        "heading": format!("{HOSTILE} ready"), "images": 0, "title": "DPE migration report",
    });
    assert_eq!(json(&quick_xml::escape::unescape(seen).unwrap()), expected);
}
