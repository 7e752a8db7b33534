mod decimal;
mod precision;

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::str::FromStr;

use triomphe::Arc;

use self::decimal::Decimal;
use self::precision::Identity;
use crate::Error;

/// An exact number of any size, or an infinity. Never NaN.
///
/// A number keeps every digit that it was given, and compares as Terraform compares: text at 512
/// bits of precision, and a fractional `f64` as its shortest decimal.
///
/// ```
/// use tftypes::Number;
///
/// let big: Number = "9007199254740993".parse()?;
/// assert_eq!(big.to_integer::<u64>(), Some(9_007_199_254_740_993));
/// assert_eq!(big.to_integer::<u32>(), None);
/// assert_eq!("0.1".parse::<Number>()?, Number::try_from(0.1)?);
/// # Ok::<(), tftypes::Error>(())
/// ```
#[derive(Clone)]
pub struct Number(Repr);

/// An integer that fits is always `Int`. A `Float` is fractional or infinite.
#[derive(Clone)]
enum Repr {
    Int(i64),
    Float(f64),
    Decimal(Arc<Decimal>),
}

/// The form in which a codec writes a number.
pub(crate) enum Wire<'a> {
    Int(i64),
    Float(f64),
    Text(decimal::Compact<'a>),
}

const I64_LIMIT: f64 = 9_223_372_036_854_775_808.0;

impl Number {
    /// The number as any of Rust's integer types, if it is whole and in range.
    #[inline]
    pub fn to_integer<T: TryFrom<i64> + FromStr>(&self) -> Option<T> {
        match &self.0 {
            Repr::Int(int) => T::try_from(*int).ok(),
            Repr::Float(_) => None,
            Repr::Decimal(decimal) => decimal.to_string().parse().ok(),
        }
    }

    /// The nearest `f64`, which is infinite for a number past its range.
    pub fn to_f64(&self) -> f64 {
        match &self.0 {
            Repr::Int(int) => *int as f64,
            Repr::Float(float) => *float,
            Repr::Decimal(decimal) => decimal.to_float(),
        }
    }

    /// The nearest `f32`, which is infinite for a number past its range.
    pub fn to_f32(&self) -> f32 {
        match &self.0 {
            Repr::Int(int) => *int as f32,
            Repr::Float(float) => *float as f32,
            Repr::Decimal(decimal) => decimal.to_float(),
        }
    }

    /// Whether the number is whole.
    pub fn is_integer(&self) -> bool {
        match &self.0 {
            Repr::Int(_) => true,
            Repr::Float(_) => false,
            Repr::Decimal(decimal) => decimal.is_integer(),
        }
    }

    /// Whether the number is an infinity, which Terraform can compute but not store.
    pub fn is_infinite(&self) -> bool {
        matches!(self.0, Repr::Float(float) if float.is_infinite())
    }

    /// A float from the wire. Terraform takes a whole one at its exact binary value.
    pub(crate) fn from_wire_float(float: f64) -> Result<Self, Error> {
        if float.is_finite() && float.abs() >= I64_LIMIT {
            format!("{float:.0}").parse()
        } else {
            Self::try_from(float)
        }
    }

    #[inline]
    pub(crate) fn from_ascii(text: &[u8]) -> Result<Self, Error> {
        let (negative, digits) = decimal::split_sign(text);
        if (1..=18).contains(&digits.len()) && digits.iter().all(u8::is_ascii_digit) {
            let magnitude = digits.iter().fold(0, |int, digit| int * 10 + i64::from(digit - b'0'));
            return Ok(Self(Repr::Int(if negative { -magnitude } else { magnitude })));
        }
        if matches!(digits, b"Inf" | b"inf") {
            return Ok(Self(Repr::Float(if negative { f64::NEG_INFINITY } else { f64::INFINITY })));
        }
        let decimal = Decimal::parse(text)?;
        Ok(Self(decimal.to_i64().map_or_else(|| Repr::Decimal(Arc::new(decimal)), Repr::Int)))
    }

    #[inline]
    pub(crate) fn wire(&self) -> Wire<'_> {
        match &self.0 {
            Repr::Int(int) => Wire::Int(*int),
            Repr::Float(float) => Wire::Float(*float),
            Repr::Decimal(decimal) => Wire::Text(decimal::Compact(decimal)),
        }
    }

    /// The decimal by which the number compares, or `None` for an infinity.
    fn decimal(&self) -> Option<Cow<'_, Decimal>> {
        match &self.0 {
            Repr::Int(int) => {
                Some(Cow::Owned(Decimal::from_valid(itoa::Buffer::new().format(*int))))
            }
            Repr::Float(float) => {
                float.is_finite().then(|| Cow::Owned(precision::shortest(*float)))
            }
            Repr::Decimal(decimal) => Some(Cow::Borrowed(decimal)),
        }
    }

    fn cmp_as_decimals(&self, other: &Self) -> Ordering {
        match (self.decimal(), other.decimal()) {
            (Some(a), Some(b)) => match a.cmp(&b) {
                order if order.is_eq() || Identity::of(&a) != Identity::of(&b) => order,
                _ => Ordering::Equal,
            },
            (None, Some(_)) => self.to_f64().total_cmp(&0.0),
            (Some(_), None) => 0f64.total_cmp(&other.to_f64()),
            (None, None) => self.to_f64().total_cmp(&other.to_f64()),
        }
    }

    fn hash_as_decimal(&self, state: &mut impl Hasher) {
        let Some(decimal) = self.decimal() else { return };
        let identity = Identity::of(&decimal);
        match identity.to_i64() {
            Some(int) => state.write_i64(int),
            None => identity.hash(state),
        }
    }
}

macro_rules! from_integers {
    (narrow: $($narrow:ty),+; wide: $($wide:ty),+) => {
        $(impl From<$narrow> for Number {
            #[inline]
            fn from(int: $narrow) -> Self {
                Self(Repr::Int(int.into()))
            }
        })+
        $(impl From<$wide> for Number {
            #[inline]
            fn from(int: $wide) -> Self {
                Self(i64::try_from(int).map_or_else(
                    |_| Repr::Decimal(Arc::new(Decimal::from_valid(itoa::Buffer::new().format(int)))),
                    Repr::Int,
                ))
            }
        })+
    };
}

from_integers!(narrow: i8, i16, i32, i64, u8, u16, u32; wide: i128, isize, u64, u128, usize);

/// Fails on NaN. A float past the range of `i64` is its shortest decimal, so `1e23` stays `1e23`.
impl TryFrom<f64> for Number {
    type Error = Error;

    fn try_from(float: f64) -> Result<Self, Error> {
        if float.is_nan() {
            Err(Error::mismatch("a number", "NaN"))
        } else if float.fract() != 0.0 {
            Ok(Self(Repr::Float(float)))
        } else if float.abs() < I64_LIMIT {
            Ok(Self(Repr::Int(float as i64)))
        } else {
            zmij::Buffer::new().format_finite(float).parse()
        }
    }
}

/// Fails on NaN. The number is the float's shortest decimal, so `0.1` stays `0.1`.
impl TryFrom<f32> for Number {
    type Error = Error;

    fn try_from(float: f32) -> Result<Self, Error> {
        if float.is_finite() {
            zmij::Buffer::new().format_finite(float).parse()
        } else {
            Self::try_from(f64::from(float))
        }
    }
}

/// Reads a decimal with an optional sign, fraction and exponent, or `Inf`.
impl FromStr for Number {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::from_ascii(text.as_bytes())
    }
}

impl PartialEq for Number {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Number {}

impl Ord for Number {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        match (&self.0, &other.0) {
            (Repr::Int(a), Repr::Int(b)) => a.cmp(b),
            (Repr::Float(a), Repr::Float(b))
                if a == b || precision::is_regular(*a) && precision::is_regular(*b) =>
            {
                a.total_cmp(b)
            }
            _ => self.cmp_as_decimals(other),
        }
    }
}

impl PartialOrd for Number {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Number {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self.0 {
            Repr::Int(int) => state.write_i64(int),
            _ => self.hash_as_decimal(state),
        }
    }
}

/// Every digit with no exponent, as Terraform prints numbers.
impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.decimal() {
            Some(decimal) => decimal.fmt(f),
            None => f.write_str(if self.to_f64() > 0.0 { "+Inf" } else { "-Inf" }),
        }
    }
}

impl fmt::Debug for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
