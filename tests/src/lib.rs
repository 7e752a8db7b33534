//! What the tests and benchmarks share: generators, and the real programs that judge us.

pub mod draw;
pub mod programs;
