//! The keys and secrets that a user supplies with a cluster.

use futures::future::try_join_all;
use jiff::Timestamp;

use super::{ClusterDefinition, Error, Result, Secrets};
use crate::blueprint::node::ENCRYPTION_CONFIG;
use crate::pki::{CLUSTER_CA, Keyset, Secret, SshPublicKey};
use crate::problem::{Path, Problem, Step};
use crate::store::ClusterStore;

pub(super) const CILIUM_PASSWORD: &str = "ciliumpassword";
/// Stands for a write-only secret whose version has not moved.
pub(super) const UNCHANGED: &str = "";
const NAMES: [&str; 3] = ["dockerconfig", ENCRYPTION_CONFIG, CILIUM_PASSWORD];

impl Secrets {
    /// By name in the store.
    pub(super) fn named(&self) -> impl Iterator<Item = (&'static str, Option<&str>)> {
        NAMES.into_iter().zip(
            [&self.docker_config, &self.encryption_config, &self.cilium_password]
                .map(Option::as_deref),
        )
    }

    pub(super) fn authority(&self) -> Result<Option<Keyset>, Problem> {
        let at = |part: &str| Path::of("secrets").field(&format!("cluster_ca_{part}"));
        match (&self.ca_certificate, &self.ca_key) {
            (None, None) => Ok(None),
            (Some(_), Some(key)) if key == UNCHANGED => Ok(None),
            (Some(certificate), Some(key)) => {
                Keyset::from_pem(CLUSTER_CA, certificate, key, Timestamp::now()).map(Some).map_err(
                    |problem| {
                        let is_key = problem.path.0.first() == Some(&Step::from("key"));
                        at(if is_key { "key" } else { "cert" }).problem(problem.message)
                    },
                )
            }
            (Some(_), None) => Err(at("key").problem("must be set together with cluster_ca_cert.")),
            (None, Some(_)) => Err(at("cert").problem("must be set together with cluster_ca_key.")),
        }
    }
}

fn ssh_key(text: &str) -> Result<SshPublicKey, Problem> {
    SshPublicKey::parse(text).map_err(|problem| Problem::at("admin_ssh_key", problem.message))
}

pub(super) fn same_ssh_key(a: &str, b: &str) -> bool {
    matches!((ssh_key(a), ssh_key(b)), (Ok(a), Ok(b)) if a.fingerprint() == b.fingerprint())
}

pub(super) async fn check(
    store: &ClusterStore,
    wanted: &ClusterDefinition,
) -> Result<Vec<Problem>> {
    let mut problems: Vec<_> =
        wanted.ssh_public_key.as_deref().and_then(|text| ssh_key(text).err()).into_iter().collect();
    if wanted
        .secrets
        .docker_config
        .as_ref()
        .filter(|text| *text != UNCHANGED)
        .is_some_and(|text| serde_json::from_str::<serde_json::Value>(text).is_err())
    {
        problems.push(Problem::at(
            "secrets.docker_config",
            "must be JSON, as in Docker's config.json.",
        ));
    }
    match wanted.secrets.authority() {
        Err(problem) => problems.push(problem),
        Ok(Some(own))
            if store.keyset(CLUSTER_CA).await?.is_some_and(|stored| !trusts(&stored, &own))
                && is_built(store).await? =>
        {
            problems.push(Problem::at(
                "secrets.cluster_ca_cert",
                "is not an authority that this cluster trusts, and swapping it would cut off every node. Rotate the authority with `kops create keypair` and `kops promote keypair` first.",
            ));
        }
        Ok(_) => {}
    }
    Ok(problems)
}

fn trusts(stored: &Keyset, own: &Keyset) -> bool {
    stored.certificates().contains(&own.primary_certificate())
}

async fn is_built(store: &ClusterStore) -> Result<bool> {
    Ok(store.folder.exists(&store.layout.completed_spec()).await?)
}

/// What neither definition sets is left alone. An authority is never removed.
pub(super) async fn write(
    store: &ClusterStore,
    wanted: &ClusterDefinition,
    previous: Option<&ClusterDefinition>,
) -> Result<()> {
    let unmanaged = Secrets::default();
    let before = previous.map_or(&unmanaged, |previous| &previous.secrets).named();
    let managed = wanted
        .secrets
        .named()
        .zip(before)
        .filter(|((_, now), (_, before))| *now != Some(UNCHANGED) && now.or(*before).is_some());
    let secrets = managed.map(|((name, text), _)| async move {
        let json = text.map(|text| Secret::new(text).to_json());
        Ok::<_, Error>(store.swap(&store.layout.secret(name), json.as_deref()).await?)
    });
    let authority = async {
        if let Some(own) = wanted.secrets.authority()?
            && !store.keyset(CLUSTER_CA).await?.is_some_and(|stored| trusts(&stored, &own))
        {
            store.swap(&store.layout.keyset(CLUSTER_CA), Some(&own.to_yaml())).await?;
        }
        Ok(())
    };
    let ssh = async {
        match (
            &wanted.ssh_public_key,
            previous.and_then(|previous| previous.ssh_public_key.as_ref()),
        ) {
            (None, None) => Ok(()),
            (text, _) => replace_ssh_key(store, text.as_deref()).await,
        }
    };
    tokio::try_join!(try_join_all(secrets.collect::<Vec<_>>()), authority, ssh).map(drop)
}

/// kOps takes one key at most.
async fn replace_ssh_key(store: &ClusterStore, text: Option<&str>) -> Result<()> {
    let folder = store.layout.ssh_keys();
    let place = text.map(ssh_key).transpose()?.map(|key| folder.join(&key.store_name()));
    if let Some(place) = &place {
        store.swap(place, text).await?;
    }
    for other in
        store.folder.children(&folder).await?.iter().filter(|found| Some(*found) != place.as_ref())
    {
        store.folder.delete(other).await?;
    }
    Ok(())
}

/// The stored values of the secrets that `configured` sets.
pub(super) async fn read(store: &ClusterStore, configured: &Secrets) -> Result<Secrets> {
    let each = configured.named().map(|(name, text)| async move {
        let stored = if text.is_some() { store.secret(name).await? } else { None };
        Ok::<_, Error>(stored.map(|secret| String::from_utf8_lossy(secret.data()).into_owned()))
    });
    let mut stored = try_join_all(each.collect::<Vec<_>>()).await?.into_iter();
    let mut next = || stored.next().flatten();
    let mut secrets = Secrets {
        docker_config: next(),
        encryption_config: next(),
        cilium_password: next(),
        ..configured.clone()
    };
    // The authority's key is read only where a data source asks for it, with an empty certificate.
    if configured.ca_certificate.as_deref() == Some("") {
        let authority = store.keyset(CLUSTER_CA).await?;
        (secrets.ca_certificate, secrets.ca_key) =
            authority.map(|keyset| (keyset.primary_certificate(), keyset.primary_key())).unzip();
    }
    Ok(secrets)
}
