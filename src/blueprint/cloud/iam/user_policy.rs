//! Policy statements that users write.

use serde_json::{Map, Value};

use crate::problem::{Path, Problem};

const ELEMENTS: [&str; 6] =
    ["Effect", "Action", "NotAction", "Resource", "NotResource", "Condition"];

/// Reads a JSON list of statements. Blank text holds none.
pub fn statements(text: &str, path: &Path) -> Result<Vec<Value>, Problem> {
    let text = text.trim_start_matches('\u{feff}').trim();
    if text.is_empty() {
        return Ok(Vec::new());
    }
    let written: Vec<Map<String, Value>> = serde_json::from_str(text).map_err(|error| {
        path.problem(format!("must be a JSON list of IAM statements, such as [{{...}}]: {error}."))
    })?;
    written.into_iter().map(|elements| statement(elements, path)).collect()
}

/// kOps reads element names in any case and leaves `Sid` out, so an adopted role shows no change.
fn statement(elements: Map<String, Value>, path: &Path) -> Result<Value, Problem> {
    elements
        .into_iter()
        .filter(|(name, value)| !name.eq_ignore_ascii_case("Sid") && !is_blank(value))
        .map(|(name, value)| {
            let known = ELEMENTS.into_iter().find(|known| known.eq_ignore_ascii_case(&name));
            known.map(|known| (known, value)).ok_or_else(|| {
                path.problem(format!(
                    "has a statement with the element {name:?}, which a role's policy cannot hold. \
                     Use only Sid, {}.",
                    ELEMENTS.join(", ")
                ))
            })
        })
        .collect()
}

fn is_blank(value: &Value) -> bool {
    value.is_null() || value.as_object().is_some_and(Map::is_empty)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(text: &str) -> Result<Vec<Value>, Problem> {
        statements(text, &Path::of("additional_policies").key("node"))
    }

    #[test]
    fn elements_are_spelled_as_iam_needs_them() {
        let read =
            read(r#"[{"Sid": "a", "effect": "Deny", "NotAction": "s3:*", "resource": "*"}]"#);
        assert_eq!(read, Ok(vec![json!({"Effect": "Deny", "NotAction": "s3:*", "Resource": "*"})]));
    }

    #[test]
    fn a_misspelled_condition_is_refused_rather_than_dropped() {
        let problem = read(r#"[{"Effect": "Allow", "Conditions": {"Bool": {}}}]"#).unwrap_err();
        assert!(problem.to_string().starts_with(r#"additional_policies["node"] has a statement"#));
    }

    #[test]
    fn a_whole_document_is_refused() {
        assert!(read(r#"{"Statement": []}"#).unwrap_err().message.contains("JSON list"));
    }
}
