//! Declares models. One declaration gives a type its reader, its writer and its schema.

/// Declares records. Each field is `"key" name: Type`; `Option` and `Vec` say how often it occurs.
macro_rules! records {
    ($($(#[$doc:meta])* $name:ident { $($key:literal $field:ident: $type:ty),* $(,)? })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, Default)]
        pub struct $name<'a> {
            $(pub $field: $type,)*
            /// Where the record was read from.
            pub node: Option<&'a $crate::syntax::Node<'a>>,
        }

        impl<'a> $crate::syntax::model::Record<'a> for $name<'a> {
            const FIELDS: &'static [$crate::syntax::shape::Field] = &[$($crate::syntax::shape::Field {
                key: $key,
                count: <$type as $crate::syntax::model::Model<'a>>::COUNT,
                shape: <$type as $crate::syntax::model::Model<'a>>::SHAPE,
            }),*];

            fn node(&self) -> Option<&'a $crate::syntax::Node<'a>> {
                self.node
            }
        }

        impl<'a> $crate::syntax::model::Model<'a> for $name<'a> {
            const SHAPE: $crate::syntax::shape::Shape =
                $crate::syntax::shape::Shape::Record(stringify!($name), <Self as $crate::syntax::model::Record<'a>>::FIELDS);

            fn fill(&mut self, node: &'a $crate::syntax::Node<'a>, findings: &mut $crate::finding::Findings) {
                self.node = Some(node);
                let fields = <Self as $crate::syntax::model::Record<'a>>::FIELDS;
                $crate::syntax::model::read_record(node, fields, findings, |index, child, findings| {
                    let mut slots = 0..;
                    $(if slots.next() == Some(index) {
                        return $crate::syntax::model::Model::fill(&mut self.$field, child, findings);
                    })*
                });
            }

            fn into_value(self) -> $crate::syntax::Value<'a> {
                let mut children = Vec::with_capacity(<Self as $crate::syntax::model::Record<'a>>::FIELDS.len());
                $(match $crate::syntax::model::Model::into_value(self.$field) {
                    $crate::syntax::Value::Null => {}
                    value => children.push($crate::syntax::Node::new($key, value)),
                })*
                $crate::syntax::Value::Record(children)
            }
        }
    )*};
}

/// Declares enums. Each variant is followed by the spelling to write and any others to read; the first is the default.
macro_rules! keywords {
    ($($(#[$doc:meta])* $name:ident { $($variant:ident $($spelling:literal)+),* $(,)? })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name { $($variant),* }

        impl $name {
            pub const SPELLINGS: &[($name, &str)] = &[$($(($name::$variant, $spelling)),+),*];

            pub fn spelling(self) -> &'static str {
                match self { $($name::$variant => [$($spelling),+][0]),* }
            }
        }

        impl Default for $name {
            fn default() -> Self {
                Self::SPELLINGS[0].0
            }
        }

        impl<'a> $crate::syntax::model::Model<'a> for $name {
            const SHAPE: $crate::syntax::shape::Shape = $crate::syntax::shape::Shape::Keyword(|| {
                Self::SPELLINGS.iter().map(|(value, spelling)| (*spelling, value.spelling())).collect()
            });

            fn fill(&mut self, node: &'a $crate::syntax::Node<'a>, findings: &mut $crate::finding::Findings) {
                *self = $crate::syntax::model::read_keyword(node, Self::SPELLINGS.iter().copied(), findings);
            }

            fn into_value(self) -> $crate::syntax::Value<'a> {
                $crate::syntax::Value::Text(self.spelling().into())
            }
        }
    )*};
}

pub(crate) use {keywords, records};
