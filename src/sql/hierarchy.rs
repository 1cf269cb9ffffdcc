//! Hierarchies. Spark 3 has no recursive queries, so the chain of ancestors is doubled a fixed number of times.

use super::{View, Writer, select};
use crate::ir::Hierarchy;

/// Chains of up to two to this power are followed. A longer one stops the script with an error.
const DOUBLINGS: u32 = 7;

impl Writer<'_, '_> {
    pub(super) fn hierarchy(&mut self, tree: &Hierarchy, mut view: View) -> View {
        if tree.percentage.is_some() {
            self.refuse("a rollup by percentage");
        }
        let [id, parent] = [tree.id, tree.parent].map(|column| format!("string({})", view.column(column)));
        let rows = view.name.clone();
        let up = |parent: &str| format!("array_compact(array({parent}))");
        let links = format!(
            "select {id} as id, {} as up\nfrom {rows}\nwhere {id} is not null\ngroup by 1",
            up(&format!("min({parent})"))
        );
        let mut chains = self.view(&links);
        for _ in 0..DOUBLINGS {
            let longer = "array_distinct(concat(a.up, coalesce(b.up, array()))) as up";
            chains = self.view(&format!(
                "select a.id, {longer}\nfrom {chains} a\nleft join {chains} b on b.id = try_element_at(a.up, -1)"
            ));
            self.out += &format!("cache table {chains};\n");
        }
        let limit = 1 << DOUBLINGS;
        let above = format!(
            "if(size(c.up) >= {limit}, raise_error('a hierarchy is more than {limit} levels deep'), coalesce(c.up, array()))"
        );
        let lineage = format!(
            "array_distinct(concat({}, {above})) as `_lineage`",
            up(&format!("{id}, {parent}")).replace("string(`", "string(r.`")
        );
        let traced = self.view(&format!(
            "select r.*, {lineage}\nfrom {rows} r\nleft join {chains} c on c.id = {}",
            parent.replace("string(`", "string(r.`")
        ));
        let mut items: Vec<_> = view.columns.keys().map(|column| format!("r.{}", view.column(*column))).collect();
        let own = format!("string(r.{})", view.column(tree.id));
        if let Some(path) = tree.path {
            let steps = if tree.includes_self {
                "r.`_lineage`".to_owned()
            } else {
                "slice(r.`_lineage`, 2, size(r.`_lineage`))".to_owned()
            };
            let text = format!(
                "case when {own} is not null and size({steps}) > 0 then concat('\\\\', array_join({steps}, '\\\\')) end"
            );
            items.push(format!("{text} as {}", self.declare(path, &mut view)));
        }
        let mut from = format!("{traced} r");
        if !tree.rollups.is_empty() {
            let measures = tree
                .rollups
                .iter()
                .enumerate()
                .map(|(index, rollup)| format!("{} as total{index}", self.measure(rollup, &view)));
            let measures: Vec<_> = std::iter::once("`_ancestor`".to_owned()).chain(measures).collect();
            let below = format!(
                "{traced} lateral view explode(`_lineage`) as `_ancestor`\nwhere {id} is not null\ngroup by `_ancestor`"
            );
            from += &format!("\nleft join {} t on t.`_ancestor` = {own}", self.view(&select(measures, &below)));
            items.extend(
                tree.rollups
                    .iter()
                    .enumerate()
                    .map(|(index, rollup)| format!("t.total{index} as {}", self.declare(rollup.column, &mut view))),
            );
        }
        View { name: self.view(&select(items, &from)), ..view }
    }
}
