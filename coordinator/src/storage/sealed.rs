//! Binary files that show any damage: a magic line, a format, the contents, and a checksum of all that.

use std::path::Path;

use anyhow::Result;
use neatris_shared::random::hash;
use serde::Serialize;

use crate::files;

/// Several times what the largest study that is allowed would save.
const MAX_BYTES: u64 = 4 << 30;

pub(super) fn seal(magic: &[u8], format: u32, contents: &impl Serialize) -> Result<Vec<u8>> {
    let mut bytes = [magic, &format.to_le_bytes()].concat();
    postcard::to_extend(contents, &mut bytes)?;
    bytes.extend(hash(&bytes).to_le_bytes());
    Ok(bytes)
}

/// The format and the contents, or none if the bytes are damaged.
pub(super) fn unseal<'a>(magic: &[u8], bytes: &'a [u8]) -> Option<(u32, &'a [u8])> {
    let (body, checksum) = bytes.split_last_chunk()?;
    let (format, contents) = body.strip_prefix(magic)?.split_first_chunk()?;
    (hash(body).to_le_bytes() == *checksum).then_some((u32::from_le_bytes(*format), contents))
}

pub(super) fn read(path: &Path) -> Result<Vec<u8>> {
    files::read_bytes(path, MAX_BYTES)
}
