//! JSON Schemas and the XSD. They describe what is written; more than that is read.

use crate::bdt::model::Action;
use crate::syntax::model::Model;
use crate::syntax::shape::{Count, Field, Shape};
use crate::{bdt, dpe};
use serde_json::{Map, Value, json};
use std::collections::BTreeMap;

pub fn all() -> Vec<(&'static str, String)> {
    let derived = |schema: schemars::Schema| format!("{:#}\n", schema.to_value());
    vec![
        ("bdt.schema.json", bdt_schema()),
        ("dpe.schema.json", dpe_schema()),
        ("dpe.xsd", xsd()),
        ("settings.schema.json", derived(schemars::schema_for!(crate::org::SettingsFile))),
        ("finding.schema.json", derived(schemars::schema_for!(crate::Finding))),
        ("diff.schema.json", derived(schemars::schema_for!(Vec<crate::Difference>))),
        ("report.schema.json", derived(schemars::schema_for!(crate::Report))),
    ]
}

fn schema(shape: Shape, known: &mut Map<String, Value>) -> Value {
    match shape {
        Shape::Any => json!(true),
        Shape::Text => json!({ "type": "string" }),
        Shape::Flag => json!({ "type": "boolean" }),
        Shape::Whole => json!({ "type": "integer" }),
        Shape::Keyword(spellings) => json!({ "enum": choices(spellings()) }),
        Shape::Map(values) => json!({ "type": "object", "additionalProperties": schema(*values, known) }),
        Shape::Record(name, fields) => {
            if !known.contains_key(name) {
                let property = |field: &Field| {
                    let one = schema(field.shape, known);
                    (
                        field.key.to_owned(),
                        if field.count == Count::Many { json!({ "type": "array", "items": one }) } else { one },
                    )
                };
                let properties: Map<_, _> = fields.iter().map(property).collect();
                let required: Vec<_> =
                    fields.iter().filter(|field| field.count == Count::One).map(|field| field.key).collect();
                known.insert(
                    name.to_owned(),
                    json!({ "type": "object", "required": required, "properties": properties }),
                );
            }
            json!({ "$ref": format!("#/$defs/{name}") })
        }
    }
}

fn choices(spellings: Vec<(&'static str, &'static str)>) -> Vec<&'static str> {
    spellings.into_iter().map(|(read, _)| read).collect::<indexmap::IndexSet<_>>().into_iter().collect()
}

fn document(title: &str, root: Value, known: Map<String, Value>) -> String {
    format!(
        "{:#}\n",
        json!({ "$schema": "https://json-schema.org/draft/2020-12/schema", "title": title, "anyOf": root, "$defs": known })
    )
}

fn bdt_schema() -> String {
    let mut known = Map::new();
    let root = [bdt::model::Definition::SHAPE, bdt::model::Transform::SHAPE].map(|shape| schema(shape, &mut known));
    let by_action = Action::ALL.iter().map(|action| {
        let then = json!({ "required": ["parameters"], "properties": { "parameters": schema(action.parameters(), &mut known) } });
        json!({ "if": { "properties": { "action": { "const": action.spelling() } } }, "then": then })
    });
    known["Step"]["allOf"] = by_action.collect();
    document("A batch data transform: a builder file, or the body of the API's create call", json!(root), known)
}

fn dpe_schema() -> String {
    let mut known = Map::new();
    let properties =
        json!({ "FullName": { "type": "string" }, "Metadata": schema(dpe::model::Definition::SHAPE, &mut known) });
    let root = json!([{ "type": "object", "required": ["Metadata"], "properties": properties }]);
    document("A Data Processing Engine definition, as its builder downloads it", root, known)
}

fn xsd() -> String {
    let (mut types, namespace) = (BTreeMap::new(), crate::syntax::xml::NAMESPACE);
    let root =
        element(&Field { key: dpe::model::ROOT, count: Count::One, shape: dpe::model::Definition::SHAPE }, &mut types);
    let head = format!(
        r#"<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema" xmlns="{namespace}" targetNamespace="{namespace}" elementFormDefault="qualified">"#
    );
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n{head}\n  {root}\n{}</xs:schema>\n",
        types.into_values().collect::<String>()
    )
}

fn element(field: &Field, types: &mut BTreeMap<&'static str, String>) -> String {
    let occurs = ["", r#" minOccurs="0""#, r#" minOccurs="0" maxOccurs="unbounded""#][field.count as usize];
    let ty = match field.shape {
        Shape::Flag => "xs:boolean",
        Shape::Whole => "xs:int",
        Shape::Keyword(spellings) => {
            let values: String = choices(spellings())
                .iter()
                .map(|value| format!("\n        <xs:enumeration value=\"{value}\"/>"))
                .collect();
            let restriction = format!(r#"<xs:simpleType><xs:restriction base="xs:string">{values}"#);
            return format!(
                "<xs:element name=\"{}\"{occurs}>{restriction}\n      </xs:restriction></xs:simpleType></xs:element>",
                field.key
            );
        }
        Shape::Record(name, fields) => {
            // What has no shape is only in the builder's JSON.
            let parts = fields.iter().filter(|part| !matches!(part.shape, Shape::Any));
            let parts: String = parts.map(|part| format!("      {}\n", element(part, types))).collect();
            types.insert(name, format!("  <xs:complexType name=\"{name}\">\n    <xs:sequence>\n{parts}    </xs:sequence>\n  </xs:complexType>\n"));
            name
        }
        _ => "xs:string",
    };
    format!(r#"<xs:element name="{}" type="{ty}"{occurs}/>"#, field.key)
}
