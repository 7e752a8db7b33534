use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use tfserver::runtime::{OpenStore, async_trait};
use tfserver::{Bytes, Call, Result};

/// States that last as long as the process.
#[derive(Default)]
pub(crate) struct MemoryStore(Mutex<Contents>);

#[derive(Default)]
struct Contents {
    states: BTreeMap<String, Bytes>,
    locked: BTreeSet<String>,
}

impl MemoryStore {
    fn with<T>(&self, access: impl FnOnce(&mut Contents) -> T) -> Result<T> {
        Ok(access(&mut *self.0.lock().map_err(|_| "an earlier call panicked")?))
    }
}

#[async_trait]
impl OpenStore for MemoryStore {
    async fn list(&self, _: &Call) -> Result<Vec<String>> {
        self.with(|contents| contents.states.keys().cloned().collect())
    }

    async fn read(&self, id: &str, _: &Call) -> Result<Option<Bytes>> {
        self.with(|contents| contents.states.get(id).cloned())
    }

    async fn write(&self, id: &str, state: Bytes, _: &Call) -> Result<()> {
        self.with(|contents| drop(contents.states.insert(id.to_owned(), state)))
    }

    async fn delete(&self, id: &str, _: &Call) -> Result<()> {
        self.with(|contents| drop(contents.states.remove(id)))
    }

    async fn lock(&self, id: &str, _: &str, _: &Call) -> Result<String> {
        let is_taken = self.with(|contents| contents.locked.insert(id.to_owned()))?;
        Ok(is_taken.then(|| id.to_owned()).ok_or("the state is locked")?)
    }

    async fn unlock(&self, id: &str, lock_id: &str, _: &Call) -> Result<()> {
        let is_released = lock_id == id && self.with(|contents| contents.locked.remove(id))?;
        Ok(is_released.then_some(()).ok_or("the state has no such lock")?)
    }
}
