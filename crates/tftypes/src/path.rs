use std::ops::Deref;

use crate::{Text, Value};

/// One move from a value to a child.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Step {
    /// An object's attribute.
    Attribute(Text),
    /// A map's element.
    Key(Text),
    /// A list's or tuple's element.
    Index(usize),
    /// A set's element, by its position in that one [`Set`](crate::Set). Terraform cannot follow
    /// this step. It is not the element's value, so that a path never holds a secret.
    Member(usize),
}

/// Where a value lies within another. Displays as `rule[0].tags["name"]`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Path(Vec<Step>);

impl Path {
    /// The path to the value itself.
    pub const fn root() -> Self {
        Self(Vec::new())
    }

    /// Whether the path has no steps.
    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    /// Goes on to the attribute called `name`.
    #[must_use]
    pub fn attribute(self, name: impl Into<Text>) -> Self {
        self.then(Step::Attribute(name.into()))
    }

    /// Goes on to the map element at `key`.
    #[must_use]
    pub fn key(self, key: impl Into<Text>) -> Self {
        self.then(Step::Key(key.into()))
    }

    /// Goes on to the list or tuple element at `index`.
    #[must_use]
    pub fn index(self, index: usize) -> Self {
        self.then(Step::Index(index))
    }

    /// Goes on by `step`.
    #[must_use]
    pub fn then(mut self, step: Step) -> Self {
        self.0.push(step);
        self
    }

    /// The part that Terraform can follow: up to the first set.
    pub fn addressable(&self) -> &[Step] {
        let end = self.iter().position(|step| matches!(step, Step::Member(_)));
        &self[..end.unwrap_or(self.len())]
    }

    /// Restates the path from the parent of where it started.
    pub fn prepend(&mut self, step: Step) {
        self.0.insert(0, step);
    }

    /// Runs `visit` one step further down.
    pub(crate) fn entering<R>(&mut self, step: Step, visit: impl FnOnce(&mut Self) -> R) -> R {
        self.0.push(step);
        let result = visit(self);
        self.0.pop();
        result
    }
}

impl Deref for Path {
    type Target = [Step];

    fn deref(&self) -> &[Step] {
        &self.0
    }
}

impl FromIterator<Step> for Path {
    fn from_iter<I: IntoIterator<Item = Step>>(steps: I) -> Self {
        Self(steps.into_iter().collect())
    }
}

/// The path to one top-level attribute.
impl From<&str> for Path {
    fn from(name: &str) -> Self {
        Self::root().attribute(name)
    }
}

impl Value {
    /// The value at `path`, if there is one.
    pub fn at(&self, path: &[Step]) -> Option<&Value> {
        path.iter().try_fold(self, |value, step| match step {
            Step::Attribute(name) | Step::Key(name) => value.get(name),
            Step::Index(index) | Step::Member(index) => value.as_slice()?.get(*index),
        })
    }
}
