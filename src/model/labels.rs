//! The labels of nodes.
