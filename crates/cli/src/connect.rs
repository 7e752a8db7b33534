//! Reaching the provider, and letting go of it whatever happens.

use std::io::Write;
use std::process::Command;

use anstyle::AnsiColor;
use tfhost::{Launch, Provider, Reattach};

use crate::arguments::{Configured, Target};
use crate::{Result, input, printable, report};

impl Target {
    /// Runs `work`, prints the provider's warnings, and lets the provider finish.
    pub(crate) async fn with(&self, work: impl AsyncFnOnce(&Provider) -> Result) -> Result {
        let provider = if self.reattach { self.attach().await? } else { self.launch().await? };
        let result = work(&provider).await;
        print_warnings(&provider);
        provider.close().await;
        result
    }

    async fn launch(&self) -> Result<Provider> {
        // A bare name means the file here if there is one, and only otherwise one on the PATH.
        let path = if self.binary.exists() {
            std::path::absolute(&self.binary)?
        } else {
            self.binary.clone()
        };
        let mut command = Command::new(path);
        // Our own providers log only at the level that they are given.
        if self.log
            && ["TF_LOG", "TF_LOG_PROVIDER"].iter().all(|name| std::env::var_os(name).is_none())
        {
            command.env("TF_LOG_PROVIDER", "trace");
        }
        let launch = Launch::new(command);
        let log = |line: &str| drop(writeln!(std::io::stderr(), "{}", printable(line)));
        Ok(if self.log { launch.on_log(log) } else { launch }.start().await?)
    }

    async fn attach(&self) -> Result<Provider> {
        let setting = std::env::var("TF_REATTACH_PROVIDERS")
            .map_err(|_| "--reattach needs TF_REATTACH_PROVIDERS to be set")?;
        let (providers, name) = (Reattach::parse(&setting)?, self.binary.to_string_lossy());
        match providers.iter().find(|(source, _)| tfschema::names_source(&name, source)) {
            Some((_, provider)) => Ok(provider.connect().await?),
            None => {
                Err(format!("TF_REATTACH_PROVIDERS has {:?}, and no {name:?}", providers.keys())
                    .into())
            }
        }
    }
}

impl Configured {
    /// Makes sure of the type before configuring, which may be slow or need credentials.
    pub(crate) async fn with(
        &self,
        kind: tfschema::Kind,
        type_name: &str,
        work: impl AsyncFnOnce(&Provider) -> Result,
    ) -> Result {
        let config = input::config(self.provider_config.as_deref())?;
        let configure_and_work = async |provider: &Provider| {
            provider.schema_of(kind, type_name).await?;
            provider.configure(&config).await.map_err(|error| {
                format!("cannot configure the provider (see --provider-config)\n{error}")
            })?;
            work(provider).await
        };
        self.target.with(configure_and_work).await
    }
}

pub(crate) fn print_warnings(provider: &Provider) {
    report(AnsiColor::Yellow, &provider.take_warnings().to_string());
}
