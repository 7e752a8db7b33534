//! Fuzzes the text of numbers.
#![cfg_attr(fuzzing, no_main)]

tfsmith_fuzz::target!(number);
