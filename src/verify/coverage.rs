//! What the rows tried so far have reached in one definition.

use super::side::Side;
use crate::eval::Evaluator;
use crate::eval::table::Table;
use crate::ir::{Expr, Function, NodeId, Op, Type, Value};

/// A test inside a filter or a formula, with the outcomes that it has had.
struct Test<'p> {
    node: NodeId,
    expr: &'p Expr,
    /// True and false, and then the same in a world where the node's rows got to an output.
    seen: [bool; 4],
}

pub struct Coverage<'p> {
    side: &'p Side,
    tests: Vec<Test<'p>>,
    /// By node: a bit for each kind of result that it has had on the way to an output.
    shapes: Vec<u16>,
    /// By node: whether it ends the part of the definition that can be computed.
    is_end: Vec<bool>,
}

fn collect<'p>(expr: &'p Expr, is_test: &impl Fn(&Expr) -> bool, tests: &mut Vec<&'p Expr>) {
    let is_connective = matches!(expr.function(), Some(Function::And | Function::Or | Function::Not));
    if is_test(expr) && !is_connective && expr.literal().is_none() {
        tests.extend((!expr.has_window()).then_some(expr));
    }
    expr.args().iter().for_each(|arg| collect(arg, is_test, tests));
}

impl<'p> Coverage<'p> {
    pub fn new(side: &'p Side) -> Self {
        let (nodes, mut tests) = (&side.pipeline.nodes, Vec::new());
        let mut is_end: Vec<_> = side.obstacles.iter().map(Option::is_none).collect();
        for (id, node) in nodes.iter().enumerate().filter(|(id, _)| side.obstacles[*id].is_none()) {
            node.inputs.iter().for_each(|input| is_end[*input] = false);
            let mut exprs = Vec::new();
            node.op
                .exprs()
                .for_each(|expr| collect(expr, &|part| part.ty(&side.pipeline.symbols) == Type::Boolean, &mut exprs));
            tests.extend(exprs.into_iter().map(|expr| Test { node: id, expr, seen: [false; 4] }));
        }
        Coverage { side, tests, shapes: vec![0; nodes.len()], is_end }
    }

    /// By node: whether it has rows, and so has every node on some way from it to an output.
    pub fn flowing(&self, tables: &[Table]) -> Vec<bool> {
        let mut flowing = self.is_end.clone();
        for (id, node) in self.side.pipeline.nodes.iter().enumerate().rev() {
            flowing[id] &= !tables[id].is_empty();
            if flowing[id] {
                node.inputs.iter().for_each(|input| flowing[*input] = true);
            }
        }
        flowing
    }

    pub fn has_flowed(&self, node: NodeId) -> bool {
        self.shapes[node] != 0
    }

    /// Takes in one run, and says whether it showed anything new.
    pub fn record(&mut self, tables: &[Table], flowing: &[bool], evaluator: &Evaluator) -> bool {
        let (nodes, mut is_new) = (&self.side.pipeline.nodes, false);
        for (id, node) in nodes.iter().enumerate().filter(|(id, _)| flowing[*id]) {
            let own = tables[id].len();
            let against =
                node.inputs.iter().take(2).fold(0, |code, input| code * 3 + (own.cmp(&tables[*input].len()) as i8 + 1));
            let shape = 1 << against | u16::from(own > 1) << 9;
            is_new |= self.shapes[id] | shape != self.shapes[id];
            self.shapes[id] |= shape;
        }
        for test in &mut self.tests {
            let (node, level) = (&nodes[test.node], 2 * usize::from(flowing[test.node]));
            let table = &tables[if matches!(node.op, Op::Filter(_)) { node.inputs[0] } else { test.node }];
            for row in table.rows() {
                if test.seen[level] && test.seen[level + 1] {
                    break;
                }
                let outcome = usize::from(evaluator.value(test.expr, table, row) != Value::Boolean(true));
                is_new |= !test.seen[level + outcome];
                (test.seen[outcome], test.seen[level + outcome]) = (true, true);
            }
        }
        is_new
    }

    /// How many outcomes of the filters' tests were seen, and how many there are.
    pub fn filter_branches(&self) -> (usize, usize) {
        let tests = self.tests.iter().filter(|test| matches!(self.side.pipeline.nodes[test.node].op, Op::Filter(_)));
        tests.fold((0, 0), |(seen, all), test| (seen + usize::from(test.seen[0]) + usize::from(test.seen[1]), all + 2))
    }
}
