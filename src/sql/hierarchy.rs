//! Hierarchies. Spark 3 has no recursive queries, so the parents are joined a fixed number of times.

use super::{View, Writer, select};
use crate::ir::{ColumnId, Hierarchy};

/// A deeper hierarchy stops the script with an error.
const MOST_LEVELS: usize = 20;

impl Writer<'_, '_> {
    pub(super) fn hierarchy(&mut self, tree: &Hierarchy, mut view: View) -> View {
        if tree.percentage.is_some() {
            self.refuse("a rollup by percentage");
        }
        let as_text = |column: ColumnId| format!("string(r.{})", view.column(column));
        let (id, parent) = (as_text(tree.id), as_text(tree.parent));
        let traced = self.trace(&view.name, &id, &parent);
        let mut items: Vec<_> = view.columns.keys().map(|column| format!("r.{}", view.column(*column))).collect();
        if let Some(path) = tree.path {
            let steps = if tree.includes_self { "r.`_lineage`" } else { "slice(r.`_lineage`, 2, size(r.`_lineage`))" };
            let text = format!(
                r"case when {id} is not null and size({steps}) > 0 then concat('\\', array_join({steps}, '\\')) end"
            );
            items.push(format!("{text} as {}", self.declare(path, &mut view)));
        }
        let mut from = format!("{traced} r");
        if !tree.rollups.is_empty() {
            let mut totals = vec!["`_ancestor`".to_owned()];
            for (index, rollup) in tree.rollups.iter().enumerate() {
                totals.push(format!("{} as total{index}", self.measure(rollup, &view)));
                items.push(format!("t.total{index} as {}", self.declare(rollup.column, &mut view)));
            }
            let below = format!(
                "{traced} r lateral view explode(`_lineage`) as `_ancestor`\nwhere {id} is not null\ngroup by `_ancestor`"
            );
            from += &format!("\nleft join {} t on t.`_ancestor` = {id}", self.view(&select(totals, &below)));
        }
        View { name: self.view(&select(items, &from)), ..view }
    }

    /// A view that adds `_lineage` to `rows`: each row's id, and then those of its ancestors.
    fn trace(&mut self, rows: &str, id: &str, parent: &str) -> String {
        let links = self.view(&format!("select {id} as id, min({parent}) as parent\nfrom {rows} r\ngroup by 1"));

        let (mut steps, mut from) = (vec![id.to_owned(), parent.to_owned()], format!("{rows} r"));
        for level in 1..MOST_LEVELS {
            from += &format!("\nleft join {links} p{level} on p{level}.id = {}", steps[level]);
            steps.push(format!("p{level}.parent"));
        }
        // Going round a cycle only repeats ids.
        let lineage = format!("array_distinct(array_compact(array({}))) as `_lineage`", steps.join(", "));
        let guard = format!(
            "assert_true(size(`_lineage`) <= {MOST_LEVELS}, 'a hierarchy is more than {MOST_LEVELS} levels deep')"
        );
        self.view(&format!("select *\nfrom ({})\nwhere {guard} is null", select(["r.*".to_owned(), lineage], &from)))
    }
}
