//! Where the provider differs from kOps on purpose.

use crate::compare;

struct Departure {
    /// The differences that it causes. `*` stands for anything.
    differences: &'static [&'static str],
}

/// Each stands under its reason.
const DEPARTURES: &[Departure] = &[];

pub fn explain(difference: &str) -> bool {
    let mut patterns = DEPARTURES.iter().flat_map(|departure| departure.differences);
    patterns.any(|pattern| compare::fits(pattern, difference))
}
