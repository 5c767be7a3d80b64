//! The boot script, as the values that it carries.
//!
//! The lines that hold values have the same form as in kOps's script. One reader thus serves both,
//! and so do other tools that look into a kOps cluster's user data.

use std::io::{Read, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde_json::Value;

use super::environment::{EXCLUDE_VARIABLES, URL_VARIABLES};
use crate::spec::Map;
use crate::yaml;

const CONFIG_START: &str = "cat > conf/kube_env.yaml << '__EOF_KUBE_ENV'\n";
const CONFIG_END: &str = "\n__EOF_KUBE_ENV\n";
const UNPACK_CONFIG: &str = " | base64 -d | gzip -d > conf/kube_env.yaml";
/// A compressed boot configuration is not read past this many bytes.
const CONFIG_LIMIT: u64 = 1 << 20;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Script {
    /// `NODEUP_URL_AMD64`, `NODEUP_HASH_AMD64` and the same for ARM64.
    pub nodeup: Map<String>,
    pub environment: Map<String>,
    pub sysctls: Map<String>,
    pub boot_config: Value,
    pub compressed: bool,
}

impl Script {
    pub(super) fn write(&self) -> String {
        let assignments = |before: &str, values: &Map<String>, after: &str| {
            let line =
                |(name, value): (_, &String)| format!("{before}{name}={}{after}\n", quoted(value));
            String::from_iter(values.iter().map(line))
        };
        let uses_proxy = self.environment.contains_key(URL_VARIABLES[0]);
        let sections = [
            "#!/bin/bash\nset -euo pipefail\n",
            &assignments("", &self.nodeup, ""),
            &assignments("export ", &self.environment, ""),
            if uses_proxy { include_str!("script/proxy.sh") } else { "" },
            &assignments("sysctl -w ", &self.sysctls, " || true"),
            "mkdir -p /opt/kops/bin /opt/kops/conf\ncd /opt/kops\n",
            &self.write_config(),
            include_str!("script/nodeup.sh"),
        ];
        Vec::from_iter(sections.into_iter().filter(|section| !section.is_empty())).join("\n")
    }

    fn write_config(&self) -> String {
        let config = yaml::write(&self.boot_config);
        match self.compressed.then(|| gzip(&config)) {
            Some(Ok(packed)) => {
                format!("echo \"{}\"{UNPACK_CONFIG}\n", BASE64_STANDARD.encode(packed))
            }
            _ => format!("{CONFIG_START}{config}{CONFIG_END}"),
        }
    }

    /// Reads our script or kOps's. Anything else gives `None`.
    pub(super) fn read(text: &str) -> Option<Self> {
        // Both end with nodeup. A script that someone has wrapped or added to is neither.
        if !text.starts_with("#!/bin/bash\n")
            || !text.trim_end().lines().last()?.contains("nodeup ")
        {
            return None;
        }
        let mut script = Self::default();
        let (preamble, config) = match text.split_once(&format!("\n{CONFIG_START}")) {
            Some((preamble, rest)) => (preamble, rest.split_once(CONFIG_END)?.0.to_owned()),
            None => {
                script.compressed = true;
                let (preamble, _) = text.split_once(&format!("\"{UNPACK_CONFIG}\n"))?;
                let (preamble, packed) = preamble.rsplit_once("\necho \"")?;
                (preamble, gunzip(&BASE64_STANDARD.decode(packed).ok()?)?)
            }
        };
        script.boot_config = yaml::parse(&config).ok()?;
        preamble.lines().for_each(|line| script.read_line(line));
        Some(script)
    }

    fn read_line(&mut self, line: &str) {
        let words = shlex::split(line).unwrap_or_default();
        let is_proxy_setting = |word: &str| {
            let name = word.split('=').next().unwrap_or_default();
            URL_VARIABLES.contains(&name) || EXCLUDE_VARIABLES.contains(&name)
        };
        let (values, assignment) = match Vec::from_iter(words.iter().map(String::as_str))[..] {
            [word] if line.starts_with("NODEUP_") => (&mut self.nodeup, word),
            ["export", word] => (&mut self.environment, word),
            // kOps writes the proxy's variables to a file first, and exports them from there.
            ["echo", word] if is_proxy_setting(word) => (&mut self.environment, word),
            ["sysctl", "-w", word, ..] => (&mut self.sysctls, word),
            _ => return,
        };
        values.extend(assignment.split_once('=').map(|(name, value)| (name.into(), value.into())));
    }
}

/// Lists of plain URLs stay bare, which is how other tools expect to find them.
pub(super) fn quoted(value: &str) -> String {
    let special = ['\\', '"', '$', '`'];
    if value.chars().all(|letter| letter.is_ascii_alphanumeric() || "+,-./:=_".contains(letter)) {
        value.to_owned()
    } else if !value.contains(special) && !value.contains('\'') {
        format!("'{value}'")
    } else {
        let escape = |text: String, letter: char| text.replace(letter, &format!("\\{letter}"));
        format!("\"{}\"", special.into_iter().fold(value.to_owned(), escape))
    }
}

fn gzip(text: &str) -> std::io::Result<Vec<u8>> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
    encoder.write_all(text.as_bytes())?;
    encoder.finish()
}

fn gunzip(packed: &[u8]) -> Option<String> {
    let mut text = String::new();
    GzDecoder::new(packed).take(CONFIG_LIMIT).read_to_string(&mut text).ok()?;
    Some(text)
}
