//! Which versions and settings a plan accepts.

use acceptance_tests::{Sandbox, WITHOUT_NODES, Workspace};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use terraform_provider_kops::spec::manifest::Manifest;
use terraform_provider_kops::spec::validate;

fn problems(manifest: &str) -> Vec<String> {
    let problems = validate::cluster(&Manifest::parse(manifest).unwrap().clusters[0]);
    problems.iter().map(ToString::to_string).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(26),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// Small patches are where a comparison with the version of the provider, or of kOps, would show.
    #[test]
    fn only_the_minor_decides(
        minor in 20..42u32,
        patch in prop_oneof![0..16u64, any::<u64>()],
        prefix in "v?",
    ) {
        let problems = problems(&super::manifest(&format!("{prefix}1.{minor}.{patch}")));
        if (25..=36).contains(&minor) {
            prop_assert!(problems.is_empty(), "{problems:?}");
        } else {
            prop_assert_eq!(problems.len(), 1);
            prop_assert!(problems[0].contains("supports Kubernetes 1.25 to 1.36"));
        }
    }
}

#[test]
fn a_setting_that_one_line_lacks_is_refused_there_by_name() {
    let (old, new) = ("1.30.8", "1.31.0");
    for (setting, name, lacked_by, had_by) in [
        ("kubelet: {eventRecordQPS: 0}", "kubelet.event_record_qps", old, new),
        ("containerd: {sandboxImage: pause}", "containerd.sandbox_image", old, new),
        ("kubeAPIServer: {goawayChance: '0.01'}", "kube_api_server.goaway_chance", old, new),
        ("kubelet: {podInfraContainerImage: pause}", "kubelet.pod_infra_container_image", new, old),
        ("addons: [{manifest: 'file:///etc/addons.yaml'}]", "addons[0].manifest", new, old),
    ] {
        let at = |version| {
            problems(&super::manifest(version).replacen(
                "spec:\n",
                &format!("spec:\n  {setting}\n"),
                1,
            ))
        };
        assert!(matches!(&at(lacked_by)[..], [only] if only.contains(name)), "{:?}", at(lacked_by));
        assert_eq!(at(had_by), [""; 0]);
    }
}

#[test]
fn only_the_newer_line_warms_a_pool_from_a_mirror() -> anyhow::Result<()> {
    let settings = "spec:\n  warmPool: {}\n  assets: {containerRegistry: mirror.example.com}\n";
    for (version, is_warmed) in [("1.30.14", false), ("1.31.14", true)] {
        let sandbox = Sandbox::start()?;
        let workspace = Workspace::new(&sandbox)?;
        let manifest = super::manifest(version).replacen("spec:\n", settings, 1);
        workspace.write_manifest(&manifest, WITHOUT_NODES)?;
        workspace.apply()?;
        let config = &sandbox.store("xyz")?["igconfig/node/web/nodeupconfig.yaml"];
        assert_eq!(config.contains("warmPoolImages"), is_warmed, "{version}");
    }
    Ok(())
}
