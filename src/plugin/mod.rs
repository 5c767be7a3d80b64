//! Terraform's plugin protocol 5. Knows nothing of kOps.
