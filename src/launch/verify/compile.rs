//! Verification's own compile: the lowered text with markers, and the planted faults after it.

use std::fs;
use std::path::Path;
use std::process::Stdio;

use super::{PLANTED, Reasons, Verifier};
use crate::cuda::{Action, DeviceProgram};
use crate::diag::Failure;
use crate::files::temporary_folder;
use crate::launch::{interrupt, messages, nvcc_command};
use crate::lower::{self, Markers, probe};

/// What nvcc has made of the text.
pub struct Compiled {
    pub listing: String,
    pub ptx: String,
}

impl Verifier<'_> {
    pub(super) fn compile(&self, program: &DeviceProgram) -> Result<Result<Compiled, Reasons>, Failure> {
        let folder = temporary_folder()?;
        let mut edits = lower::emit(self.index, program, self.options, self.cplusplus, Markers::Observed);
        edits.omit(self.omissions);
        let mut text = probe::text(
            self.index.unit,
            &edits,
            &lower::support_text(&edits, &program.runtime, &self.job.flags, self.cplusplus),
        );
        text.extend(format!("# {} \"{}\"{PLANTED}", self.index.unit.tokens.len() + 1, probe::FILE).bytes());
        let [source, ptx, listing] = ["probe.cup", "probe.ptx", "probe.gpu"].map(|name| folder.path().join(name));
        fs::write(&source, text).map_err(Failure::io("write", &source))?;
        let flags = &self.job.flags;
        let defined = |name| flags.definition(name).is_some();
        let architecture = flags.device_architecture().and_then(|number| number.strip_suffix('0')).unwrap_or_default();
        let suffix = match () {
            _ if defined("__CUDA_ARCH_SPECIFIC__") || defined("__CUDA_ARCH_FEAT_SM90_ALL") => "a",
            _ if defined("__CUDA_ARCH_FAMILY_SPECIFIC__") => "f",
            _ => "",
        };
        // The compile runs in another folder.
        let absolute = |program: &Path| {
            let path = which::which(program).unwrap_or(program.into());
            std::path::absolute(path).map_err(Failure::io("find", program))
        };
        let mut command = nvcc_command(&absolute(self.nvcc)?, &absolute(&self.job.compiler)?);
        command.args(self.flags).args(["-ptx", "-lineinfo", "-w", &format!("-arch=compute_{architecture}{suffix}")]);
        command.args(defined("__CUDACC_RDC__").then_some("-rdc=true"));
        let needs_optimiser = program.sites.iter().any(|site| site.action(self.options) == Action::RefuseIfLive);
        command.args((!needs_optimiser).then_some("-Xcicc=-O0"));
        command.arg("-Xcicc=--gen_device_file_name,probe.gpu,--gen_c_file_name,probe.c,--stub_file_name,probe.stub.c");
        command.args(["probe.cup", "-o", "probe.ptx"]).current_dir(folder.path()).env("TMPDIR", folder.path());
        let output = command.stdin(Stdio::null()).output().map_err(Failure::io("run", self.nvcc))?;
        interrupt::check()?;
        // nvcc has `ptxas` check the PTX, which fails on the functions that have no body.
        let read = |path| {
            fs::read(path)
                .ok()
                .filter(|bytes| !bytes.is_empty())
                .map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
        };
        Ok(read(&ptx).zip(read(&listing)).map(|(ptx, listing)| Compiled { listing, ptx }).ok_or_else(|| {
            let errors: Vec<_> = messages::errors_in(probe::FILE, &output.stderr)
                .into_iter()
                .map(|(line, words)| (self.token(line), words))
                .collect();
            let other = messages::first_error(&output.stderr)
                .unwrap_or_else(|| format!("nvcc has ended with {}", output.status));
            if errors.is_empty() { vec![(None, other)] } else { errors }
        }))
    }
}
