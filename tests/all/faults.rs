//! Plants single faults in converted transforms, which `verify` must catch and `diff` must place.

use crate::harness::*;
use dpe_bdt::{Agreement, Options};
use rayon::prelude::*;
use serde_json::{Value, json};
use std::collections::BTreeMap;

pub struct Fault {
    pub kind: &'static str,
    /// The box on the canvas that holds it.
    pub node: String,
    pub description: String,
    pub text: String,
}

const SWAPS: &[(&str, &str, &str)] = &[
    ("join type", "INNER", "LEFT_OUTER"),
    ("join type", "LEFT_OUTER", "INNER"),
    ("join type", "RIGHT_OUTER", "OUTER"),
    ("join type", "OUTER", "LEFT_OUTER"),
    ("join type", "LOOKUP", "LEFT_OUTER"),
    ("aggregate function", "SUM", "MAX"),
    ("aggregate function", "MAX", "MIN"),
    ("aggregate function", "MIN", "MAX"),
    ("aggregate function", "COUNT", "UNIQUE"),
    ("aggregate function", "UNIQUE", "COUNT"),
    ("aggregate function", "AVG", "SUM"),
    ("operator", "GREATER_THAN", "GREATER_OR_EQUAL"),
    ("operator", "GREATER_OR_EQUAL", "GREATER_THAN"),
    ("operator", "LESS_THAN", "LESS_OR_EQUAL"),
    ("operator", "EQUAL", "NOT"),
    ("operator", "IS_NULL", "IS_NOT_NULL"),
    ("operator", "IS_NOT_NULL", "IS_NULL"),
];
const OPERATORS: &[(&str, &str)] = &[
    ("+", "-"),
    ("-", "+"),
    ("*", "/"),
    ("/", "*"),
    (">", ">="),
    (">=", ">"),
    ("<", "<="),
    ("<=", "<"),
    ("=", "!="),
    ("!=", "="),
    ("and", "or"),
    ("or", "and"),
];

/// Quoted parts, words, and single marks. Joined, they are the formula.
fn tokens(sql: &str) -> Vec<String> {
    let mut tokens: Vec<String> = Vec::new();
    let class = |c: char| if c.is_alphanumeric() || "_.".contains(c) { 1 } else { 2 * u8::from("<>=!".contains(c)) };
    for character in sql.chars() {
        let is_open = |token: &str| {
            token.starts_with(['"', '\''])
                && (token.len() == 1 || !token.ends_with(&token[..1]) || token.ends_with("\\'"))
        };
        match tokens.last_mut() {
            Some(last)
                if is_open(last) || class(character) > 0 && last.starts_with(|c| class(c) == class(character)) =>
            {
                last.push(character)
            }
            _ => tokens.push(character.into()),
        }
    }
    tokens
}

fn other_constant(value: &str) -> Option<String> {
    match value.parse::<f64>() {
        Ok(number) => Some((number + 1.0).to_string()),
        Err(_) => (!value.starts_with("20")).then(|| format!("x{value}")),
    }
}

fn formula_faults(sql: &str, columns: &[String]) -> Vec<(&'static str, String)> {
    let (tokens, mut faults) = (tokens(sql), Vec::new());
    let with = |changes: &[(usize, &str)]| {
        tokens
            .iter()
            .enumerate()
            .map(|(at, token)| changes.iter().find(|change| change.0 == at).map_or(token.as_str(), |change| change.1))
            .collect()
    };
    let is_atom = |token: &str| token.starts_with(|c: char| c == '"' || c == '\'' || c.is_ascii_digit());
    for (at, token) in tokens.iter().enumerate() {
        let after = |count: usize| tokens.get(at + count).map_or("", String::as_str);
        faults.extend(
            OPERATORS
                .iter()
                .filter(|(old, _)| old == token && after(1) == " ")
                .map(|(_, new)| ("operator", with(&[(at, new)]))),
        );
        match token.chars().next() {
            Some('\'') => {
                faults.extend(other_constant(&token[1..]).map(|text| ("constant", with(&[(at, &format!("'{text}"))]))))
            }
            Some('0'..='9') => faults.extend(other_constant(token).map(|number| ("constant", with(&[(at, &number)])))),
            Some('"') => faults.extend(
                neighbour(token.trim_matches('"'), columns)
                    .map(|name| ("wrong column", with(&[(at, &format!("\"{name}\""))]))),
            ),
            _ => {}
        }
        let second = if after(1) == "," { 3 } else { 4 };
        if is_atom(token)
            && (after(1) == "," || ["-", "/", "<", ">", "<=", ">="].contains(&after(2)))
            && is_atom(after(second))
        {
            faults.push(("swapped arguments", with(&[(at, after(second)), (at + second, token)])));
        }
    }
    faults
}

/// Another column that the node may well have. A fault that names one which it lacks fails `check`, and is left out.
fn neighbour<'c>(name: &str, columns: &'c [String]) -> Option<&'c String> {
    let at = columns.iter().position(|column| column == name)?;
    columns.get(at + 1).or(columns.get(at.checked_sub(1)?))
}

/// Each fault below `value`: its kind, a JSON pointer, and what to put there.
fn collect(value: &Value, pointer: String, columns: &[String], faults: &mut Vec<(&'static str, String, Value)>) {
    let key = pointer.rsplit('/').find(|key| key.parse::<usize>().is_err()).unwrap_or_default();
    let mut add = |kind, new: Value| faults.push((kind, pointer.clone(), new));
    match (key, value) {
        ("formulaExpression" | "sqlFilterExpression", Value::String(sql)) => {
            formula_faults(sql, columns).into_iter().for_each(|(kind, sql)| add(kind, json!(sql)));
            sql.rsplit_once(" and ")
                .filter(|_| key.starts_with("sql"))
                .into_iter()
                .for_each(|(kept, _)| add("dropped criterion", json!(kept)));
        }
        ("joinType" | "action" | "operator", Value::String(word)) => {
            SWAPS.iter().filter(|(_, old, _)| old == word).for_each(|(kind, _, new)| add(kind, json!(new)));
        }
        ("operands", Value::String(operand)) => {
            other_constant(operand).into_iter().for_each(|new| add("constant", json!(new)))
        }
        (
            "source" | "sourceField" | "leftKeys" | "rightKeys" | "field" | "fieldName" | "partitionBy",
            Value::String(name),
        ) => {
            neighbour(name, columns).into_iter().for_each(|new| add("wrong column", json!(new)));
        }
        (_, Value::Array(items)) => {
            if key == "filterExpressions" && items.len() > 1 {
                add("dropped criterion", json!(items[1..]));
            }
            items.iter().enumerate().for_each(|(at, item)| collect(item, format!("{pointer}/{at}"), columns, faults));
        }
        (_, Value::Object(parts)) => {
            parts.iter().for_each(|(key, part)| collect(part, format!("{pointer}/{key}"), columns, faults))
        }
        _ => {}
    }
}

/// Up to `most` faults of each kind, spread over the nodes that the DPE had. Each gives a transform that passes `check`.
pub fn plant(transform: &str, most: usize) -> Vec<Fault> {
    let (document, mut by_kind) = (json(transform), BTreeMap::<_, Vec<_>>::new());
    let nodes = document["nodes"].as_object().unwrap();
    let lists = nodes
        .values()
        .flat_map(|node| ["fields", "aggregations"].map(|key| &node["parameters"][key]))
        .filter_map(Value::as_array);
    let columns: Vec<_> =
        lists.flatten().filter_map(|field| field.as_str().or(field["name"].as_str())).map(str::to_owned).collect();
    let is_rollup = |name: &str| {
        nodes.contains_key(&format!("{}_Path", name.trim_end_matches("_Totals").trim_end_matches("_Join")))
            && !nodes.contains_key(&format!("{name}_Path"))
    };
    let is_users = |(name, _): &(&String, &Value)| {
        !is_rollup(name) && !["_Stage", "_Params", "_Types"].iter().any(|part| name.contains(part))
    };
    for (name, drawn) in document["ui"]["nodes"].as_object().unwrap().iter().filter(is_users) {
        for id in drawn["graph"].as_object().map_or(vec![name], |graph| graph.keys().collect()) {
            let mut faults = Vec::new();
            collect(&nodes[id]["parameters"], format!("/nodes/{id}/parameters"), &columns, &mut faults);
            let is_bookkeeping = |pointer: &str| {
                document.pointer(pointer).unwrap().as_str().is_some_and(|name| name.starts_with("Stag"))
            };
            faults
                .into_iter()
                .filter(|fault| !is_bookkeeping(&fault.1))
                .for_each(|(kind, pointer, new)| by_kind.entry(kind).or_default().push((name, pointer, new)));
        }
    }
    let planted = by_kind.into_iter().flat_map(|(kind, mut faults)| {
        fastrand::Rng::with_seed(1).shuffle(&mut faults);
        let document = &document;
        let edited = faults.into_iter().map(move |(node, pointer, new)| {
            let mut faulty = document.clone();
            let description = format!("{pointer}: {} -> {new}", document.pointer(&pointer).unwrap());
            *faulty.pointer_mut(&pointer).unwrap() = new;
            Fault { kind, node: node.clone(), description, text: faulty.to_string() }
        });
        edited.filter(|fault| errors(&dpe_bdt::check(input(&fault.text), &Options::default())).is_empty()).take(most)
    });
    planted.collect()
}

/// How many further seeds look for rows that show a fault which the default one missed.
const SECOND_LOOKS: u64 = 6;

/// A fault is known to be able to change a result once any seed shows that. Many cannot, such as a left join whose
/// unmatched rows the next join drops.
pub fn assert_faults_are_found(definitions: &[String], most: usize) {
    let faults: Vec<_> = definitions
        .iter()
        .flat_map(|dpe| plant(&convert(dpe), most).into_iter().map(move |fault| (dpe, fault)))
        .collect();
    let results = faults.par_iter().filter_map(|(dpe, fault)| {
        let mut options = Options::default();
        let compared = dpe_bdt::diff(input(dpe), input(&fault.text), &options).value.pop()?;
        let places: Vec<_> =
            compared.changes.iter().map(|change| (change.node.clone().unwrap_or_default(), &change.message)).collect();
        let catching_seed = (0..=if places.is_empty() { 0 } else { SECOND_LOOKS }).find(|seed| {
            options.seed = *seed;
            verification(dpe, Some(&fault.text), &options).agreement() == Agreement::Different
        });
        assert!(catching_seed.is_none() || !places.is_empty(), "diff calls this the same: {}", fault.description);
        let is_placed = matches!(&places[..], [(node, _)] if fault.node.starts_with(&node.replace("__", "_")));
        let misplaced = (!is_placed).then(|| format!("{}: {places:?}", fault.description));
        (!places.is_empty()).then_some((fault, catching_seed, misplaced))
    });
    let (results, mut tally) = (results.collect::<Vec<_>>(), BTreeMap::<_, [usize; 3]>::new());
    for (fault, seed, _) in &results {
        [fault.kind, "all"]
            .into_iter()
            .for_each(|kind| tally.entry(kind).or_default()[seed.map_or(2, |seed| usize::from(seed > 0))] += 1);
        if *seed != Some(0) {
            println!("missed, and found by the seed {seed:?}: {}", fault.description);
        }
    }
    println!("caught, caught by a later seed, never seen: {tally:?}");
    let misplaced: Vec<_> = results.iter().filter_map(|(.., misplaced)| misplaced.as_deref()).collect();
    assert!(misplaced.is_empty(), "not one change at its node:\n{}", misplaced.join("\n"));
    let [caught, missed, unseen] = tally["all"];
    assert!(tally.len() == 8 && caught >= 9 * missed && caught >= 6 * (missed + unseen), "{tally:?}");
}

#[test]
fn planted_faults_are_caught_and_placed() {
    let cases =
        ["filters", "joins", "aggregates", "windows", "functions-logic", "functions-numbers", "variables-unbound"];
    let paths = cases.iter().map(|case| project(&format!("golden/dpe-{case}/input.xml"))).chain(EXAMPLES.map(example));
    assert_faults_are_found(&paths.map(read).collect::<Vec<_>>(), 6);
}
