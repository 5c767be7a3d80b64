//! What nodes read: their configuration, their manifests and their user data.

mod keys;

use serde_json::{Value, json};
use terraform_provider_kops::blueprint::node::{self, Boot, Part, Script, UserData};
use terraform_provider_kops::model::Model;
use terraform_provider_kops::problem::Problem;
use terraform_provider_kops::spec::InstanceGroup;
use terraform_provider_kops::yaml;

use crate::scenario::Scenario;
use crate::{compare, departures};

pub fn check(scenario: &Scenario) -> Vec<String> {
    differences(scenario).unwrap_or_else(|problem| vec![problem.to_string()])
}

fn differences(scenario: &Scenario) -> Result<Vec<String>, Problem> {
    let model = &with_only_requested_digests(scenario.model())?;
    let stored = scenario.group_files("nodeupconfig.yaml");
    let configs = stored.values().map(|text| yaml::parse(text)).collect::<Result<Vec<_>, _>>()?;
    let control_plane = configs.iter().find(|config| config["ControlPlaneConfig"].is_object());
    let control_plane = control_plane.expect("kOps wrote a control plane's configuration");

    let keysets = keys::keysets(control_plane)?;
    let mut differences = compare::sets("keysets", keysets.keys(), &node::keyset_names(model));
    let mut files = node::files(model)?;
    files.extend(node::discovery_files(model, &keysets)?);

    let addresses = serde_json::from_value(control_plane["ApiserverAdditionalIPs"].clone());
    let boot = Boot::new(model, keysets, &keys::secrets(), addresses.unwrap_or_default())?;
    for group in &model.groups {
        // With kOps's bytes as the stored configuration, the boot hash must be kOps's too.
        let config = stored.get(group.name()).map_or("", String::as_str);
        files.extend(node::config(model, group, &boot)?);
        let script = node::karpenter_script(model, group, &boot, config)?;
        differences.extend(compare::entries(
            &format!("nodeupscript.sh of {} ", group.name()),
            karpenter_script(scenario, group),
            script.map(|script| carried(script.content.as_bytes())).as_ref(),
        ));
        node::check_user_data(model, group)?;
        if let Some(kops) = launched_with(scenario, model, group) {
            let ours = node::user_data(model, group, &boot, config)?;
            differences.extend(compare::values(
                &format!("user data of {} ", group.name()),
                kops,
                &carried(&ours),
            ));
        }
    }

    differences.extend(scenario.compare_files(&files, |path, kops, ours| match path {
        "kops-version.txt" => compare::texts(path, kops, ours),
        // Another checker has the rest of it.
        "cluster-completed.spec" => {
            let [kops, ours] =
                [kops, ours].map(|text| yaml::parse(text).unwrap()["spec"]["kubeScheduler"].take());
            compare::values(&format!("{path} .spec.kubeScheduler"), &kops, &ours)
        }
        _ => compare::documents(path, &departures::with_current_urls(kops), ours),
    }));
    Ok(differences)
}

/// An apply looks up no other digests than those that the blueprint asks for.
fn with_only_requested_digests(model: &Model) -> Result<Model, Problem> {
    let requested = node::files_needing_digests(model)?;
    let mut model = model.clone();
    model.facts.digests.retain(|url, _| requested.iter().any(|download| download.url == *url));
    Ok(model)
}

/// The user data in the group's launch template. Karpenter's groups and recordings have none.
fn launched_with<'a>(
    scenario: &'a Scenario,
    model: &Model,
    group: &InstanceGroup,
) -> Option<&'a Value> {
    let templates = scenario.aws.as_ref()?["aws_launch_template"].as_object()?;
    let name = model.auto_scaling_group_name(group);
    let template = templates.values().find(|template| template["name"] == name);
    assert!(
        template.is_some() || group.is_karpenter_managed(),
        "kOps has no launch template {name}"
    );
    Some(&template?["user_data"])
}

fn karpenter_script<'a>(scenario: &'a Scenario, group: &InstanceGroup) -> Option<&'a Value> {
    scenario.aws.as_ref()?["aws_s3_object"][format!("nodeupscript-{}", group.name())]
        .get("user_data")
}

/// The values in user data, in the form that the scenarios record them in.
fn carried(user_data: &[u8]) -> Value {
    if user_data.is_empty() {
        return Value::Null;
    }
    let UserData { script, parts } = UserData::read(user_data).expect("the user data can be read");
    let part = |Part { name, content_type, content }| json!({ "name": name, "type": content_type, "content": content });
    let boot = script.map(|Script { nodeup, environment, sysctls, boot_config, compressed }| {
        json!({ "nodeup": nodeup, "exports": environment, "sysctls": sysctls, "boot_config": boot_config, "compressed": compressed })
    });
    json!({ "boot": boot, "parts": Vec::from_iter(parts.into_iter().map(part)) })
}
