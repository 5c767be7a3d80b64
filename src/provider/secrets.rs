//! The `secrets` block of a cluster.

use crate::operations::Secrets;
use crate::plugin::{Form, Member, Type, Value};
use crate::problem::{Path, Problem};

/// Stands for a write-only secret that is set, and stays as it is in the store.
const WITHHELD: &str = "";

struct Secret {
    name: &'static str,
    description: &'static str,
    /// The write-only twin, and the number whose change stores it again.
    write_only: Option<(&'static str, &'static str)>,
    field: fn(&mut Secrets) -> &mut Option<String>,
}

const SECRETS: [Secret; 5] = [
    Secret {
        name: "cluster_ca_cert",
        description: "Your own CA certificate for the cluster, as PEM. Default: a new CA.",
        write_only: None,
        field: |secrets| &mut secrets.ca_certificate,
    },
    Secret {
        name: "cluster_ca_key",
        description: "The private key of `cluster_ca_cert`, as PEM.",
        write_only: Some(("cluster_ca_key_wo", "cluster_ca_key_wo_version")),
        field: |secrets| &mut secrets.ca_key,
    },
    Secret {
        name: "docker_config",
        description: "A Docker `config.json` with the registry logins of the nodes.",
        write_only: Some(("docker_config_wo", "docker_config_wo_version")),
        field: |secrets| &mut secrets.docker_config,
    },
    Secret {
        name: "encryption_config",
        description: "The API server's EncryptionConfiguration, as YAML.",
        write_only: Some(("encryption_config_wo", "encryption_config_wo_version")),
        field: |secrets| &mut secrets.encryption_config,
    },
    Secret {
        name: "cilium_password",
        description: "Cilium's IPsec keys.",
        write_only: Some(("cilium_password_wo", "cilium_password_wo_version")),
        field: |secrets| &mut secrets.cilium_password,
    },
];

impl Secret {
    fn of(&self, secrets: &Secrets) -> Option<String> {
        (self.field)(&mut secrets.clone()).take()
    }

    fn member(&self) -> Member {
        Member::optional(self.name, Type::String, self.description).sensitive()
    }

    fn version<'a>(&self, state: &'a Value) -> &'a Value {
        self.write_only.map_or(&Value::Null, |(_, version)| state.block("secrets").get(version))
    }
}

pub fn member() -> Member {
    let mut members = plain_members();
    for (write_only, version) in SECRETS.iter().filter_map(|secret| secret.write_only) {
        let description = "The same secret, kept out of plans and state. Needs its version.";
        members
            .push(Member::new(Form::WriteOnly, write_only, Type::String, description).sensitive());
        let description = "Change this number to store the write-only secret again.";
        members.push(Member::optional(version, Type::Number, description));
    }
    Member::block(
        "secrets",
        "Secrets for the state store. Those left out are not touched.",
        members,
    )
}

pub fn plain_members() -> Vec<Member> {
    SECRETS.iter().map(Secret::member).collect()
}

/// Only a configuration has the write-only attributes to check.
pub fn check_write_only(config: &Value) -> Result<(), Problem> {
    let (block, at) = (config.block("secrets"), Path::of("secrets"));
    for (write_only, version) in SECRETS.iter().filter_map(|secret| secret.write_only) {
        match (block.get(write_only), block.get(version)) {
            (Value::String(text), _) if text.is_empty() => {
                return Err(at.field(write_only).problem("must not be empty"));
            }
            (Value::String(_), Value::Null) => {
                return Err(at.field(version).problem(format!("is required with {write_only}")));
            }
            (Value::Null, Value::Integer(_)) => {
                return Err(at.field(write_only).problem(format!("is required with {version}")));
            }
            _ => {}
        }
    }
    Ok(())
}

pub fn read(state: &Value) -> Result<Secrets, Problem> {
    let mut secrets = Secrets::default();
    for secret in &SECRETS {
        let withheld = secret.version(state).as_integer().map(|_| WITHHELD);
        let plain = state.block("secrets").get(secret.name).text();
        if plain.and(withheld).is_some() {
            let message = "is set, and so is its write-only twin; keep one";
            return Err(Path::of("secrets").field(secret.name).problem(message));
        }
        *(secret.field)(&mut secrets) = plain.or(withheld).map(str::to_owned);
    }
    Ok(secrets)
}

pub fn write(secrets: &Secrets) -> Value {
    let stored = |secret: &Secret| secret.of(secrets).filter(|text| text != WITHHELD);
    Value::list([Value::object(SECRETS.iter().map(|secret| (secret.name, stored(secret).into())))])
}

/// Asks the store for every secret that it has.
pub fn all() -> Secrets {
    let mut secrets = Secrets::default();
    for secret in &SECRETS {
        *(secret.field)(&mut secrets) = Some(WITHHELD.to_owned());
    }
    secrets
}

pub fn canonical(mut secrets: Secrets) -> Secrets {
    for text in [&mut secrets.ca_certificate, &mut secrets.ca_key].into_iter().flatten() {
        *text = text.trim().replace('\r', "");
    }
    secrets
}

pub fn versions_differ(prior: &Value, planned: &Value) -> bool {
    SECRETS.iter().any(|secret| secret.version(prior) != secret.version(planned))
}

/// A write-only value may differ on every run, so it counts only when its version changes.
pub fn add_write_only(secrets: &mut Secrets, prior: &Value, config: &Value) {
    for secret in SECRETS.iter().filter(|it| it.version(prior) != it.version(config)) {
        let write_only = secret.write_only.map(|(name, _)| config.block("secrets").get(name));
        if let Some(text) = write_only.and_then(Value::text) {
            *(secret.field)(secrets) = Some(text.to_owned());
        }
    }
}

/// A secret that has changed in the store reads as unset, so that its new value stays out of state.
pub fn forget_changed(state: &mut Value, configured: &Secrets, stored: &Secrets) {
    for secret in &SECRETS {
        match (secret.of(configured), secret.of(stored), secret.write_only) {
            (Some(was), None, Some((_, version))) if was == WITHHELD => forget(state, version),
            (Some(was), now, _) if was != WITHHELD && now.as_ref() != Some(&was) => {
                forget(state, secret.name);
            }
            _ => {}
        }
    }
}

pub fn forget_copied_ca(state: &mut Value) {
    forget(state, "cluster_ca_cert");
    forget(state, "cluster_ca_key");
}

fn forget(state: &mut Value, name: &str) {
    let block = state.block("secrets").clone().with(name, Value::Null);
    state.set("secrets", Value::list([block]));
}
