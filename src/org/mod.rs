//! What things are called in this org. The command line comes first, then the settings, the project's metadata, and
//! last the built-in rule.

pub mod naming;
mod project;
mod relationships;
mod settings;

use crate::ir::{Name, Object, ObjectKind, Type};
use compact_str::format_compact;
pub use project::{Project, ProjectReader};
pub use settings::{OutputSetting, Settings, SettingsFile, VariableSetting};

#[derive(Clone, Copy)]
pub struct Org<'a> {
    pub settings: &'a SettingsFile,
    pub project: &'a Project,
    /// From the command line.
    pub variables: &'a [(String, String)],
}

impl<'a> Org<'a> {
    /// The name that the settings or the project give to the object's copy in Data Cloud.
    pub fn stated_object(&self, object: &Object) -> Option<&'a str> {
        let set = self.settings.objects.get(&object.name).and_then(|setting| setting.name.as_deref());
        set.or_else(|| {
            self.project.object(&object.name).filter(|_| object.kind == ObjectKind::Crm)?.lake_object.as_deref()
        })
    }

    /// The Data Cloud object that holds the rows of `object`.
    pub fn object(&self, object: &Object) -> Object {
        match (self.stated_object(object), object.kind) {
            (Some(name), _) => naming::classify(name),
            (None, kind) if kind.in_data_cloud() => object.clone(),
            (None, ObjectKind::Crm) => {
                naming::object(&format_compact!("{}_{}", object.name, self.connection()), "", ObjectKind::Lake)
            }
            (None, _) => naming::object(&object.name, "", ObjectKind::Lake),
        }
    }

    pub fn connection(&self) -> &'a str {
        self.settings.data_cloud.connection.as_deref().unwrap_or("Home")
    }

    /// The field of that object that holds `field`.
    pub fn field(&self, object: &Object, field: &str) -> Name {
        let set = self.settings.field(&object.name, field).and_then(|setting| setting.name());
        match set.or_else(|| self.project.field(&object.name, field)?.lake_field.as_deref()) {
            Some(name) => name.into(),
            None if object.kind.in_data_cloud() => field.into(),
            None => naming::field(field),
        }
    }

    /// The type that Data Cloud stores the field as, where that is stated.
    pub fn stored_type(&self, object: &Object, field: &str) -> Type {
        let set = self.settings.field(&object.name, field).map_or(Type::Unknown, |setting| setting.ty());
        let facts = self.project.field(&object.name, field);
        let of_copy = || Some(self.project.field(&self.object(object).name, &self.field(object, field))?.stored);
        match set.or(facts.map_or(Type::Unknown, |facts| facts.stored)) {
            Type::Unknown if !self.project.is_empty() => {
                let by_rule = facts.map_or(Type::Unknown, |facts| naming::stored_type(field, facts.declared));
                of_copy().unwrap_or_default().or(by_rule)
            }
            ty => ty,
        }
    }

    /// The type that Data Cloud stores the field as, if a definition sees it as `declared`.
    pub fn stored_as(&self, object: &Object, field: &str, declared: Type) -> Type {
        let by_rule = if object.kind == ObjectKind::Crm { naming::stored_type(field, declared) } else { declared };
        self.stored_type(object, field).or(by_rule)
    }

    /// The type that a definition should see the field as, where anything states it.
    pub fn field_type(&self, object: &Object, field: &str) -> Type {
        let set = self.settings.field(&object.name, field).map_or(Type::Unknown, |setting| setting.ty());
        let declared = self.project.field(&object.name, field).map_or(Type::Unknown, |facts| facts.declared);
        set.or(declared).or(self.stored_type(object, field))
    }

    pub fn variable(&self, definition: &str, name: &str) -> Option<VariableSetting> {
        let passed = self.variables.iter().rfind(|(passed, _)| passed.eq_ignore_ascii_case(name));
        let own = || self.settings.definitions.get(definition)?.variables.get(name);
        passed
            .map(|(_, text)| VariableSetting::Text(text.clone()))
            .or_else(|| own().or(self.settings.variables.get(name)).cloned())
    }

    pub fn output(&self, definition: &str, node: &str) -> Option<&'a OutputSetting> {
        self.settings.definitions.get(definition)?.outputs.get(node)
    }

    /// The primary key of an output's target, where the settings or the project name it.
    pub fn key(&self, definition: &str, node: &str, target: &str) -> Option<&'a str> {
        let set = self.output(definition, node).and_then(|output| output.key.as_deref());
        set.or_else(|| self.project.object(target)?.key.as_deref())
    }
}
