//! Data sources, functions, a query and an action.

use tfserver::prelude::*;
use tfserver::{
    Action, DeferReason, Identified, Listed, Listing, Lookup, Maybe, Progress, Value, Variadic,
};

use super::{Lab, echo_resource};

pub(super) fn add(server: Server<Lab>) -> Server<Lab> {
    let server = server.function::<nearest>().function::<join>().function::<describe>();
    server
        .resource::<Number>()
        .identity::<Number>()
        .list::<Number>()
        .lookup::<Number>()
        .data_source::<Endpoint>()
        .action::<Count>()
}

/// What a function sees of two numbers.
#[function]
fn nearest(double: f64, single: f32) -> String {
    format!("{double:?} {single:?}")
}

/// Joins words.
///
/// An empty separator is an error.
#[function]
async fn join(
    /// What goes between them.
    separator: Option<String>,
    words: Variadic<String>,
) -> Result<String> {
    assert!(separator.as_deref() != Some("panic"), "the function was told to panic");
    match separator.as_deref() {
        Some("") => Err(Error::new("it cannot be empty").at("separator")),
        separator => Ok(words.join(separator.unwrap_or(" "))),
    }
}

/// Wraps any value in an object that says what it is.
#[function(rename = "inspect")]
fn describe(anything: Maybe<Value>) -> Value {
    let kind = match &anything {
        Maybe::Known(value) => value.describe(),
        Maybe::Null => "null",
        Maybe::Unknown => "unknown",
    };
    tfserver::value!({ kind: kind, value: anything })
}

/// There is one for every whole number.
#[derive(Model)]
struct Number {
    value: u32,
    #[tf(default = "none")]
    label: String,
    #[tf(block)]
    factor: Vec<Factor>,
}

#[derive(Model)]
struct Factor {
    value: u32,
}

impl Number {
    fn new(value: u32) -> Self {
        let factor = (2..value.min(10))
            .filter(|factor| value.is_multiple_of(*factor))
            .map(|value| Factor { value });
        Self { value, label: format!("number {value}"), factor: factor.collect() }
    }
}

echo_resource!(Number as "lab_number", |_| (););

impl Identified for Number {
    type Identity = Factor;
    const IS_MUTABLE: bool = true;

    fn identity(&self, _: &Lab) -> Result<Factor> {
        Ok(Factor { value: self.value })
    }

    async fn import_identity(identity: Factor, _: &Context<Lab>) -> Result<Self> {
        Ok(Self::new(identity.value))
    }
}

impl Listed for Number {
    type Filter = ();

    async fn list((): (), results: &Listing<'_, Self>, cx: &Context<Lab>) -> Result<()> {
        for value in 0..u32::MAX {
            let sent = results.send(&value.to_string(), &Self::new(value)).await;
            sent.inspect_err(|_| drop(cx.provider().record(&format!("listed up to {value}"))))?;
        }
        Ok(())
    }
}

impl Lookup for Number {
    type Query = Factor;

    async fn lookup(query: Factor, _: &Context<Lab>) -> Result<Self> {
        Ok(Self::new(query.value))
    }
}

#[derive(Model)]
struct Endpoint {
    #[tf(default = "https")]
    scheme: String,
    url: Computed<String>,
}

impl DataSource for Endpoint {
    const NAME: &str = "lab_endpoint";
    type Provider = Lab;

    async fn read(mut self, cx: &Context<Lab>) -> Result<Self> {
        if self.scheme == "later" {
            cx.defer(DeferReason::AbsentPrerequisite)?;
        }
        self.url.set(format!("{}://{}", self.scheme, cx.provider().endpoint));
        Ok(self)
    }
}

/// Counts aloud, and fails past three.
#[derive(Model)]
struct Count {
    to: u32,
}

impl Action for Count {
    const NAME: &str = "lab_count";
    type Provider = Lab;

    async fn invoke(self, progress: &Progress, _: &Context<Lab>) -> Result<()> {
        for number in 1..=self.to.min(3) {
            progress.say(number.to_string()).await;
        }
        if self.to > 3 { Err(Error::new("that is too far").at("to")) } else { Ok(()) }
    }
}
