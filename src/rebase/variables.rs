//! Puts the base's variables back where a conversion wrote their values.

use crate::ir::build::Builder;
use crate::ir::*;
use crate::passes::instantiate;

/// A value that stands where the base has a variable.
pub struct Frozen {
    pub variable: VariableId,
    pub value: String,
}

fn is_varying(expr: &Expr) -> bool {
    expr.any(&|part| matches!(part, Expr::Column(_) | Expr::Variable(_)))
}

fn negated(expr: &Expr, symbols: &Symbols) -> Expr {
    Builder::new(symbols).call(Function::Not, [expr.clone()])
}

/// Each part of `base` that holds a variable, outermost first: as a conversion writes it, and as it is.
fn spellings(base: &Expr, symbols: &Symbols) -> Vec<(Expr, Expr)> {
    let mut spellings = Vec::new();
    base.walk(&mut |part| {
        if part.variables().is_empty() {
            return;
        }
        let written = instantiate(part, symbols);
        let is_list = matches!(part, Expr::Variable(id) if symbols[*id].kind == VariableKind::List);
        // A value that the base also spells out could be either.
        if is_list || written == *part || base.any(&|other| *other == written) {
            return;
        }
        match written.args_of(Function::And).filter(|_| part.function() == Some(Function::InList)) {
            // The search of a list has two parts, which merge into the connective around them.
            Some([search, guard]) => spellings.extend([
                (search.clone(), part.clone()),
                (guard.clone(), Expr::flag(true)),
                (negated(guard, symbols), Expr::flag(false)),
            ]),
            _ if part.ty(symbols) == Type::Boolean => {
                spellings
                    .extend([(written.clone(), part.clone()), (negated(&written, symbols), negated(part, symbols))]);
            }
            _ => spellings.push((written, part.clone())),
        }
    });
    spellings
}

fn replace(expr: &mut Expr, spellings: &mut Vec<(Expr, Expr)>) {
    match spellings.iter().position(|(written, _)| written == expr) {
        Some(at) => *expr = spellings.remove(at).1,
        None => expr.args_mut().iter_mut().for_each(|arg| replace(arg, spellings)),
    }
}

/// Restores the variables of `base` in `edited`, and returns those that a value may have taken the place of.
pub fn restore(edited: &mut Expr, base: &Expr, symbols: &Symbols) -> Vec<Frozen> {
    let mut lost = base.variables();
    if lost.is_empty() {
        return Vec::new();
    }
    replace(edited, &mut spellings(base, symbols));
    *edited = Builder::new(symbols).build(std::mem::take(edited));
    for kept in edited.variables() {
        if let Some(at) = lost.iter().position(|variable| *variable == kept) {
            lost.remove(at);
        }
    }
    lost.into_iter()
        .filter_map(|variable| Some(Frozen { variable, value: stand_in(edited, base, variable, symbols)? }))
        .collect()
}

/// The constants of a new call that is about the same columns as a use of `variable`, or that holds its value. If there
/// is none, that use was deleted.
fn stand_in(edited: &Expr, base: &Expr, variable: VariableId, symbols: &Symbols) -> Option<String> {
    let (own, mut subjects, mut is_bare) =
        (Expr::Variable(variable), Vec::new(), *base.uncast() == Expr::Variable(variable));
    base.walk(&mut |call| {
        if call.args().iter().any(|arg| *arg.uncast() == own) {
            is_bare |= call.columns().is_empty();
            subjects.extend(call.columns());
        }
    });
    let show = |constant: &Expr| constant.uncast().literal().map_or("VALUE".to_owned(), Value::to_string);
    let (value, mut found) = (instantiate(&own, symbols), (!is_varying(edited)).then(|| show(edited)));
    edited.walk(&mut |call| {
        let is_constant = |arg: &&Expr| !is_varying(arg) && **arg != Expr::NULL;
        let constants: Vec<_> = call.args().iter().filter(is_constant).collect();
        let is_about_it =
            is_bare || constants.contains(&&value) || call.columns().iter().any(|column| subjects.contains(column));
        if found.is_none() && !constants.is_empty() && is_about_it && !base.any(&|part| part == call) {
            let is_new =
                |constant: &&&Expr| call.function() == Some(Function::In) || !base.any(&|part| part == **constant);
            let new: Vec<_> = constants.iter().filter(is_new).map(|constant| show(constant)).collect();
            found = (!new.is_empty()).then(|| new.join(","));
        }
    });
    let is_any_left = || {
        is_bare
            || edited.columns().iter().any(|column| subjects.contains(column) && !is_used_apart(base, *column, &own))
    };
    found.or_else(|| is_any_left().then(|| "VALUE".to_owned()))
}

/// Whether `base` also uses the column in a call without the variable.
fn is_used_apart(base: &Expr, column: ColumnId, variable: &Expr) -> bool {
    base.any(&|call| call.args().contains(&Expr::Column(column)) && !call.any(&|part| part == variable))
}
