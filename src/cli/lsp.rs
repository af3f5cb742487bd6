//! `hdpp lsp`: the server's options, and its connection to the standard input and output.

use std::ffi::OsString;
use std::path::PathBuf;

use lsp_server::Connection;

use super::Options;
use crate::cuda::check::RuleSet;
use crate::diag::Failure;
use crate::launch::Outcome;
use crate::lsp::{self, Configuration};
use crate::report::check::{Checker, Levels};
use crate::request::task::Common;

#[derive(clap::Args)]
pub struct LspCommand {
    /// The rules to apply
    #[arg(long, value_enum, default_value = "build")]
    rules: RuleSet,
    /// Use this folder's compile_commands.json [default: the nearest one above each file]
    #[arg(short = 'p', long, value_name = "BUILD_DIR")]
    build_dir: Option<PathBuf>,
    /// Has no effect; some editors pass it to every server
    #[arg(long, hide = true)]
    stdio: bool,
    /// For every file: -WRULE -Wno-RULE -Werror=RULE, and flags in nvcc's or gcc's spelling: -I -D -std -arch ...
    #[arg(value_name = "FLAGS", allow_hyphen_values = true, trailing_var_arg = true)]
    arguments: Vec<OsString>,
}

pub fn lsp(command: LspCommand, options: &Options) -> Result<Outcome, Failure> {
    let mut levels = Levels::default();
    let common = Common::parse(command.arguments, options, |word| levels.take(word))?;
    if let Some(file) = common.inputs.first() {
        return Err(Failure::Usage(format!(
            "`lsp` takes no input such as `{}`; the editor names the files",
            file.display()
        )));
    } else if !options.settings.reading.plugins.is_empty() {
        return Err(Failure::Usage("`lsp` loads no plugin, since one could write into the protocol".into()));
    }
    let checker = Checker { rules: command.rules, levels, shows_undecided: false, verifier: None };
    let (connection, threads) = Connection::stdio();
    let was_shut_down = lsp::serve(connection, Configuration { common, checker, build_dir: command.build_dir })?;
    threads.join().map_err(Failure::io("talk to", "the editor"))?;
    Ok(Outcome { messages: Vec::new(), status: (!was_shut_down).into() })
}
