//! Particular values, each with its right result.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tftypes::{Bytes, Number, Path, Pattern, Type, Value, flatmap, json, msgpack, value};

fn number(text: &str) -> Number {
    text.parse().unwrap()
}

fn float(float: f64) -> Number {
    Number::try_from(float).unwrap()
}

#[test]
fn numbers_compare_as_in_terraform() {
    let third = number(&format!("0.{}5", "3".repeat(154)));
    assert_eq!(number("0.1"), float(0.1));
    assert_ne!(number("0.1"), float(0.1f32.into()));
    assert_ne!(third, float(1.0 / 3.0));
    assert_eq!(number("1"), float(1.0));
    assert_eq!(number("0"), float(-0.0));
    assert_ne!(number("1.00000095367431640625"), float(1.0 + 0.5f64.powi(20)));
    assert_eq!(number(&format!("1.{}1", "0".repeat(200))), number("1"));
    assert_ne!(number(&format!("1.{}1", "0".repeat(150))), number("1"));

    let wire_float = [[0xcb].as_slice(), &1e23f64.to_be_bytes()].concat();
    assert_eq!(
        msgpack::decode(wire_float, &Type::Number).unwrap().to_string(),
        "99999999999999991611392"
    );
    assert_eq!(float(1e23), number("1e23"));
}

#[test]
fn narrowing_is_checked() {
    let read = |text| Value::Number(number(text));
    assert_eq!(read("18446744073709551615").to::<u64>(), Ok(u64::MAX));
    assert_eq!(read("1e30").to::<i128>(), Ok(10i128.pow(30)));
    assert_eq!(
        read("1.5").to::<u16>().unwrap_err().message(),
        "expected a whole number from 0 to 65535, found a fraction"
    );
    assert!(
        read("-1").to::<u64>().is_err()
            && read("1e39").to::<f32>().is_err()
            && read("1e400").to::<f64>().is_err()
    );
    assert_eq!(read("340282346638528859811704183484516925440").to::<f32>(), Ok(f32::MAX));
    assert_eq!(value!(0.1f32).to_string(), "0.1");
}

#[test]
fn strings_and_keys_are_normalised() {
    let map = msgpack::decode(b"\x81\xa3e\xcc\x81\xa3e\xcc\x81".to_vec(), &Type::map(Type::String))
        .unwrap();
    assert_eq!(map.to_string(), "{ \"\u{e9}\" = \"\u{e9}\" }");
    assert_eq!(map["e\u{301}"], value!("e\u{301}"));
    assert_eq!(Value::set(["\u{e9}", "e\u{301}"]).len(), Some(1));
}

#[test]
fn long_strings_share_the_input() {
    let text = value!(("x".repeat(1000)));
    let [packed, state] = [msgpack::encode, json::encode]
        .map(|encode| Bytes::from(encode(&text, &Type::String).unwrap()));
    let decoded = [
        msgpack::decode(packed.clone(), &Type::String),
        json::decode(state.clone(), &Type::String),
    ];
    for (input, value) in [packed, state].iter().zip(decoded) {
        assert!(input.as_ptr_range().contains(&value.unwrap().as_str().unwrap().as_ptr()));
    }
}

#[test]
fn attributes_may_come_in_any_order_and_have_any_length() {
    let long = "n".repeat(40);
    let ty = Type::object([("a", Type::Number), ("b", Type::Number), (&long, Type::Number)]);
    let bytes = [b"\x83\xa1a\x01\xd9\x28", long.as_bytes(), b"\x03\xa1b\x02"].concat();
    let value = msgpack::decode(bytes, &ty).unwrap();
    assert_eq!(value, value!({ a: 1, b: 2, (long.as_str()): 3 }));
    assert_eq!(msgpack::decode(msgpack::encode(&value, &ty).unwrap(), &ty).unwrap(), value);
}

#[test]
fn stored_state_is_read_as_terraform_reads_it() {
    let ty = Type::object([
        ("b", Type::Bool),
        ("n", Type::Number),
        ("new", Type::Bool),
        ("s", Type::String),
    ]);
    let state = r#"{ "s": 1.50, "n": "12", "b": "true", "dropped": [{}] }"#;
    assert_eq!(
        json::decode_lenient(state, &ty).unwrap(),
        value!({ b: true, n: 12, new: null, s: "1.50" })
    );
    let optional = br#"["object",{"a":"bool","b":"string"},["b"]]"#;
    let ty = Type::from_json(optional).unwrap();
    assert_eq!(ty.to_json(), optional);
    assert_eq!(value!({ a: true }).convert(&ty).unwrap(), value!({ a: true, b: null }));
}

#[test]
fn flatmap_state_is_read() {
    let rule = Type::object([("port", Type::Number), ("to", Type::list(Type::String))]);
    let ty = Type::object([
        ("absent", Type::list(Type::String)),
        ("blank", Type::set(rule.clone())),
        ("id", Type::String),
        ("on", Type::Bool),
        ("rule", Type::set(rule)),
        ("tags", Type::map(Type::String)),
    ]);
    let entries = "id=74D93920-ED26-11E3-AC10-0800200C9A66 on=1 blank.#=1 tags.%=1 tags.a.b=c dropped=x \
        rule.#=2 rule.17.port=80 rule.17.to.#=1 rule.17.to.0=lb rule.170.port=443 rule.170.to.#=0";
    let entry = |text: &str| text.split_once('=').map(|(key, value)| (key.into(), value.into()));
    let expected = value!({
        absent: null, blank: [{ port: null, to: null }], id: unknown, on: true, tags: { "a.b": "c" },
        rule: [{ port: 80, to: ["lb"] }, { port: 443, to: [] }],
    });
    let state: BTreeMap<String, String> = entries.split(' ').filter_map(entry).collect();
    assert_eq!(flatmap::decode(&state, &ty).unwrap(), expected.convert(&ty).unwrap());
}

#[test]
fn dynamic_elements_in_flatmap_state_take_one_type() {
    let any = Type::list(Type::Dynamic);
    let ty = Type::object([("flat", any.clone()), ("nested", Type::list(any))]);
    let flat = [("flat.#", "2"), ("flat.1", "b")];
    let nested = [("nested.#", "2"), ("nested.0.#", "1"), ("nested.0.0", "b"), ("nested.1.#", "1")];
    let state = flat.iter().chain(&nested).map(|&(key, text)| (key.into(), text.into())).collect();
    let read = flatmap::decode(&state, &ty).unwrap();
    let null_string = Value::dynamic(&Type::String, Value::Null).unwrap();
    assert_eq!([&read["flat"][0], &read["nested"][1][0]], [&null_string; 2]);
    assert_eq!(msgpack::decode(msgpack::encode(&read, &ty).unwrap(), &ty).unwrap(), read);
}

#[test]
fn serde_types_go_both_ways() {
    #[derive(Serialize, Deserialize, PartialEq, Debug)]
    enum Target {
        Any,
        Host(String),
        Range { from: u128, weight: Option<f64> },
    }
    let targets = BTreeMap::from([
        (1u16, Target::Any),
        (2, Target::Host("db".into())),
        (3, Target::Range { from: u128::MAX, weight: Some(0.1) }),
    ]);
    let value = tftypes::serialize(&targets).unwrap();
    assert_eq!(
        value,
        value!({ "1": "Any", "2": { Host: "db" }, "3": { Range: { from: (u128::MAX), weight: 0.1 } } })
    );
    assert_eq!(tftypes::deserialize::<BTreeMap<u16, Target>>(&value).unwrap(), targets);
    let error = tftypes::deserialize::<Vec<Target>>(&value!(["secret"])).unwrap_err();
    assert_eq!(
        error.to_string(),
        r#"[0]: expected one of ["Any", "Host", "Range"], found another value"#
    );
}

#[test]
fn a_diff_lists_the_innermost_changes() {
    let before = value!({ name: "a", ports: [1, 2], tags: (Value::set(["x", "y"])) });
    let after = value!({ name: "b", ports: [1], tags: (Value::set(["z", "x"])) });
    let changes: Vec<_> = before.diff(&after).iter().map(ToString::to_string).collect();
    assert_eq!(
        changes,
        [
            r#"name: "a" -> "b""#,
            "ports[1]: removed 2",
            r#"tags[#1]: removed "y""#,
            r#"tags[#0]: added "z""#
        ]
    );
}

#[test]
fn patterns_match_paths_and_stop_at_unknowns() {
    let pattern: Pattern = r#"rule[*].tags["a.b"]"#.parse().unwrap();
    assert_eq!(pattern.to_string(), r#"rule[*].tags["a.b"]"#);
    assert!(pattern.matches(&Path::from("rule").index(3).attribute("tags").key("a.b")));
    assert!(!pattern.matches(&Path::from("rule").attribute("x").attribute("tags").key("a.b")));
    let value = value!({ rule: [unknown, { tags: null }] });
    assert_eq!(pattern.select(&value), [(Path::from("rule").index(0), &Value::UNKNOWN)]);
    assert!("rule[".parse::<Pattern>().is_err());
}

#[test]
fn display_reads_like_hcl_and_keeps_text_as_text() {
    let value = value!({ "a b": "${x}\n\u{1b}", list: [1, []] });
    assert_eq!(
        format!("{value:#}"),
        "{\n  \"a b\" = \"$${x}\\n\\u001b\"\n  list = [\n    1,\n    [],\n  ]\n}"
    );
}

#[test]
fn durations_are_spelt_as_in_go() {
    let read = |text: &str| {
        value!(text).to::<std::time::Duration>().map(|duration| value!(duration).to_string())
    };
    for (given, written) in [
        ("0", "0s"),
        ("90s", "1m30s"),
        ("1.5h30m", "2h"),
        (".5s", "500ms"),
        ("1\u{b5}s2ns", "1us2ns"),
    ] {
        assert_eq!(read(given).unwrap(), format!("{written:?}"));
    }
    for bad in ["", "5", "m", "-1s", "1d", "1 s", "1.2.3s", ".s", "99999999999999999999999h"] {
        assert!(read(bad).is_err(), "{bad}");
    }
}
