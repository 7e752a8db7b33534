#![doc = include_str!("../README.md")]

mod arguments;
mod connect;
mod dev;
mod docs;
mod files;
mod generate;
mod input;
mod new;
mod origin;
mod package;
mod plan_output;
mod project;
mod query;
mod resource;
mod schema;
mod state_file;

use std::io::Write;
use std::process::ExitCode;

use anstyle::{AnsiColor, Style};
use clap::Parser;

use self::arguments::{Arguments, Command};

type Error = Box<dyn std::error::Error>;
type Result<T = ()> = std::result::Result<T, Error>;

/// Runs the command in this process's arguments.
pub fn main() -> ExitCode {
    let Arguments { command } = Arguments::parse();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    match runtime.map_err(Error::from).and_then(|runtime| runtime.block_on(run(command))) {
        Ok(code) => code,
        // Whoever reads the output has seen enough, as `head` has.
        Err(error)
            if error
                .downcast_ref::<std::io::Error>()
                .is_some_and(|io| io.kind() == std::io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            let text = error.to_string();
            report(
                AnsiColor::Red,
                &if text.starts_with("Error: ") { text } else { format!("Error: {text}") },
            );
            ExitCode::FAILURE
        }
    }
}

async fn run(command: Command) -> Result<ExitCode> {
    let done = match command {
        Command::New(arguments) => new::run(arguments),
        Command::Dev(arguments) => return dev::run(arguments),
        Command::Docs(arguments) => docs::run(arguments).await,
        Command::Package(arguments) => package::run(arguments),
        Command::Schema(arguments) => schema::run(arguments).await,
        Command::Plan(arguments) => resource::plan(arguments).await,
        Command::Apply(arguments) => resource::apply(arguments).await,
        Command::Destroy(arguments) => resource::destroy(arguments).await,
        Command::Import(arguments) => resource::import(arguments).await,
        Command::Data(arguments) => query::data(arguments).await,
        Command::Call(arguments) => query::call(arguments).await,
        Command::Generate(arguments) => generate::run(arguments).await,
    };
    done.map(|()| ExitCode::SUCCESS)
}

/// Prints errors or warnings, with their headings in `colour`.
fn report(colour: AnsiColor, text: &str) {
    for line in printable(text).lines() {
        let style = if line.starts_with(' ') { Style::new() } else { colour.on_default().bold() };
        let _ = writeln!(anstream::stderr(), "{style}{line}{style:#}");
    }
}

/// A provider's text, without the control characters that could command the terminal.
fn printable(text: &str) -> String {
    text.chars()
        .map(|c| if c.is_control() && !matches!(c, '\n' | '\t') { '\u{fffd}' } else { c })
        .collect()
}

fn print_json(value: &tftypes::Value) -> Result {
    let mut json = tftypes::json::encode_plain(value)?;
    json.push(b'\n');
    Ok(std::io::stdout().write_all(&json)?)
}
