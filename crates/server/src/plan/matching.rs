//! Which element of one collection is which of another.

use foldhash::{HashMap, HashSet};
use tfschema::pairing::{self, Matcher};
use tfschema::{Block, Contents, Field, Nested, Nesting};
use tftypes::Value;

/// Which fields of a pattern say nothing about the element that it stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Lens {
    /// The pattern is configuration: computed fields that it leaves null.
    Configured,
    /// As `Configured`, but another spelling of a value is no match.
    Verbatim,
    /// The pattern is a plan: its unknowns.
    Planned,
    /// The pattern is older state: all computed fields.
    Stored,
    /// As `Configured`, and also every field that cannot replace the resource.
    Replacing,
}

impl Lens {
    fn is_open(self, block: &Block, index: usize, pattern: &Value) -> bool {
        let field = &block.fields()[index];
        field.write_only
            || match self {
                Self::Replacing if !block.field_has(index, Contents::REPLACE) => true,
                Self::Configured | Self::Verbatim | Self::Replacing => {
                    field.is_undecided() && pattern.is_null()
                }
                Self::Planned => {
                    pattern.is_unknown() || field.nested().is_none() && !pattern.is_wholly_known()
                }
                Self::Stored => field.is_undecided(),
            }
    }

    /// The objects within `field` and the lens for them, unless all of it is to be compared.
    fn inside(self, field: &Field) -> Option<(&Nested, Self)> {
        let nested = field.nested()?;
        match self {
            Self::Replacing if field.behavior.replace.is_never() => Some((nested, self)),
            _ if !nested.block.has(Contents::UNDECIDED | Contents::WRITE_ONLY) => None,
            Self::Replacing => Some((nested, Self::Configured)),
            _ => Some((nested, self)),
        }
    }

    fn objects_match(self, block: &Block, pattern: &Value, candidate: &Value) -> bool {
        let (Some(patterns), Some(candidates)) = (pattern.as_object(), candidate.as_object())
        else {
            return pattern == candidate;
        };
        let triples = block.fields().iter().zip(patterns.fields()).zip(candidates.fields());
        triples.enumerate().all(|(index, ((field, pattern), candidate))| {
            self.is_open(block, index, pattern) || self.field_matches(field, pattern, candidate)
        })
    }

    pub(super) fn field_matches(self, field: &Field, pattern: &Value, candidate: &Value) -> bool {
        let is_same = || match self {
            Self::Verbatim => pattern == candidate,
            _ => field.is_equivalent(pattern, candidate),
        };
        let Some((nested, lens)) = self.inside(field) else { return is_same() };
        if nested.nesting.is_single() {
            return lens.objects_match(&nested.block, pattern, candidate);
        }
        if pattern.len().is_none() || pattern.len() != candidate.len() {
            return is_same();
        }
        match (pattern, candidate) {
            (Value::Set(patterns), Value::Set(candidates)) => lens
                .pair_by_content(&nested.block, &references(patterns), &references(candidates))
                .iter()
                .all(Option::is_some),
            _ => pattern.children().zip(candidate.children()).all(
                |((step, pattern), (other_step, candidate))| {
                    step == other_step && lens.objects_match(&nested.block, pattern, candidate)
                },
            ),
        }
    }

    /// A hash of the parts of `value` that no pattern leaves open.
    fn hash(self, field: &Field, value: &Value) -> u64 {
        let Some((nested, lens)) = self.inside(field) else {
            return pairing::hash(&*field.canonical(value));
        };
        let block = &*nested.block;
        let hash_element = |(_, element)| {
            let firm = block.fields().iter().enumerate().filter(|(index, field)| {
                !field.is_undecided() && !lens.is_open(block, *index, &Value::Null)
            });
            firm.fold(0, |all, (index, field)| {
                pairing::hash((all, lens.hash(field, Block::field_of(element, index))))
            })
        };
        nested.elements(value).map(hash_element).fold(0, u64::wrapping_add)
    }

    /// How many fields the objects within `pattern` do not leave open, at any depth.
    fn filled_within(self, block: &Block, pattern: &Value) -> usize {
        let within = |(index, field)| {
            let Some((nested, lens)) = self.inside(field) else { return 0 };
            let block = &*nested.block;
            let filled = |(_, element)| {
                let is_filled =
                    |&at: &usize| !lens.is_open(block, at, Block::field_of(element, at));
                (0..block.fields().len()).filter(is_filled).count()
                    + lens.filled_within(block, element)
            };
            nested.elements(Block::field_of(pattern, index)).map(filled).sum()
        };
        block.fields().iter().enumerate().map(within).sum()
    }

    pub(super) fn pair_by_content(
        self,
        block: &Block,
        patterns: &[&Value],
        candidates: &[&Value],
    ) -> Vec<Option<usize>> {
        pairing::most(&Elements { lens: self, block, patterns, candidates })
    }

    /// Pairs the patterns that have no partner yet with the candidates that are still free.
    pub(super) fn pair_the_rest(
        self,
        block: &Block,
        patterns: &[&Value],
        candidates: &[&Value],
        partners: &mut [Option<usize>],
    ) {
        let alone: Vec<usize> =
            (0..patterns.len()).filter(|&index| partners[index].is_none()).collect();
        let free: Vec<usize> = unpaired(partners, candidates.len()).collect();
        if alone.is_empty() || free.is_empty() {
            return;
        }
        let pick = |indexes: &[usize], from: &[_]| {
            indexes.iter().map(|&index| from[index]).collect::<Vec<&Value>>()
        };
        for (index, partner) in alone.iter().zip(self.pair_by_content(
            block,
            &pick(&alone, patterns),
            &pick(&free, candidates),
        )) {
            partners[*index] = partner.map(|partner| free[partner]);
        }
    }
}

/// Gives each element that has no partner the prior one that means just the same, even if a vaguer
/// element has it. That one would be planned as its duplicate, and the set would shrink at apply.
fn reclaim_equivalents(
    block: &Block,
    wanted: &[&Value],
    prior: &[&Value],
    partners: &mut [Option<usize>],
) {
    let alone: Vec<usize> = (0..wanted.len()).filter(|&at| partners[at].is_none()).collect();
    if alone.is_empty() {
        return;
    }
    let patterns: Vec<&Value> = alone.iter().map(|&at| wanted[at]).collect();
    let claims = Lens::Planned.pair_by_content(block, &patterns, prior);
    let claimed: HashSet<usize> = claims.iter().flatten().copied().collect();
    partners.iter_mut().for_each(|partner| _ = partner.take_if(|at| claimed.contains(at)));
    alone.into_iter().zip(claims).for_each(|(at, claim)| partners[at] = claim);
}

fn references(elements: &[Value]) -> Vec<&Value> {
    elements.iter().collect()
}

/// The candidates, out of `count`, that are nobody's partner.
pub(super) fn unpaired(
    partners: &[Option<usize>],
    count: usize,
) -> impl Iterator<Item = usize> + use<> {
    let mut is_taken = vec![false; count];
    partners.iter().flatten().for_each(|&partner| is_taken[partner] = true);
    (0..count).filter(move |&index| !is_taken[index])
}

struct Elements<'a> {
    lens: Lens,
    block: &'a Block,
    patterns: &'a [&'a Value],
    candidates: &'a [&'a Value],
}

impl Matcher for Elements<'_> {
    fn sizes(&self) -> (usize, usize, usize) {
        (self.patterns.len(), self.candidates.len(), self.block.fields().len())
    }

    fn pattern_hash(&self, pattern: usize, column: usize) -> Option<u64> {
        let value = Block::field_of(self.patterns[pattern], column);
        (!self.lens.is_open(self.block, column, value))
            .then(|| self.lens.hash(&self.block.fields()[column], value))
    }

    fn candidate_hash(&self, candidate: usize, column: usize) -> u64 {
        self.lens
            .hash(&self.block.fields()[column], Block::field_of(self.candidates[candidate], column))
    }

    fn filled_within(&self, pattern: usize) -> usize {
        self.lens.filled_within(self.block, self.patterns[pattern])
    }

    fn matches(&self, pattern: usize, candidate: usize) -> bool {
        self.lens.objects_match(self.block, self.patterns[pattern], self.candidates[candidate])
    }
}

/// The objects of two values of one field, and for each on the left its partner on the right.
pub(super) struct Pairs<'v> {
    pub(super) left: Vec<&'v Value>,
    pub(super) right: Vec<&'v Value>,
    pub(super) partners: Vec<Option<usize>>,
}

impl<'v> Pairs<'v> {
    /// Pairs by what names an element: its being the only one, its map key or its declared key.
    /// Otherwise `by_content` is asked.
    pub(super) fn new(
        field: &Field,
        nested: &Nested,
        left: &'v Value,
        right: &'v Value,
        by_content: impl FnOnce(&mut Self),
    ) -> Self {
        let objects =
            |value| nested.elements(value).map(|(_, element)| element).collect::<Vec<_>>();
        let mut pairs = Self { left: objects(left), right: objects(right), partners: Vec::new() };
        pairs.partners.resize(pairs.left.len(), None);
        if pairs.left.is_empty() || pairs.right.is_empty() {
            return pairs;
        }
        if let (Some(left), Some(right)) = (left.as_map(), right.as_map()) {
            pairs.partners = left
                .iter()
                .map(|(key, _)| right.binary_search_by_key(&key, |(key, _)| key).ok())
                .collect();
        } else if !field.behavior.key.is_empty() {
            let key = key_reader(field, nested);
            let keyed = pairs
                .right
                .iter()
                .enumerate()
                .filter_map(|(index, element)| Some((key(element)?, index)));
            let mut free: HashMap<Value, usize> = keyed.collect();
            pairs.partners = pairs.left.iter().map(|element| free.remove(&key(element)?)).collect();
        } else if nested.nesting.is_single() || nested.max_items == Some(1) && pairs.left.len() == 1
        {
            pairs.partners[0] = Some(0);
        } else {
            by_content(&mut pairs);
        }
        pairs
    }

    /// Pairs what the user wants with the prior state, so that computed values can be kept.
    ///
    /// Once an unknown is settled at apply, its element may take the partner of another, whose
    /// planned values would then change. So beside unknowns, only pairs that are safe are made.
    ///
    /// Also says whether the pairs were matched by content. Within such a pair, `is_matched` saves
    /// matching each list again at every level.
    pub(super) fn with_prior(
        field: &Field,
        nested: &Nested,
        wanted: &'v Value,
        prior: &'v Value,
        is_matched: bool,
    ) -> (Self, bool) {
        let (block, lens, mut by_content) = (&*nested.block, Lens::Configured, false);
        let pairs = Self::new(field, nested, wanted, prior, |Self { left, right, partners }| {
            by_content = true;
            let is_list = nested.nesting == Nesting::List;
            if is_list {
                for (index, (wanted, prior)) in left.iter().zip(&*right).enumerate() {
                    let is_match = is_matched || lens.objects_match(block, wanted, prior);
                    partners[index] = is_match.then_some(index);
                }
            }
            let can_overlap =
                is_list || block.has(Contents::OPTIONAL_COMPUTED | Contents::RESPELLED);
            if partners.contains(&None) && (!can_overlap || wanted.is_wholly_known()) {
                // Two spellings of one value may both be in a set, and must not trade places.
                if block.has(Contents::RESPELLED) {
                    Lens::Verbatim.pair_the_rest(block, left, right, partners);
                    if !is_list && block.has(Contents::OPTIONAL_COMPUTED) {
                        reclaim_equivalents(block, left, right, partners);
                    }
                }
                lens.pair_the_rest(block, left, right, partners);
            }
        });
        (pairs, by_content)
    }

    pub(super) fn pair_by_index(&mut self) {
        let count = self.right.len();
        self.partners
            .iter_mut()
            .take(count)
            .enumerate()
            .for_each(|(index, partner)| *partner = Some(index));
    }

    pub(super) fn partner(&self, index: usize) -> Option<&'v Value> {
        self.partners[index].map(|partner| self.right[partner])
    }
}

/// Gives an element's key, unless that is unknown.
fn key_reader<'a>(field: &'a Field, nested: &'a Nested) -> impl Fn(&Value) -> Option<Value> + 'a {
    let positions: Vec<usize> = field
        .behavior
        .key
        .iter()
        .filter_map(|name| nested.block.object_type().position(name))
        .collect();
    move |element| {
        let part = |&index: &usize| {
            nested.block.fields()[index].canonical(Block::field_of(element, index)).into_owned()
        };
        let key = if let [only] = &positions[..] {
            part(only)
        } else {
            Value::Tuple(positions.iter().map(part).collect())
        };
        key.is_wholly_known().then_some(key)
    }
}

/// The positions of two elements that have the same key.
pub(super) fn duplicate_key(
    field: &Field,
    nested: &Nested,
    value: &Value,
) -> Option<(usize, usize)> {
    let elements = value.as_slice().filter(|_| !field.behavior.key.is_empty())?;
    let (key, mut seen) = (
        key_reader(field, nested),
        HashMap::with_capacity_and_hasher(elements.len(), Default::default()),
    );
    elements
        .iter()
        .enumerate()
        .find_map(|(index, element)| Some((seen.insert(key(element)?, index)?, index)))
}
