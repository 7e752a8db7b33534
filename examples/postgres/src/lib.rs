//! PostgreSQL roles, databases, short-lived logins and Terraform state.

mod analyze;
mod connection;
mod database;
mod login;
mod role;
mod sql;
mod state_store;

use tfserver::prelude::*;

pub use self::connection::Postgres;

/// The provider with all of its types.
pub fn server() -> Server<Postgres> {
    Server::new()
        .resource::<role::Role>()
        .identity::<role::Role>()
        .list::<role::Role>()
        .resource::<database::Database>()
        .lookup::<database::Database>()
        .ephemeral::<login::Login>()
        .action::<analyze::Analyze>()
        .state_store::<state_store::Table>()
        .function::<quote_identifier>()
}

/// Quotes a name for use in SQL.
#[function]
fn quote_identifier(
    /// The name of a role, table or the like.
    name: sql::Name,
) -> String {
    name.quoted()
}
