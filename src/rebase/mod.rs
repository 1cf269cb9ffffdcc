//! Carries the edits of a transform back into the DPE that it came from.
//!
//! ```text
//! base ─ convert ─ unedited ─ undo ─ raise ─ old ─┐
//!                    edited ─ undo ─ raise ─ new ─┴─ what differs, merged into the base's own tree
//! ```
//!
//! Both transforms take the same way back, so whatever that way respells cancels out, and only edits are left.

mod base;
mod merge;
mod names;
mod undo;
mod variables;

use crate::dpe;
use crate::finding::{Code, Findings};
use crate::ir::validate::validate;
use crate::ir::{Name, Pipeline, Variable, VariableKind};
use crate::syntax::model::Model;
use crate::syntax::{Node, Value, json};
pub use base::Base;
use merge::Groups;
use variables::Frozen;

/// Changes `root`, the base's tree, as `edited` differs from `unedited`. Findings are about `edited`.
pub fn carry_back(
    root: &mut Node,
    base: &mut Base,
    [unedited, edited]: [&Pipeline; 2],
    findings: &mut Findings,
) -> Option<()> {
    base.learn_helpers(unedited);
    let (mut usual, mut own) = (Findings::default(), Findings::default());
    let (old, new) = (raise(unedited, base, &mut usual), raise(edited, base, &mut own));
    let usual: rustc_hash::FxHashSet<_> =
        usual.list.iter().filter(|finding| !finding.is_error()).map(|finding| (finding.code, &finding.node)).collect();
    findings.list.extend(own.list.into_iter().filter(|finding| !usual.contains(&(finding.code, &finding.node))));
    let ((old, _), (new, frozen)) = old.zip(new).filter(|_| !findings.has_errors())?;
    for (before, after) in merge::merge(root, &old, &new) {
        let name = merge::name_of(&before);
        for (id, variable) in base.converted.symbols.variables.iter().enumerate() {
            if after.iter().map(|node| mentions(node, variable)).sum::<usize>() >= mentions(&before, variable) {
                continue;
            }
            let value = match frozen.iter().find(|(node, frozen)| *node == name && frozen.variable.0 as usize == id) {
                _ if variable.kind == VariableKind::Logic => logic_value(&before, &after),
                Some((_, frozen)) => frozen.value.clone(),
                None => continue,
            };
            let origin = edited.nodes.iter().map(|node| &node.origin).find(|origin| origin.name == name);
            let message = format!("`{name}` has another value where the base has the variable `{}`", variable.name);
            let help = format!(
                "if that is its value in this transform, pass --var '{}={}'",
                variable.name,
                value.replace('\'', r"'\''")
            );
            findings.enter(&name);
            findings.add(Code::NotCarriedBack, origin.map_or(edited.span, |origin| origin.span), message).help(help);
        }
    }
    findings.leave();
    (!findings.has_errors()).then_some(())
}

fn raise(transform: &Pipeline, base: &Base, findings: &mut Findings) -> Option<(Groups, Vec<(Name, Frozen)>)> {
    let (mut pipeline, frozen) = undo::undo(transform, base, findings);
    dpe::prepare(&mut pipeline, findings);
    let (definition, boxes) = dpe::raise(&validate(&pipeline, findings)?, findings);
    Some((merge::group(definition.into_value(), &boxes), frozen))
}

/// How often a node's elements use the variable.
fn mentions(node: &Node, variable: &Variable) -> usize {
    let is_it = |key: &str| node.word(key).is_some_and(|name| name.eq_ignore_ascii_case(&variable.name));
    let is_written = node.word("runtimeParameter") == Some("true") && is_it("sourceFieldName");
    let in_formula =
        node.word("expression").into_iter().flat_map(|formula| formula.split('{').skip(1)).filter(|rest| {
            let name = rest.split('}').next().and_then(|name| name.trim().strip_prefix(['$', '!']));
            name.is_some_and(|name| name.trim().eq_ignore_ascii_case(&variable.name))
        });
    let inside: usize = node.children().iter().map(|part| mentions(part, variable)).sum();
    usize::from(is_it("inputVariable") || is_it("filterParameterName") || is_written) + in_formula.count() + inside
}

/// The value that a Filter or Expression variable would need to give the edited node.
fn logic_value(before: &Node, after: &[Node]) -> String {
    let [filter] = after else { return "FORMULA".into() };
    if before.word("filterParameterName").is_none() {
        return "FORMULA".into();
    }
    let parts = ["filterCondition", "criteria"].iter().filter_map(|key| filter.get(key).cloned());
    json::write(&Value::Record(parts.collect())).lines().map(str::trim).collect()
}
