//! Values on the wire: MessagePack shaped by a type, or JSON from a state file.

use rmpv::Value as Packed;

use super::schema::Type;
use super::value::Value;
use super::wire::Encoded;
use crate::problem::Problem;

/// In the decoder's steps, of which one level of nesting takes two. No schema comes near it.
const MAX_DEPTH: usize = 128;

pub fn decode(encoded: &Encoded, r#type: &Type) -> Result<Value, Problem> {
    let value = if !encoded.msgpack.is_empty() {
        let packed = rmpv::decode::read_value_with_max_depth(&mut &*encoded.msgpack, MAX_DEPTH);
        unpack(packed.map_err(|error| Problem::new(format!("is not MessagePack: {error}")))?)?
    } else if !encoded.json.is_empty() {
        parse_json(&encoded.json)?
    } else {
        Value::Null
    };
    conform(value, r#type)
}

pub fn parse_json(json: &[u8]) -> Result<Value, Problem> {
    let parsed = serde_json::from_slice::<serde_json::Value>(json);
    parsed.map(Value::from).map_err(|error| Problem::new(format!("is not JSON: {error}")))
}

pub fn encode(value: &Value, r#type: &Type) -> Encoded {
    let mut msgpack = Vec::new();
    // Writing to memory cannot fail.
    let _ = rmpv::encode::write_value(&mut msgpack, &pack(value, r#type));
    Encoded { msgpack, json: Vec::new() }
}

fn unpack(packed: Packed) -> Result<Value, Problem> {
    let text = |packed| match packed {
        Packed::String(text) => text.into_str().ok_or_else(|| Problem::new("is not UTF-8")),
        _ => Err(Problem::new("is not text")),
    };
    Ok(match packed {
        Packed::Nil => Value::Null,
        // Some extensions say what an unknown may become, which nothing here uses.
        Packed::Ext(..) => Value::Unknown,
        Packed::Boolean(flag) => Value::Bool(flag),
        Packed::Integer(integer) => number(integer.to_string()),
        Packed::F32(float) => number(float.to_string()),
        Packed::F64(float) => number(float.to_string()),
        Packed::String(_) | Packed::Binary(_) => Value::String(text(packed)?),
        Packed::Array(items) => {
            Value::List(items.into_iter().map(unpack).collect::<Result<_, _>>()?)
        }
        Packed::Map(entries) => {
            let entry = |(key, value)| Ok((text(key)?, unpack(value)?));
            Value::Map(entries.into_iter().map(entry).collect::<Result<_, Problem>>()?)
        }
    })
}

fn number(decimal: String) -> Value {
    decimal.parse().map_or(Value::Decimal(decimal), Value::Integer)
}

/// Checks a value against its type, and leaves out what an object does not hold.
pub fn conform(value: Value, r#type: &Type) -> Result<Value, Problem> {
    Ok(match (value, r#type) {
        (value @ (Value::Null | Value::Unknown), _)
        | (value @ Value::Bool(_), Type::Bool)
        | (value @ (Value::Integer(_) | Value::Decimal(_)), Type::Number)
        | (value @ Value::String(_), Type::String) => value,
        (Value::String(text), Type::Number) if text.parse::<f64>().is_ok() => number(text),
        (Value::List(items), Type::List(inner) | Type::Set(inner)) => {
            let item = |(index, item)| conform(item, inner).map_err(|problem| problem.under(index));
            Value::List(items.into_iter().enumerate().map(item).collect::<Result<_, _>>()?)
        }
        (Value::Map(entries), Type::Map(inner)) => {
            let entry = |(key, value): (String, _)| match conform(value, inner) {
                Ok(value) => Ok((key, value)),
                Err(problem) => Err(problem.under_key(&key)),
            };
            Value::Map(entries.into_iter().map(entry).collect::<Result<_, _>>()?)
        }
        (mut given @ Value::Map(_), Type::Object(members)) => {
            let mut object = Value::object([]);
            for member in members {
                let value = conform(given.take(member.name), &member.r#type)
                    .map_err(|problem| problem.under(member.name))?;
                if !(member.is_block() && value == Value::List(Vec::new())) {
                    object.set(member.name, value);
                }
            }
            object
        }
        _ => return Err(Problem::new("is not of the type that the schema gives")),
    })
}

fn pack(value: &Value, r#type: &Type) -> Packed {
    let inner = match r#type {
        Type::List(inner) | Type::Set(inner) | Type::Map(inner) => inner,
        other => other,
    };
    match (value, r#type) {
        (Value::Null, _) => Packed::Nil,
        (Value::Unknown, _) => Packed::Ext(0, vec![0]),
        (Value::Bool(flag), _) => Packed::from(*flag),
        (Value::Integer(integer), _) => Packed::from(*integer),
        (Value::Decimal(text) | Value::String(text), _) => Packed::from(text.as_str()),
        (Value::List(items), _) => items.iter().map(|item| pack(item, inner)).collect(),
        (Value::Map(_), Type::Object(members)) => {
            let entries = members.iter().map(|member| match value.get(member.name) {
                Value::Null if member.is_block() => (member.name.into(), Packed::Array(Vec::new())),
                value => (member.name.into(), pack(value, &member.r#type)),
            });
            Packed::Map(entries.collect())
        }
        (Value::Map(_), _) => Packed::Map(
            value.entries().map(|(key, item)| (key.into(), pack(item, inner))).collect(),
        ),
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::{btree_map, vec};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::plugin::Member;

    fn sample_type() -> Type {
        let rule = vec![
            Member::optional("port", Type::Number, ""),
            Member::optional("open", Type::Bool, ""),
        ];
        Type::Object(vec![
            Member::optional("name", Type::String, ""),
            Member::optional("tags", Type::String.list().map(), ""),
            Member::block("rule", "", rule),
        ])
    }

    fn values_of(r#type: &Type) -> BoxedStrategy<Value> {
        let known = match r#type {
            Type::Bool => any::<bool>().prop_map(Value::Bool).boxed(),
            Type::Number => prop_oneof![
                any::<i64>().prop_map(Value::Integer),
                any::<i32>().prop_map(|whole| Value::Decimal(format!("{whole}.1"))),
            ]
            .boxed(),
            Type::String => any::<String>().prop_map(Value::String).boxed(),
            Type::List(item) | Type::Set(item) => {
                vec(values_of(item), 0..3).prop_map(Value::List).boxed()
            }
            Type::Map(item) => btree_map(".*", values_of(item), 0..3).prop_map(Value::Map).boxed(),
            Type::Object(members) => {
                let member = |member: &Member| (Just(member.name), values_of(&member.r#type));
                members.iter().map(member).collect::<Vec<_>>().prop_map(Value::object).boxed()
            }
        };
        prop_oneof![1 => Just(Value::Null), 1 => Just(Value::Unknown), 6 => known].boxed()
    }

    fn packed(msgpack: Vec<u8>) -> Encoded {
        Encoded { msgpack, json: Vec::new() }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(5),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn a_value_survives_the_wire(value in values_of(&sample_type())) {
            let r#type = sample_type();
            prop_assert_eq!(decode(&encode(&value, &r#type), &r#type)?, conform(value, &r#type)?);
        }

        #[test]
        fn damaged_bytes_are_refused_or_give_a_value_of_the_type(
            value in values_of(&sample_type()),
            damage in vec(any::<(prop::sample::Index, u8)>(), 1..4),
        ) {
            let r#type = sample_type();
            let mut bytes = encode(&value, &r#type).msgpack;
            for (place, byte) in damage {
                *place.get_mut(&mut bytes) = byte;
            }
            if let Ok(decoded) = decode(&packed(bytes), &r#type) {
                prop_assert_eq!(decode(&encode(&decoded, &r#type), &r#type)?, decoded);
            }
        }
    }

    #[test]
    fn deep_nesting_is_refused() {
        let one_item_lists = packed(vec![0x91; 1_000_000]);
        assert!(decode(&one_item_lists, &sample_type()).unwrap_err().message.contains("depth"));
        assert!(parse_json(&[b'['; 1_000_000]).unwrap_err().message.contains("recursion"));
    }

    #[test]
    fn a_whole_number_may_come_as_a_float_or_as_text() {
        for form in [Packed::from(443), Packed::from(443.0), Packed::from("443")] {
            assert_eq!(conform(unpack(form).unwrap(), &Type::Number), Ok(Value::Integer(443)));
        }
    }
}
