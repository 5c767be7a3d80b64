//! What the resources do, in kOps's terms. Knows nothing of Terraform.
