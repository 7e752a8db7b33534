//! How much a peer may send, and the reading of protobuf within that.

use bytes::{Buf, Bytes};
use prost::Message;

/// The most bytes in one message, in either direction. Go providers have the same limit.
pub const MAX_MESSAGE_SIZE: usize = 256 << 20;

/// The most tags, lengths, numbers and texts in one message: some two million protobuf fields.
/// A field of two bytes can take a hundred in memory, so the size alone is no bound on that.
pub const MAX_MESSAGE_PARTS: usize = 4_000_000;

/// The most attributes and blocks in a provider's schema, with a block that recurs counted once and
/// each 32 bytes of a type counted as one more. The AWS provider has under 100,000.
pub const MAX_SCHEMA_FIELDS: usize = 2_000_000;

/// The most bytes in a state that is read from or written to a state store.
pub const MAX_STATE_SIZE: usize = 2 << 30;

/// The most bytes in one chunk of a state, as in Terraform.
pub const MAX_CHUNK_SIZE: usize = 128 << 20;

/// The size of a state's chunks unless another is agreed on, as in Terraform.
pub const DEFAULT_CHUNK_SIZE: usize = 8 << 20;

pub(crate) fn decode<M: Message + Default>(encoded: Bytes) -> Result<M, tftypes::Error> {
    decode_within(encoded, MAX_MESSAGE_PARTS)
}

fn decode_within<M: Message + Default>(bytes: Bytes, parts: usize) -> Result<M, tftypes::Error> {
    let mut input = Metered { bytes, parts_left: Some(parts) };
    let decoded = M::decode(&mut input);
    match input.parts_left {
        Some(_) => decoded.map_err(tftypes::Error::new),
        None => Err(tftypes::Error::new(format_args!("it has over {parts} parts"))),
    }
}

/// Input that ends early once too many parts have been read, since prost has no such limit.
struct Metered {
    bytes: Bytes,
    parts_left: Option<usize>,
}

impl Buf for Metered {
    fn remaining(&self) -> usize {
        self.bytes.len()
    }

    fn chunk(&self) -> &[u8] {
        &self.bytes
    }

    fn advance(&mut self, count: usize) {
        self.bytes.advance(count);
        self.parts_left = self.parts_left.and_then(|left| left.checked_sub(1));
        if self.parts_left.is_none() {
            self.bytes.clear();
        }
    }

    fn copy_to_bytes(&mut self, len: usize) -> Bytes {
        self.bytes.split_to(len)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::messages::{PlanResourceChangeResponse, Selector};

    #[test]
    fn a_message_is_refused_wherever_the_parts_run_out() {
        let path = tftypes::Path::root().attribute("rule").index(300);
        let message = PlanResourceChangeResponse {
            requires_replace: vec![(&path).into(); 2],
            planned_private: "private".into(),
            diagnostics: vec![tfschema::Diagnostic::error("summary", "detail").into()],
            ..Default::default()
        };
        assert_eq!(message.requires_replace[0].steps[1].selector, Some(Selector::Index(300)));
        let decode = |parts| decode_within(message.encode_to_vec().into(), parts);
        let enough = (0..100).find(|&parts| decode(parts).is_ok()).unwrap();
        assert_eq!(decode(enough).as_ref(), Ok(&message));
        for parts in 0..enough {
            assert_eq!(decode(parts).unwrap_err().message(), format!("it has over {parts} parts"));
        }
    }
}
