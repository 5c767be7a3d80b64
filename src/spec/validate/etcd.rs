//! The etcd clusters: their members, names and versions.

use super::report::At;
use crate::release::Release;
use crate::release::node::Etcd;
use crate::spec::Cluster;

pub fn check(at: &At, cluster: &Cluster, release: Option<&Release>) {
    let clusters = &cluster.spec.etcd_cluster;
    let Some(first) = clusters.first() else { return };
    at.refuse_if(cluster.etcd_cluster("main").is_none(), "etcd_cluster", "needs one named main");
    at.unique("etcd_cluster", clusters, |etcd| &etcd.name);
    for (at, etcd) in at.each("etcd_cluster", clusters) {
        let count = etcd.member.len();
        at.refuse_if(
            count > 0 && count % 2 == 0,
            "member",
            format!("lists {count}, but etcd's quorum needs an odd number: 1, 3 or 5"),
        );
        at.unique("member", &etcd.member, |member| &member.name);
        for (at, member) in at.each("member", &etcd.member) {
            at.field("name").file_name(&member.name);
        }
        at.refuse_if(
            etcd.version != first.version,
            "version",
            format!(
                "is {:?}, but {} has {:?}. Give all the same.",
                etcd.version, first.name, first.version
            ),
        );
        let Some(release) = release else { continue };
        let names = release.node.etcd_clusters;
        at.refuse_if(
            !etcd.name.is_empty() && !names.contains(&etcd.name.as_str()),
            "name",
            format!("is {:?}, but on {release} must be one of: {}", etcd.name, names.join(", ")),
        );
        if !etcd.version.is_empty() {
            etcd_version(&at.field("version"), &etcd.version, release.node.etcd_versions);
        }
    }
}

fn etcd_version(at: &At, text: &str, minors: &[Etcd]) {
    let given = text.trim_start_matches('v').parse().ok();
    let runs = minors.iter().flat_map(Etcd::all).any(|known| Some(known) == given);
    let newest: Vec<_> = minors.iter().map(|etcd| etcd.newest.to_string()).collect();
    at.refuse_unless(
        runs,
        format!(
            "is {text:?}, which etcd-manager does not run. Use {}, or remove it to get the \
             recommended one.",
            newest.join(" or ")
        ),
    );
}
