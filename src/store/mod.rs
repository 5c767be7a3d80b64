//! The state store, in kOps's layout.
