//! Finds the settings of a spec that its release line lacks.

use serde_json::Value;

use super::shape::{Field, NO_EFFECT, OLD_LINE_ONLY, Shape, SpecValue};
use crate::problem::{Path, Problem};
use crate::release::Release;

/// A problem for each that is set.
pub fn refuse<T: SpecValue>(spec: &T, release: &Release) -> Vec<Problem> {
    take(T::SHAPE, &mut spec.to_json(), &|_, dotted| objection(release, dotted))
}

pub fn remove<T: SpecValue>(spec: &T, release: &Release) -> Result<T, Problem> {
    let mut document = spec.to_json();
    take(T::SHAPE, &mut document, &|_, dotted| objection(release, dotted));
    T::from_json(&document)
}

/// Those that are set, and that later lines accept but do not read.
pub fn left_behind<T: SpecValue>(spec: &T) -> Vec<Problem> {
    take(T::SHAPE, &mut spec.to_json(), &|field, _| {
        let remedy = field.doc.trim().strip_prefix(NO_EFFECT)?.strip_suffix(OLD_LINE_ONLY)?;
        Some(format!("stops having an effect with this upgrade. {}", remedy.trim()))
    })
}

fn objection(release: &Release, dotted: &str) -> Option<String> {
    let mut lacking = release.lacking.iter();
    let lacking = lacking.find(|it| it.paths.iter().any(|pattern| fits(pattern, dotted)))?;
    Some(format!("is not supported on {release}. {}", lacking.remedy))
}

/// Whether a dotted path is the pattern, or ends like a pattern that starts with `*`.
pub fn fits(pattern: &str, path: &str) -> bool {
    pattern.strip_prefix('*').map_or(path == pattern, |end| path.ends_with(end))
}

/// What is wrong with setting a field, given its dotted path.
type Objection<'a> = &'a dyn Fn(&Field, &str) -> Option<String>;

/// Takes out of a document the settings that meet an objection.
fn take(shape: Shape, document: &mut Value, objection: Objection) -> Vec<Problem> {
    let mut search = Search { objection, found: Vec::new() };
    search.take_from(shape, document, &Path::default(), "");
    search.found
}

struct Search<'a> {
    objection: Objection<'a>,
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
                    match (self.objection)(field, &dotted).filter(|_| !field.is_unset(value)) {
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
}
