//! The round-trip tester: at each cut, store the state, load it afresh, read on, and compare with a straight run.

use super::{format, origin, restore};
use crate::diag::{self, Diagnostic, Failure};
use crate::job::Job;
use crate::pp::{Preprocessor, Unit};
use crate::source::{Loc, Pos, Sources};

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
pub fn verify(job: &Job, at: Option<u32>, progress: &mut dyn FnMut(Progress)) -> Result<Verified, Failure> {
    let [mut straight_host, mut cutting_host, mut resumed_host] =
        [job.host_compiler()?, job.host_compiler()?, job.host_compiler()?];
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
    let mut cutting = job.started(&mut cutting_host)?;
    let (mut tried, mut last, mut difference) = (0, None, None);
    for (done, &cut) in cuts.iter().enumerate() {
        progress(Progress { done, total: cuts.len() });
        // Reading stops at the next line on which no macro call is open, so several cuts may fall together.
        let Some(stopped) = cutting.read_until(cut).filter(|&stopped| last.replace(stopped) != Some(stopped)) else {
            continue;
        };
        let mut bytes = Vec::new();
        format::write_one(&mut bytes, &origin(&cutting, Vec::new()), &cutting.image(false))
            .map_err(Failure::io("store", &job.input))?;
        let mut resumed = job.preprocessor(&mut resumed_host)?;
        resumed.load_main(&job.input)?;
        tried += 1;
        let why = restore(&mut resumed, &bytes).err().or_else(|| {
            resumed.read_rest();
            compare(&straight, &resumed)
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
    ASPECTS.iter().find_map(|(what, aspect)| {
        let lines = [aspect(straight), aspect(resumed)];
        let at = (0..lines[0].len().max(lines[1].len())).find(|&at| lines[0].get(at) != lines[1].get(at))?;
        let [wanted, found] =
            lines.each_ref().map(|lines| lines.get(at).map_or("nothing more".into(), |line| format!("`{line}`")));
        Some(format!("{what} differ: the straight run has {wanted}, the resumed one {found}"))
    })
}
