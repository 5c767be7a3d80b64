//! The AWS resources and IAM policies of a cluster.
