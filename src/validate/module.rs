//! The code that a plan loads: PTX, and machine code for a driver that is too old to compile that.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use hashbrown::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use super::driver::Device;
use crate::diag::Failure;
use crate::files::{read_text, temporary_folder, write_output};
use crate::launch::find_nvcc;

const PTX_FILE: &str = "module.ptx";
const CUBIN_FILE: &str = "module.cubin";
/// The driver reserves this for each thread that the GPU can hold, and by default 1 KiB.
const DEEP_STACK_BYTES: usize = 4 << 10;

#[derive(Serialize, Deserialize)]
pub struct Module {
    pub ptx: String,
    cubin: Option<Vec<u8>>,
}

fn nvcc() -> Result<Command, Failure> {
    let mut command = Command::new(find_nvcc(Path::new("nvcc"))?);
    command.stdin(Stdio::null()).stderr(Stdio::inherit());
    Ok(command)
}

fn version(text: &str) -> Vec<u32> {
    text.split(['.', ',']).map_while(|number| number.parse().ok()).collect()
}

/// The newest architecture of nvcc's that the device can run.
pub fn architecture_for(device: &Device) -> Result<Option<String>, Failure> {
    let listed = nvcc()?.arg("--list-gpu-code").output().map_err(Failure::io("run", "nvcc"))?.stdout;
    let number = |name: &str| name.strip_prefix("sm_")?.parse::<u32>().ok();
    let numbers = String::from_utf8_lossy(&listed).lines().filter_map(number).collect::<Vec<_>>();
    Ok(numbers
        .into_iter()
        .filter(|&own| Some(own) <= number(&device.architecture))
        .max()
        .map(|own| format!("sm_{own}")))
}

impl Module {
    pub fn of_ptx(path: &Path) -> Result<Self, Failure> {
        Ok(Self { ptx: read_text(path)?, cubin: None })
    }

    pub fn load(folder: &Path) -> Result<Self, Failure> {
        let path = folder.join(CUBIN_FILE);
        let cubin = path.exists().then(|| fs::read(&path)).transpose().map_err(Failure::io("read", &path))?;
        Ok(Self { cubin, ..Self::of_ptx(&folder.join(PTX_FILE))? })
    }

    pub fn save(&self, folder: &Path) -> Result<(), Failure> {
        write_output(Some(&folder.join(PTX_FILE)), |out| out.write_all(self.ptx.as_bytes()))?;
        self.cubin.iter().try_for_each(|cubin| write_output(Some(&folder.join(CUBIN_FILE)), |out| out.write_all(cubin)))
    }

    fn word_after(&self, start: &str) -> &str {
        self.ptx.split_once(start).and_then(|(_, rest)| rest.split([',', '\n']).next()).unwrap_or_default()
    }

    pub fn is_newer_than(&self, device: &Device) -> bool {
        version(self.word_after("tools, release ")) > version(&device.driver)
    }

    /// Adds the machine code, for the architecture that the PTX names.
    pub fn assemble(&mut self) -> Result<(), Failure> {
        let folder = temporary_folder()?;
        self.save(folder.path())?;
        let mut command = nvcc()?;
        command.args(["-cubin", "-w", "-arch", self.word_after("\n.target ")]).arg(folder.path().join(PTX_FILE));
        let status =
            command.arg("-o").arg(folder.path().join(CUBIN_FILE)).status().map_err(Failure::io("run", "nvcc"))?;
        self.cubin = Self::load(folder.path())?.cubin;
        status.success().then_some(()).ok_or(Failure::Other("nvcc cannot assemble the PTX".into()))
    }

    /// What the device's driver can load. It ends in a null byte.
    pub fn image(&self, device: &Device) -> Vec<u8> {
        let cubin = self.cubin.as_deref().filter(|_| self.is_newer_than(device));
        [cubin.unwrap_or(self.ptx.as_bytes()), b"\0"].concat()
    }

    /// The driver sizes the stack by itself, unless a function recurses or calls through a pointer.
    pub fn stack_size(&self) -> Option<usize> {
        let words = |text| str::split(text, |c: char| !c.is_alphanumeric() && !"_$".contains(c));
        let mut callees: HashMap<&str, HashSet<&str>> = HashMap::new();
        for text in self.ptx.split(".func").skip(1) {
            let text = text.trim_start();
            let text = if text.starts_with('(') { text.split_once(')').unwrap_or_default().1 } else { text };
            let (head, rest) = text.split_at(text.find([';', '{']).unwrap_or(0));
            let body = rest.split("\n}").next().filter(|_| rest.starts_with('{'));
            callees.entry(words(head.trim_start()).next()?).or_default().extend(words(body.unwrap_or_default()));
        }
        // What is left once all that calls nothing else of the rest has gone, is a cycle.
        while let Some((&leaf, _)) = callees.iter().find(|(_, own)| own.iter().all(|name| !callees.contains_key(name)))
        {
            callees.remove(leaf);
        }
        (!callees.is_empty() || self.ptx.contains(".callprototype")).then_some(DEEP_STACK_BYTES)
    }
}
