use std::sync::Arc;

use tfschema::{Block, Contents, Diagnostic, Diagnostics, rules};
use tftypes::{Error, Path, Step, Type, Value};

use super::walk::{self, Planned, Sides};
use super::{normalize, replace};

/// A resource's plan, as the engine has made it and as a hook may still change it.
///
/// Computed values are unknown here exactly when something changes. That stays true as the plan is
/// edited: make the only change and they turn unknown, take it back and they return.
pub struct Draft {
    block: Arc<Block>,
    config: Value,
    prior: Value,
    planned: Planned,
    has_changes: bool,
    is_edited: bool,
    replace: Vec<Path>,
}

impl Draft {
    pub(crate) fn new(
        block: Arc<Block>,
        config: Value,
        prior: Value,
        diagnostics: &mut Diagnostics,
    ) -> Self {
        let wanted = normalize(&block, &config, &prior, diagnostics);
        let sides = Sides {
            config: &config,
            wanted: &wanted,
            prior: Some(&prior),
            parent_config: &Value::Null,
            is_matched: false,
        };
        let planned = walk::object(&block, sides, diagnostics);
        let (has_changes, is_edited) = (planned.kept != prior, block.has(Contents::MODIFIER));
        Self { block, config, prior, planned, has_changes, is_edited, replace: Vec::new() }
    }

    /// The configuration, which is null for a destroy.
    pub fn config(&self) -> &Value {
        &self.config
    }

    /// The prior state, which is null for a create.
    pub fn prior(&self) -> &Value {
        &self.prior
    }

    /// The plan, which is null for a destroy.
    pub fn planned(&self) -> &Value {
        if self.has_changes { &self.planned.marked } else { &self.planned.kept }
    }

    /// Whether the plan differs from the prior state.
    pub fn has_changes(&self) -> bool {
        self.has_changes
    }

    /// Plans `value` at `path`. Terraform accepts any value for a computed attribute that is not
    /// configured, and for others only the configured value or the prior one.
    ///
    /// Each call rebuilds any set along the path, so to change many of its elements, set it once.
    pub fn set(&mut self, path: &Path, value: Value) -> Result<(), Error> {
        let locate = |error: Error| error.within_path(path);
        let nowhere = || locate(Error::new("the plan has no such place to set"));
        let value =
            value.convert(type_at(self.block.ty(), path).ok_or_else(nowhere)?).map_err(locate)?;
        let Planned { kept, marked } = &mut self.planned;
        let (seen, other) = if self.has_changes { (marked, kept) } else { (kept, marked) };
        let replace = |seen: &mut Value| std::mem::replace(seen, value.clone());
        let before = seen.edit_at(path, replace).ok_or_else(nowhere)?;
        // The other form lacks the place only when it is inside a computed value there unknown.
        other.edit_at(path, |other| *other = walk::replay(&before, &value, other));
        let differs_here = |path| self.planned.kept.at(path) != self.prior.at(path);
        // Comparing the whole plan on each of many edits would take quadratic time.
        let is_plainly_changed = differs_here(path.addressable());
        self.has_changes = is_plainly_changed || self.planned.kept != self.prior;
        self.is_edited = true;
        Ok(())
    }

    /// Replaces the resource if the value at `path` changes. A computed one changes when it is set
    /// to unknown.
    pub fn require_replace(&mut self, path: Path) {
        self.replace.push(path);
    }

    /// The plan, and the sorted paths that force a replacement.
    pub(crate) fn finish(self, diagnostics: &mut Diagnostics) -> (Value, Vec<Path>) {
        let planned = if self.has_changes { self.planned.marked } else { self.prior.clone() };
        let planned = self.block.without_write_only(planned);
        if self.is_edited {
            let faults = rules::check_plan(&self.block, &self.prior, &self.config, &planned);
            diagnostics.extend(
                faults.iter().map(|fault| {
                    Diagnostic::from_error("The provider made an invalid plan", fault)
                }),
            );
        }
        if !self.has_changes || self.prior.is_null() || planned.is_null() {
            return (planned, Vec::new());
        }
        let mut paths = replace::paths(&self.block, &self.config, &self.planned.kept, &self.prior);
        // Terraform judges by the marked form, where a value may be unknown for another's sake.
        let stays = |path: &[Step]| {
            self.prior.at(path).is_some_and(|prior| self.planned.kept.at(path) == Some(prior))
                && !self.block.fields_along(path).any(|(_, field)| field.write_only)
        };
        let asked = self.replace.iter().map(Path::addressable).filter(|path| !stays(path));
        paths.extend(asked.map(|path| path.iter().cloned().collect()));
        paths.sort();
        paths.dedup();
        (planned, paths)
    }
}

fn type_at<'t>(ty: &'t Type, path: &[Step]) -> Option<&'t Type> {
    path.iter().try_fold(ty, |ty, step| match ty {
        Type::Object(object) => object.get(step.name()?).map(|attribute| &attribute.ty),
        other => other.element(),
    })
}
