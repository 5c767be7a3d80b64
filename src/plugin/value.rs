//! Terraform's values, in which any part may be unknown until apply.

use std::collections::BTreeMap;

/// An object holds neither its null attributes nor its absent blocks, so that equal values
/// compare equal. They are put back on the wire.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Value {
    #[default]
    Null,
    Unknown,
    Bool(bool),
    Integer(i64),
    /// Any other number, as decimal text.
    Decimal(String),
    String(String),
    List(Vec<Value>),
    /// A map or an object.
    Map(BTreeMap<String, Value>),
}

static NULL: Value = Value::Null;

impl Value {
    pub fn object<'a>(members: impl IntoIterator<Item = (&'a str, Value)>) -> Self {
        let present = members.into_iter().filter(|(_, value)| !value.is_null());
        Self::Map(present.map(|(name, value)| (name.to_owned(), value)).collect())
    }

    pub fn list<T: Into<Value>>(items: impl IntoIterator<Item = T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }

    pub fn map<K: Into<String>, V: Into<Value>>(entries: impl IntoIterator<Item = (K, V)>) -> Self {
        Self::Map(entries.into_iter().map(|(key, value)| (key.into(), value.into())).collect())
    }

    /// A member of an object. Every member of an unknown is unknown.
    pub fn get(&self, name: &str) -> &Value {
        match self {
            Self::Map(members) => members.get(name).unwrap_or(&NULL),
            Self::Unknown => self,
            _ => &NULL,
        }
    }

    /// The body of a block that can appear only once.
    pub fn block(&self, name: &str) -> &Value {
        match self.get(name) {
            unknown @ Self::Unknown => unknown,
            blocks => blocks.items().first().unwrap_or(&NULL),
        }
    }

    /// Sets a member, first making an object of a value that is none.
    pub fn set(&mut self, name: &str, value: impl Into<Value>) {
        match (self, value.into()) {
            (Self::Map(members), Self::Null) => drop(members.remove(name)),
            (Self::Map(members), value) => drop(members.insert(name.to_owned(), value)),
            (other, value) => *other = Self::object([(name, value)]),
        }
    }

    pub fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.set(name, value);
        self
    }

    /// Sets each member that `other` has.
    pub fn with_all(self, other: &Value) -> Self {
        other.entries().fold(self, |object, (name, value)| object.with(name, value))
    }

    pub fn take(&mut self, name: &str) -> Value {
        match self {
            Self::Map(members) => members.remove(name).unwrap_or_default(),
            other => other.get(name).clone(),
        }
    }

    pub fn items(&self) -> &[Value] {
        match self {
            Self::List(items) => items,
            _ => &[],
        }
    }

    pub fn entries(&self) -> impl Iterator<Item = (&str, &Value)> {
        let entries = if let Self::Map(entries) = self { Some(entries) } else { None };
        entries.into_iter().flatten().map(|(key, value)| (key.as_str(), value))
    }

    /// A string that is not empty.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::String(text) if !text.is_empty() => Some(text),
            _ => None,
        }
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Self::Bool(flag) = self { Some(*flag) } else { None }
    }

    pub fn as_integer(&self) -> Option<i64> {
        if let Self::Integer(number) = self { Some(*number) } else { None }
    }

    pub fn is_true(&self) -> bool {
        *self == Self::Bool(true)
    }

    pub fn is_null(&self) -> bool {
        *self == Self::Null
    }

    /// Whether the value is null, `false`, `0` or empty.
    pub fn is_zero(&self) -> bool {
        match self {
            Self::String(text) => text.is_empty(),
            Self::List(items) => items.is_empty(),
            Self::Map(entries) => entries.is_empty(),
            other => matches!(other, Self::Null | Self::Bool(false) | Self::Integer(0)),
        }
    }

    /// Whether no part of the value is unknown.
    pub fn is_known(&self) -> bool {
        match self {
            Self::Unknown => false,
            Self::List(items) => items.iter().all(Self::is_known),
            Self::Map(entries) => entries.values().all(Self::is_known),
            _ => true,
        }
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self::Bool(flag)
    }
}

impl From<i64> for Value {
    fn from(number: i64) -> Self {
        Self::Integer(number)
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::String(text)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::String(text.to_owned())
    }
}

impl From<&Value> for Value {
    fn from(value: &Value) -> Self {
        value.clone()
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

impl From<serde_json::Value> for Value {
    fn from(json: serde_json::Value) -> Self {
        use serde_json::Value as Json;
        match json {
            Json::Null => Self::Null,
            Json::Bool(flag) => Self::Bool(flag),
            Json::Number(number) => {
                number.as_i64().map_or_else(|| Self::Decimal(number.to_string()), Self::Integer)
            }
            Json::String(text) => Self::String(text),
            Json::Array(items) => Self::list(items),
            Json::Object(entries) => Self::map(entries),
        }
    }
}
