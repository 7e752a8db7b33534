//! `tftypes` beside go-cty and Go's tftypes, on the same bytes.

use std::cell::LazyCell;
use std::hint::black_box;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use tfsmith_benches::{programs, workloads};
use tftypes::msgpack::{self, View};
use tftypes::{Bytes, Error, Type, Value, json, value};

use crate::compare::{Suite, Work, beats, timed};
use crate::contenders::installed;

fn rules_type(collection: fn(Type) -> Type) -> Type {
    let rule = [("cidr", Type::String), ("port", Type::Number), ("description", Type::String)];
    let rule = collection(Type::object(rule));
    Type::object([("id", Type::String), ("name", Type::String), ("rule", rule)])
}

fn samples() -> [(&'static str, Value, Type); 6] {
    let item = Type::object([
        ("id", Type::String),
        ("name", Type::String),
        ("size", Type::Number),
        ("enabled", Type::Bool),
        ("tags", Type::map(Type::String)),
    ]);
    let wide = workloads::wide();
    let wide_type =
        Type::object(wide.as_map().unwrap().iter().map(|(name, _)| (name.clone(), Type::String)));
    let (deep, deep_type) = (0..30).fold((value!("leaf"), Type::String), |(inner, ty), depth| {
        let ty = Type::object([("depth", Type::Number), ("inner", Type::list(ty))]);
        (value!({ depth: depth, inner: [inner] }), ty)
    });
    let long = Value::list((0..16).map(|n| format!("{{\"line\": {n}}}\n").repeat(5000)));
    [
        ("small", workloads::item(), item),
        ("wide", wide, wide_type),
        ("deep", deep, deep_type),
        ("long-strings", long, Type::list(Type::String)),
        ("non-ascii", workloads::rules(1000, "règle für 東京 правило"), rules_type(Type::list)),
        ("list-1000", workloads::rules(1000, "rule"), rules_type(Type::list)),
    ]
}

/// Reads every leaf. Inlined, as it would be in code that was written for one type.
#[inline(always)]
fn read(view: &View<'_>, ty: &Type) -> Result<(), Error> {
    match ty {
        Type::String => view.as_str().map(|text| drop(black_box(text))),
        Type::Number => view.as_number().map(|number| drop(black_box(number))),
        Type::Bool => view.as_bool().map(|flag| _ = black_box(flag)),
        _ => read_children(view, ty),
    }
}

fn read_children(view: &View<'_>, ty: &Type) -> Result<(), Error> {
    match ty {
        Type::Object(object) => {
            let mut attributes = object.attributes().iter();
            view.for_each_entry(|_, child| read(child, &attributes.next().unwrap().ty))
        }
        Type::Map(element) => view.for_each_entry(|_, child| read(child, element)),
        _ => view.for_each_element(|child| read(child, ty.element().unwrap())),
    }
}

fn in_go<'a>(go: &'a Path, folder: &'a Path, library: &'a str, operation: &'a str) -> Work<'a> {
    Box::new(move |count| {
        let mut command = Command::new(go);
        let output = command
            .args([library, operation, &count.to_string()])
            .current_dir(folder)
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        Duration::from_nanos(String::from_utf8(output.stdout).unwrap().trim().parse().unwrap())
    })
}

pub(crate) fn rows(suite: &mut Suite) {
    let go = &LazyCell::new(|| installed("Go", programs::build_go("benches/peers/codec")));
    let folder = &tempfile::tempdir().unwrap();
    let peers = |operation: &'static str| {
        let library =
            move |name| (name, go.as_deref().map(|go| in_go(go, folder.path(), name, operation)));
        move || ["go-cty", "tftypes"].map(library).into()
    };
    for (name, value, ty) in &samples() {
        let value = &value.convert(ty).unwrap();
        let packed = &Bytes::from(msgpack::encode(value, ty).unwrap());
        let text = &Bytes::from(json::encode(value, ty).unwrap());
        for (file, bytes) in [("type", &*ty.to_json()), ("msgpack", &**packed), ("json", text)] {
            std::fs::write(folder.path().join(file), bytes).unwrap();
        }
        let value = &msgpack::decode(packed.clone(), ty).unwrap();
        let target = |times| Vec::from_iter((*name == "list-1000").then(|| beats("go-cty", times)));
        let decode = || timed(move || msgpack::decode(packed.clone(), ty).unwrap());
        suite.time(&format!("codec/decode/{name}"), &target(20.0), decode, peers("decode"));
        let view = || timed(move || read(&View::new(packed, ty), ty).unwrap());
        suite.time(&format!("codec/view/{name}"), &target(40.0), view, peers("decode"));
        let encode = || timed(move || msgpack::encode(value, ty).unwrap());
        suite.time(&format!("codec/encode/{name}"), &target(30.0), encode, peers("encode"));
        let from_json = || timed(move || json::decode(text.clone(), ty).unwrap());
        suite.time(&format!("codec/json/{name}"), &target(30.0), from_json, peers("json"));
    }

    let elements = |count| {
        workloads::rules(count, "rule").convert(&rules_type(Type::list)).unwrap()["rule"]
            .as_slice()
            .unwrap()
            .to_vec()
    };
    let build = |count| {
        let elements = elements(count);
        timed(move || Value::set(elements.iter().cloned()))
    };
    suite.growth("growth/values/build-a-set", 10_000, build);
    let equal = |count| {
        let (forwards, backwards) =
            (Value::set(elements(count)), Value::set(elements(count).into_iter().rev()));
        timed(move || assert!(forwards == backwards))
    };
    suite.growth("growth/values/compare-sets", 10_000, equal);
}
