//! The borrowed view allocates nothing.

use tftypes::{Type, Value, msgpack, value};

#[test]
fn the_view_does_not_allocate() {
    let rule =
        Type::object([("cidr", Type::String), ("extra", Type::Dynamic), ("port", Type::Number)]);
    let ty = Type::object([("name", Type::String), ("rule", Type::list(rule))]);
    let rules = Value::list(
        (0..100).map(|port| value!({ cidr: "\u{65e5}\u{672c}", extra: { on: true }, port: port })),
    );
    let bytes = msgpack::encode(&value!({ name: "web", rule: rules }), &ty).unwrap();

    let mut total = 0;
    let allocations = allocation_counter::measure(|| {
        let view = msgpack::View::new(&bytes, &ty);
        let visit = |rule: &msgpack::View<'_>| {
            assert!(rule.get("extra")?.get("on")?.as_bool()?);
            total += rule.get("cidr")?.as_str()?.len()
                + rule.get("port")?.as_number()?.to_integer::<usize>().unwrap();
            Ok(())
        };
        view.get("rule").unwrap().for_each_element(visit).unwrap();
    });
    assert_eq!((total, allocations.count_total), (600 + 4950, 0));
}
