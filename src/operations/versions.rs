//! Which kOps the nodes run, and which Kubernetes the workers may run yet.

use std::collections::BTreeSet;

use semver::Version;

use super::{Error, Result};
use crate::aws::fleet::Fleet;
use crate::problem::Problem;
use crate::release::{KubernetesVersion, Release};
use crate::rollout::Group;
use crate::spec::Role;
use crate::store::Upgrade;

fn parse(text: &str) -> Option<Version> {
    text.trim().trim_start_matches('v').parse().ok()
}

fn line(version: &Version) -> (u64, u64) {
    (version.major, version.minor)
}

fn in_line(release: &Release, text: &str) -> Option<Version> {
    parse(text)
        .filter(|version| Some(line(version)) == parse(release.kops_version).as_ref().map(line))
}

pub(super) fn base_url() -> Option<String> {
    std::env::var("KOPS_BASE_URL").ok().filter(|url| !url.is_empty())
}

pub(super) fn check_chosen(release: &Release, chosen: &str) -> Result<(), Problem> {
    in_line(release, chosen).map(drop).ok_or_else(|| {
        let usual = release.kops_version;
        Problem::at("kops_version", format!("is {chosen:?}, but this Kubernetes version runs on kOps {usual}. Name another patch of that release, or leave it unset."))
    })
}

/// The user's choice; otherwise the pinned patch or the release's, unless a newer one wrote the store.
pub(super) fn kops_version(
    release: &Release,
    chosen: Option<&str>,
    pinned: &str,
    last_writer: Option<&str>,
) -> String {
    let relocated = base_url().and_then(|url| parse(url.trim_end_matches('/').rsplit('/').next()?));
    let usual = in_line(release, pinned).or_else(|| parse(release.kops_version));
    let newest = usual.max(last_writer.and_then(|text| in_line(release, text)));
    let version = relocated.or_else(|| in_line(release, chosen?)).or(newest);
    version.map_or_else(|| release.kops_version.to_owned(), |version| version.to_string())
}

pub(super) fn refuse_downgrade(ours: &str, last_writer: Option<&str>) -> Result<()> {
    match (parse(ours), last_writer.and_then(parse)) {
        (Some(ours), Some(theirs)) if line(&theirs) > line(&ours) => Err(Error::failed(
            "A newer kOps last built this cluster",
            format!(
                "kOps {theirs} last built this cluster, and for its Kubernetes version this provider builds with \
                 kOps {ours}. Use a provider release or a Kubernetes version that has kOps {}.{}, or set \
                 apply.allow_kops_downgrade = true on the updater to go back, which replaces every node.",
                theirs.major, theirs.minor,
            ),
        )),
        _ => Ok(()),
    }
}

/// A second upgrade on top of an unfinished one would have the control plane skip a minor.
pub(super) fn unfinished_upgrade(upgrade: Option<&Upgrade>, target: &str) -> Option<Problem> {
    let (from, target) =
        (KubernetesVersion::parse(&upgrade?.from).ok()?, KubernetesVersion::parse(target).ok()?);
    (target.minor() > from.minor() + 1).then(|| {
        Problem::at("kubernetes_version", format!("is {target}, but part of the control plane still runs {from}. Let a rolling update finish that upgrade first."))
    })
}

/// The upgrade that is under way, while any instance that serves the API still runs the old minor.
///
/// `built` is the version that the cluster was last built with.
pub(super) fn upgrade(
    recorded: Option<&Upgrade>,
    built: Option<&str>,
    target: &KubernetesVersion,
    groups: &[Group],
    fleet: &Fleet,
) -> Option<Upgrade> {
    let is_older = |text: &&str| {
        KubernetesVersion::parse(text).is_ok_and(|version| version.minor() < target.minor())
    };
    let from = recorded.map(|upgrade| upgrade.from.as_str()).or(built).filter(is_older)?;
    let begins = built.as_ref().is_some_and(is_older);
    let serving =
        groups.iter().filter(|group| matches!(group.role, Role::ControlPlane | Role::ApiServer));
    let instances: BTreeSet<_> = serving
        .flat_map(|group| group.machines(fleet))
        .filter(|machine| {
            begins
                || machine.outdated
                || recorded.is_some_and(|upgrade| upgrade.instances.contains(&machine.id))
        })
        .map(|machine| machine.id.clone())
        .collect();
    (!instances.is_empty()).then(|| Upgrade { from: from.to_owned(), instances })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::release::KOPS_1_36;

    #[test]
    fn a_pinned_or_newer_patch_is_kept_unless_another_is_chosen() {
        let version = |chosen, pinned, writer| kops_version(&KOPS_1_36, chosen, pinned, writer);
        assert_eq!(version(None, "", Some("1.35.9")), KOPS_1_36.kops_version);
        assert_eq!(version(None, "1.36.1", Some("1.36.1")), "1.36.1");
        assert_eq!(version(None, "1.36.1", Some("1.36.7\n")), "1.36.7");
        assert_eq!(version(Some("v1.36.0"), "1.36.1", Some("1.36.7")), "1.36.0");
    }

    #[test]
    fn only_a_newer_minor_is_a_downgrade() {
        assert!(refuse_downgrade("1.36.2", Some("1.36.9")).is_ok());
        assert!(refuse_downgrade("1.36.2", Some("1.37.0-alpha.1")).is_err());
    }
}
