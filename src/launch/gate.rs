//! Publishing last: nvcc gets past the gate only when every pass so far has a verdict that lets it.
//!
//! The gate is a shim that waits. It stands before the host compiler's step, which makes the object, so verification runs
//! beside nvcc's own device compile. If no such step follows, as under `-ptx`, it stands at the end of each pass.
//!
//! Invariant: a pass's verdict file is locked from before nvcc gets its text until the verdict is in it. A verdict that
//! is missing closes the gate.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::handover::{Pass, passes};
use crate::cuda::Mismatch;
use crate::diag::{self, Failure, Severity};

/// Left in the folder by a gate that has stopped nvcc.
const CLOSED: &str = "closed";
/// Left there when nvcc has compiled everything, and starts to link.
const LINKED: &str = "linked";

/// Each text is rendered.
#[derive(Default, Serialize, Deserialize)]
pub struct Verdict {
    pub errors: String,
    pub warnings: String,
    /// Why an edited unit could not be verified. If nvcc fails by itself, its own words are better.
    pub doubts: String,
    /// Under `--managed`: each input, with the functions that lack something on the device.
    pub unfit: Vec<(OsString, BTreeSet<String>)>,
    pub proofs: Vec<Proof>,
}

/// A pass that verification has found sound. That holds for the same tokens in a second build, pruned or not.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Proof {
    pub digest: String,
    pub unfit: BTreeSet<String>,
}

/// The locked file of a verdict that is still to come.
pub struct Pending(File, PathBuf);

fn path(folder: &Path, pass: &Pass) -> PathBuf {
    folder.join(pass.key()).with_extension("verdict")
}

impl Pending {
    pub fn new(folder: &Path, pass: &Pass) -> Result<Self, Failure> {
        let path = path(folder, pass);
        let file =
            File::create(&path).and_then(|file| file.lock().map(|()| file)).map_err(Failure::io("write", &path))?;
        Ok(Self(file, path))
    }

    pub fn deliver(self, verdict: &Verdict) -> Result<(), Failure> {
        serde_json::to_writer(std::io::BufWriter::new(&self.0), verdict)
            .map_err(|error| Failure::io("write", &self.1)(error.into()))
    }
}

impl Verdict {
    /// That of all the passes so far, for which it waits. Several architectures mostly say the same, and say it once.
    pub fn of_all(folder: &Path) -> Result<Self, Failure> {
        let (passes, mut all) = (passes(folder)?, Self::default());
        let add = |to: &mut String, text: &str| *to += if to.contains(text) { "" } else { text };
        for pass in &passes {
            let (path, mut text) = (path(folder, pass), Vec::new());
            let read =
                File::open(&path).and_then(|mut file| file.lock_shared().and_then(|()| file.read_to_end(&mut text)));
            read.map_err(Failure::io("read", &path))?;
            let missing = || Self {
                errors: diag::headline(None, Severity::Error, "verification has ended with no verdict"),
                ..Self::default()
            };
            let own: Self = serde_json::from_slice(&text).unwrap_or_else(|_| missing());
            add(&mut all.errors, &own.errors);
            add(&mut all.warnings, &own.warnings);
            add(&mut all.doubts, &own.doubts);
            all.unfit.extend(own.unfit);
            all.proofs.extend(own.proofs);
            let hosts = passes.iter().filter(|host| pass.is_device && !host.is_device && host.input == pass.input);
            for Mismatch { rule, place, message, .. } in
                hosts.flat_map(|host| pass.interface.mismatches(&host.interface))
            {
                add(
                    &mut all.errors,
                    &(diag::headline(Some(place.position), Severity::Error, &message)
                        + &diag::footer("help", rule.help)),
                );
            }
        }
        Ok(all)
    }
}

/// Waits for the verdicts, and says whether nvcc may go on.
pub fn is_open(folder: &Path) -> Result<bool, Failure> {
    let verdict = Verdict::of_all(folder)?;
    let is_open = verdict.errors.is_empty() && verdict.doubts.is_empty();
    if !is_open {
        fs::write(folder.join(CLOSED), "").map_err(Failure::io("write in", folder))?;
    }
    Ok(is_open)
}

pub fn has_closed(folder: &Path) -> bool {
    folder.join(CLOSED).exists()
}

pub fn note_link(folder: &Path) -> Result<(), Failure> {
    fs::write(folder.join(LINKED), "").map_err(Failure::io("write in", folder))
}

pub fn has_seen_link(folder: &Path) -> bool {
    folder.join(LINKED).exists()
}
