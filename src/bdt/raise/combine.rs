//! The nodes with several inputs: joins, appends and extensions.

use super::{Columns, Raiser, Stream, drop_slice, texts};
use crate::bdt::model::{self, Action};
use crate::finding::Code;
use crate::formula::vocabulary::Spelt;
use crate::ir::build::Builder;
use crate::ir::*;
use crate::syntax::model::{Any, Map, Text};
use compact_str::format_compact;

/// The decimals of a number in a data lake object.
const STORED_SCALE: u8 = 6;

impl<'p> Raiser<'p, '_> {
    pub(super) fn join(&mut self, join: &Join, right: &Origin, inputs: &[Stream<'p>]) -> Stream<'p> {
        let symbols = &self.pipeline.symbols;
        let number = join.picks.iter().find(|pick| pick.side == 1 && symbols[pick.from].ty == Type::Number);
        if let Some(pick) = number.filter(|_| matches!(join.kind, JoinKind::Lookup | JoinKind::MultiLookup)) {
            let message = format!("`{}` may be 0 where `{}` finds no match", symbols[pick.column].name, self.origin.id);
            self.findings.add(Code::LookupNumbers, self.origin.span, message);
        }
        self.join_as(join, &right.short_name(), "", [&inputs[0], &inputs[1]])
    }

    pub(super) fn join_as(&mut self, join: &Join, wanted: &str, part: &str, sides: [&Stream<'p>; 2]) -> Stream<'p> {
        let is_free = |qualifier: &Name| {
            !sides[0]
                .columns
                .names()
                .any(|name| name.split_once('.').is_some_and(|(head, _)| head.eq_ignore_ascii_case(qualifier)))
        };
        let mut candidates =
            std::iter::once(wanted.into()).chain((2..).map(|number| format_compact!("{wanted}{number}")));
        let qualifier: Name = candidates.find(is_free).unwrap_or_default();
        let mut picks: Vec<_> = join
            .picks
            .iter()
            .filter_map(|pick| Some((pick.side, sides[pick.side].columns.slot(pick.from)?, pick.column)))
            .collect();
        picks.sort_unstable();
        let (mut columns, mut dropped) = (Columns::with_capacity(picks.len()), Vec::new());
        let mut picks = picks.into_iter().peekable();
        for (side, input) in sides.iter().enumerate() {
            for (slot, name) in input.columns.names().enumerate() {
                let name = if side == 0 { name } else { self.concat([&qualifier, ".", name]) };
                let mut is_kept = false;
                while let Some((.., column)) = picks.next_if(|pick| (pick.0, pick.1) == (side, slot)) {
                    is_kept |= columns.share(column, name);
                }
                dropped.extend((!is_kept).then_some(name));
            }
        }
        let keys = |side: usize| {
            (!join.keys.is_empty()).then(|| texts(join.keys.iter().map(|pair| sides[side].columns.name(pair[side]))))
        };
        let parameters = model::Join {
            kind: Spelt(join.kind),
            left_keys: keys(0),
            right_keys: keys(1),
            right_qualifier: Some(qualifier.into()),
            ..Default::default()
        };
        let joined = self.emit(Action::Join, [part, ""], &sides, parameters);
        self.steps[joined.step].1.schema = Some(drop_slice(dropped));
        Stream { columns: columns.into(), ..joined }
    }

    pub(super) fn append(&mut self, merged: &[Merged], inputs: Vec<Stream<'p>>) -> Stream<'p> {
        let count = inputs.len();
        let mut sides = inputs.into_iter().enumerate();
        let mut top = sides.next().map(|(_, top)| self.align(merged, 0, top)).unwrap_or_default();
        for (side, bottom) in sides {
            let bottom = self.align(merged, side, bottom);
            let mappings = merged.iter().filter_map(|one| {
                let (top, bottom) = (top.columns.get(one.column)?.into(), bottom.columns.get(one.column)?.into());
                Some(model::AppendMapping { top: Some(top), bottom: Some(bottom), ..Default::default() })
            });
            let parameters =
                model::Append { mappings: mappings.collect(), maps_by_name: Some(false), ..Default::default() };
            let part = if side + 1 == count { String::new() } else { format!("Part{side}") };
            top = Stream {
                columns: top.columns.clone(),
                ..self.emit(Action::Append, [&part, ""], &[&top, &bottom], parameters)
            };
        }
        top
    }

    /// One side of an append, with its columns under their merged identities and of their merged types.
    /// The top side also gets a name of its own for every column of the result.
    fn align(&mut self, merged: &[Merged], side: usize, mut input: Stream<'p>) -> Stream<'p> {
        let (symbols, span) = (&self.pipeline.symbols, self.origin.span);
        let own: Vec<_> = input.columns.identities().collect();
        let mut is_claimed = vec![false; input.columns.names().len()];
        let part = if side == 0 { "Fill".to_owned() } else { format!("Fill{side}") };
        self.open_box = None;
        for one in merged {
            let declared = &symbols[one.column];
            let expr = match one.from[side].and_then(|from| Some((from, input.columns.slot(from)?))) {
                Some((from, slot)) if symbols[from].ty.or(declared.ty) == declared.ty && !is_claimed[slot] => {
                    is_claimed[slot] = side == 0;
                    let name = input.columns.name(from);
                    input.columns_mut().share(one.column, name);
                    continue;
                }
                Some((from, _)) => Builder::new(symbols).coerce(Expr::Column(from), declared.ty),
                None if side == 0 => Expr::NULL,
                None => continue,
            };
            let scale = if expr == Expr::NULL { declared.scale.or(Some(STORED_SCALE)) } else { declared.scale };
            let declared = Column { scale, ..declared.clone() };
            input = self.formula(&Formula { column: one.column, expr, span }, &declared, None, &part, input);
        }
        let dropped = input.columns_mut().remove(&own);
        match self.open_box {
            _ if dropped.is_empty() => {}
            Some(_) => self.steps[input.step].1.schema = Some(drop_slice(dropped)),
            None => input = self.then(Action::Schema, [&part, "Drop"], input, drop_slice(dropped)),
        }
        input
    }

    pub(super) fn opaque(&mut self, opaque: &'p Opaque, inputs: Vec<Stream<'p>>) -> Stream<'p> {
        let (namespace, name, arguments) = match &opaque.kind {
            OpaqueKind::Extension { namespace, name, arguments } => (namespace, name, arguments),
            OpaqueKind::Foreign { what, .. } => {
                self.refuse(what);
                let stand_in = self.emit(
                    Action::Extension,
                    ["", ""],
                    &inputs.iter().collect::<Vec<_>>(),
                    model::Extension::default(),
                );
                return Stream { columns: self.passed_columns(opaque).into(), ..stand_in };
            }
        };
        self.findings.add(
            Code::Extension,
            self.origin.span,
            format!("the extension `{namespace}.{name}` must exist in Data Cloud"),
        );
        let is_alone = inputs.len() == 1;
        let renamed = inputs.into_iter().zip(&opaque.inputs).map(|(input, seen)| {
            self.open_box = None;
            self.rename_all(seen, if is_alone { "" } else { "Names" }, input)
        });
        let inputs: Vec<_> = renamed.collect();
        self.open_box = self.open_box.filter(|_| is_alone);
        let arguments = arguments.iter().map(|(key, value)| (Text::new(&**key), Any::of(Text::new(&**value))));
        let parameters = model::Extension {
            name: Text::new(&**name),
            namespace: Text::new(&**namespace),
            arguments: Some(Map(arguments.collect())),
            ..Default::default()
        };
        let called = self.emit(Action::Extension, ["", "Call"], &inputs.iter().collect::<Vec<_>>(), parameters);
        Stream { columns: self.passed_columns(opaque).into(), ..called }
    }

    fn passed_columns(&self, opaque: &'p Opaque) -> Columns<'p> {
        let mut columns = Columns::default();
        opaque.inputs.iter().flatten().for_each(|(name, column)| _ = columns.share(*column, name));
        opaque.added.iter().for_each(|column| _ = columns.share(*column, &self.pipeline.symbols[*column].name));
        columns
    }

    /// Puts each column under the name that an extension sees it by.
    fn rename_all(&mut self, seen: &'p [(Name, ColumnId)], part: &str, mut input: Stream<'p>) -> Stream<'p> {
        let mut settled = rustc_hash::FxHashSet::default();
        for (name, column) in seen {
            let Some(slot) = input.columns.slot(*column) else { continue };
            if let Some(holder) = input.columns.slot_named(name).filter(|holder| *holder != slot) {
                input = self.rename(holder, input.columns.free(name, self.arena), part, input);
            }
            if !settled.insert(slot) {
                let copy = Formula { column: *column, expr: Expr::Column(*column), span: self.origin.span };
                input = self.formula(
                    &copy,
                    &Column { name: name.clone(), ..self.pipeline.symbols[*column].clone() },
                    None,
                    part,
                    input,
                );
            } else if input.columns.name(*column) != name {
                input = self.rename(slot, name, part, input);
            }
        }
        input
    }

    fn rename(&mut self, slot: usize, name: &'p str, part: &str, mut input: Stream<'p>) -> Stream<'p> {
        let new = model::Properties { name: Some(name.into()), label: Some(name.into()), ..Default::default() };
        let edit =
            model::Edit { name: input.columns_mut().rename(slot, name).into(), new: Some(new), ..Default::default() };
        self.then(Action::Schema, [part, name], input, model::Schema { fields: Some(vec![edit]), ..Default::default() })
    }
}
