//! Input variables, and the names that a formula can use.

use super::{Lowerer, text};
use crate::dpe::model::{Definition, Parameter, ParameterType};
use crate::finding::{Code, Findings, Place, Span};
use crate::formula::{self, Dialect, Names};
use crate::ir::names::fold;
use crate::ir::scope::{Lowering, Relation};
use crate::ir::typing::type_expression;
use crate::ir::{Expr, Function, Name, Type, Value, Variable, VariableId, VariableKind};
use rustc_hash::{FxHashMap, FxHashSet};

/// A variable's value from the command line or the settings.
pub struct Given {
    pub text: String,
    pub is_formula: bool,
}

pub struct Variables<'m> {
    by_name: FxHashMap<Name, VariableId>,
    pub declared: &'m [Parameter<'m>],
    /// Whether an Expression variable is being expanded, which another may not be.
    is_expanding: bool,
}

impl<'m> Variables<'m> {
    pub fn declare(definition: &'m Definition<'m>, given: &dyn Fn(&str) -> Option<Given>, cx: &mut Lowering) -> Self {
        let criteria = definition.filters.iter().flat_map(|filter| &filter.criteria);
        let lists: FxHashSet<_> =
            criteria.filter(|test| test.operator.0.0 == Function::In).map(|test| fold(text(&test.variable))).collect();
        let mut by_name = FxHashMap::default();
        for (index, parameter) in definition.parameters.iter().enumerate() {
            let name = &parameter.name;
            if by_name.insert(fold(name), VariableId(index as u32)).is_some() {
                cx.findings.add(Code::Duplicate, name.span, format!("two variables are named `{name}`"));
            }
            let variable = declare(parameter, lists.contains(&fold(name)), given(name.trim()), cx);
            cx.symbols().variables.push(variable);
        }
        Variables { by_name, declared: &definition.parameters, is_expanding: false }
    }
}

fn declare(parameter: &Parameter, is_list: bool, given: Option<Given>, cx: &mut Lowering) -> Variable {
    let kind = match parameter.ty {
        ParameterType::Filter | ParameterType::Expression => VariableKind::Logic,
        ParameterType::File | ParameterType::Context => VariableKind::File,
        _ if is_list => VariableKind::List,
        ParameterType::Text => VariableKind::Value(Type::Text),
        ParameterType::Numeric => VariableKind::Value(Type::Number),
        ParameterType::Date => VariableKind::Value(Type::Date),
        ParameterType::DateTime => VariableKind::Value(Type::DateTime),
    };
    let mut variable = Variable {
        name: parameter.name.trim().into(),
        kind,
        default: parameter.default.as_deref().filter(|text| !text.is_empty()).map(Name::from),
        given: given.as_ref().map(|given| given.text.as_str().into()),
        value: None,
        users: Vec::new(),
        span: parameter.name.span,
    };
    let Some(spelt) = variable.given.as_ref().or(variable.default.as_ref()).filter(|_| kind != VariableKind::Logic)
    else {
        return variable;
    };
    let (ty, first) = (variable.ty(), cx.findings.list.len());
    variable.value = Some(if given.is_some_and(|given| given.is_formula) {
        let mut expr = formula::lower(spelt, Span::default(), Dialect::Dpe, cx.findings);
        type_expression(&mut expr, ty, Span::default(), &cx.pipeline.symbols, cx.findings);
        if expr.is_volatile() || expr.has_window() || expr == Expr::NULL {
            cx.findings.add(
                Code::VariableValue,
                Span::default(),
                format!("`{spelt}` does not give one value for the whole run"),
            );
        }
        expr
    } else {
        Expr::Literal(Value::parse(spelt, ty).unwrap_or_else(|| {
            cx.findings.add(Code::VariableValue, Span::default(), format!("`{spelt}` is not {ty}"));
            Value::Null
        }))
    });
    blame(&variable, parameter, first, cx.findings);
    variable
}

/// Points the findings from `first` on, whose spans are of the variable's value, at where that value comes from.
pub fn blame(variable: &Variable, parameter: &Parameter, first: usize, findings: &mut Findings) {
    for finding in &mut findings.list[first..] {
        let inner =
            Some(finding.place.inner.filter(|_| finding.place.span == Span::default()).unwrap_or(finding.place.span));
        finding.place = match &parameter.default {
            Some(default) if variable.given.is_none() => {
                Place { span: default.span, inner: inner.filter(|inner| inner.end > 0) }
            }
            _ => variable.span.into(),
        };
        finding.message = format!("in the value of `{}`: {}", variable.name, finding.message);
    }
}

impl Lowerer<'_, '_> {
    /// Looks up a variable that the current node uses.
    pub(super) fn use_variable(&mut self, name: &str, place: impl Into<Place>) -> Option<VariableId> {
        let Some(&id) = self.variables.by_name.get(&fold(name)) else {
            let known = self.variables.declared.iter().map(|parameter| &*parameter.name);
            self.cx.findings.misspelt(
                Code::UnknownVariable,
                place,
                format!("no variable is named `{name}`"),
                name,
                known,
            );
            return None;
        };
        let users = &mut self.cx.pipeline.symbols[id].users;
        if users.last() != Some(&self.cx.origin.id) {
            users.push(self.cx.origin.id.clone());
        }
        Some(id)
    }

    /// What `expand` makes of the value of a Filter or Expression variable.
    pub(super) fn expand_logic(
        &mut self,
        id: VariableId,
        place: Place,
        expand: impl FnOnce(&mut Self, &str) -> Expr,
    ) -> Expr {
        let variable = self.cx.pipeline.symbols[id].clone();
        let Some(value) = variable.given.as_ref().or(variable.default.as_ref()) else {
            return Expr::foreign(variable.placeholder(), Vec::new(), Type::Unknown, place);
        };
        if std::mem::replace(&mut self.variables.is_expanding, true) {
            self.cx.findings.add(
                Code::VariableValue,
                place,
                format!("`{}` holds logic, so no other variable can use it", variable.name),
            );
            return Expr::NULL;
        }
        let first = self.cx.findings.list.len();
        let expr = expand(self, value);
        self.variables.is_expanding = false;
        blame(&variable, &self.variables.declared[id.0 as usize], first, self.cx.findings);
        expr
    }

    /// The value of a variable where a field could stand.
    pub(super) fn variable_value(&mut self, name: &str, place: Place, input: &Relation) -> Expr {
        let Some(id) = self.use_variable(name, place) else { return Expr::NULL };
        match self.variables.declared[id.0 as usize].ty {
            ParameterType::Expression => {
                self.expand_logic(id, place, |lowerer, text| lowerer.formula(text, Span::default(), input))
            }
            ParameterType::Filter => {
                self.cx.findings.add(
                    Code::TypeMismatch,
                    place,
                    format!("`{name}` is a Filter variable, which has no single value"),
                );
                Expr::NULL
            }
            _ => Expr::Variable(id),
        }
    }

    pub(super) fn formula(&mut self, text: &str, span: Span, input: &Relation) -> Expr {
        formula::lower(text, span, Dialect::Dpe, &mut InScope { lowerer: self, input })
    }
}

struct InScope<'a, 'm, 'f> {
    lowerer: &'a mut Lowerer<'m, 'f>,
    input: &'a Relation,
}

impl Names for InScope<'_, '_, '_> {
    fn field(&mut self, name: &str, place: Place) -> Expr {
        Expr::Column(self.lowerer.cx.field(self.input, name, place))
    }

    fn variable(&mut self, name: &str, place: Place) -> Expr {
        self.lowerer.variable_value(name, place, self.input)
    }

    fn findings(&mut self) -> &mut Findings {
        self.lowerer.cx.findings
    }
}
