use std::fmt;
use std::str::FromStr;

use tftypes::{Error, FromValue, ToValue, Value};

/// A hardware address of 6, 8 or 20 bytes, written `00:00:5e:00:53:01`, with hyphens, or as
/// `0000.5e00.5301`. Case and separators are no difference.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MacAddress(Vec<u8>);

const EXPECTED: &str = "a MAC address such as 00:00:5e:00:53:01";

impl MacAddress {
    /// The address's bytes.
    pub fn octets(&self) -> &[u8] {
        &self.0
    }
}

impl FromStr for MacAddress {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let read = |(separator, width)| {
            let is_group = |group: &str| {
                group.len() == width && group.bytes().all(|byte| byte.is_ascii_hexdigit())
            };
            let digits = text
                .split(separator)
                .map(|group| is_group(group).then_some(group))
                .collect::<Option<String>>()?;
            (0..digits.len())
                .step_by(2)
                .map(|at| u8::from_str_radix(&digits[at..at + 2], 16).ok())
                .collect()
        };
        let octets: Option<Vec<u8>> = [(':', 2), ('-', 2), ('.', 4)].into_iter().find_map(read);
        let octets = octets.filter(|octets| matches!(octets.len(), 6 | 8 | 20));
        octets.map(Self).ok_or_else(|| Error::mismatch(EXPECTED, "text that is not one"))
    }
}

impl fmt::Display for MacAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(
            &self.0.iter().map(|octet| format!("{octet:02x}")).collect::<Vec<_>>().join(":"),
        )
    }
}

impl FromValue for MacAddress {
    fn from_value(value: &Value) -> Result<Self, Error> {
        value.parse(EXPECTED)
    }
}

impl ToValue for MacAddress {
    fn to_value(&self) -> Result<Value, Error> {
        Ok(self.to_string().into())
    }
}
