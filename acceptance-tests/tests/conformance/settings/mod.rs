//! No setting is ignored: each leaf of the schema changes what is built, or is refused by name, or
//! says in its description that it has no effect.

mod build;
mod cases;
mod round_trip;
mod schema;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;
use std::thread;

use serde_json::{Value, json};
use terraform_provider_kops::problem::{Problem, Step};
use terraform_provider_kops::spec::shape::{NO_EFFECT, OTHER_CLOUD, REFUSED, Shape};

use self::build::Build;
use self::cases::Cases;
use self::schema::Leaf;
use crate::say;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fate {
    TakesEffect,
    Refused,
    NoEffect,
}

#[test]
fn no_setting_is_ignored() {
    let (cases, leaves) = (Cases::load(), schema::leaves());
    assert_eq!(cases.unused_patterns(&leaves), [""; 0], "cases.yaml names no such setting");

    // Leaves with the same base share its output.
    let mut by_base = BTreeMap::<_, Vec<_>>::new();
    for leaf in &leaves {
        by_base.entry(cases.base(leaf).to_string()).or_default().push(leaf);
    }
    let (queue, faults) = (Mutex::new(by_base.into_values()), Mutex::new(BTreeSet::new()));
    let next = || queue.lock().unwrap().next();
    let work = || {
        while let Some(leaves) = next() {
            let base = cases.base(leaves[0]);
            let before = Build::of(&base);
            for leaf in leaves {
                if let Err(fault) = check(leaf, &cases, &base, &before) {
                    faults.lock().unwrap().insert(format!("{}: {fault}", leaf.path));
                }
            }
        }
    };
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(work);
        }
    });
    let faults = Vec::from_iter(faults.into_inner().unwrap());
    assert!(faults.is_empty(), "{} settings:\n{}", faults.len(), faults.join("\n"));

    let count = |fate| leaves.iter().filter(|leaf| promised(leaf, &cases) == fate).count();
    let [effective, refused, inert] = [Fate::TakesEffect, Fate::Refused, Fate::NoEffect].map(count);
    say(&format!(
        "settings: {effective} take effect, {refused} are refused, {inert} have no effect"
    ));
}

#[test]
fn unset_false_and_true_are_stored_apart() {
    let cases = Cases::load();
    for leaf in schema::leaves().iter().filter(|leaf| promised(leaf, &cases) != Fate::Refused) {
        let values = match leaf.shape {
            Shape::Optional(Shape::Bool) => [Value::Null, json!(false), json!(true)],
            Shape::Optional(Shape::Integer) => [Value::Null, json!(0), json!(1)],
            _ => continue,
        };
        let base = cases.base(leaf);
        let stored =
            values.map(|value| build::stored(&schema::with(&base, &leaf.path, value), leaf));
        assert_eq!(BTreeSet::from(stored).len(), 3, "{}", leaf.path);
    }
}

fn promised(leaf: &Leaf, cases: &Cases) -> Fate {
    if leaf.is_described_as(REFUSED) || cases.refused_value(leaf).is_some() {
        Fate::Refused
    } else if leaf.is_described_as(NO_EFFECT) {
        Fate::NoEffect
    } else {
        Fate::TakesEffect
    }
}

fn check(
    leaf: &Leaf,
    cases: &Cases,
    base: &Value,
    before: &Result<Build, Vec<Problem>>,
) -> Result<(), String> {
    let mut builds = cases.variants(leaf, base).into_iter().map(|specs| Build::of(&specs));
    let fate = promised(leaf, cases);
    if fate == Fate::Refused {
        let problems = builds.next().and_then(Result::err).unwrap_or_default();
        // A sample that is merely a bad value proves nothing, so the reason counts too.
        let has_reason = |problem: &Problem| {
            cases.refused_value(leaf).is_some()
                || problem.message.starts_with("is not supported")
                || problem.message == OTHER_CLOUD
        };
        return match problems.iter().any(|it| names(it, leaf) && has_reason(it)) {
            true => Ok(()),
            false => Err(format!("is not refused by name: {}", listed(&problems))),
        };
    }

    let before = before.as_ref().map_err(|it| format!("its base is invalid: {}", listed(it)))?;
    let (mut problems, mut was_accepted) = (Vec::new(), false);
    for after in builds {
        match after.and_then(|after| after.first_difference(before).map_err(|it| vec![it])) {
            Ok(Some(_)) if fate == Fate::TakesEffect => return Ok(()),
            Ok(Some(part)) => return Err(format!("claims no effect, but changes {part:?}")),
            Ok(None) => was_accepted = true,
            Err(found) => problems.extend(found),
        }
    }
    match (was_accepted, fate) {
        (true, Fate::NoEffect) => Ok(()),
        (true, _) => Err(format!("is ignored {}", listed(&problems))),
        (false, _) => Err(format!("needs a valid value in cases.yaml: {}", listed(&problems))),
    }
}

/// Whether the problem is at the leaf, or at a block that holds it.
fn names(problem: &Problem, leaf: &Leaf) -> bool {
    let fields = problem.path.0.iter().filter_map(|step| match step {
        Step::Field(name) => Some(name.as_str()),
        Step::Index(_) | Step::Key(_) => None,
    });
    let (fields, within_spec) = (Vec::from_iter(fields), leaf.path.split('.').skip(1));
    !fields.is_empty() && Vec::from_iter(within_spec).starts_with(&fields)
}

fn listed(problems: &[Problem]) -> String {
    Vec::from_iter(problems.iter().map(Problem::to_string)).join("; ")
}
