//! The changes to make, as a person reads them.

use std::fmt;

use super::Found;
use crate::resources::{Key, Kind, Ref, Resource};

#[derive(Debug, Clone, Default)]
pub struct Plan {
    pub changes: Vec<Change>,
    pub warnings: Vec<String>,
}

impl Plan {
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }

    /// NAT gateways take minutes. This plan only starts them, and leaves the wait and their routes
    /// to a later one.
    pub fn postpone_nat_gateways(&mut self) {
        let is_gateway =
            |link: &&Ref| matches!(link, Ref::Named(key) if key.kind == Kind::NatGateway);
        self.changes.retain(|change| match change.key.kind {
            Kind::NatGateway => change.action == Action::Create,
            Kind::Route => !change.resource.links().iter().any(is_gateway),
            _ => true,
        });
        self.only_begin(Kind::NatGateway);
    }

    /// Leaves it to a later plan to wait for these.
    pub fn only_begin(&mut self, kind: Kind) {
        let of_kind = self.changes.iter_mut().filter(|change| change.key.kind == kind);
        of_kind.for_each(|change| change.only_begin = true);
    }

    /// Takes out some changes, to be run before or after the rest.
    pub fn take(&mut self, action: Action, kind: Kind) -> Self {
        let is_taken = |change: &mut Change| change.action == action && change.key.kind == kind;
        Self { changes: self.changes.extract_if(.., is_taken).collect(), warnings: Vec::new() }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Create,
    Update,
    /// For a shared resource, this only takes the cluster's tags off it.
    Delete,
}

#[derive(Debug, Clone)]
pub struct Change {
    pub key: Key,
    pub action: Action,
    /// What an update changes.
    pub fields: Vec<Field>,
    /// As it is wanted or, for a deletion, as it was found.
    pub(super) resource: Resource,
    pub(super) found: Option<Found>,
    pub(super) stale_tags: Vec<String>,
    /// A later plan finishes it.
    pub(super) only_begin: bool,
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = match (self.action, &self.resource) {
            (Action::Create, _) => "create",
            (Action::Update, _) => "update",
            (Action::Delete, Resource::Shared(_)) => "untag",
            (Action::Delete, _) => "delete",
        };
        write!(f, "{verb} {}", self.key)?;
        self.fields.iter().enumerate().try_for_each(|(position, field)| {
            write!(f, "{} {field}", if position == 0 { ':' } else { ',' })
        })
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Field {
    pub name: String,
    pub old: String,
    pub new: String,
    /// AWS cannot change it in place.
    pub(super) immutable: bool,
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} -> {}", self.name, self.old, self.new)
    }
}
