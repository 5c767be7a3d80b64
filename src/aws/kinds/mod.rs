//! How each kind of resource is observed, created, updated and deleted.
