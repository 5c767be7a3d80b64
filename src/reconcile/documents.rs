//! Policies and event patterns by meaning. AWS rewrites the ones that it is given.

use serde_json::Value;

/// Lists become sorted sets, a list of one becomes its element, and scalars become text.
fn canonical(document: &Value) -> Value {
    match document {
        Value::Array(items) => {
            let mut items: Vec<_> = items.iter().map(canonical).collect();
            items.sort_by_cached_key(Value::to_string);
            items.dedup();
            match <[Value; 1]>::try_from(items) {
                Ok([only]) => only,
                Err(items) => Value::Array(items),
            }
        }
        Value::Object(entries) => {
            let mut entries: Vec<_> = entries.iter().collect();
            entries.sort_by_key(|(key, _)| *key);
            entries.into_iter().map(|(key, value)| (key.clone(), canonical(value))).collect()
        }
        Value::Bool(_) | Value::Number(_) => Value::String(document.to_string()),
        Value::Null | Value::String(_) => document.clone(),
    }
}

/// The statements of a policy, or the whole of any other document.
fn statements(document: &Value) -> Vec<Value> {
    match canonical(document.get("Statement").unwrap_or(document)) {
        Value::Array(statements) => statements,
        Value::Null => vec![],
        statement => vec![statement],
    }
}

/// What only the first has and what only the second has, if they differ.
pub(super) fn difference(old: &Value, new: &Value) -> Option<(String, String)> {
    let (old, new) = (statements(old), statements(new));
    let only = |these: &[Value], those: &[Value]| {
        these.iter().filter(|one| !those.contains(one)).cloned().collect::<Value>().to_string()
    };
    (old != new).then(|| (only(&old, &new), only(&new, &old)))
}
