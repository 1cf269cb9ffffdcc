//! Undoes the naming rule for objects and fields that the base does not have.

use crate::finding::{Code, Findings, Span};
use crate::ir::{Name, Object, ObjectKind};
use crate::org::{Org, naming};

/// The object that `copy` holds the rows of. One that no stream fills is itself.
pub fn object(copy: &Object, known: &[&Object], org: Org, span: Span, findings: &mut Findings) -> Object {
    let crm = |name: &str| Object { name: name.into(), kind: ObjectKind::Crm };
    let stated = org.settings.objects.iter().map(|(name, _)| name).chain(org.project.object_names());
    let mut candidates =
        known.iter().map(|object| (*object).clone()).chain(stated.filter(|name| !name.contains("__dl")).map(crm));
    if let Some(found) = candidates.find(|object| org.object(object).name.eq_ignore_ascii_case(&copy.name)) {
        return found;
    }
    let Some(stem) = copy.name.strip_suffix(&format!("_{}__dll", org.connection())) else { return copy.clone() };
    crm(&naming::crm_name(stem).unwrap_or_else(|| {
        let help =
            format!("add [objects.THE_CRM_NAME] with name = \"{}\" to the settings, or pass --project", copy.name);
        findings
            .add(Code::NotCarriedBack, span, format!("several CRM objects could be streamed into `{}`", copy.name))
            .help(help);
        stem.into()
    }))
}

/// The field of `object` that Data Cloud, or else a staging object, calls `copy`.
pub fn field(object: &Object, copy: &str, org: Org, span: Span, findings: &mut Findings) -> Name {
    let set = org
        .settings
        .objects
        .get(&object.name)
        .into_iter()
        .flat_map(|setting| setting.fields.iter().map(|(name, _)| name));
    let is_it =
        |name: &&str| [org.field(object, name), naming::field(name)].iter().any(|made| made.eq_ignore_ascii_case(copy));
    match set.chain(org.project.field_names(&object.name)).filter(is_it).min() {
        Some(name) => name.into(),
        None if object.kind.in_data_cloud() => copy.into(),
        None => naming::crm_name(naming::stem(copy)).unwrap_or_else(|| {
            let help = format!(
                "add fields.THE_CRM_NAME = \"{copy}\" under [objects.{}] in the settings, or pass --project",
                object.name
            );
            findings
                .add(
                    Code::NotCarriedBack,
                    span,
                    format!("several fields of `{}` could be called `{copy}`", object.name),
                )
                .help(help);
            copy.into()
        }),
    }
}
