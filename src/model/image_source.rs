//! The ways in which a group can name its machine image.

/// The accounts that publish well-known images.
const OWNERS: [(&[&str], &str); 6] = [
    (&["amazon", "amazon.com"], "137112412989"),
    (&["debian", "debian11"], "136693071363"),
    (&["flatcar"], "075585003325"),
    (&["redhat", "redhat.com"], "309956199498"),
    (&["rocky", "rockylinux"], "792107900819"),
    (&["ubuntu"], "099720109477"),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ImageSource<'a> {
    Id(&'a str),
    /// The name of an SSM parameter that holds the id.
    Parameter(&'a str),
    /// The owner is an account id, or `self`.
    Named {
        owner: &'a str,
        name: &'a str,
    },
}

impl<'a> ImageSource<'a> {
    /// Reads `ami-...`, `ssm:<parameter>`, `<owner>/<name>` or a name in the caller's own account.
    pub fn parse(text: &'a str) -> Self {
        let text = text.trim();
        if text.starts_with("ami-") {
            return Self::Id(text);
        }
        if let Some(parameter) = text.strip_prefix("ssm:") {
            return Self::Parameter(parameter);
        }
        let (owner, name) = text.split_once('/').unwrap_or(("self", text));
        let known = OWNERS.iter().find(|(aliases, _)| aliases.contains(&owner));
        Self::Named { owner: known.map_or(owner, |(_, account)| account), name }
    }
}
