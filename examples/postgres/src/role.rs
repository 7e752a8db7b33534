use std::collections::BTreeSet;

use tfserver::prelude::*;
use tfserver::{Identified, Listed, Listing, tracing};
use tokio_postgres::{Client, Row};

use crate::connection::{Postgres, connect};
use crate::sql::{self, Name};

/// A user or a group.
#[derive(Model)]
pub(crate) struct Role {
    /// The role's name. Changing it renames the role.
    name: Name,
    /// Whether it can log in.
    #[tf(default)]
    login: bool,
    /// Whether it can create databases.
    #[tf(default)]
    create_database: bool,
    /// The most connections that it may have at once.
    connection_limit: Option<u16>,
    /// The roles that it belongs to. It is taken out of any others.
    #[tf(optional)]
    member_of: BTreeSet<Name>,
    /// Its password, which Terraform never stores. It is set on creation, and when `password_version` changes.
    #[tf(validate = length(1..))]
    password: Option<WriteOnly<String>>,
    /// Change this to set `password` again, or to remove it.
    password_version: Option<u32>,
    /// The server's number for the role.
    #[tf(stable)]
    oid: Computed<u32>,
}

const SELECT: &str = "
    SELECT rolname::text, rolcanlogin, rolcreatedb, rolconnlimit, oid,
        ARRAY(SELECT pg_get_userbyid(roleid)::text FROM pg_auth_members WHERE member = pg_roles.oid)
    FROM pg_roles";

impl Role {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            name: Name(row.try_get(0)?),
            login: row.try_get(1)?,
            create_database: row.try_get(2)?,
            connection_limit: row.try_get::<_, i32>(3)?.try_into().ok(),
            oid: row.try_get::<_, u32>(4)?.into(),
            member_of: row.try_get::<_, Vec<String>>(5)?.into_iter().map(Name).collect(),
            password: None,
            password_version: None,
        })
    }

    async fn find(name: &str, client: &Client) -> Result<Option<Self>> {
        let row = client.query_opt(&format!("{SELECT} WHERE rolname::text = $1"), &[&name]).await?;
        row.as_ref().map(Self::from_row).transpose()
    }

    /// The statements that give the role its settings, when it is now a member of `member_of`.
    fn statements(&self, member_of: &BTreeSet<Name>, with_password: bool) -> String {
        let (name, no) = (self.name.quoted(), |is_allowed| if is_allowed { "" } else { "NO" });
        let limit = sql::connection_limit(self.connection_limit);
        let mut all = format!(
            "ALTER ROLE {name} {}LOGIN {}CREATEDB {limit};",
            no(self.login),
            no(self.create_database)
        );
        if with_password {
            tracing::debug!(role = self.name.0, "setting the password");
            let password = self.password.as_ref().and_then(WriteOnly::expose).map(String::as_str);
            all += &format!("ALTER ROLE {name} PASSWORD {};", sql::password(password));
        }
        all.extend(
            member_of
                .difference(&self.member_of)
                .map(|left| format!("REVOKE {} FROM {name};", left.quoted())),
        );
        all.extend(
            self.member_of
                .difference(member_of)
                .map(|joined| format!("GRANT {} TO {name};", joined.quoted())),
        );
        all
    }
}

// Statements sent together are one transaction, so a role is never left half made or half changed.
impl Resource for Role {
    const NAME: &str = "postgres_role";
    type Provider = Postgres;

    async fn create(mut self, cx: &Create<Self>) -> Result<Self> {
        let client = connect(cx).await?;
        client
            .batch_execute(&format!(
                "CREATE ROLE {}; {}",
                self.name.quoted(),
                self.statements(&BTreeSet::new(), true)
            ))
            .await?;
        cx.checkpoint(&self);
        let row = client
            .query_one("SELECT oid FROM pg_roles WHERE rolname::text = $1", &[&self.name.0])
            .await?;
        self.oid.set(row.try_get::<_, u32>(0)?);
        Ok(self)
    }

    async fn read(self, cx: &Context<Postgres>) -> Result<Option<Self>> {
        Ok(Self::find(&self.name.0, &connect(cx).await?)
            .await?
            .map(|found| Self { password_version: self.password_version, ..found }))
    }

    async fn update(self, prior: Self, cx: &Update<Self>) -> Result<Self> {
        let client = connect(cx).await?;
        // Its groups are read afresh, since this very apply may have renamed or dropped some.
        let now = Self::find(&prior.name.0, &client).await?.ok_or("the role no longer exists")?;
        let rename =
            format!("ALTER ROLE {} RENAME TO {};", prior.name.quoted(), self.name.quoted());
        let rename = if self.name == prior.name { "" } else { &rename };
        let settings = self.statements(&now.member_of, cx.changed(|role| role.password_version));
        client.batch_execute(&format!("{rename}{settings}")).await?;
        Ok(self)
    }

    async fn delete(self, cx: &Context<Postgres>) -> Result<()> {
        Ok(connect(cx)
            .await?
            .batch_execute(&format!("DROP ROLE IF EXISTS {}", self.name.quoted()))
            .await?)
    }

    async fn import(name: &str, cx: &Context<Postgres>) -> Result<Self> {
        Ok(Self::find(name, &connect(cx).await?).await?.ok_or("there is no such role")?)
    }
}

#[derive(Model)]
pub(crate) struct Identity {
    /// The role's name.
    name: Name,
}

impl Identified for Role {
    type Identity = Identity;
    const IS_MUTABLE: bool = true;

    fn identity(&self, _: &Postgres) -> Result<Identity> {
        Ok(Identity { name: self.name.clone() })
    }

    async fn import_identity(identity: Identity, cx: &Context<Postgres>) -> Result<Self> {
        Self::import(&identity.name.0, cx).await
    }
}

/// Lists roles by name, other than PostgreSQL's own.
#[derive(Model)]
pub(crate) struct Filter {
    /// Only those whose names start with this.
    prefix: Option<String>,
}

impl Listed for Role {
    type Filter = Filter;

    async fn list(
        filter: Filter,
        results: &Listing<'_, Self>,
        cx: &Context<Postgres>,
    ) -> Result<()> {
        let query = format!(
            "{SELECT} WHERE starts_with(rolname, $1) AND NOT starts_with(rolname, 'pg_') ORDER BY 1 LIMIT $2"
        );
        let limit = results.remaining().and_then(|left| i64::try_from(left).ok());
        for row in
            connect(cx).await?.query(&query, &[&filter.prefix.unwrap_or_default(), &limit]).await?
        {
            let role = Self::from_row(&row)?;
            results.send(&role.name.0, &role).await?;
        }
        Ok(())
    }
}
