//! Terraform's own rules for configuration, plans and results.
//!
//! The client follows them, the test harness enforces them, and the server checks itself against
//! them. Values must be of the block's type. Faults never quote a value.

mod config;
mod plan;
mod propose;
mod result;
mod set_contents;

use tftypes::{Error, Step};

pub use self::config::{collect, normalize_blocks, pad_config};
pub use self::plan::check_plan;
pub use self::propose::proposed_new;
pub use self::result::check_result;
pub use self::set_contents::check_set_contents;

#[derive(Default)]
struct Faults(Vec<Error>);

impl Faults {
    fn add(&mut self, message: impl std::fmt::Display) {
        if self.0.len() < crate::Diagnostics::MAX {
            self.0.push(Error::new(message));
        }
    }

    /// Runs `check` on a child, and leads the paths of what it finds with `step`.
    #[inline]
    fn within(&mut self, step: impl FnOnce() -> Option<Step>, check: impl FnOnce(&mut Self)) {
        let start = self.0.len();
        check(self);
        if self.0.len() > start
            && let Some(step) = step()
        {
            let found = self.0.split_off(start);
            self.0.extend(found.into_iter().map(|fault| fault.within(step.clone())));
        }
    }
}
