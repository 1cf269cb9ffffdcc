//! Writebacks, plain and composite.

use super::{Lowerer, details, text};
use crate::dpe::model::{FieldType, Storage, TargetCategory, Writeback, WritebackField};
use crate::finding::Code;
use crate::ir::scope::Relation;
use crate::ir::*;
use crate::syntax::model::{Record, Text};
use compact_str::format_compact;

/// The settings that `diff` compares. The first few change what is written.
const SETTINGS: &[&str] = &[
    "isChangedRow",
    "externalIdFieldName",
    "writebackRecordMaxLimit",
    "filterCondition",
    "sharingInheritanceObjectName",
    "canWrtbckToNonEditableFields",
    "folderName",
    "groupBy",
    "isExistingDataset",
    "jsonStructureType",
    "shouldCreateTargetObject",
    "shouldMngRowLockForGroupedRec",
    "writebackSequence",
    "writebackUser",
];
const FRAGILE: usize = 3;

impl Lowerer<'_, '_> {
    fn composite_members(&self) -> impl Iterator<Item = &Text<'_>> {
        let relationships = self.definition.composites.iter().flat_map(|composite| &composite.relationships);
        relationships.flat_map(|link| link.child.iter().chain([&link.parent]))
    }

    pub(super) fn composites(&mut self) {
        let definition = self.definition;
        let names = || definition.writebacks.iter().map(|writeback| writeback.name.trim());
        for composite in &definition.composites {
            for link in &composite.relationships {
                for member in link.child.iter().chain([&link.parent]).filter(|member| !member.is_empty()) {
                    if !names().any(|name| name.eq_ignore_ascii_case(member.trim())) {
                        self.cx.findings.misspelt(
                            Code::UnknownNode,
                            member.span,
                            format!("no writeback is named `{member}`"),
                            member,
                            names(),
                        );
                    }
                }
                let key = format_compact!("composite link from {} to {}", link.parent, text(&link.child));
                let content = link.node.map(|node| node.canonical_text()).unwrap_or_default();
                self.cx
                    .pipeline
                    .details
                    .push((key, format_compact!("{content} writebackSequence={}", composite.sequence.unwrap_or(0))));
            }
        }
    }

    pub(super) fn writeback(&mut self, node: &Writeback, mut input: Relation) -> Relation {
        let name = node.target.trim();
        let kind = match node.storage {
            Some(Storage::Analytics) => ObjectKind::Dataset,
            Some(Storage::Json) => ObjectKind::Document,
            Some(Storage::Insight) => ObjectKind::Insight,
            Some(Storage::Model) => ObjectKind::Model,
            Some(Storage::Lake) | None if name.ends_with("__dlm") => ObjectKind::Model,
            Some(Storage::Lake) => ObjectKind::Lake,
            None if name.ends_with("__dll") => ObjectKind::Lake,
            None if node.operation.is_none() => ObjectKind::Dataset,
            Some(Storage::Crm) | None => ObjectKind::Crm,
        };
        if node.operation.is_none() && !matches!(kind, ObjectKind::Dataset | ObjectKind::Document) {
            self.cx.report(Code::Missing, format!("`{}` has no `operationType`", node.name));
        }
        let mut details = details(node.node, SETTINGS);
        let is_set = |key: &&&str| details.iter().any(|(set, _)| set == *key);
        let fragile = SETTINGS[..FRAGILE].iter().filter(is_set).map(|key| (*key, node.span_of(key))).collect();
        let mut formulas = Vec::new();
        let fields = node.fields.iter().map(|field| self.mapping(field, &input, &mut formulas, &mut details)).collect();
        if !formulas.is_empty() {
            let origin = self.cx.origin.helper("Values");
            input.node = self.cx.pipeline.push(Op::compute(formulas), vec![input.node], origin);
        }
        let sink = Sink {
            target: Object { name: name.into(), kind },
            mode: node.operation.unwrap_or_default().0,
            fields,
            security: node
                .security_predicate
                .iter()
                .chain(&node.sharing_source)
                .find(|text| !text.trim().is_empty())
                .map(|text| text.span),
            is_composite: self.composite_members().any(|member| member.trim().eq_ignore_ascii_case(node.name.trim())),
            category: match node.category.unwrap_or_default() {
                TargetCategory::Other => Category::Other,
                TargetCategory::Profile => Category::Profile,
                TargetCategory::Engagement => Category::Engagement,
            },
            details,
            fragile,
            ..Sink::default()
        };
        self.cx.sink(&input, sink)
    }

    /// A value that is no field of the input gets a formula in `formulas`.
    fn mapping(
        &mut self,
        field: &WritebackField,
        input: &Relation,
        formulas: &mut Vec<Formula>,
        details: &mut Details,
    ) -> Mapping {
        let (name, span) = (&field.field, field.field.span);
        let named = field.target.as_ref().filter(|target| !target.is_empty()).unwrap_or(name);
        let target = match text(&field.relationship).trim() {
            "" => named.trim().into(),
            relationship => format_compact!("{relationship}.{}", named.trim()),
        };
        let value = if field.is_variable == Some(true) {
            self.variable_value(name, span.into(), input)
        } else if field.is_generated == Some(true) && input.scope.get(name).is_none() {
            Expr::call(Function::Uuid, [])
        } else {
            Expr::Column(self.cx.field(input, name, span))
        };
        let column = value.column().unwrap_or_else(|| {
            let column = self.cx.symbols().helper(name.trim(), Type::Unknown, span);
            formulas.push(Formula { column, expr: value, span });
            column
        });
        if field.is_generated == Some(true) {
            details.push((format_compact!("isAutogenerated of {target}"), "true".into()));
        }
        if let Some(parent) = field.parent.as_deref().filter(|parent| !parent.is_empty()) {
            details.push((format_compact!("parentName of {target}"), parent.into()));
        }
        let role = match field.role {
            Some(FieldType::Key) => FieldRole::Key,
            Some(FieldType::Qualifier) => FieldRole::Qualifier,
            Some(FieldType::EventTime) => FieldRole::EventTime,
            Some(FieldType::Record | FieldType::ParentRecord) | None => FieldRole::Plain,
        };
        Mapping { column, target, role, span: named.span }
    }
}
