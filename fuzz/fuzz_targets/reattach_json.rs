//! Fuzzes `TF_REATTACH_PROVIDERS`.
#![cfg_attr(fuzzing, no_main)]

tfsmith_fuzz::target!(reattach_json);
