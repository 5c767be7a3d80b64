//! The reference pages under `docs/`. Each is written by hand down to a marker, and generated from
//! the provider's schema below it.

mod markdown;

use std::{env, fs};

use acceptance_tests::{Cli, Workspace, repository};
use anyhow::{Context, Result, ensure};
use terraform_provider_kops::plugin::{Member, Schema};
use terraform_provider_kops::provider::provider;

use self::markdown::Manual;

const MARKER: &str = "<!-- The rest of this page is generated from the schema. -->\n";
const REGENERATE: &str = "UPDATE_DOCS=1 cargo test --workspace --test acceptance reference_pages";
const FOLDERS: [&str; 4] = ["resources", "data-sources", "ephemeral-resources", "functions"];
/// The Terraform Registry cuts a longer page short.
const SIZE_LIMIT: usize = 500_000;

/// The generated part of each page, by its path under `docs/`.
fn generated() -> Vec<(String, String)> {
    let (provider, mut manual) = (provider(), Manual::default());
    let path = |folder, name: &str| format!("{folder}/{}.md", name.trim_start_matches("kops_"));
    let mut pages = Vec::new();
    let mut add = |path: String, schema: &Schema| {
        let text = manual.schema(&path, schema.r#type.members());
        pages.push((path, text));
    };
    add("index.md".into(), provider.block.schema());
    for (name, resource) in &provider.resources {
        add(path("resources", name), resource.schema());
    }
    for (name, resource) in &provider.ephemeral_resources {
        add(path("ephemeral-resources", name), resource.schema());
    }
    for (name, source) in &provider.data_sources {
        let (page, members) = (path("data-sources", name), source.schema().r#type.members());
        let text = match provider.resources.get(name) {
            Some(resource) => {
                let theirs = resource.schema().r#type.members();
                manual.schema_beside(&page, members, &path("resources", name), theirs)
            }
            None => manual.schema(&page, members),
        };
        pages.push((page, text));
    }
    for (name, function) in &provider.functions {
        pages.push((path("functions", name), markdown::function(name, function)));
    }
    pages
}

fn read(path: &str) -> Result<String> {
    fs::read_to_string(repository().join("docs").join(path))
        .with_context(|| format!("docs/{path} needs front matter, an example, and then {MARKER}"))
}

#[test]
fn each_page_matches_the_schema() -> Result<()> {
    let (pages, docs) = (generated(), repository().join("docs"));
    for (path, reference) in &pages {
        let page = read(path)?;
        let (introduction, _) = page.split_once(MARKER).context(format!("{path}: no {MARKER}"))?;
        ensure!(introduction.starts_with("---\npage_title: "), "docs/{path} has no front matter");
        let wanted = format!("{introduction}{MARKER}{reference}");
        ensure!(wanted.len() < SIZE_LIMIT, "docs/{path} is too long for the Registry");
        if env::var_os("UPDATE_DOCS").is_some() {
            fs::write(docs.join(path), wanted)?;
        } else {
            ensure!(page == wanted, "docs/{path} is stale. Run: {REGENERATE}");
        }
    }
    for folder in FOLDERS {
        for entry in fs::read_dir(docs.join(folder))? {
            let path = format!("{folder}/{}", entry?.file_name().display());
            ensure!(pages.iter().any(|(it, _)| *it == path), "docs/{path} describes nothing");
        }
    }
    Ok(())
}

#[test]
fn every_attribute_has_a_description() {
    fn undescribed(parent: &str, members: &[Member]) -> Vec<String> {
        let of_member = |member: &Member| {
            let path = format!("{parent}.{}", member.name);
            let below = undescribed(&path, member.r#type.members());
            below.into_iter().chain((!member.description.ends_with('.')).then_some(path))
        };
        members.iter().flat_map(of_member).collect()
    }

    let provider = provider();
    let sources = provider.data_sources.iter().chain(&provider.ephemeral_resources);
    let schemas = (provider.resources.iter().map(|(name, it)| (*name, it.schema())))
        .chain(sources.map(|(name, it)| (*name, it.schema())))
        .chain([("provider", provider.block.schema())]);
    let missing = schemas.flat_map(|(name, schema)| undescribed(name, schema.r#type.members()));
    assert_eq!(Vec::from_iter(missing), [""; 0], "each needs a sentence, as a doc comment");
}

#[test]
fn terraform_accepts_each_example() -> Result<()> {
    let workspace = Workspace::offline(Cli::Terraform)?;
    workspace.write("cluster.yaml", include_str!("../provider/manifest.yaml"))?;
    let mut examples = String::new();
    for (path, _) in generated() {
        let page = read(&path)?;
        let blocks = page.split("```terraform\n").skip(1).filter_map(|it| it.split("```").next());
        let own = String::from_iter(blocks);
        ensure!(!own.is_empty(), "docs/{path} has no example");
        examples += &own;
    }
    // Together they are one configuration, which requires the provider itself.
    workspace.write("versions.tf", &examples)?;
    workspace.run(&["validate"])?.succeeded().map(drop)
}
