//! Filters: criteria, their logic, and Filter variables.

use super::{Lowerer, text};
use crate::dpe::model::{Criterion, Filter, FilterValue, ParameterType};
use crate::finding::{Code, Span};
use crate::formula::logic;
use crate::formula::vocabulary::Test;
use crate::ir::scope::Relation;
use crate::ir::{Evidence, Expr, Function, Op, Type, Value};
use crate::syntax::json;
use crate::syntax::model::{Model, Record, Text};

impl Lowerer<'_, '_> {
    pub(super) fn filter(&mut self, filter: &Filter, input: Relation) -> Relation {
        let condition = match filter.variable.as_ref().filter(|name| !name.is_empty()) {
            Some(name) if filter.is_dynamic == Some(true) || filter.criteria.is_empty() => self.dynamic(name, &input),
            None if filter.is_dynamic == Some(true) && filter.criteria.is_empty() => {
                self.cx.report(Code::Missing, format!("`{}` is dynamic and has no `filterParameterName`", filter.name));
                Expr::NULL
            }
            _ => self.condition(&filter.criteria, &filter.logic, filter.name.span, &input),
        };
        self.cx.then(input, Op::Filter(condition))
    }

    fn dynamic(&mut self, name: &Text, input: &Relation) -> Expr {
        let Some(id) = self.use_variable(name, name.span) else { return Expr::NULL };
        if self.variables.declared[id.0 as usize].ty != ParameterType::Filter {
            self.cx.findings.add(Code::TypeMismatch, name.span, format!("`{name}` is not a Filter variable"));
            return Expr::NULL;
        }
        self.expand_logic(id, name.span.into(), |lowerer, value| match json::parse(value) {
            Ok(tree) => {
                let value = FilterValue::read(&tree, lowerer.cx.findings);
                lowerer.condition(&value.criteria, &value.logic, Span::default(), input)
            }
            Err(failure) => {
                let help = r#"a filter is written {"filterCondition":"1","criteria":[{"sourceFieldName":"Status","operator":"Equals","value":"Active","sequence":1}]}"#;
                lowerer.cx.findings.add(Code::VariableValue, failure.place, failure.message).help(help);
                Expr::NULL
            }
        })
    }

    fn condition(&mut self, criteria: &[Criterion], logic: &Option<Text>, span: Span, input: &Relation) -> Expr {
        if criteria.is_empty() {
            self.cx.findings.add(Code::Missing, span, "the filter has no `criteria`");
            return Expr::NULL;
        }
        let mut tests: Vec<_> =
            criteria.iter().map(|test| (test.sequence, self.test(test, input), test.span_of("sequence"))).collect();
        tests.sort_by_key(|(sequence, ..)| *sequence);
        for pair in tests.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
            self.cx.findings.add(Code::FilterLogic, pair[1].2, format!("two criteria have the number {}", pair[1].0));
        }
        logic::combine(text(logic), logic.as_ref().map_or(span, |logic| logic.span), tests, self.cx.findings)
    }

    fn test(&mut self, criterion: &Criterion, input: &Relation) -> Expr {
        let Test(function, is_negated) = criterion.operator.0;
        let column = self.cx.field(input, &criterion.field, criterion.field.span);
        let mut args = vec![Expr::Column(column)];
        match (criterion.variable.as_ref().filter(|name| !name.is_empty()), &criterion.value) {
            _ if function == Function::IsNull => {}
            (Some(name), value) => {
                args.push(self.variable_value(name, name.span.into(), input));
                let declared =
                    if let Expr::Variable(id) = args[1] { self.variables.declared.get(id.0 as usize) } else { None };
                if function != Function::In && declared.is_some_and(|parameter| parameter.is_multi_value == Some(true))
                {
                    self.cx.findings.add(
                        Code::DoubtfulFilter,
                        name.span,
                        format!("`{name}` can hold a list, and is compared as one value"),
                    );
                }
                if !text(value).is_empty() {
                    self.cx.findings.add(
                        Code::DoubtfulFilter,
                        name.span,
                        "the criterion has a variable and a value; the variable is used",
                    );
                }
            }
            (None, Some(value)) => {
                // Bare text has no type, so its look is all that tells about an untyped field.
                let reads_as = |ty| Value::parse(value, ty).is_some();
                if function.is_ordering() && reads_as(Type::Number) {
                    self.cx.hint(column, Type::Number, Evidence::Compared);
                } else if function.is_comparison() && reads_as(Type::DateTime) {
                    self.cx.hint(column, Type::DateTime, Evidence::Compared);
                } else if reads_as(Type::Boolean) {
                    self.cx.hint(column, Type::Text, Evidence::Compared);
                }
                args.push(Expr::text(&**value));
            }
            (None, None) => {
                self.cx.findings.add(
                    Code::DoubtfulFilter,
                    criterion.head(),
                    "the criterion has no value, so it is compared with empty text",
                );
                args.push(Expr::text(""));
            }
        }
        let test = Expr::Call(if function == Function::In { Function::InList } else { function }, args);
        if is_negated { Expr::call(Function::Not, [test]) } else { test }
    }
}
