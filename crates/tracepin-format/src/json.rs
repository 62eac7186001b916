//! JSON as JavaScript writes it. Its strings may hold half of a surrogate pair, which a Rust string cannot.

use std::borrow::Cow;
use std::marker::PhantomData;
use std::ops::Deref;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{DeserializeOwned, Deserializer, Error as _, MapAccess, Visitor};
use serde::ser::{Error as _, Serializer};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

/// A `T` that is passed on unread. A replay moves megabytes of cases that only the workers look into.
#[derive(Serialize, Deserialize)]
#[serde(transparent, bound = "")]
pub struct Raw<T> {
    json: Box<RawValue>,
    #[serde(skip)]
    of: PhantomData<fn() -> T>,
}

/// A JavaScript string, exactly.
pub type JsString = Raw<String>;

impl<T: DeserializeOwned> Raw<T> {
    pub fn parse(&self) -> serde_json::Result<T> {
        serde_json::from_str(self.json.get())
    }
}

impl JsString {
    pub fn to_text(&self) -> Text {
        Text::of(&self.json)
    }
}

impl<T> From<Box<RawValue>> for Raw<T> {
    fn from(json: Box<RawValue>) -> Self {
        Self { json, of: PhantomData }
    }
}

impl<T> Deref for Raw<T> {
    type Target = RawValue;

    fn deref(&self) -> &RawValue {
        &self.json
    }
}

impl<T> Clone for Raw<T> {
    fn clone(&self) -> Self {
        self.json.clone().into()
    }
}

impl<T> std::fmt::Debug for Raw<T> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(self.json.get())
    }
}

impl<T: JsonSchema> JsonSchema for Raw<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        generator.subschema_for::<T>()
    }
}

/// A JavaScript string for people to read: its lone surrogates become U+FFFD. Any other value becomes its JSON.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[schemars(inline, description = "")]
pub struct Text(pub String);

impl Text {
    fn of(json: &RawValue) -> Self {
        struct Lossy;
        impl Visitor<'_> for Lossy {
            type Value = String;

            fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                formatter.write_str("a string")
            }

            fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
                Ok(String::from_utf8_lossy(bytes).into_owned())
            }
        }
        let string = serde_json::Deserializer::from_str(json.get()).deserialize_bytes(Lossy);
        Self(string.unwrap_or_else(|_| json.get().into()))
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self::of(<&RawValue>::deserialize(deserializer)?))
    }
}

/// A JavaScript object that is used as a map. The order of its keys is part of it.
#[derive(Debug, Clone)]
pub struct Entries<V>(pub Vec<(JsString, V)>);

impl<V: Serialize> Serialize for Entries<V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // serde_json takes only a Rust string for a key.
        let entry = |(key, value): &(JsString, V)| Ok(format!("{}:{}", key.get(), serde_json::to_string(value)?));
        let entries: serde_json::Result<Vec<String>> = self.0.iter().map(entry).collect();
        let object = entries.and_then(|entries| RawValue::from_string(format!("{{{}}}", entries.join(","))));
        object.map_err(S::Error::custom)?.serialize(serializer)
    }
}

impl<'de, V: Deserialize<'de>> Deserialize<'de> for Entries<V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct InOrder<V>(PhantomData<V>);
        impl<'de, V: Deserialize<'de>> Visitor<'de> for InOrder<V> {
            type Value = Entries<V>;

            fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                formatter.write_str("an object")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Entries<V>, A::Error> {
                std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(Entries)
            }
        }
        deserializer.deserialize_map(InOrder(PhantomData))
    }
}

impl<V: JsonSchema> JsonSchema for Entries<V> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        format!("Entries of {}", V::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "object", "additionalProperties": generator.subschema_for::<V>() })
    }
}

/// A value that JSON has as it is.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Plain {
    Null,
    Boolean(bool),
    Number(Raw<f64>),
    String(JsString),
}

impl<'de> Deserialize<'de> for Plain {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let json = Box::<RawValue>::deserialize(deserializer)?;
        match json.get().as_bytes() {
            b"null" => Ok(Self::Null),
            b"true" => Ok(Self::Boolean(true)),
            b"false" => Ok(Self::Boolean(false)),
            [b'"', ..] => Ok(Self::String(json.into())),
            [b'[' | b'{', ..] => Err(D::Error::custom(format!("{:.60} is no primitive", json.get()))),
            _ => Ok(Self::Number(json.into())),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lone_surrogates_and_the_order_of_keys_are_kept() {
        let json = r#"{"b":"\udc00","\ud800":1e21,"a":null}"#;
        let entries: Entries<Plain> = serde_json::from_str(json).unwrap();
        assert_eq!(serde_json::to_string(&entries).unwrap(), json);
        assert!(entries.0[1].0.to_text().0.starts_with('\u{fffd}'));
    }
}
