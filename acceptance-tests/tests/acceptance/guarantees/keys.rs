//! Keys are made once, and secrets are never shown.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::*;

pub const AUTHORITY: &str = "pki/private/kubernetes-ca/keyset.yaml";

/// The long words of a stored secret, and of what they encode.
fn material(text: &str) -> Vec<String> {
    let is_base64 = |c: char| c.is_ascii_alphanumeric() || "+/=".contains(c);
    let words = text.split(|c| !is_base64(c)).filter(|word| word.len() >= 32);
    let with_decoded = |word: &str| {
        let decoded = BASE64_STANDARD.decode(word).ok().and_then(|it| String::from_utf8(it).ok());
        [vec![word.to_owned()], material(&decoded.unwrap_or_default())].concat()
    };
    words.flat_map(with_decoded).collect()
}

#[test]
fn a_damaged_or_missing_object_is_named_and_nothing_is_made_anew() -> Result<()> {
    const RECORD: &str = "clusteraddons/terraform-provider-kops/record.json";
    let sandbox = Sandbox::start()?;
    let workspace = small(&sandbox)?;
    workspace.apply()?;
    let whole = sandbox.store(SMALL)?;
    workspace.edit("cluster.yaml", "maxSize: 2", "maxSize: 3")?;

    let halved = |key: &str| Some(&whole[key][..whole[key].len() / 2]);
    let cases = [
        (AUTHORITY, halved(AUTHORITY), AUTHORITY),
        (AUTHORITY, Some(""), AUTHORITY),
        (AUTHORITY, None, "kubernetes-ca"),
        (RECORD, halved(RECORD), RECORD),
        ("config", Some(""), "s.example.com/config"),
    ];
    for (key, damaged, named) in cases {
        let path = format!("{SMALL}/{key}");
        match damaged {
            Some(text) => sandbox.put_object(BUCKET, &path, text)?,
            None => sandbox.delete_object(BUCKET, &path)?,
        }
        let before = secrets(&sandbox, SMALL)?;
        sandbox.take_calls()?;
        let outcome = workspace.apply_fails(&[named, "Restore"])?;
        assert!(!material(&whole[AUTHORITY]).iter().any(|word| outcome.says(word)));
        assert!(secrets(&sandbox, SMALL)? == before, "the keys changed");
        assert!(!sandbox.take_calls()?.iter().any(|call| call.writes_outside_store()));
        sandbox.put_object(BUCKET, &path, &whole[key])?;
    }
    workspace.apply().map(drop)
}

#[test]
fn no_secret_reaches_a_trace_log() -> Result<()> {
    const PASSWORD: &str = "registry0password0that0no0log0may0hold";
    let sandbox = Sandbox::start()?;
    let mut workspace = small(&sandbox)?;
    let login = json!({ "auths": { "registry.example.com": { "auth": PASSWORD } } }).to_string();
    add_to(&workspace, "kops_cluster", &format!("secrets {{\ndocker_config = {login:?}\n}}"))?;
    add_to(&workspace, "kops_cluster_updater", "log_file = \"progress.log\"")?;
    let access = "data \"kops_kube_config\" \"admin\" {\ncluster_name = kops_cluster_updater.this.cluster_name\n}\n";
    workspace.write("access.tf", access)?;
    workspace.set_env("TF_LOG", "TRACE");
    workspace.set_env("RUST_LOG", "trace");

    let applied = workspace.apply()?;
    let client_key = workspace.show("data.kops_kube_config.admin")?["client_key"].take();
    let mut hidden = material(client_key.as_str().context("no client key")?);
    hidden.extend(secrets(&sandbox, SMALL)?.values().flat_map(|text| material(text)));
    hidden.push(workspace.environment()["AWS_SECRET_ACCESS_KEY"].clone());
    assert!(hidden.iter().any(|word| word == PASSWORD));
    let destroyed = workspace.destroy()?;

    let log = [applied.stderr, destroyed.stderr, workspace.read("progress.log")?].concat();
    assert!(log.contains("[TRACE]") && log.contains("done: create"), "the log is not complete");
    assert_eq!(hidden.iter().find(|word| log.contains(*word)), None);
    Ok(())
}
