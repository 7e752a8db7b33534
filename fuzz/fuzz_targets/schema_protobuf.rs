//! Fuzzes a provider's reply with its schema.
#![cfg_attr(fuzzing, no_main)]

tfsmith_fuzz::target!(schema_protobuf);
