//! The settings file, `dpe-bdt.toml`.

use crate::finding::{Code, Finding, Findings, Level, Span};
use crate::formula::vocabulary::{THIRD, Vocabulary};
use crate::ir::names::fold;
use crate::ir::{Name, Type};
use crate::syntax;
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::{Deserializer, Error};
use std::collections::BTreeMap;

/// What the org calls things, the values of variables, and the findings that have been reviewed.
///
/// ```
/// use dpe_bdt::{Input, Settings};
///
/// let misspelt = Settings::parse(Input::new("dpe-bdt.toml", b"[data-cloud]\nconection = 'Prod'")).unwrap_err();
/// assert_eq!((misspelt[0].line, misspelt[0].help.as_str()), (2, "did you mean `connection`?"));
/// ```
#[derive(Clone, Debug, Default)]
pub struct Settings(pub(crate) SettingsFile);

/// Settings for dpe-bdt. Names of objects, fields, definitions and variables ignore letter case.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct SettingsFile {
    pub data_cloud: DataCloud,
    /// Overrides the naming rule, by the object's name in the definition.
    pub objects: Table<ObjectSetting>,
    /// The object that each `"Object.Relationship"` of a lookup path points to.
    pub relationships: Table<String>,
    /// Values of input variables, for every definition.
    pub variables: Table<VariableSetting>,
    /// Settings for one definition, by its API name.
    pub definitions: Table<DefinitionSetting>,
    pub findings: FindingSettings,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct DataCloud {
    /// The alias of the CRM connection, which ends the name of each of its objects. The default is `Home`.
    #[serde(deserialize_with = "connection_alias")]
    pub connection: Option<String>,
    /// The data space of API bodies. The default is the definition's own, or else `default`.
    pub data_space: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ObjectSetting {
    /// The Data Cloud object, ending in `__dll`, `__dlm` or `__cio`.
    #[serde(deserialize_with = "object_name")]
    pub name: Option<String>,
    /// Each field's Data Cloud name, or a table with its `name` and the `type` that Data Cloud stores.
    pub fields: Table<FieldSetting>,
}

#[derive(Clone, Debug, JsonSchema)]
#[serde(untagged)]
pub enum FieldSetting {
    Name(String),
    Full(FieldDetails),
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct FieldDetails {
    name: Option<String>,
    #[serde(rename = "type", deserialize_with = "stored_type")]
    #[schemars(with = "String", skip_serializing)]
    ty: Type,
}

#[derive(Clone, Debug)]
pub enum VariableSetting {
    Text(String),
    Formula(String),
}

/// The shapes that [`VariableSetting`] is read from.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct VariableFormula {
    /// A DPE formula without fields, such as `TODAY()`.
    formula: String,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct DefinitionSetting {
    /// Values of input variables, for this definition.
    pub variables: Table<VariableSetting>,
    /// Settings for one writeback or output, by its node's name.
    pub outputs: Table<OutputSetting>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct OutputSetting {
    /// The Data Cloud object to write instead of a staging object.
    #[serde(deserialize_with = "object_name")]
    pub name: Option<String>,
    /// The primary key of the object that is written.
    pub key: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct FindingSettings {
    /// Codes that have been reviewed, and are no longer reported. Of the errors, only E0304 can be accepted.
    #[serde(deserialize_with = "acceptable_codes")]
    #[schemars(with = "Vec<String>")]
    pub accept: Vec<Code>,
}

/// A table whose keys ignore case.
#[derive(Clone, Debug, JsonSchema)]
#[schemars(inline)]
pub struct Table<T>(#[schemars(with = "BTreeMap<String, T>")] BTreeMap<Name, (String, T)>);

impl<T> Default for Table<T> {
    fn default() -> Self {
        Table(BTreeMap::new())
    }
}

impl<T> Table<T> {
    pub fn get(&self, key: &str) -> Option<&T> {
        if self.0.is_empty() { None } else { self.0.get(&fold(key)).map(|(_, value)| value) }
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.iter().map(|(key, _)| key)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &T)> {
        self.0.values().map(|(key, value)| (key.as_str(), value))
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Table<T> {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        let mut table = BTreeMap::new();
        for (key, value) in BTreeMap::<String, T>::deserialize(reader)? {
            if let Some((twin, _)) = table.insert(fold(&key), (key, value)) {
                return Err(D::Error::custom(format!("`{twin}` is given twice, in different letter case")));
            }
        }
        Ok(Table(table))
    }
}

impl<'de> Deserialize<'de> for FieldSetting {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        match toml::Value::deserialize(reader)? {
            toml::Value::String(name) => Ok(FieldSetting::Name(name)),
            table => table.try_into().map(FieldSetting::Full).map_err(|error| D::Error::custom(error.message())),
        }
    }
}

impl<'de> Deserialize<'de> for VariableSetting {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        let scalar = |value: &toml::Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        match toml::Value::deserialize(reader)? {
            toml::Value::Datetime(time) => Ok(VariableSetting::Text(time.to_string())),
            toml::Value::Array(items) if items.iter().any(|item| scalar(item).contains(',')) => {
                Err(D::Error::custom("an item of a list cannot hold a comma"))
            }
            toml::Value::Array(items) => {
                Ok(VariableSetting::Text(items.iter().map(scalar).collect::<Vec<_>>().join(",")))
            }
            table @ toml::Value::Table(_) => {
                let read = table.try_into().map_err(|error| D::Error::custom(error.message()));
                read.map(|VariableFormula { formula }| VariableSetting::Formula(formula))
            }
            value => Ok(VariableSetting::Text(scalar(&value))),
        }
    }
}

impl JsonSchema for VariableSetting {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "VariableSetting".into()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({ "anyOf": [{ "type": ["string", "number", "boolean", "array"] }, generator.subschema_for::<VariableFormula>()] })
    }
}

fn object_name<'de, D: Deserializer<'de>>(reader: D) -> Result<Option<String>, D::Error> {
    let name = String::deserialize(reader)?;
    let has_suffix = crate::ir::ObjectKind::spellings(THIRD).any(|(_, suffix)| name.ends_with(suffix));
    if has_suffix {
        Ok(Some(name))
    } else {
        Err(D::Error::custom(format!("`{name}` does not end in `__dll`, `__dlm` or `__cio`")))
    }
}

/// The naming rule would drop other characters, and so name another connection's objects.
fn connection_alias<'de, D: Deserializer<'de>>(reader: D) -> Result<Option<String>, D::Error> {
    let alias = String::deserialize(reader)?;
    if alias.is_ascii() && alias.contains(|c: char| c.is_ascii_alphanumeric()) {
        Ok(Some(alias))
    } else {
        Err(D::Error::custom(format!("`{alias}` is no connection's alias, which is made of ASCII letters and digits")))
    }
}

fn stored_type<'de, D: Deserializer<'de>>(reader: D) -> Result<Type, D::Error> {
    let word = String::deserialize(reader)?;
    let choices = || Type::spellings(THIRD).map(|(_, spelling)| format!("`{spelling}`")).collect::<Vec<_>>().join(", ");
    Type::parse(&word, THIRD)
        .ok_or_else(|| D::Error::custom(format!("unknown type `{word}`, expected one of {}", choices())))
}

fn acceptable_codes<'de, D: Deserializer<'de>>(reader: D) -> Result<Vec<Code>, D::Error> {
    let code = |id: String| match Code::parse(&id) {
        Some(code) if code.level() != Level::Error || code == Code::SecurityLost => Ok(code),
        Some(code) => Err(D::Error::custom(format!("{code} is an error that cannot be accepted"))),
        None => Err(D::Error::custom(format!("`{id}` is not a finding code"))),
    };
    Vec::<String>::deserialize(reader)?.into_iter().map(code).collect()
}

impl FieldSetting {
    pub fn name(&self) -> Option<&str> {
        match self {
            FieldSetting::Name(name) => Some(name),
            FieldSetting::Full(details) => details.name.as_deref(),
        }
    }

    pub fn ty(&self) -> Type {
        if let FieldSetting::Full(details) = self { details.ty } else { Type::Unknown }
    }
}

impl SettingsFile {
    pub fn field(&self, object: &str, field: &str) -> Option<&FieldSetting> {
        self.objects.get(object)?.fields.get(field)
    }

    pub fn parse(file: &str, bytes: &[u8]) -> Result<SettingsFile, Vec<Finding>> {
        let (text, decoded) = syntax::decode(bytes);
        let mut findings = Findings::default();
        match decoded.map(|()| toml::from_str(&text)) {
            Ok(Ok(settings)) => return Ok(settings),
            Ok(Err(error)) => {
                // serde quotes the unknown word, and then each word that it expected.
                let mut quoted = error.message().split('`').skip(1).step_by(2);
                let (word, range) = (quoted.next().unwrap_or_default(), error.span().unwrap_or_default());
                let message = error.message().replace("unknown field", "unknown setting");
                findings.misspelt(Code::Settings, Span::new(range.start, range.end), message, word, quoted);
            }
            Err(failure) => _ = findings.add(Code::Settings, failure.place, failure.message),
        }
        Err(findings.locate(file, &text, &[]))
    }
}
