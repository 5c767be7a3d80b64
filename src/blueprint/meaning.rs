//! Whether a stored file says what we would write. If so it stays, and no node is replaced for it.

use serde_json::Value;

use crate::yaml;

pub fn same_meaning(stored: &str, wanted: &str) -> bool {
    stored.trim() == wanted.trim()
        || matches!((yaml::parse_all(stored), yaml::parse_all(wanted)), (Ok(stored), Ok(wanted)) if same_items(&stored, &wanted))
}

fn same_items(stored: &[Value], wanted: &[Value]) -> bool {
    stored.len() == wanted.len()
        && stored.iter().zip(wanted).all(|(stored, wanted)| same(stored, wanted))
}

pub(super) fn same(stored: &Value, wanted: &Value) -> bool {
    match (stored, wanted) {
        (Value::Object(stored_fields), Value::Object(wanted_fields)) => {
            let only_stored = stored_fields.keys().filter(|key| !wanted_fields.contains_key(*key));
            wanted_fields.keys().chain(only_stored).all(|key| same(&stored[key], &wanted[key]))
        }
        (Value::Array(stored), Value::Array(wanted)) => same_items(stored, wanted),
        // kOps adds to each image the digest that its tag had at the time.
        (Value::String(stored), Value::String(wanted)) => {
            stored == wanted
                || stored
                    .split_once("@sha256:")
                    .is_some_and(|(image, digest)| image == wanted && digest.len() == 64)
        }
        _ => stored == wanted,
    }
}

#[cfg(test)]
mod tests {
    use super::same_meaning;

    #[test]
    fn form_and_a_resolved_digest_do_not_count() {
        let pinned = |digit: &str| format!("image: pause:3@sha256:{}", digit.repeat(64));
        assert!(same_meaning("b: [1]\na: 'x'\nc: null\n", "a: x\nb:\n- 1\n"));
        assert!(same_meaning(&pinned("a"), "image: pause:3"));
        assert!(!same_meaning(&pinned("a"), &pinned("b")));
        assert!(!same_meaning("image: pause:3", &pinned("a")));
        assert!(!same_meaning("a: false", "b: null"));
    }
}
