//! The spec, field by field. Each field is written once here; see [`super::shape`].

mod access;
mod addons;
mod api_server;
mod cilium;
mod cloud;
mod cluster;
mod cni;
mod components;
mod enums;
mod etcd;
mod group;
mod host;
mod kubelet;
mod kubernetes;
mod networking;

pub use access::*;
pub use addons::*;
pub use api_server::*;
pub use cilium::*;
pub use cloud::*;
pub use cluster::*;
pub use cni::*;
pub use components::*;
pub use enums::*;
pub use etcd::*;
pub use group::*;
pub use host::*;
pub use kubelet::*;
pub use kubernetes::*;
pub use networking::*;

use super::scalars::{Duration, IntOrString, Quantity};
use super::shape::{Map, spec_structs};
