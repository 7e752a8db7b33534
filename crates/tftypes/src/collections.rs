//! Lists and maps. Empty ones are common, so they hold no allocation.

use std::fmt;
use std::ops::Deref;

use triomphe::{Arc, UniqueArc};

use crate::{Text, Value, nfc};

/// The elements of a list or tuple. Dereferences to a slice.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct List(Option<Arc<[Value]>>);

impl List {
    /// Makes `len` nulls and lets `fill` replace them, in a single allocation.
    #[inline]
    pub(crate) fn build<E>(
        len: usize,
        fill: impl FnOnce(&mut [Value]) -> Result<(), E>,
    ) -> Result<Self, E> {
        if len == 0 {
            return Ok(Self(None));
        }
        let mut elements: UniqueArc<[Value]> = (0..len).map(|_| Value::Null).collect();
        fill(&mut elements)?;
        Ok(Self(Some(elements.shareable())))
    }

    pub(crate) fn element_mut(&mut self, index: usize) -> Option<&mut Value> {
        unshared(self.0.as_mut()?).get_mut(index)
    }
}

impl Deref for List {
    type Target = [Value];

    #[inline]
    fn deref(&self) -> &[Value] {
        self.0.as_deref().unwrap_or_default()
    }
}

impl From<Vec<Value>> for List {
    fn from(elements: Vec<Value>) -> Self {
        Self((!elements.is_empty()).then(|| elements.into()))
    }
}

impl FromIterator<Value> for List {
    fn from_iter<I: IntoIterator<Item = Value>>(elements: I) -> Self {
        Vec::from_iter(elements).into()
    }
}

impl fmt::Debug for List {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

/// The entries of a map, sorted by key. Dereferences to a slice.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Map(Option<Arc<[(Text, Value)]>>);

impl Map {
    /// The element at `key`.
    pub fn get(&self, key: &str) -> Option<&Value> {
        Some(&self[self.position(key)?].1)
    }

    pub(crate) fn element_mut(&mut self, key: &str) -> Option<&mut Value> {
        let index = self.position(key)?;
        Some(&mut unshared(self.0.as_mut()?)[index].1)
    }

    fn position(&self, key: &str) -> Option<usize> {
        let key = nfc::normalize(key);
        self.binary_search_by(|(other, _)| other.as_str().cmp(&key)).ok()
    }
}

impl Deref for Map {
    type Target = [(Text, Value)];

    #[inline]
    fn deref(&self) -> &[(Text, Value)] {
        self.0.as_deref().unwrap_or_default()
    }
}

/// Of several entries with one key, the last is kept.
impl From<Vec<(Text, Value)>> for Map {
    fn from(mut entries: Vec<(Text, Value)>) -> Self {
        sort_keeping_last(&mut entries, |(key, _)| key);
        Self((!entries.is_empty()).then(|| entries.into()))
    }
}

impl<K: Into<Text>> FromIterator<(K, Value)> for Map {
    fn from_iter<I: IntoIterator<Item = (K, Value)>>(entries: I) -> Self {
        Vec::from_iter(entries.into_iter().map(|(key, value)| (key.into(), value))).into()
    }
}

impl fmt::Debug for Map {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter().map(|(key, value)| (key, value))).finish()
    }
}

/// The items, copied first if a clone shares them.
fn unshared<T: Clone>(items: &mut Arc<[T]>) -> &mut [T] {
    if !items.is_unique() {
        *items = items.iter().cloned().collect();
    }
    Arc::get_mut(items).expect("the items were just made unique")
}

pub(crate) fn sort_keeping_last<T>(items: &mut Vec<T>, key: impl Fn(&T) -> &Text) {
    if !items.is_sorted_by(|a, b| key(a) < key(b)) {
        items.reverse();
        items.sort_by(|a, b| key(a).cmp(key(b)));
        items.dedup_by(|a, b| key(a) == key(b));
    }
}
