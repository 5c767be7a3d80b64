//! The environment that leads a node's programs to AWS.

use crate::model::Model;
use crate::problem::Problem;
use crate::spec::Map;

pub(super) const REGION_VARIABLE: &str = "AWS_REGION";
pub(super) const URL_VARIABLES: [&str; 2] = ["http_proxy", "https_proxy"];
pub(super) const EXCLUDE_VARIABLES: [&str; 2] = ["no_proxy", "NO_PROXY"];

/// The region and, if there is one, the egress proxy.
pub(super) fn environment(model: &Model) -> Result<Map<String>, Problem> {
    let mut variables = Map::from([(REGION_VARIABLE.to_owned(), model.facts.region.clone())]);
    let proxy = model.cluster.spec.networking.egress_proxy.as_ref();
    let Some(proxy) = proxy.filter(|proxy| !proxy.http_proxy.host.is_empty()) else {
        return Ok(variables);
    };

    // Both go into files of one setting to a line, and apt's has no way to escape a quote.
    let (host, excludes) = (&proxy.http_proxy.host, &proxy.proxy_excludes);
    if host.contains(|letter: char| letter.is_control() || letter == '"') {
        let remedy = "must be a host name or an address, without line breaks or double quotes.";
        return Err(Problem::at("networking.egress_proxy.http_proxy.host", remedy));
    }
    if excludes.contains(char::is_control) {
        let remedy = "must be one line, with commas between the names.";
        return Err(Problem::at("networking.egress_proxy.proxy_excludes", remedy));
    }

    let host = host.strip_prefix("http://").unwrap_or(host);
    let url = match proxy.http_proxy.port {
        0 => format!("http://{host}"),
        port => format!("http://{host}:{port}"),
    };
    variables.extend(URL_VARIABLES.map(|name| (name.into(), url.clone())));
    variables.extend(EXCLUDE_VARIABLES.map(|name| (name.into(), excludes.clone())));
    Ok(variables)
}
