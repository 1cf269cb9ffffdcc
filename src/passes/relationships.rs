//! Turns each relationship of a lookup path, such as `Donor.Name`, into a source and a left join.

use crate::finding::{Code, Findings};
use crate::ir::names::fold;
use crate::ir::*;
use crate::org::Org;
use indexmap::IndexMap;

/// One object of a source: its own, or a related one.
struct Load {
    source: Source,
    /// What the joined columns are called afterwards, in the order of the source's fields.
    results: Vec<ColumnId>,
    /// The child's column that holds this object's id.
    key: ColumnId,
    part: Name,
}

pub fn join_lookups(pipeline: &mut Pipeline, org: Org, findings: &mut Findings) {
    let has_path = |source: &Source| {
        source.object.kind == ObjectKind::Crm && source.fields.iter().any(|field| field.name.contains('.'))
    };
    if !pipeline.sources().any(|(_, source)| has_path(source)) {
        return;
    }
    pipeline.rewrite(|pipeline, _, node| match node.op {
        Op::Source(source) if has_path(&source) => {
            findings.enter(&node.origin.id);
            let loads = plan(source, &node.origin, &mut pipeline.symbols, org, findings);
            emit(loads, &node.origin, pipeline)
        }
        _ => pipeline.keep(node),
    });
}

/// The source's own object, then each related one after its child.
fn plan(source: Source, origin: &Origin, symbols: &mut Symbols, org: Org, findings: &mut Findings) -> Vec<Load> {
    let load = |object: &Object, key, part| Load {
        source: Source { object: object.clone(), ..Source::default() },
        results: Vec::new(),
        key,
        part,
    };
    let mut loads = IndexMap::from([(Name::default(), load(&source.object, ColumnId(0), Name::default()))]);
    for field in source.fields {
        let (hops, last) = org.follow(&source.object, &field.name);
        let (mut at, mut path) = (0, Name::default());
        for hop in &hops {
            path.extend([if path.is_empty() { "" } else { "_" }, &hop.relationship]);
            at = loads.get_index_of(&fold(&path)).unwrap_or_else(|| {
                if hop.is_guess {
                    let (child, parent) = (&loads[at].source.object.name, &hop.parent.name);
                    let message = format!("`{child}.{}` is taken to point to `{parent}`", hop.relationship);
                    let help = format!(
                        "if it does not, set \"{child}.{}\" under [relationships], or pass --project",
                        hop.relationship
                    );
                    findings.add(Code::GuessedRelationship, symbols[field.column].span, message).help(help);
                }
                let key = symbols.helper(hop.key.clone(), Type::Text, origin.span);
                add_field(&mut loads[at], &hop.key, key, symbols);
                loads.insert_full(fold(&path), load(&hop.parent, key, path.clone())).0
            });
        }
        add_field(&mut loads[at], last, field.column, symbols);
    }
    loads.into_values().collect()
}

fn add_field(load: &mut Load, name: &str, result: ColumnId, symbols: &mut Symbols) {
    // A join gives its right side new identities, and the one that readers know must be the last.
    let column = if load.part.is_empty() { result } else { symbols.add(symbols[result].clone()) };
    load.source.fields.push(SourceField { name: name.into(), column });
    load.results.push(result);
}

fn emit(loads: Vec<Load>, origin: &Origin, pipeline: &mut Pipeline) -> NodeId {
    let (mut joined, mut columns) = (0, Vec::new());
    for Load { mut source, results, key, part } in loads {
        if part.is_empty() {
            (joined, columns) = (pipeline.push(Op::Source(source), Vec::new(), origin.clone()), results);
            continue;
        }
        let kept =
            columns.iter().filter(|column| **column != key).map(|&column| Pick { side: 0, from: column, column });
        let brought =
            source.fields.iter().zip(results).map(|(field, column)| Pick { side: 1, from: field.column, column });
        let picks: Vec<_> = kept.chain(brought).collect();
        columns = picks.iter().map(|pick| pick.column).collect();
        let id = pipeline.symbols.helper("Id", Type::Text, origin.span);
        source.fields.insert(0, SourceField { name: "Id".into(), column: id });
        let parent = pipeline.push(Op::Source(source), Vec::new(), origin.helper(&part));
        let join = Join { kind: JoinKind::Left, keys: vec![[key, id]], picks };
        joined = pipeline.push(Op::Join(join), vec![joined, parent], origin.helper(&format!("{part}_Join")));
    }
    joined
}
