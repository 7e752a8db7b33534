//! Fuzzes the output of `terraform providers schema -json`.
#![cfg_attr(fuzzing, no_main)]

tfsmith_fuzz::target!(schema_json);
