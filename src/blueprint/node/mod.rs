//! Everything that kOps's node programs read: their configuration, manifests and user data.

mod assets;
mod boot;
mod changes;
mod config;
mod discovery;
mod environment;
mod etcd;
mod keys;
mod multipart;
mod nodeup;
mod scheduler;
mod script;
mod static_pods;
#[cfg(test)]
mod tests;
mod user_data;

pub use assets::{Download, files_needing_digests};
pub use boot::Boot;
pub use changes::config_changes;
pub use config::config;
pub use discovery::{DISCOVERY_PATHS, bucket_serves_discovery, discovery_files};
pub use keys::{ENCRYPTION_CONFIG, TOKENS, keyset_names, required_secrets};
pub use multipart::Part;
pub use script::Script;
pub use user_data::{
    UserData, check_user_data, karpenter_script, user_data, user_data_means_the_same,
};

use crate::model::{File, Model};
use crate::problem::Problem;
use crate::spec::{InstanceGroup, v1alpha2};
use crate::yaml;

/// The files that depend on no key and no address.
pub fn files(model: &Model) -> Result<Vec<File>, Problem> {
    let mut completed = model.cluster.clone();
    completed.spec.kube_scheduler = completed.spec.kube_scheduler.map(scheduler::flags_only);
    let mut files = vec![
        model.file("cluster-completed.spec", yaml::write(&v1alpha2::write_cluster(&completed))),
        model.file("kops-version.txt", model.facts.kops_version.clone()),
        static_pods::health_check(model),
    ];
    if model.release.capabilities.channels_pod {
        files.push(static_pods::channels(model)?);
    }
    files.extend(etcd::files(model)?);
    Ok(files)
}

fn group_file(model: &Model, group: &InstanceGroup, name: &str, content: String) -> File {
    let role = group.spec.role.lowercase();
    model.file(&format!("igconfig/{role}/{}/{name}", group.name()), content)
}

fn store_url(model: &Model, path: &str) -> String {
    model.file(path, String::new()).url
}

fn file_under(store: &str, path: &str, content: String) -> File {
    File { url: join(store, path), content }
}

fn join(url: &str, path: &str) -> String {
    format!("{}/{}", url.trim_end_matches('/'), path.trim_start_matches('/'))
}
