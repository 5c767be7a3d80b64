//! Objects in S3, in whichever region their bucket is.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use aws_sdk_s3::Client;
use aws_sdk_s3::types::{Delete, ObjectCannedAcl, ObjectIdentifier, ServerSideEncryption};
use futures::future::try_join_all;

use super::{Error, Location, Result};
use crate::aws::{self, Connection, wait_out};
use crate::memo::Memo;

/// The most keys that one DeleteObjects call takes.
const DELETE_BATCH: usize = 1000;

#[derive(Clone)]
pub struct Object {
    pub bytes: Arc<[u8]>,
    pub etag: String,
}

impl Object {
    pub fn text(&self, location: &Location) -> Result<&str> {
        std::str::from_utf8(&self.bytes).map_err(|error| Error::damaged(location, error))
    }
}

/// What must be in place for a write to happen. Otherwise it fails with [`Error::Changed`].
#[derive(Debug, Clone, Copy)]
pub enum Condition<'a> {
    Anything,
    Nothing,
    Version(&'a str),
}

impl<'a> Condition<'a> {
    pub fn still(etag: Option<&'a str>) -> Self {
        etag.map_or(Self::Nothing, Self::Version)
    }
}

#[derive(Clone)]
pub struct Buckets(Arc<Shared>);

struct Shared {
    connection: Connection,
    regions: Memo<String, String>,
    encrypts_by_default: Memo<String, bool>,
}

impl Buckets {
    pub fn new(connection: Connection) -> Self {
        let (regions, encrypts_by_default) = Default::default();
        Self(Arc::new(Shared { connection, regions, encrypts_by_default }))
    }

    pub async fn get(&self, location: &Location) -> Result<Option<Object>> {
        let fetch = |s3: Client| async move {
            let reply = s3.get_object().bucket(&location.bucket).key(&location.key).send().await?;
            let etag = reply.e_tag.unwrap_or_default();
            // The SDK does not retry a body that breaks off.
            let body = reply.body.collect().await.map_err(|error| aws::Error {
                code: "IncompleteBody".to_owned(),
                ..aws::Error::other(format!("the download broke off: {error}"))
            })?;
            Ok(Object { bytes: body.to_vec().into(), etag })
        };
        let broke_off = |error: &aws::Error| error.is("IncompleteBody");
        match wait_out(Duration::from_secs(30), broke_off, || self.call(location, fetch)).await {
            Ok(object) => Ok(Some(object)),
            Err(error) if error.is("NoSuchKey") => Ok(None),
            Err(error) => Err(Error::call(location, error)),
        }
    }

    /// Gives the new ETag.
    pub async fn put(
        &self,
        location: &Location,
        bytes: &[u8],
        condition: Condition<'_>,
    ) -> Result<String> {
        self.put_with_acl(location, bytes, condition, None).await
    }

    /// Writes an object that anyone may read, by its ACL unless the bucket's policy sees to that.
    pub async fn publish(&self, location: &Location, bytes: &[u8]) -> Result<String> {
        let ask = |s3: Client| async move {
            Ok(s3.get_bucket_policy_status().bucket(&location.bucket).send().await?.policy_status)
        };
        // The write needs the second answer too, and reports it if there is none.
        let (status, _) =
            tokio::join!(self.call(location, ask), self.encrypts_by_default(location));
        let is_public = match status {
            Ok(status) => status.and_then(|status| status.is_public).unwrap_or(false),
            Err(error) if error.is("NoSuchBucketPolicy") => false,
            Err(error) => return Err(Error::call(location, error)),
        };
        let acl = (!is_public).then_some(ObjectCannedAcl::PublicRead);
        match self.put_with_acl(location, bytes, Condition::Anything, acl).await {
            Err(Error::Call(location, mut error))
                if !is_public
                    && (error.is_denied() || error.is("AccessControlListNotSupported")) =>
            {
                error.message.push_str(
                    ". AWS must be able to read this object without credentials: give the bucket \
                     a policy that allows public reads, or let it accept public ACLs",
                );
                Err(Error::Call(location, error))
            }
            result => result,
        }
    }

    async fn put_with_acl(
        &self,
        location: &Location,
        bytes: &[u8],
        condition: Condition<'_>,
        acl: Option<ObjectCannedAcl>,
    ) -> Result<String> {
        let chosen_acl = std::env::var("KOPS_STATE_S3_ACL").unwrap_or_default();
        let acl = &Some(chosen_acl.trim()).filter(|acl| !acl.is_empty()).map(Into::into).or(acl);
        let encryption =
            &(!self.encrypts_by_default(location).await?).then_some(ServerSideEncryption::Aes256);
        let send = |s3: Client| async move {
            let request = s3
                .put_object()
                .bucket(&location.bucket)
                .key(&location.key)
                .body(bytes.to_vec().into())
                .set_acl(acl.clone())
                .set_server_side_encryption(encryption.clone());
            let request = match condition {
                Condition::Anything => request,
                Condition::Nothing => request.if_none_match("*"),
                Condition::Version(etag) => request.if_match(etag),
            };
            Ok(request.send().await?.e_tag.unwrap_or_default())
        };
        let raced = |error: &aws::Error| error.is("ConditionalRequestConflict");
        match wait_out(Duration::from_secs(10), raced, || self.call(location, send)).await {
            Ok(etag) => Ok(etag),
            // A write whose reply was lost is sent again, and then fails against itself.
            Err(error) if error.is_any(&["PreconditionFailed", "NoSuchKey"]) => {
                let ours = self.get(location).await?.filter(|found| *found.bytes == *bytes);
                ours.map(|found| found.etag).ok_or_else(|| Error::Changed(location.clone()))
            }
            Err(error) => Err(Error::call(location, error)),
        }
    }

    /// As kOps does, writes ask for encryption unless the bucket is known to have its own.
    pub async fn encrypts_by_default(&self, location: &Location) -> Result<bool> {
        let ask = |s3: Client| async move {
            let reply = s3.get_bucket_encryption().bucket(&location.bucket).send().await?;
            let rules = reply.server_side_encryption_configuration.map(|found| found.rules);
            Ok(rules
                .iter()
                .flatten()
                .any(|rule| rule.apply_server_side_encryption_by_default.is_some()))
        };
        let look = async {
            match self.call(location, ask).await {
                Err(error)
                    if error.is_denied()
                        || error.is("ServerSideEncryptionConfigurationNotFoundError") =>
                {
                    Ok(false)
                }
                result => result.map_err(|error| Error::call(location, error)),
            }
        };
        self.0.encrypts_by_default.get(location.bucket.clone(), look).await
    }

    /// The ETag of each object in a folder. Those in the subfolder `skip` may be left out.
    pub async fn list(
        &self,
        folder: &Location,
        skip: Option<&str>,
    ) -> Result<BTreeMap<Location, String>> {
        let skipped = skip.map(|name| folder.join(name));
        let mut found = BTreeMap::new();
        let mut start_after = None;
        loop {
            let after = &start_after;
            let ask = |s3: Client| async move {
                let request = s3.list_objects_v2().bucket(&folder.bucket).prefix(folder.prefix());
                Ok(request.set_start_after(after.clone()).send().await?)
            };
            let page = self.call(folder, ask).await.map_err(|error| Error::call(folder, error))?;
            let mut last = None;
            for object in page.contents.into_iter().flatten() {
                let key = object.key.unwrap_or_default();
                let location = Location { bucket: folder.bucket.clone(), key };
                found.insert(location.clone(), object.e_tag.unwrap_or_default());
                last = Some(location);
            }
            let Some(last) = last.filter(|_| page.is_truncated == Some(true)) else {
                return Ok(found);
            };
            start_after = Some(match &skipped {
                // `0` follows `/` in byte order.
                Some(skipped) if last.within(skipped).is_some() => format!("{}0", skipped.key),
                _ => last.key,
            });
        }
    }

    /// With an ETag, deletes that version only.
    pub async fn delete(&self, location: &Location, etag: Option<&str>) -> Result<()> {
        let send = |s3: Client| async move {
            let request = s3.delete_object().bucket(&location.bucket).key(&location.key);
            Ok(request.set_if_match(etag.map(str::to_owned)).send().await?)
        };
        self.call(location, send).await.map(drop).map_err(|error| Error::call(location, error))
    }

    pub async fn delete_all(&self, locations: &[Location]) -> Result<()> {
        let buckets = locations.chunk_by(|a, b| a.bucket == b.bucket);
        let batches = buckets.flat_map(|same| same.chunks(DELETE_BATCH));
        try_join_all(batches.map(|batch| self.delete_batch(batch)).collect::<Vec<_>>())
            .await
            .map(drop)
    }

    async fn delete_batch(&self, batch: &[Location]) -> Result<()> {
        let send = |s3: Client| async move {
            let name = |location: &Location| ObjectIdentifier::builder().key(&location.key).build();
            let objects = batch.iter().map(name).collect::<Result<_, _>>()?;
            let delete = Delete::builder().set_objects(Some(objects)).quiet(true).build()?;
            let reply = s3.delete_objects().bucket(&batch[0].bucket).delete(delete).send().await?;
            // The call succeeds even where some of its keys do not.
            reply.errors().first().map_or(Ok(()), |failure| {
                let (key, message) =
                    (failure.key().unwrap_or_default(), failure.message().unwrap_or_default());
                Err(aws::Error {
                    call: "s3:DeleteObjects".to_owned(),
                    code: failure.code().unwrap_or_default().to_owned(),
                    ..aws::Error::other(format!("{key}: {message}"))
                })
            })
        };
        let passes = |error: &aws::Error| error.is_any(&["InternalError", "SlowDown"]);
        let result = wait_out(Duration::from_secs(30), passes, || self.call(&batch[0], send)).await;
        match result {
            Err(error) if !error.is("NoSuchBucket") => Err(Error::call(&batch[0], error)),
            _ => Ok(()),
        }
    }

    pub async fn region(&self, location: &Location) -> Result<String> {
        self.0.regions.get(location.bucket.clone(), self.ask_region(location)).await
    }

    async fn ask_region(&self, location: &Location) -> Result<String> {
        let s3 = self.0.connection.session(self.0.connection.default_region());
        // S3 names the region even to a caller who may not list the bucket.
        Ok(
            match s3
                .s3()
                .head_bucket()
                .bucket(&location.bucket)
                .send()
                .await
                .map_err(aws::Error::from)
            {
                Ok(reply) => reply.bucket_region.unwrap_or_else(|| s3.region().to_owned()),
                Err(aws::Error { bucket_region: Some(region), .. }) => region,
                Err(aws::Error { status: Some(404), .. }) => {
                    return Err(Error::NoBucket(location.bucket.clone()));
                }
                Err(error) => return Err(Error::call(location, error)),
            },
        )
    }

    /// Tries the likely region first, which saves a round trip when it is right.
    async fn call<T, Call: Future<Output = aws::Result<T>>>(
        &self,
        location: &Location,
        call: impl Fn(Client) -> Call,
    ) -> aws::Result<T> {
        let connection = &self.0.connection;
        let known = self.0.regions.known(&location.bucket);
        let mut region = known.unwrap_or_else(|| connection.default_region().to_owned());
        let mut result = call(connection.session(&region).s3().clone()).await;
        if let Err(aws::Error { bucket_region: Some(actual), .. }) = &result
            && *actual != region
        {
            region = actual.clone();
            result = call(connection.session(&region).s3().clone()).await;
        }
        if result.is_ok() {
            self.0.regions.set(location.bucket.clone(), region);
        }
        result
    }
}
