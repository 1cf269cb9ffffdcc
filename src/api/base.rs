//! `rebase`: `convert --base`.

use super::compare::diff_pair;
use super::convert::{write_bdt, write_dpe};
use super::document::{File, Found};
use super::pair::{Loaded, catalog, load};
use super::{Converted, Input, Options, Outcome, Target};
use crate::dpe;
use crate::finding::{Code, Finding, Findings};
use crate::ir::{Format, Pipeline};
use crate::rebase::{Base, carry_back};
use crate::syntax::Node;

/// Converts a transform back into the DPE that it came from, changing only what was edited in it.
///
/// `options` must be those that it was converted under. The result is checked to convert to the edited transform.
///
/// ```
/// use dpe_bdt::{Input, Options, convert, rebase};
///
/// let dpe = include_str!("../../examples/force-app/main/default/batchCalcJobDefinitions/Donor_Summary.batchCalcJobDefinition-meta.xml");
/// let (base, options) = (Input::new("Donor_Summary.xml", dpe.as_bytes()), Options::default());
/// let edited = convert(base, None, &options).value[0].text.replace("\"INNER\"", "\"LEFT_OUTER\"");
/// let outcome = rebase(Input::new("edited.json", edited.as_bytes()), base, None, &options);
/// assert_eq!(outcome.value[0].text, dpe.replace("<type>Inner</type>", "<type>LeftOuter</type>"));
/// ```
pub fn rebase(edited: Input, base: Input, target: Option<Target>, options: &Options) -> Outcome<Vec<Converted>> {
    let files = [base, edited].map(File::decode);
    let mut findings = [Findings::default(), Findings::default()];
    let converted = try_rebase(&files, target.unwrap_or(Target::Dpe), options, &mut findings);
    // The base's own warnings were given when it was converted.
    findings[0].list.retain(Finding::is_error);
    let value = converted.filter(|_| !findings.iter().any(|findings| options.blocks(findings))).into_iter().collect();
    Outcome {
        value,
        findings: files.iter().zip(findings).flat_map(|(file, findings)| file.report(findings, options)).collect(),
    }
}

fn try_rebase(files: &[File; 2], target: Target, options: &Options, findings: &mut [Findings; 2]) -> Option<Converted> {
    let [base_root, edited_root] = [0, 1].map(|side| files[side].parse(&mut findings[side]));
    let roots = [base_root?, edited_root?];
    let entries = [0, 1].map(|side| files[side].entries(&roots[side], options, &mut findings[side]));
    let [of_base, of_edited] = findings;
    let (original, body, edited) = match (&entries[0][..], &entries[1][..]) {
        ([base], [edited])
            if let (Found::Dpe(found), Format::Bdt, Some(Format::Dpe)) =
                (base.found, edited.format(), target.format()) =>
        {
            (base, found.body, edited)
        }
        ([], _) | (_, []) => return None,
        _ => {
            of_edited.add(
                Code::Usage,
                roots[1].head(),
                "`--base` takes one BDT and the one DPE that it came from, and writes a DPE",
            );
            return None;
        }
    };
    let (own, edited) = (Loaded::new(original, options, of_base), Loaded::new(edited, options, of_edited));
    of_edited.list.retain(|finding| finding.code != Code::WindowTies);
    (!of_base.has_errors() && !of_edited.has_errors()).then_some(())?;
    let mut base = Base::new(&own.settled, options.org(), of_base);
    let unedited = write_bdt(&base.converted, Target::Bdt, options, of_base).filter(|_| !of_base.has_errors())?;
    let unedited = load(Input::new(files[0].name, unedited.as_bytes()), options, &mut Vec::new())?.pop()?;
    let transforms =
        [&unedited, &edited].map(|transform| transform.typed(&catalog(&[&own, transform], options), options));
    let mut root = Node::new(dpe::model::ROOT, dpe::write::normalize(body));
    let text = carry_back(&mut root, &mut base, transforms.each_ref(), of_edited)
        .and_then(|()| write_dpe(dpe::write::normalize(&root), &original.name, target, of_edited));
    match &text {
        Some(text) => confirm(text, &original.name, (&edited, &transforms[1]), options, of_edited),
        None if of_edited.has_errors() => {}
        None => _ = of_edited.add(Code::NotCarriedBack, transforms[1].span, "the base does not survive a round trip"),
    }
    Some(Converted { name: original.name.to_string(), target, text: text? })
}

/// Reports whatever keeps the result from converting to the edited transform.
fn confirm(text: &str, name: &str, (edited, typed): (&Loaded, &Pipeline), options: &Options, findings: &mut Findings) {
    let (mut problems, options) = (Vec::new(), &Options { name: Some(name.to_owned()), ..options.clone() });
    let result = load(Input::new(name, text.as_bytes()), options, &mut problems).and_then(|mut loaded| loaded.pop());
    let broken = problems
        .into_iter()
        .filter(Finding::is_error)
        .map(|problem| (problem.node, format!("in the DPE, {}", problem.message)));
    let changes = result.map(|result| diff_pair([&result, edited], true, options).changes).unwrap_or_default();
    for (node, problem) in broken.chain(changes.into_iter().map(|change| (change.node, change.message))) {
        let node = node.unwrap_or_default();
        let origin = typed.nodes.iter().map(|own| &own.origin).find(|origin| origin.name == node);
        findings.enter(&node);
        findings.add(
            Code::NotCarriedBack,
            origin.map_or(typed.span, |origin| origin.span),
            format!("the edit at `{node}` has no place in the base: {problem}"),
        );
    }
    findings.leave();
}
