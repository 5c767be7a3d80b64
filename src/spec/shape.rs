//! The description that each spec type gives of itself.
//!
//! A field has up to three names: the Rust one, which is also its HCL name; the one in kOps's
//! internal JSON, which nodeup reads; and its v1alpha2 one. One declaration yields the struct, its
//! JSON form, and the [`Shape`] from which schemas, conversions and reference pages are derived.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::problem::Problem;

pub type Map<T> = BTreeMap<String, T>;
pub type Object = serde_json::Map<String, Value>;

#[derive(Debug, Clone, Copy)]
pub enum Shape {
    Bool,
    Integer,
    String,
    Duration,
    Quantity,
    IntOrString,
    /// One of these words.
    Enum(&'static [&'static str]),
    /// Unset differs from `false`, `0` and an empty struct.
    Optional(&'static Shape),
    List(&'static Shape),
    Map(&'static Shape),
    Struct(&'static [Field]),
}

impl Shape {
    /// The fields of a struct, optional or not. Other shapes have none.
    pub fn fields(self) -> &'static [Field] {
        match self {
            Self::Struct(fields) => fields,
            Self::Optional(inner) => inner.fields(),
            _ => &[],
        }
    }

    /// Whether this is text, or a list or map of it.
    pub fn holds_text(self) -> bool {
        match self {
            Self::String | Self::Duration | Self::Enum(_) => true,
            Self::Optional(inner) | Self::List(inner) | Self::Map(inner) => inner.holds_text(),
            _ => false,
        }
    }
}

/// Why an `unsupported` field is refused.
pub const OTHER_CLOUD: &str =
    "is for another cloud or for Spotinst, and this provider builds on plain AWS only. Remove it.";

/// Opens the description of a field that nothing reads, here or in kOps. A test holds it to that.
pub const NO_EFFECT: &str = "No effect, as in kOps.";
/// Closes such a description where the older release line does read the field.
pub const OLD_LINE_ONLY: &str = "Only the kOps 1.31 line reads it.";
/// Opens the description of a field that is refused with any value. A test holds it to that.
pub const REFUSED: &str = "Refused at plan:";

#[derive(Debug, Clone, Copy)]
pub struct Field {
    ident: &'static str,
    /// The key in kOps's internal JSON.
    pub json: &'static str,
    /// The key in v1alpha2. The conversion moves some fields to another parent as well.
    pub v1alpha2: &'static str,
    pub doc: &'static str,
    pub shape: Shape,
    /// Written to JSON even when unset, as kOps does.
    pub always: bool,
    /// Left out of what nodeup reads.
    pub hidden: bool,
    /// In HCL, `name { value = ... }`.
    pub wrapped: bool,
    /// In HCL, a map written as `name { key = ..., value = ... }` blocks.
    pub pairs: bool,
    pub required: bool,
    /// Belongs to another cloud or to Spotinst, and is refused by name.
    pub unsupported: bool,
}

macro_rules! flags {
    ($($flag:ident)*) => {$(
        pub const fn $flag(mut self) -> Self {
            self.$flag = true;
            self
        }
    )*};
}

impl Field {
    pub fn is_unset(&self, value: &Value) -> bool {
        value.is_null() || value == "" || (value == false && matches!(self.shape, Shape::Bool))
    }

    pub const fn new(
        ident: &'static str,
        json: &'static str,
        doc: &'static str,
        shape: Shape,
    ) -> Self {
        Self {
            ident,
            json,
            v1alpha2: json,
            doc: doc.trim_ascii(),
            shape,
            always: false,
            hidden: false,
            wrapped: false,
            pairs: false,
            required: false,
            unsupported: false,
        }
    }

    flags!(always hidden wrapped pairs required unsupported);

    pub const fn v1alpha2(mut self, key: &'static str) -> Self {
        self.v1alpha2 = key;
        self
    }

    /// The attribute or block name in HCL.
    pub fn name(&self) -> &'static str {
        self.ident.trim_start_matches("r#")
    }

    pub fn read<T: SpecValue + Default>(&self, object: &Object) -> Result<T, Problem> {
        match object.get(self.json) {
            Some(value) if !self.is_blank(value) => T::from_json(value),
            _ if self.required => Err(Problem::new("is required")),
            _ => Ok(T::default()),
        }
        .map_err(|problem| problem.under(self.name()))
    }

    pub fn write<T: SpecValue>(&self, value: &T, object: &mut Object) {
        if self.always || !value.is_unset() {
            object.insert(self.json.to_owned(), value.to_json());
        }
    }

    /// An optional string keeps `""`, which in kOps turns a default off (`sshKeyName: ""`).
    fn is_blank(&self, value: &Value) -> bool {
        let keeps_empty = matches!(self.shape, Shape::Optional(Shape::String));
        value.is_null() || (value.as_str() == Some("") && !keeps_empty)
    }
}

/// A value that can stand in a spec, with its form in kOps's internal JSON.
pub trait SpecValue: Sized {
    const SHAPE: Shape;

    fn to_json(&self) -> Value;

    fn from_json(value: &Value) -> Result<Self, Problem>;

    fn is_unset(&self) -> bool {
        false
    }
}

/// The error for a value of the wrong type. It never shows the value, which may be a secret.
pub fn expected(wanted: &str) -> Problem {
    Problem::new(format!("must be {wanted}"))
}

impl SpecValue for bool {
    const SHAPE: Shape = Shape::Bool;

    fn to_json(&self) -> Value {
        Value::Bool(*self)
    }

    fn from_json(value: &Value) -> Result<Self, Problem> {
        value.as_bool().ok_or_else(|| expected("true or false"))
    }

    fn is_unset(&self) -> bool {
        !self
    }
}

macro_rules! integers {
    ($($integer:ty)*) => {$(
        impl SpecValue for $integer {
            const SHAPE: Shape = Shape::Integer;

            fn to_json(&self) -> Value {
                Value::from(*self)
            }

            fn from_json(value: &Value) -> Result<Self, Problem> {
                let number = value.as_i64().and_then(|number| Self::try_from(number).ok());
                number.ok_or_else(|| expected(&format!("a whole number, at most {}", Self::MAX)))
            }

            fn is_unset(&self) -> bool {
                *self == 0
            }
        }
    )*};
}

integers!(i32 i64);

impl SpecValue for String {
    const SHAPE: Shape = Shape::String;

    fn to_json(&self) -> Value {
        Value::from(self.as_str())
    }

    fn from_json(value: &Value) -> Result<Self, Problem> {
        match value {
            Value::String(text) => Ok(text.clone()),
            // A label written as `key:` has an empty value.
            Value::Null => Ok(String::new()),
            _ => Err(expected("a string")),
        }
    }

    fn is_unset(&self) -> bool {
        self.is_empty()
    }
}

impl<T: SpecValue> SpecValue for Option<T> {
    const SHAPE: Shape = Shape::Optional(&T::SHAPE);

    fn to_json(&self) -> Value {
        self.as_ref().map_or(Value::Null, T::to_json)
    }

    fn from_json(value: &Value) -> Result<Self, Problem> {
        T::from_json(value).map(Some)
    }

    fn is_unset(&self) -> bool {
        self.is_none()
    }
}

impl<T: SpecValue> SpecValue for Vec<T> {
    const SHAPE: Shape = Shape::List(&T::SHAPE);

    fn to_json(&self) -> Value {
        self.iter().map(T::to_json).collect()
    }

    fn from_json(value: &Value) -> Result<Self, Problem> {
        let items = value.as_array().ok_or_else(|| expected("a list"))?;
        let read = |(index, item)| T::from_json(item).map_err(|problem| problem.under(index));
        items.iter().enumerate().map(read).collect()
    }

    fn is_unset(&self) -> bool {
        self.is_empty()
    }
}

impl<T: SpecValue> SpecValue for Map<T> {
    const SHAPE: Shape = Shape::Map(&T::SHAPE);

    fn to_json(&self) -> Value {
        self.iter().map(|(key, value)| (key.clone(), value.to_json())).collect()
    }

    fn from_json(value: &Value) -> Result<Self, Problem> {
        let entries = value.as_object().ok_or_else(|| expected("a map"))?;
        let read = |(key, value): (&String, _)| match T::from_json(value) {
            Ok(value) => Ok((key.clone(), value)),
            Err(problem) => Err(problem.under_key(key)),
        };
        entries.iter().map(read).collect()
    }

    fn is_unset(&self) -> bool {
        self.is_empty()
    }
}

/// Declares structs whose fields read `hcl_name: Type = "jsonName" [flags]`.
/// The flags are the builder methods of [`Field`].
macro_rules! spec_structs {
    ($(
        $(#[$meta:meta])*
        pub struct $name:ident {$(
            $(#[doc = $doc:literal])*
            $field:ident: $type:ty = $json:literal $([$($flag:ident $(($argument:expr))?),+])?,
        )*}
    )*) => {$(
        $(#[$meta])*
        #[derive(Debug, Clone, Default, PartialEq)]
        pub struct $name {
            $($(#[doc = $doc])* pub $field: $type,)*
        }

        const _: () = {
            use $crate::spec::shape::{Field, Object, Shape, SpecValue, expected};

            const FIELDS: &[Field] = &[$(
                Field::new(stringify!($field), $json, concat!($($doc),*), <$type>::SHAPE)
                    $($(.$flag($($argument)?))+)?,
            )*];

            // A struct with no fields uses none of the bindings.
            #[allow(unused_mut, unused_variables, unused_assignments)]
            impl SpecValue for $name {
                const SHAPE: Shape = Shape::Struct(FIELDS);

                fn to_json(&self) -> serde_json::Value {
                    let (mut object, mut index) = (Object::new(), 0);
                    $(
                        FIELDS[index].write(&self.$field, &mut object);
                        index += 1;
                    )*
                    object.into()
                }

                fn from_json(value: &serde_json::Value) -> Result<Self, $crate::problem::Problem> {
                    let object = value.as_object().ok_or_else(|| expected("an object"))?;
                    let mut index = 0;
                    Ok(Self {$(
                        $field: {
                            index += 1;
                            FIELDS[index - 1].read(object)?
                        },
                    )*})
                }
            }
        };
    )*};
}

/// Declares enums whose variants read `Name = "word" | "other spelling"`. Case is ignored.
macro_rules! spec_enums {
    ($(
        $(#[$meta:meta])*
        pub enum $name:ident {
            $($(#[$variant_meta:meta])* $variant:ident = $word:literal $(| $alias:literal)*,)*
        }
    )*) => {$(
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name {
            $($(#[$variant_meta])* $variant,)*
        }

        impl $name {
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)*
                }
            }

            pub fn parse(text: &str) -> Option<Self> {
                $(if [$word $(, $alias)*].iter().any(|word| word.eq_ignore_ascii_case(text)) {
                    return Some(Self::$variant);
                })*
                None
            }
        }

        impl $crate::spec::shape::SpecValue for $name {
            const SHAPE: $crate::spec::shape::Shape =
                $crate::spec::shape::Shape::Enum(&[$($word),*]);

            fn to_json(&self) -> serde_json::Value {
                self.as_str().into()
            }

            fn from_json(value: &serde_json::Value) -> Result<Self, $crate::problem::Problem> {
                value.as_str().and_then(Self::parse).ok_or_else(|| {
                    $crate::spec::shape::expected(&format!("one of {}", [$($word),*].join(", ")))
                })
            }
        }
    )*};
}

pub(crate) use {spec_enums, spec_structs};
