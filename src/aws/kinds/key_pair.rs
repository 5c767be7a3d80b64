//! The SSH key pair. Its name holds its fingerprint, so a new key is a new resource.

use aws_sdk_ec2::primitives::Blob;
use aws_sdk_ec2::types::{Filter, KeyPairInfo, ResourceType};

use super::ec2::{filter, owned, read_tags, tagging};
use super::observe::Scope;
use super::{Cloud, Depth, Result, gather, made, text};
use crate::reconcile::{Details, Found};
use crate::resources::{KeyPair, Kind};

pub async fn describe(cloud: &Cloud, filter: Filter) -> Result<Vec<KeyPairInfo>> {
    let reply = cloud.session.ec2().describe_key_pairs().filters(filter).send().await?;
    Ok(reply.key_pairs.unwrap_or_default())
}

pub async fn observe(scope: &Scope<'_>) -> Result<Vec<Found>> {
    let (cloud, names) = (scope.cloud, scope.names(Kind::KeyPair));
    let by_name = (!names.is_empty()).then(|| filter("key-name", names));
    let by_tag = (scope.depth > Depth::Wanted).then(|| owned(cloud));
    let keys =
        gather(by_name.into_iter().chain(by_tag).map(|filter| describe(cloud, filter)).collect())
            .await?;
    let read = |key: &KeyPairInfo| {
        let (name, tags) = (text(key.key_name()), read_tags(key.tags()));
        let found = cloud.found(name.clone(), KeyPair { name, public_key: String::new(), tags });
        found.with(Details { address: text(key.key_pair_id()), ..Details::default() })
    };
    Ok(keys.iter().map(read).collect())
}

pub async fn create(cloud: &Cloud, new: &KeyPair) -> Result<Found> {
    let call = (cloud.session.ec2().import_key_pair())
        .key_name(&new.name)
        .public_key_material(Blob::new(new.public_key.as_bytes()))
        .tag_specifications(tagging(ResourceType::KeyPair, &new.tags));
    let address = text(call.send().await?.key_pair_id());
    Ok(made(&new.name, new.clone()).with(Details { address, ..Details::default() }))
}

pub async fn delete(cloud: &Cloud, name: &str) -> Result<()> {
    cloud.session.ec2().delete_key_pair().key_name(name).send().await?;
    Ok(())
}
