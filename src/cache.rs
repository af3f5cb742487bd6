//! The cache folder. A missing, damaged, full or read-only cache only costs time.
//!
//! Entries appear by renaming and carry a checksum, so builds share the folder without locks, and a killed
//! one leaves at most a temporary file. Past the size limit, the entries least recently used are removed.

use std::hash::Hash;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{env, fs};

use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use crate::diag::Failure;
use crate::files::{TEMPORARY_PREFIX, write_atomically};

const DEFAULT_LIMIT_MIB: u64 = 2048;
/// A temporary file this old has lost its writer.
const ABANDONED: Duration = Duration::from_secs(600);

#[derive(Clone, Debug)]
pub struct Cache {
    pub folder: PathBuf,
    /// In bytes.
    pub limit: u64,
}

/// An entry's file name.
#[derive(Clone, Debug)]
pub struct Key(String);

impl Key {
    pub fn of(kind: &str, identity: impl Hash) -> Self {
        let mut hasher = Xxh3::new();
        (env!("HDPP_BUILD"), identity).hash(&mut hasher);
        Self(format!("{:032x}.{kind}", hasher.digest128()))
    }

    pub fn name(&self) -> &str {
        &self.0
    }
}

pub struct Entry {
    pub path: PathBuf,
    /// That of its key; nothing for a temporary file.
    pub kind: Option<String>,
    pub size: u64,
    used: SystemTime,
}

impl Cache {
    /// The cache that `HDPP_CACHE` names, or the user's default one.
    pub fn from_environment() -> Option<Self> {
        let folder = match env::var_os("HDPP_CACHE").filter(|value| !value.is_empty()) {
            Some(value) if value == "off" => return None,
            Some(value) => value.into(),
            None => dirs::cache_dir()?.join("hdpp"),
        };
        let mebibytes =
            env::var("HDPP_CACHE_SIZE").ok().and_then(|text| text.parse().ok()).unwrap_or(DEFAULT_LIMIT_MIB);
        Some(Self { folder, limit: mebibytes.saturating_mul(1 << 20) })
    }

    pub fn path(&self, key: &Key) -> PathBuf {
        self.folder.join(&key.0)
    }

    /// A small entry that `write` has stored.
    pub fn read(&self, key: &Key) -> Option<Vec<u8>> {
        let mut bytes = fs::read(self.path(key)).ok()?;
        let (body, checksum) = bytes.split_last_chunk()?;
        let length = (xxh3_64(body) == u64::from_le_bytes(*checksum)).then_some(body.len())?;
        bytes.truncate(length);
        self.touch(key);
        Some(bytes)
    }

    pub fn write(&self, key: &Key, bytes: &[u8]) {
        self.store(key, |file| file.write_all(&[bytes, &xxh3_64(bytes).to_le_bytes()].concat()));
    }

    /// Stores what `fill` writes, which must carry a checksum of its own.
    pub fn store(&self, key: &Key, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) {
        _ = fs::create_dir_all(&self.folder);
        _ = write_atomically(&self.path(key), fill);
        self.trim();
    }

    /// Marks an entry as just used.
    pub fn touch(&self, key: &Key) {
        _ = fs::File::open(self.path(key)).and_then(|file| file.set_modified(SystemTime::now()));
    }

    /// The files that hdpp has put in the folder, which may hold others.
    pub fn entries(&self) -> Vec<Entry> {
        let entry = |path: &Path| {
            let (name, metadata) = (path.file_name()?.to_str()?, fs::metadata(path).ok()?);
            let is_key =
                |&(digest, _): &(&str, &str)| digest.len() == 32 && digest.bytes().all(|byte| byte.is_ascii_hexdigit());
            let kind = name
                .split_once('.')
                .filter(is_key)
                .map(|key| key.1)
                .filter(|kind| ["profile", "snapshot"].contains(kind));
            let entry = Entry {
                path: path.into(),
                kind: kind.map(String::from),
                size: metadata.len(),
                used: metadata.modified().ok()?,
            };
            (kind.is_some() || name.starts_with(TEMPORARY_PREFIX)).then_some(entry)
        };
        fs::read_dir(&self.folder).into_iter().flatten().flatten().filter_map(|file| entry(&file.path())).collect()
    }

    fn trim(&self) {
        let mut entries = self.entries();
        entries.sort_by_key(|entry| std::cmp::Reverse(entry.used));
        let mut kept = 0;
        for entry in entries {
            let is_abandoned = entry.kind.is_none() && entry.used.elapsed().is_ok_and(|age| age > ABANDONED);
            if kept + entry.size > self.limit || is_abandoned {
                _ = fs::remove_file(entry.path);
            } else {
                kept += entry.size;
            }
        }
    }

    pub fn clear(&self) -> Result<(), Failure> {
        self.entries().iter().try_for_each(|entry| match fs::remove_file(&entry.path) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(Failure::io("remove", &entry.path)(error)),
            _ => Ok(()),
        })
    }
}
