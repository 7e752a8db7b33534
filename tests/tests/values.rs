//! Seeded properties of values and their codecs.

use std::hash::{BuildHasher, RandomState};

use tfsmith_tests::draw::for_seeds;
use tftypes::msgpack::View;
use tftypes::{Step, Type, Value, json, msgpack};

const SEEDS: std::ops::Range<u64> = 0..3_000;

#[test]
fn types_and_values_survive_their_codecs() {
    for_seeds(SEEDS, |draw| {
        draw.unknowns = draw.once_in(2);
        let ty = draw.ty(3, true);
        let value = draw.value(&ty);
        assert_eq!(Type::from_json(&ty.to_json()).unwrap(), ty);
        assert_eq!(msgpack::decode(msgpack::encode(&value, &ty).unwrap(), &ty).unwrap(), value);
        if !draw.unknowns {
            assert_eq!(json::decode(json::encode(&value, &ty).unwrap(), &ty).unwrap(), value);
            assert_eq!(value.convert(&ty).unwrap(), value);
        }
    });
}

#[test]
fn plain_json_and_serde_lose_only_the_type() {
    for_seeds(SEEDS, |draw| {
        draw.unknowns = false;
        let ty = draw.ty(3, false);
        let value = draw.value(&ty);
        let plain = json::decode_plain(json::encode_plain(&value).unwrap()).unwrap();
        assert_eq!(plain.convert(&ty).unwrap(), value);
        match tftypes::serialize(&value) {
            Ok(through_serde) => {
                assert_eq!(through_serde, plain);
                assert_eq!(tftypes::deserialize::<Value>(&value).unwrap(), plain);
            }
            Err(error) => assert!(error.message().contains("no machine number"), "{error}"),
        }
    });
}

#[test]
fn equal_values_hash_alike_and_have_no_diff() {
    let (hasher, mut equal) = (RandomState::new(), 0);
    for_seeds(SEEDS, |draw| {
        let ty = draw.ty(3, true);
        let a = draw.value(&ty);
        let b = draw.respelled(&a);
        assert_eq!(a == b, b == a);
        assert_eq!(a == b, a.diff(&b).is_empty());
        if a.eq_unrefined(&b) {
            assert_eq!(hasher.hash_one(&a), hasher.hash_one(&b), "{a:?}\n{b:?}");
            equal += 1;
        }
    });
    assert!(equal > 1000);
}

#[test]
fn numbers_are_totally_ordered() {
    for_seeds(SEEDS, |draw| {
        let a = draw.number();
        let b = draw.respelled(&a.clone().into()).to().unwrap();
        let mut numbers = [a, b, draw.number()];
        numbers.sort();
        let [low, middle, high] = &numbers;
        assert!(low <= middle && middle <= high && low <= high);
        assert!(low == high || low.to_f64() <= high.to_f64());
    });
}

fn assert_view_shows(view: &View<'_>, value: &Value) {
    assert_eq!((view.is_null(), view.is_unknown()), (value.is_null(), value.is_unknown()));
    assert_eq!(
        view.as_str().ok().as_deref().filter(|_| value.as_number().is_none()),
        value.as_str()
    );
    assert_eq!(view.as_bool().ok(), value.as_bool());
    if let Some(number) = value.as_number() {
        assert_eq!(view.as_number().unwrap(), *number);
    }
    let mut children = value.children();
    let mut visit = |name: Option<&str>, child: &View<'_>| {
        let (step, expected) = children.next().unwrap();
        assert_eq!(step.name(), name);
        assert_view_shows(child, expected);
        let by_step = match step {
            Step::Attribute(name) | Step::Key(name) => view.get(&name),
            Step::Index(index) | Step::Member(index) => view.element(index),
        };
        assert_eq!(by_step.unwrap().is_null(), expected.is_null());
        Ok(())
    };
    let is_array = view.for_each_element(|child| visit(None, child)).is_ok();
    assert_eq!(is_array, value.as_slice().is_some());
    let _ = view.for_each_entry(|name, child| visit(Some(name), child));
    assert!(children.next().is_none());
}

#[test]
fn the_view_shows_what_the_decoder_builds() {
    for_seeds(SEEDS, |draw| {
        let ty = draw.ty(3, true);
        let value = draw.value(&ty);
        let bytes = msgpack::encode(&value, &ty).unwrap();
        let view = View::new(&bytes, &ty);
        assert_view_shows(&view, &value);
        assert_eq!(view.to_value().unwrap(), value);
    });
}

#[test]
fn damaged_input_is_refused_or_read_as_something_writable() {
    for_seeds(0..10_000, |draw| {
        let is_json = draw.once_in(2);
        draw.unknowns = !is_json;
        let ty = draw.ty(3, true);
        let value = draw.value(&ty);
        let mut bytes =
            if is_json { json::encode(&value, &ty) } else { msgpack::encode(&value, &ty) }.unwrap();
        let at = draw.below(bytes.len());
        match draw.below(3) {
            0 => bytes.truncate(at),
            1 => bytes[at] = draw.below(256) as u8,
            _ => bytes.insert(at, draw.below(256) as u8),
        }
        let _ = View::new(&bytes, &ty).for_each_entry(|_, child| child.as_str().map(drop));
        if let Ok(read) =
            if is_json { json::decode(bytes, &ty) } else { msgpack::decode(bytes, &ty) }
        {
            assert_eq!(msgpack::decode(msgpack::encode(&read, &ty).unwrap(), &ty).unwrap(), read);
        }
    });
}
