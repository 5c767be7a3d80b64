//! The EC2 key pair that instances accept for SSH.

use super::Cloud;
use crate::model::Model;
use crate::pki::SshPublicKey;
use crate::problem::Problem;
use crate::resources::{KeyPair, Kind};

/// `ssh_key_name` wins over the cluster's public key, and when empty turns SSH keys off.
pub fn name(model: &Model) -> Result<Option<String>, Problem> {
    Ok(match (&model.cluster.spec.ssh_key_name, &model.ssh_public_key) {
        (Some(name), _) => Some(name.clone()).filter(|name| !name.is_empty()),
        (None, Some(key)) => {
            let fingerprint = SshPublicKey::parse(key)?.fingerprint();
            Some(format!("{}-{fingerprint}", model.qualified("kubernetes")))
        }
        (None, None) => None,
    })
}

impl Cloud<'_> {
    pub(super) fn add_key_pair(&mut self) -> Result<(), Problem> {
        let model = self.model;
        let Some(name) = name(model)? else { return Ok(()) };
        match &model.ssh_public_key {
            // If the user has a pair of this name already, the reconciler leaves it as it is.
            Some(key) => {
                let tags = model.tags(model.cluster.name());
                self.add(KeyPair { name, public_key: key.trim().to_owned(), tags })
            }
            None => self.add_existing(Kind::KeyPair, &name),
        };
        Ok(())
    }
}
