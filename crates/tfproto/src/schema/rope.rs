//! Protobuf in which a message that recurs is held once, until the whole is written out.

use std::rc::Rc;

use bytes::BufMut;
use prost::Message;

#[derive(Default)]
pub(crate) struct Rope {
    bytes: Vec<u8>,
    /// Messages that belong at these offsets in `bytes`.
    shared: Vec<(usize, Rc<Rope>)>,
    shared_len: usize,
}

const LENGTH_DELIMITED: u8 = 2;

impl Rope {
    pub(super) fn of(message: &impl Message) -> Self {
        Self { bytes: message.encode_to_vec(), ..Self::default() }
    }

    pub(crate) fn len(&self) -> usize {
        self.bytes.len().saturating_add(self.shared_len)
    }

    /// Adds the fields of `message` to this one's.
    pub(super) fn merge(&mut self, message: &impl Message) {
        message.encode(&mut self.bytes).expect("a vector grows");
    }

    /// Starts the field `tag`, whose `len` bytes must be added next.
    pub(super) fn open(&mut self, tag: u8, len: usize) {
        debug_assert!(tag < 16, "a larger tag takes two bytes");
        self.bytes.push(tag << 3 | LENGTH_DELIMITED);
        prost::encode_length_delimiter(len, &mut self.bytes).expect("a vector grows");
    }

    pub(super) fn nest(&mut self, tag: u8, inner: Self) {
        self.open(tag, inner.len());
        let start = self.bytes.len();
        self.bytes.extend_from_slice(&inner.bytes);
        self.shared.extend(inner.shared.into_iter().map(|(at, shared)| (start + at, shared)));
        self.shared_len = self.shared_len.saturating_add(inner.shared_len);
    }

    pub(super) fn share(&mut self, tag: u8, inner: Rc<Self>) {
        self.open(tag, inner.len());
        self.shared_len = self.shared_len.saturating_add(inner.len());
        self.shared.push((self.bytes.len(), inner));
    }

    pub(crate) fn write(&self, out: &mut impl BufMut) {
        let mut written = 0;
        for (at, shared) in &self.shared {
            out.put_slice(&self.bytes[written..*at]);
            shared.write(out);
            written = *at;
        }
        out.put_slice(&self.bytes[written..]);
    }
}
