//! The attributes and blocks that Terraform is told of.

use serde_json::json;

use super::value::Value;
use super::wire;
use crate::problem::{Path, Step};

#[derive(Debug, Clone, PartialEq)]
pub enum Type {
    Bool,
    Number,
    String,
    List(Box<Type>),
    Set(Box<Type>),
    Map(Box<Type>),
    Object(Vec<Member>),
}

/// Who gives a member its value, and how it is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Required,
    Optional,
    Computed,
    OptionalComputed,
    /// Given in the configuration, and null in plans and state.
    WriteOnly,
    /// At most one block. It is a list all the same: a single block that is `dynamic` and unknown
    /// at plan cannot turn out absent.
    Block,
    Blocks,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Member {
    pub name: &'static str,
    pub description: &'static str,
    pub r#type: Type,
    pub form: Form,
    pub sensitive: bool,
}

#[derive(Debug, Clone)]
pub struct Schema {
    pub version: i64,
    pub description: &'static str,
    /// Always an object.
    pub r#type: Type,
}

impl Type {
    pub fn list(self) -> Self {
        Self::List(Box::new(self))
    }

    pub fn map(self) -> Self {
        Self::Map(Box::new(self))
    }

    /// The members of an object, or of each object in a list.
    pub fn members(&self) -> &[Member] {
        match self {
            Self::Object(members) => members,
            Self::List(item) => item.members(),
            _ => &[],
        }
    }

    pub fn members_mut(&mut self) -> Option<&mut Vec<Member>> {
        match self {
            Self::Object(members) => Some(members),
            Self::List(item) => item.members_mut(),
            _ => None,
        }
    }

    pub fn member(&self, name: &str) -> Option<&Member> {
        self.members().iter().find(|member| member.name == name)
    }

    /// Takes out the attributes that may be in neither a plan nor a state.
    pub fn clear_write_only(&self, value: &mut Value) {
        match value {
            Value::List(blocks) => blocks.iter_mut().for_each(|body| self.clear_write_only(body)),
            Value::Map(members) => members.retain(|name, value| match self.member(name) {
                Some(member) if member.is_block() => {
                    member.r#type.clear_write_only(value);
                    true
                }
                member => member.is_none_or(|member| member.form != Form::WriteOnly),
            }),
            _ => {}
        }
    }

    pub(super) fn to_wire(&self) -> Vec<u8> {
        self.to_json().to_string().into_bytes()
    }

    fn to_json(&self) -> serde_json::Value {
        match self {
            Self::Bool => json!("bool"),
            Self::Number => json!("number"),
            Self::String => json!("string"),
            Self::List(item) => json!(["list", item.to_json()]),
            Self::Set(item) => json!(["set", item.to_json()]),
            Self::Map(item) => json!(["map", item.to_json()]),
            Self::Object(members) => {
                let types = members.iter().map(|member| (member.name, member.r#type.to_json()));
                json!(["object", types.collect::<serde_json::Value>()])
            }
        }
    }

    /// As much of a path as this type has, with the index that Terraform wants for a single block.
    pub(super) fn locate(&self, path: &Path) -> wire::Path {
        use wire::step::Selector;
        let (mut here, mut selectors) = (self, Vec::new());
        for step in &path.0 {
            match (step, here) {
                (Step::Field(name), _) => {
                    let Some(member) = here.member(name) else { break };
                    if matches!(here, Self::List(_)) {
                        selectors.push(Selector::Index(0));
                    }
                    selectors.push(Selector::Name(name.clone()));
                    here = &member.r#type;
                }
                (Step::Index(index), Self::List(item)) => {
                    selectors.push(Selector::Index(*index as i64));
                    here = item;
                }
                (Step::Key(key), Self::Map(item)) => {
                    selectors.push(Selector::Key(key.clone()));
                    here = item;
                }
                _ => break,
            }
        }
        let step = |selector| wire::Step { selector: Some(selector) };
        wire::Path { steps: selectors.into_iter().map(step).collect() }
    }
}

impl Member {
    pub fn new(form: Form, name: &'static str, r#type: Type, description: &'static str) -> Self {
        Self { name, description, r#type, form, sensitive: false }
    }

    pub fn required(name: &'static str, r#type: Type, description: &'static str) -> Self {
        Self::new(Form::Required, name, r#type, description)
    }

    pub fn optional(name: &'static str, r#type: Type, description: &'static str) -> Self {
        Self::new(Form::Optional, name, r#type, description)
    }

    pub fn computed(name: &'static str, r#type: Type, description: &'static str) -> Self {
        Self::new(Form::Computed, name, r#type, description)
    }

    pub fn block(name: &'static str, description: &'static str, members: Vec<Member>) -> Self {
        Self::new(Form::Block, name, Type::Object(members).list(), description)
    }

    pub fn sensitive(self) -> Self {
        Self { sensitive: true, ..self }
    }

    pub fn is_block(&self) -> bool {
        matches!(self.form, Form::Block | Form::Blocks)
    }

    fn to_attribute(&self) -> wire::Attribute {
        use Form::*;
        wire::Attribute {
            name: self.name.to_owned(),
            type_json: self.r#type.to_wire(),
            description: self.description.to_owned(),
            required: self.form == Required,
            optional: matches!(self.form, Optional | OptionalComputed | WriteOnly),
            computed: matches!(self.form, Computed | OptionalComputed),
            sensitive: self.sensitive,
            write_only: self.form == WriteOnly,
        }
    }

    fn to_nested_block(&self) -> wire::NestedBlock {
        wire::NestedBlock {
            name: self.name.to_owned(),
            block: Some(block(self.description, self.r#type.members())),
            nesting: wire::nested_block::Nesting::List.into(),
            max_items: i64::from(self.form == Form::Block),
        }
    }
}

impl Schema {
    pub fn new(description: &'static str, members: Vec<Member>) -> Self {
        Self { version: 0, description, r#type: Type::Object(members) }
    }

    pub fn version(self, version: i64) -> Self {
        Self { version, ..self }
    }

    pub(super) fn to_wire(&self) -> wire::Schema {
        let block = block(self.description, self.r#type.members());
        wire::Schema { version: self.version, block: Some(block) }
    }
}

fn block(description: &str, members: &[Member]) -> wire::Block {
    let (blocks, attributes): (Vec<_>, Vec<_>) = members.iter().partition(|it| it.is_block());
    wire::Block {
        attributes: attributes.into_iter().map(Member::to_attribute).collect(),
        blocks: blocks.into_iter().map(Member::to_nested_block).collect(),
        description: description.to_owned(),
    }
}
