//! Fuzzes state JSON and plain JSON.
#![cfg_attr(fuzzing, no_main)]

tfsmith_fuzz::target!(state_json);
