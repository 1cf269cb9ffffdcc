//! What goes into the org: object bodies, the companions' project, and the script that sends them.

use super::definition::Sound;
use crate::formula::vocabulary::{THIRD, Vocabulary};
use crate::ir::names::label;
use crate::ir::*;
use crate::org::naming;
use crate::syntax::{Node, Value, xml};
use serde_json::json;

/// The first version that knows every element which a companion can have.
const API_VERSION: &str = "67.0";

/// An object that must exist before a transform is created.
pub struct NewObject {
    pub object: Object,
    pub body: String,
}

/// The staging objects, the other outputs that the conversion names, and the parameter object.
pub fn new_objects(sound: &Sound, data_space: &str) -> Vec<NewObject> {
    let symbols = &sound.converted.symbols;
    let made =
        sound.original().sinks().zip(sound.converted.sinks()).filter(|((_, own), (_, made))| own.target != made.target);
    let outputs = made.map(|(_, (_, sink))| {
        let fields =
            sink.fields.iter().map(|field| (&field.target, symbols[field.column].ty, field.role == FieldRole::Key));
        new_object(&sink.target, fields, data_space)
    });
    let parameters = sound.parameters().map(|source| {
        let fields =
            source.fields.iter().map(|field| (&field.name, symbols[field.column].ty, field.name == naming::PARAMS_KEY));
        new_object(&source.object, fields, data_space)
    });
    outputs.chain(parameters).collect()
}

fn new_object<'f>(
    object: &Object,
    fields: impl Iterator<Item = (&'f Name, Type, bool)>,
    data_space: &str,
) -> NewObject {
    let fields = fields.map(|(name, ty, is_key)| {
        // This call has no `DateOnly`.
        let ty = if ty == Type::Date { "Date" } else { ty.spelling(THIRD).unwrap_or("Text") };
        json!({ "name": name.as_str(), "label": label(name), "dataType": ty, "isPrimaryKey": is_key })
    });
    let body = json!({
        "name": object.name.as_str(),
        "label": label(&object.name),
        "category": "Other",
        "dataspaceInfo": [{ "name": data_space }],
        "dataLakeFieldInputRepresentations": fields.collect::<Vec<_>>(),
    });
    NewObject { object: object.clone(), body: format!("{body:#}\n") }
}

pub fn project_file() -> String {
    let project =
        json!({ "packageDirectories": [{ "path": "force-app", "default": true }], "sourceApiVersion": API_VERSION });
    format!("{project:#}\n")
}

pub fn manifest(companions: &[&str]) -> String {
    let text = |key, text| Node::new(key, Value::Text(std::borrow::Cow::Borrowed(text)));
    let members = companions.iter().map(|name| text("members", *name)).chain([text("name", crate::dpe::model::ROOT)]);
    let types = (!companions.is_empty()).then(|| Node::new("types", Value::Record(members.collect())));
    let parts = types.into_iter().chain([text("version", API_VERSION)]).collect();
    xml::write(&Node::new("Package", Value::Record(parts))).unwrap_or_default()
}

/// `transforms` are the stems of their files, with their API names.
pub fn script(objects: &[NewObject], transforms: &[(Name, Name)], companions: &[&str]) -> String {
    let array = |name: &str, items: &mut dyn Iterator<Item = &str>| {
        items.fold(format!("{name}=(\n"), |text, item| format!("{text}  '{}'\n", item.replace('\'', r"'\''"))) + ")\n"
    };
    let of_kind = |kind| objects.iter().filter(move |new| new.object.kind == kind).map(|new| new.object.name.as_str());
    let lists = [
        format!("api='/services/data/v{API_VERSION}/ssot'\n"),
        array("objects", &mut of_kind(ObjectKind::Lake)),
        array("model_objects", &mut of_kind(ObjectKind::Model)),
        array("transform_files", &mut transforms.iter().map(|(stem, _)| stem.as_str())),
        array("transform_names", &mut transforms.iter().map(|(_, name)| name.as_str())),
        array("companions", &mut companions.iter().copied()),
    ];
    include_str!("deploy.sh").replacen(
        "api='' objects=() model_objects=() transform_files=() transform_names=() companions=()\n",
        &lists.concat(),
        1,
    )
}
