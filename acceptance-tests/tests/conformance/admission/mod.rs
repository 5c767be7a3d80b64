//! Has a real API server judge every add-on, in the variants that no fixture shows as well.

mod scripts;
mod server;
mod upgrade;
mod variants;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use self::server::ApiServer;
use crate::scenario;

/// Other objects need these to exist. All the rest are dry runs, so that variants do not meet.
const FOUNDATIONS: [&str; 2] = ["CustomResourceDefinition", "Namespace"];

#[test]
fn kubernetes_accepts_every_addon() -> Result<()> {
    let vendor_files = scenario::vendor_files();
    if vendor_files.is_empty() {
        return Ok(());
    }
    let (foundations, others): (Vec<_>, Vec<_>) = variants::distinct_objects(&vendor_files)?
        .into_iter()
        .partition(|(_, object)| is_foundation(object));

    let mut server = ApiServer::start()?;
    apply_all(&mut server, &foundations, false)?;
    for (_, definition) in foundations.iter().filter(|(_, object)| object["kind"] != "Namespace") {
        server.wait_until_served(definition)?;
    }
    apply_all(&mut server, &others, true)?;

    let mut misspelled =
        others.into_iter().map(|(_, object)| object).find(|it| it["kind"] == "Deployment");
    let misspelled = misspelled.as_mut().context("no deployment was rendered")?;
    misspelled["spec"]["replica"] = 1.into();
    ensure!(server.apply(misspelled, true).is_err(), "the server lets unknown fields pass");
    Ok(())
}

fn is_foundation(object: &Value) -> bool {
    FOUNDATIONS.iter().any(|kind| object["kind"] == *kind)
}

/// Each object comes with the name of a variant that renders it.
fn apply_all(server: &mut ApiServer, objects: &[(String, Value)], dry_run: bool) -> Result<()> {
    let refusal = |(variant, object): &(String, Value)| {
        let error = server.apply(object, dry_run).err()?;
        Some(format!("{variant}: {}: {error:#}", identity(object)))
    };
    let refusals = Vec::from_iter(objects.iter().filter_map(refusal));
    ensure!(refusals.is_empty(), "refused:\n{}", refusals.join("\n"));
    Ok(())
}

fn identity(object: &Value) -> String {
    let text = |pointer| object.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
    format!("{} {}/{}", text("/kind"), text("/metadata/namespace"), text("/metadata/name"))
}
