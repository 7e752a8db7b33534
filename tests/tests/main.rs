//! Tests that span crates. Those that need a real program are ignored unless asked for.
#![cfg(unix)]

mod support;

mod aws;
mod client;
mod command_line;
mod compile_errors;
mod cty;
mod drawn_plans;
mod faulty_providers;
mod forwarding;
mod generate;
mod handler_tools;
mod hooks;
mod interruptions;
mod lifecycle;
mod limits;
mod load;
mod local;
mod mirror;
mod models;
mod newcomer;
mod operations;
mod panics;
mod planning;
mod postgres;
mod process;
mod run_time;
mod schema_checks;
mod validators;
