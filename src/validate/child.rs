//! The launch, in a process of its own: a driver that crashes or a kernel that never ends takes only that down.
//!
//! The two processes share a folder. The child replaces its progress file at each stage, so the parent knows
//! how far it has got whatever becomes of it.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use serde::{Deserialize, Serialize};

use super::argument::Argument;
use super::driver::{Device, Driver, Fault};
use super::module::Module;
use crate::diag::Failure;
use crate::files::{read_json, temporary_folder, write_json};
use crate::launch::ptx::entries;

/// The hidden command that the child runs.
pub const COMMAND: &str = "debug-launch";
/// What the driver gets to start and to compile the PTX, beyond the kernel's own time.
const SETUP_TIME: Duration = Duration::from_secs(120);
const POLL: Duration = Duration::from_millis(10);
const REQUEST: &str = "request.json";
const PROGRESS: &str = "progress.json";

#[derive(Serialize, Deserialize)]
pub struct Launch {
    pub module: Module,
    pub entry: String,
    pub grid: u32,
    pub block: u32,
    pub arguments: Vec<Argument>,
    /// Variables of the module to copy back.
    pub variables: Vec<String>,
}

#[derive(Default, Serialize, Deserialize)]
struct Progress {
    device: Option<Device>,
    is_running: bool,
    result: Option<Result<Vec<Vec<u8>>, Fault>>,
}

pub struct Run {
    pub device: Device,
    /// The buffers among the arguments, then the variables.
    pub result: Result<Vec<Vec<u8>>, Fault>,
    /// What the kernel has printed.
    pub printed: String,
}

impl Launch {
    pub fn check_arguments(&self) -> Result<(), Failure> {
        let sizes =
            entries(&self.module.ptx).into_iter().find(|entry| entry.name == self.entry).map(|entry| entry.parameters);
        let sizes = sizes.ok_or_else(|| Failure::Other(format!("the PTX has no kernel `{}`", self.entry)))?;
        if sizes.iter().copied().eq(self.arguments.iter().map(Argument::size)) {
            return Ok(());
        }
        let wanted = if sizes.is_empty() { "no parameters".into() } else { format!("parameters of {sizes:?} bytes") };
        Err(Failure::Usage(format!("the kernel has {wanted}; give one `--arg` for each, such as u32:7 or out:8")))
    }

    fn perform(&self, driver: &Driver, device: &Device, started: impl FnOnce()) -> Result<Vec<Vec<u8>>, Fault> {
        self.check_arguments().map_err(|failure| failure.to_string())?;
        driver.load(&self.module.image(device), self.module.stack_size())?;
        let (mut values, mut buffers) = (Vec::new(), Vec::new());
        for argument in &self.arguments {
            let buffer = match argument {
                Argument::Value(bytes) => {
                    values.push(bytes.clone());
                    continue;
                }
                Argument::Out(size) => driver.allocate(&vec![0; *size])?,
                Argument::In(_, bytes) => driver.allocate(bytes)?,
            };
            values.push(buffer.address.to_le_bytes().into());
            buffers.push(buffer);
        }
        for name in &self.variables {
            buffers.push(driver.variable(name)?);
        }
        started();
        // SAFETY: the arguments have been checked against the PTX that is loaded.
        unsafe { driver.launch(&self.entry, self.grid, self.block, &mut values) }?;
        driver.synchronize()?;
        buffers.into_iter().map(|buffer| driver.read(buffer)).collect()
    }
}

/// The child's part.
pub fn serve(folder: &Path) -> Result<(), Failure> {
    let launch: Option<Launch> = read_json(&folder.join(REQUEST))?;
    let (path, mut progress) = (folder.join(PROGRESS), Progress::default());
    // The last write reports a folder that cannot be written, so the earlier ones need not.
    let result = Driver::open().and_then(|(driver, device)| {
        progress.device = Some(device.clone());
        _ = write_json(&path, &progress);
        progress.is_running = true;
        launch.map_or(Ok(Vec::new()), |launch| launch.perform(&driver, &device, || _ = write_json(&path, &progress)))
    });
    write_json(&path, &Progress { result: Some(result), ..progress })
}

/// The parent's part. With no launch, it only finds the device.
pub fn run(launch: Option<&Launch>, timeout: Duration) -> Result<Run, Failure> {
    let folder = temporary_folder()?;
    let [printed, progress] = ["printed", PROGRESS].map(|name| folder.path().join(name));
    write_json(&folder.path().join(REQUEST), &launch)?;
    let hdpp = env::current_exe().map_err(Failure::io("find", "hdpp"))?;
    let mut command = Command::new(&hdpp);
    command.arg(COMMAND).arg(folder.path()).stdin(Stdio::null());
    command.stdout(File::create(&printed).map_err(Failure::io("write", &printed))?);
    let mut child = command.spawn().map_err(Failure::io("run", &hdpp))?;
    let ending = supervise(&mut child, timeout, || read_json(&progress).is_ok_and(|now: Progress| now.is_running));
    let Progress { device, result, .. } = read_json(&progress).unwrap_or_default();
    let result = result.unwrap_or(Err(ending.into()));
    let Some(device) = device else {
        return Err(Failure::NoGpu(result.err().unwrap_or_default().message));
    };
    Ok(Run { device, result, printed: String::from_utf8_lossy(&fs::read(printed).unwrap_or_default()).into_owned() })
}

/// Waits for the child or kills it, and says what went wrong in case it has left no result.
fn supervise(child: &mut Child, timeout: Duration, has_launched: impl Fn() -> bool) -> String {
    let (mut since, mut is_running) = (Instant::now(), false);
    loop {
        if let Ok(Some(status)) = child.try_wait() {
            return format!("the driver's process ended with {status}");
        }
        if !is_running && has_launched() {
            (since, is_running) = (Instant::now(), true);
        }
        let (what, limit) = if is_running { ("the kernel", timeout) } else { ("the driver's setup", SETUP_TIME) };
        if since.elapsed() > limit {
            // A process that is stuck in the driver may never die, so it is not waited for.
            _ = child.kill();
            return format!("{what} did not finish in {} s", limit.as_secs_f64());
        }
        thread::sleep(POLL);
    }
}
