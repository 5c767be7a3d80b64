//! The provider block, resources and data sources.
