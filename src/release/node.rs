//! The programs, files and static pods of a node.

#[derive(Debug)]
pub struct Node {}

pub const KOPS_1_36: Node = Node {};
