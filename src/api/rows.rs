//! `run` and `verify`.

use super::pair::{Loaded, catalog, load, pair_up};
use super::{Input, Options, Outcome, convert};
use crate::finding::{Code, Finding};
use crate::ir::Value;
use crate::verify::catalog::Catalog;
use crate::verify::side::{Conditions, Rows, Side, World, fixed_parameters};
use crate::verify::{self, Setup, Verification, csv};
use std::rc::Rc;

/// The most rows that one node may put out, from the user's rows and from generated ones.
const MOST_ROWS: usize = 20_000_000;
const MOST_GENERATED_ROWS: usize = 4_000;

/// The rows of one output.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OutputRows {
    /// The writeback or output node.
    pub name: String,
    /// The object that it writes.
    pub target: String,
    /// How many rows it has.
    pub rows: usize,
    /// A header with the target's fields, and the rows.
    pub csv: String,
}

impl Options {
    fn conditions(&self, limit: usize) -> Conditions {
        let given = self.now.and_then(|now| jiff::Timestamp::try_from(now).ok());
        let to_the_millisecond = given.and_then(|now| jiff::Timestamp::from_millisecond(now.as_millisecond()).ok());
        let now = to_the_millisecond.map(|now| jiff::tz::Offset::UTC.to_datetime(now));
        Conditions { now: now.unwrap_or(const { jiff::civil::datetime(2025, 6, 18, 12, 0, 0, 0) }), limit }
    }
}

fn has_errors(findings: &[Finding]) -> bool {
    findings.iter().any(Finding::is_error)
}

fn read_data(catalog: &mut Catalog, data: &[Input], options: &Options, findings: &mut Vec<Finding>) -> Option<World> {
    let (files, first): (Vec<_>, _) = (data.iter().map(|file| (file.name, file.bytes)).collect(), findings.len());
    let world = csv::read_world(catalog, &files, options.org(), findings);
    (!has_errors(&findings[first..])).then_some(world)
}

/// Computes each output of the input's definitions. `data` has one CSV file per source object, named after it.
///
/// After an error there are no outputs, except that one which only an org can compute does not stop the others.
///
/// ```
/// use dpe_bdt::{Input, Options, run};
///
/// let bdt = br#"{"version": "56.0", "nodes": {
///     "In": {"action": "load", "parameters": {"dataset": {"name": "Gift__dll"}, "fields": ["Amount__c"]}},
///     "Big": {"action": "sqlFilter", "sources": ["In"], "parameters": {"sqlFilterExpression": "Amount__c > 9"}},
///     "Out": {"action": "outputD360", "sources": ["Big"], "parameters": {"name": "Big__dll",
///         "fieldsMappings": [{"sourceField": "Amount__c", "targetField": "Total__c"}]}}}}"#;
/// let data = [Input::new("Gift__dll.csv", b"Amount__c\n5\n10.50\n")];
/// assert_eq!(run(Input::new("Big.json", bdt), &data, &Options::default()).value[0].csv, "Total__c\n10.50\n");
/// ```
pub fn run(input: Input, data: &[Input], options: &Options) -> Outcome<Vec<OutputRows>> {
    let mut findings = Vec::new();
    let definitions = load(input, options, &mut findings).unwrap_or_default();
    let outputs = definitions.iter().map(|definition| run_one(definition, input.name, data, options, &mut findings));
    let value = outputs.collect::<Option<Vec<_>>>().unwrap_or_default().concat();
    Outcome { value, findings }
}

fn run_one(
    definition: &Loaded,
    file: &str,
    data: &[Input],
    options: &Options,
    findings: &mut Vec<Finding>,
) -> Option<Vec<OutputRows>> {
    let (mut catalog, conditions) = (catalog(&[definition], options), options.conditions(MOST_ROWS));
    let mut world = read_data(&mut catalog, data, options, findings)?;
    let side = Side::new(definition.typed(&catalog, options), &catalog, options.org());
    let mut fail = |code, node: Option<&str>, message: String| {
        findings.push_mut(Finding::about_file(code, file, message)).node = node.map(str::to_owned);
    };
    if let Some(object) =
        catalog.parameters().filter(|object| world[*object].fields.is_empty() || !side.variables.is_empty())
    {
        let fixed = fixed_parameters(&catalog, std::slice::from_ref(&side), options.org(), conditions);
        for (_, field) in fixed.iter().zip(catalog.objects[object].fields.values()).filter(|(value, _)| value.is_none())
        {
            let (name, object) = (crate::org::naming::stem(&field.names[0]), &catalog.objects[object].names[0]);
            let or_file = if side.variables.is_empty() { format!(", or add `{object}.csv`") } else { String::new() };
            fail(Code::VariableValue, None, format!("`{name}` has no value; pass --var {name}=VALUE{or_file}"));
        }
        world[object] = Rc::new(Rows {
            len: 1,
            fields: fixed.into_iter().map(|value| Some(Rc::new(vec![value?]))).collect::<Option<_>>()?,
        });
    }
    let trace = side.run(&world, conditions, &side.watch_outputs());
    let overflow =
        |node: &str| fail(Code::NotComputed, Some(node), format!("`{node}` puts out more than {MOST_ROWS} rows"));
    let tables = trace.map_err(|overflow| side.name(overflow.0).as_str()).map_err(overflow).ok()?.tables;
    if side.outputs.is_empty() {
        fail(Code::NoOutput, None, "the definition writes nothing".into());
    }
    let outputs = side.outputs.iter().filter_map(|output| {
        let (name, table, fields) = (side.name(output.node), &tables[output.node], &output.own.fields);
        if let Some(obstacle) = &side.obstacles[output.node] {
            fail(Code::NotComputed, Some(name), format!("`{name}` depends on {obstacle}"));
            return None;
        }

        let columns: Vec<_> = fields.iter().map(|mapping| table.cells(mapping.column)).collect();
        let header = fields.iter().map(|mapping| Value::Text(mapping.target.clone())).collect();
        let rows = (0..table.len()).map(|row| columns.iter().map(|cells| cells[row].clone()).collect::<Vec<_>>());
        let csv = csv::write(std::iter::once(header).chain(rows));
        Some(OutputRows { name: name.to_string(), target: output.own.target.name.to_string(), rows: table.len(), csv })
    });
    Some(outputs.collect())
}

/// Runs `a` and `b` on the same rows, and compares each output as a multiset.
///
/// Without `b`, `a` is converted, written out and read back. Without `data`, rows are generated from [`Options::seed`].
///
/// ```
/// use dpe_bdt::{Agreement, Input, Options, verify};
///
/// let dpe = include_bytes!("../../examples/force-app/main/default/batchCalcJobDefinitions/Donor_Summary.batchCalcJobDefinition-meta.xml");
/// let outcome = verify(Input::new("Donor_Summary.xml", dpe), None, None, &Options::default());
/// assert_eq!(outcome.value[0].agreement(), Agreement::Same);
/// ```
pub fn verify(a: Input, b: Option<Input>, data: Option<&[Input]>, options: &Options) -> Outcome<Vec<Verification>> {
    let mut findings = Vec::new();
    let value = verify_all(a, b, data, options, &mut findings).unwrap_or_default();
    Outcome { value, findings }
}

fn verify_all(
    a: Input,
    b: Option<Input>,
    data: Option<&[Input]>,
    options: &Options,
    findings: &mut Vec<Finding>,
) -> Option<Vec<Verification>> {
    let own = load(a, options, findings)?;
    let shared = &Options { shares_variables: true, ..options.clone() };
    let Some(b) = b else {
        let converted = convert(a, None, options);
        *findings = converted.findings;
        if has_errors(findings) || converted.value.len() != own.len() {
            return None;
        }
        let pairs = own.iter().zip(&converted.value).map(|(own, converted)| {
            let (name, mut complaints) =
                (format!("{}.converted{}", converted.name, converted.target.suffix()), Vec::new());
            let other = load(Input::new(&name, converted.text.as_bytes()), shared, &mut complaints);
            findings.extend(complaints.into_iter().filter(Finding::is_error));
            verify_pair([own, other?.first()?], true, data, options, findings)
        });
        return pairs.collect();
    };
    let other = load(b, shared, findings)?;
    let pairs = pair_up(&own, &other).into_iter().map(|pair| match pair {
        [Some(own), Some(other)] => verify_pair([own, other], false, data, options, findings),
        [own, other] => {
            let (name, lacking) = (&own.or(other)?.untyped.name, if own.is_some() { b } else { a });
            findings.push(Finding::about_file(
                Code::Usage,
                lacking.name,
                format!("this file has no definition named `{name}`"),
            ));
            None
        }
    });
    pairs.collect()
}

pub(crate) fn verify_pair(
    definitions: [&Loaded; 2],
    is_own_conversion: bool,
    data: Option<&[Input]>,
    options: &Options,
    findings: &mut Vec<Finding>,
) -> Option<Verification> {
    let mut catalog = catalog(&definitions, options);
    let conditions = options.conditions(if data.is_some() { MOST_ROWS } else { MOST_GENERATED_ROWS });
    let data = match data {
        Some(files) => Some(read_data(&mut catalog, files, options, findings)?),
        None => None,
    };
    let sides = definitions.map(|definition| Side::new(definition.typed(&catalog, options), &catalog, options.org()));
    let parameters = fixed_parameters(&catalog, &sides, options.org(), conditions);
    let (catalog, sides, seed) = (&catalog, sides.each_ref(), options.seed);
    Some(verify::verify(Setup {
        catalog,
        sides,
        conditions,
        data,
        parameters,
        seed,
        avoids_empty_totals: is_own_conversion,
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_keeps_the_rows_of_its_outputs_only() {
        let bdt = br#"{"nodes": {
            "In": {"action": "load", "parameters": {"dataset": {"name": "In__dll"}, "fields": ["A__c"]}},
            "Big": {"action": "sqlFilter", "sources": ["In"], "parameters": {"sqlFilterExpression": "A__c > 9"}},
            "Out": {"action": "outputD360", "sources": ["Big"], "parameters": {"name": "Out__dll",
                "fieldsMappings": [{"sourceField": "A__c", "targetField": "A__c"}]}}}}"#;
        let (options, findings) = (&Options::default(), &mut Vec::new());
        let definition = &load(Input::new("input", bdt), options, findings).unwrap()[0];
        let mut catalog = catalog(&[definition], options);
        let world = read_data(&mut catalog, &[Input::new("In__dll.csv", b"A__c\n5\n10\n")], options, findings).unwrap();
        let side = Side::new(definition.typed(&catalog, options), &catalog, options.org());
        let trace = side.run(&world, options.conditions(MOST_ROWS), &side.watch_outputs()).unwrap();
        assert_eq!(trace.tables.iter().map(|table| table.len()).collect::<Vec<_>>(), [0, 0, 1]);
    }
}
