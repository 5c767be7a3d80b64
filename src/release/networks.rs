//! Images of the pod networks.

#[derive(Debug)]
pub struct Networks {}

pub const KOPS_1_36: Networks = Networks {};
