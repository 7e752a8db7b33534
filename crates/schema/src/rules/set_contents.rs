//! The check on a plan that Terraform leaves out.

use tftypes::{Error, Value};

use super::{Faults, check_plan};
use crate::pairing::{self, Matcher};
use crate::{Block, Nested, Nesting};

/// Faults in the planned elements of nested sets, which [`check_plan`] passes as Terraform does.
///
/// Each configured element must have a planned one of its own that is a valid plan for it. A set
/// may also stay just as it was, if it has as many elements as are configured.
pub fn check_set_contents(
    block: &Block,
    prior: &Value,
    config: &Value,
    planned: &Value,
) -> Vec<Error> {
    let mut faults = Faults::default();
    object(block, prior, config, planned, &mut faults);
    faults.0
}

fn object(block: &Block, prior: &Value, config: &Value, planned: &Value, faults: &mut Faults) {
    for (index, field) in block.fields().iter().enumerate() {
        let [prior, config, planned] =
            [prior, config, planned].map(|object| Block::field_of(object, index));
        if let Some(nested) =
            field.nested().filter(|_| !config.is_null() && planned != config && !field.write_only)
        {
            faults.within(
                || Some(field.step()),
                |faults| elements(nested, prior, config, planned, faults),
            );
        }
    }
}

fn elements(nested: &Nested, prior: &Value, config: &Value, planned: &Value, faults: &mut Faults) {
    let block = &*nested.block;
    if nested.nesting != Nesting::Set {
        for (step, planned) in nested.elements(planned) {
            let [prior, config] =
                [prior, config].map(|other| Nested::counterpart(other, step.as_ref()));
            faults.within(|| step, |faults| object(block, prior, config, planned, faults));
        }
    } else if let (Some(configs), Some(plans)) = (config.as_slice(), planned.as_slice()) {
        if plans.len() != configs.len() {
            faults.add(format_args!(
                "{} elements are planned, but {} configured",
                plans.len(),
                configs.len()
            ));
        } else if planned != prior
            && pairing::most(&Elements { block, configs, plans }).contains(&None)
        {
            faults.add("a configured element has no planned one that keeps its values");
        }
    }
}

struct Elements<'a> {
    block: &'a Block,
    configs: &'a [Value],
    plans: &'a [Value],
}

impl Matcher for Elements<'_> {
    fn sizes(&self) -> (usize, usize, usize) {
        (self.configs.len(), self.plans.len(), self.block.fields().len())
    }

    fn pattern_hash(&self, pattern: usize, column: usize) -> Option<u64> {
        let config = Block::field_of(&self.configs[pattern], column);
        let may_differ = self.block.field_has(column, crate::Contents::COMPUTED)
            && (config.is_null() || self.block.fields()[column].nested().is_some());
        (!may_differ).then(|| pairing::hash(config))
    }

    fn candidate_hash(&self, candidate: usize, column: usize) -> u64 {
        pairing::hash(Block::field_of(&self.plans[candidate], column))
    }

    fn matches(&self, pattern: usize, candidate: usize) -> bool {
        let (config, planned) = (&self.configs[pattern], &self.plans[candidate]);
        [check_plan, check_set_contents]
            .iter()
            .all(|check| check(self.block, &Value::Null, config, planned).is_empty())
    }
}
