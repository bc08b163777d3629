//! `unfinished.bin`: how far the work after a checkpoint has come, so that a long generation or test
//! need not start again. The run gets the same results without it, only later.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use neatris_proto::PROTOCOL;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::sealed;
use crate::files;

const MAGIC: &[u8] = b"neatris unfinished\n";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Unfinished {
    /// Says which generation of which run it is for.
    owner: String,
    /// Each name holds all the settings behind that part which a resume may change.
    parts: BTreeMap<String, Vec<u8>>,
}

impl Unfinished {
    pub fn new(owner: String) -> Self {
        Self { owner, parts: BTreeMap::new() }
    }

    /// Empty unless the file is whole, and is this owner's. Its tasks are laid out as on the wire, so
    /// its format is the protocol's number.
    pub fn read(path: &Path, owner: String) -> Self {
        let bytes = sealed::read(path).unwrap_or_default();
        let whole = sealed::unseal(MAGIC, &bytes).filter(|(format, _)| *format == PROTOCOL);
        let saved = whole.and_then(|(_, contents)| postcard::from_bytes::<Self>(contents).ok());
        saved.filter(|saved| saved.owner == owner).unwrap_or_else(|| Self::new(owner))
    }

    /// With nothing in it, there is no file.
    pub fn write(&self, path: &Path) -> Result<()> {
        if self.parts.is_empty() {
            return files::remove(path);
        }
        files::replace(path, &sealed::seal(MAGIC, PROTOCOL, self)?)
    }

    pub fn get<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        postcard::from_bytes(self.parts.get(name)?).ok()
    }

    pub fn set(&mut self, name: &str, part: &impl Serialize) {
        self.parts.insert(name.into(), postcard::to_vec(part).expect("memory takes any write"));
    }

    pub fn remove(&mut self, name: &str) {
        self.parts.remove(name);
    }
}
