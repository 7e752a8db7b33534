//! Running an author's code, so that nothing it does can hold up the transport or lose a result.

use std::any::Any;
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;
use std::time::Duration;

use futures_util::future::BoxFuture;
use tokio::runtime::{Builder, Runtime};
use tokio::time::sleep;
use tracing::Instrument;

use crate::{Call, Error, Result};

/// How long a handler that was asked to finish may still take.
pub(crate) const GRACE: Duration = Duration::from_secs(5);

/// As much as a main thread has on Unix.
pub(super) const STACK_SIZE: usize = 8 << 20;

/// Its workers drive the I/O, timers and tasks that handlers start. Handlers themselves each get a
/// pooled thread, so one that blocks holds up nothing else. Started on first use.
static HANDLERS: LazyLock<std::io::Result<Runtime>> = LazyLock::new(|| {
    Builder::new_multi_thread()
        .enable_all()
        .thread_name("handler")
        .thread_stack_size(STACK_SIZE)
        .build()
});

/// When the engine may give up on a handler that does not finish once asked to.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Abandon {
    AfterGrace,
    /// Until a create has a checkpoint, its reply is the only record of what it makes.
    OnlyWithCheckpoint,
}

/// The handler is never dropped: if it is given up on, or the caller vanishes, it is left to run.
pub(super) async fn run<T: Send + 'static>(
    call: &Call,
    abandon: Abandon,
    handler: BoxFuture<'static, Result<T>>,
) -> Result<T> {
    let runtime =
        HANDLERS.as_ref().map_err(|error| Error::new(error).context("cannot start threads"))?;
    let handler = handler.in_current_span();
    let finished = call.0.finished.clone().drop_guard();
    let task = runtime.spawn_blocking(move || {
        let _finished = finished;
        catching(|| runtime.handle().block_on(handler))?
    });
    let stop = &call.0.stop;
    let stop_if_dropped = stop.drop_guard_ref();
    let given_up = async {
        match call.0.timeout {
            Some(timeout) if stop.run_until_cancelled(sleep(timeout)).await.is_some() => {
                call.outcome().timed_out = true;
                stop.cancel();
            }
            _ => stop.cancelled().await,
        }
        if abandon == Abandon::OnlyWithCheckpoint {
            call.0.checkpointed.notified().await;
        }
        sleep(GRACE).await;
    };
    let result = tokio::select! {
        biased;
        finished = task => finished.unwrap_or_else(|error| Err(error.into())),
        () = given_up => Err(Error::new(format_args!("{}, and the provider did not finish within {GRACE:?}", call.stop_error()))),
    };
    stop_if_dropped.disarm();
    result
}

/// Turns a panic into an error.
pub(super) fn catching<T>(work: impl FnOnce() -> T) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| panic_error(&*panic))
}

pub(super) fn panic_error(panic: &(dyn Any + Send)) -> Error {
    Error::new(format_args!(
        "the provider panicked, which is a bug in it: {}",
        describe_panic(panic)
    ))
}

thread_local! {
    static PANIC_LOCATION: Cell<Option<String>> = const { Cell::new(None) };
}

pub(crate) fn note_panic_locations() {
    let previous = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        PANIC_LOCATION.set(panic.location().map(ToString::to_string));
        previous(panic);
    }));
}

/// Must be called on the thread that panicked.
pub(crate) fn describe_panic(panic: &(dyn Any + Send)) -> String {
    let text = panic
        .downcast_ref::<&str>()
        .copied()
        .or_else(|| panic.downcast_ref::<String>().map(String::as_str));
    let location = PANIC_LOCATION.take().map(|location| format!(" (at {location})"));
    format!("{}{}", text.unwrap_or("no message"), location.unwrap_or_default())
}
