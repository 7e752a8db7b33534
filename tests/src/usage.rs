//! What a process uses, as Linux tells it.

use std::time::Duration;

fn status(process: u32, name: &str) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).unwrap();
    status.split_whitespace().skip_while(|word| *word != name).nth(1).unwrap().parse().unwrap()
}

/// Its resident memory now.
pub fn memory_kib(process: u32) -> u64 {
    status(process, "VmRSS:")
}

/// The most resident memory that it has had.
pub fn peak_memory_kib(process: u32) -> u64 {
    status(process, "VmHWM:")
}

/// How many threads it has.
pub fn threads(process: u32) -> u64 {
    status(process, "Threads:")
}

/// How many files and sockets it has open.
pub fn descriptors(process: u32) -> usize {
    std::fs::read_dir(format!("/proc/{process}/fd")).unwrap().count()
}

/// How long its present threads have run.
pub fn cpu_time(process: u32) -> Duration {
    let of_thread = |thread: std::fs::DirEntry| {
        let times = std::fs::read_to_string(thread.path().join("schedstat")).ok()?;
        times.split(' ').next()?.parse::<u64>().ok()
    };
    let threads = std::fs::read_dir(format!("/proc/{process}/task")).unwrap();
    Duration::from_nanos(threads.flatten().filter_map(of_thread).sum())
}
