//! The round-trip tester: at each cut, store the state, load it afresh, read on, and compare with a straight run.
//!
//! Targets and calls cost far more than the rest, so they are compared at a few cuts that are spread over the file.

use crate::cuda::{Analysis, CallGraph, Language};
use crate::diag::{self, Diagnostic, Failure};
use crate::job::Job;
use crate::outline;
use crate::pp::{Preprocessor, Unit};
use crate::request::setup::side_of;
use crate::snapshot::{Provenance, origin, restore, write_one};
use crate::source::{Loc, Pos, Sources};

/// At how many cuts of a CUDA pass targets and calls are compared.
const RESOLVED_CUTS: usize = 4;

pub struct Progress {
    pub done: usize,
    pub total: usize,
}

pub struct Verified {
    /// That of the straight run.
    pub unit: Unit,
    pub cuts: usize,
    /// The first difference, at its cut.
    pub difference: Option<Diagnostic>,
}

/// Cuts before and after each directive of the main file, or only before the line `at`.
pub fn verify(
    job: &Job,
    at: Option<u32>,
    language: Language,
    progress: &mut dyn FnMut(Progress),
) -> Result<Verified, Failure> {
    let [mut straight_host, mut cutting_host, mut resumed_host] =
        [job.host_compiler()?, job.host_compiler()?, job.host_compiler()?];
    let cplusplus = straight_host.profile.version("__cplusplus");
    let resolve =
        |unit: &Unit| Analysis::run(unit, &outline::parse(&unit.tokens), cplusplus, side_of(job), language, findings);
    let mut straight = job.started(&mut straight_host)?;
    let cuts: Vec<Pos> = match at {
        Some(line) => {
            let starts = straight.unit().sources.files[Sources::MAIN_FILE].line_starts();
            let missing = || Failure::Usage(format!("`{}` has no line {line}", job.input.display()));
            vec![Sources::MAIN.plus(*starts.get((line as usize).wrapping_sub(1)).ok_or_else(missing)? as usize)]
        }
        None => [Sources::MAIN]
            .into_iter()
            .chain(straight.main_directives().iter().flat_map(|span| [span.start, span.end]))
            .collect(),
    };
    straight.read_rest();
    let is_resolvable = job.flags.is_cuda_pass() && !diag::has_errors(&straight.unit().diagnostics);
    let (wanted, mut next_resolved) = (is_resolvable.then(|| resolve(straight.unit())), 0);
    let mut cutting = job.started(&mut cutting_host)?;
    let (mut tried, mut last, mut difference) = (0, None, None);
    for (done, &cut) in cuts.iter().enumerate() {
        progress(Progress { done, total: cuts.len() });
        // Reading stops at the next line on which no macro call is open, so several cuts may fall together.
        let Some(stopped) = cutting.read_until(cut).filter(|&stopped| last.replace(stopped) != Some(stopped)) else {
            continue;
        };
        let mut bytes = Vec::new();
        write_one(&mut bytes, &origin(&cutting, Vec::new()), &cutting.image(false))
            .map_err(Failure::io("store", &job.input))?;
        let mut resumed = job.preprocessor(&mut resumed_host)?;
        resumed.load_main(&job.input)?;
        tried += 1;
        let why = restore(&mut resumed, &bytes, Provenance::ThisProcess).err().or_else(|| {
            resumed.read_rest();
            compare(&straight, &resumed).or_else(|| {
                let wanted = wanted.as_ref().filter(|_| done >= next_resolved)?;
                next_resolved = done + cuts.len().div_ceil(RESOLVED_CUTS);
                let mut both = wanted.iter().zip(resolve(resumed.unit()));
                both.find_map(|((what, wanted), (_, found))| compare_lines(what, [wanted, &found]))
            })
        });
        if let Some(why) = why {
            difference = Some(Diagnostic::error(Loc::from(stopped), format!("after a snapshot taken here, {why}")));
            break;
        }
    }
    Ok(Verified { unit: straight.finish(), cuts: tried, difference })
}

fn place(unit: &Unit, loc: Loc) -> String {
    let place = unit.sources.presumed(unit.sources.site(loc));
    format!("{}:{}:{}", unit.sources.names.text(place.name), place.line, place.column)
}

/// Lines of text that show one aspect of a finished run.
type Aspect = fn(&Preprocessor) -> Vec<String>;

const ASPECTS: [(&str, Aspect); 6] = [
    ("the directives", |run| {
        let (unit, names) = (run.unit(), &run.unit().sources.names);
        unit.marks
            .iter()
            .map(|mark| format!("{:?} {} at {}", mark.kind, names.text(mark.text), place(unit, mark.loc)))
            .collect()
    }),
    ("the regions", |run| {
        let changes =
            run.unit().force_changes.iter().map(|change| format!("depth {} from token {}", change.depth, change.at));
        changes
            .chain(run.pragma_state().force.open.iter().map(|&loc| format!("open since {}", place(run.unit(), loc))))
            .collect()
    }),
    ("the diagnostics", |run| {
        let text = diag::render(&run.unit().diagnostics, &run.unit().sources);
        anstream::adapter::strip_str(&text).to_string().lines().map(String::from).collect()
    }),
    ("the macros", |run| String::from_utf8_lossy(&run.macro_definitions()).lines().map(String::from).collect()),
    ("the plugins' states", |run| {
        run.plugins().iter().map(|plugin| format!("{}: {}", plugin.name, plugin.save().escape_ascii())).collect()
    }),
    ("the counters", |run| vec![format!("__COUNTER__ {}", run.counter())]),
];

/// What the resolver finds, as lines of text.
fn findings(analysis: &Analysis) -> [(&'static str, Vec<String>); 2] {
    fn lines(all: &[impl serde::Serialize]) -> Vec<String> {
        all.iter().filter_map(|one| serde_json::to_string(one).ok()).collect()
    }
    let calls = lines(&analysis.calls(&CallGraph::of_unit(analysis)));
    let targets = analysis.targets(true);
    [("the targets", [lines(&targets.functions), lines(&targets.variables)].concat()), ("the calls", calls)]
}

/// The first difference between two finished runs.
fn compare(straight: &Preprocessor, resumed: &Preprocessor) -> Option<String> {
    let units = [straight.unit(), resumed.unit()];
    let token = |side: usize, at: usize| {
        units[side]
            .tokens
            .get(at)
            .map(|token| (token.spelling(&units[side].sources.names), token.kind, token.flags, token.loc))
    };
    if let Some(at) = (0..units[0].tokens.len().max(units[1].tokens.len())).find(|&at| token(0, at) != token(1, at)) {
        let [wanted, found] = [0, 1].map(|side| match token(side, at) {
            Some((spelling, _, _, loc)) => {
                format!("`{}` at {}", String::from_utf8_lossy(spelling), place(units[side], loc))
            }
            None => "the end".into(),
        });
        return Some(format!("the tokens differ: the straight run has {wanted}, the resumed one {found}"));
    }
    ASPECTS.iter().find_map(|(what, aspect)| compare_lines(what, [&aspect(straight), &aspect(resumed)]))
}

fn compare_lines(what: &str, lines: [&[String]; 2]) -> Option<String> {
    let at = (0..lines[0].len().max(lines[1].len())).find(|&at| lines[0].get(at) != lines[1].get(at))?;
    let [wanted, found] = lines.map(|lines| lines.get(at).map_or("nothing more".into(), |line| format!("`{line}`")));
    Some(format!("{what} differ: the straight run has {wanted}, the resumed one {found}"))
}
