//! Applies the difference between two raised trees to the base's own tree, touching as little as it can.

use crate::dpe::model::NODE_KINDS;
use crate::ir::Name;
use crate::ir::names::fold;
use crate::syntax::{Node, Value};
use indexmap::IndexMap;
use rustc_hash::FxHashMap;

/// The elements that name another node.
const REFERENCES: &[&str] = &["sourceName", "primarySourceName", "secondarySourceName", "sources"];

/// For each of the user's nodes, the nodes that it was raised to, each keyed by its kind. The last has its name.
pub type Groups = IndexMap<Name, Vec<Node<'static>>>;

/// `boxes` tells, in the order of the graph, which of the user's nodes each raised one stands for.
pub fn group(raised: Value<'static>, boxes: &[(Name, Name)]) -> Groups {
    let mut by_name = FxHashMap::default();
    for list in raised.into_children().into_iter().filter(|list| NODE_KINDS.contains(&&*list.key)) {
        let nodes = list.value.into_children().into_iter().map(|node| Node { key: list.key.clone(), ..node });
        by_name.extend(nodes.map(|node| (name_of(&node), node)));
    }
    let (mut groups, mut renames) = (Groups::default(), FxHashMap::default());
    boxes.iter().for_each(|(node, owner)| groups.entry(owner.clone()).or_default().extend(by_name.remove(node)));
    for (owner, nodes) in groups.iter().filter(|(_, nodes)| nodes.len() > 1) {
        let last = nodes.last().map(name_of).unwrap_or_default();
        renames.extend([(fold(owner), last.clone()), (fold(&last), owner.clone())]);
    }
    for node in groups.values_mut().flatten() {
        redirect(node, &renames);
        if let Some(name) = renames.get(&fold(&name_of(node))) {
            set(node, "name", Some(text(name)));
        }
    }
    groups
}

pub fn name_of(node: &Node) -> Name {
    node.word("name").unwrap_or_default().into()
}

fn text(text: &str) -> Value<'static> {
    Value::Text(text.to_owned().into())
}

fn set<'a>(record: &mut Node<'a>, key: &str, value: Option<Value<'a>>) {
    if let Value::Record(parts) = &mut record.value {
        parts.retain(|part| part.key != key);
        parts.extend(value.map(|value| Node::new(key.to_owned(), value)));
    }
}

fn list_mut<'n, 'a>(record: &'n mut Node<'a>, key: &str) -> Option<&'n mut Vec<Node<'a>>> {
    if record.get(key).is_none() {
        set(record, key, Some(Value::List(Vec::new())));
    }
    let list = record.children_mut().iter_mut().find(|part| part.key == key)?;
    if let Value::List(items) = &mut list.value { Some(items) } else { None }
}

fn references_mut<'a>(node: &mut Node<'a>, visit: &mut impl FnMut(&mut Node<'a>)) {
    // A source's `sourceName` is an object.
    if node.key != "datasources" {
        for part in node.children_mut() {
            if REFERENCES.contains(&&*part.key) {
                part.items_mut().iter_mut().for_each(&mut *visit)
            } else {
                references_mut(part, visit)
            }
        }
    }
}

fn redirect(node: &mut Node, renames: &FxHashMap<Name, Name>) {
    references_mut(node, &mut |reference| {
        if let Some(name) = reference.text().and_then(|old| renames.get(&fold(old))) {
            reference.value = text(name);
        }
    });
}

/// The nodes that `new` reads in place of those that `old` reads, if it differs in nothing else.
fn rewiring(old: &[Node<'static>], new: &[Node<'static>]) -> Option<FxHashMap<Name, Name>> {
    let [mut old, mut new] = [old, new].map(<[_]>::to_vec);
    let [before, after] = [&mut old, &mut new].map(|nodes| {
        let mut names = Vec::new();
        nodes.iter_mut().for_each(|node| {
            references_mut(node, &mut |reference| names.push(Name::from(reference.text().unwrap_or_default())))
        });
        names
    });
    let renames = before
        .iter()
        .zip(after)
        .filter(|(before, after)| *before != after)
        .map(|(before, after)| (fold(before), after))
        .collect();
    old.iter_mut().for_each(|node| redirect(node, &renames));
    (old == new).then_some(renames)
}

/// Returns each of the base's nodes that was changed and is still there: as it was, and the nodes that it now is.
pub fn merge<'a>(root: &mut Node<'a>, old: &Groups, new: &Groups) -> Vec<(Node<'a>, Vec<Node<'a>>)> {
    let mut changed = Vec::new();
    for owner in old.keys().chain(new.keys().filter(|owner| !old.contains_key(*owner))) {
        let [old, new] = [old, new].map(|groups| groups.get(owner).map_or(&[][..], Vec::as_slice));
        if old == new {
            continue;
        }
        let place =
            NODE_KINDS.iter().find_map(|kind| Some((*kind, root.all(kind).position(|node| name_of(node) == owner)?)));
        let own = place.and_then(|(kind, at)| Some(Node { key: kind.into(), ..list_mut(root, kind)?.remove(at) }));
        let result =
            own.clone().and_then(|own| patch(own, old, new)).map_or_else(|| new.to_vec(), |patched| vec![patched]);
        for node in &result {
            let Some(list) = list_mut(root, &node.key) else { continue };
            list.insert(
                place.filter(|(kind, _)| *kind == node.key).map_or(list.len(), |(_, at)| at),
                Node::new("", node.value.clone()),
            );
        }
        changed.extend(own.filter(|_| !result.is_empty()).map(|own| (own, result)));
    }
    changed
}

/// None where the node must be replaced as a whole.
fn patch<'a>(mut own: Node<'a>, old: &[Node<'static>], new: &[Node<'static>]) -> Option<Node<'a>> {
    if let Some(renames) = rewiring(old, new) {
        redirect(&mut own, &renames);
        return Some(own);
    }
    let [(before, after)] = old.iter().zip(new).filter(|(old, new)| old != new).collect::<Vec<_>>()[..] else {
        return None;
    };
    let is_alike =
        |node: &Node| node.key == own.key && node.word("transformationType") == own.word("transformationType");
    let stands_alone = old.len() == 1 || own.key != "appends" && before.get("sourceName") == after.get("sourceName");
    (old.len() == new.len() && is_alike(before) && is_alike(after) && stands_alone).then(|| {
        merge_record(&mut own, before, after);
        own
    })
}

fn merge_record(own: &mut Node, old: &Node<'static>, new: &Node<'static>) {
    let keys: indexmap::IndexSet<_> = old.children().iter().chain(new.children()).map(|part| &*part.key).collect();
    for key in keys.into_iter().filter(|key| old.get(key) != new.get(key)) {
        let [before, after] = [old, new].map(|node| node.get(key).map_or(&[][..], Node::items));
        match key {
            "fields" | "expressionFields" | "droppedFields" | "aggregateFields" => {
                let is_writeback = own.key == "writebacks";
                list_mut(own, key).into_iter().for_each(|items| merge_items(items, before, after, is_writeback));
            }
            "criteria" | "filterCondition" if own.key == "filters" => {
                // Both keys can have changed, and the first has then dealt with both.
                let is_done = key == "filterCondition" && old.get("criteria") != new.get("criteria");
                if !is_done && edit_criteria(own, old, new).is_none() {
                    for key in ["criteria", "filterCondition", "isDynamicFilter", "filterParameterName"] {
                        set(own, key, new.get(key).map(|part| part.value.clone()));
                    }
                }
            }
            _ => set(own, key, new.get(key).map(|part| part.value.clone())),
        }
    }
}

fn merge_items(own: &mut Vec<Node>, old: &[Node<'static>], new: &[Node<'static>], is_writeback: bool) {
    let key = |item: &Node| {
        let name = ["alias", "targetFieldName", "aggregateFieldAliasName", "name", "sourceFieldName"]
            .iter()
            .find_map(|key| item.word(key));
        let relationship = item.word("relationshipName").filter(|_| is_writeback).map(|name| format!("{name}."));
        fold(&(relationship.unwrap_or_default() + name.unwrap_or_default()))
    };
    let [before, after] =
        [old, new].map(|items| items.iter().map(|item| (key(item), item)).collect::<IndexMap<_, _>>());
    own.retain(|item| after.contains_key(&key(item)) || !before.contains_key(&key(item)));
    for (name, item) in after.iter().filter(|(name, item)| before.get(*name) != Some(item)) {
        match (own.iter_mut().find(|own| key(own) == name), before.get(name)) {
            (Some(own), Some(before)) => {
                merge_record(own, before, item);
                if is_writeback && own.word("runtimeParameter") == Some("true") {
                    own.value = item.value.clone();
                }
            }
            (Some(own), None) => own.value = item.value.clone(),
            (None, _) => own.push((*item).clone()),
        }
    }
}

/// Changes criteria where they stand, if the logic is as it was and the base spells each changed one alike.
fn edit_criteria(own: &mut Node, old: &Node<'static>, new: &Node<'static>) -> Option<()> {
    let said = |criterion: &Node| {
        ["sourceFieldName", "operator", "value", "inputVariable"].map(|key| criterion.word(key).map(Name::from))
    };
    (old.get("filterCondition") == new.get("filterCondition") && own.word("filterParameterName").is_none())
        .then_some(())?;
    let edits = old.all("criteria").zip(new.all("criteria")).filter(|(before, after)| before != after).map(
        |(before, after)| {
            let places: Vec<_> = own
                .all("criteria")
                .enumerate()
                .filter(|(_, criterion)| said(criterion) == said(before))
                .map(|(at, _)| at)
                .collect();
            let is_unique = places.len() == 1
                && old.all("criteria").filter(|criterion| said(criterion) == said(before)).count() == 1;
            is_unique.then(|| (places[0], before, after))
        },
    );
    for (at, before, after) in edits.collect::<Option<Vec<_>>>()? {
        merge_record(&mut list_mut(own, "criteria")?[at], before, after);
    }
    Some(())
}
