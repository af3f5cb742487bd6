//! Finding and reading headers: all of the preprocessor's file access.
//!
//! Each path is tried once, and each search, failed ones too, is remembered by name and starting folder.
//! Folders are ordered and names are spelled as gcc does it, since both show in `__FILE__`.

mod image;

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::fs::{self, OpenOptions};
use std::io::{self, ErrorKind, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use hashbrown::{HashMap, HashSet};
pub use image::{HeadersImage, StoredPath};
use xxhash_rust::xxh3::xxh3_64;

use super::drafts::Drafts;
use super::start::COMMAND_LINE;
use crate::files::{Stamp, spelled_folder};
use crate::source::{File, FileId, Owner, Sources, Symbol, Table, Text};
use crate::toolchain::{self, Profile, gcc};

const MAX_FILE_SIZE: u64 = 1 << 28;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dir {
    pub path: PathBuf,
    pub system: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Header {
    pub stamp: Stamp,
    /// While this macro is defined, including the file has no effect.
    pub guard: Option<Symbol>,
    hash: OnceCell<u64>,
}

#[derive(Clone, Copy, Debug)]
pub struct Found {
    pub file: FileId,
    /// Where an `#include_next` in the file starts.
    pub next_dir: Option<usize>,
    pub owner: Owner,
}

/// What gcc takes for the same file under `#pragma once`: equal time and contents, so copies count.
type Identity = (i64, u64);

#[derive(Default)]
pub struct Headers {
    /// The folders for `"…"` alone, then from `angled` on those for both forms.
    pub dirs: Vec<Dir>,
    pub angled: usize,
    /// The compiler's own search path.
    implementation_dirs: Vec<PathBuf>,
    trigraphs: bool,
    shortens_system_paths: bool,
    /// Parallel to `Sources::files`.
    pub files: Table<FileId, Header>,
    paths: HashMap<(OsString, bool), Option<FileId>>,
    /// Whether an includer's folder is a system one. As in gcc, the first file that looks there decides.
    includer_dirs: HashMap<PathBuf, bool>,
    searches: HashMap<(Symbol, usize), Option<Found>>,
    real_dirs: HashMap<PathBuf, Option<PathBuf>>,
    /// By size.
    once: HashMap<u64, Vec<Identity>>,
    known_once: HashSet<FileId>,
    /// The paths and folders that a restored image found absent.
    absent: (BTreeSet<StoredPath>, BTreeSet<StoredPath>),
    started: Option<SystemTime>,
    pub drafts: Drafts,
    pub has_read_draft: bool,
}

impl Headers {
    pub fn new(flags: &gcc::Flags, profile: &Profile, trigraphs: bool, is_gcc: bool, drafts: Drafts) -> Self {
        let (compiler_dirs, [before, after]) = (&profile.search_path, &profile.wrapper_dirs);
        let cpath = std::env::var_os("CPATH").filter(|value| !value.is_empty());
        let cpath: Vec<PathBuf> = cpath.iter().flat_map(std::env::split_paths).collect();
        // A folder counts once, and as a system folder if it is one at all.
        let chain = |lists: &[&[PathBuf]], system: bool, seen: &mut HashSet<(u64, u64)>| {
            let paths = lists.iter().copied().flatten();
            let paths = paths.map(|path| if path.as_os_str().is_empty() { Path::new(".") } else { path });
            let is_new = |path: &&Path| match fs::metadata(path) {
                Ok(metadata) => metadata.is_dir() && seen.insert((metadata.dev(), metadata.ino())),
                Err(_) => *path == Path::new(toolchain::EMBEDDED_FOLDER),
            };
            paths.filter(is_new).map(|path| Dir { path: path.into(), system }).collect::<Vec<_>>()
        };
        let mut seen = HashSet::new();
        let system = chain(&[&flags.system_dirs, compiler_dirs, &flags.after_dirs], true, &mut seen);
        let quoted = chain(&[&flags.quote_dirs], false, &mut seen.clone());
        let user = chain(&[before, &flags.include_dirs, after, &cpath], false, &mut seen);
        let implementation_dirs =
            compiler_dirs.iter().flat_map(|dir| [Some(dir.clone()), fs::canonicalize(dir).ok()]).flatten().collect();
        let (angled, dirs) = (quoted.len(), [quoted, user, system].concat());
        Self {
            dirs,
            angled,
            implementation_dirs,
            trigraphs,
            shortens_system_paths: is_gcc,
            files: vec![Header::default()].into(),
            started: Some(SystemTime::now()),
            drafts,
            ..Self::default()
        }
    }

    /// Looks for `name` in the folders from `start` on.
    pub fn search(&mut self, name: Symbol, start: usize, sources: &mut Sources) -> io::Result<Option<Found>> {
        if let Some(&found) = self.searches.get(&(name, start)) {
            return Ok(found);
        }
        let mut found = None;
        for index in start..self.dirs.len() {
            let Dir { path, system } = &self.dirs[index];
            let path = path.join(sources.names.path(name));
            found = self.look_at(path, *system, sources)?.map(|found| Found { next_dir: Some(index + 1), ..found });
            if found.is_some() {
                break;
            }
        }
        self.searches.insert((name, start), found);
        Ok(found)
    }

    /// Looks for `name` in the folder of `includer`, which is a system header or not.
    pub fn look_beside(
        &mut self,
        includer: Symbol,
        system: bool,
        name: Symbol,
        sources: &mut Sources,
    ) -> io::Result<Option<Found>> {
        let includer = sources.names.get(includer);
        let includer = if includer == COMMAND_LINE.as_bytes() { b"./" } else { includer };
        let system = *self.includer_dirs.entry(beside(includer, b"")).or_insert(system);
        let found = self.look_at(beside(includer, sources.names.get(name)), system, sources)?;
        Ok(found.map(|found| Found { next_dir: Some(0), ..found }))
    }

    /// The header at `path`, if there is one.
    pub fn look_at(&mut self, path: PathBuf, system: bool, sources: &mut Sources) -> io::Result<Option<Found>> {
        let key = (path.clone().into_os_string(), system);
        let file = match self.paths.get(&key) {
            Some(&file) => file,
            None => {
                let file = match self.load(&path, system && self.shortens_system_paths, sources) {
                    Ok(file) => Some(file),
                    Err(error) if is_absence(&error) => None,
                    Err(error) => return Err(error),
                };
                *self.paths.entry(key).or_insert(file)
            }
        };
        let owner = || match system {
            true if toolchain::is_implementation_header(&path, &self.implementation_dirs) => Owner::Implementation,
            true => Owner::System,
            false => Owner::User,
        };
        Ok(file.map(|file| Found { file, next_dir: None, owner: owner() }))
    }

    /// Reads a file. With `shorten`, it goes by its real path if that is shorter, as gcc's system headers do.
    fn load(&mut self, path: &Path, shorten: bool, sources: &mut Sources) -> io::Result<FileId> {
        if path.starts_with(toolchain::EMBEDDED_FOLDER) {
            let bytes = read(path)?;
            let stamp = Stamp { size: bytes.len() as u64, ..Stamp::default() };
            return Ok(self.add(path, bytes, stamp, sources));
        }
        // Not following a link at first tells, for free, that only the folder's real path is needed.
        let (file, real) = match OpenOptions::new().read(true).custom_flags(libc::O_NOFOLLOW).open(path) {
            Ok(file) => (file, shorten.then(|| self.real_path(path)).flatten()),
            Err(error) if is_absence(&error) => return Err(error),
            Err(_) => (fs::File::open(path)?, fs::canonicalize(path).ok().filter(|_| shorten)),
        };
        let stamp = Stamp::of(&file.metadata()?);
        let draft = self.drafts.text(path, Some(stamp));
        self.has_read_draft |= draft.is_some();
        let bytes = draft.map_or_else(|| read_source(file, stamp.size), |text| Ok(text.to_vec()))?;
        let real = real.filter(|real| real.as_os_str().len() < path.as_os_str().len());
        Ok(self.add(real.as_deref().unwrap_or(path), bytes, stamp, sources))
    }

    fn real_path(&mut self, path: &Path) -> Option<PathBuf> {
        let dir = path.parent()?;
        let real = self.real_dirs.entry(dir.into()).or_insert_with(|| fs::canonicalize(dir).ok());
        Some(real.as_ref()?.join(path.file_name()?))
    }

    pub fn add(&mut self, path: &Path, bytes: Vec<u8>, stamp: Stamp, sources: &mut Sources) -> FileId {
        self.files.push(Header { stamp, ..Header::default() });
        let path = sources.names.intern_path(path);
        sources.files.push(File::new(path, Text::new(bytes, self.trigraphs)))
    }

    pub fn set_main(&mut self, path: &Path, bytes: Vec<u8>, sources: &mut Sources) {
        self.files[Sources::MAIN_FILE].stamp = Stamp::of_path(path).unwrap_or_default();
        let path = sources.names.intern_path(path);
        sources.set_main(File::new(path, Text::new(bytes, self.trigraphs)));
    }

    fn hash(&self, file: FileId, sources: &Sources) -> u64 {
        *self.files[file].hash.get_or_init(|| xxh3_64(sources.files[file].text().physical()))
    }

    fn identity(&self, file: FileId, sources: &Sources) -> Identity {
        (self.files[file].stamp.modified.0, self.hash(file, sources))
    }

    pub fn mark_once(&mut self, file: FileId, sources: &Sources) {
        if self.known_once.insert(file) {
            let identity = self.identity(file, sources);
            self.once.entry(self.files[file].stamp.size).or_default().push(identity);
        }
    }

    /// Whether `file`, under whatever name, has said `#pragma once`.
    pub fn is_once(&self, file: FileId, sources: &Sources) -> bool {
        self.known_once.contains(&file)
            || self
                .once
                .get(&self.files[file].stamp.size)
                .is_some_and(|all| all.contains(&self.identity(file, sources)))
    }
}

fn is_absence(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::IsADirectory)
}

/// The bytes of a source file, or of an embedded header.
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    if let Ok(name) = path.strip_prefix(toolchain::EMBEDDED_FOLDER) {
        return Ok(name.to_str().and_then(toolchain::embedded_header).ok_or(ErrorKind::NotFound)?.into());
    }
    let file = fs::File::open(path)?;
    let size = file.metadata()?.len();
    read_source(file, size)
}

/// Reads source text of about `size` bytes.
pub fn read_source(file: impl Read, size: u64) -> io::Result<Vec<u8>> {
    let too_large = || io::Error::other(format!("it is larger than {} MiB", MAX_FILE_SIZE >> 20));
    if size > MAX_FILE_SIZE {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(size as usize + 1);
    file.take(MAX_FILE_SIZE + 1).read_to_end(&mut bytes)?;
    match bytes[..] {
        _ if bytes.len() as u64 > MAX_FILE_SIZE => Err(too_large()),
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => Err(io::Error::other("it is UTF-16 text; save it as UTF-8")),
        _ => Ok(bytes),
    }
}

/// `name` in the folder of `includer`, spelled by joining the two as they are.
fn beside(includer: &[u8], name: &[u8]) -> PathBuf {
    OsStr::from_bytes(&[spelled_folder(includer), name].concat()).into()
}
