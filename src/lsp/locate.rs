//! Which unit a document is read in, and with which flags.
//!
//! A file that the database lists is its own unit. A header is read in the first of the nearest units that includes it.
//! Any other CUDA file borrows the flags of the nearest entry, if there is one.
//!
//! Invariant: no program within a project is run for a database that was merely found there.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hashbrown::HashMap;

use super::Configuration;
use crate::diag::Failure;
use crate::files::{Stamp, real_path};
use crate::request::task::Task;
use crate::toolchain::database::{self, Entry};
use crate::toolchain::launcher::CMAKE_CACHE;

/// Where a folder may hold its database.
const PLACES: [&str; 6] = [".", "build", "build/*", "build*", "cmake-build-*", "out/build/*"];
/// How many units are read to find one that includes a header.
const MAX_CANDIDATES: usize = 24;
const SOURCES: [&str; 7] = ["cu", "cpp", "cc", "cxx", "c++", "C", "c"];

/// The database that serves a file, and the state of the files that it is made of.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Source {
    path: PathBuf,
    /// The project in which it was found. None if the user has named it.
    project: Option<PathBuf>,
    stamps: [Option<Stamp>; 2],
}

/// An entry with the real path of its file.
type FileEntry = (Arc<Path>, Entry);

pub struct Locator {
    /// The editor's.
    root: Option<Arc<Path>>,
    databases: HashMap<Source, Result<Vec<FileEntry>, Failure>>,
}

/// How a unit is read.
pub struct Located {
    pub task: Task,
    /// No entry has the unit's own command.
    pub is_guess: bool,
    /// Why the database is of no use, if it is not.
    pub fault: Option<String>,
}

pub fn is_header(file: &Path) -> bool {
    !file.extension().is_some_and(|own| SOURCES.iter().any(|source| own == *source))
}

/// Whether a file that no entry lists is CUDA.
pub fn looks_like_cuda(file: &Path, text: &str) -> bool {
    file.extension().is_some_and(|own| own == "cu" || own == "cuh")
        || ["__global__", "__device__", "#pragma hdpp"].iter().any(|word| text.contains(word))
}

impl Locator {
    pub fn new(root: Option<Arc<Path>>) -> Self {
        Self { root, databases: HashMap::new() }
    }

    /// The database that the user has named, or else the nearest above the file or above the editor's root.
    pub fn source(&self, file: &Path, configuration: &Configuration) -> Option<Source> {
        let source = |path: PathBuf, project: Option<&Path>| {
            let stamps = [&path, &real_path(&path).with_file_name(CMAKE_CACHE)].map(|file| Stamp::of_path(file));
            Source { path, project: project.map(Into::into), stamps }
        };
        if let Some(named) = &configuration.build_dir {
            return Some(source(if named.is_file() { named.clone() } else { named.join(database::FILE_NAME) }, None));
        }
        file.ancestors().skip(1).chain(self.root.as_deref()).find_map(|folder| {
            let found =
                PLACES.iter().find_map(|place| matches(folder, &format!("{place}/{}", database::FILE_NAME)).next());
            Some(source(found?, Some(folder)))
        })
    }

    /// Forgets the databases that no document uses, and the earlier states of the others.
    pub fn retain(&mut self, is_used: impl Fn(&Source) -> bool) {
        self.databases.retain(|source, _| is_used(source));
    }

    fn entries(&mut self, source: Option<&Source>) -> Result<&[FileEntry], &Failure> {
        let Some(source) = source else { return Ok(&[]) };
        let read =
            || Ok(database::read(&source.path)?.into_iter().map(|entry| (real_path(&entry.file), entry)).collect());
        self.databases.entry(source.clone()).or_insert_with(read).as_deref()
    }

    /// Whether the database compiles the file as CUDA. None if it does not list the file.
    pub fn is_cuda(&mut self, file: &Path, source: Option<&Source>) -> Option<bool> {
        let own = self.entries(source).unwrap_or_default().iter().filter(|entry| *entry.0 == *file);
        own.map(|entry| entry.1.is_cuda()).max()
    }

    /// The units that may include the header, the likeliest first: those that name it, and then the nearest.
    pub fn candidates(&mut self, header: &Path, source: Option<&Source>) -> Vec<Arc<Path>> {
        let listed = self.entries(source).unwrap_or_default().iter().filter(|entry| entry.1.is_cuda());
        let mut all: Vec<_> = listed.map(|entry| entry.0.clone()).collect();
        if all.is_empty() {
            let is_within = |folder: &Path| self.root.as_ref().is_some_and(|root| folder.starts_with(root));
            let folders =
                header.ancestors().skip(1).enumerate().take_while(|&(up, folder)| up == 0 || is_within(folder));
            let found = folders.flat_map(|(_, folder)| matches(folder, "*.cu").chain(matches(folder, "*/*.cu")));
            all.extend(found.map(|file| real_path(&file)));
        }
        all.sort();
        all.dedup();
        let name = header.file_name().unwrap_or_default().as_encoded_bytes();
        let names_it = |file: &Path| std::fs::read(file).is_ok_and(|text| memchr::memmem::find(&text, name).is_some());
        all.sort_by_cached_key(|file| Reverse((names_it(file), nearness(file, header))));
        all.truncate(MAX_CANDIDATES);
        all
    }

    pub fn locate(&mut self, file: &Path, source: Option<&Source>, configuration: &Configuration) -> Located {
        let common = &configuration.common;
        let guess = |fault| Located { task: common.task_of_file(file), is_guess: true, fault };
        let entries = match self.entries(source) {
            Ok(entries) => entries.iter().filter(|entry| entry.1.is_cuda()),
            Err(failure) => return guess(Some(failure.to_string())),
        };
        let Some((listed, entry)) = entries.min_by_key(|entry| Reverse(nearness(&entry.0, file))) else {
            return guess(None);
        };
        // The entry's spelling of the path says where `"…"` looks first.
        let is_guess = **listed != *file;
        let task = entry.compilation(if is_guess { file } else { &entry.file }).and_then(|mut compilation| {
            let project = source.and_then(|source| source.project.as_ref());
            let is_within = |program: &mut PathBuf| {
                project.is_some_and(|folder| program.starts_with(folder) || real_path(program).starts_with(folder))
            };
            compilation.mixed.host_compiler.take_if(is_within);
            compilation.mixed.nvcc.take_if(is_within);
            common.task_of_compilation(compilation)
        });
        task.map_or_else(|failure| guess(Some(failure.to_string())), |task| Located { task, is_guess, fault: None })
    }
}

/// How many components two paths start with alike.
fn nearness(one: &Path, other: &Path) -> usize {
    one.components().zip(other.components()).take_while(|(one, other)| one == other).count()
}

fn matches(folder: &Path, pattern: &str) -> impl Iterator<Item = PathBuf> + use<> {
    // A folder that cannot be read holds nothing of use.
    glob::glob(&format!("{}/{pattern}", glob::Pattern::escape(&folder.to_string_lossy())))
        .into_iter()
        .flatten()
        .flatten()
}
