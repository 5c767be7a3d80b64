//! What this provider remembers of a cluster between runs, and AWS cannot tell it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Error, Location, Result};
use crate::facts::{Image, MachineType};
use crate::reconcile::Ledger;

/// Raise it, and migrate in [`Record::parse`], when a field changes its meaning.
const FORMAT: u64 = 1;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Record {
    pub pins: Pins,
    pub ledger: Ledger,
    /// The SHA-256 of the completed spec when the ledger was last whole. The kops CLI rewrites that
    /// spec when it builds, and may then have made what the ledger lacks.
    pub built_spec: String,
    /// The last updater checks all of AWS for drift, so a refresh may start on that ahead of it.
    pub watched: bool,
    /// An updater began, and has not done all its work since.
    pub unfinished: bool,
    pub upgrade: Option<Upgrade>,
    /// A Kubernetes version of an older release line, which some instances may still run.
    pub outgoing: Option<String>,
    /// The instances that a forced roll set out to replace.
    pub forced: BTreeSet<String>,
}

/// What was resolved from outside, kept so that an unchanged configuration never changes.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Pins {
    /// The `repin` setting under which they were resolved.
    pub generation: String,
    pub kops_version: String,
    pub images: BTreeMap<String, Image>,
    /// What each group that names no image was given, by what that choice rested on.
    pub default_images: BTreeMap<String, String>,
    pub machine_types: BTreeMap<String, MachineType>,
    pub digests: BTreeMap<String, String>,
}

/// A change of Kubernetes minor that the control plane has not finished.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Upgrade {
    /// The version that workers stay on meanwhile.
    pub from: String,
    /// The control-plane instances that still run it.
    pub instances: BTreeSet<String>,
}

impl Record {
    /// The ledger, if it names all that was made for the completed spec with this digest.
    pub fn whole_ledger(&self, built_spec: &str) -> Option<&Ledger> {
        (self.built_spec == built_spec).then_some(&self.ledger)
    }

    pub(super) fn parse(location: &Location, text: &str) -> Result<Self> {
        let document: Value =
            serde_json::from_str(text).map_err(|error| Error::damaged(location, error))?;
        match document["format"].as_u64() {
            Some(FORMAT) => {
                serde_json::from_value(document).map_err(|error| Error::damaged(location, error))
            }
            Some(format) if format > FORMAT => Err(Error::NewerFormat(location.clone())),
            _ => Err(Error::damaged(location, "it has no format number")),
        }
    }

    pub(super) fn to_json(&self) -> String {
        let mut document = serde_json::json!(self);
        document["format"] = FORMAT.into();
        format!("{document:#}\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn format_1_opens_whole_and_a_later_one_is_refused() {
        let location = Location::parse("s3://state/record.json").unwrap();
        let text = r#"{"format": 1, "unfinished": true, "builtSpec": "ab", "watched": true, "forced": ["i-2"], "outgoing": "1.30.8",
            "upgrade": {"from": "1.33.4", "instances": ["i-1"]},
            "ledger": {"tags": {"VPC a": ["team"]}, "attachments": {"web": ["lb"]}, "untagged": ["r"]},
            "pins": {"generation": "g", "kopsVersion": "1.36.2", "defaultImages": {"web t4g.large 1.34": "own"}, "digests": {"https://a/b": "ff"},
                "machineTypes": {"t4g.large": {"architectures": ["arm64"], "gpu": false, "instanceStoreDisks": 0}},
                "images": {"own": {"id": "ami-1", "name": "own", "architecture": "arm64", "rootDeviceName": "/dev/sda1"}}}}"#;
        let written = Record::parse(&location, text).unwrap().to_json();
        assert_eq!(written.parse::<Value>().unwrap(), text.parse::<Value>().unwrap());
        assert!(matches!(Record::parse(&location, r#"{"format": 2}"#), Err(Error::NewerFormat(_))));
    }
}
