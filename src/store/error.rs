//! What can go wrong with the state store.

use super::Location;
use crate::aws;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    #[error(
        "the S3 bucket {0:?} does not exist. Create it first, or correct the setting that names it."
    )]
    NoBucket(String),
    #[error("{0}: {1}")]
    Call(Location, Box<aws::Error>),
    #[error("{0} was changed by someone else during this run. Plan and apply again.")]
    Changed(Location),
    #[error("{0} is damaged, and was left as it is: {1}. Restore an earlier version of it.")]
    Damaged(Location, String),
    #[error("{0} was written by a newer release of this provider. Upgrade the provider.")]
    NewerFormat(Location),
    #[error("{0:?} is not an S3 URL, such as s3://bucket/prefix")]
    NotS3(String),
    #[error(
        "another run is changing this cluster: {0}. Try again when it has ended, or raise lock_timeout."
    )]
    Held(String),
    #[error("stopped while waiting for another run on this cluster: {0}")]
    StoppedWaiting(String),
    #[error(
        "the lease {0} could not be renewed, so this run stopped writing. Run it again to go on."
    )]
    LostLease(Location),
}

impl Error {
    pub(super) fn call(location: &Location, error: aws::Error) -> Self {
        match error.is("NoSuchBucket") {
            true => Self::NoBucket(location.bucket.clone()),
            false => Self::Call(location.clone(), Box::new(error)),
        }
    }

    pub fn damaged(location: &Location, reason: impl ToString) -> Self {
        Self::Damaged(location.clone(), reason.to_string())
    }
}
