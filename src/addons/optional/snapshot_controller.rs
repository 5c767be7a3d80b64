//! The controller of CSI volume snapshots, and the webhook that validates them.

use k8s_openapi::api::admissionregistration::v1::ValidatingWebhook;

use super::certificates::{certificate, service_host, trusting};
use super::*;

const ADDON: &str = "snapshot-controller.addons.k8s.io";
const NAME: &str = "snapshot-controller";
const GROUP: &str = "snapshot.storage.k8s.io";
const VALIDATOR: &str = "snapshot-validation";
const SERVICE: &str = "snapshot-validation-service";
const SECRET: &str = "snapshot-validation-secret";

pub fn addon(model: &Model) -> Option<Addon> {
    let config = model.cluster.spec.snapshot_controller.as_ref();
    let config = config.filter(|config| config.enabled == Some(true))?;
    let addon = Addon::new(ADDON, "k8s-1.20")
        .needs_pki(true)
        .crds(model.release.optional_addons.snapshot_controller_crds)
        .objects(controller(model))
        .objects(validator(model));
    Some(addon.when(config.install_default_class, |it| it.objects(vec![default_class()])))
}

fn image(model: &Model, program: &str) -> String {
    let version = model.release.optional_addons.snapshot_controller_version;
    format!("registry.k8s.io/sig-storage/{program}:{version}")
}

fn workload(name: &str, app: &str, program: Container) -> Deployment {
    deployment(name, [("app", app)])
        .replicas(2)
        .container(program.pull_if_absent())
        .spread_out([("app", app)])
        .service_account(NAME)
}

fn controller(model: &Model) -> Vec<Value> {
    let (election, runner) = ("snapshot-controller-leaderelection", "snapshot-controller-runner");
    let rules = [
        rule(CORE, "persistentvolumes", READ),
        rule(CORE, "persistentvolumeclaims", "get list watch update"),
        rule(CORE, "events", "list watch create update patch"),
        rule(GROUP, "volumesnapshotclasses", READ),
        rule(GROUP, "volumesnapshotcontents", "create get list watch delete patch"),
        rule(GROUP, "volumesnapshotcontents/status", "patch"),
        rule(GROUP, "volumesnapshots", "get list watch update patch"),
        rule(GROUP, "volumesnapshots/status", "update patch"),
    ];
    let program = container(NAME, image(model, NAME)).flag("v", 5).flag("leader-election", true);
    objects![
        service_account(NAME),
        role(
            election,
            [rule("coordination.k8s.io", "leases", "get watch list delete update create")]
        ),
        cluster_role(runner, rules),
        role_binding(election, election, account_in("", NAME)),
        cluster_role_binding("snapshot-controller-role", runner, account(NAME)),
        workload(NAME, NAME, program)
            .strategy("RollingUpdate")
            .max_surge(0)
            .max_unavailable(1)
            .with(|it| it.spec.min_ready_seconds = Some(15)),
    ]
}

fn validator(model: &Model) -> Vec<Value> {
    let (volume, folder) =
        ("snapshot-validation-webhook-certs", "/etc/snapshot-validation-webhook/certs");
    let server = container(VALIDATOR, image(model, "snapshot-validation-webhook"))
        .flag("tls-cert-file", format!("{folder}/tls.crt"))
        .flag("tls-private-key-file", format!("{folder}/tls.key"))
        .port("", 443, "")
        .mount_read_only(volume, folder);
    let hook_name = format!("validation-webhook.{GROUP}");
    let hook = webhook::<ValidatingWebhook>(&hook_name, SERVICE, "/volumesnapshot")
        .intercepts("CREATE UPDATE", GROUP, "v1 v1beta1", "volumesnapshots volumesnapshotcontents")
        .with(|it| it.rules.iter_mut().flatten().for_each(|rule| rule.scope = "*".text()))
        .review_versions("v1 v1beta1")
        .failure_policy("Ignore")
        .timeout(2);
    let host = service_host(SERVICE);
    objects![
        workload("snapshot-validation-deployment", VALIDATOR, server)
            .label("app", VALIDATOR)
            .volumes([secret_volume(volume, SECRET)]),
        service(SERVICE, [("app", VALIDATOR)], [port("", 443, "TCP").target(443)]),
        validating_webhooks(&hook_name, [hook]).annotations(trusting(SERVICE)),
        certificate(SERVICE, ADDON, SECRET, &[host.clone(), model.qualified(&host)]),
    ]
}

fn default_class() -> Value {
    json!({
        "apiVersion": format!("{GROUP}/v1"),
        "kind": "VolumeSnapshotClass",
        "metadata": {
            "name": "csi-hostpath-snapclass",
            "annotations": {"snapshot.storage.kubernetes.io/is-default-class": "true"},
        },
        "driver": "ebs.csi.aws.com",
        "deletionPolicy": "Delete",
    })
}
