//! What the tests and benchmarks share: generators, a provider made to be tested, and the real
//! programs that judge us.

pub mod draw;
pub mod elder;
pub mod front;
pub mod lab;
pub mod programs;
