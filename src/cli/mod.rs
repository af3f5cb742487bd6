//! The command line. Only this module prints.

mod annotate;
mod check;
mod commands;
mod doctor;
mod help;
mod lsp;
mod progress;
mod reports;
mod storage;
mod validate;

use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anstream::{AutoStream, ColorChoice};
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::cuda::Side;
use crate::diag::{self, Diagnostic, Failure};
use crate::files::write_output;
use crate::launch::{self, Outcome, Settings, Shim, StandIn, cached, crash, interrupt};
use crate::request::options::{Options, with_two_dashes, words_in};

const CMAKE_MODULE: &str = include_str!("../../cmake/hdpp.cmake");

/// Gives nvcc clang's `#pragma clang force_cuda_host_device`, so that unmodified C++ runs in a kernel
#[derive(Parser)]
#[command(name = "hdpp", version, args_override_self = true)]
struct Cli {
    #[command(flatten)]
    options: Options,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Preprocess a file, as `g++ -E` does
    Pp {
        /// The pass of a CUDA file [default: device if an architecture is named, else host]
        #[arg(long, value_enum)]
        side: Option<Side>,
        #[command(flatten)]
        compiler: CompilerArguments,
    },
    /// Write the lowered file, for plain `nvcc --expt-relaxed-constexpr`
    Rewrite(CompilerArguments),
    /// Report what breaks the host/device rules, with no need for nvcc
    Check(check::CheckCommand),
    /// Write the attributes that --infer would add into your own files, for plain nvcc
    Annotate(annotate::AnnotateCommand),
    /// Serve an editor, over the Language Server Protocol on the standard input and output
    Lsp(lsp::LspCommand),
    /// Describe the rules of `check`
    Rules {
        /// Describe only this rule
        name: Option<String>,
    },
    #[command(flatten)]
    Report(reports::ReportCommand),
    /// Compare the predicted calls with a run on a GPU
    Validate(validate::ValidateCommand),
    /// Make, show and test snapshots
    #[command(subcommand)]
    Pch(storage::PchCommand),
    /// Look at or empty the automatic cache
    #[command(subcommand)]
    Cache(storage::CacheCommand),
    /// Show the toolchain that hdpp finds, and try a small build
    Doctor {
        /// nvcc's flags for that build, such as -ccbin and -arch
        #[arg(value_name = "FLAGS", allow_hyphen_values = true, trailing_var_arg = true)]
        flags: Vec<OsString>,
    },
    /// Print the CMake module that defines `hdpp_enable`
    Cmake,
    /// Print the completions for a shell
    Completions { shell: clap_complete::Shell },
    /// List the declarations as parsed; for hdpp's own tests, and free to change
    #[command(hide = true)]
    DebugDeclarations(CompilerArguments),
    /// Parse everything in full and list what is not understood; for hdpp's own tests, and free to change
    #[command(hide = true)]
    DebugSyntax(CompilerArguments),
    /// The process in which `validate` calls the driver
    #[command(hide = true, name = crate::validate::child::COMMAND)]
    DebugLaunch { folder: PathBuf },
    /// One of nvcc's preprocessing passes, as `--dryrun` lists it
    #[command(hide = true, name = launch::REPLAY_COMMAND)]
    DebugPass {
        #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
        arguments: Vec<OsString>,
    },
    #[command(external_subcommand)]
    Nvcc(Vec<OsString>),
}

#[derive(clap::Args)]
struct CompilerArguments {
    /// The input, `-o OUT`, and flags in nvcc's or gcc's spelling: -I -isystem -D -U -include -std -arch -ccbin ...
    #[arg(value_name = "FILE AND FLAGS", required = true, allow_hyphen_values = true, trailing_var_arg = true)]
    arguments: Vec<OsString>,
}

pub fn run(mut arguments: Vec<OsString>) -> ExitCode {
    crash::install_hook();
    crate::files::survive_size_limit().expect("this signal may be handled");
    let mut colour = AutoStream::choice(&std::io::stderr()) != ColorChoice::Never;
    let program = PathBuf::from(arguments.first().cloned().unwrap_or_default());
    let result = if let Some(shim) = Shim::started_as(&program) {
        colour = shim.wants_colour();
        shim.run(arguments.split_off(1))
    } else if let Some(stand_in) = StandIn::started_as(&program) {
        crash::contain(|| stand_in.run(arguments.split_off(1)))
    } else {
        if program.ends_with("nvcc") {
            arguments.insert(1, "nvcc".into());
        }
        match parse(arguments) {
            Ok(cli) => crash::contain(|| dispatch(cli, colour)),
            Err(error) => {
                _ = error.print();
                return ExitCode::from(error.exit_code() as u8);
            }
        }
    };
    let Outcome { messages, status } = result.unwrap_or_else(|failure| Outcome {
        messages: diag::render(&[Diagnostic::error(None, failure.to_string())], &Default::default()).into(),
        status: failure.status(),
    });
    _ = AutoStream::new(std::io::stderr().lock(), if colour { ColorChoice::AlwaysAnsi } else { ColorChoice::Never })
        .write_all(&messages);
    ExitCode::from(status)
}

fn dispatch(Cli { options, command }: Cli, colour: bool) -> Result<Outcome, Failure> {
    match command {
        Command::Pp { side, compiler } => commands::pp(compiler.arguments, side, &options),
        Command::Rewrite(compiler) => interrupt::deferred(|| commands::rewrite(compiler.arguments, &options)),
        Command::DebugDeclarations(compiler) => commands::declarations(compiler.arguments, &options),
        Command::DebugSyntax(compiler) => commands::syntax(compiler.arguments, &options),
        Command::Check(command) => check::check(command, &options),
        Command::Annotate(command) => annotate::annotate(command, &options),
        Command::Lsp(command) => lsp::lsp(command, &options),
        Command::Rules { name } => check::rules(name.as_deref()),
        Command::Report(command) => reports::report(command, &options),
        Command::Validate(command) => interrupt::deferred(|| validate::validate(command, &options)),
        Command::DebugLaunch { folder } => crate::validate::child::serve(&folder).map(|()| Outcome::default()),
        Command::DebugPass { arguments } => interrupt::deferred(|| Shim::replay(arguments)),
        Command::Pch(command) => storage::pch(command, &options),
        Command::Cache(command) => storage::cache(command),
        Command::Doctor { flags } => interrupt::deferred(|| doctor::doctor(flags, &options.settings, colour)),
        Command::Cmake => print_text(CMAKE_MODULE.as_bytes()),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut public_commands(), "hdpp", &mut script);
            print_text(&script)
        }
        Command::Nvcc(words) => interrupt::deferred(|| build(words, &options.settings, colour)),
    }
}

fn print_text(text: &[u8]) -> Result<Outcome, Failure> {
    write_output(None, |out| out.write_all(text)).map(|()| Outcome::default())
}

/// What a shell offers: the commands that are not hidden, and the words that start a build.
fn public_commands() -> clap::Command {
    let root = Cli::command();
    let builds = cached::TOOLS.into_iter().chain(["nvcc"]).map(|name| clap::Command::new(name).about("Build"));
    let commands = root.get_subcommands().filter(|command| !command.is_hide_set()).cloned().chain(builds);
    clap::Command::new("hdpp").version(env!("CARGO_PKG_VERSION")).args(root.get_arguments()).subcommands(commands)
}

/// `words` are `[CACHE] NVCC ARGS…`.
fn build(words: Vec<OsString>, settings: &Settings, colour: bool) -> Result<Outcome, Failure> {
    let mut words = words.into_iter().peekable();
    let cache = words.next_if(|word| cached::names_cache(Path::new(word))).map(PathBuf::from);
    let nvcc = PathBuf::from(words.next().unwrap_or_default());
    match (cache, launch::names_nvcc(&nvcc)) {
        (None, true) => launch::build(&nvcc, words.collect(), settings, Vec::new(), colour),
        (Some(cache), true) => cached::build(&cache, &nvcc, words.collect(), settings, colour),
        (None, false) => {
            Err(Failure::Usage(format!("`{}` is neither a command nor nvcc; see `hdpp --help`", nvcc.display())))
        }
        (Some(cache), false) => Err(Failure::Usage(format!("nvcc must follow `{}`", cache.display()))),
    }
}

/// Parses our own options, which after a command may stand anywhere among the compiler's flags.
fn parse(arguments: Vec<OsString>) -> Result<Cli, clap::Error> {
    let mut root = help::with_examples(Cli::command());
    root.build();
    let extra = std::env::var("HDPP_FLAGS").unwrap_or_default();
    let unbalanced = || clap::Error::raw(clap::error::ErrorKind::InvalidValue, "HDPP_FLAGS has an unclosed quote\n");
    let extra = shlex::split(&extra).ok_or_else(unbalanced)?.into_iter().map(OsString::from);
    let mut words = extra.chain(arguments.into_iter().skip(1));
    let (mut global, mut ours, mut theirs) = (Vec::new(), Vec::new(), Vec::new());
    let mut command = &root;
    while let Some(word) = words.next() {
        let text = word.to_string_lossy();
        if let Some(path) = word.as_bytes().strip_prefix(b"@").filter(|_| std::ptr::eq(command, &root)) {
            let unreadable = |failure| clap::Error::raw(clap::error::ErrorKind::Io, format!("{failure}\n"));
            global.extend(words_in(OsStr::from_bytes(path).as_ref()).map_err(unreadable)?);
            continue;
        }
        let spelled = with_two_dashes(&word);
        let long =
            spelled.to_string_lossy().strip_prefix("--").and_then(|rest| rest.split('=').next()).map(String::from);
        let is_short = |option: &clap::Arg| option.get_short().is_some_and(|short| text == format!("-{short}"));
        let is_named = |option: &&clap::Arg| is_short(option) || long.is_some() && option.get_long() == long.as_deref();
        if let Some(option) = command.get_arguments().find(is_named) {
            let takes_next =
                option.get_action().takes_values() && !option.is_require_equals_set() && !text.contains('=');
            let list = if option.is_global_set() { &mut global } else { &mut ours };
            list.extend([spelled].into_iter().chain(takes_next.then(|| words.next()).flatten()));
        } else if let Some(subcommand) = command.find_subcommand(&word) {
            command = subcommand;
            ours.push(word);
        } else if command.has_subcommands() {
            ours.extend([word].into_iter().chain(words.by_ref()));
        } else {
            theirs.push(word);
        }
    }
    let words = ["hdpp".into()].into_iter().chain(global.iter().cloned()).chain(ours);
    let words = words.chain((!theirs.is_empty()).then(|| "--".into())).chain(theirs);
    let mut cli = Cli::from_arg_matches(&root.try_get_matches_from(words)?)?;
    cli.options.words = global;
    Ok(cli)
}
