//! The provider's functions.

use std::collections::BTreeSet;

use super::document;
use crate::plugin::{Function, Member, Outcome, Type, Value};

pub fn instance_groups() -> Function {
    Function {
        summary: "The names of the instance groups in a manifest, for `for_each`.",
        parameters: vec![Member::required("manifest", Type::String, "kOps YAML.")],
        returns: Type::Set(Box::new(Type::String)),
        call: group_names,
    }
}

fn group_names(arguments: &[Value]) -> Outcome<Value> {
    let text = arguments.first().and_then(Value::text).unwrap_or_default();
    let manifest = document::parse(text).map_err(|problem| problem.under("manifest"))?;
    let names = manifest.groups.iter().map(|group| group.metadata.name.as_str());
    Ok(Value::list(names.collect::<BTreeSet<_>>()))
}
