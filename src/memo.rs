//! Answers that are worked out once, however many ask at the same time.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard};

use tokio::sync::OnceCell;

use crate::lock::locked;

pub struct Memo<K, V>(Mutex<HashMap<K, Arc<OnceCell<V>>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    /// Runs `work` unless the answer is there or on its way. A failure is not remembered.
    pub async fn get<E>(&self, key: K, work: impl Future<Output = Result<V, E>>) -> Result<V, E> {
        let cell = self.cells().entry(key).or_default().clone();
        cell.get_or_try_init(|| work).await.cloned()
    }

    /// The answer, if it has come.
    pub fn known(&self, key: &K) -> Option<V> {
        self.cells().get(key)?.get().cloned()
    }

    pub fn was_asked(&self, key: &K) -> bool {
        self.cells().contains_key(key)
    }

    pub fn get_or_default(&self, key: K) -> V
    where
        V: Default,
    {
        let new = || Arc::new(OnceCell::new_with(Some(V::default())));
        self.cells().entry(key).or_insert_with(new).get().cloned().unwrap_or_default()
    }

    pub fn set(&self, key: K, value: V) {
        self.cells().insert(key, Arc::new(OnceCell::new_with(Some(value))));
    }

    pub fn forget(&self, key: &K) {
        self.cells().remove(key);
    }

    pub fn clear(&self) {
        self.cells().clear();
    }

    fn cells(&self) -> MutexGuard<'_, HashMap<K, Arc<OnceCell<V>>>> {
        locked(&self.0)
    }
}
