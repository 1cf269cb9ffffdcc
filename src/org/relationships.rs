//! What a lookup path points to.

use super::Org;
use crate::ir::{Name, Object, ObjectKind};
use compact_str::format_compact;

/// Standard relationships that are not named after their object: the child (`*` for any), the relationship, the parent.
const RENAMED: &[(&str, &str, &str)] = &[
    ("*", "CreatedBy", "User"),
    ("*", "LastModifiedBy", "User"),
    ("*", "Owner", "User"),
    ("Account", "Parent", "Account"),
    ("Account", "PersonContact", "Contact"),
    ("Asset", "Parent", "Asset"),
    ("Campaign", "Parent", "Campaign"),
    ("Case", "Parent", "Case"),
    ("Contact", "ReportsTo", "Contact"),
    ("GiftCommitment", "Donor", "Account"),
    ("GiftSoftCredit", "Recipient", "Account"),
    ("GiftTransaction", "Donor", "Account"),
    ("Lead", "ConvertedAccount", "Account"),
    ("Lead", "ConvertedContact", "Contact"),
    ("Lead", "ConvertedOpportunity", "Opportunity"),
    ("User", "Manager", "User"),
];

/// Standard relationships that are.
const NAMESAKES: &str = "Account Asset Campaign Case Contact Contract GiftCommitment GiftDesignation GiftTransaction Lead \
    LoyaltyProgram Opportunity Order OrderItem Pricebook2 PricebookEntry Product2 Profile Program Quote RebateProgram \
    RecordType TagCategory Topic User UserRole";

/// One step of a lookup path.
#[derive(Clone, Debug)]
pub struct Hop {
    pub relationship: Name,
    /// The child's field that holds the parent's id.
    pub key: Name,
    pub parent: Object,
    pub is_guess: bool,
}

impl Org<'_> {
    fn hop(&self, child: &str, relationship: &str) -> Hop {
        let custom = relationship.strip_suffix("__r").map(|stem| format_compact!("{stem}__c"));
        let custom = custom.or_else(|| relationship.strip_suffix("__pr").map(|stem| format_compact!("{stem}__pc")));
        let key = custom.clone().unwrap_or_else(|| format_compact!("{relationship}Id"));
        let is = |name: &str| name.eq_ignore_ascii_case(relationship);
        let known = (self.settings.relationships.get(&format!("{child}.{relationship}")).map(String::as_str))
            .or_else(|| self.project.field(child, &key)?.parent.as_deref())
            .or_else(|| {
                RENAMED
                    .iter()
                    .find(|(of, name, _)| is(name) && (*of == "*" || of.eq_ignore_ascii_case(child)))
                    .map(|row| row.2)
            })
            .or_else(|| NAMESAKES.split_whitespace().find(|name| is(name)));
        let name = known.map(Name::from).or(custom).unwrap_or_else(|| relationship.into());
        Hop {
            relationship: relationship.into(),
            key,
            parent: Object { name, kind: ObjectKind::Crm },
            is_guess: known.is_none(),
        }
    }

    /// The steps of `path` from `object`, and the field at their end. A plain field has no steps.
    pub fn follow<'p>(&self, object: &Object, path: &'p str) -> (Vec<Hop>, &'p str) {
        let Some((relationships, field)) = path.rsplit_once('.').filter(|_| object.kind == ObjectKind::Crm) else {
            return (Vec::new(), path);
        };
        let mut hops: Vec<Hop> = Vec::new();
        for relationship in relationships.split('.') {
            hops.push(self.hop(&hops.last().map_or(object, |hop| &hop.parent).name, relationship));
        }
        (hops, field)
    }
}
