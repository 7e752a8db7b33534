//! Serves the provider that the schema JSON file named in `MIRROR_SCHEMA` describes.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    mirror::main()
}
