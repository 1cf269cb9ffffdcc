//! Settles the type of every column and builds every expression with explicit conversions.

use super::build::Builder;
use super::{
    Basis, Column, ColumnId, Expr, Format, Function, JoinKind, Measure, Node, Op, Pipeline, Reducer, Symbols, Type,
};
use crate::finding::{Code, Findings, Span};

pub fn assign_types(pipeline: &mut Pipeline, findings: &mut Findings) {
    super::infer::infer(pipeline);
    let Pipeline { nodes, symbols, format, .. } = pipeline;
    for node in nodes {
        findings.enter(&node.origin.id);
        if *format == Format::Dpe {
            assume_text(&node.op, symbols);
        }
        type_node(node, symbols, findings);
    }
    findings.leave();
}

/// DPE sees a checkbox, and a field that nothing tells about, as text.
fn assume_text(op: &Op, symbols: &mut Symbols) {
    let is_checkbox_text = matches!(op, Op::Source(source) if !source.object.kind.in_data_cloud());
    if matches!(op, Op::Source(_) | Op::Opaque(_)) {
        op.lineage(|column, _| match &mut symbols[column] {
            column if column.ty == Type::Unknown => (column.ty, column.basis) = (Type::Text, Basis::Default),
            column if (column.ty, column.basis) == (Type::Boolean, Basis::Use) && is_checkbox_text => {
                column.ty = Type::Text
            }
            _ => {}
        });
    }
}

fn inherit(symbols: &mut Symbols, column: ColumnId, from: ColumnId) {
    let (ty, basis, scale) = (symbols[from].ty, symbols[from].basis, symbols[from].scale);
    let column = &mut symbols[column];
    (column.ty, column.basis, column.scale) = (ty, basis, scale);
}

/// Builds `expr` in place as a value of type `ty`, and reports what the builder remarks.
pub fn type_expression(expr: &mut Expr, ty: Type, span: Span, symbols: &Symbols, findings: &mut Findings) {
    let mut builder = Builder::new(symbols);
    *expr = builder.build_as(std::mem::take(expr), ty);
    for (code, message) in builder.remarks {
        findings.add(code, span, message);
    }
}

/// Types one node, given the types of its inputs' columns.
pub fn type_node(node: &mut Node, symbols: &mut Symbols, findings: &mut Findings) {
    let span = node.origin.span;
    match &mut node.op {
        Op::Filter(condition) => {
            type_expression(condition, Type::Boolean, span, symbols, findings);
            check_placement(condition, false, span, findings);
        }
        Op::Compute(compute) => {
            for formula in &mut compute.formulas {
                // A column whose type was only inferred follows its formula.
                let column = &symbols[formula.column];
                let declared = if column.basis == Basis::Stated { column.ty } else { Type::Unknown };
                type_expression(&mut formula.expr, declared, formula.span, symbols, findings);
                if declared == Type::Unknown {
                    let (ty, scale) = (formula.expr.ty(symbols), formula.expr.scale(symbols));
                    let basis = formula.expr.columns().iter().map(|column| symbols[*column].basis).max();
                    let column = &mut symbols[formula.column];
                    (column.ty, column.basis) = (ty.or(column.ty), basis.unwrap_or_default().max(Basis::Use));
                    column.scale = scale.filter(|scale| ty == Type::Number && *scale < super::UNROUNDED);
                }
                let whole = if formula.expr.multiplies_rows() { &formula.expr.args()[0] } else { &formula.expr };
                check_placement(whole, compute.window.is_some(), formula.span, findings);
            }
        }
        Op::Aggregate(aggregate) => type_measures(&aggregate.measures, symbols, findings),
        Op::Hierarchy(tree) => type_measures(&tree.rollups, symbols, findings),
        Op::Join(join) => {
            join.keys.iter().for_each(|pair| warn_if_mixed(pair, span, symbols, findings));
            for pick in join.picks.iter().filter(|pick| pick.column != pick.from) {
                inherit(symbols, pick.column, pick.from);
                let Column { ty, basis, .. } = &mut symbols[pick.column];
                let may_be_number = matches!(ty, Type::Number | Type::Unknown) || *basis == Basis::Default;
                if join.kind == JoinKind::MultiLookup && pick.side == 1 && !may_be_number {
                    *ty = Type::MultiValue;
                }
            }
        }
        Op::Union(columns) => {
            for merged in columns {
                let members: Vec<_> = merged.from.iter().flatten().copied().collect();
                warn_if_mixed(&members, span, symbols, findings);
                let all = || members.iter().map(|member| &symbols[*member]);
                let ty = all().map(|member| member.ty).fold(Type::Unknown, Type::widen);
                let basis = all().map(|member| member.basis).max().unwrap_or_default();
                let scale = all().try_fold(0, |most, member| Some(member.scale?.max(most)));
                let column = &mut symbols[merged.column];
                (column.ty, column.basis, column.scale) = (ty, basis, scale);
            }
        }
        Op::Source(_) | Op::Drop(_) | Op::Sink(_) | Op::Opaque(_) => {}
    }
}

fn type_measures(measures: &[Measure], symbols: &mut Symbols, findings: &mut Findings) {
    for Measure { column, function, of } in measures {
        match (function, *of) {
            (Reducer::Count | Reducer::Unique, _) | (_, None) => {
                (symbols[*column].ty, symbols[*column].scale) = (Type::Number, Some(0))
            }
            (Reducer::Min | Reducer::Max, Some(of)) => inherit(symbols, *column, of),
            (_, Some(of)) => {
                let (ty, scale) = (symbols[of].ty, symbols[of].scale);
                if !matches!(ty, Type::Number | Type::Text | Type::Unknown) {
                    let message = format!("`{}` is {ty}, and this aggregate takes numbers", symbols[of].name);
                    findings.add(Code::TypeMismatch, symbols[*column].span, message);
                }
                (symbols[*column].ty, symbols[*column].scale) =
                    (Type::Number, scale.filter(|_| *function == Reducer::Sum));
            }
        }
    }
}

fn warn_if_mixed(members: &[ColumnId], span: Span, symbols: &Symbols, findings: &mut Findings) {
    let mut known = members.iter().map(|member| &symbols[*member]).filter(|member| member.ty != Type::Unknown);
    let Some(first) = known.next() else { return };
    if let Some(other) = known.find(|other| other.ty != first.ty && !(other.ty.is_temporal() && first.ty.is_temporal()))
    {
        let message = format!("`{}` is {} and meets `{}`, which is {}", first.name, first.ty, other.name, other.ty);
        findings.add(Code::MixedTypes, span, message);
    }
}

fn check_placement(expr: &Expr, has_window: bool, span: Span, findings: &mut Findings) {
    let is_window = |expr: &Expr| expr.function().is_some_and(Function::is_window);
    let problem = if expr.any(&Expr::multiplies_rows) {
        "EXPLODE must be a whole formula"
    } else if !has_window && expr.has_window() {
        "a window function can only be used in a compute-relative node"
    } else if has_window && expr.any(&|inner| is_window(inner) && inner.args().iter().any(Expr::has_window)) {
        "a window function cannot hold another"
    } else {
        return;
    };
    findings.add(Code::InvalidNode, span, problem);
}
