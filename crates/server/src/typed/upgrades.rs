use std::marker::PhantomData;
use std::sync::Arc;

use tfschema::Block;
use tftypes::Value;

use crate::runtime::RawState;
use crate::{Error, Model, Result};

/// The steps by which old state becomes a `T`, one for each schema version.
///
/// An old model needs only the fields that its step reads. The current version follows from the
/// number of steps.
///
/// ```
/// # use tfserver::{Model, Upgrades};
/// #[derive(Model)]
/// struct DiskV0 {
///     gigabytes: u32,
/// }
///
/// #[derive(Model)]
/// struct Disk {
///     megabytes: u32,
/// }
///
/// let upgrades = Upgrades::<DiskV0>::since(0).then(|old| Ok(Disk { megabytes: old.gigabytes * 1024 }));
/// assert_eq!(upgrades.version(), 1);
/// ```
pub struct Upgrades<T> {
    oldest: i64,
    steps: Vec<Step>,
    model: PhantomData<fn() -> T>,
}

struct Step {
    block: fn() -> &'static Arc<Block>,
    run: Box<Run>,
}

type Run = dyn Fn(&Value) -> Result<Value>;

impl<T: Model> Upgrades<T> {
    /// Starts with the model of the oldest `version` that is still supported.
    pub fn since(version: i64) -> Self {
        Self { oldest: version, steps: Vec::new(), model: PhantomData }
    }

    /// Adds the next version, and the step to it.
    pub fn then<Next: Model>(
        mut self,
        step: impl Fn(T) -> Result<Next> + 'static,
    ) -> Upgrades<Next> {
        self.steps.push(Step {
            block: T::block,
            run: Box::new(move |old| Ok(step(old.to()?)?.to_value()?)),
        });
        Upgrades { oldest: self.oldest, steps: self.steps, model: PhantomData }
    }

    /// The current schema version.
    pub fn version(&self) -> i64 {
        version(self.oldest, &self.steps)
    }

    /// Leaves dropping the steps to code that every type shares.
    #[inline(always)]
    pub(super) fn into_version(self) -> i64 {
        #[inline(never)]
        fn count(oldest: i64, steps: Vec<Step>) -> i64 {
            version(oldest, &steps)
        }
        count(self.oldest, self.steps)
    }

    pub(super) fn run(&self, version: i64, stored: &RawState) -> Result<Value> {
        run(self.oldest, &self.steps, version, stored)
    }
}

fn version(oldest: i64, steps: &[Step]) -> i64 {
    oldest + steps.len() as i64
}

fn run(oldest: i64, steps: &[Step], version: i64, stored: &RawState) -> Result<Value> {
    let remaining =
        version.checked_sub(oldest).and_then(|done| steps.get(usize::try_from(done).ok()?..));
    let Some(remaining @ [first, ..]) = remaining else {
        return Err(Error::new(format_args!(
            "it has schema version {version}, and this release reads only {oldest} and later: apply with an earlier release first"
        )));
    };
    remaining.iter().zip(version..).try_fold(
        stored.to_object((first.block)())?,
        |state, (step, from)| {
            (step.run)(&state)
                .map_err(|error| error.context(format_args!("upgrading from version {from}")))
        },
    )
}
