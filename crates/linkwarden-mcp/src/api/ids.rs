//! One id type for each kind of record, so that a tag's id cannot be sent for a link's.

use std::borrow::Cow;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(transparent)]
        pub struct $name(pub u32);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }

        impl JsonSchema for $name {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            // Linkwarden answers an id beyond 32 signed bits with a bare 500.
            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!({ "type": "integer", "minimum": 1, "maximum": i32::MAX })
            }
        }
    };
}

id! {
    /// Names a link. A newer link has a higher id.
    LinkId
}
id! {
    /// Names a collection.
    CollectionId
}
id! {
    /// Names a tag.
    TagId
}
id! {
    /// Names an account.
    UserId
}
id! {
    /// Names a highlight.
    HighlightId
}
id! {
    /// Names an RSS subscription.
    FeedId
}
