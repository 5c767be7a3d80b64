//! Sends in one call the changes that become ready together.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::OnceCell;

use super::{Error, Result};
use crate::lock::locked;
use crate::memo::Memo;

/// Long enough for the executor to start all that one finished change has released.
const GATHERING: Duration = Duration::from_millis(2);
/// Well below what the calls take.
const MOST_ITEMS: usize = 100;

/// By what the items of one call have in common, such as a zone.
pub struct Batches<T>(Memo<String, Arc<Mutex<Arc<Batch<T>>>>>);

struct Batch<T> {
    /// `None` once it has been sent.
    items: Mutex<Option<Vec<T>>>,
    sent: OnceCell<(usize, Result<()>)>,
}

impl<T> Default for Batches<T> {
    fn default() -> Self {
        Self(Memo::default())
    }
}

impl<T> Default for Batch<T> {
    fn default() -> Self {
        Self { items: Mutex::new(Some(Vec::new())), sent: OnceCell::new() }
    }
}

impl<T: Clone> Batches<T> {
    /// AWS refuses a whole call for one bad item. Each is then sent alone, and gets its own answer.
    pub async fn send<Call: Future<Output = Result<()>>>(
        &self,
        key: &str,
        item: T,
        blames_an_item: impl Fn(&Error) -> bool,
        call: impl Fn(Vec<T>) -> Call,
    ) -> Result<()> {
        let batch = self.join(key, item.clone());
        let send = || async {
            tokio::time::sleep(GATHERING).await;
            let items = locked(&batch.items).take().unwrap_or_default();
            (items.len(), call(items).await)
        };
        match batch.sent.get_or_init(send).await {
            (2.., Err(error)) if blames_an_item(error) => call(vec![item]).await,
            (_, outcome) => outcome.clone(),
        }
    }

    fn join(&self, key: &str, item: T) -> Arc<Batch<T>> {
        let open = self.0.get_or_default(key.to_owned());
        let mut open = locked(&open);
        if let Some(items) = locked(&open.items).as_mut().filter(|items| items.len() < MOST_ITEMS) {
            items.push(item);
            return open.clone();
        }
        *open = Arc::new(Batch { items: Mutex::new(Some(vec![item])), sent: OnceCell::new() });
        open.clone()
    }
}

#[cfg(test)]
mod tests {
    use futures::future::join_all;

    use super::*;

    #[tokio::test]
    async fn one_bad_item_fails_alone() {
        let (batches, calls) = (Batches::default(), Mutex::new(Vec::new()));
        let call = |items: Vec<u8>| {
            let outcome = if items.contains(&0) { Err(Error::other("zero")) } else { Ok(()) };
            locked(&calls).push(items);
            std::future::ready(outcome)
        };
        let items = [("a", 1), ("a", 2), ("b", 0), ("b", 3)];
        let outcomes =
            join_all(items.map(|(key, item)| batches.send(key, item, |_| true, call))).await;
        assert_eq!(Vec::from_iter(outcomes.iter().map(Result::is_ok)), [true, true, false, true]);
        locked(&calls).sort();
        assert_eq!(*locked(&calls), [vec![0], vec![0, 3], vec![1, 2], vec![3]]);
    }
}
