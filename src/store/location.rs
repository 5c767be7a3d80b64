//! A place in S3.

use std::fmt;

use super::{Error, Result};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Location {
    pub bucket: String,
    /// With no slash at either end. Empty for the top of the bucket.
    pub key: String,
}

impl Location {
    pub fn parse(url: &str) -> Result<Self> {
        let rest = url.trim().strip_prefix("s3://").unwrap_or_default();
        let (bucket, key) = rest.split_once('/').unwrap_or((rest, ""));
        if bucket.is_empty() || key.split('/').any(|part| part == "..") {
            return Err(Error::NotS3(url.to_owned()));
        }
        Ok(Self { bucket: bucket.to_owned(), key: String::new() }.join(key))
    }

    /// Empty and `.` parts fall away, as they do in kOps.
    pub fn join(&self, path: &str) -> Self {
        let parts = self.key.split('/').chain(path.split('/'));
        let parts: Vec<_> = parts.filter(|part| !matches!(*part, "" | ".")).collect();
        Self { bucket: self.bucket.clone(), key: parts.join("/") }
    }

    /// The path from `folder` to here, if this lies within it.
    pub fn within(&self, folder: &Self) -> Option<&str> {
        self.key.strip_prefix(&folder.prefix()).filter(|_| self.bucket == folder.bucket)
    }

    /// Ends in a slash, so that a neighbour with a longer name never matches.
    pub(super) fn prefix(&self) -> String {
        if self.key.is_empty() { String::new() } else { format!("{}/", self.key) }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "s3://{}/{}", self.bucket, self.key)
    }
}

#[cfg(test)]
mod tests {
    use super::Location;

    #[test]
    fn a_neighbour_with_a_longer_name_is_outside() {
        let store = Location::parse("s3://state/kops/").unwrap();
        let cluster = store.join("shop.example.com");
        assert_eq!(cluster.join("config").within(&cluster), Some("config"));
        assert_eq!(store.join("shop.example.com.au/config").within(&cluster), None);
    }

    #[test]
    fn only_s3_urls_that_stay_in_their_bucket_are_read() {
        for url in ["", "state", "gs://state", "s3://", "s3://state/../other"] {
            assert!(Location::parse(url).is_err(), "{url}");
        }
    }
}
