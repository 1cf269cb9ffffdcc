//! `diff`.

use super::pair::{Loaded, catalog, load, pair_up};
use super::{Input, Options, Outcome};
use crate::diff::{Difference, compare};
use crate::finding::Findings;
use crate::ir::{Format, Op, Pipeline};
use crate::passes;

/// Compares the definitions of two inputs, of either format, by meaning. After an error there is no result.
///
/// A DPE that uses the CRM is compared with a definition that does not as it would convert under `options`.
///
/// ```
/// use dpe_bdt::{Input, Options, diff};
///
/// let old = include_str!("../../examples/force-app/main/default/batchCalcJobDefinitions/Donor_Summary.batchCalcJobDefinition-meta.xml");
/// let new = old.replace("<type>Inner</type>", "<type>LeftOuter</type>");
/// let outcome = diff(Input::new("old.xml", old.as_bytes()), Input::new("new.xml", new.as_bytes()), &Options::default());
/// assert_eq!(outcome.value[0].changes[0].message, "Inner became LeftOuter");
/// ```
pub fn diff(a: Input, b: Input, options: &Options) -> Outcome<Vec<Difference>> {
    let (mut findings, options) = (Vec::new(), &Options { shares_variables: true, ..options.clone() });
    let loaded = [a, b].map(|input| load(input, options, &mut findings));
    let [Some(own), Some(other)] = loaded else { return Outcome { value: Vec::new(), findings } };
    let differences = pair_up(&own, &other).into_iter().map(|pair| match pair {
        [Some(own), Some(other)] => {
            Difference { a: a.name.into(), b: b.name.into(), ..diff_pair([own, other], false, options) }
        }
        [own, other] => Difference::of_lone(
            own.or(other).map_or("", |one| &one.untyped.name),
            [own.map(|_| a.name), other.map(|_| b.name)],
        ),
    });
    Outcome { value: differences.collect(), findings }
}

pub(crate) fn diff_pair(definitions: [&Loaded; 2], trusts_parameters: bool, options: &Options) -> Difference {
    let (catalog, ignored) = (catalog(&definitions, options), &mut Findings::default());
    let mut pipelines = definitions.map(|definition| definition.typed(&catalog, options));
    let needs =
        pipelines.each_ref().map(|pipeline| pipeline.format == Format::Dpe && passes::needs_converting(pipeline));
    let is_whole = needs[0] == needs[1] && pipelines[0].format == pipelines[1].format;
    let mut uncompared = Vec::new();
    for pipeline in pipelines.iter_mut().filter(|pipeline| pipeline.format == Format::Dpe && !is_whole) {
        passes::to_data_cloud(pipeline, options.org(), ignored);
        catalog.lend(pipeline, options.org());
        uncompared.extend(left_out(pipeline));
    }
    let mut difference =
        compare(pipelines.each_ref(), definitions.map(|definition| &definition.unknown), is_whole, trusts_parameters);
    difference.uncompared.extend(uncompared);
    difference
}

/// What a converted pipeline no longer says.
fn left_out(pipeline: &Pipeline) -> Vec<String> {
    let list = |what: &str, names: Vec<&str>| (!names.is_empty()).then(|| format!("{what} {}", names.join(", ")));
    let sinks = |test: fn(&crate::ir::Sink) -> bool| {
        pipeline.sinks().filter(|(_, sink)| test(sink)).map(|(origin, _)| origin.id.as_str()).collect()
    };
    let variables =
        pipeline.symbols.variables.iter().filter(|variable| variable.given.is_some() || variable.default.is_some());
    let files =
        pipeline.nodes.iter().filter(|node| matches!(&node.op, Op::Source(source) if !source.details.is_empty()));
    let parts = [
        list("the target, operation and settings of the staged writebacks", sinks(|sink| sink.staged_for.is_some())),
        list("the settings of the writebacks", sinks(|sink| sink.staged_for.is_none() && !sink.details.is_empty())),
        list("other values of the variables", variables.map(|variable| variable.name.as_str()).collect()),
        list("the file settings of", files.map(|node| node.origin.id.as_str()).collect()),
    ];
    parts.into_iter().flatten().collect()
}
