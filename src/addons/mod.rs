//! The Kubernetes objects that kOps's `channels` program installs, and their index.

mod addon;
mod kit;
mod networks;
mod optional;
mod queries;
mod system;
