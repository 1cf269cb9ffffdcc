//! Spells out what one DPE node cannot hold.

use super::criteria;
use crate::finding::{Code, Findings};
use crate::formula::expand;
use crate::ir::typing::type_node;
use crate::ir::*;

struct Expander<'a> {
    pipeline: &'a mut Pipeline,
    findings: &'a mut Findings,
    origin: Origin,
    /// Helper columns that are still in the node's output.
    leftovers: Vec<ColumnId>,
}

pub fn expand_nodes(pipeline: &mut Pipeline, findings: &mut Findings) {
    pipeline.rewrite(|pipeline, _, node| {
        findings.enter(&node.origin.id);
        Expander { pipeline, findings, origin: node.origin, leftovers: Vec::new() }.node(node.op, node.inputs)
    });
    findings.leave();
}

impl Expander<'_> {
    fn node(mut self, mut op: Op, mut inputs: Vec<NodeId>) -> NodeId {
        match &mut op {
            // A refused formula is reported where it stands.
            Op::Filter(condition)
                if criteria::spell(condition, &self.pipeline.symbols, &|_| Name::default()).is_none() =>
            {
                let test = expand("case when $0 then 1 else 0 end", &[std::mem::take(condition)]);
                let flag = self.add("Keep_Row", test, None, "Flag", &mut inputs[0]);
                *condition = Expr::call(Function::Equal, [Expr::Column(flag), Expr::number(1)]);
                self.leftovers.push(flag);
            }
            Op::Join(join) if join.kind == JoinKind::Cross => {
                join.keys = vec![[0, 1].map(|side| self.constant(["Left", "Right"][side], &mut inputs[side]))];
                join.kind = JoinKind::Inner;
            }
            Op::Join(_) if inputs[0] == inputs[1] => _ = self.constant("Right", &mut inputs[1]),
            Op::Union(_) => {
                let mut seen = rustc_hash::FxHashSet::default();
                for input in inputs.iter_mut().filter(|input| !seen.insert(**input)) {
                    let constant = self.constant("Again", input);
                    *input = self.pipeline.push(Op::Drop(vec![constant]), vec![*input], self.origin.helper("Again"));
                }
            }
            Op::Aggregate(aggregate) => self.aggregate(aggregate, &mut inputs[0]),
            Op::Hierarchy(tree) if tree.path.is_none() => {
                tree.path = Some(self.pipeline.symbols.helper("Path", Type::Text, self.origin.span));
                self.leftovers.extend(tree.path);
            }
            Op::Compute(Compute { formulas, window: Some(window) }) => {
                for mut formula in std::mem::take(formulas) {
                    self.hoist_windows(&mut formula, window, &mut inputs[0]);
                    let compute = Compute { formulas: vec![formula], window: Some(window.clone()) };
                    inputs[0] = self.pipeline.push(Op::Compute(compute), vec![inputs[0]], self.origin.clone());
                }
            }
            _ => {}
        }
        let part = if matches!(op, Op::Compute(_)) { self.origin.clone() } else { self.origin.helper("Drop") };
        let main = self.pipeline.push(op, inputs, self.origin);
        if self.leftovers.is_empty() { main } else { self.pipeline.push(Op::Drop(self.leftovers), vec![main], part) }
    }

    /// Puts a node with one formula after `input`, and returns its column.
    fn add(&mut self, name: &str, expr: Expr, window: Option<&Window>, part: &str, input: &mut NodeId) -> ColumnId {
        let (span, symbols) = (self.origin.span, &mut self.pipeline.symbols);
        let column = symbols.helper(name, Type::Unknown, span);
        let op = Op::Compute(Compute { formulas: vec![Formula { column, expr, span }], window: window.cloned() });
        let origin = if part.is_empty() { self.origin.clone() } else { self.origin.helper(part) };
        let mut node = Node { op, inputs: vec![*input], origin };
        type_node(&mut node, symbols, self.findings);
        *input = self.pipeline.keep(node);
        column
    }

    /// DPE groups by text only, and any type will do for the rest.
    fn constant(&mut self, part: &str, input: &mut NodeId) -> ColumnId {
        self.add("Every_Row", Expr::text("1"), None, part, input)
    }

    fn aggregate(&mut self, aggregate: &mut Aggregate, input: &mut NodeId) {
        if aggregate.measures.is_empty() {
            let column = self.pipeline.symbols.helper("Row_Count", Type::Number, self.origin.span);
            aggregate.measures.push(Measure { column, function: Reducer::Count, of: None });
            self.leftovers.push(column);
        }
        if aggregate.groups.is_empty() || aggregate.measures.iter().any(|measure| measure.of.is_none()) {
            let constant = self.constant("Constant", input);
            aggregate.measures.iter_mut().for_each(|measure| _ = measure.of.get_or_insert(constant));
            if aggregate.groups.is_empty() {
                let message =
                    format!("`{}` has no groupings; from no rows it now gives no row, and not one", self.origin.id);
                self.findings.add(Code::Rewritten, self.origin.span, message);
                aggregate.groups.push(constant);
                self.leftovers.push(constant);
            }
        }
    }

    /// In a DPE a window call is a whole formula, and its argument is a field.
    fn hoist_windows(&mut self, formula: &mut Formula, window: &Window, input: &mut NodeId) {
        let is_window = |expr: &Expr| expr.function().is_some_and(Function::is_window);
        if formula.expr.has_foreign() {
            return;
        }
        let name = self.pipeline.symbols[formula.column].name.clone();
        formula.expr.walk_mut(&mut |call| {
            let has_formula = is_window(call) && call.args().first().is_some_and(|arg| arg.column().is_none());
            if has_formula {
                let column =
                    self.add(&format!("{name}_Input"), std::mem::take(&mut call.args_mut()[0]), None, "", input);
                call.args_mut()[0] = Expr::Column(column);
                self.leftovers.push(column);
            }
        });
        if is_window(&formula.expr) {
            return;
        }
        let mut hoisted: Vec<(Expr, ColumnId)> = Vec::new();
        formula.expr.walk_mut(&mut |call| {
            if let Some(function) = call.function().filter(|function| function.is_window()) {
                let known = hoisted.iter().find(|(earlier, _)| earlier == call).map(|(_, column)| *column);
                let column = known.unwrap_or_else(|| {
                    self.add(&format!("{name}_{function:?}"), call.clone(), Some(window), "", input)
                });
                let call = std::mem::replace(call, Expr::Column(column));
                hoisted.extend(known.is_none().then_some((call, column)));
            }
        });
        self.leftovers.extend(hoisted.into_iter().map(|(_, column)| column));
    }
}
