//! `plan`, `apply`, `destroy` and `import`.

use std::io::{IsTerminal, Write};

use tfhandshake::plugin::Signals;
use tfhost::{Action, Plan, Provider, State};
use tfschema::{Block, Kind};
use tftypes::Value;

use crate::arguments::{Apply, Change, Destroy, Import};
use crate::connect::print_warnings;
use crate::state_file::{Claim, StateFile};
use crate::{Result, input, plan_output, print_json};

async fn current(provider: &Provider, file: &StateFile, refresh: bool) -> Result<Option<State>> {
    let Some(stored) = file.read()? else { return Ok(None) };
    let state = provider.load(&stored).await?;
    Ok(if refresh { provider.refresh(&state).await? } else { Some(state) })
}

async fn make_plan(
    provider: &Provider,
    change: &Change,
    file: &StateFile,
    config: &Value,
) -> Result<Plan> {
    Ok(match current(provider, file, !change.no_refresh).await? {
        Some(prior) if change.replace => provider.plan_replace(&prior, config).await?,
        prior => provider.plan(&change.type_name, prior.as_ref(), config).await?,
    })
}

async fn block<'a>(provider: &'a Provider, type_name: &str) -> Result<&'a Block> {
    Ok(&provider.schema_of(Kind::Resource, type_name).await?.block)
}

pub(crate) async fn plan(change: Change) -> Result {
    let (config, file) = (
        input::config(Some(&change.config))?,
        StateFile::new(change.state.as_deref(), &change.type_name),
    );
    let work = async |provider: &Provider| {
        let (plan, block) = (
            make_plan(provider, &change, &file, &config).await?,
            block(provider, &change.type_name).await?,
        );
        if change.provider.target.json {
            print_json(&plan_output::json(&plan))
        } else {
            Ok(plan_output::write(&mut anstream::stdout(), block, &plan)?)
        }
    };
    change.provider.with(Kind::Resource, &change.type_name, work).await
}

pub(crate) async fn apply(Apply { change, yes }: Apply) -> Result {
    let (config, file) = (
        input::config(Some(&change.config))?,
        StateFile::new(change.state.as_deref(), &change.type_name),
    );
    let work = async |provider: &Provider| {
        let claim = file.claim()?;
        let plan = make_plan(provider, &change, &file, &config).await?;
        carry_out(provider, &plan, &claim, yes, change.provider.target.json).await
    };
    change.provider.with(Kind::Resource, &change.type_name, work).await
}

pub(crate) async fn destroy(
    Destroy { provider: configured, type_name, state, yes }: Destroy,
) -> Result {
    let file = StateFile::new(state.as_deref(), &type_name);
    if !file.path().exists() {
        return Err(format!(
            "{}: there is no such state file (see --state)",
            file.path().display()
        )
        .into());
    }
    let work = async |provider: &Provider| {
        let claim = file.claim()?;
        match current(provider, &file, true).await? {
            Some(state) => {
                carry_out(
                    provider,
                    &provider.plan_destroy(&state).await?,
                    &claim,
                    yes,
                    configured.target.json,
                )
                .await
            }
            None => claim.write(None).and(print_state(
                block(provider, &type_name).await?,
                None,
                configured.target.json,
            )),
        }
    };
    configured.with(Kind::Resource, &type_name, work).await
}

pub(crate) async fn import(
    Import { provider: configured, type_name, id, identity, state }: Import,
) -> Result {
    let (identity, file) =
        (input::config(identity.as_deref())?, StateFile::new(state.as_deref(), &type_name));
    let work = async |provider: &Provider| {
        let claim = file.claim()?;
        if file.read()?.is_some() {
            return Err(format!(
                "{} already records an object: give another --state",
                file.path().display()
            )
            .into());
        }
        let state = match &id {
            Some(id) => provider.import(&type_name, id).await?,
            None => provider.import_identity(&type_name, &identity).await?,
        };
        claim.write(Some(provider.store(&state).await?))?;
        print_state(block(provider, &type_name).await?, Some(&state), configured.target.json)
    };
    configured.with(Kind::Resource, &type_name, work).await
}

async fn carry_out(
    provider: &Provider,
    plan: &Plan,
    claim: &Claim<'_>,
    yes: bool,
    json: bool,
) -> Result {
    let block = block(provider, &plan.type_name).await?;
    // On standard error, which leaves standard output to the result.
    plan_output::write(&mut anstream::stderr(), block, plan)?;
    print_warnings(provider);
    if plan.action != Action::NoOp && !yes {
        confirm()?;
    }

    // From here on, a signal asks the provider to finish, so that what it did is still recorded.
    let mut signals = Signals::catch()?;
    let stop_on_signal = async {
        loop {
            signals.any().await;
            let _ = writeln!(
                std::io::stderr(),
                "Stopping. Waiting for the provider, so that the state is not lost."
            );
            let _ = provider.stop().await;
        }
    };
    let (state, outcome) = tokio::select! {
        applied = provider.apply(plan) => applied.map_or_else(|failed| (failed.state, Err(failed.error)), |state| (state, Ok(()))),
        never = stop_on_signal => never,
    };
    let stored = match &state {
        Some(state) => Some(provider.store(state).await?),
        None => None,
    };
    match (claim.write(stored), outcome) {
        (Err(unsaved), Err(failure)) => Err(format!("{failure}\nError: {unsaved}").into()),
        (saved, outcome) => saved
            .and(outcome.map_err(Into::into))
            .and_then(|()| print_state(block, state.as_ref(), json)),
    }
}

fn confirm() -> Result {
    if input::stdin_is_used() || !std::io::stdin().is_terminal() {
        return Err("there is no terminal to ask on: add --yes to go ahead".into());
    }
    write!(std::io::stderr(), "\nGo ahead? Only \"yes\" does: ")?;
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer)?;
    if answer.trim() == "yes" { Ok(()) } else { Err("cancelled, and nothing was changed".into()) }
}

fn print_state(block: &Block, state: Option<&State>, json: bool) -> Result {
    match state {
        _ if json => print_json(state.map_or(&Value::Null, |state| &state.value)),
        Some(state) => Ok(writeln!(std::io::stdout(), "{}", block.show(&[], &state.value))?),
        None => Ok(writeln!(std::io::stdout(), "The object is gone.")?),
    }
}
