//! Ties each field of a spec to its place in v1alpha2. The same links serve both directions.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::problem::{Path, Problem, Step};
use crate::spec::shape::{Field, OTHER_CLOUD, Shape};
use crate::yaml::Node;

type Keys = Vec<&'static str>;
/// A v1alpha2 parent, and keys under it with spaces between them.
type KeyTable = &'static [(&'static str, &'static str)];

/// Paths are dotted, start at the spec and have no indices. Fields go by their HCL names.
pub struct Layout {
    /// A field and its v1alpha2 path. A struct with an empty path has only its fields there.
    pub moves: &'static [(&'static str, &'static str)],
    pub changes: &'static [(&'static str, Change)],
    /// Keys that match no one field, and that the caller converts.
    pub read_apart: KeyTable,
    /// Keys that kOps reads and discards.
    pub retired: KeyTable,
    pub other_clouds: KeyTable,
}

/// How a value looks in v1alpha2.
#[derive(Clone, Copy, PartialEq)]
pub enum Change {
    Negated,
    /// `Master` for `ControlPlane`.
    MasterRole,
    /// The key `master` for `control-plane`.
    MasterKey,
    /// One string for a list.
    CommaSeparated,
    /// A list of `key=value` for a map.
    Assignments,
    /// A second name for a key that is read into another field.
    WrittenOnly,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Read,
    Write,
}

/// Its paths start at the spec, or at the item of the closest list.
struct Link {
    names: Keys,
    internal: Keys,
    external: Keys,
    kind: Kind,
}

enum Kind {
    Value(Shape, Option<Change>),
    /// An optional struct, which counts even when it is empty.
    Block,
    List(Links),
    Skipped,
    OtherCloud,
}

pub struct Links(Vec<Link>);

/// The way to a struct.
#[derive(Clone, Default)]
struct Trail {
    /// From the spec, as the tables have it.
    field: Keys,
    full_external: Keys,
    /// From the closest list.
    names: Keys,
    internal: Keys,
    external: Option<Keys>,
}

fn keys(dotted: &'static str) -> Keys {
    dotted.split('.').filter(|key| !key.is_empty()).collect()
}

fn and(keys: &[&'static str], last: &'static str) -> Keys {
    [keys, &[last]].concat()
}

impl Links {
    pub fn new(spec: Shape, layout: &Layout) -> Self {
        Self::of_item(spec, &Trail::default(), layout)
    }

    fn of_item(item: Shape, list: &Trail, layout: &Layout) -> Self {
        let trail =
            Trail { names: vec![], internal: vec![], external: Some(vec![]), ..list.clone() };
        let mut links = Self(Vec::new());
        links.add_struct(item.fields(), &trail, layout);
        links
    }

    fn add_struct(&mut self, fields: &[Field], trail: &Trail, layout: &Layout) {
        for field in fields {
            self.add_field(field, trail, layout);
        }
        let Some(external) = &trail.external else { return };
        let tables =
            [(layout.read_apart, false), (layout.retired, false), (layout.other_clouds, true)];
        for (table, refused) in tables {
            let here = table.iter().filter(|(parent, _)| keys(parent) == trail.full_external);
            self.0.extend(here.flat_map(|(_, keys)| keys.split(' ')).map(|key| Link {
                names: vec![],
                internal: vec![],
                external: and(external, key),
                kind: if refused { Kind::OtherCloud } else { Kind::Skipped },
            }));
        }
    }

    fn add_field(&mut self, field: &Field, parent: &Trail, layout: &Layout) {
        let dotted = and(&parent.field, field.name()).join(".");
        let moved = layout.moves.iter().find(|(from, _)| *from == dotted).map(|(_, to)| keys(to));
        let trail = Trail {
            field: and(&parent.field, field.name()),
            full_external: moved.clone().unwrap_or(and(&parent.full_external, field.v1alpha2)),
            names: and(&parent.names, field.name()),
            internal: and(&parent.internal, field.json),
            external: match moved {
                Some(to) => Some(to).filter(|to| !to.is_empty()),
                None => parent.external.as_ref().map(|keys| and(keys, field.v1alpha2)),
            },
        };
        let change = layout.changes.iter().find(|(name, _)| *name == dotted);
        let kind = match field.shape {
            Shape::Struct(_) => Kind::Skipped,
            Shape::Optional(Shape::Struct(_)) => Kind::Block,
            Shape::List(item @ Shape::Struct(_)) => {
                Kind::List(Self::of_item(*item, &trail, layout))
            }
            shape => Kind::Value(shape, change.map(|(_, change)| *change)),
        };
        let is_struct = matches!(kind, Kind::Skipped | Kind::Block);
        if let Some(external) = trail.external.clone() {
            let (names, internal) = (trail.names.clone(), trail.internal.clone());
            self.0.push(Link { names, internal, external, kind });
        }
        if is_struct {
            self.add_struct(field.shape.fields(), &trail, layout);
        }
    }

    /// A value of the wrong type is carried over as it is, for the typed reader to report.
    pub fn convert(&self, from: &Value, direction: Direction) -> Value {
        if !from.is_object() {
            return from.clone();
        }
        let mut converted = Value::Object(Default::default());
        for link in &self.0 {
            let (source, target) = match direction {
                Direction::Read => (&link.external, &link.internal),
                Direction::Write => (&link.internal, &link.external),
            };
            let value = match (&link.kind, source.iter().fold(from, |value, key| &value[key])) {
                (Kind::Skipped | Kind::OtherCloud, _) | (_, Value::Null) => continue,
                (Kind::Value(_, Some(Change::WrittenOnly)), _) if direction == Direction::Read => {
                    continue;
                }
                (Kind::Block, _) => None,
                (Kind::Value(_, Some(change)), value) => Some(change.apply(value, direction)),
                (Kind::List(links), Value::Array(items)) => {
                    Some(items.iter().map(|item| links.convert(item, direction)).collect())
                }
                (_, value) => Some(value.clone()),
            };
            // Only objects are made on the way, since no link's target lies inside a value.
            let slot = target.iter().fold(&mut converted, |value, key| &mut value[key]);
            match value {
                Some(value) => *slot = value,
                None if slot.is_null() => *slot = Value::Object(Default::default()),
                None => {}
            }
        }
        converted
    }

    /// Refuses keys that have no link, and gives unquoted text its spelling in `source` back.
    pub fn check(&self, spec: &mut Value, at: &Path, source: Option<&Node>) -> Result<(), Problem> {
        check_object(spec, &self.0.iter().collect::<Vec<_>>(), 0, at, source)
    }

    /// The v1alpha2 form of an HCL path.
    pub fn external_path(&self, path: &[Step]) -> Vec<Step> {
        let leads_here = |link: &&Link| {
            !link.names.is_empty()
                && link.names.len() <= path.len()
                && link.names.iter().zip(path).all(|(name, step)| Step::from(*name) == *step)
        };
        let Some(link) = self.0.iter().filter(leads_here).max_by_key(|link| link.names.len())
        else {
            return Vec::new();
        };
        let rest = match (&link.kind, &path[link.names.len()..]) {
            (Kind::List(links), [index @ Step::Index(_), rest @ ..]) => {
                [vec![index.clone()], links.external_path(rest)].concat()
            }
            (Kind::Value(..), rest) => rest.to_vec(),
            _ => Vec::new(),
        };
        link.external.iter().map(|key| Step::from(*key)).chain(rest).collect()
    }
}

/// `links` are those that lead through this object, which is `depth` keys into their paths.
fn check_object(
    object: &mut Value,
    links: &[&Link],
    depth: usize,
    at: &Path,
    source: Option<&Node>,
) -> Result<(), Problem> {
    let entries = match object {
        Value::Object(entries) => entries,
        Value::Null => return Ok(()),
        _ => return Err(at.problem("must be a map of settings, or {}")),
    };
    for (key, value) in entries {
        let at = at.field(key);
        let through: Vec<_> = (links.iter().copied())
            .filter(|link| link.external.get(depth).is_some_and(|known| known == key))
            .collect();
        let Some(link) = through.iter().min_by_key(|link| link.external.len()) else {
            let known = links.iter().filter_map(|link| link.external.get(depth).copied());
            return Err(at.problem(unknown_key(key, known.collect())));
        };
        match (&link.kind, link.external.len() == depth + 1) {
            (Kind::OtherCloud, true) if !value.is_null() => return Err(at.problem(OTHER_CLOUD)),
            (Kind::OtherCloud | Kind::Skipped, true) if link.names.is_empty() => {}
            (Kind::Value(shape, _), true) if shape.holds_text() => respell(value, &at, source),
            (Kind::Value(..), true) => {}
            (Kind::List(links), true) => {
                for (index, item) in value.as_array_mut().into_iter().flatten().enumerate() {
                    links.check(item, &at.index(index), source)?;
                }
            }
            _ => check_object(value, &through, depth + 1, &at, source)?,
        }
    }
    Ok(())
}

pub fn unknown_key(key: &str, known: BTreeSet<&str>) -> String {
    // No setting has so long a name, and comparing takes time in the square of the length.
    let key: String = key.to_lowercase().chars().take(100).collect();
    let likeness = |name: &&str| strsim::jaro_winkler(&key, &name.to_lowercase());
    match known.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(nearest) => format!("is not a kOps setting. The nearest one here is {nearest}."),
        None => "is not a kOps setting. Its parent takes none.".to_owned(),
    }
}

/// Where text is wanted, `0755`, `1.30` and `yes` are text.
pub fn respell(value: &mut Value, at: &Path, source: Option<&Node>) {
    match value {
        Value::Bool(_) | Value::Number(_) => {
            if let Some(spelling) = source.and_then(|source| source.nearest(at).spelling()) {
                *value = spelling.into();
            }
        }
        Value::Array(items) => {
            for (index, item) in items.iter_mut().enumerate() {
                respell(item, &at.index(index), source);
            }
        }
        Value::Object(entries) => {
            for (key, value) in entries {
                respell(value, &at.key(key), source);
            }
        }
        Value::Null | Value::String(_) => {}
    }
}

impl Change {
    fn apply(self, value: &Value, direction: Direction) -> Value {
        self.try_apply(value, direction).unwrap_or_else(|| value.clone())
    }

    fn try_apply(self, value: &Value, direction: Direction) -> Option<Value> {
        let texts = || value.as_array()?.iter().map(Value::as_str).collect::<Option<Vec<_>>>();
        Some(match (self, direction) {
            (Self::Negated, _) => (!value.as_bool()?).into(),
            (Self::MasterRole, Direction::Write) if value == "ControlPlane" => "Master".into(),
            (Self::MasterRole, Direction::Write) => {
                value.as_array()?.iter().map(|role| self.apply(role, direction)).collect()
            }
            (Self::MasterKey, _) => {
                let (from, to) = match direction {
                    Direction::Read => ("master", "control-plane"),
                    Direction::Write => ("control-plane", "master"),
                };
                let mut map = value.as_object()?.clone();
                // With both there, validation refuses the one that would be lost.
                let renamed = map.remove(from).filter(|_| !map.contains_key(to))?;
                map.insert(to.to_owned(), renamed);
                map.into()
            }
            (Self::CommaSeparated, Direction::Read) => value.as_str()?.split(',').collect(),
            (Self::CommaSeparated, Direction::Write) => texts()?.join(",").into(),
            (Self::Assignments, Direction::Read) => {
                texts()?.into_iter().map(|text| text.split_once('=')).collect::<Option<_>>()?
            }
            (Self::Assignments, Direction::Write) => {
                let assign = |(key, value): (_, &Value)| Some(format!("{key}={}", value.as_str()?));
                let sorted: Option<BTreeSet<_>> = value.as_object()?.iter().map(assign).collect();
                sorted?.into_iter().collect()
            }
            (Self::MasterRole | Self::WrittenOnly, _) => return None,
        })
    }
}
