//! From the completed spec and facts to what should exist. Nothing here does I/O.

pub mod cloud;
pub mod meaning;
pub mod node;
