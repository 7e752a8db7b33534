//! Every benchmark. Linux only, since CPU time and memory come from `/proc`.

mod aws;
mod codec;
mod compare;
mod contenders;
#[cfg(unix)]
mod flame_graph;
mod layers;
mod process;
mod terraform;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    let suite = &mut compare::Suite::new();
    for rows in [codec::rows, layers::rows, process::rows, aws::rows, terraform::rows] {
        rows(suite);
    }
}
