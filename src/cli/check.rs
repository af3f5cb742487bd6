//! `hdpp check` and `hdpp rules`: which files to check, on which threads, and where the report goes.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use glob::Pattern;
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;
use serde::Serialize;

use super::Options;
use crate::cuda::check::{RULES, RuleSet};
use crate::cuda::{Language, Side};
use crate::diag::Failure;
use crate::files;
use crate::launch::Outcome;
use crate::pp::forcing::ends_in_match;
use crate::report::check::{Checker, Found, Levels, Manual, Verifier, rule_named};
use crate::report::pass::STACK_SIZE;
use crate::request::setup::{self, Prelude};
use crate::toolchain::database::{self, Compilation};
use crate::toolchain::gcc::Flags;
use crate::toolchain::nvcc::Mixed;

#[derive(clap::Args)]
pub struct CheckCommand {
    /// The sides to check
    #[arg(long, value_enum, default_value_t)]
    side: Sides,
    /// The rules to apply
    #[arg(long, value_enum, default_value_t)]
    rules: RuleSet,
    /// Text goes to the standard error, the others to the standard output or to `-o OUT`
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// List the places that could not be checked
    #[arg(long)]
    show_undecided: bool,
    /// Check the CUDA files in this folder's compile_commands.json, or those of them that are named
    #[arg(short = 'p', long, value_name = "BUILD_DIR")]
    build_dir: Option<PathBuf>,
    /// Leave out the files whose paths end in a match
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<Pattern>,
    /// Compare the messages with comments such as `// expected-error {{text}}`
    #[arg(long, value_name = "PREFIXES", value_delimiter = ',')]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "expected")]
    verify: Option<Vec<String>>,
    /// Let messages of these kinds pass though no comment expects them
    #[arg(long, value_name = "KINDS", value_delimiter = ',', requires = "verify")]
    #[arg(value_parser = ["note", "warning", "error"])]
    verify_ignore_unexpected: Vec<String>,
    /// The inputs, -WRULE -Wno-RULE -Werror=RULE, and flags in nvcc's or gcc's spelling: -I -D -std -arch ...
    #[arg(value_name = "FILES AND FLAGS", required_unless_present = "build_dir")]
    #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
    arguments: Vec<OsString>,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Sides {
    Host,
    Device,
    #[default]
    Both,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Sarif,
}

/// One file, with all that decides how it is read.
struct Task {
    mixed: Mixed,
    options: setup::Options,
    language: Language,
}

pub fn check(mut command: CheckCommand, options: &Options) -> Result<Outcome, Failure> {
    let mut levels = Levels::default();
    let mut common = Mixed::parse(std::mem::take(&mut command.arguments));
    common.gcc.retain(|word| !levels.take(word));
    let Flags { inputs, output, .. } = Flags::parse(common.gcc.clone())?;
    for input in &inputs {
        let at = common.gcc.iter().rposition(|word| word == input);
        common.gcc.remove(at.ok_or(Failure::Usage("a response file cannot name an input".into()))?);
    }
    let is_wanted = |file: &Path| !command.exclude.iter().any(|pattern| ends_in_match(file, pattern));
    let tasks = match &command.build_dir {
        Some(folder) => tasks_of_build(folder, &inputs, is_wanted, &common, options)?,
        None if inputs.is_empty() => return Err(Failure::Usage("no input file".into())),
        None => {
            inputs.iter().filter(|file| is_wanted(file)).map(|file| Task::of_file(file, &common, options)).collect()
        }
    };
    let sides: &[Side] = match command.side {
        Sides::Host => &[Side::Host],
        Sides::Device => &[Side::Device],
        Sides::Both => &[Side::Host, Side::Device],
    };
    let verifier = command.verify.map(|prefixes| Verifier { prefixes, ignored: command.verify_ignore_unexpected });
    let checker = Checker {
        rules: command.rules,
        on_throw: options.settings.on_throw,
        levels,
        shows_undecided: command.show_undecided,
        verifier,
    };
    let report = checker.report(run(&checker, &tasks, sides)?, sides.len());
    let mut messages = Vec::new();
    match command.format {
        Format::Text => messages = report.to_string().into(),
        Format::Json => write_json(output.as_deref(), &report)?,
        Format::Sarif => write_json(output.as_deref(), &report.sarif())?,
    }
    Ok(Outcome { messages, status: (report.summary.errors > 0).into() })
}

pub fn rules(name: Option<&str>) -> Result<Outcome, Failure> {
    let unknown = |name| Failure::Usage(format!("no rule is named `{name}`; `hdpp rules` lists them"));
    let rules = match name {
        Some(name) => &[rule_named(name).ok_or_else(|| unknown(name))?],
        None => RULES,
    };
    files::write_output(None, |out| write!(out, "{}", Manual(rules)))?;
    Ok(Outcome { messages: Vec::new(), status: 0 })
}

/// A file that cannot be checked is an error in the report, and the others go on.
fn run(checker: &Checker, tasks: &[Task], sides: &[Side]) -> Result<Vec<Found>, Failure> {
    // A plugin need not be thread-safe.
    let has_plugins = tasks.iter().any(|task| !task.options.reading.plugins.is_empty());
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let threads = if has_plugins { 1 } else { cores.min(tasks.len() * sides.len()).max(1) };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_SIZE).build();
    let pool = pool.map_err(|error| Failure::Other(format!("cannot start threads: {error}")))?;
    let style = ProgressStyle::with_template("checking {wide_bar} {pos}/{len}").expect("the template is well-formed");
    let bar = if tasks.len() > 1 { ProgressBar::new(tasks.len() as u64) } else { ProgressBar::hidden() };
    bar.set_style(style);
    bar.tick();
    let check = |task: &Task| {
        let found = setup::sides(&task.mixed, sides, &task.options, task.language).and_then(|passes| {
            passes[0].job.refuse_to_replace_input(None)?;
            checker.file(&passes)
        });
        bar.inc(1);
        found.or_else(|failure| if let Failure::Usage(_) = failure { Err(failure) } else { Ok(failure.into()) })
    };
    let found = pool.install(|| tasks.par_iter().with_max_len(1).map(check).collect());
    bar.finish_and_clear();
    found
}

/// The CUDA files of a build; if any are `named`, only those.
fn tasks_of_build(
    folder: &Path,
    named: &[PathBuf],
    is_wanted: impl Fn(&Path) -> bool,
    common: &Mixed,
    options: &Options,
) -> Result<Vec<Task>, Failure> {
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.into());
    let (mut tasks, mut is_listed) = (Vec::new(), vec![false; named.len()]);
    let real_named: Vec<_> = named.iter().map(|file| real(file)).collect();
    for entry in database::read(folder)?.iter().filter(|entry| is_wanted(&entry.file)) {
        let file = real(&entry.file);
        if !named.is_empty() && !real_named.contains(&file) {
            continue;
        }
        let Some(compilation) = entry.compilation()? else { continue };
        tasks.push(Task::of_compilation(compilation, common, options));
        is_listed.iter_mut().zip(&real_named).for_each(|(is_listed, name)| *is_listed |= *name == file);
    }
    let lacks = |what: String| Err(Failure::Other(format!("the build in `{}` has no {what}", folder.display())));
    match named.iter().zip(is_listed).find(|(_, is_listed)| !is_listed) {
        Some((file, _)) => lacks(format!("CUDA command for `{}`", file.display())),
        None if tasks.is_empty() => lacks("CUDA file to check".into()),
        None => Ok(tasks),
    }
}

impl Task {
    fn of_file(file: &Path, common: &Mixed, options: &Options) -> Self {
        let mut mixed = common.clone();
        mixed.gcc.push(file.into());
        Self { mixed, options: options.setup(), language: options.language }
    }

    /// The flags of the command line come after those of the build.
    fn of_compilation(Compilation { mut mixed, others }: Compilation, common: &Mixed, options: &Options) -> Self {
        mixed.gcc.extend_from_slice(&common.gcc);
        mixed.modes.extend_from_slice(&common.modes);
        mixed.host_compiler = common.host_compiler.clone().or(mixed.host_compiler);
        let has = |flag: &str| others.iter().any(|other| other == flag);
        let mut task = Self { mixed, options: options.setup(), language: options.language };
        task.language.excludes_wrong_side |= has("-fgpu-exclude-wrong-side-overloads");
        task.language.constexpr_stays_on_host |= has("-fno-cuda-host-device-constexpr");
        if has("-nocudainc") {
            task.options.prelude = Prelude::None;
        }
        task
    }
}

fn write_json(path: Option<&Path>, value: &impl Serialize) -> Result<(), Failure> {
    files::write_output(path, |out| writeln!(out, "{}", serde_json::to_string_pretty(value)?))
}
