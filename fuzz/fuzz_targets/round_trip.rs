//! Fuzzes drawn values through every codec.
#![cfg_attr(fuzzing, no_main)]

tfsmith_fuzz::target!(round_trip);
