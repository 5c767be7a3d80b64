//! The names under which a cluster's proxy or registry serves container images.

use super::ClusterSpec;

pub const KUBERNETES_REGISTRY: &str = "registry.k8s.io/";

impl ClusterSpec {
    /// The image as the cluster's proxy or registry serves it.
    pub fn mirrored_image(&self, image: &str) -> String {
        let mut image = image.to_owned();
        let Some(assets) = &self.assets else { return image };
        if let Some(proxy) = &assets.container_proxy {
            image = through_proxy(&image, proxy.trim_end_matches('/'));
        }
        if let Some(registry) = &assets.container_registry {
            image = in_registry(&image, registry);
        }
        image
    }
}

/// The proxy takes the place of the host. `name` and `owner/name` have none: they are Docker Hub's.
fn through_proxy(image: &str, proxy: &str) -> String {
    if image.strip_prefix(proxy).is_some_and(|rest| rest.starts_with('/')) {
        return image.to_owned();
    }
    let path = match image.split_once('/') {
        Some((host, path)) if host.contains(['.', ':']) || path.contains('/') => path,
        _ => image,
    };
    format!("{proxy}/{path}")
}

/// A private registry holds every image at one level, as `kops get assets --copy` lays them out.
fn in_registry(image: &str, registry: &str) -> String {
    let image = image.strip_prefix(KUBERNETES_REGISTRY).unwrap_or(image);
    match image.starts_with(&format!("{registry}/")) {
        true => image.to_owned(),
        false => format!("{registry}/{}", image.replace('/', "-")),
    }
}

#[cfg(test)]
mod tests {
    use crate::spec::{AssetsSpec, ClusterSpec};

    #[test]
    fn mirrors_images_once() {
        let (proxy, registry) = (Some("proxy.example/cache/"), Some("ecr.example"));
        for (proxy, registry, image, wanted) in [
            (None, None, "quay.io/cilium/cilium:v1", "quay.io/cilium/cilium:v1"),
            (proxy, None, "quay.io/cilium/cilium:v1", "proxy.example/cache/cilium/cilium:v1"),
            (proxy, None, "calico/node:v3", "proxy.example/cache/calico/node:v3"),
            (proxy, None, "busybox:1.36", "proxy.example/cache/busybox:1.36"),
            (None, registry, "registry.k8s.io/kops/channels:1", "ecr.example/kops-channels:1"),
            (None, registry, "quay.io/cilium/cilium:v1", "ecr.example/quay.io-cilium-cilium:v1"),
        ] {
            let assets = AssetsSpec {
                container_proxy: proxy.map(String::from),
                container_registry: registry.map(String::from),
                ..Default::default()
            };
            let spec = ClusterSpec { assets: Some(assets), ..Default::default() };
            assert_eq!(spec.mirrored_image(image), wanted);
            assert_eq!(spec.mirrored_image(wanted), wanted);
        }
    }
}
