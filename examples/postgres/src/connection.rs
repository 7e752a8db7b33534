use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, RootCertStore};
use tfserver::prelude::*;
use tokio_postgres::config::SslMode;
use tokio_postgres::{Client, Config};
use tokio_postgres_rustls::MakeRustlsConnect;

/// Manages roles and databases of one PostgreSQL server, version 14 or later.
#[derive(Model)]
pub struct Settings {
    /// A host name, an address, or the folder of a Unix socket. By default `PGHOST`, or `localhost`.
    host: Option<String>,
    /// By default `PGPORT`, or 5432.
    port: Option<u16>,
    /// By default `PGUSER`, or `postgres`.
    user: Option<String>,
    /// By default `PGPASSWORD`.
    password: Option<Sensitive<String>>,
    /// The database to connect to. By default `PGDATABASE`, or `postgres`.
    database: Option<String>,
    /// Whether to use TLS, which always verifies the server. By default, unless it is on this machine.
    tls: Option<bool>,
    /// A PEM file of the authorities to trust, in place of the system's.
    ca_file: Option<PathBuf>,
}

/// How to reach the server. Each operation makes a connection of its own, so none inherits a
/// broken one or another's transaction.
pub struct Postgres {
    config: Config,
    tls: MakeRustlsConnect,
}

fn or_env(setting: Option<String>, variable: &str) -> Option<String> {
    setting.or_else(|| std::env::var(variable).ok().filter(|value| !value.is_empty()))
}

impl Provider for Postgres {
    const SOURCE: &str = "example.com/tfsmith/postgres";
    type Config = Settings;

    async fn configure(settings: Settings, _: &Call) -> Result<Self> {
        let host = or_env(settings.host, "PGHOST").unwrap_or("localhost".into());
        let port = or_env(settings.port.map(|port| port.to_string()), "PGPORT")
            .map_or(Ok(5432), |port| port.parse());
        let is_local = host == "localhost"
            || host.starts_with('/')
            || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
        let uses_tls = settings.tls.unwrap_or(!is_local);

        let mut config = Config::new();
        config
            .host(host)
            .port(port.while_doing("reading PGPORT")?)
            .connect_timeout(Duration::from_secs(30));
        config.user(or_env(settings.user, "PGUSER").unwrap_or("postgres".into()));
        config.dbname(or_env(settings.database, "PGDATABASE").unwrap_or("postgres".into()));
        config
            .ssl_mode(if uses_tls { SslMode::Require } else { SslMode::Disable })
            .application_name("terraform");
        if let Some(password) = or_env(settings.password.map(Sensitive::into_exposed), "PGPASSWORD")
        {
            config.password(password);
        }
        let roots = if uses_tls {
            authorities(settings.ca_file.as_deref()).at("ca_file")?
        } else {
            RootCertStore::empty()
        };
        #[allow(deprecated, reason = "this takes ring, which is quicker to start and to build")]
        let tls = ClientConfig::builder().with_root_certificates(roots).with_no_client_auth();
        Ok(Self { config, tls: MakeRustlsConnect::new(tls) })
    }
}

fn authorities(file: Option<&Path>) -> Result<RootCertStore> {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(match file {
        Some(file) => CertificateDer::pem_file_iter(file)?.collect::<Result<_, _>>()?,
        None => rustls_native_certs::load_native_certs().certs,
    });
    if roots.is_empty() {
        Err("there is no certificate authority to trust".into())
    } else {
        Ok(roots)
    }
}

/// Connects to `database`, or else to the provider's own.
pub(crate) async fn connect_to(cx: &Context<Postgres>, database: Option<&str>) -> Result<Client> {
    let Postgres { config, tls } = cx.provider();
    let mut config = config.clone();
    if let Some(database) = database {
        config.dbname(database);
    }
    let (client, connection) = cx
        .until_stopped(config.connect(tls.clone()))
        .await?
        .while_doing("connecting to PostgreSQL")?;
    tokio::spawn(connection);
    // Ctrl-C or a timeout cancels the running statement, so the handler learns how it ended.
    let (cancel, tls) = (client.cancel_token(), tls.clone());
    cx.on_stop(async move { drop(cancel.cancel_query(tls).await) });
    Ok(client)
}

pub(crate) async fn connect(cx: &Context<Postgres>) -> Result<Client> {
    connect_to(cx, None).await
}
