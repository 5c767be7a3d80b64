//! The opt-in add-ons.
