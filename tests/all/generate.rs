//! A generator of valid DPE definitions. It reads a list of choices, so that proptest can shrink a failure.

use proptest::prelude::*;
use serde_json::{Value, json};

const TEXT: usize = 0;
const NUMBER: usize = 1;
const DATE: usize = 2;
const FLAG: usize = 3;
const TIME: usize = 4;
const TYPES: [&str; 5] = ["Text", "Numeric", "Date", "Boolean", "DateTime"];
const VALUES: [[&str; 2]; 5] =
    [["a", "it's"], ["2", "7.5"], ["2025-06-01", "2024-02-29"], ["true", "false"], ["2025-06-18T09:00:00Z"; 2]];

/// By result type. Each hole is the index of its own type.
const FORMULAS: [&[&str]; 5] = [
    &[
        "CONCAT(#0, #0)",
        "SUBSTR(#0, 2, 3)",
        "UPPER(#0)",
        "IF(#3, #0, #0)",
        "BLANKVALUE(#0, #0)",
        "SUBSTITUTE(#0, \"a\", #0)",
        "TEXT(#2)",
        "CASE(#0, \"a\", #0, #0)",
        "TRIM(#0)",
    ],
    &[
        "(#1 + #1)",
        "(#1 - #1)",
        "(#1 * #1)",
        "(#1 / #1)",
        "IF(#3, #1, #1)",
        "ROUND(#1, 1)",
        "FLOOR(#1)",
        "CEILING(#1)",
        "MIN(#1, #1)",
        "LENGTH(#0)",
        "DATEDIFF(#2, #2)",
        "ABS(#1)",
        "TRUNC(#1, 1)",
    ],
    &["ADDDAYS(#2, #1)", "ADDMONTHS(#2, 1)", "IF(#3, #2, #2)", "DATEVALUE(#4)", "TODAY()"],
    &[
        "(#1 < #1)",
        "(#0 == #0)",
        "(#2 >= #2)",
        "(#3 && #3)",
        "(#3 || #3)",
        "NOT(#3)",
        "ISNULL(#1)",
        "ISBLANK(#0)",
        "CONTAINS(#0, #0)",
        "BEGINS(#0, #0)",
        "(#4 > #2)",
    ],
    &["NOW()", "IF(#3, #4, #4)", "DATETIMEVALUE(#2)"],
];

#[derive(Clone)]
struct Relation {
    name: String,
    columns: Vec<(String, usize)>,
}

struct Generator {
    choices: std::vec::IntoIter<usize>,
    definition: Value,
    relations: Vec<Relation>,
    serial: usize,
}

/// The JSON of a definition.
pub fn definitions() -> impl Strategy<Value = String> {
    prop::collection::vec(0..1000usize, 0..300).prop_map(|choices| {
        let definition = json!({ "label": "Generated", "status": "Inactive", "processType": "DataProcessingEngine" });
        Generator { choices: choices.into_iter(), definition, relations: Vec::new(), serial: 0 }.generate()
    })
}

impl Generator {
    fn choose(&mut self, count: usize) -> usize {
        self.choices.next().unwrap_or(0) % count
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.choose(items.len())].clone()
    }

    fn fresh(&mut self, stem: &str) -> String {
        self.serial += 1;
        format!("{stem}{}", self.serial)
    }

    fn column(&mut self, input: &Relation, ty: usize) -> Option<String> {
        let fitting: Vec<_> = input.columns.iter().filter(|column| column.1 == ty).collect();
        (!fitting.is_empty()).then(|| self.pick(&fitting).0.clone())
    }

    fn add(&mut self, kind: &str, mut node: Value) -> String {
        let name = self.fresh(&kind[..4]);
        (node["name"], node["label"]) = (json!(name), json!(name));
        self.definition.as_object_mut().unwrap().entry(kind).or_insert(json!([])).as_array_mut().unwrap().push(node);
        name
    }

    fn generate(mut self) -> String {
        let variable = |ty: usize| json!({ "name": format!("Var{ty}"), "label": "Variable", "dataType": TYPES[ty], "defaultValue": (self.choose(2) == 0).then_some(VALUES[ty][0]) });
        self.definition["parameters"] = json!([TEXT, NUMBER, DATE].map(variable));
        let mut last = self.source();
        for _ in 0..self.choose(9) {
            self.relations.push(last.clone());
            last = match self.choose(9) {
                0 | 1 => self.filter(last),
                2 | 3 => self.formulas(last),
                4 => self.join(last),
                5 => self.aggregate(last),
                6 => self.append(last),
                7 => self.window(last),
                _ => self.slice_or_tree(last),
            };
        }
        self.writeback(&last);
        if !self.relations.is_empty() && self.choose(3) == 2 {
            let other = self.pick(&self.relations.clone());
            self.writeback(&other);
        }
        json!({ "Metadata": self.definition }).to_string()
    }

    fn source(&mut self) -> Relation {
        let object = self.pick(&["Account", "Order__c"]);
        let fields = [
            ("Id", TEXT),
            ("Kind__c", TEXT),
            ("Amount", NUMBER),
            ("Rate__c", NUMBER),
            ("Day", DATE),
            ("IsOpen", FLAG),
            ("Seen__c", TIME),
            ("Owner.Name", TEXT),
        ];
        let fields = &fields[..4 + self.choose(5)];
        let suffix = self.pick(&["", "B"]);
        let columns: Vec<_> =
            fields.iter().map(|(name, ty)| (name.replace("__c", "").replace('.', "_") + suffix, *ty)).collect();
        let fields = fields
            .iter()
            .zip(&columns)
            .map(|((name, ty), (alias, _))| json!({ "name": name, "alias": alias, "dataType": TYPES[*ty] }));
        Relation {
            name: self.add(
                "datasources",
                json!({ "sourceName": object, "type": "StandardObject", "fields": fields.collect::<Value>() }),
            ),
            columns,
        }
    }

    fn other(&mut self, than: &Relation) -> Relation {
        Some(self.pick(&self.relations.clone()))
            .filter(|other| other.name != than.name)
            .unwrap_or_else(|| self.source())
    }

    fn filter(&mut self, input: Relation) -> Relation {
        let logic = self.pick(&["1", "1 AND 2", "1 OR 2", "1 AND (2 OR 3)"]);
        let criteria = (1..=logic.matches(char::is_numeric).count()).map(|sequence| {
            let (field, ty) = self.pick(&input.columns);
            let operators = [
                "Equals",
                "NotEquals",
                "IsNull",
                "IsNotNull",
                "LessThan",
                "GreaterThanOrEquals",
                "In",
                "NotIn",
                "Contains",
                "DoesNotContain",
                "StartsWith",
                "EndsWith",
            ];
            let operator = self.pick(&operators[..[12, 8, 6, 4, 6][ty]]);
            let (key, operand) = match operator {
                "IsNull" | "IsNotNull" => ("value", Value::Null),
                "In" | "NotIn" => ("value", json!(VALUES[ty].join(","))),
                _ if ty <= DATE && self.choose(4) == 3 => ("inputVariable", json!(format!("Var{ty}"))),
                _ => ("value", json!(self.pick(&VALUES[ty]))),
            };
            json!({ "sourceFieldName": field, "operator": operator, "sequence": sequence, key: operand })
        });
        let node =
            json!({ "sourceName": input.name, "filterCondition": logic, "criteria": criteria.collect::<Value>() });
        Relation { name: self.add("filters", node), ..input }
    }

    fn expression(&mut self, input: &Relation, ty: usize, depth: usize) -> String {
        match (self.choose(if depth == 0 { 5 } else { 12 }), self.column(input, ty)) {
            (0..3, Some(column)) => format!("{{{column}}}"),
            (4, _) if ty <= DATE => format!("{{$Var{ty}}}"),
            (0..5, _) => {
                ["\"_\"", "_", "DATEVALUE(\"_\")", "_", "DATETIMEVALUE(\"_\")"][ty].replace('_', self.pick(&VALUES[ty]))
            }
            _ => {
                let mut parts = self.pick(FORMULAS[ty]).split('#');
                let head = parts.next().unwrap().to_owned();
                parts.fold(head, |text, part| {
                    text + &self.expression(input, part[..1].parse().unwrap(), depth - 1) + &part[1..]
                })
            }
        }
    }

    fn formula(&mut self, relation: &mut Relation, expression: String, ty: usize) -> Value {
        let alias = self.fresh("Made");
        relation.columns.push((alias.clone(), ty));
        json!({ "alias": alias, "dataType": TYPES[ty], "expression": expression, "decimalPlaces": (ty == NUMBER).then(|| self.choose(4)) })
    }

    fn formulas(&mut self, mut input: Relation) -> Relation {
        let fields = (0..=self.choose(3)).map(|_| {
            let ty = self.choose(5);
            let expression = self.expression(&input, ty, 2);
            self.formula(&mut input, expression, ty)
        });
        let fields: Value = fields.collect();
        Relation {
            name: self.add(
                "transforms",
                json!({ "sourceName": input.name, "transformationType": "Expression", "expressionFields": fields }),
            ),
            ..input
        }
    }

    fn window(&mut self, mut input: Relation) -> Relation {
        let [(partition, _), (order, _), (column, ty)] = [(); 3].map(|()| self.pick(&input.columns));
        let function = self.pick(&[
            "ROWNUMBER()",
            "RANK()",
            "DENSERANK()",
            "LAG({_})",
            "LEAD({_})",
            "FIRSTVALUE({_})",
            "LASTVALUE({_})",
        ]);
        let field =
            self.formula(&mut input, function.replace('_', &column), if function.contains('_') { ty } else { NUMBER });
        let order = json!([{ "name": order, "orderType": self.pick(&["Ascending", "Descending"]) }]);
        let node = json!({ "sourceName": input.name, "transformationType": "ComputeRelative", "expressionFields": [field], "partitionBy": [partition], "orderBy": order });
        Relation { name: self.add("transforms", node), ..input }
    }

    fn join(&mut self, left: Relation) -> Relation {
        let right = self.other(&left);
        let (Some(a), Some(b)) = (self.column(&left, TEXT), self.column(&right, TEXT)) else { return left };
        let (mut columns, mut fields) = (Vec::<(String, usize)>::new(), Vec::new());
        for (side, (name, ty)) in
            [&left, &right].into_iter().flat_map(|side| side.columns.iter().map(move |column| (side, column)))
        {
            if columns.is_empty() || self.choose(4) < 3 {
                let alias = if columns.iter().any(|(taken, _)| taken == name) || self.choose(5) == 4 {
                    self.fresh("Alias")
                } else {
                    name.clone()
                };
                fields.push(json!({ "alias": alias, "sourceFieldName": name, "sourceName": side.name }));
                columns.push((alias, *ty));
            }
        }
        let (kind, keys) = (
            self.pick(&["Inner", "LeftOuter", "RightOuter", "Outer", "Lookup"]),
            json!([{ "primarySourceFieldName": a, "secondarySourceFieldName": b }]),
        );
        let node = json!({ "type": kind, "primarySourceName": left.name, "secondarySourceName": right.name, "joinKeys": keys, "fields": fields });
        Relation { name: self.add("joins", node), columns }
    }

    fn aggregate(&mut self, input: Relation) -> Relation {
        let mut columns = vec![self.pick(&input.columns)];
        let fields = (0..=self.choose(3)).map(|_| {
            let (field, ty) = self.pick(&input.columns);
            let function = self.pick(
                &["Count", "Unique", "Min", "Max", "Sum", "Avg", "Std", "StdP", "Var", "VarP"]
                    [..if ty == NUMBER { 10 } else { 4 }],
            );
            let alias = self.fresh(function);
            columns.push((alias.clone(), if function.starts_with('M') { ty } else { NUMBER }));
            json!({ "aggregateFunction": function, "alias": alias, "sourceFieldName": field })
        });
        let fields: Value = fields.collect();
        Relation {
            name: self
                .add("aggregates", json!({ "sourceName": input.name, "groupBy": [columns[0].0], "fields": fields })),
            columns,
        }
    }

    fn append(&mut self, mut top: Relation) -> Relation {
        let mut sources = vec![top.name.clone()];
        for _ in 0..=self.choose(2) {
            let other =
                Some(self.other(&top)).filter(|other| !sources.contains(&other.name)).unwrap_or_else(|| self.source());
            let new: Vec<_> = other.columns.into_iter().filter(|column| !top.columns.contains(column)).collect();
            top.columns.extend(new);
            sources.push(other.name);
        }
        Relation { name: self.add("appends", json!({ "sources": sources, "isDisjointedSchema": true })), ..top }
    }

    fn slice_or_tree(&mut self, mut input: Relation) -> Relation {
        let (kind, node) = match (
            self.choose(2),
            self.column(&input, TEXT),
            self.column(&input, TEXT),
            self.column(&input, NUMBER),
        ) {
            (1, Some(id), Some(parent), Some(amount)) if id != parent => {
                let [path, total] = ["Path", "Total"].map(|stem| self.fresh(stem));
                input.columns.extend([(path.clone(), TEXT), (total.clone(), NUMBER)]);
                let rollups = json!([{ "aggregateFunction": "Sum", "aggregationFieldName": amount, "aggregateFieldAliasName": total }]);
                let includes_self = self.choose(2) == 0;
                (
                    "hierarchyPaths",
                    json!({ "sourceName": input.name, "selfFieldName": id, "parentFieldName": parent, "hierarchyFieldName": path, "isSelfFieldValueIncluded": includes_self, "aggregateFields": rollups }),
                )
            }
            _ if input.columns.len() == 1 => return input,
            _ => {
                let index = self.choose(input.columns.len());
                let dropped = json!([{ "sourceFieldName": input.columns.remove(index).0 }]);
                (
                    "transforms",
                    json!({ "sourceName": input.name, "transformationType": "Slice", "droppedFields": dropped }),
                )
            }
        };
        Relation { name: self.add(kind, node), ..input }
    }

    fn writeback(&mut self, input: &Relation) {
        let fields = input
            .columns
            .iter()
            .map(|(name, _)| json!({ "sourceFieldName": name, "targetFieldName": format!("{name}__c") }));
        let node = json!({ "sourceName": input.name, "targetObjectName": "Result__c", "operationType": "Upsert", "storageType": "sObject", "fields": fields.collect::<Value>() });
        self.add("writebacks", node);
    }
}
