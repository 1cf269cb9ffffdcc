//! `run` and `verify` on given rows.

use crate::harness::*;
use dpe_bdt::{Agreement, Input, Options};
use serde_json::json;

fn run(definition: &str, files: &[(&str, &str)]) -> Result<Vec<String>, Vec<String>> {
    let data: Vec<_> = files.iter().map(|(name, text)| Input::new(name, text.as_bytes())).collect();
    let outcome = dpe_bdt::run(input(definition), &data, &Options::default());
    let places =
        outcome.findings.iter().map(|one| format!("{}:{}:{}: {}", one.file, one.line, one.column, one.message));
    if outcome.has_errors() {
        Err(places.collect())
    } else {
        Ok(outcome.value.into_iter().map(|output| output.csv).collect())
    }
}

/// A DPE that reads `Order` and writes one formula.
fn formula(expression: &str, ty: &str) -> String {
    let fields = [("Name", "Text"), ("Amount", "Numeric"), ("Day", "Date"), ("IsOpen", "Boolean")]
        .map(|(name, ty)| json!({ "name": name, "dataType": ty }));
    let formulas = json!([{ "alias": "R", "dataType": ty, "expression": expression }]);
    json!({ "status": "Inactive",
        "datasources": [{ "name": "In", "label": "In", "sourceName": "Order", "type": "StandardObject", "fields": fields }],
        "transforms": [{ "name": "Step", "label": "Step", "sourceName": "In", "transformationType": "Expression", "expressionFields": formulas }],
        "writebacks": [{ "name": "Out", "label": "Out", "sourceName": "Step", "targetObjectName": "Out", "fields": [{ "sourceFieldName": "R" }] }] })
    .to_string()
}

const ORDERS: &str = "Name,Amount,Day,IsOpen\n\"Café, 1\",-2.50,2024-01-31,true\n";

/// What Salesforce's Help says that each function gives.
#[test]
fn dpe_functions_give_their_documented_values() {
    let cases = [
        ("CEILING(2.5)", "3"),
        ("CEILING({Amount})", "-3"),
        ("FLOOR(2.5)", "2"),
        ("FLOOR({Amount})", "-2"),
        ("ROUND({Amount}, 0)", "-3"),
        ("TRUNC(2.567, 2)", "2.56"),
        ("ABS({Amount})", "2.5"),
        ("MOD(7, 4)", "3"),
        ("POWER(2, 3) + SQRT(16) + LOG(2, 4) + EXP(0)", "15"),
        ("MAX(1, {Amount}) + MIN(1, 2)", "2"),
        ("7 / 2", "3.5"),
        ("SUBSTR({Name}, 1, 4)", "Café"),
        ("SUBSTITUTE({Name}, \"1\", \"one\")", "Café, one"),
        ("LENGTH({Name})", "7"),
        ("CONCAT(UPPER(\"a\"), LOWER(\"B\"), TRIM(\" c \"))", "Abc"),
        ("BEGINS({Name}, \"Ca\") && ENDS({Name}, \"1\") && CONTAINS({Name}, \"f\")", "true"),
        ("CONTAINS({Name}, \"CA\")", "false"),
        ("BLANKVALUE(\"\", \"none\")", "none"),
        ("CASE({Amount}, 1, \"one\", \"other\")", "other"),
        ("ADDMONTHS({Day}, 1)", "2024-02-29"),
        ("ADDDAYS({Day}, 30)", "2024-03-01"),
        ("DATEDIFF({Day}, DATEVALUE(\"2024-01-01\"))", "30"),
        ("WEEKDAY({Day}) * 100 + DAY({Day})", "431"),
        ("VALUE(\"12.5\") * 2", "25"),
    ];
    for (expression, expected) in cases {
        let dpe = formula(expression, "Text");
        let value = &rows(&run(&dpe, &[("Order.csv", ORDERS)]).unwrap()[0])[1][0];
        assert!(
            value == expected || value.parse::<f64>().is_ok_and(|number| Ok(number) == expected.parse()),
            "{expression} gave {value}"
        );
    }
}

#[test]
fn the_cut_end_of_a_quotient_never_decides_a_result() {
    let cases = [
        ("FLOOR(1200 * (1 / 12))", "100"),
        ("ROUND(1500.06 * (1 / 12), 2)", "125.01"),
        ("CEILING(300 * (2 / 3))", "200"),
        ("IF(300 * (1 / 3) - 100 >= 0, 1, 0)", "1"),
        ("FLOOR(1 / 3 + 1 / 3 + 1 / 3)", "1"),
        ("FLOOR(2 / (2 / 3))", "3"),
        ("FLOOR(365000000000 * (1 / 365))", "1000000000"),
        ("FLOOR(1 - 0.00000000000000000001)", "0"),
        ("FLOOR(1000000000000000000000 - 0.01)", "999999999999999999999"),
    ];
    for (expression, expected) in cases {
        let outputs = run(&formula(expression, "Text"), &[("Order.csv", ORDERS)]).unwrap();
        assert_eq!(rows(&outputs[0])[1][0], expected, "{expression}");
    }
}

#[test]
fn truncation_of_a_floating_point_number_tries_rounding_first() {
    let transform = convert(&formula("TRUNC(VALUE({Name}), 2)", "Numeric"));
    assert!(transform.contains("then round(double("), "{transform}");
    let orders = "Name,Amount,Day,IsOpen\n1.15,,,\n1.159,,,\n-1.151,,,\n-1.159,,,\n";
    let outputs = run(&transform, &[("Order.csv", orders)]).unwrap();
    let values: Vec<_> = rows(&outputs[0]).into_iter().skip(1).map(|row| row[0].clone()).collect();
    assert_eq!(values, ["1.15", "1.15", "-1.15", "-1.15"]);
}

#[test]
fn formulas_that_look_right_and_are_not_get_a_warning() {
    let cases = [("IF({Amount} != null, 1, 0)", "comparison with null"), ("NOW() + 0.5", "without its time")];
    for (expression, cause) in cases {
        let findings = dpe_bdt::convert(input(&formula(expression, "Text")), None, &Options::default()).findings;
        assert!(findings.iter().any(|finding| finding.message.contains(cause)), "{expression}");
    }
}

#[test]
fn another_staging_object_is_a_difference() {
    let dpe = read(example("Donor_Summary"));
    let mut transform = json(&convert(&dpe));
    transform["nodes"]["Update_Accounts"]["parameters"]["name"] = "Other__dll".into();
    let verification = verification(&dpe, Some(&transform.to_string()), &Options::default());
    assert_eq!(verification.agreement(), Agreement::Different);
}

#[test]
fn rows_are_read_as_they_are_exported_and_saved() {
    let dpe = formula("CONCAT({Name}, {Amount} * 2, {Day}, {IsOpen})", "Text");
    let forms = [
        ("order.CSV", "\u{feff}ISOPEN,name, Day ,Extra,Amount\r\nTRUE,\"Café, 1\",2024-01-31,x,-2.5\r\n,,,,\r\n\r\n"),
        (
            "Order_Home__dll.csv",
            "\"Name__c\",\"Amount__c\",\"Day__c\",\"IsOpen__c\"\n\"Café, 1\",\"-2.5\",\"2024-01-31T00:00:00.000+0000\",\"true\"",
        ),
        ("rows/Order.csv", "sep=;\nOrders of January;;;\n\nName;Amount;Day;IsOpen\nCafé, 1; -2.5 ;2024-01-31;1\n"),
        ("Order.csv", "Day; Name; Amount; IsOpen\n2024-01-31; Café, 1; -2.5; true\n"),
        ("Order.csv", "Name\tAmount\tDay\tIsOpen\nCafé, 1\t-25E-1\t2024-01-31\ttrue\n"),
    ];
    forms
        .iter()
        .for_each(|form| assert_eq!(run(&dpe, &[*form]).unwrap(), ["R\n\"Café, 1-52024-01-31true\"\n"], "{form:?}"));
}

#[test]
fn unreadable_rows_are_named_by_file_row_and_column() {
    let cases = [
        ("Name,Amount,Day\n", "Order.csv:1:1: the header has no column `IsOpen` or `IsOpen__c`"),
        ("Name,Amount,Day,IsOpen,Name__c\n", "Order.csv:1:5: two columns hold `Name`"),
        (
            "Name,Amount,Day,IsOpen\r\n\r\na,1,01/02/2024,true\r\n",
            "Order.csv:3:3: `01/02/2024` in the column `Day` is not a date",
        ),
        ("Name;Amount;Day;IsOpen\na;1,5;;\n", "Order.csv:2:2: `1,5` in the column `Amount` is not a number"),
        (
            "Name;Amount;Day;IsOpen\na;500;;\nb;12.000;;\n",
            "Order.csv:3:2: in a file with `;`, the dot of `12.000` in the column `Amount` can mark thousands or decimals",
        ),
        ("Name,Amount,Day,IsOpen\n\"a\n<<<<<<< HEAD\nb\",,,\n", "Order.csv:3:1: the file holds merge-conflict markers"),
        ("Name,Amount,Day,IsOpen\na,1,234,2024-01-01,true\n", "Order.csv:2:5: the row has 5 cells, and the header 4"),
        ("Amount,Day,IsOpen,Name\n1,,,\"a\n2,,,b\n", "Order.csv:2:4: a quote is not closed; the file may be cut short"),
    ];
    cases.iter().for_each(|(text, error)| {
        assert_eq!(run(&formula("1", "Text"), &[("Order.csv", text)]).unwrap_err(), [*error])
    });
}

#[test]
fn text_that_a_spreadsheet_would_run_stays_text() {
    let orders = "Name,Amount,Day,IsOpen\n=1+1,,,\n@a,,,\n-cmd,,,\n+1 (555) 010-0000,,,\n";
    assert_eq!(
        run(&formula("{Name}", "Text"), &[("Order.csv", orders)]).unwrap(),
        ["R\n'=1+1\n'@a\n'-cmd\n+1 (555) 010-0000\n"]
    );
}

#[test]
fn without_a_complete_parameter_row_every_output_is_empty() {
    let transform = convert(&read(project("golden/dpe-variables-unbound/input.xml")));
    let [gifts, donors, parameters] =
        ["Gift", "Donor", "input_Params"].map(|name| read(project(&format!("golden/data/{name}__dll.csv"))));
    let counts = |parameters: &str| {
        let outputs = run(
            &transform,
            &[("Gift__dll.csv", &gifts), ("Donor__dll.csv", &donors), ("input_Params__dll.csv", parameters)],
        );
        outputs.unwrap().iter().map(|csv| rows(csv).len() - 1).collect::<Vec<_>>()
    };
    assert_eq!(counts(&parameters), [6, 3]);
    for broken in
        [parameters.lines().next().unwrap(), &parameters.replace("current", "old"), &parameters.replace(",10,", ",,")]
    {
        assert_eq!(counts(broken), [0, 0], "{broken}");
    }
}

#[test]
fn verify_on_given_rows_finds_values_for_variables_and_never_calls_nothing_the_same() {
    let line = |extra: &str| {
        format!("verify {} --data examples/data --project examples {extra}", word(example("Rebate_Payouts")))
    };
    assert_eq!(cli(project(""), &line("")).status, 0);
    let ran = cli(project(""), &line("--var Period_Start=2030-01-01"));
    assert!(ran.status == 2 && ran.stdout.starts_with("not verified  Insert_Payouts"), "{}", ran.stdout);
}

#[test]
fn ties_and_generated_ids_raise_no_alarm_when_the_transform_is_rearranged() {
    let dpe = read(project("golden/dpe-windows/input.xml"))
        .replace("<name>Day</name>", "<name>Status</name>")
        .replace("LASTVALUE({Id})", "UUID()");
    let mut transform = json(&convert(&dpe));
    // The same rows in another order: two halves, appended.
    for (name, test) in [("High", "Amount__c >= 9"), ("Rest", "Amount__c < 9 or Amount__c is null")] {
        transform["nodes"][name] =
            json!({ "action": "sqlFilter", "sources": ["Gifts"], "parameters": { "sqlFilterExpression": test } });
    }
    transform["nodes"]["Both"] =
        json!({ "action": "appendV2", "sources": ["Rest", "High"], "parameters": { "fieldMappings": [] } });
    transform["nodes"]["In_Order_Place"]["sources"] = json!(["Both"]);
    let verification = verification(&dpe, Some(&transform.to_string()), &Options::default());
    assert_eq!(verification.agreement(), Agreement::Same, "{verification}");
}
