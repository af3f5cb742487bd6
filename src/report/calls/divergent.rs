//! The calls that the other side, or plain nvcc, resolves otherwise.
//!
//! Calls are matched by their place and their caller. One that only one side has, as under `#ifdef __CUDA_ARCH__`,
//! or that either side leaves undecided, is no difference.

use hashbrown::HashMap;
use serde::Serialize;

use super::{Call, Named, Verdict};
use crate::report::Place;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct OtherSide {
    /// None if the call is ill-formed there.
    pub callee: Option<Named>,
}

/// Those of `own` that diverge. `other` has the calls of the other side.
pub fn divergent(own: Vec<Call>, other: &[Call]) -> Vec<Call> {
    let (ours, theirs) = (by_site(&own), by_site(other));
    let instead = |call: &Call| {
        let (ours, theirs) = (&ours[&site(call)], theirs.get(&site(call))?);
        let has = |calls: &[&Call], call: &Call| {
            calls.iter().any(|one| match (&one.callee, &call.callee) {
                (Some(one), Some(other)) => one.is_same(other),
                (one, other) => one == other,
            })
        };
        if has(theirs, call) || ours.iter().chain(theirs).any(|one| one.verdict == Verdict::Undecided) {
            return None;
        }
        // One token may stand for several calls, such as a constructor's and a destructor's.
        let unmatched = theirs.iter().filter(|one| !has(ours, one));
        unmatched.min_by_key(|one| one.kind != call.kind).map(|one| OtherSide { callee: one.callee.clone() })
    };
    let differing =
        own.iter().map(|call| (call, instead(call))).filter(|(call, other)| call.nvcc.is_some() || other.is_some());
    differing.map(|(call, other_side)| Call { other_side, ..call.clone() }).collect()
}

type Site<'c> = (&'c Place, Option<&'c Named>);

fn site(call: &Call) -> Site<'_> {
    (&call.place, call.caller.as_ref())
}

fn by_site(calls: &[Call]) -> HashMap<Site<'_>, Vec<&Call>> {
    let mut sites = HashMap::<_, Vec<_>>::new();
    calls.iter().for_each(|call| sites.entry(site(call)).or_default().push(call));
    sites
}
