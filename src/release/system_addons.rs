//! Images of the add-ons that most clusters get.

#[derive(Debug)]
pub struct SystemAddons {}

pub const KOPS_1_36: SystemAddons = SystemAddons {};
