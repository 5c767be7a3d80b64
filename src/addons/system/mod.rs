//! The add-ons that most clusters get.
