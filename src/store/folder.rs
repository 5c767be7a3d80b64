//! One cluster's folder: listed once, with each version of an object fetched at most once.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use md5::{Digest, Md5};

use super::layout::BACKUPS;
use super::{Buckets, Condition, Location, Object, Result};
use crate::lock::locked;
use crate::memo::Memo;

type Listing = Arc<Mutex<BTreeMap<Location, String>>>;

/// It follows its own writes. Others' show after [`Folder::list_again`].
pub struct Folder {
    buckets: Buckets,
    root: Location,
    etags: Memo<(), Listing>,
    bodies: Memo<(Location, String), Option<Object>>,
    /// What the listing does not cover, and what was asked for before it came.
    direct: Memo<Location, Option<Object>>,
}

impl Folder {
    pub fn new(buckets: Buckets, root: Location) -> Self {
        let (etags, bodies, direct) = Default::default();
        Self { buckets, root, etags, bodies, direct }
    }

    pub fn list_again(&self) {
        self.etags.forget(&());
        self.forget_unlisted();
    }

    /// Forgets what [`Self::catch_up`] cannot check.
    pub fn forget_unlisted(&self) {
        self.direct.clear();
    }

    /// Lists again if anything but `ignored` has changed, and says whether it had.
    pub async fn catch_up(&self, ignored: &Location) -> Result<bool> {
        let (known, now) =
            tokio::try_join!(self.listing(), self.buckets.list(&self.root, Some(BACKUPS)))?;
        let matters =
            |(location, _): &(&Location, _)| *location != ignored && self.is_listed(location);
        let has_changed = !locked(&known).iter().filter(matters).eq(now.iter().filter(matters));
        if has_changed {
            self.list_again();
        }
        Ok(has_changed)
    }

    async fn listing(&self) -> Result<Listing> {
        let list =
            async { Ok(Arc::new(Mutex::new(self.buckets.list(&self.root, Some(BACKUPS)).await?))) };
        self.etags.get((), list).await
    }

    /// Backups can be thousands, and are not listed.
    fn is_listed(&self, location: &Location) -> bool {
        location.within(&self.root).is_some_and(|path| path.split('/').next() != Some(BACKUPS))
    }

    /// The listing has at least one backup if there is any.
    async fn is_among_no_backups(&self, location: &Location) -> Result<bool> {
        let backups = self.root.join(BACKUPS);
        let is_backup = |location: &Location| location.within(&backups).is_some();
        Ok(is_backup(location) && !locked(&*self.listing().await?).keys().any(is_backup))
    }

    /// All that is in a subfolder, or in a folder elsewhere.
    pub async fn children(&self, folder: &Location) -> Result<Vec<Location>> {
        if !self.is_listed(folder) {
            return Ok(self.buckets.list(folder, None).await?.into_keys().collect());
        }
        let listing = self.listing().await?;
        let inside =
            |location: &&Location| location.within(folder).is_some_and(|path| !path.is_empty());
        Ok(locked(&listing).keys().filter(inside).cloned().collect())
    }

    pub async fn exists(&self, location: &Location) -> Result<bool> {
        match self.is_listed(location) {
            true => Ok(self.etag(location).await?.is_some()),
            false => Ok(self.read(location).await?.is_some()),
        }
    }

    async fn etag(&self, location: &Location) -> Result<Option<String>> {
        Ok(locked(&*self.listing().await?).get(location).cloned())
    }

    pub async fn read(&self, location: &Location) -> Result<Option<Object>> {
        if self.is_among_no_backups(location).await? {
            return Ok(None);
        }
        if !self.is_listed(location) {
            return self.direct.get(location.clone(), self.buckets.get(location)).await;
        }
        let early = async {
            match self.etags.known(&()).is_some() && !self.direct.was_asked(location) {
                true => Ok(None),
                false => self.direct.get(location.clone(), self.buckets.get(location)).await,
            }
        };
        let (Some(etag), early) = tokio::try_join!(self.etag(location), early)? else {
            return Ok(None);
        };
        let early = early.filter(|object| object.etag == etag);
        let fetch = async {
            match early {
                Some(object) => Ok(Some(object)),
                None => self.buckets.get(location).await,
            }
        };
        let version = (location.clone(), etag);
        let found = self.bodies.get(version.clone(), fetch).await?;
        // It has changed since the listing, and the listed version may yet come back.
        if found.as_ref().is_none_or(|object| object.etag != version.1) {
            self.bodies.forget(&version);
        }
        Ok(found)
    }

    /// Reads, unless the listing shows that the object holds `likely`.
    pub async fn read_expecting(
        &self,
        location: &Location,
        likely: &[u8],
    ) -> Result<Option<Object>> {
        // An ETag is the MD5 of the content, except under KMS, where it then matches nothing.
        let digest = hex::encode(Md5::digest(likely));
        match self.etag(location).await? {
            Some(etag) if etag.trim_matches('"') == digest => {
                Ok(Some(Object { bytes: likely.into(), etag }))
            }
            _ => self.read(location).await,
        }
    }

    pub async fn write(
        &self,
        location: &Location,
        bytes: &[u8],
        condition: Condition<'_>,
    ) -> Result<()> {
        let etag = self.buckets.put(location, bytes, condition).await?;
        self.wrote(location, bytes, etag).await
    }

    pub async fn publish(&self, location: &Location, bytes: &[u8]) -> Result<()> {
        let etag = self.buckets.publish(location, bytes).await?;
        self.wrote(location, bytes, etag).await
    }

    async fn wrote(&self, location: &Location, bytes: &[u8], etag: String) -> Result<()> {
        let object = Some(Object { bytes: bytes.into(), etag: etag.clone() });
        self.bodies.set((location.clone(), etag.clone()), object.clone());
        self.direct.set(location.clone(), object);
        locked(&*self.listing().await?).insert(location.clone(), etag);
        Ok(())
    }

    pub async fn delete(&self, location: &Location) -> Result<()> {
        if self.exists(location).await? {
            self.buckets.delete(location, None).await?;
            self.direct.forget(location);
            locked(&*self.listing().await?).remove(location);
        }
        Ok(())
    }
}
