//! The two shapes that stored values take to stay small, and that serde has no attribute for.

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{DeserializeOwned, Error as _};
use serde::ser::SerializeSeq;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;

/// A struct whose `optional` fields are left out when they are `None`. A `null` in one is a value.
macro_rules! sparse {
    (
        $(#[$about:meta])*
        pub struct $name:ident {
            $($(#[$required_about:meta])* pub $required:ident: $required_type:ty,)*
        }
        optional {
            $($(#[$optional_about:meta])* pub $optional:ident: $optional_type:ty,)*
        }
    ) => {
        #[derive(Debug, Clone, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[serde(deny_unknown_fields, rename_all = "camelCase")]
        $(#[$about])*
        pub struct $name {
            $($(#[$required_about])* pub $required: $required_type,)*
            $(
                $(#[$optional_about])*
                #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "crate::shapes::present")]
                pub $optional: Option<$optional_type>,
            )*
        }
    };
}

/// An enum whose variants are arrays that start with a tag, such as `["h", 7]`. The variant before the `;`, if there
/// is one, takes what is no array.
macro_rules! tagged {
    (
        $(#[doc = $about:literal])*
        pub enum $name:ident {
            $($plain:ident($plain_type:ty);)?
            $($(#[doc = $variant_about:literal])* $tag:literal => $variant:ident $(($($part:ident: $type:ty),+))?,)*
        }
    ) => {
        $(#[doc = $about])*
        #[derive(Debug, Clone)]
        pub enum $name {
            $($plain($plain_type),)?
            $($(#[doc = $variant_about])* $variant $({ $($part: $type),+ })?,)*
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                use serde::ser::SerializeSeq;
                match self {
                    $(Self::$plain(plain) => plain.serialize(serializer),)?
                    $(Self::$variant $({ $($part),+ })? => {
                        let mut array = serializer.serialize_seq(None)?;
                        array.serialize_element($tag)?;
                        $($(crate::shapes::Part::write($part, &mut array)?;)+)?
                        array.end()
                    })*
                }
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let json = Box::<serde_json::value::RawValue>::deserialize(deserializer)?;
                let read = || -> serde_json::Result<Self> {
                    $(if !json.get().starts_with('[') {
                        return serde_json::from_str::<$plain_type>(json.get()).map(Self::$plain);
                    })?
                    let mut parts = serde_json::from_str::<Vec<_>>(json.get())?.into_iter();
                    let value = match <String as crate::shapes::Part>::read(&mut parts)?.as_str() {
                        $($tag => Self::$variant $({ $($part: crate::shapes::Part::read(&mut parts)?),+ })?,)*
                        tag => return Err(serde::de::Error::unknown_variant(tag, &[$($tag),*])),
                    };
                    parts.next().map_or(Ok(value), |_| Err(serde::de::Error::custom("it has too many parts")))
                };
                read().map_err(|error| serde::de::Error::custom(format!("{error} in {:.60}", json.get())))
            }
        }

        impl schemars::JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                let variants = [
                    $(generator.subschema_for::<$plain_type>(),)?
                    $(crate::shapes::tuple(
                        $tag,
                        concat!($($variant_about),*),
                        vec![$($(<$type as crate::shapes::Part>::schema(stringify!($part), generator)),+)?],
                    ),)*
                ];
                schemars::json_schema!({ "description": concat!($($about),*), "anyOf": variants })
            }
        }
    };
}

pub(crate) use sparse;
pub(crate) use tagged;

pub(crate) fn present<'de, D: Deserializer<'de>, T: Deserialize<'de>>(from: D) -> Result<Option<T>, D::Error> {
    T::deserialize(from).map(Some)
}

/// All the further parts of a tagged array.
#[derive(Debug, Clone)]
pub struct Rest<T>(pub Vec<T>);

/// What stands after the tag.
pub(crate) trait Part: Sized {
    fn read(parts: &mut std::vec::IntoIter<&RawValue>) -> serde_json::Result<Self>;
    fn write<S: SerializeSeq>(&self, array: &mut S) -> Result<(), S::Error>;
    fn schema(name: &str, generator: &mut SchemaGenerator) -> PartSchema;
}

pub(crate) struct PartSchema {
    schema: Schema,
    is_rest: bool,
}

impl<T: Serialize + DeserializeOwned + JsonSchema> Part for T {
    fn read(parts: &mut std::vec::IntoIter<&RawValue>) -> serde_json::Result<Self> {
        serde_json::from_str(parts.next().ok_or_else(|| serde_json::Error::custom("a part is missing"))?.get())
    }

    fn write<S: SerializeSeq>(&self, array: &mut S) -> Result<(), S::Error> {
        array.serialize_element(self)
    }

    fn schema(name: &str, generator: &mut SchemaGenerator) -> PartSchema {
        let mut schema = generator.subschema_for::<T>();
        schema.insert("title".into(), name.into());
        PartSchema { schema, is_rest: false }
    }
}

impl<T: Serialize + DeserializeOwned + JsonSchema> Part for Rest<T> {
    fn read(parts: &mut std::vec::IntoIter<&RawValue>) -> serde_json::Result<Self> {
        parts.map(|part| serde_json::from_str(part.get())).collect::<Result<_, _>>().map(Self)
    }

    fn write<S: SerializeSeq>(&self, array: &mut S) -> Result<(), S::Error> {
        self.0.iter().try_for_each(|item| array.serialize_element(item))
    }

    fn schema(name: &str, generator: &mut SchemaGenerator) -> PartSchema {
        PartSchema { is_rest: true, ..T::schema(name, generator) }
    }
}

pub(crate) fn tuple(tag: &str, about: &str, mut parts: Vec<PartSchema>) -> Schema {
    let rest = parts.pop_if(|part| part.is_rest).map_or(false.into(), |part| part.schema);
    let mut items = vec![json_schema!({ "const": tag, "title": "tag" })];
    items.extend(parts.into_iter().map(|part| part.schema));
    json_schema!({ "description": about, "type": "array", "prefixItems": items, "items": rest })
}
