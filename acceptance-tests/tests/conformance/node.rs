//! What nodes read: their configuration, their manifests and their user data.

use crate::scenario::Scenario;

pub fn check(_scenario: &Scenario) -> Vec<String> {
    vec!["not compared yet".into()]
}
