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
pub use crate::runtime::{MoveSource, Progress};

/// The run-time handler for `T` in one of the [`role`]s. It holds nothing.
pub(crate) struct Typed<T, Role>(PhantomData<fn() -> (T, Role)>);

impl<T, Role> Typed<T, Role> {
    pub(crate) const NEW: Self = Self(PhantomData);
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
    pub(crate) enum Function {}
}

/// Implements [`Handler`](crate::runtime::Handler) for a role whose trait has a `validate` hook.
macro_rules! handler {
    ($bound:ident as $role:ident, model = $model:ty) => {
        handler!($bound as $role, model = $model, version = $crate::runtime::Version::Fixed(0));
    };
    ($bound:ident as $role:ident, model = $model:ty, version = $version:expr) => {
        impl<T: $bound> Typed<T, role::$role> {
            pub(crate) const DECLARED: &$crate::runtime::Declared = &$crate::runtime::Declared {
                model: <$model as $crate::Model>::__SPEC,
                version: $version,
            };
        }

        handler!($bound as $role, Self::DECLARED.schema());
    };
    ($bound:ident as $role:ident, $schema:expr) => {
        #[async_trait::async_trait]
        impl<T: $bound> $crate::runtime::Handler for Typed<T, role::$role> {
            fn schema(&self) -> tfschema::Schema {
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
