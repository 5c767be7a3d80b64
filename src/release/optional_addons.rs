//! Images and vendors' files of the opt-in add-ons.

#[derive(Debug)]
pub struct OptionalAddons {}

pub const KOPS_1_36: OptionalAddons = OptionalAddons {};
