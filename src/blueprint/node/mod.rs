//! What nodes read: their configuration, user data and static pods.
