//! Turns the add-ons, which are written for the newest line, into those of an older one.
//!
//! The edits are data in `release/amendments`. Each names its place by a path of words: a kind, an
//! object's name, and then keys and list items. An item goes by its name, its text or its flag, or
//! if it has no name, by any text inside it. `*` is all, `a,b` is either, `a+b` is both, and `pod`
//! is short for `spec template spec`. An edit whose place is absent, because the feature is off,
//! does nothing.

use serde::Deserialize;
use serde_json::Value;

use crate::problem::Problem;
use crate::release::Release;
use crate::spec::Map;
use crate::yaml;

/// By the add-on's name.
pub struct Amendments(Map<Amendment>);

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Amendment {
    /// Objects that the line does not have.
    omit: Vec<String>,
    /// Objects that only the line has.
    include: Vec<Value>,
    /// By the path from which theirs count.
    edit: Map<Edits>,
}

/// Made in the order of the fields.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Edits {
    drop: Vec<String>,
    replace: Map<Value>,
    /// Sets a key that has no value, or extends a list.
    add: Map<Value>,
    /// Puts more items after one.
    after: Map<Vec<Value>>,
    /// Moves these items to the end of their list, in turn.
    last: Vec<String>,
}

enum Edit<'a> {
    Drop,
    Replace(&'a Value),
    Add(&'a Value),
    After(&'a [Value]),
    Last,
}

impl Amendments {
    pub fn of(release: &Release) -> Result<Self, Problem> {
        let mut all = Map::new();
        for text in release.amendments {
            let some = Map::<Amendment>::deserialize(yaml::parse(text)?);
            all.extend(some.map_err(|error| Problem::new(format!("add-on amendments: {error}")))?);
        }
        Ok(Self(all))
    }

    pub fn apply(&self, addon: &str, objects: &mut Vec<Value>) {
        let Some(amendment) = self.0.get(addon) else { return };
        objects.retain(|object| !amendment.omit.iter().any(|name| within(object, name).is_some()));
        for object in objects.iter_mut() {
            for (place, edits) in &amendment.edit {
                let Some(base) = within(object, place) else { continue };
                for (path, edit) in edits.each() {
                    edit.make(object, &Vec::from_iter(steps(base).chain(steps(path))));
                }
            }
        }
        objects.extend(amendment.include.iter().cloned());
    }
}

impl Edits {
    fn each(&self) -> impl Iterator<Item = (&String, Edit<'_>)> {
        (self.drop.iter().map(|path| (path, Edit::Drop)))
            .chain(self.replace.iter().map(|(path, value)| (path, Edit::Replace(value))))
            .chain(self.add.iter().map(|(path, value)| (path, Edit::Add(value))))
            .chain(self.after.iter().map(|(path, items)| (path, Edit::After(items))))
            .chain(self.last.iter().map(|path| (path, Edit::Last)))
    }
}

impl Edit<'_> {
    fn make(&self, value: &mut Value, path: &[&str]) {
        let Some((&step, rest)) = path.split_first() else { return };
        match value {
            Value::Object(fields) if rest.is_empty() => {
                step.split(',').for_each(|key| self.of_field(fields, key));
            }
            Value::Object(fields) => {
                let chosen = fields.iter_mut().filter(|(key, _)| fits(step, |word| word == *key));
                chosen.for_each(|(_, field)| self.make(field, rest));
            }
            Value::Array(items) if rest.is_empty() => self.of_items(items, step),
            Value::Array(items) => {
                let chosen = items.iter_mut().filter(|item| is_item(item, step));
                chosen.for_each(|item| self.make(item, rest));
            }
            // A path leads on into a file that a config map holds.
            Value::String(text) => {
                if let Ok(mut document @ Value::Object(_)) = yaml::parse(text) {
                    self.make(&mut document, path);
                    *text = yaml::write(&document);
                }
            }
            _ => {}
        }
    }

    fn of_field(&self, fields: &mut serde_json::Map<String, Value>, key: &str) {
        match (self, fields.get_mut(key)) {
            (Self::Drop, _) => drop(fields.remove(key)),
            (Self::Replace(new), Some(old)) => old.clone_from(new),
            (Self::Add(Value::Array(more)), Some(Value::Array(items))) => {
                items.extend_from_slice(more);
            }
            (Self::Add(new), None) => drop(fields.insert(key.into(), Value::clone(new))),
            _ => {}
        }
    }

    fn of_items(&self, items: &mut Vec<Value>, step: &str) {
        if let Self::Last = self {
            return step.split(',').for_each(|name| items.sort_by_key(|item| is_item(item, name)));
        }
        let edited = |item: Value| match self {
            _ if !is_item(&item, step) => vec![item],
            Self::Drop => vec![],
            Self::Replace(new) => vec![Value::clone(new)],
            Self::After(more) => [&[item], *more].concat(),
            Self::Add(_) | Self::Last => vec![item],
        };
        *items = items.drain(..).flat_map(edited).collect();
    }
}

/// The rest of a path that starts with the object's kind, and its name or one of its label keys.
fn within<'a>(object: &Value, path: &'a str) -> Option<&'a str> {
    let mut parts = path.splitn(3, ' ');
    let (kind, name, metadata) = (parts.next()?, parts.next()?, &object["metadata"]);
    let is_called = |word: &str| metadata["name"] == word || metadata["labels"][word].is_string();
    (fits(kind, |word| object["kind"] == word) && fits(name, is_called))
        .then(|| parts.next().unwrap_or_default())
}

fn steps(path: &str) -> impl Iterator<Item = &str> {
    path.split_whitespace().flat_map(|step| match step {
        "pod" => vec!["spec", "template", "spec"],
        _ => vec![step],
    })
}

fn fits(step: &str, answers_to: impl Fn(&str) -> bool) -> bool {
    step == "*" || step.split(',').any(|choice| choice.split('+').all(&answers_to))
}

fn is_item(item: &Value, step: &str) -> bool {
    fits(step, |word| mentions(item.get("name").unwrap_or(item), word))
}

fn mentions(value: &Value, word: &str) -> bool {
    match value {
        Value::String(text) => text == word || text.split('=').next() == Some(word),
        Value::Array(items) => items.iter().any(|item| mentions(item, word)),
        Value::Object(fields) => fields.values().any(|field| mentions(field, word)),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn amended(edits: &str, spec: &str) -> Value {
        let amendment = yaml::parse(&format!("addon: {{edit: {{Pod one spec: {edits}}}}}"));
        let object = format!("{{kind: Pod, metadata: {{name: one}}, spec: {spec}}}");
        let mut objects = vec![yaml::parse(&object).unwrap()];
        Amendments(Map::deserialize(amendment.unwrap()).unwrap()).apply("addon", &mut objects);
        objects[0]["spec"].take()
    }

    #[test]
    fn each_edit_changes_only_its_place() {
        let cases = [
            ("{drop: ['a,b', c d]}", "{a: 1, b: 2, e: 3}", "{e: 3}"),
            ("{drop: [args --v]}", "{args: [--v=2, --verbose]}", "{args: [--verbose]}"),
            ("{drop: [rules a+b]}", "{rules: [{on: [a, b]}, {on: [a]}]}", "{rules: [{on: [a]}]}"),
            ("{drop: [env a]}", "{env: [{name: b, value: a}]}", "{env: [{name: b, value: a}]}"),
            ("{drop: [list * a]}", "{list: [{a: 1}, {a: 2, b: 3}]}", "{list: [{}, {b: 3}]}"),
            ("{replace: {a: 2, b: 2}}", "{a: 1}", "{a: 2}"),
            ("{add: {a: 2, b: 2, c: [2]}}", "{a: 1, c: [1]}", "{a: 1, b: 2, c: [1, 2]}"),
            ("{after: {list a: [b]}}", "{list: [a, c]}", "{list: [a, b, c]}"),
            ("{last: ['list b,a']}", "{list: [a, b, c]}", "{list: [c, b, a]}"),
            ("{drop: [file a]}", "{file: '{a: 1, b: 2}'}", r#"{file: "b: 2\n"}"#),
        ];
        for (edits, before, after) in cases {
            assert_eq!(amended(edits, before), yaml::parse(after).unwrap(), "{edits}");
        }
    }
}
