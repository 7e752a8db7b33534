//! Fuzzes flatmap state.
#![cfg_attr(fuzzing, no_main)]

tfsmith_fuzz::target!(flatmap);
