//! Tests that use the provider as people do, through real Terraform. One module for each topic.

mod sandbox;
