//! Showing an edit in the store without respelling what it left alone.

use std::collections::BTreeSet;

use super::dialect;
use super::document::{Kind, attributes, define};
use crate::plugin::Value;
use crate::spec::manifest::Manifest;
use crate::yaml;

/// `state`, which gives `configured`, changed as little as will make it give `stored`.
/// Hands `stored` back where no such edit is found.
pub fn refreshed<K: Kind>(
    state: &Value,
    configured: K::Definition,
    stored: K::Definition,
) -> Result<Value, K::Definition> {
    let (before, after) = (K::canonical(configured), K::canonical(stored.clone()));
    let mut refreshed = state.clone();
    K::refresh_own(&mut refreshed, &before, &after);
    let meaning = |state: &Value| define::<K>(state).ok().map(K::canonical);

    if let Some(text) = state.get("manifest").text() {
        let gives_stored = |text: &String| {
            let meant = meaning(&state.clone().with("manifest", text.as_str()));
            meant.is_some_and(|meant| K::documents(&meant, state) == K::documents(&after, state))
        };
        let documents = K::documents(&stored, state);
        let own = documents.first().map(yaml::write).unwrap_or_default();
        let is_own = |manifest| K::from_manifest(&manifest, state).is_ok();
        let text = Some(text.to_owned())
            .filter(gives_stored)
            .or_else(|| Some(replace_document(text, is_own, &own)).filter(gives_stored))
            .unwrap_or_else(|| yaml::write_all(&documents));
        return Ok(refreshed.with("manifest", text));
    }

    // Attributes cannot say all that YAML can, so the store's side goes through them first.
    let named = attributes::<K>(&after).with("name", state.get("name"));
    let spelled = |meant: &_| dialect::spell_like(attributes::<K>(meant), state, K::ALIASES);
    let Some(after) = meaning(&named).as_ref().map(spelled) else { return Err(stored) };
    let refreshed = carry_over(&refreshed, &spelled(&before), &after);
    match meaning(&refreshed).as_ref().map(spelled) == Some(after) {
        true => Ok(refreshed),
        false => Err(stored),
    }
}

/// `written` with the change from `before` to `after` made to it. `before` is the canonical form
/// of `written`, so each part that did not change keeps the user's spelling.
fn carry_over(written: &Value, before: &Value, after: &Value) -> Value {
    match (written, before, after) {
        _ if before == after => written.clone(),
        (Value::Map(written_members), Value::Map(_), Value::Map(after_members)) => {
            let names: BTreeSet<_> = written_members.keys().chain(after_members.keys()).collect();
            Value::object(names.into_iter().map(|name| {
                (name.as_str(), carry_over(written.get(name), before.get(name), after.get(name)))
            }))
        }
        (Value::List(written), Value::List(before), Value::List(after))
            if written.len() == before.len() && before.len() == after.len() =>
        {
            let items = written.iter().zip(before).zip(after);
            Value::list(items.map(|((written, before), after)| carry_over(written, before, after)))
        }
        _ => after.clone(),
    }
}

/// A file of several documents with one of them replaced, and the text of the others kept.
fn replace_document(text: &str, is_it: impl Fn(Manifest) -> bool, new: &str) -> String {
    let documents =
        text.split("\n---").map(|document| match Manifest::parse(document).is_ok_and(&is_it) {
            true => format!("\n{}", new.trim_end()),
            false => document.to_owned(),
        });
    documents.collect::<Vec<_>>().join("\n---").trim_start().to_owned()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::provider::cluster::ClusterKind;
    use crate::provider::group::GroupKind;
    use crate::provider::hcl;
    use crate::provider::hcl::tests::{any_spec, seeded};
    use crate::spec::{ClusterSpec, InstanceGroupSpec, SpecValue};

    fn state_of(spec: &impl SpecValue) -> Value {
        hcl::write(spec).with("name", "a").with("cluster_name", "a")
    }

    /// What the store gives back once `state` is applied.
    fn applied<K: Kind>(state: &Value) -> K::Definition {
        let documents = K::documents(&define::<K>(state).unwrap(), state);
        K::from_manifest(&Manifest::parse(&yaml::write_all(&documents)).unwrap(), state).unwrap()
    }

    fn check<K: Kind>(written: &Value, edited: &Value) {
        let text = yaml::write_all(&K::documents(&applied::<K>(written), written));
        let names = K::NAMES.iter().map(|name| (*name, "a".into()));
        for state in [written.clone(), Value::object(names).with("manifest", text)] {
            let refresh =
                |store| refreshed::<K>(&state, define::<K>(&state).unwrap(), applied::<K>(store));
            assert!(refresh(written).ok() == Some(state.clone()), "an apply left a difference");
            if let Ok(state) = refresh(edited) {
                let meaning = |state| K::canonical(applied::<K>(state));
                assert!(meaning(&state) == meaning(edited), "a refresh missed an edit");
            }
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn refresh_changes_a_cluster_exactly_when_the_store_has_changed(
            [written, edited] in [any_spec::<ClusterSpec>(), any_spec::<ClusterSpec>()],
        ) {
            check::<ClusterKind>(&state_of(&written), &state_of(&edited));
        }

        #[test]
        fn refresh_changes_a_group_exactly_when_the_store_has_changed(
            [written, edited] in [any_spec::<InstanceGroupSpec>(), any_spec::<InstanceGroupSpec>()],
        ) {
            check::<GroupKind>(&state_of(&written), &state_of(&edited));
        }
    }
}
