//! Finds the settings of a spec that its release line lacks.

use serde_json::Value;

use super::shape::{Field, Shape, SpecValue};
use crate::problem::{Path, Problem};
use crate::release::Release;

/// A problem for each that is set.
pub fn refuse<T: SpecValue>(spec: &T, release: &Release) -> Vec<Problem> {
    let mut search = Search { release, found: Vec::new() };
    search.take_from(T::SHAPE, &mut spec.to_json(), &Path::default(), "");
    search.found
}

pub fn remove<T: SpecValue>(spec: &T, release: &Release) -> Result<T, Problem> {
    let mut document = spec.to_json();
    Search { release, found: Vec::new() }.take_from(T::SHAPE, &mut document, &Path::default(), "");
    T::from_json(&document)
}

/// Whether a dotted path is the pattern, or ends like a pattern that starts with `*`.
pub fn fits(pattern: &str, path: &str) -> bool {
    pattern.strip_prefix('*').map_or(path == pattern, |end| path.ends_with(end))
}

struct Search<'a> {
    release: &'a Release,
    found: Vec<Problem>,
}

impl Search<'_> {
    fn take_from(&mut self, shape: Shape, value: &mut Value, path: &Path, parent: &str) {
        match (shape, value) {
            (Shape::List(item), Value::Array(items)) => {
                for (index, value) in items.iter_mut().enumerate() {
                    self.take_from(*item, value, &path.index(index), parent);
                }
            }
            (shape, Value::Object(object)) => {
                for field in shape.fields() {
                    let Some(value) = object.get_mut(field.json) else { continue };
                    let (path, dotted) =
                        (path.field(field.name()), format!("{parent}{}", field.name()));
                    match self.objection(field, value, &dotted) {
                        Some(message) => {
                            self.found.push(path.problem(message));
                            object.remove(field.json);
                        }
                        None => self.take_from(field.shape, value, &path, &format!("{dotted}.")),
                    }
                }
            }
            _ => {}
        }
    }

    fn objection(&self, field: &Field, value: &Value, dotted: &str) -> Option<String> {
        let mut lacking = self.release.lacking.iter().filter(|_| !field.is_unset(value));
        let lacking = lacking.find(|it| it.paths.iter().any(|pattern| fits(pattern, dotted)))?;
        Some(format!("is not supported on {}. {}", self.release, lacking.remedy))
    }
}
