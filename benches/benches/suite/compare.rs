//! Tracking a row with criterion, and then timing it in turns with its peers.

use std::time::{Duration, Instant};

use criterion::Criterion;

/// Does some work a given number of times, and says how long that took.
pub type Work<'a> = Box<dyn FnMut(u64) -> Duration + 'a>;

const ROUNDS: usize = 11;
const ROUND: Duration = Duration::from_millis(25);
/// A peer that takes seconds for one call gets fewer rounds.
const LIMIT: Duration = Duration::from_secs(10);

/// Criterion with short runs, since there are many rows. Its command line overrides that.
pub fn criterion() -> Criterion {
    Criterion::default()
        .sample_size(10)
        .nresamples(5000)
        .warm_up_time(Duration::from_millis(100))
        .measurement_time(Duration::from_millis(500))
        .configure_from_args()
}

/// Work that is timed by the clock.
pub fn timed<'a, T>(mut work: impl FnMut() -> T + 'a) -> Work<'a> {
    Box::new(move |count| {
        let started = Instant::now();
        (0..count).for_each(|_| drop(std::hint::black_box(work())));
        started.elapsed()
    })
}

/// Measures `ours`, and prints its median beside that of each peer. Neither is set up unless the
/// command line selects the row.
pub fn row<'a, 'b>(
    criterion: &mut Criterion,
    name: &str,
    ours: impl Fn() -> Work<'a>,
    peers: impl FnOnce() -> Vec<(&'static str, Work<'b>)>,
) {
    let mut work = None;
    criterion.bench_function(name, |bencher| bencher.iter_custom(work.get_or_insert_with(&ours)));
    let Some(work) = work else { return };
    let (names, peers): (Vec<_>, Vec<_>) = peers().into_iter().unzip();
    let mut contenders: Vec<Work<'_>> = peers;
    contenders.insert(0, work);
    let medians = in_turns(contenders);
    let beside = names.iter().zip(&medians[1..]).map(|(peer, median)| {
        format!(" | {peer} {median:.2?} ({:.1}×)", median.div_duration_f64(medians[0]))
    });
    println!("=> {name}: {:.2?}{}\n", medians[0], beside.collect::<String>());
}

fn in_turns(mut contenders: Vec<Work<'_>>) -> Vec<Duration> {
    let mut counts = vec![1; contenders.len()];
    let mut samples = vec![Vec::new(); contenders.len()];
    let started = Instant::now();
    // The first round warms up, and the second is the first whose count is about right.
    for round in (0..ROUNDS + 2).take_while(|&round| round < 3 || started.elapsed() < LIMIT) {
        for ((work, count), samples) in contenders.iter_mut().zip(&mut counts).zip(&mut samples) {
            let each = work(*count).div_f64(*count as f64).max(Duration::from_nanos(1));
            *count = (ROUND.div_duration_f64(each) as u64).clamp(1, *count * 1000);
            samples.extend((round >= 2).then_some(each));
        }
    }
    let median = |mut samples: Vec<Duration>| {
        samples.sort();
        samples[samples.len() / 2]
    };
    samples.into_iter().map(median).collect()
}

/// A peer's program, or a remark that its columns will be missing.
pub fn peer<T, E: std::fmt::Display>(name: &str, found: Result<T, E>) -> Option<T> {
    found.inspect_err(|why| println!("Not comparing with {name}: {why}")).ok()
}
