/// Writes a [`Value`](crate::Value) the way HCL would: `[…]` is a tuple and `{…}` an object.
///
/// Use [`Value::convert`](crate::Value::convert) to get the lists, sets and maps that a type asks
/// for. Besides `null` and `unknown`, a leaf is any expression whose type implements
/// [`ToValue`](crate::ToValue); put it in parentheses unless it is a single token.
///
/// ```
/// use tftypes::value;
///
/// let port = 443;
/// let rule = value!({ id: unknown, ports: [80, port, (port + 1)], "max-age": 0.5, note: null });
/// assert_eq!(
///     rule.to_string(),
///     "{ id = (known after apply), max-age = 0.5, note = null, ports = [80, 443, 444] }"
/// );
/// ```
///
/// # Panics
///
/// If a leaf is NaN.
#[macro_export]
macro_rules! value {
    (null) => { $crate::Value::Null };
    (unknown) => { $crate::Value::UNKNOWN };
    ([$($element:tt),* $(,)?]) => {
        $crate::Value::Tuple($crate::List::from(::std::vec![$($crate::value!($element)),*]))
    };
    ({$($name:tt : $field:tt),* $(,)?}) => {
        $crate::Value::Object(<$crate::Object as ::std::iter::FromIterator<(&str, $crate::Value)>>::from_iter(
            [$(($crate::value!(@name $name), $crate::value!($field))),*],
        ))
    };
    (@name $name:ident) => { ::std::stringify!($name) };
    (@name $name:expr) => { $name };
    ($leaf:expr) => { $crate::ToValue::to_value(&$leaf).expect("a literal must be a valid value") };
}
