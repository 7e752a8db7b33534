//! Fuzzes msgpack under any type.
#![cfg_attr(fuzzing, no_main)]

tfsmith_fuzz::target!(msgpack);
