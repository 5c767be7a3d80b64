//! What EC2's kinds have in common.

use aws_sdk_ec2::types::{AttributeBooleanValue, Filter, ResourceType, Tag, TagSpecification};

use super::{Cloud, text};
pub use crate::aws::filters::filter;
use crate::aws::filters::{owned_by, ownership};
use crate::reconcile::{Found, Owner};
use crate::resources::{Kind, Stray, Tags};

/// EC2 takes no more values than this in the filters of one call.
pub const FILTER_VALUES: usize = 200;

pub fn owned(cloud: &Cloud) -> Filter {
    owned_by(&cloud.cluster)
}

pub fn owned_or_shared(cloud: &Cloud) -> Filter {
    filter(&ownership(&cloud.cluster), ["owned", "shared"])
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
