//! What an sfdx project's metadata, and describes saved from an org, tell about objects and fields.

use super::naming;
use crate::finding::{Code, Finding, Findings};
use crate::formula::vocabulary::{THIRD, Vocabulary};
use crate::ir::names::fold;
use crate::ir::{Name, Type};
use crate::syntax::{self, Node};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// The true names, types, keys and relationships of an org's objects, gathered from metadata files.
///
/// ```
/// use dpe_bdt::{Input, Project};
///
/// let path = "objects/Gift__c/fields/Paid__c.field-meta.xml";
/// assert!(Project::wants(path));
/// let field = Input::new(path, b"<CustomField><fullName>Paid__c</fullName><type>Checkbox</type></CustomField>");
/// let mut reader = Project::reader();
/// reader.add(field).unwrap();
/// assert!(!reader.finish().is_empty());
/// ```
#[derive(Clone, Debug, Default)]
pub struct Project {
    /// CRM and Data Cloud objects alike.
    objects: FxHashMap<Name, ObjectFacts>,
}

#[derive(Clone, Debug, Default)]
pub struct ObjectFacts {
    /// For a CRM object, the object that its stream fills.
    pub lake_object: Option<Name>,
    /// Whether every field of that stream is known.
    pub lists_stream_fields: bool,
    pub key: Option<Name>,
    name: Name,
    fields: FxHashMap<Name, FieldFacts>,
}

#[derive(Clone, Debug, Default)]
pub struct FieldFacts {
    pub lake_field: Option<Name>,
    /// In the CRM.
    pub declared: Type,
    /// In Data Cloud.
    pub stored: Type,
    /// The one object that a lookup points to.
    pub parent: Option<Name>,
    name: Name,
}

const SUFFIXES: &[&str] =
    &[".dataStreamDefinition", ".mktDataTranObject", ".dataSourceObject", ".field", ".object", ".json"];

/// Builds a [`Project`] one file at a time. The files of a data stream are kept until all are there to be linked.
#[derive(Debug, Default)]
pub struct ProjectReader {
    project: Project,
    streams: BTreeMap<Name, Node<'static>>,
    transports: BTreeMap<Name, Node<'static>>,
    sources: BTreeMap<Name, Node<'static>>,
}

impl Project {
    /// Whether a file of this name can hold metadata that a project uses.
    pub fn wants(path: &str) -> bool {
        SUFFIXES.iter().any(|suffix| path.trim_end_matches("-meta.xml").ends_with(suffix))
    }

    /// Whether nothing is known.
    pub fn is_empty(&self) -> bool {
        self.objects.is_empty()
    }

    /// Starts to read a project.
    pub fn reader() -> ProjectReader {
        ProjectReader::default()
    }

    pub(crate) fn object(&self, name: &str) -> Option<&ObjectFacts> {
        if self.is_empty() { None } else { self.objects.get(&fold(name)) }
    }

    pub(crate) fn field(&self, object: &str, field: &str) -> Option<&FieldFacts> {
        self.object(object)?.fields.get(&fold(field))
    }

    /// The CRM objects that the project knows, for undoing the naming rule.
    pub(crate) fn object_names(&self) -> impl Iterator<Item = &str> {
        self.objects.values().map(|object| object.name.as_str())
    }

    pub(crate) fn field_names(&self, object: &str) -> impl Iterator<Item = &str> {
        self.object(object).into_iter().flat_map(|object| object.fields.values()).map(|field| field.name.as_str())
    }

    fn object_mut(&mut self, name: &str) -> &mut ObjectFacts {
        self.objects.entry(fold(name)).or_insert_with(|| ObjectFacts { name: name.into(), ..ObjectFacts::default() })
    }

    fn field_mut(&mut self, object: &str, name: &str) -> &mut FieldFacts {
        self.object_mut(object)
            .fields
            .entry(fold(name))
            .or_insert_with(|| FieldFacts { name: name.into(), ..FieldFacts::default() })
    }
}

impl ProjectReader {
    pub(crate) fn read(&mut self, path: &str, bytes: &[u8]) -> Result<(), Vec<Finding>> {
        let (text, decoded) = syntax::decode(bytes);
        match decoded.and_then(|()| syntax::parse(&text)) {
            Ok(root) => self.take(path, root),
            // Most JSON in a project is not metadata.
            Err(_) if path.ends_with(".json") => {}
            Err(failure) => {
                let mut findings = Findings::default();
                findings.add(Code::Settings, failure.place, failure.message);
                return Err(findings.locate(path, &text, &[]));
            }
        }
        Ok(())
    }

    fn take(&mut self, path: &str, root: Node) {
        let mut parts = path.rsplit(['/', '\\']);
        let stem = parts.next().and_then(|file| file.split('.').next()).unwrap_or_default();
        let files = match &*root.key {
            "DataStreamDefinition" => &mut self.streams,
            "MktDataTranObject" => &mut self.transports,
            "DataSourceObject" => &mut self.sources,
            "CustomField" => {
                return parts
                    .nth(1)
                    .map_or((), |object| self.field(object, root.word("fullName").unwrap_or(stem), &root));
            }
            "CustomObject" => {
                return root
                    .all("fields")
                    .for_each(|field| self.field(stem, field.word("fullName").unwrap_or_default(), field));
            }
            _ => return self.describes(&root),
        };
        files.insert(fold(stem), root.into_owned(&|at| at));
    }

    /// A describe of a CRM object, or Data Cloud's own list of objects.
    fn describes(&mut self, root: &Node) {
        let root = root.get("result").unwrap_or(root);
        for describe in root.get("metadata").unwrap_or(root).items() {
            let Some(object) = describe.word("name") else { continue };
            for field in describe.all("fields").filter(|field| field.word("type").is_some()) {
                self.field(object, field.word("name").unwrap_or_default(), field);
            }
            if let [key] = describe.get("primaryKeys").map_or(&[][..], Node::items) {
                self.project.object_mut(object).key = key.word("name").or(key.text()).map(Name::from);
            }
        }
    }

    fn field(&mut self, object: &str, name: &str, field: &Node) {
        let is_in_data_cloud = crate::ir::ObjectKind::spellings(THIRD).any(|(_, suffix)| object.ends_with(suffix));
        let ty = match field.word("type").map(fold).as_deref() {
            Some("double" | "int" | "long") => Type::Number,
            Some("date_time") => Type::DateTime,
            // A roll-up has the type of whatever it rolls up.
            None | Some("summary" | "anytype" | "time") => Type::Unknown,
            Some(word) => Type::parse(word, THIRD).unwrap_or(Type::Text),
        };
        let facts = self.project.field_mut(object, name);
        *(if is_in_data_cloud { &mut facts.stored } else { &mut facts.declared }) = ty;
        if let [parent] = field.get("referenceTo").map_or(&[][..], Node::items) {
            facts.parent = parent.text().map(Name::from);
        }
        if field.get("mktDataLakeFieldAttributes").is_some_and(is_key) {
            self.project.object_mut(object).key = Some(name.into());
        }
    }

    /// What the files tell together.
    pub fn finish(mut self) -> Project {
        for stream in self
            .streams
            .values()
            .filter(|stream| stream.word("dataConnectorType").is_none_or(|kind| kind == "SalesforceDotCom"))
        {
            let transport = stream.word("mktDataTranObject").and_then(|name| self.transports.get(&fold(name)));
            let source = transport.and_then(|transport| self.sources.get(&fold(transport.word("dataSourceObject")?)));
            if let (Some(transport), Some(source)) = (transport, source) {
                add_stream(
                    &mut self.project,
                    source,
                    stream.word("mktDataLakeObject"),
                    transport.all("mktDataTranFields"),
                );
            }
        }
        // In a data kit, one file says it all.
        for source in self.sources.values() {
            add_stream(&mut self.project, source, source.word("sourceObject"), source.all("dataSourceFields"));
        }
        self.project
    }
}

fn is_key(field: &Node) -> bool {
    field.word("primaryIndexOrder").is_some_and(|order| order != "0")
}

fn add_stream<'n>(
    project: &mut Project,
    source: &Node,
    lake: Option<&str>,
    fields: impl Iterator<Item = &'n Node<'static>>,
) {
    let (Some(object), Some(lake)) = (source.word("externalRecordIdentifier"), lake) else { return };
    let facts = project.object_mut(object);
    // Of several connections that stream one object, the org's own wins.
    if facts.lake_object.is_some() && !lake.ends_with("_Home__dll") {
        return;
    }
    facts.lake_object = Some(lake.into());
    facts.fields.values_mut().for_each(|field| field.lake_field = None);
    for field in fields {
        let (Some(name), Some(stem)) = (field.word("externalName"), field.word("fullName")) else { continue };
        let lake_field = if naming::is_custom(stem) { stem.into() } else { Name::from(stem) + "__c" };
        let stored = match field.word("datatype") {
            Some("N" | "C" | "P") => Type::Number,
            Some("S" | "E" | "U" | "H") => Type::Text,
            Some("F") => Type::DateTime,
            Some("D") => Type::Date,
            Some("B") => Type::Boolean,
            _ => Type::Unknown,
        };
        project.field_mut(lake, &lake_field).stored = stored;
        if is_key(field) {
            project.object_mut(lake).key = Some(lake_field.clone());
        }
        project.object_mut(object).lists_stream_fields = true;
        let facts = project.field_mut(object, name);
        (facts.lake_field, facts.stored) = (Some(lake_field), stored);
    }
}
