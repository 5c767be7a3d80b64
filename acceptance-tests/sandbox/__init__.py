"""A local stand-in for AWS: moto, behind a front that makes it as strict as the real thing."""

import os

# moto reads its settings when it is imported.
os.environ["MOTO_AMIS_PATH"] = os.path.join(os.path.dirname(__file__), "no-images.json")
os.environ["MOTO_IAM_LOAD_MANAGED_POLICIES"] = "true"
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
os.environ["AWS_CONFIG_FILE"] = os.environ["AWS_SHARED_CREDENTIALS_FILE"] = os.devnull
