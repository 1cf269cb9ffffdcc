//! Filters, and the operands that they share with buckets.

use super::{Lowerer, text};
use crate::bdt::model::{Filter, FilterTest, SqlFilter};
use crate::finding::Code;
use crate::formula::vocabulary::{BDT, Test, Vocabulary};
use crate::formula::{expand, logic};
use crate::ir::scope::Relation;
use crate::ir::{Evidence, Expr, Function, Op, Type, Value};
use crate::syntax::Node;
use crate::syntax::model::{Record, parse_whole, same_keyword};
use Function::*;

/// For each unit of a relative date, the first day of the period that is `$0` periods from this one.
const PERIODS: &[(&str, &str)] = &[
    ("N_DAYS", "date_add(current_date(), $0)"),
    ("N_WEEKS", "date_add(current_date(), 7 * $0 + 1 - dayofweek(current_date()))"),
    ("N_MONTHS", "add_months(trunc(current_date(), 'month'), $0)"),
    ("N_QUARTERS", "add_months(trunc(current_date(), 'quarter'), 3 * $0)"),
    ("N_YEARS", "add_months(trunc(current_date(), 'year'), 12 * $0)"),
];

pub(super) enum Operand {
    Value(Expr),
    /// Its first day, and the first day after it.
    Period([Expr; 2]),
}

impl Operand {
    pub(super) fn compare(self, subject: &Expr, function: Function) -> Expr {
        let test = |function, bound| Expr::call(function, [subject.clone(), bound]);
        match (self, function) {
            (Operand::Value(value), _) => test(function, value),
            (Operand::Period([start, _]), Less | GreaterOrEqual) => test(function, start),
            (Operand::Period([_, end]), Greater) => test(GreaterOrEqual, end),
            (Operand::Period([_, end]), LessOrEqual) => test(Less, end),
            (Operand::Period([start, end]), _) => Expr::call(And, [test(GreaterOrEqual, start), test(Less, end)]),
        }
    }
}

impl Lowerer<'_, '_> {
    pub(super) fn sql_filter(&mut self, filter: &SqlFilter, input: Relation) -> Relation {
        let condition = self.sql(&filter.condition, filter.language, &input);
        self.cx.then(input, Op::Filter(condition))
    }

    pub(super) fn filter(&mut self, filter: &Filter, input: Relation) -> Relation {
        self.cx.require(!filter.tests.is_empty(), "has no `filterExpressions`");
        let tests =
            filter.tests.iter().zip(1..).map(|(test, number)| (number, self.test(test, &input), test.head())).collect();
        let span = filter.logic.as_ref().map_or(self.cx.origin.span, |logic| logic.span);
        let condition = logic::combine(text(&filter.logic), span, tests, self.cx.findings);
        self.cx.then(input, Op::Filter(condition))
    }

    fn test(&mut self, test: &FilterTest, input: &Relation) -> Expr {
        let (column, ty) = (self.field(input, &test.field), test.ty.unwrap_or_default().0);
        self.cx.hint(column, ty, Evidence::Told);
        let (subject, operator) = (Expr::Column(column), &test.operator);
        let given: Vec<_> = test.operands.iter().filter_map(|operand| operand.node()).collect();
        let known = Test::parse(operator, BDT);
        let is_range = same_keyword(operator, "IN_RANGE") || same_keyword(operator, "BETWEEN");
        let count = match known {
            Some(Test(IsNull, _)) => 0..=usize::MAX,
            Some(Test(function, _)) if function.is_ordering() => 1..=1,
            _ if is_range => 2..=2,
            _ => 1..=usize::MAX,
        };
        if !count.contains(&given.len()) {
            self.cx.findings.add(
                Code::ArgumentCount,
                test.head(),
                format!("`{operator}` does not take {} operands", given.len()),
            );
            return Expr::NULL;
        }
        let Some(Test(function, is_negated)) = known else {
            if is_range {
                let ends = given.iter().zip([GreaterOrEqual, LessOrEqual]).filter(|(end, _)| !is_open_end(end));
                return Expr::connect(
                    And,
                    ends.map(|(end, function)| self.operand(end, ty).compare(&subject, function)).collect(),
                );
            }
            return self.other_test(test, subject, &given);
        };
        let (function, is_negated) = match function {
            NotEqual => (Equal, true),
            In => (Equal, is_negated),
            _ => (function, is_negated),
        };
        let operands: Vec<_> =
            given.iter().filter(|_| function != IsNull).map(|operand| self.operand(operand, ty)).collect();
        let holds = match function {
            IsNull => Expr::call(IsNull, [subject]),
            Equal if operands.iter().all(|operand| matches!(operand, Operand::Value(_))) => {
                let values = operands
                    .into_iter()
                    .filter_map(|operand| if let Operand::Value(value) = operand { Some(value) } else { None });
                Expr::Call(In, std::iter::once(subject).chain(values).collect())
            }
            _ => Expr::connect(Or, operands.into_iter().map(|operand| operand.compare(&subject, function)).collect()),
        };
        if is_negated { Expr::call(Not, [holds]) } else { holds }
    }

    fn other_test(&mut self, test: &FilterTest, subject: Expr, given: &[&Node]) -> Expr {
        let operator = &test.operator;
        let texts = given.iter().map(|operand| Expr::text(operand.canonical_text()));
        if same_keyword(operator, "LIKE") {
            return Expr::connect(Or, texts.map(|pattern| expand("$0 like $1", &[subject.clone(), pattern])).collect());
        }
        if !operator.is_empty() && !same_keyword(operator, "ARRAY_CONTAINS") {
            let known = Test::spellings(BDT).map(|(_, spelling)| spelling).chain(["IN_RANGE", "LIKE"]);
            self.cx.findings.misspelt(
                Code::BadValue,
                operator.span,
                format!("`{operator}` is not a filter operator"),
                operator,
                known,
            );
        }
        Expr::foreign(
            format!("the filter operator `{operator}`"),
            std::iter::once(subject).chain(texts).collect(),
            Type::Boolean,
            operator.span,
        )
    }

    pub(super) fn operand(&mut self, operand: &Node, ty: Type) -> Operand {
        let Some(spelt) = operand.text() else { return self.relative_date(operand) };
        let epoch = spelt
            .trim()
            .parse()
            .ok()
            .filter(|_| ty.is_temporal())
            .and_then(|ms| jiff::Timestamp::from_millisecond(ms).ok());
        let value = match epoch {
            Some(instant) => Some(Value::DateTime(jiff::tz::Offset::UTC.to_datetime(instant)).convert(ty)),
            None => Value::parse(spelt, ty),
        };
        Operand::Value(Expr::Literal(value.unwrap_or_else(|| {
            self.cx.findings.add(
                Code::NeverTrue,
                operand.span,
                format!("\"{spelt}\" is not {ty}, so it counts as null"),
            );
            Value::Null
        })))
    }

    fn relative_date(&mut self, operand: &Node) -> Operand {
        let unit = operand.word("type").unwrap_or_default();
        let period = PERIODS.iter().find(|(name, _)| same_keyword(name, unit));
        match (period, operand.word("argument").and_then(parse_whole)) {
            (Some((_, start)), Some(offset)) => {
                let message =
                    "a relative date is taken as a whole calendar period in UTC, and a week as starting on Sunday";
                self.cx.report(Code::Rewritten, message);
                Operand::Period([0, 1].map(|next| expand(start, &[Expr::number(i64::from(offset) + next)])))
            }
            _ => Operand::Value(self.foreign(
                &format!("an operand of the type `{unit}`"),
                operand.canonical_text(),
                Vec::new(),
                Type::Unknown,
            )),
        }
    }
}

pub(super) fn is_open_end(end: &Node) -> bool {
    end.is_vacant() || end.text() == Some("")
}
