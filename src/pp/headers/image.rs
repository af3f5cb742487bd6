//! What an image remembers of the file system: the files that were read, and the paths that held none.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use super::{Header, Headers};
use crate::files::Stamp;
use crate::source::{File, FileId, Id, Sources, Symbol};
use crate::toolchain::EMBEDDED_FOLDER;

/// A file changed this shortly before it was read could change again with no change to its stamp.
const SETTLING_TIME: Duration = Duration::from_secs(2);

/// A path as JSON: a string, or an array of bytes if it is not UTF-8.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(untagged)]
pub enum StoredPath {
    Text(String),
    Bytes(Vec<u8>),
}

impl StoredPath {
    pub fn new(path: impl AsRef<OsStr>) -> Self {
        path.as_ref()
            .to_str()
            .map_or_else(|| Self::Bytes(path.as_ref().as_bytes().into()), |text| Self::Text(text.into()))
    }

    pub fn path(&self) -> &Path {
        match self {
            Self::Text(text) => Path::new(text),
            Self::Bytes(bytes) => Path::new(OsStr::from_bytes(bytes)),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StoredFile {
    /// What it goes by in line markers.
    pub name: Symbol,
    /// Where it was looked for, and whether as a system header; nothing for text that is in no file.
    pub found_at: Option<(StoredPath, bool)>,
    /// That text, or that of an embedded header, which a later release may have changed.
    pub text: Option<Vec<u8>>,
    pub size: u64,
    pub hash: u64,
    /// While the file has this stamp, it need not be hashed.
    pub stamp: Option<Stamp>,
    pub lines: u32,
    pub guard: Option<Symbol>,
    pub once: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct HeadersImage {
    /// All but the main file.
    pub files: Vec<StoredFile>,
    /// Paths at which no header was found.
    pub absent: BTreeSet<StoredPath>,
    /// Folders, missing altogether, that stand for all such paths in them.
    pub absent_folders: BTreeSet<StoredPath>,
    pub includer_dirs: Vec<(StoredPath, bool)>,
    pub main_is_once: bool,
}

impl Headers {
    pub fn describe_dirs(&self) -> String {
        let flag = |index: usize, system: bool| {
            if index < self.angled {
                "-iquote"
            } else if system {
                "-isystem"
            } else {
                "-I"
            }
        };
        let dirs =
            self.dirs.iter().enumerate().map(|(index, dir)| format!("{} {:?}", flag(index, dir.system), dir.path));
        dirs.collect::<Vec<_>>().join(" ")
    }

    pub fn image(&self, sources: &Sources, local: bool) -> HeadersImage {
        let found: HashMap<FileId, &(OsString, bool)> =
            self.paths.iter().filter_map(|(key, file)| Some(((*file)?, key))).collect();
        let settled =
            self.started.and_then(|time| time.duration_since(UNIX_EPOCH + SETTLING_TIME).ok()).unwrap_or_default();
        let stored = |(id, file): (FileId, &File)| {
            let (header, found_at) =
                (&self.files[id], found.get(&id).map(|(path, system)| (StoredPath::new(path), *system)));
            StoredFile {
                name: file.path,
                text: found_at
                    .as_ref()
                    .is_none_or(|(path, _)| path.path().starts_with(EMBEDDED_FOLDER))
                    .then(|| file.text().physical().into()),
                found_at,
                size: header.stamp.size,
                hash: self.hash(id, sources),
                stamp: Some(header.stamp).filter(|stamp| local && stamp.changed.0 < settled.as_secs() as i64),
                lines: file.line_starts().len() as u32,
                guard: header.guard,
                once: self.known_once.contains(&id),
            }
        };
        let (mut absent, mut absent_folders) = self.absent.clone();
        let mut exists = HashMap::new();
        for ((path, _), _) in self.paths.iter().filter(|(_, file)| file.is_none()) {
            let folders = Path::new(path).ancestors().skip(1).filter(|folder| local && !folder.as_os_str().is_empty());
            match folders.take_while(|&folder| !*exists.entry(folder).or_insert_with(|| folder.exists())).last() {
                Some(folder) => absent_folders.insert(StoredPath::new(folder)),
                None => absent.insert(StoredPath::new(path)),
            };
        }
        let mut includer_dirs: Vec<_> =
            self.includer_dirs.iter().map(|(dir, &system)| (StoredPath::new(dir), system)).collect();
        includer_dirs.sort();
        let files = sources.files.enumerate().skip(1).map(stored).collect();
        HeadersImage {
            files,
            absent,
            absent_folders,
            includer_dirs,
            main_is_once: self.known_once.contains(&Sources::MAIN_FILE),
        }
    }

    /// Each file's `stamp` must have been brought up to date.
    pub fn restore(
        &mut self,
        image: HeadersImage,
        mut line_starts: &[u32],
        sources: &mut Sources,
        symbol: impl Fn(Symbol) -> Symbol,
    ) {
        for stored in image.files {
            let lines = line_starts.split_off(..stored.lines as usize).unwrap_or(&[0]).to_vec();
            let id = FileId::from_index(self.files.len());
            let guard = stored.guard.map(&symbol);
            self.files.push(Header { stamp: stored.stamp.unwrap_or_default(), guard, hash: stored.hash.into() });
            let (name, trigraphs, text) = (symbol(stored.name), self.trigraphs, stored.text);
            let path = stored.found_at.as_ref().map(|(path, _)| path.path().to_owned()).unwrap_or_default();
            sources.files.push(File::unread(name, lines, move || {
                let bytes = text.or_else(|| super::read(&path).ok()).unwrap_or_default();
                crate::source::Text::new(bytes, trigraphs)
            }));
            if let Some((path, system)) = stored.found_at {
                self.paths.insert((path.path().into(), system), Some(id));
            }
            if stored.once {
                self.mark_once(id, sources);
            }
        }
        if image.main_is_once {
            self.mark_once(Sources::MAIN_FILE, sources);
        }
        self.includer_dirs = image.includer_dirs.iter().map(|(dir, system)| (dir.path().into(), *system)).collect();
        self.absent = (image.absent, image.absent_folders);
    }
}
