//! The values that are measured, as state of the resources in [`crate::echo`].

use tftypes::{Value, value};

/// A small resource with ten tags.
pub fn item() -> Value {
    let tags = Value::map((0..10).map(|n| (format!("key-{n}"), format!("value-{n}"))));
    value!({ id: "id", name: "first", size: 3, enabled: true, tags: tags })
}

/// An ID and 200 strings.
pub fn wide() -> Value {
    let fields = (0..200).map(|n| (format!("field_{n}"), format!("value-{n}")));
    Value::map(fields.chain([("id".into(), "id".into())]))
}

/// `count` distinct rules, each described as `about` and its number.
pub fn rules(count: usize, about: &str) -> Value {
    let rule = |n: usize| {
        let cidr = format!("10.{}.{}.0/24", n / 256 % 256, n % 256);
        let (port, description) = (1024 + n % 60_000, format!("{about} {n}"));
        value!({ cidr: cidr, port: port, description: description })
    };
    let rules = Value::list((0..count).map(rule));
    value!({ id: "id", name: "first", rule: rules })
}

/// Two branches of three twigs, with `leaves` on each twig.
pub fn tree(leaves: usize) -> Value {
    let level = |name: &str, count: usize, each: &dyn Fn(usize) -> Value| {
        (name.to_owned(), Value::list((0..count).map(each)))
    };
    let leaf = |path: String| value!({ id: path, name: path });
    let twig = |b, t| Value::map([level("leaf", leaves, &|l| leaf(format!("{b}/{t}/{l}")))]);
    let (_, branches) = level("branch", 2, &|b| Value::map([level("twig", 3, &|t| twig(b, t))]));
    value!({ id: "id", name: "first", branch: branches })
}
