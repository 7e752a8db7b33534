//! The typed API: a thin layer that turns values into the author's structs and back.

mod action;
mod context;
mod data_source;
mod ephemeral;
pub(crate) mod function;
mod identity;
mod picked;
mod plan;
mod provider;
mod resource;
mod state_store;
mod upgrades;

use std::marker::PhantomData;

use tfschema::__private::ModelSpec;

pub use self::action::Action;
pub use self::context::{Context, Create, Update};
pub use self::data_source::{DataSource, Lookup};
pub use self::ephemeral::Ephemeral;
pub use self::function::{ProviderFunction, Variadic};
pub use self::identity::{Identified, Listed, Listing};
pub use self::plan::Plan;
pub use self::provider::Provider;
pub use self::resource::Resource;
pub use self::state_store::StateStore;
pub use self::upgrades::Upgrades;
use crate::Model;
pub use crate::runtime::{MoveSource, Progress};

/// The run-time handler for `T` in one of the [`role`]s.
pub(crate) struct Typed<T, Role> {
    /// As data, this leaves every type's `schema` the same code, which the compiler merges. Calling
    /// one for each type would page in most of a large binary.
    model: &'static ModelSpec,
    types: PhantomData<fn() -> (T, Role)>,
}

impl<T, Role> Typed<T, Role> {
    /// The handler whose schema is that of `M`.
    #[inline(always)]
    pub(crate) const fn of<M: Model>() -> Self {
        Self { model: M::__SPEC, types: PhantomData }
    }
}

/// One struct can be several things at once, such as a resource and its data source.
pub(crate) mod role {
    pub(crate) enum Provider {}
    pub(crate) enum Meta {}
    pub(crate) enum Resource {}
    pub(crate) enum Identity {}
    pub(crate) enum List {}
    pub(crate) enum DataSource {}
    pub(crate) enum Lookup {}
    pub(crate) enum Ephemeral {}
    pub(crate) enum Action {}
    pub(crate) enum StateStore {}
}

/// Implements [`Handler`](crate::runtime::Handler) for a role whose trait has a `validate` hook.
macro_rules! handler {
    ($bound:ident as $role:ident) => {
        handler!($bound as $role, |schema| schema);
    };
    ($bound:ident as $role:ident, |$model:ident| $schema:expr) => {
        #[async_trait::async_trait]
        impl<T: $bound> $crate::runtime::Handler for Typed<T, role::$role> {
            fn schema(&self) -> tfschema::Schema {
                let $model = self.model.schema();
                $schema
            }

            async fn validate(
                &self,
                config: &tftypes::Value,
                call: &$crate::Call,
            ) -> $crate::Result<()> {
                <T as $bound>::validate($crate::View::new(config), call)
            }
        }
    };
}

use handler;
