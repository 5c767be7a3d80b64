//! A user's file of kOps documents.

use serde_json::Value;

use super::queries::CLUSTER_LABEL;
use super::{Cluster, InstanceGroup, v1alpha2};
use crate::problem::{Path, Problem};
use crate::yaml::{self, Node, RepeatedKeys};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Manifest {
    pub clusters: Vec<Cluster>,
    pub groups: Vec<InstanceGroup>,
    pub ssh_credentials: Vec<SshCredential>,
    /// Kubernetes objects that are not kOps's own. They become an add-on.
    pub extra_objects: Vec<Value>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct SshCredential {
    pub cluster_name: Option<String>,
    pub public_key: String,
}

impl Manifest {
    /// A problem has no path. Its message reads on from the name of the file, and gives the line.
    pub fn parse(text: &str) -> Result<Self, Problem> {
        let mut manifest = Self::default();
        for source in yaml::documents(text, RepeatedKeys::Refuse)? {
            manifest.add(&source).map_err(|problem| {
                let line = source.nearest(&problem.path).line;
                Problem::new(format!("has an error at line {line}: {problem}"))
            })?;
        }
        Ok(manifest)
    }

    fn add(&mut self, source: &Node) -> Result<(), Problem> {
        let document = source.to_value();
        let text = |key| document[key].as_str().ok_or_else(|| Problem::at(key, "is required"));
        let (api_version, kind) = (text("apiVersion")?, text("kind")?);
        let is_kops = matches!(api_version.split_once('/'), Some(("kops.k8s.io" | "kops", _)));
        match kind {
            "Cluster" if is_kops => {
                self.clusters.push(v1alpha2::read_cluster_from(document, Some(source))?);
            }
            "InstanceGroup" if is_kops => {
                self.groups.push(v1alpha2::read_group_from(document, Some(source))?);
            }
            "SSHCredential" if is_kops => self.ssh_credentials.push(credential(document, source)?),
            _ if is_kops => {
                return Err(Problem::at("kind", "must be Cluster, InstanceGroup or SSHCredential"));
            }
            _ => self.extra_objects.push(document),
        }
        Ok(())
    }
}

fn credential(mut document: Value, source: &Node) -> Result<SshCredential, Problem> {
    let mut metadata = v1alpha2::read_metadata(&mut document, "SSHCredential", Some(source))?;
    v1alpha2::check_keys(&document["spec"], &Path::of("spec"), "publicKey")?;
    let key = document["spec"]["publicKey"].as_str();
    Ok(SshCredential {
        cluster_name: metadata.labels.remove(CLUSTER_LABEL),
        public_key: key.ok_or_else(|| Problem::at("spec.publicKey", "is required"))?.to_owned(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn document(kind: &str, spec: &str) -> String {
        format!(
            "apiVersion: kops.k8s.io/v1alpha2\nkind: {kind}\nmetadata:\n  name: a\nspec:\n{spec}\n"
        )
    }

    #[test]
    fn sorts_documents_by_kind() {
        let documents = [
            document("Cluster", "  cloudProvider: aws\n  kubelet:\n  topology: {masters: public}"),
            document("InstanceGroup", "  role: Master"),
            document("SSHCredential", "  publicKey: ssh-rsa AAAA"),
            "apiVersion: v1\nkind: ConfigMap\n".to_owned(),
        ];
        let manifest = Manifest::parse(&documents.join("---\n")).unwrap();
        assert!(manifest.clusters[0].aws().is_some());
        assert_eq!(manifest.clusters[0].spec.kubelet, None);
        assert!(manifest.groups[0].is_control_plane());
        assert_eq!(manifest.ssh_credentials[0].public_key, "ssh-rsa AAAA");
        assert_eq!(manifest.extra_objects[0]["kind"], "ConfigMap");
    }

    #[test]
    fn unquoted_text_keeps_its_spelling() {
        let spec = "  role: Node\n  maxPrice: 0.10\n  nodeLabels: {spot: yes, none: }\n  \
                    fileAssets:\n  - mode: 0644";
        let group = &Manifest::parse(&document("InstanceGroup", spec)).unwrap().groups[0].spec;
        assert_eq!(group.max_price.as_deref(), Some("0.10"));
        assert_eq!((&*group.node_labels["spot"], &*group.node_labels["none"]), ("yes", ""));
        assert_eq!(group.file_assets[0].mode, "0644");
    }

    #[test]
    fn errors_give_the_line_and_the_key() {
        let cases = [
            (
                "  networkCidr: x",
                "6: spec.networkCidr is not a kOps setting. The nearest one here is networkCIDR.",
            ),
            (
                "  subnets:\n  - name: a\n    zones: b",
                "8: spec.subnets[0].zones is not a kOps setting. The nearest one here is zone.",
            ),
            ("  networking:\n    subnets: []", "7: spec.networking.subnets is not a kOps setting."),
            ("  subnets:\n  - type: Secret", "7: spec.subnets[0].type must be one of Public,"),
            ("  DisableSubnetTags: maybe", "6: spec.DisableSubnetTags must be true or false"),
            ("  topology:\n    dns: None", "7: spec.topology.dns must be a map"),
            ("  networking:\n    cilium: true", "7: spec.networking.cilium must be a map"),
            ("  cloudProvider: gce", "6: spec.cloudProvider \"gce\" is for another cloud"),
            ("  cloudConfig:\n    azure: {}", "7: spec.cloudConfig.azure is for another cloud"),
        ];
        for (spec, wanted) in cases {
            let message = Manifest::parse(&document("Cluster", spec)).unwrap_err().message;
            assert!(message.starts_with(&format!("has an error at line {wanted}")), "{message}");
        }
    }
}
