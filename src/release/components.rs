//! Default versions and images that go into the completed spec.

#[derive(Debug)]
pub struct Components {}

pub const KOPS_1_36: Components = Components {};
