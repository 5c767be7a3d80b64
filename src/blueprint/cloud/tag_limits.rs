//! What AWS allows in tags, checked before anything is made.

use crate::problem::{Path, Problem};
use crate::resources::{Resource, Tags};

const MAX_TAGS: usize = 50;
const MAX_KEY_LENGTH: usize = 128;
const MAX_VALUE_LENGTH: usize = 256;
const PUNCTUATION: &str = "_.:/=+-@";

/// The cluster's labels also go on IAM roles, which allow fewer characters than EC2 does.
fn check_iam_characters(tags: &Tags) -> Result<(), Problem> {
    let is_allowed = |it: char| it.is_alphanumeric() || it == ' ' || PUNCTUATION.contains(it);
    for (key, value) in tags {
        if let Some(refused) = key.chars().chain(value.chars()).find(|&it| !is_allowed(it)) {
            return Err(Path::of("cloud_labels").key(key).problem(format!(
                "holds {refused:?}, which IAM refuses in a tag. Use letters, digits, spaces and \
                 {PUNCTUATION}"
            )));
        }
    }
    Ok(())
}

pub fn check(resource: &Resource) -> Result<(), Problem> {
    if let Resource::Role(role) = resource {
        check_iam_characters(&role.tags)?;
    }
    match resource.tags().and_then(fault) {
        Some(fault) => Err(Problem::new(format!(
            "{} would have {fault}. Its tags come from cloud_labels and, for an instance group, \
             from node_labels and taints: change those.",
            resource.key()
        ))),
        None => Ok(()),
    }
}

fn fault(tags: &Tags) -> Option<String> {
    if tags.len() > MAX_TAGS {
        return Some(format!("{} tags, and AWS allows {MAX_TAGS}", tags.len()));
    }
    tags.iter().find_map(|(key, value)| {
        let reason = if key.chars().count() > MAX_KEY_LENGTH {
            format!("whose key is longer than {MAX_KEY_LENGTH} characters")
        } else if value.chars().count() > MAX_VALUE_LENGTH {
            format!("whose value is longer than {MAX_VALUE_LENGTH} characters")
        } else if key.starts_with("aws:") {
            "whose prefix AWS keeps for itself".to_owned()
        } else {
            return None;
        };
        Some(format!("the tag {key:?}, {reason}"))
    })
}
