use std::fmt;
use std::str::FromStr;

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};

use crate::{Address, Error};

/// The first line of a plugin's standard output, which tells the host how to reach it.
///
/// ```
/// let line = "1|6|tcp|127.0.0.1:10000|grpc|";
/// let announcement: tfhandshake::Announcement = line.parse()?;
/// assert_eq!((announcement.version, announcement.certificate.is_none()), (6, true));
/// assert_eq!(announcement.to_string(), line);
/// # Ok::<(), tfhandshake::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Announcement {
    /// The version of the application's protocol that the plugin chose.
    pub version: u32,
    /// Where it listens.
    pub address: Address,
    /// Its certificate as DER, unless it serves plaintext.
    pub certificate: Option<Vec<u8>>,
}

impl fmt::Display for Announcement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let certificate =
            BASE64_STANDARD_NO_PAD.encode(self.certificate.as_deref().unwrap_or_default());
        write!(
            f,
            "1|{}|{}|{}|grpc|{certificate}",
            self.version,
            self.address.network(),
            self.address
        )
    }
}

impl FromStr for Announcement {
    type Err = Error;

    fn from_str(line: &str) -> Result<Self, Error> {
        let fault = |what: &str| {
            let start: String = line.trim_end().chars().take(120).collect();
            Error::Handshake(format!("{what}: its first line of output was {start:?}"))
        };
        let fields: Vec<&str> = line.trim_end().split('|').collect();
        let ["1", version, network, address, ref rest @ ..] = fields[..] else {
            return Err(fault("the program is not a plugin"));
        };
        if rest.first() != Some(&"grpc") {
            return Err(fault("the plugin speaks net/rpc, not gRPC"));
        }
        // Old plugins put other short things in the certificate's place.
        let certificate = rest
            .get(1)
            .filter(|text| text.len() > 50)
            .map(|text| BASE64_STANDARD_NO_PAD.decode(text));
        Ok(Self {
            version: version.parse().map_err(|_| fault("the plugin's version is not a number"))?,
            address: Address::new(network, address)?,
            certificate: certificate
                .transpose()
                .map_err(|_| fault("the plugin's certificate is not base64"))?,
        })
    }
}
