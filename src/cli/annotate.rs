//! `hdpp annotate`: which units to read, and what becomes of the attributes that they lack.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::{Options, progress};
use crate::annotate::{self, Annotation, Project, Survey};
use crate::diag::Failure;
use crate::files;
use crate::launch::Outcome;
use crate::report::count;
use crate::request::task::{Common, Task, pool_for};

#[derive(clap::Args)]
pub struct AnnotateCommand {
    /// Change the files, and print no diff
    #[arg(long, conflicts_with = "check")]
    write: bool,
    /// Exit with 1 if an attribute is missing, or if attributes cannot mend something
    #[arg(long)]
    check: bool,
    /// Write this macro of the project's in place of `__host__ __device__`
    #[arg(long = "macro", value_name = "NAME", value_parser = identifier)]
    name: Option<String>,
    /// Read the CUDA files in this folder's compile_commands.json, or those of them that are named
    #[arg(short = 'p', long, value_name = "BUILD_DIR")]
    build_dir: Option<PathBuf>,
    /// Change only files in this folder [default: the repository that holds the input, or else the working directory]
    #[arg(long, value_name = "FOLDER")]
    project: Option<PathBuf>,
    /// The inputs, `-o DIFF`, and the flags that plain nvcc will get: -I -D -std -arch --expt-relaxed-constexpr ...
    #[arg(value_name = "FILES AND FLAGS", required_unless_present = "build_dir")]
    #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
    arguments: Vec<OsString>,
}

fn identifier(text: &str) -> Result<String, &'static str> {
    crate::lex::is_identifier(text.as_bytes()).then(|| text.into()).ok_or("expected the name of a macro")
}

pub fn annotate(command: AnnotateCommand, options: &Options) -> Result<Outcome, Failure> {
    let common = Common::parse(command.arguments, options, |_| false)?;
    let tasks = common.tasks(command.build_dir.as_deref(), |_| true)?;
    let (pool, name) = (pool_for(&tasks, 1)?, command.name.as_deref());
    let prepare = |task: &Task| {
        let passes = task.every_pass()?;
        let job = &passes[0].job;
        job.refuse_to_replace_input(None)?;
        if job.flags.unsupported.is_some() || job.reading.include_pch.is_some() {
            return Err(Failure::Usage("`annotate` needs hdpp's own preprocessor, and no snapshot".into()));
        }
        Ok((command.project.as_deref().map_or_else(|| Project::around(&job.input), Project::named)?, passes))
    };
    let units = progress::each("preparing", &tasks, &pool, prepare)?;
    let survey = |drafts: &_| {
        progress::each("reading", &units, &pool, |(project, passes)| Survey::of(passes, drafts, project, name))
    };
    let annotation = match annotate::annotate(name, survey)? {
        Ok(annotation) => annotation,
        Err(errors) => return Ok(Outcome { messages: errors.into(), status: 1 }),
    };
    if command.write {
        write(&annotation)?;
    } else {
        print(&annotation, &units[0].0, common.output.as_deref())?;
    }
    let obstacles = if command.write { &annotation.after } else { &annotation.before };
    let is_done = annotation.files.is_empty() && obstacles.is_empty();
    let summary = if is_done { String::new() } else { summary(&annotation, obstacles.len(), command.write) };
    let messages: String = obstacles.iter().map(|own| &*own.rendered).chain([&*summary]).collect();
    Ok(Outcome { messages: messages.into(), status: (command.check && !is_done).into() })
}

fn write(annotation: &Annotation) -> Result<(), Failure> {
    for (path, file) in &annotation.files {
        let refuse = |why| Err(Failure::Other(format!("`{}` {why}, so no file is written", path.display())));
        if path.metadata().map_err(Failure::io("write", path))?.permissions().readonly() {
            return refuse("is read-only");
        } else if std::fs::read(path).map_err(Failure::io("read", path))? != file.old {
            return refuse("has changed meanwhile");
        }
    }
    files::write_together(annotation.files.iter().map(|(path, file)| (&**path, &*file.new)))
}

/// The paths start at the working directory if that holds all the files, and else at the project.
fn print(annotation: &Annotation, project: &Project, output: Option<&Path>) -> Result<(), Failure> {
    if let Some(path) = output.filter(|path| annotation.files.contains_key(&files::real_path(path))) {
        return Err(Failure::Usage(format!("the output would replace the input `{}`", path.display())));
    }
    let working = files::real_path(Path::new("."));
    let holds_all = |folder: &&Path| annotation.files.keys().all(|path| path.starts_with(folder));
    let start = [&*working].into_iter().chain(project.root.ancestors()).find(holds_all).unwrap_or(Path::new("/"));
    files::write_output(output, |out| {
        annotation
            .files
            .iter()
            .try_for_each(|(path, file)| file.write_diff(path.strip_prefix(start).unwrap_or(path), out))
    })
}

fn summary(annotation: &Annotation, obstacles: usize, is_written: bool) -> String {
    let declarations = count(annotation.files.values().map(|file| file.count).sum(), "declaration");
    let (files, state) = (count(annotation.files.len(), "file"), if is_written { "annotated" } else { "to annotate" });
    format!("hdpp: {declarations} {state} in {files}, {}\n", count(obstacles, "warning"))
}
