use std::sync::Arc;

use tfhost::{Action, StoredState};
use tfschema::Block;
use tftypes::{Path, Pattern, Value};

use crate::outcome::listed;
use crate::{Config, Failure, Outcome, Result};

/// What runs the steps: the client, or a real CLI.
pub(crate) trait Backend {
    /// Refreshes without saving, and plans.
    fn plan(&mut self, config: &Config) -> Result<Planned>;
    /// Plans the last configuration again, now that nothing in it is unknown.
    fn plan_again(&mut self) -> Result<Planned>;
    /// Carries out the last plan. State is kept even when this fails.
    fn apply(&mut self) -> Result<()>;
    fn refresh(&mut self) -> Result<()>;
    /// Leaves the object's own state alone.
    fn import(&mut self, id: &str) -> Result<Value>;
    fn restore(&mut self, stored: StoredState) -> Result<()>;
    fn destroy(&mut self) -> Result<()>;
    /// The attributes, or null, and whether the object is tainted.
    fn state(&self) -> Result<(Value, bool)>;
}

pub(crate) struct Planned {
    pub(crate) action: Action,
    pub(crate) before: Value,
    pub(crate) after: Value,
    pub(crate) replace_paths: Vec<Path>,
    pub(crate) warnings: String,
}

/// One object, taken through steps. Whatever is left of it is destroyed when this is dropped.
pub struct ResourceTest<'a> {
    block: Arc<Block>,
    backend: Box<dyn Backend + 'a>,
}

impl<'a> ResourceTest<'a> {
    pub(crate) fn new(block: Arc<Block>, backend: Box<dyn Backend + 'a>) -> Self {
        Self { block, backend }
    }

    /// Refreshes and plans, and changes nothing.
    #[track_caller]
    pub fn plan(&mut self, config: impl Into<Config>) -> Outcome {
        self.try_plan(config).expect("the plan succeeds")
    }

    /// The same, for a plan that may fail.
    pub fn try_plan(&mut self, config: impl Into<Config>) -> Result<Outcome> {
        let Planned { action, before, after, replace_paths, warnings } =
            self.backend.plan(&config.into())?;
        Ok(Outcome {
            action,
            state: after.clone(),
            planned: after,
            replace_paths,
            warnings,
            before,
            block: self.block.clone(),
        })
    }

    /// Refreshes, plans and applies, and makes sure that the next plan is empty.
    #[track_caller]
    pub fn apply(&mut self, config: impl Into<Config>) -> Outcome {
        self.try_apply(config).expect("the apply succeeds")
    }

    /// The same, for a step that must fail with an error that mentions `text`.
    #[track_caller]
    pub fn apply_fails(&mut self, config: impl Into<Config>, text: &str) -> Failure {
        let Err(failure) = self.try_apply(config) else {
            panic!("expected an error that mentions {text:?}, but the apply succeeded")
        };
        failure.assert_mentions(text);
        failure
    }

    /// The same, for a step that may fail.
    pub fn try_apply(&mut self, config: impl Into<Config>) -> Result<Outcome> {
        let outcome = self.try_plan(config)?;
        self.backend.apply()?;
        let again = self.backend.plan_again()?;
        if again.action != Action::NoOp {
            let changes = listed(&self.block, again.before.diff(&again.after));
            return Err(Failure(format!(
                "after the apply, the plan is not empty but {:?}:{changes}",
                again.action
            )));
        }
        Ok(Outcome { state: self.backend.state()?.0, ..outcome })
    }

    /// Reads the object again and saves what was found, as after a change behind Terraform's back.
    /// Gives null if the object is gone.
    #[track_caller]
    pub fn refresh(&mut self) -> Value {
        self.try_refresh().expect("the refresh succeeds")
    }

    /// The same, for a refresh that may fail.
    pub fn try_refresh(&mut self) -> Result<Value> {
        self.backend.refresh()?;
        Ok(self.backend.state()?.0)
    }

    /// What importing `id` finds. The object's own state is left alone.
    pub fn try_import(&mut self, id: &str) -> Result<Value> {
        self.backend.import(id)
    }

    /// Makes sure that importing `id` finds the object as it is in the state, apart from the
    /// attributes that match the patterns in `ignoring`.
    #[track_caller]
    pub fn import_and_verify(&mut self, id: &str, ignoring: &[&str]) {
        let (state, imported) = (self.state(), self.try_import(id).expect("the import succeeds"));
        let ignored: Vec<Pattern> =
            ignoring.iter().map(|pattern| pattern.parse().expect("the pattern is valid")).collect();
        let mut changes = state.diff(&imported);
        changes.retain(|change| {
            !(0..=change.path.len())
                .any(|len| ignored.iter().any(|pattern| pattern.matches(&change.path[..len])))
        });
        assert!(
            changes.is_empty(),
            "the import differs from the state:{}",
            listed(&self.block, changes)
        );
    }

    /// Starts from state that an earlier release stored. The next step upgrades it.
    #[track_caller]
    pub fn restore(&mut self, stored: StoredState) -> &mut Self {
        self.backend.restore(stored).expect("the state can be put in place");
        self
    }

    /// Deletes the object.
    #[track_caller]
    pub fn destroy(&mut self) {
        self.try_destroy().expect("the destroy succeeds");
    }

    /// The same, for a destroy that may fail.
    pub fn try_destroy(&mut self) -> Result<()> {
        self.backend.destroy()
    }

    /// The attributes in the state, or null if the object is not there.
    #[track_caller]
    pub fn state(&self) -> Value {
        self.backend.state().expect("the state can be read").0
    }

    /// Whether the object's creation failed part-way.
    #[track_caller]
    pub fn is_tainted(&self) -> bool {
        self.backend.state().expect("the state can be read").1
    }
}

impl Drop for ResourceTest<'_> {
    fn drop(&mut self) {
        if self.backend.state().is_ok_and(|(state, _)| !state.is_null())
            && let Err(failure) = self.backend.destroy()
        {
            eprintln!("the test's object could not be destroyed, and may still exist:\n{failure}");
        }
    }
}
