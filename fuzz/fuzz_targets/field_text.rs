//! Fuzzes path patterns, durations, MAC addresses and JSON strings.
#![cfg_attr(fuzzing, no_main)]

tfsmith_fuzz::target!(field_text);
