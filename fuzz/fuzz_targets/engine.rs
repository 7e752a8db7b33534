//! Fuzzes whole calls into the engine.
#![cfg_attr(fuzzing, no_main)]

tfsmith_fuzz::target!(engine);
