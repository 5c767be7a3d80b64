//! The provider's top-level modules depend on each other in one direction only.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use acceptance_tests::repository;

/// Each module, with those that it uses.
type Graph = BTreeMap<String, BTreeSet<String>>;

#[test]
fn top_level_modules_have_no_cycle() {
    let mut graph = Graph::new();
    for entry in fs::read_dir(repository().join("src")).unwrap() {
        let path = entry.unwrap().path();
        let module = path.file_stem().unwrap().to_string_lossy().into_owned();
        let mut used = modules_named_in(&code_under(&path));
        used.remove(&module);
        graph.entry(module).or_default().extend(used);
    }
    assert!(graph["provider"].contains("operations"), "no imports were found");

    for module in graph.keys() {
        let mut trail = vec![module.as_str()];
        assert!(!finds_cycle(&graph, &mut trail), "a cycle of modules: {}", trail.join(" -> "));
    }
}

/// Without comment lines, whose links may point anywhere.
fn code_under(path: &Path) -> String {
    if path.is_dir() {
        let entries = fs::read_dir(path).unwrap();
        return entries.map(|entry| code_under(&entry.unwrap().path())).collect();
    }
    if path.extension().is_none_or(|extension| extension != "rs") {
        return String::new();
    }
    let text = fs::read_to_string(path).unwrap();
    text.split_inclusive('\n').filter(|line| !line.trim_start().starts_with("//")).collect()
}

/// Reads both `crate::a` and `crate::{a, b::{c, d}}`.
fn modules_named_in(code: &str) -> BTreeSet<String> {
    let first_word = |text: &str| -> String {
        text.trim_start().chars().take_while(|c| c.is_alphanumeric() || *c == '_').collect()
    };
    let mut modules = BTreeSet::new();
    for path in code.split("crate::").skip(1) {
        modules.insert(first_word(path));
        let mut depth = 0;
        for (position, character) in path.char_indices() {
            depth += i32::from(character == '{') - i32::from(character == '}');
            if depth <= 0 {
                break;
            }
            if depth == 1 && matches!(character, '{' | ',') {
                modules.insert(first_word(&path[position + 1..]));
            }
        }
    }
    modules
}

/// Leaves in `trail` the way to the cycle, and once round it.
fn finds_cycle<'a>(graph: &'a Graph, trail: &mut Vec<&'a str>) -> bool {
    let last = trail[trail.len() - 1];
    for next in graph.get(last).into_iter().flatten() {
        let repeats = trail.contains(&next.as_str());
        trail.push(next.as_str());
        if repeats || finds_cycle(graph, trail) {
            return true;
        }
        trail.pop();
    }
    false
}
