//! The built-in naming rule, and the names of the objects that a conversion adds.

use crate::formula::vocabulary::{THIRD, Vocabulary, kind_by_suffix};
pub use crate::ir::names::stem;
use crate::ir::names::{cut, legal};
use crate::ir::{Name, Object, ObjectKind, Source, Type};
use compact_str::format_compact;

pub const STEM_LIMIT: usize = 40;
const TRANSFORM_LIMIT: usize = 32;

pub const STAGING_KEY: &str = "Staging_Key__c";
pub const STAGED_AT: &str = "Staged_At__c";
pub const PARAMS_KEY: &str = "Params_Key__c";
pub const PARAMS_ROW: &str = "current";
pub const PARAMS_ENDING: &str = "_Params";

/// A legal name of at most `limit` characters. One that is too long is cut and ends in a hash of the whole.
pub fn shorten(name: &str, ending: &str, limit: usize) -> Name {
    let stem = legal(name);
    let whole = format_compact!("{stem}{ending}");
    if whole.len() <= limit {
        return whole;
    }
    // FNV-1a. Orgs hold objects with these names, so the hash must never change.
    let hash = whole.bytes().fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    format_compact!("{}_{hash:08x}{ending}", cut(&stem, limit - 9 - ending.len()))
}

pub fn object(name: &str, ending: &str, kind: ObjectKind) -> Object {
    Object { name: shorten(name, ending, STEM_LIMIT) + kind.spelling(THIRD).unwrap_or_default(), kind }
}

pub fn transform(definition: &str) -> Name {
    shorten(definition, "", TRANSFORM_LIMIT)
}

/// A Data Cloud object, of the kind that its suffix tells.
pub fn classify(name: &str) -> Object {
    Object { name: name.into(), kind: kind_by_suffix(name) }
}

pub fn field(name: &str) -> Name {
    let mut made = legal(name);
    made.truncate(cut(&made, STEM_LIMIT).len());
    made + "__c"
}

/// The one CRM name that the rule turns into `stem`, unless several would do.
pub fn crm_name(stem: &str) -> Option<Name> {
    let (base, suffix) = [("_c", "__c"), ("_pc", "__pc")]
        .iter()
        .find_map(|(short, long)| Some((stem.strip_suffix(short)?, *long)))
        .unwrap_or((stem, ""));
    // Any other underscore could have been a namespace's two, and a name at the limit could have been cut.
    (!base.contains('_') && stem.len() < STEM_LIMIT - 1).then(|| format_compact!("{base}{suffix}"))
}

/// Whether the source reads a parameter object.
pub fn is_parameter_row(source: &Source) -> bool {
    source.fields.iter().any(|field| field.name.eq_ignore_ascii_case(PARAMS_KEY))
}

/// Whether a sink's field only serves staging, and so differs between two runs that agree.
pub fn is_bookkeeping(field: &str) -> bool {
    [STAGING_KEY, STAGED_AT].iter().any(|name| name.eq_ignore_ascii_case(field))
}

pub fn is_custom(field: &str) -> bool {
    field.ends_with("__c") || field.ends_with("__pc")
}

/// The type that a data stream gives to a CRM field.
pub fn stored_type(field: &str, declared: Type) -> Type {
    match declared {
        Type::Date if !is_custom(field) => Type::DateTime,
        Type::Boolean if !is_custom(field) => Type::Text,
        declared => declared,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_follow_the_stream_rule() {
        assert_eq!(field("Name"), "Name__c");
        assert_eq!(field("ns__Waiting_Time__c"), "ns_Waiting_Time_c__c");
        assert_eq!(field(&format!("{}__c", "a".repeat(39))), format!("{}__c", "a".repeat(39)));
    }

    #[test]
    fn long_names_end_in_a_stable_hash() {
        let name = "Aggregate_Benefit_Assignment_and_Disbursement";
        assert_eq!(object(name, PARAMS_ENDING, ObjectKind::Lake).name, "Aggregate_Benefit_Assign_97cd5cdd_Params__dll");
        assert_eq!(transform(name), "Aggregate_Benefit_Assig_d60f7aea");
    }

    #[test]
    fn only_an_unambiguous_stem_has_a_crm_name() {
        let names = ["Amount", "Tier_c", "ns_Tier_c"].map(crm_name);
        assert_eq!(names, [Some("Amount".into()), Some("Tier__c".into()), None]);
    }
}
