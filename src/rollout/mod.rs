//! Validates a running cluster and replaces its outdated instances.
