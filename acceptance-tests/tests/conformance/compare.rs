//! Comparisons by meaning. Each difference is one line: where it is, and both values.

use std::collections::BTreeSet;
use std::fmt::Display;

use serde_json::Value;
use terraform_provider_kops::yaml;

const VALUE_WIDTH: usize = 200;

/// The order of a list counts. The order of keys does not.
pub fn values(place: &str, kops: &Value, ours: &Value) -> Vec<String> {
    match (kops, ours) {
        _ if kops == ours => vec![],
        (Value::Object(kops), Value::Object(ours)) => {
            let keys: BTreeSet<_> = kops.keys().chain(ours.keys()).collect();
            let at =
                |key: &String| entries(&format!("{place}.{key}"), kops.get(key), ours.get(key));
            keys.into_iter().flat_map(at).collect()
        }
        (Value::Array(kops), Value::Array(ours)) => lists(place, kops, ours),
        (Value::String(kops), Value::String(ours)) if kops.contains('\n') => {
            lines(place, kops, ours)
        }
        _ => vec![format!("{place}: kOps has {}, we have {}", brief(kops), brief(ours))],
    }
}

/// Two values of which either may be absent.
pub fn entries(place: &str, kops: Option<&Value>, ours: Option<&Value>) -> Vec<String> {
    match (kops, ours) {
        (Some(kops), Some(ours)) => values(place, kops, ours),
        (Some(kops), None) => vec![format!("{place}: only kOps has {}", brief(kops))],
        (None, Some(ours)) => vec![format!("{place}: only we have {}", brief(ours))],
        (None, None) => vec![],
    }
}

fn lists(place: &str, kops: &[Value], ours: &[Value]) -> Vec<String> {
    // Matching by name keeps one missing item from being reported for all that follow it.
    if let (Some(kops_names), Some(our_names)) = (names(kops), names(ours)) {
        let all: BTreeSet<_> = kops_names.iter().chain(&our_names).collect();
        let at = |name: &&str| {
            let [kops, ours] =
                [kops, ours].map(|items| items.iter().find(|item| item["name"] == *name));
            entries(&format!("{place}[{name}]"), kops, ours)
        };
        let differences: Vec<_> = all.into_iter().flat_map(at).collect();
        return or_else_order(differences, place, &kops_names.into(), &our_names.into());
    }
    if kops.len() == ours.len() && kops.iter().any(Value::is_object) {
        let at = |(index, (kops, ours))| values(&format!("{place}[{index}]"), kops, ours);
        return kops.iter().zip(ours).enumerate().flat_map(at).collect();
    }
    let differences =
        sets(place, kops.iter().map(Value::to_string), ours.iter().map(Value::to_string));
    or_else_order(differences, place, &kops.into(), &ours.into())
}

/// The items' names, if each has one of its own.
fn names(items: &[Value]) -> Option<Vec<&str>> {
    let names: Vec<_> = items.iter().map(|item| item["name"].as_str()).collect::<Option<_>>()?;
    (BTreeSet::from_iter(&names).len() == names.len()).then_some(names)
}

fn or_else_order(differences: Vec<String>, place: &str, kops: &Value, ours: &Value) -> Vec<String> {
    if !differences.is_empty() {
        return differences;
    }
    vec![format!("{place}: kOps has the order {}, we have {}", brief(kops), brief(ours))]
}

/// Collections in which neither order nor repetition counts.
pub fn sets<T: Ord + Display>(
    place: &str,
    kops: impl IntoIterator<Item = T>,
    ours: impl IntoIterator<Item = T>,
) -> Vec<String> {
    let (kops, ours) = (BTreeSet::from_iter(kops), BTreeSet::from_iter(ours));
    let missing =
        kops.difference(&ours).map(|item| format!("{place}: only kOps has {}", brief(item)));
    let extra = ours.difference(&kops).map(|item| format!("{place}: only we have {}", brief(item)));
    missing.chain(extra).collect()
}

/// Outer whitespace does not count, as in kOps's own tests.
pub fn texts(place: &str, kops: &str, ours: &str) -> Vec<String> {
    lines(place, kops.trim(), ours.trim())
}

/// The first line that differs.
fn lines(place: &str, kops: &str, ours: &str) -> Vec<String> {
    let [kops, ours] = [kops, ours].map(|text| Vec::from_iter(text.split('\n').map(Value::from)));
    let first = (0..kops.len().max(ours.len())).find(|&line| kops.get(line) != ours.get(line));
    let at = |line| entries(&format!("{place} line {}", line + 1), kops.get(line), ours.get(line));
    first.map(at).unwrap_or_default()
}

/// One YAML or JSON document on each side.
pub fn documents(place: &str, kops: &str, ours: &str) -> Vec<String> {
    match yaml::parse(ours) {
        Ok(ours) => values(&format!("{place} "), &yaml::parse(kops).unwrap(), &ours),
        Err(problem) => vec![format!("{place}: ours is not YAML: {problem}")],
    }
}

/// Whether all of `text` fits a pattern in which `*` stands for anything.
pub fn fits(pattern: &str, text: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == text };
    text.strip_prefix(start).is_some_and(|text| {
        (0..=text.len()).any(|skipped| text.get(skipped..).is_some_and(|text| fits(rest, text)))
    })
}

fn brief(value: &impl Display) -> String {
    let text = value.to_string();
    match text.char_indices().nth(VALUE_WIDTH) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text,
    }
}

#[test]
fn every_kind_of_difference_is_reported() {
    let cases = [
        ("{a: 1, b: 2}", "{b: 2, a: 1}", None),
        ("{a: 1}", "{a: '1'}", Some(r#"f .a: kOps has 1, we have "1""#)),
        ("{a: null}", "{}", Some("f .a: only kOps has null")),
        ("[1]", "[1, 2]", Some("f : only we have 2")),
        ("[1, 2]", "[2, 1]", Some("f : kOps has the order [1,2], we have [2,1]")),
        ("[1]", "[1, 1]", Some("f : kOps has the order [1], we have [1,1]")),
        ("[{name: x, v: 1}]", "[{name: x, v: 2}]", Some("f [x].v: kOps has 1, we have 2")),
        ("[{v: 1}]", "[{v: 2}]", Some("f [0].v: kOps has 1, we have 2")),
        (r#""a\nb""#, r#""a\nc""#, Some(r#"f  line 2: kOps has "b", we have "c""#)),
    ];
    for (kops, ours, difference) in cases {
        assert_eq!(documents("f", kops, ours), Vec::from_iter(difference), "{kops} and {ours}");
    }
}
