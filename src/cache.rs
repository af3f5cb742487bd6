//! The cache folder. A missing, damaged, full or read-only cache only costs time.
//!
//! Entries appear by renaming and carry a checksum, so builds share the folder without locks, and a killed
//! one leaves at most a temporary file. Past the size limit, the entries least recently used are removed.
//! Entries hold the user's source, so nobody else may read them.

use std::hash::Hash;
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{env, fs};

use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use crate::diag::Failure;
use crate::files::{TEMPORARY_PREFIX, write_privately};

const DEFAULT_LIMIT: u64 = 2048 << 20;
const KINDS: [&str; 4] = ["profile", "setback", "snapshot", "stub"];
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
    is_private: bool,
}

impl Cache {
    /// The cache that `HDPP_CACHE` names, or the user's default one.
    pub fn from_environment() -> Option<Self> {
        let folder = match env::var_os("HDPP_CACHE").filter(|value| !value.is_empty()) {
            Some(value) if value == "off" => return None,
            Some(value) => value.into(),
            None => dirs::cache_dir()?.join("hdpp"),
        };
        // A build goes on with the default; `hdpp cache stats` reports the fault.
        Some(Self { folder, limit: Self::configured_limit().unwrap_or(DEFAULT_LIMIT) })
    }

    /// In bytes. `HDPP_CACHE_SIZE` is in MiB, or has a unit such as `G` or `GiB`.
    pub fn configured_limit() -> Result<u64, Failure> {
        let Some(text) = env::var_os("HDPP_CACHE_SIZE").filter(|text| !text.is_empty()) else {
            return Ok(DEFAULT_LIMIT);
        };
        let bytes = crate::files::parse_size(&text.to_string_lossy(), 20);
        bytes.ok_or(Failure::Usage("`HDPP_CACHE_SIZE` must be a size such as 500M or 4G".into()))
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
        debug_assert!(KINDS.iter().any(|kind| key.0.ends_with(kind)), "`clear` and `trim` know each kind");
        _ = fs::DirBuilder::new().recursive(true).mode(0o700).create(&self.folder);
        _ = write_privately(&self.path(key), fill);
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
            let kind = name.split_once('.').filter(is_key).map(|key| key.1).filter(|kind| KINDS.contains(kind));
            let entry = Entry {
                path: path.into(),
                kind: kind.map(String::from),
                size: metadata.len(),
                used: metadata.modified().ok()?,
                is_private: metadata.mode() & 0o077 == 0,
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
            if kept + entry.size > self.limit || is_abandoned || !entry.is_private {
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
