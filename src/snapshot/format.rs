//! The snapshot file, version 1. `docs/snapshot-format.md` is its specification.
//!
//! A file is mapped, its checksum is checked before anything else is believed, and tables are read in place.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use bytemuck::{CheckedBitPattern, NoUninit};
use memmap2::{Mmap, MmapOptions};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use crate::diag::describe;
use crate::pp::{Configuration, Image, StoredPath, Summary};

pub const VERSION: u32 = 1;
const MAGIC: &[u8; 8] = b"HDPPSNAP";
const HEADER_SIZE: usize = 16;
const ALIGNMENT: usize = 8;

const _: () = assert!(cfg!(target_endian = "little"), "tables are stored as they lie in memory");

/// What a stored pass was made from.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Origin {
    pub configuration: Configuration,
    /// The flags that decided the warnings, if they made a difference.
    pub warning_flags: Option<String>,
    /// The command line's `-include` files, nvcc's prelude among them.
    pub forced_includes: Vec<StoredPath>,
    /// The headers that the snapshot stands for.
    pub headers: Vec<StoredPath>,
}

pub struct Writer<'a> {
    out: &'a mut dyn Write,
    checksum: Xxh3,
}

impl<'a> Writer<'a> {
    pub fn new(out: &'a mut dyn Write) -> io::Result<Self> {
        let mut writer = Self { out, checksum: Xxh3::new() };
        writer.put(&[MAGIC.as_slice(), &VERSION.to_le_bytes(), &[0; 4]].concat())?;
        Ok(writer)
    }

    fn put(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.checksum.update(bytes);
        self.out.write_all(bytes)
    }

    fn section<T: NoUninit>(&mut self, rows: &[T]) -> io::Result<()> {
        let bytes: &[u8] = bytemuck::cast_slice(rows);
        self.put(&(bytes.len() as u64).to_le_bytes())?;
        self.put(bytes)?;
        self.put(&[0; ALIGNMENT][..bytes.len().next_multiple_of(ALIGNMENT) - bytes.len()])
    }

    pub fn pass(&mut self, origin: &Origin, image: &Image) -> io::Result<()> {
        self.section(&serde_json::to_vec(origin)?)?;
        self.section(&serde_json::to_vec(&image.summary)?)?;
        self.section(image.spellings)?;
        self.section(image.spelling_bounds)?;
        self.section(image.tokens)?;
        self.section(image.marks)?;
        self.section(image.force_changes)?;
        self.section(image.macro_calls)?;
        self.section(image.includes)?;
        self.section(image.expansions)?;
        self.section(image.macros)?;
        self.section(image.macro_tokens)?;
        self.section(&image.bindings)?;
        self.section(&image.line_starts)
    }

    pub fn finish(self) -> io::Result<()> {
        self.out.write_all(&self.checksum.digest().to_le_bytes())
    }
}

/// Writes a file of one pass.
pub fn write_one(out: &mut dyn Write, origin: &Origin, image: &Image) -> io::Result<()> {
    let mut writer = Writer::new(out)?;
    writer.pass(origin, image)?;
    writer.finish()
}

pub fn map(path: &Path) -> Result<Mmap, String> {
    let file = File::open(path).map_err(|error| describe(&error))?;
    if !file.metadata().is_ok_and(|metadata| metadata.is_file()) {
        return Err("it is not a file".into());
    }
    // SAFETY: hdpp replaces snapshots by renaming and never writes into one, so a mapped file does not change.
    unsafe { MmapOptions::new().populate().map(&file) }.map_err(|error| describe(&error))
}

const DAMAGED: &str = "it is damaged or incomplete";
const SECTIONS_PER_PASS: usize = 14;

pub struct StoredPass<'a> {
    pub origin: Origin,
    sections: Vec<&'a [u8]>,
}

/// The passes in a snapshot file's bytes, which must be aligned as a mapping or an allocation is.
pub fn read(bytes: &[u8]) -> Result<Vec<StoredPass<'_>>, String> {
    if !bytes.starts_with(MAGIC) {
        return Err("it is not an hdpp snapshot".into());
    }
    let (body, checksum) = bytes.split_last_chunk().filter(|(body, _)| body.len() >= HEADER_SIZE).ok_or(DAMAGED)?;
    if xxh3_64(body) != u64::from_le_bytes(*checksum) {
        return Err(DAMAGED.into());
    }
    let version: u32 = bytemuck::pod_read_unaligned(&body[8..12]);
    if version != VERSION {
        return Err(format!("it has format version {version}, and this hdpp reads up to version {VERSION}"));
    }
    let (mut rest, mut sections) = (&body[HEADER_SIZE..], Vec::new());
    while let Some((length, tail)) = rest.split_first_chunk() {
        let section = tail.get(..u64::from_le_bytes(*length) as usize).ok_or(DAMAGED)?;
        rest = tail.get(section.len().next_multiple_of(ALIGNMENT)..).ok_or(DAMAGED)?;
        sections.push(section);
    }
    if sections.is_empty() || sections.len() % SECTIONS_PER_PASS != 0 {
        return Err(DAMAGED.into());
    }
    let passes = sections.chunks(SECTIONS_PER_PASS);
    passes
        .map(|pass| {
            Ok(StoredPass { origin: serde_json::from_slice(pass[0]).map_err(|_| DAMAGED)?, sections: pass.to_vec() })
        })
        .collect()
}

impl<'a> StoredPass<'a> {
    fn table<T: CheckedBitPattern>(&self, index: usize) -> Result<&'a [T], String> {
        bytemuck::checked::try_cast_slice(self.sections[index]).map_err(|_| DAMAGED.into())
    }

    /// The image of a named snapshot, which unlike the cache's entries may come from anywhere.
    pub fn checked_image(&self) -> Result<Image<'a>, String> {
        self.image().and_then(|image| image.is_consistent().then_some(image).ok_or(DAMAGED.into()))
    }

    pub fn image(&self) -> Result<Image<'a>, String> {
        Ok(Image {
            summary: serde_json::from_slice::<Summary>(self.sections[1]).map_err(|_| DAMAGED)?,
            spellings: self.sections[2],
            spelling_bounds: self.table(3)?,
            tokens: self.table(4)?,
            marks: self.table(5)?,
            force_changes: self.table(6)?,
            macro_calls: self.table(7)?,
            includes: self.table(8)?,
            expansions: self.table(9)?,
            macros: self.table(10)?,
            macro_tokens: self.table(11)?,
            bindings: Cow::Borrowed(self.table(12)?),
            line_starts: Cow::Borrowed(self.table(13)?),
        })
    }
}
