#![doc = include_str!("../README.md")]

mod choices;
mod field;
mod function;
mod newtype;
mod options;
mod structure;

use proc_macro::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput, Fields, parse_macro_input};

use crate::options::Errors;

/// Makes a type part of a schema.
///
/// - A struct with named fields is an object: a resource, a nested block or the like.
/// - An enum is a string with fixed choices.
/// - A struct with one unnamed field is that field's type, with its own checks and spellings.
///
/// Doc comments are descriptions. Options go in `#[tf(…)]`:
///
/// | On | Options |
/// |---|---|
/// | a field | `optional`, `required`, `default`, `default = …`, `sensitive`, `stable`, `stable_unless_null`, `replace`, `replace_if_configured`, `replace_if = …`, `validate = …`, `modify = …`, `block`, `min = …`, `max = …`, `object`, `key = …`, `flatten`, `rename = "…"`, `deprecated`, `deprecated = "…"` |
/// | a struct | `validate = …`, `modify = …`, `depth = …`, `deprecated = "…"`, `plain_docs`, `crate = …` |
/// | an enum | `rename_all = "…"`, and on its variants `rename = "…"` and `other` |
/// | a newtype | `validate = …`, `canonical = …` |
#[proc_macro_derive(Model, attributes(tf))]
pub fn derive_model(input: TokenStream) -> TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    let mut errors = Errors::default();
    if let Some(parameter) = input.generics.params.first() {
        errors.add(parameter, "a model cannot be generic: its schema is built once, for one type");
        return errors.or(quote!()).into();
    }
    let items = match &input.data {
        Data::Struct(data) => match &data.fields {
            Fields::Unnamed(fields) => newtype::derive(&input, fields, &mut errors),
            fields => structure::derive(&input, fields, &mut errors),
        },
        Data::Enum(data) => choices::derive(&input, data, &mut errors),
        Data::Union(data) => {
            errors.add(data.union_token, "a union cannot be a model");
            quote!()
        }
    };
    errors.or(quote!(const _: () = { #items };)).into()
}

/// Makes a Rust function a provider function, to be added with `Server::function::<name>()`.
///
/// The first paragraph of its doc comment is the summary, and parameters may have doc comments
/// too. It may be `async`, and may return a `Result`. Options: `rename = "…"`, `deprecated = "…"`.
#[proc_macro_attribute]
pub fn function(options: TokenStream, item: TokenStream) -> TokenStream {
    function::expand(options.into(), parse_macro_input!(item)).into()
}
