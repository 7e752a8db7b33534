//! Bad input gets an error with a path, what was expected and what was found.

use std::collections::BTreeMap;
use std::ops::Bound;

use tftypes::msgpack::View;
use tftypes::{
    MAX_DEPTH, MAX_NUMBER_LEN, Number, Refinements, ToValue, Type, Value, flatmap, json, msgpack,
    value,
};

fn rules() -> Type {
    Type::object([("rule", Type::list(Type::object([("port", Type::Number)])))])
}

fn msgpack_error(bytes: &[u8], ty: &Type) -> String {
    msgpack::decode(bytes.to_vec(), ty).unwrap_err().to_string()
}

#[test]
fn msgpack_errors_give_the_place_and_the_cause() {
    let error =
        |element: &[u8]| msgpack_error(&[b"\x81\xa4rule\x92\xc0", element].concat(), &rules());
    assert_eq!(error(b"\x81\xa4port\xc3"), "rule[1].port: expected a number, found a bool");
    assert_eq!(
        error(b"\x81\xa4port\xa6secret"),
        "rule[1].port: expected a number, found text that is not one"
    );
    assert_eq!(
        error(b"\x81\xa4port\xcb\x7f\xf8\0\0\0\0\0\0"),
        "rule[1].port: expected a number, found NaN"
    );
    assert_eq!(
        error(b"\x81\xa4port\xcd\x01"),
        "rule[1].port: expected more msgpack, found the end of the input"
    );
    assert_eq!(error(b"\x81\xa4prot\x01"), r#"rule[1]: the type has no attribute "prot""#);
    assert_eq!(error(b"\x80"), r#"rule[1]: attribute "port" is missing"#);
    assert_eq!(error(b"\x90"), "rule[1]: expected an object, found an array");
    assert_eq!(error(b"\xc0\xc0"), "1 bytes follow an object");
    assert_eq!(
        msgpack_error(b"\xa1\xff", &Type::String),
        "expected a string, found bytes that are not UTF-8"
    );
    let pair = Type::object([("a", Type::Bool), ("b", Type::Bool)]);
    assert_eq!(msgpack_error(b"\x82\xa1a\xc3\xa1a\xc3", &pair), r#"attribute "a" is given twice"#);
}

#[test]
fn view_errors_have_a_path_too() {
    let ty = rules();
    let view = View::new(b"\x81\xa4rule\x92\xc0\x81\xa4port\xc3", &ty);
    let port = view.get("rule").unwrap().element(1).unwrap().get("port").unwrap();
    assert_eq!(
        port.as_number().unwrap_err().to_string(),
        "rule[1].port: expected a number, found a bool"
    );
    assert_eq!(
        port.as_str().unwrap_err().to_string(),
        "rule[1].port: expected a string, found a number"
    );
}

#[test]
fn json_errors_give_the_place_and_the_cause() {
    let error = |text: &'static str| json::decode(text, &rules()).unwrap_err().to_string();
    assert_eq!(
        error(r#"{"rule":[{"port":[]}]}"#),
        "rule[0].port: expected a number, found an array"
    );
    assert_eq!(error(r#"{"rules":[]}"#), r#"the type has no attribute "rules""#);
    assert_eq!(
        error("{\"rule\":\n[{\"port\":1,}]}"),
        "rule[0]: invalid JSON: trailing comma at line 2 column 12"
    );
    assert!(error(r#"{"rule":[{"port":NaN}]}"#).starts_with("rule[0].port: invalid JSON"));
}

#[test]
fn what_would_crash_terraform_is_never_written() {
    let error = |value: Value, ty| msgpack::encode(&value, &ty).unwrap_err().to_string();
    assert_eq!(
        error(Value::list([value!("a"), value!(1)]), Type::list(Type::Dynamic)),
        "expected elements of one type, found both string and number"
    );
    assert_eq!(
        error(
            Value::list([value!({ a: "x" }), value!({ a: null })]),
            Type::list(Type::object([("a", Type::Dynamic)]))
        ),
        "expected elements of one type, found both object({ a = string }) and object({ a = any })"
    );
    let crossed = Refinements {
        min: Bound::Included(2.into()),
        max: Bound::Included(1.into()),
        ..Default::default()
    };
    assert_eq!(
        error(crossed.into(), Type::Number),
        "expected a number, found an unknown with bounds that no value meets"
    );
    let prefixed = Refinements { prefix: "a".into(), ..Default::default() };
    assert_eq!(
        error(prefixed.into(), Type::Bool),
        "expected a bool, found an unknown with a string prefix"
    );
    assert_eq!(
        vec![f64::NAN].to_value().unwrap_err().to_string(),
        "[0]: expected a number, found NaN"
    );
    assert_eq!(
        tftypes::serialize(&[f32::NAN]).unwrap_err().to_string(),
        "[0]: expected a number, found NaN"
    );
}

#[test]
fn nesting_is_limited() {
    let is_too_deep = |error: tftypes::Error| error.message() == "nested more than 128 levels deep";
    let wrappers = |depth| [b"\x92\xc4\x09\"dynamic\"".repeat(depth), vec![0xc0]].concat();
    assert_eq!(msgpack::decode(wrappers(MAX_DEPTH), &Type::Dynamic).unwrap(), Value::Null);
    assert!(is_too_deep(msgpack::decode(wrappers(100_000), &Type::Dynamic).unwrap_err()));
    assert!(is_too_deep(Type::from_json(r#"["list","#.repeat(100_000).as_bytes()).unwrap_err()));
    assert!(json::decode_plain("[".repeat(MAX_DEPTH) + &"]".repeat(MAX_DEPTH)).is_ok());
    assert!(is_too_deep(json::decode_plain("[".repeat(100_000)).unwrap_err()));
    assert!(json::decode(r#"{"value":"#.repeat(100_000), &Type::Dynamic).is_err());
}

#[test]
fn number_text_is_limited() {
    assert!("9".repeat(MAX_NUMBER_LEN - 2).parse::<Number>().is_ok());
    for text in [
        "9".repeat(MAX_NUMBER_LEN + 1),
        "1e5000".into(),
        "1e-5000".into(),
        "1e99999999999999999999".into(),
    ] {
        assert_eq!(
            text.parse::<Number>().unwrap_err().message(),
            "the number takes over 4096 characters to write out"
        );
    }
    for text in ["", "-", ".", "1e", "1e+-1", "0x10", "1_000", " 1", "1.2.3", "NaN", "1p3"] {
        assert_eq!(
            text.parse::<Number>().unwrap_err().message(),
            "expected a number, found text that is not one"
        );
    }
    let huge = Value::Number("1e4000".parse().unwrap());
    assert_eq!(msgpack::encode(&huge, &Type::Number).unwrap(), b"\xa61e4000");
}

#[test]
fn declared_lengths_are_not_trusted() {
    let ends_early = "expected more msgpack, found the end of the input";
    assert_eq!(msgpack_error(b"\xdd\xff\xff\xff\xff", &Type::list(Type::Bool)), ends_early);
    assert_eq!(msgpack_error(b"\xdf\xff\xff\xff\xff", &Type::map(Type::Bool)), ends_early);
    assert_eq!(msgpack_error(b"\xdb\xff\xff\xff\xff", &Type::String), ends_early);

    let fixed = Refinements {
        not_null: true,
        min_len: 1 << 30,
        max_len: Some(1 << 30),
        ..Default::default()
    };
    let bytes = msgpack::encode(&fixed.clone().into(), &Type::list(Type::Bool)).unwrap();
    assert_eq!(msgpack::decode(bytes, &Type::list(Type::Bool)).unwrap(), fixed.into());

    let state = BTreeMap::from([("rule.#".to_owned(), "4000000000".to_owned())]);
    let error = flatmap::decode(&state, &rules()).unwrap_err();
    assert_eq!(error.to_string(), "rule: the state is too small to hold 4000000000 elements");

    let wide = Type::list(Type::object((0..2000).map(|n| (n.to_string(), Type::Bool))));
    let error = json::decode(format!("[{}{{}}]", "{},".repeat(2000)), &wide).unwrap_err();
    assert_eq!(error.message(), "too many attributes are missing for input of this size");
    let padded = format!("[{}{{}}{}]", "{},".repeat(5000), " ".repeat(1 << 20));
    let too_many = "there are over 10000000 elements and attributes in all";
    assert_eq!(json::decode(padded, &wide).unwrap_err().message(), too_many);
    let ty = format!(r#"["tuple",[{}"bool"]]"#, r#""bool","#.repeat(tftypes::MAX_VALUES / 4));
    assert_eq!(Type::from_json(ty.as_bytes()).unwrap_err().message(), too_many);
}
