//! A file's bytes as git names them, and reading them back from a repository's objects.

use std::io::{self, Read};
use std::str::FromStr;
use std::{fmt, result};

use gix::ObjectId;
pub use gix::hash::Kind as HashKind;
use gix::objs::{FindExt, FindHeader, Kind};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

const BUFFER_BYTES: usize = 64 << 10;

/// What `git hash-object --no-filters` prints.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BlobId(pub(super) ObjectId);

impl BlobId {
    pub fn of(kind: HashKind, bytes: &[u8]) -> io::Result<Self> {
        gix::objs::compute_hash(kind, Kind::Blob, bytes).map(Self).map_err(|cause| io::Error::other(cause.to_string()))
    }

    /// Of `size` bytes that are read piece by piece. `each` sees every piece, and can end the work with an error.
    pub fn of_stream(
        kind: HashKind,
        size: u64,
        mut stream: impl Read,
        mut each: impl FnMut(&[u8]) -> io::Result<()>,
    ) -> io::Result<Self> {
        let mut hasher = gix::hash::hasher(kind);
        hasher.update(&gix::objs::encode::loose_header(Kind::Blob, size));
        let mut buffer = vec![0; BUFFER_BYTES.min(usize::try_from(size).unwrap_or(BUFFER_BYTES).saturating_add(1))];
        loop {
            let length = stream.read(&mut buffer)?;
            let Some(piece) = buffer.get(..length).filter(|piece| !piece.is_empty()) else { break };
            hasher.update(piece);
            each(piece)?;
        }
        hasher.try_finalize().map(Self).map_err(|cause| io::Error::other(cause.to_string()))
    }

    pub fn kind(self) -> HashKind {
        self.0.kind()
    }
}

impl fmt::Display for BlobId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl FromStr for BlobId {
    type Err = ();

    fn from_str(hex: &str) -> result::Result<Self, ()> {
        ObjectId::from_hex(hex.as_bytes()).map(Self).map_err(drop)
    }
}

impl Serialize for BlobId {
    fn serialize<S: Serializer>(&self, serializer: S) -> result::Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.0.as_bytes())
    }
}

impl<'de> Deserialize<'de> for BlobId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> result::Result<Self, D::Error> {
        let id = gix::oid::try_from_bytes(<&[u8]>::deserialize(deserializer)?).map_err(de::Error::custom)?;
        Ok(Self(id.to_owned()))
    }
}

/// A repository's `objects` folder. It needs neither refs nor settings, and so starts no filter.
pub struct Blobs(gix::odb::Handle);

impl Blobs {
    pub fn open(objects: &str, kind: HashKind) -> Option<Self> {
        gix::odb::at(objects, kind).ok().map(Self)
    }

    pub fn size(&self, id: BlobId) -> Option<u64> {
        Some(self.0.try_header(&id.0).ok()??.size)
    }

    /// `None` if it is missing or damaged.
    pub fn read(&self, id: BlobId) -> Option<Vec<u8>> {
        let mut buffer = Vec::new();
        let bytes = self.0.find_blob(&id.0, &mut buffer).ok()?.data;
        (BlobId::of(id.kind(), bytes).ok()? == id).then(|| bytes.to_vec())
    }
}
