//! Pairing the elements of two collections without comparing all pairs.
//!
//! An element is described by a row of hashes, one per column. A *pattern* may leave columns open;
//! a *candidate* fills them all. Candidates are bucketed by the columns that every pattern fills,
//! and a crowded bucket is split by the columns that the pattern at hand fills.
//!
//! The time is linear, with two exceptions. Patterns that share a crowded bucket cost one pass over
//! the candidates for each different set of open columns. And elements that no column tells apart,
//! yet do not match, are compared in pairs.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::LazyLock;

use foldhash::HashMap;

static HASHER: LazyLock<foldhash::quality::RandomState> = LazyLock::new(Default::default);

/// The hash of one column.
pub fn hash(item: impl Hash) -> u64 {
    HASHER.hash_one(item)
}

/// How patterns match candidates.
pub trait Matcher {
    /// The numbers of patterns, candidates and columns.
    fn sizes(&self) -> (usize, usize, usize);

    /// A pattern's hash for a column, or `None` if it leaves the column open.
    fn pattern_hash(&self, pattern: usize, column: usize) -> Option<u64>;

    /// A candidate's hash for a column. It must equal that of every pattern that matches.
    fn candidate_hash(&self, candidate: usize, column: usize) -> u64;

    /// How many places a pattern fills inside its columns, where it can leave some of those open.
    fn filled_within(&self, _pattern: usize) -> usize {
        0
    }

    /// The exact test.
    fn matches(&self, pattern: usize, candidate: usize) -> bool;
}

/// Pairs each pattern in turn with the first unused candidate that matches, as Terraform does.
pub fn first_come(matcher: &impl Matcher) -> Vec<Option<usize>> {
    let mut pairing = Pairing::new(matcher);
    (0..pairing.partners.len()).for_each(|pattern| pairing.take_first_unused(pattern));
    pairing.partners
}

/// Pairs as many patterns as possible. Those that fill the most places choose first.
pub fn most(matcher: &impl Matcher) -> Vec<Option<usize>> {
    let mut pairing = Pairing::new(matcher);
    let mut order: Vec<usize> = (0..pairing.partners.len()).collect();
    order.sort_by_cached_key(|&pattern| {
        Reverse(pairing.row(pattern).iter().flatten().count() + matcher.filled_within(pattern))
    });
    order.iter().for_each(|&pattern| pairing.take_first_unused(pattern));
    let mut unused = pairing.owners.iter().filter(|owner| owner.is_none()).count();
    let mut reached_from = vec![None; pairing.owners.len()];
    for pattern in order {
        if unused > 0
            && pairing.partners[pattern].is_none()
            && pairing.displace(pattern, &mut reached_from)
        {
            unused -= 1;
        }
    }
    pairing.partners
}

/// A bucket of up to this many candidates is searched as it is.
const CROWDED: usize = 8;

struct Pairing<'m, M> {
    matcher: &'m M,
    width: usize,
    patterns: Vec<Option<u64>>,
    candidates: Vec<u64>,
    /// The first is over the columns that every pattern fills.
    indexes: Vec<Index>,
    by_columns: HashMap<Vec<bool>, usize>,
    partners: Vec<Option<usize>>,
    owners: Vec<Option<usize>>,
}

/// The candidates by the hash of some columns. Buckets are chains, in the candidates' order.
struct Index {
    columns: Vec<bool>,
    buckets: HashMap<u64, Bucket>,
    next: Vec<Option<u32>>,
}

#[derive(Clone, Copy, Default)]
struct Bucket {
    first: Option<u32>,
    /// All before this one are used.
    first_unused: Option<u32>,
    len: u32,
}

fn row_hash(columns: &[bool], row: impl Iterator<Item = u64>) -> u64 {
    let mut state = HASHER.build_hasher();
    row.zip(columns).filter(|(_, is_used)| **is_used).for_each(|(hash, _)| state.write_u64(hash));
    state.finish()
}

impl<'m, M: Matcher> Pairing<'m, M> {
    fn new(matcher: &'m M) -> Self {
        let (patterns, candidates, width) = matcher.sizes();
        // With one element on each side, or none on one, hashing tells nothing.
        let width = if patterns * candidates <= 1 { 0 } else { width };
        let cells =
            |rows| (0..rows).flat_map(move |row| (0..width).map(move |column| (row, column)));
        let mut pairing = Self {
            matcher,
            width,
            patterns: cells(patterns)
                .map(|(row, column)| matcher.pattern_hash(row, column))
                .collect(),
            candidates: cells(candidates)
                .map(|(row, column)| matcher.candidate_hash(row, column))
                .collect(),
            indexes: Vec::new(),
            by_columns: HashMap::default(),
            partners: vec![None; patterns],
            owners: vec![None; candidates],
        };
        let is_filled =
            |column: usize| (0..patterns).all(|pattern| pairing.row(pattern)[column].is_some());
        pairing.index_by((0..width).map(is_filled).collect());
        pairing
    }

    fn row(&self, pattern: usize) -> &[Option<u64>] {
        &self.patterns[pattern * self.width..][..self.width]
    }

    fn index_by(&mut self, columns: Vec<bool>) -> usize {
        *self.by_columns.entry(columns).or_insert_with_key(|columns| {
            let count = self.owners.len();
            let buckets = HashMap::with_capacity_and_hasher(count, Default::default());
            let mut index = Index { columns: columns.clone(), buckets, next: vec![None; count] };
            for candidate in (0..count).rev() {
                let row = self.candidates[candidate * self.width..].iter().copied();
                let bucket = index.buckets.entry(row_hash(columns, row)).or_default();
                index.next[candidate] = bucket.first;
                let first = Some(candidate as u32);
                *bucket = Bucket { first, first_unused: first, len: bucket.len + 1 };
            }
            self.indexes.push(index);
            self.indexes.len() - 1
        })
    }

    /// The index and the key of the bucket that holds every match of `pattern`.
    fn bucket_of(&mut self, pattern: usize) -> (usize, u64) {
        let key = |this: &Self, index: usize| {
            row_hash(
                &this.indexes[index].columns,
                this.row(pattern).iter().map(|hash| hash.unwrap_or(0)),
            )
        };
        let shared = key(self, 0);
        if self.indexes[0].buckets.get(&shared).is_none_or(|bucket| bucket.len as usize <= CROWDED)
        {
            return (0, shared);
        }
        let index = self.index_by(self.row(pattern).iter().map(Option::is_some).collect());
        (index, key(self, index))
    }

    fn take_first_unused(&mut self, pattern: usize) {
        let (index, key) = self.bucket_of(pattern);
        let Index { buckets, next, .. } = &mut self.indexes[index];
        let Some(bucket) = buckets.get_mut(&key) else { return };
        let mut unused =
            chain(next, bucket.first_unused).filter(|&at| self.owners[at].is_none()).peekable();
        bucket.first_unused = unused.peek().map(|&at| at as u32);
        if let Some(candidate) = unused.find(|&candidate| self.matcher.matches(pattern, candidate))
        {
            (self.partners[pattern], self.owners[candidate]) = (Some(candidate), Some(pattern));
        }
    }

    /// Finds `start` a partner by moving other patterns on to other matches. What a failed search
    /// reached stays marked in `reached_from`, since no later search can succeed through it.
    fn displace(&mut self, start: usize, reached_from: &mut [Option<usize>]) -> bool {
        let (mut queue, mut reached) = (VecDeque::from([start]), Vec::new());
        while let Some(pattern) = queue.pop_front() {
            let (index, key) = self.bucket_of(pattern);
            let index = &self.indexes[index];
            let bucket = index.buckets.get(&key).copied().unwrap_or_default();
            for candidate in chain(&index.next, bucket.first) {
                if reached_from[candidate].is_some() || !self.matcher.matches(pattern, candidate) {
                    continue;
                }
                reached_from[candidate] = Some(pattern);
                reached.push(candidate);
                if let Some(owner) = self.owners[candidate] {
                    queue.push_back(owner);
                    continue;
                }
                let mut freed = Some(candidate);
                while let Some((candidate, Some(taker))) = freed.map(|at| (at, reached_from[at])) {
                    self.owners[candidate] = Some(taker);
                    freed = self.partners[taker].replace(candidate);
                }
                reached.into_iter().for_each(|candidate| reached_from[candidate] = None);
                return true;
            }
        }
        false
    }
}

fn chain(next: &[Option<u32>], first: Option<u32>) -> impl Iterator<Item = usize> {
    std::iter::successors(first, |&at| next[at as usize]).map(|at| at as usize)
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    /// Rows of numbers, in which a pattern's zero is open.
    struct Rows {
        patterns: Vec<[u64; 2]>,
        candidates: Vec<[u64; 2]>,
        comparisons: Cell<usize>,
    }

    impl Matcher for Rows {
        fn sizes(&self) -> (usize, usize, usize) {
            (self.patterns.len(), self.candidates.len(), 2)
        }

        fn pattern_hash(&self, pattern: usize, column: usize) -> Option<u64> {
            Some(self.patterns[pattern][column]).filter(|&cell| cell != 0)
        }

        fn candidate_hash(&self, candidate: usize, column: usize) -> u64 {
            self.candidates[candidate][column]
        }

        fn matches(&self, pattern: usize, candidate: usize) -> bool {
            self.comparisons.set(self.comparisons.get() + 1);
            self.patterns[pattern]
                .iter()
                .zip(self.candidates[candidate])
                .all(|(&p, c)| p == 0 || p == c)
        }
    }

    fn rows(patterns: Vec<[u64; 2]>, candidates: Vec<[u64; 2]>) -> Rows {
        Rows { patterns, candidates, comparisons: Cell::new(0) }
    }

    #[test]
    fn a_pattern_gives_way_when_it_has_another_match() {
        let rows = rows(vec![[1, 0], [0, 2]], vec![[1, 2], [1, 3]]);
        assert_eq!(first_come(&rows), [Some(0), None]);
        assert_eq!(most(&rows), [Some(1), Some(0)]);
    }

    #[test]
    fn the_most_specific_pattern_chooses_first() {
        assert_eq!(most(&rows(vec![[1, 0], [1, 2]], vec![[1, 2]])), [None, Some(0)]);
    }

    #[test]
    fn comparisons_stay_linear_when_no_column_is_always_filled() {
        let count = 10_000;
        let pattern = |n| [[n, 0], [0, n], [0, 0]][n as usize % 3];
        let rows =
            rows((1..=count).map(pattern).collect(), (1..=count).rev().map(|n| [n, n]).collect());
        assert!(most(&rows).iter().all(Option::is_some));
        assert_eq!(rows.comparisons.get(), count as usize);
    }
}
