//! Text stays text, names stay in their folder, and no manifest costs much to refuse.

use acceptance_tests::Cli;
use base64::prelude::{BASE64_STANDARD, Engine};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};
use terraform_provider_kops::blueprint::node::UserData;
use terraform_provider_kops::spec::manifest::Manifest;
use terraform_provider_kops::spec::validate;

use super::*;

const ONE_LINE: &str = r#"a"}], 'b' $(reboot) `id` ${x} {{ .y }} &z *z #: \n <t> é"#;
const LINES: &str = "\nEOF\n__EOF_KUBE_ENV\n--MIMEBOUNDARY\n--MIMEBOUNDARY--\n---\n...\nkey: value\n\t\u{85}\u{2028} ";

/// As Terraform reads it, with a YAML library of the family that nodeup uses.
fn read_independently(yaml: &str) -> Result<Value> {
    let reader = Workspace::offline(Cli::Terraform)?;
    reader.write("versions.tf", "output \"read\" {\nvalue = yamldecode(file(\"text\"))\n}\n")?;
    reader.write("text", yaml)?;
    reader.apply()?;
    reader.output("read")
}

fn holds(document: &Value, text: &str) -> bool {
    document.to_string().contains(&json!(text).to_string())
}

#[test]
fn hostile_text_arrives_as_it_was_written() -> Result<()> {
    let sandbox = Sandbox::start()?;
    let workspace = small(&sandbox)?;
    let [hook, asset, part] = ["hook", "asset", "part"].map(|it| format!("{it} {ONE_LINE}{LINES}"));
    let statement = json!({ "Effect": "Allow", "Action": "s3:GetObject", "Resource": "*", "Condition": { "StringEquals": { "s3:prefix": ONE_LINE.replace('é', "") } } });
    let policies = json!({ "node": json!([statement]).to_string() });
    workspace.edit("cluster.yaml", "# cluster", &format!("additionalPolicies: {policies}"))?;
    let settings = [
        ("cloudLabels", json!({ "note": ONE_LINE })),
        ("hooks", json!([{ "name": "hook.service", "manifest": hook }])),
        ("fileAssets", json!([{ "name": "asset", "path": "/etc/asset", "content": asset }])),
        (
            "additionalUserData",
            json!([{ "name": "part.txt", "type": "text/x-shellscript", "content": part }]),
        ),
    ];
    let settings = settings.map(|(name, value)| format!("{name}: {value}")).join("\n  ");
    let escaped = settings.replace('\u{85}', "\\u0085").replace('\u{2028}', "\\u2028");
    workspace.edit("cluster.yaml", "# nodes", &escaped)?;
    workspace.apply()?;
    workspace.expect_empty_plan()?;

    let config =
        read_independently(&sandbox.store(SMALL)?["igconfig/node/nodes/nodeupconfig.yaml"])?;
    assert!(holds(&config, &hook) && holds(&config, &asset), "{config:#}");
    let (name, inventory) = (format!("nodes.{SMALL}"), sandbox.inventory()?);
    assert!(holds(&inventory[&format!("auto-scaling-group {name}")], ONE_LINE));
    let policy = json!({ "RoleName": name, "PolicyName": format!("additional.{name}") });
    let policy = sandbox.aws("iam:GetRolePolicy", policy)?;
    let document = policy["PolicyDocument"].as_str().context("no policy")?;
    let policy: Value =
        serde_json::from_str(&percent_encoding::percent_decode_str(document).decode_utf8()?)?;
    assert_eq!(policy["Statement"][0]["Condition"], statement["Condition"]);

    let latest = json!({ "LaunchTemplateName": name, "Versions": ["$Latest"] });
    let template = sandbox.aws("ec2:DescribeLaunchTemplateVersions", latest)?;
    let encoded = &template["LaunchTemplateVersions"][0]["LaunchTemplateData"]["UserData"];
    let bytes = BASE64_STANDARD.decode(encoded.as_str().context("no user data")?)?;
    assert!(!String::from_utf8_lossy(&bytes).contains("hook a"), "a hook is in the boot script");
    let user_data = UserData::read(&bytes).context("the user data cannot be read")?;
    assert_eq!(Vec::from_iter(user_data.parts.iter().map(|part| &part.content)), [&part]);

    let label = format!("nodeLabels: {}\n  hooks:", json!({ "note": ONE_LINE }));
    workspace.edit("cluster.yaml", "hooks:", &label)?;
    workspace.apply()?;
    let config = &sandbox.store(SMALL)?["igconfig/node/nodes/nodeupconfig.yaml"];
    assert_eq!(read_independently(config)?["KubeletConfig"]["nodeLabels"]["note"], ONE_LINE);
    Ok(())
}

#[test]
fn no_name_leaves_its_folder_of_the_store() -> Result<()> {
    let sandbox = Sandbox::start()?;
    let workspace = small(&sandbox)?;
    let edits = [
        ("name: s.example.com", "name: ../escaped.example.com"),
        ("name: s.example.com", "name: s.example.com/escaped"),
        ("name: nodes", "name: ../../escaped"),
        ("name: events", "name: ../../escaped"),
        ("name: a, instanceGroup", "name: ../../../escaped, instanceGroup"),
        ("# cluster", "configBase: s3://kops-state/s.example.com/../escaped"),
    ];
    for (from, to) in edits {
        workspace.write("cluster.yaml", &SMALL_MANIFEST.replace(from, to))?;
        workspace.plan_fails(&["escaped"]).with_context(|| to.to_owned())?;
    }
    workspace.write("cluster.yaml", SMALL_MANIFEST)?;
    let imports = [
        ("kops_cluster.this", "../escaped"),
        ("kops_cluster_updater.this", "../escaped"),
        ("kops_instance_group.this[\"nodes\"]", "s.example.com/../escaped"),
    ];
    for (address, id) in imports {
        workspace.run(&["import", address, id])?.failed_with(&["Invalid"])?;
    }
    let calls = sandbox.take_calls()?;
    let mut in_store = calls.iter().filter(|call| call.service == "s3");
    assert!(!in_store.any(|call| call.write || call.params.to_string().contains("escaped")));
    Ok(())
}

#[test]
fn a_manifest_past_a_limit_is_refused_in_little_memory() -> Result<()> {
    let workspace = Workspace::offline(Cli::Terraform)?;
    workspace.cap_provider_memory(512)?;
    let cluster = "resource \"kops_cluster\" \"this\" {\nname = \"s.example.com\"\nmanifest = file(\"cluster.yaml\")\n}\n";
    workspace.write("main.tf", cluster)?;
    let aliases = (1..40).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1));
    let cases = [
        ("#".repeat((16 << 20) + 1), "limit of 16 MiB"),
        ("- ".repeat(100_000), "nested past 100 levels"),
        (format!("a0: &a0 {{a: b}}\n{}", String::from_iter(aliases)), "aliases that expand"),
        (format!("a: [{}]", "{a},".repeat(2_000_000)), "limit of 500000 keys and values"),
        (format!("[[{}]]", "a,".repeat(4_000_000)), "limit of 500000 keys and values"),
    ];
    for (manifest, limit) in cases {
        workspace.write("cluster.yaml", &manifest)?;
        workspace.run(&["validate"])?.failed_with(&[limit])?;
    }
    workspace.write("cluster.yaml", SMALL_MANIFEST)?;
    workspace.run(&["validate"])?.succeeded().map(drop)
}

const SCRAPS: &[&str] = &[
    "",
    "\n",
    "\r\n",
    "\t",
    " ",
    ": ",
    "- ",
    "? ",
    "---\n",
    "[",
    "]",
    "{",
    "}",
    ",",
    "'",
    "\"",
    "\\",
    "#",
    "|\n",
    ">+9\n",
    "&a ",
    "*a",
    "<<: *a\n",
    "!!binary ",
    "!x ",
    "%YAML 1.1\n",
    "\u{feff}",
    "\0",
    "é",
    "😀",
    "null",
    "[]",
    "{}",
    "-1",
    "0x",
    "1e999",
    "99999999999999999999",
    ".",
    "/",
    "::/129",
    "1.",
    "v",
];

proptest! {
    #![proptest_config(Config { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_mangled_manifest_is_read_or_refused_with_a_line(
        edits in prop::collection::vec((any::<Index>(), 0..12usize, select(SCRAPS)), 1..4)
    ) {
        let mut text: Vec<char> = SMALL_MANIFEST.chars().collect();
        for (place, length, scrap) in edits {
            let start = place.index(text.len());
            text.splice(start..text.len().min(start + length), scrap.chars());
        }
        match Manifest::parse(&String::from_iter(text)) {
            Ok(manifest) => {
                manifest.clusters.iter().for_each(|cluster| drop(validate::cluster(cluster)));
                manifest.groups.iter().for_each(|group| drop(validate::group(group)));
            }
            Err(problem) => prop_assert!(problem.message.contains("at line"), "{}", problem),
        }
    }
}
