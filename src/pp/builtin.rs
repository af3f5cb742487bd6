//! Macros and operators that the preprocessor computes ([cpp.predefined], [cpp.cond], [cpp.pragma.op]).

use std::os::unix::ffi::OsStrExt;

use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};

use super::Preprocessor;
use super::macros::Macro;
use crate::diag::Failure;
use crate::lex::{self, Flags, Kind, Token};
use crate::source::{ExpansionId, Loc, Sources, sym};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    File,
    FileName,
    BaseFile,
    Line,
    IncludeLevel,
    Counter,
    Date,
    Time,
    Timestamp,
    Pragma,
    HasInclude,
    HasIncludeNext,
    /// An operator such as `__has_builtin`, which the host compiler answers.
    Question,
}

impl Builtin {
    /// Stored snapshots index this list, so it only grows at its end.
    pub const ALL: [(&str, Self); 13] = [
        ("", Self::Question),
        ("__FILE__", Self::File),
        ("__FILE_NAME__", Self::FileName),
        ("__BASE_FILE__", Self::BaseFile),
        ("__LINE__", Self::Line),
        ("__INCLUDE_LEVEL__", Self::IncludeLevel),
        ("__COUNTER__", Self::Counter),
        ("__DATE__", Self::Date),
        ("__TIME__", Self::Time),
        ("__TIMESTAMP__", Self::Timestamp),
        ("_Pragma", Self::Pragma),
        ("__has_include", Self::HasInclude),
        ("__has_include_next", Self::HasIncludeNext),
    ];
}

impl Preprocessor<'_> {
    pub(super) fn define_builtins(&mut self) {
        let own = Builtin::ALL.iter().map(|row| row.0).zip(1..).skip(1);
        let all: Vec<_> = own.chain(self.host.profile.operators().map(|name| (name, 1))).collect();
        for (name, builtin) in all {
            let name = self.intern(name.as_bytes());
            self.macros.define(name, Macro { builtin, ..Macro::default() });
        }
    }

    /// The token that replaces `name`, if any.
    pub(super) fn expand_builtin(&mut self, builtin: Builtin, name: Token, expansion: ExpansionId) -> Option<Token> {
        self.is_volatile |= matches!(builtin, Builtin::BaseFile | Builtin::Date | Builtin::Time | Builtin::Timestamp);
        let sources = &self.unit.sources;
        // Where the chain of macros that led here was written; that may be inside another macro's arguments.
        let written = sources.backtrace(name.loc).last().map_or(name.loc.pos, |expansion| expansion.call.pos);
        let file = || sources.names.get(sources.presumed(written).name);
        let number = |value: usize| value.to_string().into_bytes();
        let spelling = match builtin {
            Builtin::File => self.file_literal(file()),
            Builtin::FileName => lex::quote(file().rsplit(|&byte| byte == b'/').next()?),
            Builtin::BaseFile => self.file_literal(sources.names.get(sources.files[Sources::MAIN_FILE].path)),
            Builtin::Line => number(sources.presumed(written).line as usize),
            Builtin::IncludeLevel => number(self.includers.len()),
            Builtin::Counter => {
                self.counter = self.counter.wrapping_add(1);
                number(self.counter.wrapping_sub(1) as usize)
            }
            Builtin::Date => format_time(&translation_time(), "%b %e %Y"),
            Builtin::Time => format_time(&translation_time(), "%H:%M:%S"),
            Builtin::Timestamp => {
                let seconds = self.headers.files[sources.inclusions[self.file.inclusion].file].stamp.modified.0;
                let time = Timestamp::from_second(seconds).unwrap_or_default();
                format_time(&time.to_zoned_datetime(TimeZone::system()), "%a %b %e %H:%M:%S %Y")
            }
            // gcc leaves the operator alone until the rescan that delivers it to the output.
            Builtin::Pragma if self.file.lexer.in_directive || self.expander.outermost.argument_depth > 0 => {
                return Some(name);
            }
            Builtin::Pragma => {
                self.pragma_operator(name, expansion);
                return None;
            }
            Builtin::HasInclude | Builtin::HasIncludeNext => {
                number(self.has_include(name, builtin == Builtin::HasIncludeNext).into())
            }
            Builtin::Question => self.ask_host(name).unwrap_or_else(|| number(0)),
        };
        let kind = if spelling.starts_with(b"\"") { Kind::String } else { Kind::Number };
        let flags = (name.flags & (Flags::LAYOUT | Flags::SYSTEM)) | Flags::SEAM | Flags::BUILTIN;
        self.expander.carry |= Flags::SEAM;
        Some(Token { sym: self.intern(&spelling), loc: Loc { expansion, ..name.loc }, kind, flags })
    }

    fn file_literal(&self, name: &[u8]) -> Vec<u8> {
        let mut maps = self.flags.file_prefixes.iter().rev();
        let mapped = maps.find_map(|(old, new)| Some([new.as_bytes(), name.strip_prefix(old.as_bytes())?].concat()));
        lex::quote(mapped.as_deref().unwrap_or(name))
    }

    /// Reads the token `symbol` that the operator `name` needs next.
    pub(super) fn expect_after(&mut self, name: Token, symbol: crate::source::Symbol) -> Option<()> {
        let token = self.next_expanded();
        if token.sym == symbol {
            return Some(());
        }
        if token.kind == Kind::End {
            self.unread_end(token);
        }
        self.error(name.loc, format!("`{}` lacks a `{}`", self.text(name.sym), self.text(symbol)));
        None
    }

    /// The tokens in the parentheses after the operator `name`.
    pub(super) fn operand(&mut self, name: Token, expand: bool) -> Option<Vec<Token>> {
        self.nested(name, |this| {
            this.expect_after(name, sym::L_PAREN)?;
            let mut tokens = Vec::new();
            loop {
                let token = if expand { this.next_expanded() } else { this.next_unexpanded() };
                match token.sym {
                    sym::R_PAREN => return Some(tokens),
                    sym::EMPTY => {
                        this.unread_end(token);
                        this.error(name.loc, format!("`{}` lacks a `)`", this.text(name.sym)));
                        return None;
                    }
                    _ => tokens.push(token),
                }
            }
        })
    }

    /// Runs `read`, which may meet another operator, unless operators already nest absurdly deep.
    pub(super) fn nested<T>(&mut self, name: Token, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        const MAX_OPERATOR_DEPTH: usize = 64;
        if self.operator_depth == MAX_OPERATOR_DEPTH {
            self.fatal(name.loc, format!("operators nest more than {MAX_OPERATOR_DEPTH} deep"));
            return None;
        }
        self.operator_depth += 1;
        let result = read(self);
        self.operator_depth -= 1;
        result
    }

    /// Puts a question to the host compiler, and notes that the state depends on the answer.
    pub fn ask(&mut self, question: &str) -> Result<String, Failure> {
        let answer = self.host.ask(question)?.to_owned();
        self.answers.insert(question.into(), answer.clone());
        Ok(answer)
    }

    fn ask_host(&mut self, name: Token) -> Option<Vec<u8>> {
        let operator = self.text(name.sym);
        let operand = self.operand(name, !self.modes.clang || operator.ends_with("attribute"))?;
        let names = &self.unit.sources.names;
        let operand: String = operand.iter().map(|token| names.text(token.sym)).collect();
        match self.ask(&format!("{operator}({operand})")) {
            Ok(answer) => Some(answer.into()),
            Err(failure) => {
                self.error(name.loc, failure.to_string());
                None
            }
        }
    }
}

fn translation_time() -> ZonedDateTime {
    let fixed =
        std::env::var("SOURCE_DATE_EPOCH").ok().and_then(|text| Timestamp::from_second(text.parse().ok()?).ok());
    static NOW: std::sync::LazyLock<ZonedDateTime> = std::sync::LazyLock::new(ZonedDateTime::now);
    fixed.map_or_else(|| NOW.clone(), |time| time.to_zoned_datetime(TimeZone::UTC))
}

fn format_time(time: &ZonedDateTime, format: &str) -> Vec<u8> {
    lex::quote(time.strftime(format).to_string().as_bytes())
}
