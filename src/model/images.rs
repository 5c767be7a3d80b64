//! Where nodes pull container images from.

use super::Model;
use crate::spec::mirrors::KUBERNETES_REGISTRY;

impl Model {
    pub fn image(&self, image: &str) -> String {
        self.cluster.spec.mirrored_image(image)
    }

    /// The tag of kOps's own images. A tag cannot hold the `+` of a build's version.
    pub fn kops_image_tag(&self) -> String {
        self.release.node.image_tag.unwrap_or(&self.facts.kops_version).replace('+', "-")
    }

    /// One of kOps's own images, such as `kops-controller`, before [`Self::image`] mirrors it.
    pub fn kops_image(&self, name: &str) -> String {
        format!("{KUBERNETES_REGISTRY}kops/{name}:{}", self.kops_image_tag())
    }
}
