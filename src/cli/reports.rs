//! The commands that report what the resolver finds.

use std::ffi::OsString;
use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anstream::{AutoStream, ColorChoice};
use serde::Serialize;

use super::storage::Format;
use super::{CompilerArguments, Options};
use crate::cuda::{CallGraph, Side};
use crate::diag::Failure;
use crate::launch::Outcome;
use crate::report::calls::{self, Call};
use crate::report::explain::{Explanation, Spot};
use crate::report::graph::{Dot, Tree};
use crate::report::pass::{Analyzed, Pass, analyze_all};
use crate::request::setup;
use crate::toolchain::nvcc::Mixed;

#[derive(clap::Subcommand)]
pub enum ReportCommand {
    /// Show the candidates of the calls on a line, their ranks, and the rules that decide
    Explain {
        /// The file to compile, if the line is in a header
        #[arg(long = "in", value_name = "MAIN.cu")]
        main: Option<PathBuf>,
        /// Explain only this side [default: both]
        #[arg(long, value_enum)]
        side: Option<Side>,
        /// Fold no candidates or instantiations, and shorten no names
        #[arg(long)]
        all: bool,
        #[arg(long, value_enum, default_value_t)]
        format: Format,
        /// The line, `-o OUT`, and flags in nvcc's or gcc's spelling: -I -isystem -D -U -include -std -arch -ccbin ...
        #[arg(
            value_name = "FILE:LINE[:COL] AND FLAGS",
            required = true,
            allow_hyphen_values = true,
            trailing_var_arg = true
        )]
        arguments: Vec<OsString>,
    },
    /// List each call with the function that it resolves to
    Calls {
        #[arg(long, value_enum, default_value = "device")]
        side: Side,
        /// List only the calls that the other side, or plain nvcc, resolves otherwise
        #[arg(long)]
        divergent: bool,
        #[arg(long, value_enum, default_value_t)]
        format: Format,
        #[command(flatten)]
        compiler: CompilerArguments,
    },
    /// List each function's target and why it has that, and the memory spaces of variables
    Targets {
        #[arg(long, value_enum, default_value = "device")]
        side: Side,
        /// Also list all that the file's code reaches, in headers and by instantiation
        #[arg(long)]
        all: bool,
        #[arg(long, value_enum, default_value_t)]
        format: Format,
        #[command(flatten)]
        compiler: CompilerArguments,
    },
    /// Show what each kernel reaches
    Graph {
        /// Show only the shortest chain from a kernel to this function
        #[arg(long, value_name = "FUNCTION")]
        why: Option<String>,
        /// Fold no implicit members, and nothing within system headers
        #[arg(long)]
        all: bool,
        #[arg(long, value_enum, default_value_t)]
        format: GraphFormat,
        #[command(flatten)]
        compiler: CompilerArguments,
    },
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum GraphFormat {
    #[default]
    #[value(alias = "text")]
    Tree,
    Dot,
    Json,
}

pub fn report(command: ReportCommand, options: &Options) -> Result<Outcome, Failure> {
    let passes = |arguments, sides: &[Side]| {
        let passes = setup::sides(&Mixed::parse(arguments), sides, &options.setup(), options.language)?;
        passes[0].job.refuse_to_replace_input(None).map(|()| passes)
    };
    match command {
        ReportCommand::Explain { main, side, all, format, mut arguments } => {
            let spot = take_spot(&mut arguments)?;
            arguments.push(main.unwrap_or_else(|| spot.file.clone()).into());
            let passes = passes(arguments, &side.map_or(vec![Side::Host, Side::Device], |side| vec![side]))?;
            print(&passes[0], Explanation::of(&passes, &spot)?, |explanation, out| match format {
                Format::Text if all => write!(out, "{explanation:#}"),
                format => write_as(format, explanation, out),
            })
        }
        ReportCommand::Calls { side, divergent, format, compiler } => {
            let other = if side == Side::Host { Side::Device } else { Side::Host };
            list_calls(&passes(compiler.arguments, &[side, other][..=usize::from(divergent)])?, format)
        }
        ReportCommand::Targets { side, all, format, compiler } => {
            let pass = &passes(compiler.arguments, &[side])?[0];
            print(pass, pass.analyze(|analysis| analysis.targets(all))?, |targets, out| write_as(format, targets, out))
        }
        ReportCommand::Graph { why, all, format, compiler } => {
            graph(&passes(compiler.arguments, &[Side::Device])?[0], why.as_deref(), all, format)
        }
    }
}

/// Removes the `FILE:LINE[:COL]` from among the flags.
fn take_spot(arguments: &mut Vec<OsString>) -> Result<Spot, Failure> {
    let spot = |word: &OsString| word.to_str().filter(|word| !word.starts_with('-')).and_then(Spot::parse);
    let found = arguments.iter().enumerate().find_map(|(index, word)| Some((index, spot(word)?)));
    let (index, spot) = found.ok_or(Failure::Usage("`explain` needs a place: FILE:LINE or FILE:LINE:COL".into()))?;
    arguments.remove(index);
    Ok(spot)
}

/// The calls of the first pass; with a second pass, only the divergent ones.
fn list_calls(passes: &[Pass], format: Format) -> Result<Outcome, Failure> {
    let listed = analyze_all(passes, |analysis| analysis.calls(&CallGraph::of_unit(analysis)))?
        .map(|sides| sides.into_iter().reduce(|own, other| calls::divergent(own, &other)).unwrap_or_default());
    print(&passes[0], listed, |calls: &Vec<Call>, out| match format {
        Format::Text => write!(out, "{}", calls::Listing(calls)),
        Format::Json => calls.iter().try_for_each(|call| writeln!(out, "{}", serde_json::to_string(call)?)),
    })
}

fn graph(pass: &Pass, why: Option<&str>, all: bool, format: GraphFormat) -> Result<Outcome, Failure> {
    let mut analyzed = pass.analyze(|analysis| analysis.graph())?;
    if let Some((graph, name)) = analyzed.found.as_mut().zip(why) {
        let doubt = if graph.is_complete() { "" } else { ", unless through code that is not resolved" };
        *graph = graph.why(name).ok_or(Failure::Other(format!("no kernel reaches `{name}`{doubt}")))?;
    }
    if !all && why.is_none() && !matches!(format, GraphFormat::Json) {
        analyzed = analyzed.map(|graph| graph.folded());
    }
    print(pass, analyzed, |graph, out| match format {
        GraphFormat::Tree => write!(out, "{}", Tree(graph)),
        GraphFormat::Dot => write!(out, "{}", Dot(graph)),
        GraphFormat::Json => write_json(graph, out),
    })
}

/// Writes the report, unless the preprocessor has found an error. Colours reach only a terminal.
fn print<T>(
    pass: &Pass,
    Analyzed { found, messages }: Analyzed<T>,
    write: impl FnOnce(&T, &mut dyn Write) -> io::Result<()>,
) -> Result<Outcome, Failure> {
    if let Some(found) = &found {
        let has_colour = pass.job.flags.output.is_none() && AutoStream::choice(&io::stdout()) != ColorChoice::Never;
        pass.job.write_output(|out| {
            let mut text = Vec::new();
            write(found, &mut text)?;
            if has_colour {
                return out.write_all(&text);
            }
            let mut out = BufWriter::new(out);
            anstream::adapter::strip_bytes(&text).try_for_each(|plain| out.write_all(plain))?;
            out.flush()
        })?;
    }
    Ok(Outcome { messages: messages.into(), status: found.is_none().into() })
}

fn write_as(format: Format, value: &(impl Display + Serialize), out: &mut dyn Write) -> io::Result<()> {
    match format {
        Format::Text => write!(out, "{value}"),
        Format::Json => write_json(value, out),
    }
}

fn write_json(value: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{}", serde_json::to_string_pretty(value)?)
}
