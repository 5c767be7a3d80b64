terraform {
  required_providers {
    kops = {
      source = "terraform-kops/kops"
    }
  }
}

# Every call, to S3 and Route 53 too, is made as this role. It need not trust itself.
provider "kops" {
  aws {
    assume_role {
      role_arn     = var.role_arn
      session_name = "kops"
    }
  }
}
