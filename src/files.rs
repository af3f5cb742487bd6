//! File operations that several layers share.

use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tempfile::{NamedTempFile, TempDir};

use crate::diag::Failure;

pub const TEMPORARY_PREFIX: &str = ".hdpp-partial-";

/// What tells one version of a file from another without reading it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Stamp {
    pub size: u64,
    /// Seconds and nanoseconds.
    pub modified: (i64, i64),
    /// The time of the last change to the inode, which a user cannot set back.
    pub changed: (i64, i64),
    pub inode: u64,
}

impl Stamp {
    pub fn of(metadata: &Metadata) -> Self {
        let (modified, changed) =
            ((metadata.mtime(), metadata.mtime_nsec()), (metadata.ctime(), metadata.ctime_nsec()));
        Self { size: metadata.len(), modified, changed, inode: metadata.ino() }
    }

    pub fn of_path(path: &Path) -> Option<Self> {
        fs::metadata(path).ok().as_ref().map(Self::of)
    }
}

/// Replaces `path` with what `fill` writes, all at once or not at all. It keeps its mode. Devices and pipes are written
/// in place.
pub fn write_atomically(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    match fs::metadata(path) {
        Ok(old) if !old.is_file() => fill(&mut File::create(path)?),
        old => replace(path, old.ok().map(|old| old.permissions()), fill),
    }
}

/// The same, for a file that only its owner may read.
pub fn write_privately(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    replace(path, Some(Permissions::from_mode(0o600)), fill)
}

/// Replaces each file with its text, but none until all the texts are on the disk.
pub fn write_together<'t>(files: impl Iterator<Item = (&'t Path, &'t [u8])>) -> Result<(), Failure> {
    let stage = |(path, text): (&'t Path, &[u8])| {
        let staged = fs::metadata(path).and_then(|old| stage(path, Some(old.permissions()), |out| out.write_all(text)));
        Ok((path, staged.map_err(Failure::io("write", path))?.into_temp_path()))
    };
    let staged = files.map(stage).collect::<Result<Vec<_>, Failure>>()?;
    staged
        .into_iter()
        .try_for_each(|(path, new)| new.persist(path).map_err(|failed| Failure::io("write", path)(failed.error)))
}

fn replace(
    path: &Path,
    mode: Option<Permissions>,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let path = real_path(path);
    stage(&path, mode, fill)?.persist(&path)?;
    Ok(())
}

/// Writes a temporary file beside `path`.
fn stage(
    path: &Path,
    mode: Option<Permissions>,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(Path::new("."));
    let mut file = tempfile::Builder::new()
        .prefix(TEMPORARY_PREFIX)
        .permissions(mode.clone().unwrap_or(Permissions::from_mode(0o666)))
        .tempfile_in(folder)?;
    // The umask has had its say so far.
    mode.into_iter().try_for_each(|mode| file.as_file().set_permissions(mode))?;
    fill(file.as_file_mut())?;
    Ok(file)
}

/// Writes to `path`, or for none or `-` to the standard output, whose reader is free to stop early.
pub fn write_output(path: Option<&Path>, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Failure> {
    match path.filter(|&path| path != Path::new("-")) {
        Some(path) => write_atomically(path, fill).map_err(Failure::io("write", path)),
        None => match fill(&mut io::stdout().lock()).and_then(|()| io::stdout().flush()) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Failure::io("write", "<stdout>")(error)),
            _ => Ok(()),
        },
    }
}

pub fn write_json(path: &Path, value: &impl Serialize) -> Result<(), Failure> {
    write_atomically(path, |file| file.write_all(&serde_json::to_vec(value)?)).map_err(Failure::io("write", path))
}

pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, Failure> {
    fs::read(path).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?)).map_err(Failure::io("read", path))
}

/// Those of the folder's files that have this extension, in no order.
pub fn read_json_files<T: DeserializeOwned>(folder: &Path, extension: &str) -> Result<Vec<T>, Failure> {
    let entries =
        fs::read_dir(folder).and_then(Iterator::collect::<Result<Vec<_>, _>>).map_err(Failure::io("read", folder))?;
    let paths = entries.iter().map(fs::DirEntry::path).filter(|path| path.extension() == Some(extension.as_ref()));
    paths.map(|path| read_json(&path)).collect()
}

pub fn read_text(path: &Path) -> Result<String, Failure> {
    Ok(String::from_utf8_lossy(&fs::read(path).map_err(Failure::io("read", path))?).into_owned())
}

pub fn temporary_folder() -> Result<TempDir, Failure> {
    tempfile::Builder::new()
        .prefix("hdpp-")
        .permissions(Permissions::from_mode(0o700))
        .tempdir()
        .map_err(Failure::io("make a folder in", std::env::temp_dir()))
}

/// The folder of `path` exactly as it is spelled, final slash included; empty if it has none.
pub fn spelled_folder(path: &[u8]) -> &[u8] {
    &path[..path.iter().rposition(|&byte| byte == b'/').map_or(0, |slash| slash + 1)]
}

/// The path itself, where it names no file.
pub fn real_path(path: &Path) -> Arc<Path> {
    path.canonicalize().unwrap_or_else(|_| path.into()).into()
}

/// A relative path stays a relative reference.
pub fn uri(path: &Path) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    let scheme = if path.is_absolute() { "file://" } else { "" };
    format!("{scheme}{}", percent_encode(path.as_os_str().as_encoded_bytes(), RESERVED))
}

pub fn is_same_file(one: &Path, other: &Metadata) -> bool {
    fs::metadata(one).is_ok_and(|one| (one.dev(), one.ino()) == (other.dev(), other.ino()))
}

/// Makes a write past `ulimit -f` fail like any other, where it would end the process.
pub fn survive_size_limit() -> io::Result<()> {
    signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::new(AtomicBool::new(false))).map(drop)
}

/// A number of bytes with a unit such as `K`, `MB` or `GiB`. With none, it counts units of two to the power `shift`.
pub fn parse_size(text: &str, shift: u32) -> Option<u64> {
    let text = text.to_ascii_uppercase();
    let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let shift = match unit.trim() {
        "" => shift,
        "K" | "KB" | "KIB" => 10,
        "M" | "MB" | "MIB" => 20,
        "G" | "GB" | "GIB" => 30,
        "T" | "TB" | "TIB" => 40,
        _ => return None,
    };
    number.parse::<u64>().ok()?.checked_mul(1 << shift)
}
