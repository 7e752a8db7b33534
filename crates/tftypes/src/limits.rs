//! How much a decoder takes on, so that a few bytes of input cannot claim gigabytes.

use crate::Error;

/// How many levels of collections, objects and dynamic wrappers a decoder follows.
///
/// The deepest value of the AWS provider has about 30.
pub const MAX_DEPTH: usize = 128;

/// How many elements and attributes a decoded value may have in all, null ones included.
///
/// Each part of a type, and each refined unknown, counts as several, for the memory that it takes.
pub const MAX_VALUES: usize = 10_000_000;

/// The most bytes in a number's text, both as given and as written out with no exponent.
///
/// This also bounds exponents to about ±4,000. One third takes 157 bytes in Terraform.
pub const MAX_NUMBER_LEN: usize = 4096;

/// The depth of the children of a value at `depth`.
#[inline]
pub(crate) fn descend(depth: usize) -> Result<usize, Error> {
    #[cold]
    fn too_deep() -> Error {
        Error::new(format_args!("nested more than {MAX_DEPTH} levels deep"))
    }
    if depth < MAX_DEPTH { Ok(depth + 1) } else { Err(too_deep()) }
}

/// What one decoding has left of [`MAX_VALUES`].
pub(crate) struct Budget(usize);

impl Budget {
    pub(crate) fn new() -> Self {
        Self(MAX_VALUES)
    }

    #[inline]
    pub(crate) fn spend(&mut self, values: usize) -> Result<(), Error> {
        #[cold]
        fn too_many() -> Error {
            Error::new(format_args!("there are over {MAX_VALUES} elements and attributes in all"))
        }
        self.0 = self.0.checked_sub(values).ok_or_else(too_many)?;
        Ok(())
    }
}
