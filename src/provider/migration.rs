//! State that the Go providers wrote. Its version does not tell its layout, so the shape decides.

use crate::plugin::{Diagnostic, Member, Type, Value, conform};
use crate::problem::Path;

/// What fits `type`, without the zero values that stand for "unset" in such a state. The next
/// refresh brings back any zero that is really in the store.
pub fn reshape(mut stored: Value, r#type: &Type) -> Value {
    let members = r#type.members().iter();
    Value::object(
        members.map(|member| (member.name, reshape_member(stored.take(member.name), member))),
    )
}

fn reshape_member(stored: Value, member: &Member) -> Value {
    let is_wrapper = matches!(member.r#type.members(), [only] if only.name == "value");
    match stored {
        // An entry or a wrapper is there because it is set, even to zero.
        Value::List(_) if is_wrapper || is_pair(&member.r#type) => stored,
        Value::List(bodies) if member.is_block() => {
            Value::list(bodies.into_iter().map(|body| reshape(body, &member.r#type)))
        }
        Value::List(wrappers) if member.r#type == Type::Bool => {
            wrappers.first().map(|wrapper| wrapper.get("value")).into()
        }
        _ if stored.is_zero() => Value::Null,
        Value::Bool(_) if is_wrapper => Value::list([Value::object([("value", stored)])]),
        _ if member.is_block() => Value::Null,
        _ => conform(stored, &member.r#type).unwrap_or_default(),
    }
}

fn is_pair(r#type: &Type) -> bool {
    matches!(r#type.members(), [key, value] if (key.name, value.name) == ("key", "value"))
}

/// Names each `false` and `0` that is configured but not stored. Both values are written in
/// canonical form, which holds a zero only where it differs from unset.
pub fn zeros_taking_effect(stored: &Value, configured: &Value) -> Option<Diagnostic> {
    let mut paths = Vec::new();
    find_new_zeros(stored, configured, Path::default(), &mut paths);
    let names: Vec<_> = paths.iter().map(|path| format!("  {path}")).collect();
    let detail = format!(
        "The Go provider ignored false and 0 here, so the cluster has been running with kOps's \
         defaults. This provider honours them. To keep the cluster as it is, remove:\n\n{}",
        names.join("\n"),
    );
    let path = paths.into_iter().next()?;
    Some(Diagnostic {
        path,
        ..Diagnostic::new("Settings that were ignored will take effect", detail)
    })
}

fn find_new_zeros(stored: &Value, configured: &Value, path: Path, found: &mut Vec<Path>) {
    match configured {
        Value::Bool(false) | Value::Integer(0) if stored.is_null() => found.push(path),
        Value::List(items) => {
            for (index, item) in items.iter().enumerate() {
                let before = stored.items().get(index).unwrap_or(&Value::Null);
                find_new_zeros(before, item, path.index(index), found);
            }
        }
        _ => {
            for (name, member) in configured.entries() {
                find_new_zeros(stored.get(name), member, path.field(name), found);
            }
        }
    }
}
