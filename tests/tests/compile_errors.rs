//! What an author is told about mistakes in a derive or a function. `TRYBUILD=overwrite` renews
//! the snapshots.

#[test]
fn mistakes_are_reported_on_their_own_tokens() {
    trybuild::TestCases::new().compile_fail("compile_errors/*.rs");
}
