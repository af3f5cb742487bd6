//! `hdpp pch …` and `hdpp cache …`.

use std::ffi::OsString;
use std::fmt::Display;
use std::path::PathBuf;

use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use super::commands::outcome;
use super::{CompilerArguments, Options};
use crate::cache::Cache;
use crate::diag::{self, Failure};
use crate::files;
use crate::launch::Outcome;
use crate::pp::StoredPath;
use crate::request::round_trip::{self, Progress, Verified};
use crate::request::setup::all_passes;
use crate::snapshot::{self, Description, Writer};
use crate::toolchain::nvcc::Mixed;

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

#[derive(clap::Subcommand)]
pub enum PchCommand {
    /// Store the state after a header: `pch create HEADER -o FILE [FLAGS]`
    Create(CompilerArguments),
    /// Print a snapshot's version, flags, inputs and open regions
    Show {
        snapshot: PathBuf,
        #[arg(long, value_enum, default_value_t)]
        format: Format,
    },
    /// Check that a file gives the same result when it is cut by a snapshot at each directive
    Verify {
        /// Cut only before this line
        #[arg(long, value_name = "LINE")]
        at: Option<u32>,
        #[command(flatten)]
        compiler: CompilerArguments,
    },
}

#[derive(clap::Subcommand)]
pub enum CacheCommand {
    /// Print the cache's folder, entries and size
    Stats {
        #[arg(long, value_enum, default_value_t)]
        format: Format,
    },
    /// Remove all entries
    Clear,
}

pub fn pch(command: PchCommand, options: &Options) -> Result<Outcome, Failure> {
    match command {
        PchCommand::Create(compiler) => create(compiler.arguments, options),
        PchCommand::Show { snapshot, format } => print(&Description::of(&snapshot)?, format),
        PchCommand::Verify { at, compiler } => verify(compiler.arguments, at, options),
    }
}

pub fn print(value: &(impl Serialize + Display), format: Format) -> Result<Outcome, Failure> {
    files::write_output(None, |out| match format {
        Format::Text => write!(out, "{value}"),
        Format::Json => writeln!(out, "{}", serde_json::to_string_pretty(value)?),
    })?;
    Ok(Outcome::default())
}

fn create(arguments: Vec<OsString>, options: &Options) -> Result<Outcome, Failure> {
    let passes = all_passes(Mixed::parse(arguments), true, &options.setup())?;
    let first = &passes[0].job;
    let output = first.flags.output.clone().ok_or(Failure::Usage("`pch create` needs `-o FILE`".into()))?;
    first.refuse_to_replace_input(None)?;
    let (mut bytes, mut said, mut made) = (Vec::new(), Vec::new(), Vec::new());
    let mut writer = Writer::new(&mut bytes).map_err(Failure::io("write", &output))?;
    for pass in &passes {
        let mut host = pass.job.host_compiler()?;
        let mut preprocessor = pass.job.preprocessor(&mut host)?;
        if made.contains(&preprocessor.configuration()) {
            continue;
        }
        let mut headers = pass.job.read_prelude(&mut preprocessor)?;
        preprocessor.read_forced(&pass.job.input);
        headers.push(StoredPath::new(&pass.job.input));
        let result = outcome(preprocessor.unit(), &[]);
        match result.status {
            0 if !said.contains(&result.messages) => said.push(result.messages),
            0 => {}
            _ if pass.is_a_guess => continue,
            _ => return Ok(result),
        }
        let origin = snapshot::origin(&preprocessor, headers);
        writer.pass(&origin, &preprocessor.image(false)).map_err(Failure::io("write", &output))?;
        made.push(origin.configuration);
    }
    writer.finish().map_err(Failure::io("write", &output))?;
    files::write_output(Some(&output), |out| out.write_all(&bytes))?;
    Ok(Outcome { messages: said.concat(), status: 0 })
}

fn verify(arguments: Vec<OsString>, at: Option<u32>, options: &Options) -> Result<Outcome, Failure> {
    let passes = all_passes(Mixed::parse(arguments), false, &options.setup())?;
    let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}").expect("the template is well-formed");
    let mut report = String::new();
    for job in passes.iter().map(|pass| &pass.job) {
        let side = match job.flags.device_architecture() {
            Some(architecture) => format!(" (device, __CUDA_ARCH__ {architecture})"),
            None if job.flags.is_cuda_pass() => " (host)".into(),
            None => String::new(),
        };
        let label = format!("{}{side}", job.input.display());
        let bar = ProgressBar::new(0).with_style(style.clone()).with_message(label.clone());
        let verified = round_trip::verify(job, at, options.language, &mut |Progress { done, total }| {
            bar.set_length(total as u64);
            bar.set_position(done as u64);
        });
        bar.finish_and_clear();
        let Verified { unit, cuts, difference } = verified?;
        if let Some(difference) = difference {
            return Ok(Outcome { messages: diag::render(&[difference], &unit.sources).into(), status: 1 });
        } else if diag::has_errors(&unit.diagnostics) {
            return Ok(outcome(&unit, &[]));
        }
        report += &format!("{label}: no difference at {cuts} {}\n", if cuts == 1 { "cut" } else { "cuts" });
    }
    files::write_output(None, |out| out.write_all(report.as_bytes())).map(|()| Outcome::default())
}

#[derive(Default, Serialize)]
struct Statistics {
    /// Nothing if the cache is off.
    folder: Option<String>,
    snapshots: usize,
    profiles: usize,
    bytes: u64,
    limit: u64,
}

impl Display for Statistics {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { folder: Some(folder), snapshots, profiles, bytes, limit } = self else {
            return writeln!(f, "the cache is off");
        };
        writeln!(f, "folder:             {folder}\nsnapshots:          {snapshots}\ncompiler profiles:  {profiles}")?;
        writeln!(f, "size:               {:.1} MiB of {} MiB", *bytes as f64 / f64::from(1 << 20), limit >> 20)
    }
}

pub fn cache(command: CacheCommand) -> Result<Outcome, Failure> {
    let cache = Cache::from_environment();
    let CacheCommand::Stats { format } = command else {
        return cache.iter().try_for_each(Cache::clear).map(|()| Outcome::default());
    };
    Cache::configured_limit()?;
    let statistics = cache.map(|cache| {
        let entries = cache.entries();
        let count = |kind: &str| entries.iter().filter(|entry| entry.kind.as_deref() == Some(kind)).count();
        Statistics {
            folder: Some(cache.folder.display().to_string()),
            snapshots: count("snapshot"),
            profiles: count("profile"),
            bytes: entries.iter().map(|entry| entry.size).sum(),
            limit: cache.limit,
        }
    });
    print(&statistics.unwrap_or_default(), format)
}
