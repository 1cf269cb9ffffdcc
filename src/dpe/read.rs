//! Finds the definitions in a file: source or Metadata API XML, or the JSON of the builder and the Tooling API.

use super::model::{Definition, NODE_KINDS, ROOT};
use crate::finding::Findings;
use crate::syntax::Node;
use crate::syntax::model::Model;

#[derive(Clone, Copy)]
pub struct Found<'a> {
    pub body: &'a Node<'a>,
    /// The API name that the file states.
    pub name: Option<&'a str>,
}

/// None if the document is not a DPE.
pub fn find<'a>(root: &'a Node<'a>) -> Option<Vec<Found<'a>>> {
    if !root.key.is_empty() {
        return root.key.eq_ignore_ascii_case(ROOT).then(|| vec![Found { body: root, name: root.word("fullName") }]);
    }
    // The Salesforce CLI wraps a response in `result`, and a query lists `records`.
    let root = root.get("result").unwrap_or(root);
    let records = root.get("records").unwrap_or(root).items();
    let found = records.iter().map(|record| {
        let body = record.get("Metadata").unwrap_or(record);
        let is_definition = ["datasources", "writebacks", "processType"].iter().any(|key| body.get(key).is_some())
            && ["status", "writebacks", "executionPlatformType"].iter().any(|key| body.get(key).is_some());
        is_definition.then(|| Found { body, name: record.word("DeveloperName").or(record.word("FullName")) })
    });
    found.collect::<Option<Vec<_>>>().filter(|found| !found.is_empty())
}

pub fn read<'a>(body: &'a Node<'a>, findings: &mut Findings) -> Definition<'a> {
    let first = findings.list.len();
    let definition = Definition::read(body, findings);
    if findings.list.len() > first {
        let mut nodes: Vec<_> = NODE_KINDS.iter().flat_map(|kind| body.all(kind)).collect();
        nodes.sort_by_key(|node| node.at);
        for finding in &mut findings.list[first..] {
            let at = finding.place.span.start;
            let owner = nodes[..nodes.partition_point(|node| node.at <= at)].last().filter(|node| at < node.span.end);
            finding.node = owner.and_then(|node| node.word("name")).map(str::to_owned);
        }
    }
    definition
}
