//! Secrets reach the state store, and Terraform's state only where the user put them there.

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};

use super::*;

const KEY: &str = "secrets/dockerconfig";

fn login(password: &str) -> String {
    format!(r#"{{"auths":{{"registry.example.com":{{"auth":"{password}"}}}}}}"#)
}

fn holds(sandbox: &Sandbox, password: &str) -> Result<bool> {
    Ok(stored(sandbox, KEY)?.contains(&BASE64_STANDARD.encode(login(password))))
}

#[test]
fn a_write_only_secret_is_stored_when_its_version_changes() -> Result<()> {
    for cli in [Cli::Terraform, Cli::Tofu] {
        let sandbox = Sandbox::start()?;
        let workspace = workspace(&sandbox, cli, ATTRIBUTES)?;
        let secret = format!("docker_config_wo = {:?}", login("first-password"));
        add_to_cluster(
            &workspace,
            &format!("secrets {{\n{secret}\ndocker_config_wo_version = 1\n}}"),
        )?;
        workspace.apply()?;
        assert!(holds(&sandbox, "first-password")?);

        workspace.edit("main.tf", "first-password", "second-password")?;
        workspace.expect_empty_plan()?;
        workspace.edit("main.tf", "110", "60")?;
        workspace.apply()?;
        assert!(holds(&sandbox, "first-password")?);

        workspace.edit("main.tf", "version = 1", "version = 2")?;
        workspace.apply()?;
        assert!(holds(&sandbox, "second-password")?);
        assert_eq!(revisions(&workspace)?, [3, 1]);
        assert!(!workspace.read("terraform.tfstate")?.contains("-password"));
    }
    Ok(())
}

#[test]
fn a_secret_changed_in_the_store_is_put_back_without_being_read_into_state() -> Result<()> {
    let (sandbox, workspace) = applied(ATTRIBUTES)?;
    add_to_cluster(&workspace, &format!("secrets {{\ndocker_config = {:?}\n}}", login("ours")))?;
    workspace.apply()?;
    workspace.expect_empty_plan()?;

    let [ours, theirs] = ["ours", "theirs"].map(|it| BASE64_STANDARD.encode(login(it)));
    edit_store(&sandbox, KEY, &ours, &theirs)?;
    assert!(!workspace.plan()?.json.to_string().contains("theirs"));
    workspace.apply()?;
    assert!(holds(&sandbox, "ours")?);
    Ok(())
}

#[test]
fn the_data_source_gives_secrets_only_when_asked() -> Result<()> {
    let (_sandbox, workspace) = applied(&format!("{ATTRIBUTES}{WITH_UPDATER}"))?;
    let source =
        format!("data \"kops_cluster\" \"this\" {{\nname = {NAME:?}\nread_secrets = false\n}}");
    workspace.write("data.tf", &source)?;
    workspace.apply()?;
    assert!(!workspace.read("terraform.tfstate")?.contains("PRIVATE KEY"));

    workspace.edit("data.tf", "false", "true")?;
    workspace.apply()?;
    let secrets = &workspace.show("data.kops_cluster.this")?["secrets"][0];
    let holds = |name: &str, label| secrets[name].as_str().is_some_and(|pem| pem.contains(label));
    assert!(holds("cluster_ca_cert", "CERTIFICATE") && holds("cluster_ca_key", "PRIVATE KEY"));
    Ok(())
}
