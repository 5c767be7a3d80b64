//! Compares what the provider builds with what kOps builds from the same input.
//!
//! | Variable | Meaning |
//! |---|---|
//! | `KOPS_CONFORMANCE_DIR` | The scenarios, in one folder per release line |
//! | `KOPS_CONFORMANCE_SCENARIOS` | Only these, such as `minimal-aws,private*,recorded/*` |
//! | `KOPS_CONFORMANCE_CHECKERS` | Only these of `completed`, `node`, `cloud` and `addons` |

mod account;
mod addons;
mod admission;
mod cloud;
mod compare;
mod completed;
mod departures;
mod layering;
mod node;
mod scenario;
mod settings;
mod v1alpha2;

use std::collections::BTreeMap;
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::{env, fs, io, thread};

use acceptance_tests::repository;
use scenario::{Origin, Scenario};
use terraform_provider_kops::release::{KOPS_1_36, LINES, Release};

const DIFFERENCES_SHOWN: usize = 60;

struct Checker {
    name: &'static str,
    check: fn(&Scenario) -> Vec<String>,
    /// Whether it must account for the expected store file at this path.
    answers_for: fn(&str) -> bool,
}

const CHECKERS: [Checker; 4] = [
    Checker { name: "completed", check: completed::check, answers_for: |_| false },
    Checker { name: "node", check: node::check, answers_for: |path| !path.starts_with("addons/") },
    Checker { name: "cloud", check: cloud::check, answers_for: |_| false },
    Checker {
        name: "addons",
        check: addons::check,
        answers_for: |path| path.starts_with("addons/"),
    },
];

struct Case {
    /// `kops-1.36/minimal-aws`
    name: String,
    folder: PathBuf,
    origin: Origin,
    release: &'static Release,
}

#[test]
fn conformance_with_kops_fixtures() {
    let root = root();
    let in_line = |release: &'static Release| {
        let (line, _patch) = release.kops_version.rsplit_once('.').unwrap();
        let line = format!("kops-{line}");
        discover(&root.join(&line), &line, Origin::Fixture, release)
    };
    run("scenarios", &root, LINES.into_iter().flat_map(in_line).collect());
}

#[test]
fn conformance_with_recorded_stores() {
    let folder = repository().join("../shared/peer-runs");
    run("recorded stores", &folder, discover(&folder, "recorded", Origin::Recording, &KOPS_1_36));
}

/// A relative folder counts from the top of the repository.
fn root() -> PathBuf {
    let folder = env::var("KOPS_CONFORMANCE_DIR").unwrap_or("../shared/conformance".into());
    repository().join(folder)
}

fn discover(folder: &Path, prefix: &str, origin: Origin, release: &'static Release) -> Vec<Case> {
    let folders = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    let case = |folder: PathBuf| {
        let name = format!("{prefix}/{}", folder.file_name().unwrap().display());
        Case { name, folder, origin, release }
    };
    folders.filter(|folder| folder.join("store").is_dir()).map(case).collect()
}

fn run(noun: &str, folder: &Path, mut cases: Vec<Case>) {
    if cases.is_empty() {
        let message = format!("conformance: skipped, no {noun} in {}", folder.display());
        assert!(env::var("CI").as_deref() != Ok("true"), "{message}");
        return say(&message);
    }
    let scenarios = Selection::from_env("KOPS_CONFORMANCE_SCENARIOS");
    let checkers = Selection::from_env("KOPS_CONFORMANCE_CHECKERS");
    cases.retain(|case| scenarios.includes(&case.name));
    let chosen: Vec<_> =
        CHECKERS.iter().filter(|checker| checkers.includes(checker.name)).collect();
    assert!(!chosen.is_empty(), "KOPS_CONFORMANCE_CHECKERS names no checker");

    let mut results = examine_all(&cases, &chosen);
    results.retain(|_, differences| !differences.is_empty());
    let scope = if checkers.is_everything() { "" } else { " (chosen checkers only)" };
    let passed = cases.len() - results.len();
    say(&format!("conformance: {passed} of {} {noun} match kOps{scope}", cases.len()));

    assert!(results.is_empty(), "differences from kOps:\n{}", report(&results));
}

/// Writes past the test harness, which holds back what `println!` prints.
fn say(line: &str) {
    io::stdout().write_all(format!("{line}\n").as_bytes()).unwrap();
}

fn examine_all<'a>(cases: &'a [Case], checkers: &[&Checker]) -> BTreeMap<&'a str, Vec<String>> {
    let (queue, results) = (Mutex::new(cases.iter()), Mutex::new(BTreeMap::new()));
    let next = || queue.lock().unwrap().next();
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                while let Some(case) = next() {
                    let differences = surviving_panics(|| examine(case, checkers));
                    results.lock().unwrap().insert(case.name.as_str(), differences);
                }
            });
        }
    });
    results.into_inner().unwrap()
}

fn examine(case: &Case, checkers: &[&Checker]) -> Vec<String> {
    let scenario = Scenario::load(&case.folder, case.origin, case.release);
    let examine_with = |checker: &&Checker| {
        let differences = surviving_panics(|| {
            let mut differences = (checker.check)(&scenario);
            let missing =
                scenario.unclaimed().into_iter().filter(|path| (checker.answers_for)(path));
            differences.extend(missing.map(|path| format!("{path}: only kOps has this file")));
            differences
        });
        let unexplained = differences.into_iter().filter(|text| !departures::explain(text));
        unexplained.map(|text| format!("[{}] {text}", checker.name)).collect::<Vec<_>>()
    };
    checkers.iter().flat_map(examine_with).collect()
}

fn surviving_panics(check: impl FnOnce() -> Vec<String>) -> Vec<String> {
    catch_unwind(AssertUnwindSafe(check)).unwrap_or_else(|panic| {
        let formatted = panic.downcast_ref::<String>().map(String::as_str);
        let message = formatted.or(panic.downcast_ref::<&str>().copied());
        vec![format!("panicked: {}", message.unwrap_or_default())]
    })
}

/// Each difference once, with the scenarios that show it.
fn report(results: &BTreeMap<&str, Vec<String>>) -> String {
    let mut showing = BTreeMap::<&str, Vec<&str>>::new();
    for (name, differences) in results {
        differences.iter().for_each(|text| showing.entry(text).or_default().push(name));
    }
    let mut showing = Vec::from_iter(showing);
    showing.sort_by_key(|(_, names)| std::cmp::Reverse(names.len()));
    let line = |(text, names): &(&str, Vec<&str>)| match names.len() - 1 {
        0 => format!("{text}  ({})\n", names[0]),
        others => format!("{text}  ({} and {others} more)\n", names[0]),
    };
    let shown: String = showing.iter().take(DIFFERENCES_SHOWN).map(line).collect();
    let names = Vec::from_iter(results.keys().copied()).join(" ");
    format!("{shown}{} distinct differences, in: {names}", showing.len())
}

/// Comma-separated patterns. None at all select everything.
struct Selection(Vec<String>);

impl Selection {
    fn from_env(variable: &str) -> Self {
        let text = env::var(variable).unwrap_or_default();
        Self(text.split(',').filter(|pattern| !pattern.is_empty()).map(String::from).collect())
    }

    fn is_everything(&self) -> bool {
        self.0.is_empty()
    }

    fn includes(&self, name: &str) -> bool {
        let short = name.rsplit('/').next().unwrap();
        let selects =
            |pattern: &String| [name, short].iter().any(|name| compare::fits(pattern, name));
        self.is_everything() || self.0.iter().any(selects)
    }
}
