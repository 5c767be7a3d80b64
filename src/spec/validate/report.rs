//! A place in a spec, from which rules report.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fmt::Display;
use std::net::IpAddr;

use ipnet::IpNet;

use crate::problem::{Path, Problem};

pub fn collect(rules: impl FnOnce(&At)) -> Vec<Problem> {
    let problems = RefCell::default();
    rules(&At { path: Path::default(), problems: &problems });
    problems.into_inner()
}

pub struct At<'a> {
    path: Path,
    problems: &'a RefCell<Vec<Problem>>,
}

impl At<'_> {
    /// `fields` are dotted.
    pub fn field(&self, fields: &str) -> Self {
        Self { path: self.path.field(fields), problems: self.problems }
    }

    pub fn index(&self, index: usize) -> Self {
        Self { path: self.path.index(index), problems: self.problems }
    }

    pub fn key(&self, key: &str) -> Self {
        Self { path: self.path.key(key), problems: self.problems }
    }

    /// The items of the list `field`, each with its place.
    pub fn each<'t, T>(&self, field: &str, items: &'t [T]) -> Vec<(Self, &'t T)> {
        let list = self.field(field);
        items.iter().enumerate().map(|(index, item)| (list.index(index), item)).collect()
    }

    /// For a problem that has its whole path already.
    pub fn add(&self, problem: Problem) {
        self.problems.borrow_mut().push(problem);
    }

    pub fn refuse(&self, message: impl Into<String>) {
        self.add(self.path.problem(message));
    }

    pub fn refuse_unless(&self, holds: bool, message: impl Into<String>) {
        if !holds {
            self.refuse(message);
        }
    }

    pub fn refuse_if(&self, broken: bool, field: &str, message: impl Into<String>) {
        self.field(field).refuse_unless(!broken, message);
    }

    /// Refuses each item of the list `field` whose key an earlier one has.
    pub fn unique<'t, T, K: Ord + Display>(
        &self,
        field: &str,
        items: &'t [T],
        key: impl Fn(&'t T) -> K,
    ) {
        let mut seen = BTreeSet::new();
        for (at, item) in self.each(field, items) {
            if let Some(key) = seen.replace(key(item)) {
                at.refuse(format!("repeats {key}. Keep only one."));
            }
        }
    }

    /// Empty text is no range, and no problem.
    pub fn cidr(&self, text: &str) -> Option<IpNet> {
        match (text.parse::<IpNet>(), text.parse::<IpAddr>()) {
            _ if text.is_empty() => {}
            (Ok(range), _) if range == range.trunc() => return Some(range),
            (Ok(range), _) => {
                self.refuse(format!("is {text}, which has host bits set. Write {}.", range.trunc()))
            }
            (_, Ok(address)) => self.refuse(format!(
                "is {text}, which has no prefix length. Write {} for that one address.",
                IpNet::from(address)
            )),
            _ => self.refuse(format!("is {text:?}, but must be a CIDR, such as 10.0.0.0/16")),
        }
        None
    }

    pub fn address(&self, text: &str) -> Option<IpAddr> {
        let address = text.parse().ok();
        self.refuse_unless(address.is_some(), format!("is {text:?}, but must be an IP address"));
        address
    }

    /// `kinds` are what the resource part of the ARN may start with.
    pub fn arn(&self, text: &str, kinds: &[&str]) {
        let resource = text.strip_prefix("arn:").and_then(|rest| rest.splitn(5, ':').nth(4));
        let kind = resource.and_then(|resource| resource.split_once('/')).map(|(kind, _)| kind);
        self.refuse_unless(
            kind.is_some_and(|kind| kinds.contains(&kind)),
            format!(
                "is {text:?}, but must be an ARN of the form arn:aws:...:{}/name",
                kinds.join("|")
            ),
        );
    }

    /// `prefixes` are those of AWS's ids, such as `sg-`.
    pub fn id(&self, text: &str, prefixes: &[&str]) {
        self.refuse_unless(
            prefixes.iter().any(|prefix| text.starts_with(prefix)),
            format!("is {text:?}, but must be an id that starts with {}", prefixes.join(" or ")),
        );
    }

    pub fn web_url(&self, text: &str) {
        let url = url::Url::parse(text);
        let is_web = url.is_ok_and(|url| matches!(url.scheme(), "http" | "https"));
        // A URL may hold a password, so it is not shown.
        self.refuse_unless(is_web, "must be an http:// or https:// URL");
    }

    /// Such a name becomes part of keys in the state store, and of file names on the nodes.
    pub fn file_name(&self, name: &str) {
        let safe = name.len() <= 253
            && name.starts_with(|c: char| c.is_ascii_alphanumeric())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
        self.refuse_unless(
            safe,
            format!(
                "is {name:?}, but must be at most 253 letters, digits, hyphens, underscores and \
                 dots, and start with a letter or digit"
            ),
        );
    }
}

pub fn overlap(left: &IpNet, right: &IpNet) -> bool {
    left.contains(right) || right.contains(left)
}
