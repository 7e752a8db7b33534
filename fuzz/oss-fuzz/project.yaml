# When submitting, fill in the repository's public address and a committer's email address.
homepage: https://example.com/tfsmith
main_repo: https://example.com/tfsmith.git
primary_contact: security@example.com
language: rust
base_os_version: ubuntu-24-04
fuzzing_engines: [libfuzzer]
sanitizers: [address]
