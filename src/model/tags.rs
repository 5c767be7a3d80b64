//! The tags of AWS resources.
