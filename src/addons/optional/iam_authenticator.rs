//! aws-iam-authenticator, which lets IAM users and roles sign in to the API.

use super::*;
use crate::spec::{AwsAuthenticationIdentityMappingSpec, AwsAuthenticationSpec};

const NAME: &str = "aws-iam-authenticator";
const GROUP: &str = "iamauthenticator.k8s.aws";
const API_SERVER: &str = "node-role.kubernetes.io/api-server";
const PODS: [(&str, &str); 1] = [("k8s-app", NAME)];
const USER: i64 = 10000;

pub fn addon(model: &Model) -> Option<Addon> {
    let config = model.cluster.spec.authentication.as_ref()?.aws.as_ref()?;
    let rules = [
        rule(GROUP, "iamidentitymappings", READ),
        rule(GROUP, "iamidentitymappings/status", "patch update"),
        rule(CORE, "events", "create update patch"),
        rule(CORE, "configmaps", "list watch"),
        rule(CORE, "configmaps", "get").only("aws-auth"),
    ];
    let mappings = config.identity_mappings.iter().filter(|_| config.backend_mode.contains("CRD"));
    let addon = Addon::new("authentication.aws", "k8s-1.12")
        .selector(AUTHENTICATION)
        .crds(model.release.optional_addons.iam_authenticator_crds)
        .objects(objects![
            cluster_role(NAME, rules),
            service_account(NAME),
            cluster_role_binding(NAME, NAME, account(NAME)),
        ])
        .labelled(PODS, objects![agent(model, config)]);
    Some(addon.labelled(PODS, mappings.enumerate().map(identity_mapping).collect()))
}

fn identity_mapping((index, mapping): (usize, &AwsAuthenticationIdentityMappingSpec)) -> Value {
    let spec = json!({"arn": mapping.arn, "username": mapping.username, "groups": mapping.groups});
    let name = format!("iam-identity-mapping-{index}");
    custom(&format!("{GROUP}/v1alpha1"), "IAMIdentityMapping", "", &name, spec)
}

fn agent(model: &Model, config: &AwsAuthenticationSpec) -> DaemonSet {
    let reads_file = config.backend_mode.is_empty() || config.backend_mode.contains("MountedFile");
    // The file names the cluster, where there is one.
    let cluster_id =
        config.cluster_id.text().or((!reads_file).then(|| model.cluster.name().into()));
    let server =
        container(NAME, config.image.text_or(model.release.optional_addons.iam_authenticator))
            .args(["server"])
            .flag("config", reads_file.then(|| format!("/etc/{NAME}/config.yaml")))
            .flag("cluster-id", cluster_id)
            .flag("state-dir", format!("/var/{NAME}"))
            .flag("kubeconfig-pregenerated", true)
            .flag("backend-mode", &config.backend_mode)
            .security(confined().user(USER).group(USER))
            .requests(config.cpu_request.text_or("10m"), config.memory_request.text_or("20Mi"))
            .limits(&config.cpu_limit, config.memory_limit.text_or("20Mi"))
            .liveness(http_probe("/healthz", 21362).host("127.0.0.1").scheme("HTTPS"))
            .when(reads_file, |it| it.mount("config", &format!("/etc/{NAME}/")))
            .mount("state", &format!("/var/{NAME}/"))
            .mount("output", &format!("/etc/kubernetes/{NAME}/"));
    let node_role = if model.has_api_server_groups() { API_SERVER } else { CONTROL_PLANE };
    daemon_set(NAME, PODS)
        .annotation("seccomp.security.alpha.kubernetes.io/pod", "runtime/default")
        .strategy("RollingUpdate")
        .service_account(NAME)
        .host_network(true)
        .node_selector([(node_role, "")])
        .node_critical()
        .host_files_under_selinux(model)
        .tolerations([MASTER, CONTROL_PLANE, API_SERVER].map(tolerate_no_schedule))
        .tolerations([UNINITIALIZED, CRITICAL_ADDONS_ONLY].map(tolerate))
        .container(server)
        .volumes(reads_file.then(|| config_map_volume("config", NAME)))
        .volumes(
            ["output", "state"]
                .map(|name| host_path(name, &format!("/srv/kubernetes/{NAME}/"), "")),
        )
}
