//! The Kubernetes objects that kOps's `channels` program installs, and their index.

mod networks;
mod optional;
mod system;
