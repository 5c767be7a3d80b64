//! The AWS resources.

use crate::scenario::Scenario;

pub fn check(_scenario: &Scenario) -> Vec<String> {
    vec!["not compared yet".into()]
}
