//! The pod networks.
