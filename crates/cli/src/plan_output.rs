//! A plan for people, and for scripts.

use std::io::{self, Write};

use anstyle::AnsiColor;
use tfhost::{Action, Plan};
use tfschema::Block;
use tftypes::{Difference, Path, Step, Value, value};

/// A coloured line for each change, with secrets hidden.
pub(crate) fn write(out: &mut impl Write, block: &Block, plan: &Plan) -> io::Result<()> {
    let fate = match plan.action {
        Action::NoOp => return writeln!(out, "{} needs no change.", plan.type_name),
        Action::Create => "created",
        Action::Update => "updated in place",
        Action::Replace => "deleted, and then created again",
        Action::Delete => "deleted",
    };
    writeln!(out, "{} will be {fate}:", plan.type_name)?;
    let empty = block.empty();
    let [before, after] =
        [plan.before(), &plan.after].map(|side| if side.is_null() { &empty } else { side });
    let mut last_secret = None;
    for Difference { path, before: old, after: new } in before.diff(after) {
        // However much of a secret changes, that is one line, which shows none of its keys.
        let secret =
            block.fields_along(&path).find(|(_, field)| field.is_secret()).map(|(len, _)| len);
        let (path, old, new) = match secret.map(|len| path[..len].iter().cloned().collect::<Path>())
        {
            Some(whole) if last_secret.replace(whole.clone()).as_ref() == Some(&whole) => continue,
            Some(whole) if whole != path => (whole.clone(), before.at(&whole), after.at(&whole)),
            _ => (path, old, new),
        };
        let [old, new] = [old, new].map(|side| {
            side.filter(|value| !value.is_null())
                .map(|value| block.show(&path, value).replace('\n', "\n    "))
        });
        let (sign, colour, text) = match (old, new) {
            (Some(old), Some(new)) => ('~', AnsiColor::Yellow, format!("{old} -> {new}")),
            (Some(old), None) => ('-', AnsiColor::Red, old),
            (None, new) => ('+', AnsiColor::Green, new.unwrap_or_else(|| "null".to_owned())),
        };
        let (style, red) = (colour.on_default(), AnsiColor::Red.on_default());
        let forces = plan
            .replace_paths
            .iter()
            .any(|forcing| path.starts_with(forcing) || forcing.starts_with(&path));
        let note =
            if forces { format!(" {red}# forces replacement{red:#}") } else { String::new() };
        writeln!(
            out,
            "  {style}{sign}{style:#} {} = {text}{note}",
            path.addressable().iter().cloned().collect::<Path>()
        )?;
    }
    Ok(())
}

/// The fields of a `change` in `terraform show -json`.
pub(crate) fn json(plan: &Plan) -> Value {
    let actions: &[&str] = match plan.action {
        Action::NoOp => &["no-op"],
        Action::Create => &["create"],
        Action::Update => &["update"],
        Action::Replace => &["delete", "create"],
        Action::Delete => &["delete"],
    };
    let step = |step: &Step| match step {
        Step::Attribute(name) | Step::Key(name) => Value::from(name.clone()),
        Step::Index(index) | Step::Member(index) => Value::from(*index),
    };
    value!({
        actions: (Value::list(actions.iter().copied())),
        before: (known_part(plan.before())),
        after: (known_part(&plan.after)),
        after_unknown: (unknown_part(&plan.after)),
        replace_paths: (Value::list(plan.replace_paths.iter().map(|path| Value::list(path.iter().map(step))))),
    })
}

/// `value` as plain JSON with each child changed. Named children for which `change` has no answer
/// are left out, and elements become `gap`. Sets are in Terraform's order.
fn rebuilt(value: &Value, gap: &Value, change: fn(&Value) -> Option<Value>) -> Option<Value> {
    let elements = |elements: &[Value]| {
        Value::Tuple(
            elements.iter().map(|element| change(element).unwrap_or_else(|| gap.clone())).collect(),
        )
    };
    match value.concrete() {
        Value::Set(set) => Some(elements(&set.sorted())),
        Value::Map(_) | Value::Object(_) => Some(Value::Object(
            value
                .children()
                .filter_map(|(step, child)| Some((step.name()?.to_owned(), change(child)?)))
                .collect(),
        )),
        other => other.as_slice().map(elements),
    }
}

fn known_part(value: &Value) -> Value {
    rebuilt(value, &Value::Null, |child| (!child.is_unknown()).then(|| known_part(child)))
        .unwrap_or_else(|| value.clone())
}

fn unknown_part(value: &Value) -> Value {
    let child =
        |child: &Value| Some(unknown_part(child)).filter(|part| *part != Value::Bool(false));
    rebuilt(value, &false.into(), child).unwrap_or_else(|| value.is_unknown().into())
}
