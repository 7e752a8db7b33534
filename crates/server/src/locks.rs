use std::sync::{Arc, Mutex};

use foldhash::HashMap;
use tokio::sync::OwnedMutexGuard;

/// A lock for each key that some call holds or waits for, with the number of those calls.
#[derive(Default)]
pub(crate) struct Locks(Mutex<HashMap<String, (KeyMutex, usize)>>);

type KeyMutex = Arc<tokio::sync::Mutex<()>>;

/// Holds a key from [`Call::lock`](crate::Call::lock) until it is dropped.
#[must_use = "the key is released at once unless this is kept"]
pub struct Lock {
    locks: Arc<Locks>,
    key: String,
    held: Option<OwnedMutexGuard<()>>,
}

impl Locks {
    pub(crate) async fn acquire(self: Arc<Self>, key: String) -> Lock {
        let mutex = {
            let mut locks = crate::lock(&self.0);
            let (mutex, users) = locks.entry(key.clone()).or_default();
            *users += 1;
            mutex.clone()
        };
        // Made before the wait, so that a call which gives up also leaves the table.
        let mut lock = Lock { locks: self, key, held: None };
        lock.held = Some(mutex.lock_owned().await);
        lock
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        let mut locks = crate::lock(&self.locks.0);
        if let Some((_, users)) = locks.get_mut(&self.key) {
            *users -= 1;
            if *users == 0 {
                locks.remove(&self.key);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[tokio::test]
    async fn a_key_has_one_holder_and_is_forgotten_when_free() {
        let locks = Arc::new(Locks::default());
        let try_lock = |key: &str| locks.clone().acquire(key.to_owned()).now_or_never();
        let held = try_lock("a");
        assert!(held.is_some() && try_lock("a").is_none() && try_lock("b").is_some());
        drop(held);
        assert!(crate::lock(&locks.0).is_empty());
    }
}
