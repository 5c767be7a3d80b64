//! The HCL form of any spec type: its schema, and its values in both directions.

use serde_json::Value as Json;

use crate::plugin::{Form, Member, Type, Value};
use crate::problem::Problem;
use crate::spec::SpecValue;
use crate::spec::shape::{Field, Object, Shape};

/// Optional numbers for which 0 is not a legal value. The Go providers' users write it for "unset".
const ZERO_IS_UNSET: &[&str] = &[
    "api_server_count",
    "audit_webhook_batch_buffer_size",
    "audit_webhook_batch_max_size",
    "backup_retention_days",
    "container_log_max_files",
    "http_put_response_hop_limit",
    "idle_timeout_seconds",
    "iops",
    "iptables_resync_seconds",
    "lifecycle_hook_timeout",
    "max_parallel_image_pulls",
    "max_pods",
    "node_cidr_mask_size",
    "node_lease_duration_seconds",
    "size",
    "spot_duration_in_minutes",
    "spot_instance_pools",
    "throughput",
    "volume_attach_limit",
    "volume_iops",
    "volume_size",
    "volume_throughput",
];

/// A controller with no workers would do nothing.
fn zero_is_unset(name: &str) -> bool {
    ZERO_IS_UNSET.contains(&name) || (name.starts_with("concurrent_") && name.ends_with("_syncs"))
}

/// Every member is optional, because a manifest can stand in for them all.
pub fn members<T: SpecValue>() -> Vec<Member> {
    members_of(T::SHAPE)
}

/// Unknown parts read as unset.
pub fn read<T: SpecValue>(value: &Value) -> Result<T, Problem> {
    T::from_json(&to_json(value, T::SHAPE)?)
}

pub fn write<T: SpecValue>(spec: &T) -> Value {
    from_json(&spec.to_json(), T::SHAPE)
}

/// The same members as a data source gives them: computed, with lists of objects for blocks.
pub fn computed(members: Vec<Member>) -> Vec<Member> {
    members.into_iter().map(|member| Member { form: Form::Computed, ..member }).collect()
}

fn members_of(shape: Shape) -> Vec<Member> {
    match shape {
        Shape::Struct(fields) => fields.iter().map(member).collect(),
        _ => Vec::new(),
    }
}

fn member(field: &Field) -> Member {
    let of = |form, r#type| Member::new(form, field.name(), r#type, field.doc);
    let blocks = |form, members| of(form, Type::Object(members).list());
    match present(field.shape) {
        shape if field.wrapped => {
            blocks(Form::Block, vec![Member::optional("value", type_of(shape), "The value.")])
        }
        Shape::Map(item) if field.pairs => {
            let key = Member::required("key", Type::String, "The entry's key.");
            let value = Member::required("value", type_of(*item), "The entry's value.");
            blocks(Form::Blocks, vec![key, value])
        }
        shape @ Shape::Struct(_) => blocks(Form::Block, members_of(shape)),
        Shape::List(item @ Shape::Struct(_)) => blocks(Form::Blocks, members_of(*item)),
        shape => of(Form::Optional, type_of(shape)),
    }
}

fn type_of(shape: Shape) -> Type {
    match shape {
        Shape::Bool => Type::Bool,
        Shape::Integer => Type::Number,
        Shape::String | Shape::Duration | Shape::Quantity | Shape::IntOrString | Shape::Enum(_) => {
            Type::String
        }
        Shape::Optional(inner) => type_of(*inner),
        Shape::List(item) => type_of(*item).list(),
        Shape::Map(item) => type_of(*item).map(),
        Shape::Struct(_) => Type::Object(members_of(shape)),
    }
}

/// The shape that a value has when it is set.
fn present(shape: Shape) -> Shape {
    if let Shape::Optional(inner) = shape { *inner } else { shape }
}

fn is_absent(value: &Value) -> bool {
    matches!(value, Value::Null | Value::Unknown)
}

fn to_json(value: &Value, shape: Shape) -> Result<Json, Problem> {
    Ok(match (value, present(shape)) {
        (_, Shape::Struct(fields)) => {
            let mut object = Object::new();
            for field in fields {
                let json = field_to_json(value, field).map_err(|it| it.under(field.name()))?;
                object.insert(field.json.to_owned(), json);
            }
            object.into()
        }
        (_, Shape::List(item)) => {
            let given = value.items().iter().enumerate().filter(|(_, value)| !is_absent(value));
            let read = |(index, value)| to_json(value, *item).map_err(|it| it.under(index));
            given.map(read).collect::<Result<_, _>>()?
        }
        (_, Shape::Map(item)) => {
            entries_to_json(value.entries().filter(|(_, value)| !is_absent(value)), *item)?
        }
        (Value::String(text), Shape::IntOrString) => {
            text.parse::<i32>().map_or_else(|_| text.as_str().into(), Json::from)
        }
        (Value::String(text), _) => text.as_str().into(),
        (Value::Bool(flag), _) => (*flag).into(),
        (Value::Integer(number), _) => (*number).into(),
        (Value::Decimal(_), _) => return Err(Problem::new("must be a whole number of 64 bits")),
        _ => Json::Null,
    })
}

fn field_to_json(parent: &Value, field: &Field) -> Result<Json, Problem> {
    let name = field.name();
    match (parent.get(name), present(field.shape)) {
        (Value::Null | Value::Unknown, _) => Ok(Json::Null),
        (_, shape) if field.wrapped => to_json(parent.block(name).get("value"), shape),
        (pairs, Shape::Map(item)) if field.pairs => {
            let pairs = pairs.items().iter();
            let entries = pairs.filter_map(|it| Some((it.get("key").text()?, it.get("value"))));
            entries_to_json(entries.filter(|(_, value)| !is_absent(value)), *item)
        }
        (_, shape @ Shape::Struct(_)) => to_json(parent.block(name), shape),
        (Value::String(text), _) if text.is_empty() => Ok(Json::Null),
        (Value::Integer(0), _) if zero_is_unset(name) => Ok(Json::Null),
        (value, shape) => to_json(value, shape),
    }
}

fn entries_to_json<'a>(
    entries: impl Iterator<Item = (&'a str, &'a Value)>,
    item: Shape,
) -> Result<Json, Problem> {
    let mut object = Object::new();
    for (key, value) in entries {
        let json = to_json(value, item).map_err(|problem| problem.under_key(key))?;
        if object.insert(key.to_owned(), json).is_some() {
            return Err(Problem::new("is given twice; keep one block for each key").under_key(key));
        }
    }
    Ok(object.into())
}

fn from_json(json: &Json, shape: Shape) -> Value {
    match (json, present(shape)) {
        (Json::Object(_), Shape::Struct(fields)) => {
            Value::object(fields.iter().map(|it| (it.name(), field_from_json(&json[it.json], it))))
        }
        (Json::Array(items), Shape::List(item)) => {
            Value::list(items.iter().map(|json| from_json(json, *item)))
        }
        (Json::Object(entries), Shape::Map(item)) => {
            Value::map(entries.iter().map(|(key, json)| (key, from_json(json, *item))))
        }
        (Json::Number(number), Shape::IntOrString) => number.to_string().into(),
        _ => json.clone().into(),
    }
}

fn field_from_json(json: &Json, field: &Field) -> Value {
    match (from_json(json, field.shape), field.shape) {
        (Value::Null, _) => Value::Null,
        // kOps writes some fields even when they are unset.
        (value, shape) if !matches!(shape, Shape::Optional(_)) && value.is_zero() => Value::Null,
        (value, _) if field.wrapped => Value::list([Value::object([("value", value)])]),
        (map, _) if field.pairs => Value::list(
            map.entries()
                .map(|(key, it)| Value::object([("key", key.into()), ("value", it.into())])),
        ),
        (body, shape) if matches!(present(shape), Shape::Struct(_)) => Value::list([body]),
        (value, _) => value,
    }
}

#[cfg(test)]
pub mod tests {
    use proptest::collection::{btree_map, vec};
    use proptest::prelude::*;
    use proptest::sample::select;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::spec::{ClusterSpec, InstanceGroupSpec};

    /// The internal JSON of a spec in which about a third of the fields are set.
    fn json_of(shape: Shape) -> BoxedStrategy<Json> {
        let one_of = |words: &'static [&'static str]| select(words).prop_map(Json::from).boxed();
        match shape {
            Shape::Bool => any::<bool>().prop_map(Json::from).boxed(),
            Shape::Integer => (1..9).prop_map(Json::from).boxed(),
            // One list must hold assignments, and any text will do for the rest.
            Shape::String => one_of(&["a=b", "no=7", "two=\nlines"]),
            Shape::Duration => one_of(&["0s", "90s"]),
            Shape::Quantity => one_of(&["0", "0.5", "1Gi"]),
            Shape::IntOrString => select(vec![Json::from(0), Json::from("10%")]).boxed(),
            Shape::Enum(words) => one_of(words),
            Shape::Optional(inner) => json_of(*inner),
            Shape::List(item) => vec(json_of(*item), 0..3).prop_map(Json::from).boxed(),
            Shape::Map(item) => {
                btree_map("[a-c]", json_of(*item), 0..3).prop_map(Json::from_iter).boxed()
            }
            Shape::Struct(fields) => {
                let fields = fields.iter().filter(|field| !field.unsupported);
                let entry = |field: &Field| {
                    let unset = if field.required { 0 } else { 2 };
                    (
                        Just(field.json),
                        prop_oneof![unset => Just(Json::Null), 1 => json_of(field.shape)],
                    )
                };
                fields.map(entry).collect::<Vec<_>>().prop_map(Json::from_iter).boxed()
            }
        }
    }

    pub fn any_spec<T: SpecValue + std::fmt::Debug>() -> impl Strategy<Value = T> {
        json_of(T::SHAPE).prop_map(|json| T::from_json(&json).unwrap())
    }

    pub fn seeded() -> ProptestConfig {
        ProptestConfig {
            cases: 48,
            rng_seed: RngSeed::Fixed(7),
            failure_persistence: None,
            max_shrink_iters: 0,
            ..ProptestConfig::default()
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_spec_survives_hcl(
            cluster in any_spec::<ClusterSpec>(),
            group in any_spec::<InstanceGroupSpec>(),
        ) {
            prop_assert_eq!(read::<ClusterSpec>(&write(&cluster))?, cluster);
            prop_assert_eq!(read::<InstanceGroupSpec>(&write(&group))?, group);
        }
    }

    #[test]
    fn false_and_zero_are_values_unless_zero_is_illegal() {
        let group: InstanceGroupSpec = read(&Value::from(serde_json::json!({
            "role": "Master",
            "min_size": 0,
            "autoscale": false,
            "max_price": "",
            "spot_duration_in_minutes": 0,
            "mixed_instances_policy": [{"on_demand_above_base": [{"value": 0}]}],
        })))
        .unwrap();
        assert_eq!((group.min_size, group.autoscale), (Some(0), Some(false)));
        assert_eq!((group.max_price, group.spot_duration_in_minutes), (None, None));
        assert_eq!(group.mixed_instances_policy.unwrap().on_demand_above_base, Some(0));
    }

    #[test]
    fn a_key_given_twice_is_refused() {
        let pair = serde_json::json!({"key": "node", "value": ["arn"]});
        let cluster = Value::from(serde_json::json!({"external_policies": [pair, pair]}));
        let problem = read::<ClusterSpec>(&cluster).unwrap_err();
        assert_eq!(problem.path.to_string(), r#"external_policies["node"]"#);
    }
}
