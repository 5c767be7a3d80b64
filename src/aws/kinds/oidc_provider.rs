//! The OIDC provider through which service accounts assume roles.

use futures::FutureExt;

use super::codes::{if_present, unless_denied};
use super::observe::Scope;
use super::role::{read_tags, tag_list};
use super::{Cloud, Depth, Result, gather, made, required, text};
use crate::reconcile::Found;
use crate::resources::{Kind, OidcProvider};

pub async fn observe(scope: &Scope<'_>) -> Result<Vec<Found>> {
    let cloud = scope.cloud;
    let listed = cloud.session.iam().list_open_id_connect_providers().send().await?;
    let mut reads = vec![];
    for provider in listed.open_id_connect_provider_list() {
        let arn = text(provider.arn());
        // The ARN ends in the issuer, which holds the cluster's name unless the user chose it.
        let issuer = arn.split_once('/').map_or("", |(_, issuer)| issuer);
        if scope.wants(Kind::OidcProvider, issuer) {
            reads.push(observe_one(cloud, arn).boxed());
        } else if scope.depth == Depth::Everything
            || (scope.depth == Depth::Leftovers && issuer.contains(&cloud.cluster))
        {
            reads.push(observe_one(cloud, arn).map(unless_denied).boxed());
        }
    }
    gather(reads).await
}

async fn observe_one(cloud: &Cloud, arn: String) -> Result<Vec<Found>> {
    let call =
        cloud.session.iam().get_open_id_connect_provider().open_id_connect_provider_arn(&arn);
    let provider = if_present(call.send().await)?.map(|provider| OidcProvider {
        url: text(provider.url()),
        client_ids: provider.client_id_list().iter().cloned().collect(),
        thumbprints: provider.thumbprint_list().iter().cloned().collect(),
        tags: read_tags(provider.tags()),
    });
    Ok(Vec::from_iter(provider.map(|provider| cloud.found(arn, provider))))
}

pub async fn create(cloud: &Cloud, new: &OidcProvider) -> Result<Found> {
    let call = (cloud.session.iam().create_open_id_connect_provider())
        .url(&new.url)
        .set_client_id_list(Some(new.client_ids.iter().cloned().collect()))
        .set_thumbprint_list(Some(new.thumbprints.iter().cloned().collect()))
        .set_tags(tag_list(&new.tags)?);
    Ok(made(required(call.send().await?.open_id_connect_provider_arn)?, new.clone()))
}

pub async fn update(
    cloud: &Cloud,
    arn: &str,
    old: &OidcProvider,
    new: &OidcProvider,
) -> Result<()> {
    let iam = cloud.session.iam();
    for id in new.client_ids.difference(&old.client_ids) {
        let call =
            iam.add_client_id_to_open_id_connect_provider().open_id_connect_provider_arn(arn);
        call.client_id(id).send().await?;
    }
    for id in old.client_ids.difference(&new.client_ids) {
        let call =
            iam.remove_client_id_from_open_id_connect_provider().open_id_connect_provider_arn(arn);
        call.client_id(id).send().await?;
    }
    if old.thumbprints != new.thumbprints {
        let call =
            iam.update_open_id_connect_provider_thumbprint().open_id_connect_provider_arn(arn);
        call.set_thumbprint_list(Some(new.thumbprints.iter().cloned().collect())).send().await?;
    }
    Ok(())
}

pub async fn delete(cloud: &Cloud, arn: &str) -> Result<()> {
    let call = cloud.session.iam().delete_open_id_connect_provider();
    call.open_id_connect_provider_arn(arn).send().await?;
    Ok(())
}
