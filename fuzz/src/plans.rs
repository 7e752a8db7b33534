//! The planner against Terraform's rules, on drawn schemas and changes.

use tfschema::Block;
use tfserver::{Engine, Server};
use tftest::{Action, Config, Test};
use tftypes::{Step, Value};

use crate::draw::Draw;
use crate::provider::{Drawn, Service, block, config, describe};

/// Every plan must be valid, every apply must keep to its plan, and the next plan must be empty.
/// The test that `start` makes checks all three at each step. Gives what the steps did.
pub fn changes_settle(draw: &mut Draw<'_>, start: impl FnOnce(Engine) -> Test) -> Vec<Action> {
    let block = block(draw, 2, true);
    let server = Server::<Drawn>::new()
        .with(|registry| registry.resource("drawn_thing", Service(block.clone())));
    let test = start(server.into_engine());
    let (mut thing, mut last, mut actions) =
        (test.resource("drawn_thing"), Value::Null, Vec::new());
    for _ in 0..4 {
        let next = config(draw, &block, &last);
        let step = if draw.once_in(3) {
            with_an_unknown(draw, &block, &next)
        } else {
            next.clone().into()
        };
        match thing.try_apply(step.clone()) {
            Ok(outcome) => (last, ()) = (next, actions.push(outcome.action)),
            Err(failure) => assert!(
                failure.mentions("Duplicate elements"),
                "{failure}\nfrom {last}\nto {step:?}\n{}",
                describe(&block)
            ),
        }
    }
    actions
}

/// Makes some configured attribute unknown, in every element that has it.
fn with_an_unknown(draw: &mut Draw<'_>, block: &Block, value: &Value) -> Config {
    let mut patterns = Vec::new();
    value.walk(|path, part| {
        let field = block.fields_along(path).last().filter(|(len, _)| *len == path.len());
        if field.is_some_and(|(_, field)| field.nested().is_none()) && !part.is_null() {
            let step = |step: &Step| match step {
                Step::Attribute(name) => format!(".{name}"),
                Step::Index(index) => format!("[{index}]"),
                _ => "[*]".to_owned(),
            };
            patterns.push(path.iter().map(step).collect::<String>());
        }
        true
    });
    let config = Config::from(value.clone());
    if patterns.is_empty() { config } else { config.unknown(&draw.pick(&patterns)[1..]) }
}
