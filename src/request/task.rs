//! One CUDA file with all that decides how it is read, from a command line or from a compilation database.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::options::Options;
use super::setup;
use crate::cuda::Side;
use crate::diag::Failure;
use crate::files::real_path;
use crate::report::pass::{Pass, STACK_SIZE};
use crate::snapshot;
use crate::toolchain::database::{self, Compilation};
use crate::toolchain::gcc::Flags;
use crate::toolchain::nvcc::Mixed;

pub struct Task {
    /// With the input.
    pub mixed: Mixed,
    pub options: Options,
}

/// What a command line says of all its files.
pub struct Common {
    /// Without the inputs.
    pub mixed: Mixed,
    pub options: Options,
    pub inputs: Vec<PathBuf>,
    pub output: Option<PathBuf>,
}

impl Task {
    pub fn passes(&self, sides: &[Side]) -> Result<Vec<Pass>, Failure> {
        setup::sides(&self.mixed, sides, &self.options.setup(), self.options.language)
    }

    /// The host pass, and a device pass for each architecture.
    pub fn every_pass(&self) -> Result<Vec<Pass>, Failure> {
        setup::every_pass(&self.mixed, &self.options.setup(), self.options.language)
    }
}

/// Threads for the tasks, each of which keeps up to `sides` of them busy.
pub fn pool_for(tasks: &[Task], sides: usize) -> Result<ThreadPool, Failure> {
    // A plugin need not be thread-safe.
    let has_plugins = tasks.iter().any(|task| !task.options.settings.reading.plugins.is_empty());
    pool_of(if has_plugins { 1 } else { tasks.len() * sides })
}

/// At most one thread for each core.
pub fn pool_of(threads: usize) -> Result<ThreadPool, Failure> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let pool = ThreadPoolBuilder::new().num_threads(threads.clamp(1, cores)).stack_size(STACK_SIZE).build();
    pool.map_err(|error| Failure::Other(format!("cannot start threads: {error}")))
}

impl Common {
    /// `takes` picks the flags that are the command's own.
    pub fn parse(
        arguments: Vec<OsString>,
        options: &Options,
        mut takes: impl FnMut(&OsString) -> bool,
    ) -> Result<Self, Failure> {
        let mut mixed = Mixed::parse(arguments);
        mixed.gcc.retain(|word| !takes(word));
        let Flags { inputs, output, .. } = Flags::parse(mixed.gcc.clone())?;
        for input in &inputs {
            let at = mixed.gcc.iter().rposition(|word| word == input);
            mixed.gcc.remove(at.ok_or(Failure::Usage("a response file cannot name an input".into()))?);
        }
        Ok(Self { mixed, options: options.clone(), inputs, output })
    }

    /// The inputs; or the CUDA files of the build in `folder`, and if there are inputs, only those.
    pub fn tasks(&self, folder: Option<&Path>, is_wanted: impl Fn(&Path) -> bool) -> Result<Vec<Task>, Failure> {
        match folder {
            Some(folder) => self.tasks_of_build(folder, is_wanted),
            None if self.inputs.is_empty() => Err(Failure::Usage("no input file".into())),
            None => Ok(self.inputs.iter().filter(|file| is_wanted(file)).map(|file| self.task_of_file(file)).collect()),
        }
    }

    fn tasks_of_build(&self, folder: &Path, is_wanted: impl Fn(&Path) -> bool) -> Result<Vec<Task>, Failure> {
        let named: Vec<_> = self.inputs.iter().map(|file| real_path(file)).collect();
        let (mut tasks, mut is_listed) = (Vec::new(), vec![false; named.len()]);
        for entry in database::read(folder)?.iter().filter(|entry| is_wanted(&entry.file)) {
            let file = real_path(&entry.file);
            if !named.is_empty() && !named.contains(&file) || !entry.is_cuda() {
                continue;
            }
            tasks.push(self.task_of_compilation(entry.compilation(&entry.file)?)?);
            is_listed.iter_mut().zip(&named).for_each(|(is_listed, name)| *is_listed |= *name == file);
        }
        let lacks = |what: String| Err(Failure::Other(format!("the build in `{}` has no {what}", folder.display())));
        match self.inputs.iter().zip(is_listed).find(|(_, is_listed)| !is_listed) {
            Some((file, _)) => lacks(format!("CUDA command for `{}`", file.display())),
            None if tasks.is_empty() => lacks("CUDA file".into()),
            None => Ok(tasks),
        }
    }

    pub fn task_of_file(&self, file: &Path) -> Task {
        let mut mixed = self.mixed.clone();
        mixed.gcc.push(file.into());
        Task { mixed, options: self.options.clone() }
    }

    /// The command line's flags and options come after those of the build.
    pub fn task_of_compilation(&self, compilation: Compilation) -> Result<Task, Failure> {
        let Compilation { mut mixed, launcher, directory } = compilation;
        let mut options = self.options.after(&launcher, &directory)?;
        let (reading, own) = (&mut options.settings.reading, &self.options.settings.reading);
        // A database is no reason to load a library.
        reading.plugins.clone_from(&own.plugins);
        // The build's snapshot was made with the build's spelling of the flags, so its headers are read instead.
        if let Some(path) = reading.include_pch.take_if(|_| own.include_pch.is_none()) {
            let headers = snapshot::headers_of(&directory.join(path))?;
            mixed
                .gcc
                .extend(headers.iter().flat_map(|header| ["-include".into(), directory.join(header.path()).into()]));
        }
        mixed.gcc.extend_from_slice(&self.mixed.gcc);
        mixed.modes.extend_from_slice(&self.mixed.modes);
        mixed.host_compiler = self.mixed.host_compiler.clone().or(mixed.host_compiler);
        Ok(Task { mixed, options })
    }
}
