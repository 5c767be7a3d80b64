//! Where container images are pulled from.
