use std::io;
use std::net::Ipv4Addr;

use tokio::net::TcpListener;

use super::Network;
use crate::socket::{Socket, without_delay};
use crate::{Address, Error};

type Env<'a> = &'a dyn Fn(&str) -> Option<String>;

pub(super) enum Listener {
    /// The folder goes, with the socket, when this is dropped.
    #[cfg(unix)]
    Unix {
        listener: tokio::net::UnixListener,
        _folder: tempfile::TempDir,
    },
    Tcp(TcpListener),
}

impl Listener {
    pub(super) fn bind(network: Network, env: Env<'_>) -> Result<(Self, Address), Error> {
        match network {
            #[cfg(unix)]
            Network::Private => {
                let preferred =
                    env("PLUGIN_UNIX_SOCKET_DIR").map_or_else(std::env::temp_dir, Into::into);
                // A socket's path is limited to about 100 bytes, which temporary folders can exceed.
                Self::bind_unix(&preferred)
                    .or_else(|first| Self::bind_unix("/tmp".as_ref()).map_err(|_| first))
                    .map_err(Error::cannot(format_args!(
                        "make a socket in {}",
                        preferred.display()
                    )))
            }
            _ => Self::bind_tcp(env).map_err(Error::cannot("listen on 127.0.0.1")),
        }
    }

    /// The folder is private from the start, so the socket is never open to others.
    #[cfg(unix)]
    fn bind_unix(parent: &std::path::Path) -> io::Result<(Self, Address)> {
        use std::os::unix::fs::PermissionsExt;

        if parent.to_str().is_none_or(|path| path.contains(['|', '\n'])) {
            return Err(io::Error::other("the handshake line cannot carry this path"));
        }
        let private = std::fs::Permissions::from_mode(0o700);
        let folder =
            tempfile::Builder::new().prefix("plugin").permissions(private).tempdir_in(parent)?;
        let path = folder.path().join("grpc");
        Ok((
            Self::Unix { listener: tokio::net::UnixListener::bind(&path)?, _folder: folder },
            Address::Unix(path),
        ))
    }

    fn bind_tcp(env: Env<'_>) -> io::Result<(Self, Address)> {
        let port = |name| env(name).and_then(|port| port.parse().ok()).unwrap_or(0u16);
        let mut bound = Err(io::Error::other("PLUGIN_MIN_PORT is above PLUGIN_MAX_PORT"));
        for port in port("PLUGIN_MIN_PORT")..=port("PLUGIN_MAX_PORT") {
            bound = std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, port));
            if bound.is_ok() {
                break;
            }
        }
        let listener = bound?;
        listener.set_nonblocking(true)?;
        let address = Address::Tcp(listener.local_addr()?);
        Ok((Self::Tcp(TcpListener::from_std(listener)?), address))
    }

    pub(super) async fn accept(&self) -> io::Result<Box<dyn Socket>> {
        match self {
            #[cfg(unix)]
            Self::Unix { listener, .. } => Ok(Box::new(listener.accept().await?.0)),
            Self::Tcp(listener) => without_delay(listener.accept().await?.0),
        }
    }
}
