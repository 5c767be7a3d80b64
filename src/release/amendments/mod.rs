//! How a line's add-ons differ from the newest line's, whatever the spec says.
//!
//! `addons::amendments` describes the notation.

pub const KOPS_1_31: &[&str] = &[
    include_str!("kops_1_31_system.yaml"),
    include_str!("kops_1_31_networks.yaml"),
    include_str!("kops_1_31_optional.yaml"),
];
