//! Fuzzes plans against Terraform's rules.
#![cfg_attr(fuzzing, no_main)]

tfsmith_fuzz::target!(planner);
