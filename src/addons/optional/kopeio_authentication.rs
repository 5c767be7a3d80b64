//! Kopeio's authentication server.

use super::api_services::{AUTH_DELEGATOR, AUTHENTICATION_READER, api_service, unverified};
use super::*;

const ADDON: &str = "authentication.kope.io";
const NAME: &str = "auth-api";
const NAMESPACE: &str = "kopeio-auth";
const GROUP: &str = "auth.kope.io";
const PODS: [(&str, &str); 1] = [("app", NAME)];
const LOCAL_PORT: i32 = 9001;
const SECURE_PORT: i32 = 9002;

pub fn addon(model: &Model) -> Option<Addon> {
    model.cluster.spec.authentication.as_ref()?.kopeio.as_ref()?;
    let server = container(NAME, model.release.optional_addons.kopeio_authentication)
        .pull("Always")
        .port("", LOCAL_PORT, "")
        .command(["/auth-api"])
        .command_flag("listen", format!("127.0.0.1:{LOCAL_PORT}"))
        .command_flag("secure-port", SECURE_PORT)
        .command(["--etcd-servers=http://127.0.0.1:4001", "--v=8", "--storage-backend=etcd2"]);
    let agent = daemon_set(NAME, PODS)
        .on_control_plane()
        .namespace(NAMESPACE)
        .service_account(NAME)
        .host_network(true)
        .node_critical()
        .tolerations([MASTER, CONTROL_PLANE].map(tolerate_no_schedule))
        .tolerations([tolerate(CRITICAL_ADDONS_ONLY)])
        .container(server);
    let api =
        |group: &str| unverified(api_service(group, "v1alpha1", (NAMESPACE, NAME), (1000, 15)));
    let account = || account_in(NAMESPACE, NAME);
    Some(Addon::new(ADDON, "k8s-1.12").selector(AUTHENTICATION).labelled(
        [("k8s-addon", ADDON)],
        objects![
            namespace(NAMESPACE),
            service(NAME, PODS, [port("", 443, "").target(SECURE_PORT)]).namespace(NAMESPACE),
            agent,
            api(GROUP),
            api(&format!("config.{GROUP}")),
            service_account(NAME).namespace(NAMESPACE),
            role_binding("kopeio-auth:auth-api:auth-reader", AUTHENTICATION_READER, account()),
            cluster_role_binding("kopeio-auth:system:auth-delegator", AUTH_DELEGATOR, account()),
            cluster_role(NAME, [rule(GROUP, "users", READ)]),
            cluster_role_binding(NAME, NAME, account()),
        ],
    ))
}
