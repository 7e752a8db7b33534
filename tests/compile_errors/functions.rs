use tfserver::{ProviderFunction, Variadic, function};

#[function(renam = "other")]
fn misspelt() -> bool {
    true
}

#[function]
fn generic<T>(value: T) -> T {
    value
}

#[function]
fn pattern((first, _): (u8, u8)) -> u8 {
    first
}

#[function]
fn variadic_first(words: Variadic<String>, separator: String) -> String {
    words.join(&separator)
}

#[function]
fn silent(_word: String) {}

fn add<F: ProviderFunction>() {}

// A mistake is reported once, and not again where the function is used.
fn main() {
    add::<misspelt>();
    add::<generic>();
    add::<pattern>();
    add::<variadic_first>();
    add::<silent>();
}
