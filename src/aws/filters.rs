//! How EC2 is asked for part of a list.

use aws_sdk_ec2::types::Filter;

use crate::resources::ownership_tag;

/// Unlike a list of ids, a filter does not fail when one of them is missing.
pub fn filter(name: &str, values: impl IntoIterator<Item = impl Into<String>>) -> Filter {
    Filter::builder()
        .name(name)
        .set_values(Some(values.into_iter().map(Into::into).collect()))
        .build()
}

/// The name of the filter on a cluster's ownership tag, which Auto Scaling takes too.
pub fn ownership(cluster: &str) -> String {
    format!("tag:{}", ownership_tag(cluster))
}

pub fn owned_by(cluster: &str) -> Filter {
    filter(&ownership(cluster), ["owned"])
}
