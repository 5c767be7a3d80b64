//! What EC2's kinds have in common.

use aws_sdk_ec2::types::{AttributeBooleanValue, Filter, ResourceType, Tag, TagSpecification};

use super::{Cloud, text};
use crate::reconcile::{Found, Owner};
use crate::resources::{Kind, Stray, Tags, ownership_tag};

/// EC2 takes no more values than this in the filters of one call.
pub const FILTER_VALUES: usize = 200;

/// Unlike a list of ids, a filter does not fail when one of them is missing.
pub fn filter(name: &str, values: impl IntoIterator<Item = impl Into<String>>) -> Filter {
    Filter::builder()
        .name(name)
        .set_values(Some(values.into_iter().map(Into::into).collect()))
        .build()
}

pub fn with_ownership(cloud: &Cloud, values: &[&str]) -> Filter {
    filter(&format!("tag:{}", ownership_tag(&cloud.cluster)), values.iter().copied())
}

pub fn owned(cloud: &Cloud) -> Filter {
    with_ownership(cloud, &["owned"])
}

pub fn read_tags(tags: &[Tag]) -> Tags {
    tags.iter().map(|tag| (text(tag.key()), text(tag.value()))).collect()
}

/// The id, the name and the tags of a resource. One without a `Name` tag goes by its id.
pub fn identify(id: Option<&str>, tags: &[Tag]) -> (String, String, Tags) {
    let (id, tags) = (text(id), read_tags(tags));
    (id.clone(), tags.get("Name").cloned().unwrap_or(id), tags)
}

pub fn tag_list(tags: &Tags) -> Option<Vec<Tag>> {
    Some(tags.iter().map(|(key, value)| Tag::builder().key(key).value(value).build()).collect())
}

pub fn tagging(resource_type: ResourceType, tags: &Tags) -> TagSpecification {
    TagSpecification::builder().resource_type(resource_type).set_tags(tag_list(tags)).build()
}

pub fn flag(value: bool) -> AttributeBooleanValue {
    AttributeBooleanValue::builder().value(value).build()
}

/// Something of the cluster's whose settings do not matter.
pub fn stray(kind: Kind, id: String, name: String) -> Found {
    Found::new(id, Stray { kind, name }, Owner::Controller)
}
