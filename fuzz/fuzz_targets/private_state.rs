//! Fuzzes private state.
#![cfg_attr(fuzzing, no_main)]

tfsmith_fuzz::target!(private_state);
