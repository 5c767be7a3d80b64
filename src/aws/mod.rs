//! Everything that talks to AWS.

pub mod kinds;
