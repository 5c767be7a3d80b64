//! The names that kOps gives to things in AWS.
