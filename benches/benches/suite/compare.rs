//! Tracking a row with criterion, and then measuring it in turns with its peers.

use std::time::{Duration, Instant};

use criterion::Criterion;
use tfsmith_benches::report;
use tfsmith_benches::rows::{self, Row, Target, Unit};

/// Does some work a given number of times, and says how long that took.
pub(crate) type Work<'a> = Box<dyn FnMut(u64) -> Duration + 'a>;

/// Something for each peer by name, unless the peer is not installed.
pub(crate) type Peers<T> = Vec<(&'static str, Option<T>)>;

const ROUNDS: usize = 11;
const ROUND: Duration = Duration::from_millis(20);
/// Whoever has taken this long gets no more rounds, so a call of several seconds is made once.
const LIMIT: Duration = Duration::from_secs(3);

pub(crate) const TENFOLD: &str = "ten times the size";

pub(crate) struct Suite {
    criterion: Criterion,
    /// Not while profiling, nor when criterion only checks that each row runs.
    compares: bool,
}

impl Suite {
    /// Runs are short, since there are many rows. Criterion's command line overrides that.
    pub(crate) fn new() -> Self {
        let criterion = Criterion::default()
            .sample_size(10)
            .nresamples(2000)
            .warm_up_time(Duration::from_millis(30))
            .measurement_time(Duration::from_millis(200));
        #[cfg(unix)]
        let criterion = criterion.with_profiler(crate::flame_graph::FlameGraph::default());
        let has = |flag: &str| std::env::args().any(|argument| argument.starts_with(flag));
        let compares = has("--bench") && !has("--profile-time") && !has("--test");
        Self { criterion: criterion.configure_from_args(), compares }
    }

    /// Times `ours` beside its peers, and says whether it did. Nothing is set up unless the command
    /// line selects the row.
    pub(crate) fn time<'a, 'b>(
        &mut self,
        name: &str,
        targets: &[Target],
        ours: impl Fn() -> Work<'a>,
        peers: impl FnOnce() -> Peers<Work<'b>>,
    ) -> bool {
        let mut work = None;
        self.criterion
            .bench_function(name, |bencher| bencher.iter_custom(work.get_or_insert_with(&ours)));
        let Some(work) = work.filter(|_| self.compares) else { return false };
        let mut contenders: Peers<Work<'_>> = peers();
        contenders.insert(0, ("", Some(work)));
        record(name, Unit::Time, targets, in_turns(contenders));
        true
    }

    /// Times work at `size`, and at ten times that.
    pub(crate) fn growth<'a>(
        &mut self,
        name: &str,
        size: usize,
        work: impl Fn(usize) -> Work<'a>,
    ) -> bool {
        self.time(name, &[grows()], || work(size), || vec![(TENFOLD, Some(work(size * 10)))])
    }
}

pub(crate) fn beats(peer: &str, times: f64) -> Target {
    Target::Beats(peer.into(), times)
}

pub(crate) fn grows() -> Target {
    Target::Grows(TENFOLD.into(), 13.0)
}

/// Prints and saves a row. The first figure is ours.
pub(crate) fn record(name: &str, unit: Unit, targets: &[Target], figures: Peers<f64>) {
    let peers = figures[1..].iter().map(|(peer, figure)| ((*peer).to_owned(), *figure)).collect();
    let ours = figures[0].1.expect("our own figure");
    let row = Row { name: name.into(), unit, ours, peers, targets: targets.to_vec() };
    println!("=> {}\n", report::line(&row));
    row.save(&rows::folder(None)).unwrap();
}

/// Work that is timed by the clock.
pub(crate) fn timed<'a, T>(mut work: impl FnMut() -> T + 'a) -> Work<'a> {
    Box::new(move |count| {
        let started = Instant::now();
        (0..count).for_each(|_| drop(std::hint::black_box(work())));
        started.elapsed()
    })
}

pub(crate) fn median(samples: impl IntoIterator<Item = f64>) -> f64 {
    let mut samples = Vec::from_iter(samples);
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

/// Each one's median seconds for one piece of work.
pub(crate) fn in_turns(mut contenders: Peers<Work<'_>>) -> Peers<f64> {
    let mut progress = vec![(1, Duration::ZERO, Vec::new()); contenders.len()];
    for _ in 0..ROUNDS + 2 {
        for ((_, work), (count, spent, samples)) in contenders.iter_mut().zip(&mut progress) {
            let (Some(work), started) = (work.as_mut().filter(|_| *spent < LIMIT), Instant::now())
            else {
                continue;
            };
            samples.push(work(*count).as_secs_f64() / *count as f64);
            *spent += started.elapsed();
            *count = ((ROUND.div_duration_f64(started.elapsed()) * *count as f64) as u64)
                .clamp(1, *count * 1000);
        }
    }
    // The first round warms up, and the second is the first whose count is about right.
    let figure = |samples: Vec<f64>| {
        (!samples.is_empty()).then(|| median(samples[2.min(samples.len() / 2)..].to_vec()))
    };
    contenders
        .iter()
        .zip(progress)
        .map(|((name, _), (.., samples))| (*name, figure(samples)))
        .collect()
}
