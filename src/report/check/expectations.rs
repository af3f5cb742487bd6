//! Reads comments such as `// expected-error@+1 2 {{text}}` from the user's files, in clang's notation.
//!
//! Whatever the lexer crosses between two tokens is a comment or blank, so only those gaps are searched.
//!
//! Invariant: a comment in a skipped group expects nothing. A snapshot does not record those groups, so the
//! files are read afresh here.

use std::ops::{Range, RangeInclusive};
use std::path::Path;
use std::sync::Arc;

use memchr::memmem;

use super::message::{Site, Writer};
use crate::diag::{Failure, Severity};
use crate::files::real_path;
use crate::job::{Job, Reading};
use crate::lex::{Kind, Lexer};
use crate::pp::Unit;
use crate::report::pass::Pass;
use crate::source::{Id, Inclusion, Interner};

pub struct Directive {
    /// Where it is written.
    pub site: Site,
    pub meaning: Meaning,
}

pub enum Meaning {
    Expects(Expectation),
    NoDiagnostics,
    Malformed(&'static str),
}

pub struct Expectation {
    pub severity: Severity,
    /// None stands for any.
    pub file: Option<Arc<Path>>,
    pub line: Option<u32>,
    pub count: RangeInclusive<usize>,
    pub text: String,
}

/// The directives that one pass reads. `prefixes` are the words that stand for `expected`.
pub fn directives(pass: &Pass, prefixes: &[String]) -> Result<Vec<Directive>, Failure> {
    let unit = read_afresh(&pass.job)?;
    let mut skipped = unit.skipped.clone();
    skipped.sort_by_key(|span| span.start);
    let (mut writer, mut directives) = (Writer::new(&unit.sources, pass.side), Vec::new());
    for inclusion in unit.sources.inclusions.iter().filter(|inclusion| !inclusion.note(0).owner.is_system()) {
        let text = unit.sources.text(inclusion).logical();
        for gap in gaps(&unit, inclusion) {
            for (offset, word, rest) in openings(&text[gap.clone()], prefixes) {
                let pos = inclusion.start.plus(gap.start + offset);
                let earlier = &skipped[..skipped.partition_point(|span| span.start <= pos)];
                if earlier.last().is_none_or(|span| span.end <= pos) {
                    let site = writer.site(pos.into());
                    directives.extend(meaning(word, rest, &site).map(|meaning| Directive { site, meaning }));
                }
            }
        }
    }
    Ok(directives)
}

/// The job's unit, with the headers of a named snapshot read from their files.
fn read_afresh(job: &Job) -> Result<Unit, Failure> {
    let (mut host, mut arguments) = (job.host_compiler()?, job.arguments.clone());
    if job.reading.include_pch.is_some() {
        let mut preprocessor = job.preprocessor(&mut host)?;
        preprocessor.load_main(&job.input)?;
        for header in job.read_prelude(&mut preprocessor)? {
            arguments.extend(["-include".into(), header.path().into()]);
        }
    }
    let job = Job::new(job.compiler.clone(), arguments, Reading { include_pch: None, ..job.reading.clone() })?;
    let mut preprocessor = job.started(&mut host)?;
    preprocessor.read_rest();
    Ok(preprocessor.finish())
}

/// The offsets of the text before each token, and after the last.
fn gaps(unit: &Unit, inclusion: &Inclusion) -> Vec<Range<usize>> {
    let text = unit.sources.files[inclusion.file].text();
    let (mut lexer, mut names) = (Lexer::new(text.clone(), inclusion.start, unit.dialect), Interner::default());
    let mut gaps = Vec::new();
    loop {
        let (start, token) = (lexer.offset(), lexer.next(&mut names, |_| false));
        gaps.push(start..token.loc.pos.index() - inclusion.start.index());
        if token.kind == Kind::End {
            return gaps;
        }
    }
}

/// Each `PREFIX-WORD` in a comment: its offset, the word, and the rest of the line.
fn openings<'a>(comment: &'a [u8], prefixes: &'a [String]) -> impl Iterator<Item = (usize, &'a str, &'a str)> {
    let in_word = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    prefixes.iter().filter(|prefix| prefix.len() < comment.len()).flat_map(move |prefix| {
        let starts_word = move |&at: &usize| at == 0 || !in_word(comment[at - 1].into());
        memmem::find_iter(comment, prefix).filter(starts_word).filter_map(move |at| {
            let line = comment[at + prefix.len()..].split(|&byte| byte == b'\n').next()?;
            let line = line.utf8_chunks().next()?.valid().strip_prefix('-')?;
            let (word, rest) = line.split_at(line.find(|c| !in_word(c)).unwrap_or(line.len()));
            Some((at, word, rest))
        })
    })
}

/// None if the word makes no directive.
fn meaning(word: &str, rest: &str, site: &Site) -> Option<Meaning> {
    let severity = match word {
        "error" => Severity::Error,
        "warning" => Severity::Warning,
        "note" => Severity::Note,
        "no-diagnostics" => return Some(Meaning::NoDiagnostics),
        "error-re" | "warning-re" | "note-re" => {
            return Some(Meaning::Malformed("regular expressions are not supported"));
        }
        _ => return None,
    };
    Some(expectation(severity, rest, site).map_or_else(Meaning::Malformed, Meaning::Expects))
}

/// Reads `[@PLACE] [COUNT] {{TEXT}}`.
fn expectation(severity: Severity, rest: &str, site: &Site) -> Result<Expectation, &'static str> {
    let (head, body) = rest.split_once("{{").ok_or("expected `{{` and the text of the message")?;
    // More braces may open the text, so that it can hold `}}`.
    let text = body.trim_start_matches('{');
    let (text, _) = text.split_once(&"}".repeat(2 + body.len() - text.len())).ok_or("the text has no closing `}}`")?;
    let mut words = head.split_whitespace().peekable();
    let (file, line) = match words.next_if(|word| word.starts_with('@')) {
        Some(word) => place(&word[1..], site).ok_or("expected a line after `@`")?,
        None => (Some(site.path.clone()), Some(site.place.line)),
    };
    let count = words.next().map_or(Some(1..=1), count).filter(|_| words.next().is_none());
    let count = count.ok_or("expected a count such as `2`, `1+` or `0-1`")?;
    Ok(Expectation { severity, file, line, count, text: text.trim().into() })
}

/// Reads `+N`, `-N`, `N`, `*`, or `FILE:N`, where either part may be `*`.
fn place(word: &str, site: &Site) -> Option<(Option<Arc<Path>>, Option<u32>)> {
    let (file, line) = match word.rsplit_once(':') {
        Some(("*", line)) => (None, line),
        Some((name, line)) => (Some(real_path(&site.path.with_file_name("").join(name))), line),
        None => (Some(site.path.clone()), word),
    };
    let line = match line.as_bytes().first()? {
        b'*' => None,
        b'+' | b'-' => Some(site.place.line.checked_add_signed(line.parse().ok()?)?),
        _ => Some(line.parse().ok()?),
    };
    Some((file, line))
}

/// Reads `N`, `N+`, `+` or `N-M`.
fn count(word: &str) -> Option<RangeInclusive<usize>> {
    if let Some(least) = word.strip_suffix('+') {
        return Some(if least.is_empty() { 1 } else { least.parse().ok()? }..=usize::MAX);
    }
    let (least, most) = word.split_once('-').unwrap_or((word, word));
    Some(least.parse().ok()?..=most.parse().ok()?).filter(|range| !range.is_empty())
}
