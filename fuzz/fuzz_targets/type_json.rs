//! Fuzzes types as JSON.
#![cfg_attr(fuzzing, no_main)]

tfsmith_fuzz::target!(type_json);
