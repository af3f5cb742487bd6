//! The record of resolutions that are asked about, and of all that the policy has changed.

use std::cell::{Cell, RefCell};

use super::{Candidate, Candidates, Role, Verdict};
use crate::sema::prelude::*;

#[derive(Clone)]
pub struct Resolution<'a> {
    pub at: At,
    pub caller: Caller<'a>,
    pub role: Role,
    pub key: Key,
    pub object: Option<&'a Expr<'a>>,
    pub arguments: Vec<&'a Expr<'a>>,
    pub candidates: Vec<Candidate<'a>>,
    pub verdict: Verdict,
    /// What C++ without the policy says, if that is something else.
    pub plain: Option<Verdict>,
}

#[derive(Default)]
pub(in crate::sema) struct Journal<'a> {
    /// Ascending.
    watched: RefCell<Vec<At>>,
    resolutions: RefCell<Vec<Resolution<'a>>>,
    /// The resolutions now running only try something out.
    is_muted: Cell<bool>,
    consultations: Cell<u64>,
    /// How often the policy alone has made a substitution fail.
    pub(super) refusals: Cell<u64>,
}

impl Journal<'_> {
    pub fn consult(&self) {
        self.consultations.set(self.consultations.get() + 1);
    }

    /// How often the policy has had a say.
    pub fn consultations(&self) -> u64 {
        self.consultations.get()
    }
}

impl<'a> Sema<'a> {
    /// Records the resolutions at these tokens from now on.
    pub fn watch(&self, mut tokens: Vec<At>) {
        tokens.sort_unstable();
        self.journal.watched.replace(tokens);
    }

    pub fn take_resolutions(&self) -> Vec<Resolution<'a>> {
        self.journal.resolutions.take()
    }

    pub(in crate::sema) fn recording<T>(&self, records: bool, work: impl FnOnce() -> T) -> T {
        let was_muted = self.journal.is_muted.replace(!records);
        let result = work();
        self.journal.is_muted.set(was_muted);
        result
    }

    pub(in crate::sema) fn unrecorded<T>(&self, work: impl FnOnce() -> T) -> T {
        self.recording(false, work)
    }
}

impl Candidates<'_, '_> {
    pub(super) fn record(&self, verdict: Verdict) {
        let Self { sema, role, key, object, at, plain, .. } = *self;
        let is_swayed = plain.is_some() && !sema.context.get().is_tentative;
        if plain.is_some() && !is_swayed && verdict == Verdict::NoneViable {
            sema.journal.refusals.update(|count| count + 1);
        }
        if !sema.journal.is_muted.get() && (is_swayed || sema.journal.watched.borrow().binary_search(&at).is_ok()) {
            let (arguments, candidates) = (self.arguments.to_vec(), self.all.clone());
            sema.journal.resolutions.borrow_mut().push(Resolution {
                at,
                caller: sema.caller(),
                role,
                key,
                object,
                arguments,
                candidates,
                verdict,
                plain,
            });
        }
    }
}
