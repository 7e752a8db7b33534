//! Fuzzes a plugin's first line of output.
#![cfg_attr(fuzzing, no_main)]

tfsmith_fuzz::target!(handshake_line);
