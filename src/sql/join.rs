//! Joins. A lookup first reduces its right side to one row per key.

use super::{View, Writer, aliased, select};
use crate::formula::vocabulary::{THIRD, Vocabulary};
use crate::ir::{ColumnId, Join, JoinKind, Type};

impl Writer<'_, '_> {
    pub(super) fn join(&mut self, join: &Join, inputs: &[View], output: &mut View) -> String {
        let key_types: Vec<_> = join
            .keys
            .iter()
            .map(|[left, right]| self.symbols[*left].ty.compared_with(self.symbols[*right].ty))
            .collect();
        let right_keys: Vec<_> =
            join.keys.iter().zip(&key_types).map(|(pair, ty)| self.converted(pair[1], *ty, &inputs[1])).collect();
        let keyed = right_keys.iter().enumerate().map(|(index, key)| format!("{key} as `_key{index}`"));
        let (table, by) = (&inputs[1].name, right_keys.join(", "));
        let right = match join.kind {
            JoinKind::Lookup => {
                let rank = format!("row_number() over (partition by {by} order by true) as `_match`");
                self.view(&format!("select *\nfrom (select *, {rank} from {table})\nwhere `_match` = 1"))
            }
            JoinKind::MultiLookup => {
                let brought: indexmap::IndexSet<_> =
                    join.picks.iter().filter(|pick| pick.side == 1).map(|pick| pick.from).collect();
                let gather = |column: &ColumnId| match (self.symbols[*column].ty, inputs[1].column(*column)) {
                    (Type::Number, name) => format!("sum({name}) as {name}"),
                    (_, name) => format!("nullif(sort_array(collect_list({name})), array()) as {name}"),
                };
                self.view(&format!("{}\ngroup by {by}", select(keyed.chain(brought.iter().map(gather)), table)))
            }
            _ => table.clone(),
        };
        let tests = join.keys.iter().enumerate().map(|(index, pair)| {
            let key =
                if join.kind == JoinKind::MultiLookup { format!("`_key{index}`") } else { inputs[1].column(pair[1]) };
            let [left, right] = [(pair[0], format!("l.{}", inputs[0].column(pair[0]))), (pair[1], format!("r.{key}"))]
                .map(|(column, name)| match (self.symbols[column].ty, key_types[index]) {
                    (Type::Boolean, Type::Text) => format!("string({name})"),
                    (Type::Text, Type::Number) => format!("double({name})"),
                    _ => name,
                });
            format!("{left} = {right}")
        });
        let tests: Vec<_> = tests.collect();
        let items = join.picks.iter().map(|pick| {
            let (side, name) = (["l", "r"][pick.side], inputs[pick.side].column(pick.from));
            format!("{side}.{}", aliased(name, self.declare(pick.column, output)))
        });
        let on = if tests.is_empty() { String::new() } else { format!("\n  on {}", tests.join(" and ")) };
        select(
            items,
            &format!("{} l\n{} join {right} r{on}", inputs[0].name, join.kind.spelling(THIRD).unwrap_or_default()),
        )
    }
}
