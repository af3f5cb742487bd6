//! The cache folder. A missing, damaged or read-only cache only costs time, so nothing here fails.

use std::hash::Hash;
use std::path::PathBuf;
use std::{env, fs};

use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use crate::files::write_atomically;

#[derive(Clone, Debug)]
pub struct Cache {
    folder: PathBuf,
}

/// An entry's file name.
#[derive(Clone, Debug)]
pub struct Key(String);

impl Key {
    pub fn of(kind: &str, identity: impl Hash) -> Self {
        let mut hasher = Xxh3::new();
        (env!("CARGO_PKG_VERSION"), identity).hash(&mut hasher);
        Self(format!("{:032x}.{kind}", hasher.digest128()))
    }

    pub fn name(&self) -> &str {
        &self.0
    }
}

impl Cache {
    /// The cache that `HDPP_CACHE` names, or the user's default one.
    pub fn from_environment() -> Option<Self> {
        let folder = match env::var_os("HDPP_CACHE").filter(|value| !value.is_empty()) {
            Some(value) if value == "off" => return None,
            Some(value) => value.into(),
            None => dirs::cache_dir()?.join("hdpp"),
        };
        Some(Self { folder })
    }

    pub fn read(&self, key: &Key) -> Option<Vec<u8>> {
        let mut bytes = fs::read(self.folder.join(&key.0)).ok()?;
        let (body, checksum) = bytes.split_last_chunk()?;
        let length = (xxh3_64(body) == u64::from_le_bytes(*checksum)).then_some(body.len())?;
        bytes.truncate(length);
        Some(bytes)
    }

    pub fn write(&self, key: &Key, bytes: &[u8]) {
        _ = fs::create_dir_all(&self.folder);
        _ = write_atomically(&self.folder.join(&key.0), |file| {
            file.write_all(bytes)?;
            file.write_all(&xxh3_64(bytes).to_le_bytes())
        });
    }
}
