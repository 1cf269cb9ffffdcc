//! Inlines the variables that have a value, and reads the others from the parameter object.

use crate::finding::{Code, Findings};
use crate::formula::expand;
use crate::ir::flow::Flow;
use crate::ir::names::Namer;
use crate::ir::typing::type_expression;
use crate::ir::validate::{Columns, step};
use crate::ir::*;
use crate::org::naming;
use std::collections::BTreeMap;

/// Whether `$0` is a whole item of the list `$1`. An item can have one space on either side.
const SEARCH: &str =
    "contains(concat(',', replace(replace(trim($1), ', ', ','), ' ,', ','), ','), concat(',', $0, ','))";
/// A number's text without the zeros that its stored type adds.
const PLAIN_NUMBER: &str = "case when contains($0, '.') then rtrim(rtrim($0, '0'), '.') else string($0) end";

pub fn bind(pipeline: &mut Pipeline, kind: ObjectKind, findings: &mut Findings) {
    if pipeline.symbols.variables.is_empty() {
        return;
    }
    report_logic_and_defaults(pipeline, findings);
    inline_values(pipeline, findings);
    let uses: Vec<_> =
        pipeline.nodes.iter().map(|node| variables_of(&node.op)).filter(|used| !used.is_empty()).collect();
    let (users, mut unbound) = (uses.len(), uses.concat());
    unbound.sort_by_key(|id| &pipeline.symbols[*id].name);
    unbound.dedup();
    // Each node that reads the parameter row gets all its columns, and names those that it drops.
    if unbound.len() * users > MAX_COLUMNS {
        findings.leave();
        let message = format!(
            "{users} nodes that read {} variables have more than {MAX_COLUMNS} columns between them",
            unbound.len()
        );
        findings.add(Code::Limit, pipeline.span, message).help("give the variables values, or split the definition");
    } else if !unbound.is_empty() {
        super::require_name(pipeline, findings);
        read_parameters(pipeline, &unbound, kind, findings);
    }
}

fn variables_of(op: &Op) -> Vec<VariableId> {
    op.exprs().flat_map(Expr::variables).collect()
}

fn report_logic_and_defaults(pipeline: &mut Pipeline, findings: &mut Findings) {
    let Pipeline { nodes, symbols, .. } = pipeline;
    let present: rustc_hash::FxHashSet<_> = nodes.iter().map(|node| node.origin.id.clone()).collect();
    findings.leave();
    for variable in
        symbols.variables.iter().filter(|variable| variable.given.is_none() && variable.kind != VariableKind::File)
    {
        if let Some(default) =
            variable.default.as_ref().filter(|_| variable.users.iter().any(|user| present.contains(user)))
        {
            let value = if variable.kind == VariableKind::Logic { String::new() } else { format!(", `{default}`") };
            findings.add(
                Code::DefaultInlined,
                variable.span,
                format!("`{}` is fixed at its default{value}", variable.name),
            );
        }
    }
    let is_unbound = |variable: &&Variable| {
        variable.kind == VariableKind::Logic && variable.given.is_none() && variable.default.is_none()
    };
    let unbound: BTreeMap<_, _> =
        symbols.variables.iter().filter(is_unbound).map(|variable| (variable.placeholder(), &variable.name)).collect();
    for node in nodes.iter_mut().filter(|_| !unbound.is_empty()) {
        findings.enter(&node.origin.id);
        let example = if matches!(node.op, Op::Filter(Expr::Foreign(_))) {
            r#"{"filterCondition":"1","criteria":[...]}"#
        } else {
            "FORMULA"
        };
        node.op.exprs_mut().for_each(|expr| {
            expr.walk_mut(&mut |part| {
                if let Expr::Foreign(foreign) = part
                    && let Some(name) = unbound.get(&foreign.what)
                {
                    let message = format!("`{name}` holds logic and has no value");
                    findings
                        .add(Code::NeedsValue, foreign.place, message)
                        .help(format!("pass --var '{name}={example}'"));
                    *part = Expr::NULL;
                }
            });
        });
    }
}

/// Replaces each variable for which `value` has an expression, and rebuilds what used it.
fn substitute(node: &mut Node, symbols: &Symbols, findings: &mut Findings, value: impl Fn(VariableId) -> Option<Expr>) {
    findings.enter(&node.origin.id);
    for expr in node.op.exprs_mut() {
        let mut is_changed = false;
        expr.walk_mut(&mut |part| {
            if let Expr::Variable(id) = *part
                && let Some(value) = value(id)
            {
                (*part, is_changed) = (value, true);
            }
        });
        if is_changed {
            type_expression(expr, Type::Unknown, node.origin.span, symbols, findings);
        }
    }
}

pub fn inline_values(pipeline: &mut Pipeline, findings: &mut Findings) {
    let Pipeline { nodes, symbols, .. } = pipeline;
    nodes.iter_mut().for_each(|node| substitute(node, symbols, findings, |id| symbols[id].value.clone()));
}

/// The expression as a transform has it, except that a variable without a value stays a variable.
pub fn instantiate(expr: &Expr, symbols: &Symbols) -> Expr {
    let (mut node, ignored) = (
        Node { op: Op::Filter(expr.clone()), inputs: Vec::new(), origin: Origin::default() },
        &mut Findings::default(),
    );
    substitute(&mut node, symbols, ignored, |id| symbols[id].value.clone());
    search_lists(&mut node, symbols, ignored);
    node.op.exprs_mut().next().map(std::mem::take).unwrap_or_default()
}

/// Spells out each test against a list that is not a literal.
fn search_lists(node: &mut Node, symbols: &Symbols, findings: &mut Findings) {
    for expr in node.op.exprs_mut().filter(|expr| expr.any(&|part| part.function() == Some(Function::InList))) {
        expr.walk_mut(&mut |part| {
            let Some([item, list]) = part.args_of(Function::InList) else { return };
            *part = match item.ty(symbols) {
                Type::Number => expand(SEARCH, &[expand(PLAIN_NUMBER, std::slice::from_ref(item)), list.clone()]),
                _ => expand(
                    &format!("{SEARCH} and (not contains($0, ',') or $1 is null)"),
                    &[item.clone(), list.clone()],
                ),
            };
        });
        type_expression(expr, Type::Unknown, node.origin.span, symbols, findings);
    }
}

fn read_parameters(pipeline: &mut Pipeline, unbound: &[VariableId], kind: ObjectKind, findings: &mut Findings) {
    let object = naming::object(&pipeline.name, naming::PARAMS_ENDING, kind);
    let mut flow = Flow::<Columns>::new(pipeline.readers());
    let old_inputs: Vec<_> = pipeline.nodes.iter().map(|node| node.inputs.clone()).collect();
    let mut needs_row = Vec::with_capacity(old_inputs.len());
    let mut row = None;
    pipeline.rewrite(|pipeline, id, mut node| {
        let mut used = variables_of(&node.op);
        used.sort_by_key(|id| &pipeline.symbols[*id].name);
        used.dedup();
        let inputs = flow.take_all(&old_inputs[id]);
        let is_gated = is_empty_without(&node.op, old_inputs[id].iter().map(|input| needs_row[*input]).collect());
        let joins_row = !used.is_empty() || (matches!(node.op, Op::Sink(_)) && !is_gated);
        needs_row.push(is_gated || joins_row);
        let mut kept: Vec<_> =
            inputs.iter().filter(|_| joins_row).flat_map(|columns| columns.iter().copied()).collect();
        flow.put(id, step(&node.op, inputs, &mut Vec::new()));
        if !joins_row {
            return pipeline.keep(node);
        }
        let (row, columns) =
            row.get_or_insert_with(|| parameter_row(pipeline, &object, unbound, &node.origin, findings));
        let symbols = &mut pipeline.symbols;
        let brought: BTreeMap<_, _> = used.iter().map(|id| (*id, symbols.add(symbols[columns[id]].clone()))).collect();
        substitute(&mut node, symbols, findings, |id| brought.get(&id).copied().map(Expr::Column));
        search_lists(&mut node, symbols, findings);
        kept.sort();
        let left = kept.into_iter().map(|column| Pick { side: 0, from: column, column });
        let picks =
            left.chain(used.iter().map(|id| Pick { side: 1, from: columns[id], column: brought[id] })).collect();
        let join = Op::Join(Join { kind: JoinKind::Cross, keys: Vec::new(), picks });
        node.inputs[0] = pipeline.push(join, vec![node.inputs[0], *row], node.origin.helper("Params"));
        let origin = node.origin.clone();
        let user = pipeline.keep(node);
        if used.is_empty() {
            user
        } else {
            pipeline.push(Op::Drop(brought.into_values().collect()), vec![user], origin)
        }
    });
}

/// Whether `op` puts out no rows when each input that is marked has none.
fn is_empty_without(op: &Op, marked: Vec<bool>) -> bool {
    match op {
        Op::Source(_) | Op::Opaque(_) => false,
        Op::Aggregate(aggregate) if aggregate.groups.is_empty() => false,
        Op::Join(join) => marked.contains(&true) && (0..2).all(|side| marked[side] || !join.kind.keeps(side)),
        _ => !marked.contains(&false),
    }
}

/// The node that puts out the one complete `current` row, and its column for each variable.
fn parameter_row(
    pipeline: &mut Pipeline,
    object: &Object,
    unbound: &[VariableId],
    user: &Origin,
    findings: &mut Findings,
) -> (NodeId, BTreeMap<VariableId, ColumnId>) {
    let symbols = &mut pipeline.symbols;
    let mut stems = Namer::new(naming::STEM_LIMIT);
    stems.reserve(naming::stem(naming::PARAMS_KEY));
    let key = symbols.helper(naming::PARAMS_KEY, Type::Text, user.span);
    let mut fields = vec![SourceField { name: naming::PARAMS_KEY.into(), column: key }];
    let mut tests = vec![Expr::call(Function::Equal, [Expr::Column(key), Expr::text(naming::PARAMS_ROW)])];
    let mut columns = BTreeMap::new();
    findings.leave();
    for &id in unbound {
        let (variable, name) = (&symbols[id], super::staging::new_field(&symbols[id].name, &mut stems));
        let form = if variable.kind == VariableKind::List {
            ", with commas between its items and no trailing zeros on numbers"
        } else {
            ""
        };
        findings.add(
            Code::Parameter,
            variable.span,
            format!("`{}` is read from `{}.{name}`{form}", variable.name, object.name),
        );
        let column = symbols
            .add(Column { role: Role::Parameter(id), ..Column::new(name.clone(), variable.ty(), variable.span) });
        tests.push(Expr::call(Function::Not, [Expr::call(Function::IsNull, [Expr::Column(column)])]));
        fields.push(SourceField { name, column });
        columns.insert(id, column);
    }
    let source = Source { object: object.clone(), fields, details: Details::new() };
    let load = pipeline.push(Op::Source(source), Vec::new(), user.helper("Params_Load"));
    (pipeline.push(Op::Filter(Expr::Call(Function::And, tests)), vec![load], user.helper("Params_Row")), columns)
}
