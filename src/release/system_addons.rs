//! Images of the add-ons that most clusters get.

/// A file that an add-on's maker publishes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct VendorFile {
    pub url: &'static str,
    /// In hex.
    pub sha256: &'static str,
}

#[derive(Debug)]
pub struct SystemAddons {}

pub const KOPS_1_36: SystemAddons = SystemAddons {};
