//! `hdpp check` and `hdpp rules`: which files to check, on which threads, and where the report goes.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use glob::Pattern;
use serde::Serialize;

use super::Options;
use crate::cuda::Side;
use crate::cuda::check::{RULES, RuleSet};
use crate::diag::Failure;
use crate::files;
use crate::launch::Outcome;
use crate::pp::forcing::ends_in_match;
use crate::report::check::{Checker, Found, Levels, Manual, Verifier, rule_named};
use crate::request::task::{Common, Task, pool_for};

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

pub fn check(mut command: CheckCommand, options: &Options) -> Result<Outcome, Failure> {
    let mut levels = Levels::default();
    let common = Common::parse(std::mem::take(&mut command.arguments), options, |word| levels.take(word))?;
    let is_wanted = |file: &Path| !command.exclude.iter().any(|pattern| ends_in_match(file, pattern));
    let (tasks, output) = (common.tasks(command.build_dir.as_deref(), is_wanted)?, common.output);
    let sides: &[Side] = match command.side {
        Sides::Host => &[Side::Host],
        Sides::Device => &[Side::Device],
        Sides::Both => &[Side::Host, Side::Device],
    };
    let verifier = command.verify.map(|prefixes| Verifier { prefixes, ignored: command.verify_ignore_unexpected });
    let checker = Checker { rules: command.rules, levels, shows_undecided: command.show_undecided, verifier };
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
    let check = |task: &Task| {
        let found = task.passes(sides).and_then(|passes| {
            passes[0].job.refuse_to_replace_input(None)?;
            Ok(checker.file(&passes, task.options.settings.on_throw, |_| ())?.0)
        });
        found.or_else(|failure| if let Failure::Usage(_) = failure { Err(failure) } else { Ok(failure.into()) })
    };
    super::progress::each("checking", tasks, &pool_for(tasks, sides.len())?, check)
}

fn write_json(path: Option<&Path>, value: &impl Serialize) -> Result<(), Failure> {
    files::write_output(path, |out| writeln!(out, "{}", serde_json::to_string_pretty(value)?))
}
