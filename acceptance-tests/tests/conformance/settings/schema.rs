//! The schema's leaves, and specs that are addressed by HCL path.
//!
//! A path starts with `cluster` or with a group's name, and passes through the first of a list of
//! blocks. The specs themselves are in kOps's internal JSON.

use serde_json::{Value, json};
use terraform_provider_kops::spec::shape::{Field, Shape};
use terraform_provider_kops::spec::{ClusterSpec, InstanceGroupSpec, SpecValue};

pub const CLUSTER: &str = "cluster";
pub const GROUP: &str = "group";

/// An attribute, or a block with nothing in it.
pub struct Leaf {
    pub path: String,
    pub shape: Shape,
    /// Its own and those of the blocks that hold it.
    descriptions: Vec<&'static str>,
}

impl Leaf {
    pub fn is_described_as(&self, opening: &str) -> bool {
        self.descriptions.iter().any(|description| description.starts_with(opening))
    }
}

pub fn leaves() -> Vec<Leaf> {
    let root =
        |name: &str| Leaf { path: name.into(), shape: root_shape(name), descriptions: vec![] };
    [CLUSTER, GROUP].into_iter().map(root).flat_map(leaves_of).collect()
}

fn leaves_of(parent: Leaf) -> Vec<Leaf> {
    let child = |field: &Field| Leaf {
        path: format!("{}.{}", parent.path, field.name()),
        shape: field.shape,
        descriptions: [&parent.descriptions[..], &[field.doc]].concat(),
    };
    match members(parent.shape) {
        [] => vec![parent],
        fields => fields.iter().map(child).flat_map(leaves_of).collect(),
    }
}

/// Values to try where any of the right type will do.
pub fn samples(shape: Shape) -> Vec<Value> {
    match shape {
        Shape::Bool => vec![json!(true), json!(false)],
        Shape::Integer | Shape::IntOrString => vec![json!(7)],
        Shape::String => vec![json!("sample")],
        Shape::Duration => vec![json!("77s")],
        Shape::Quantity => vec![json!("7")],
        Shape::Enum(words) => words.iter().map(|word| json!(word)).collect(),
        Shape::Optional(inner) => samples(*inner),
        Shape::List(item) => samples(*item).into_iter().map(|it| json!([it])).collect(),
        Shape::Map(item) => samples(*item).into_iter().map(|it| json!({ "sample": it })).collect(),
        Shape::Struct(_) => vec![json!({})],
    }
}

/// `value` has HCL's names.
pub fn with(specs: &Value, path: &str, value: Value) -> Value {
    let mut specs = specs.clone();
    let (place, shape) = reach(&mut specs, path);
    *place = with_internal_names(value, shape);
    specs
}

/// Makes the blocks on the way.
pub fn reach<'a>(specs: &'a mut Value, path: &str) -> (&'a mut Value, Shape) {
    let mut names = path.split('.');
    let root = names.next().unwrap();
    names.fold((&mut specs[root], root_shape(root)), |(mut block, shape), name| {
        if let Shape::List(_) = shape {
            if block.is_null() {
                *block = json!([{}]);
            }
            block = &mut block[0];
        }
        let field = member(shape, name);
        (&mut block[field.json], field.shape)
    })
}

fn with_internal_names(value: Value, shape: Shape) -> Value {
    match value {
        _ if members(shape).is_empty() => value,
        Value::Array(blocks) => {
            blocks.into_iter().map(|it| with_internal_names(it, shape)).collect()
        }
        Value::Object(block) => Value::from_iter(block.into_iter().map(|(name, value)| {
            let field = member(shape, &name);
            (field.json, with_internal_names(value, field.shape))
        })),
        _ => value,
    }
}

pub fn root_shape(name: &str) -> Shape {
    if name == CLUSTER { ClusterSpec::SHAPE } else { InstanceGroupSpec::SHAPE }
}

fn members(shape: Shape) -> &'static [Field] {
    if let Shape::List(item) = shape { item.fields() } else { shape.fields() }
}

fn member(shape: Shape, name: &str) -> &'static Field {
    let found = members(shape).iter().find(|field| field.name() == name);
    found.unwrap_or_else(|| panic!("the schema has no {name} here"))
}
