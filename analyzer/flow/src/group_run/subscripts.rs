//! The subscripts that a compiler cannot turn into constants, even by unrolling loops.

use cllint_front::unit::Context;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::dependencies::Dependencies;
use crate::known_launch::KnownLaunch;
use crate::linear::{Linear, comparisons};
use crate::summary::Summary;
use crate::term::{Node, Term};
use crate::trace::{Action, Extent, Loop, Site, Trace};
use crate::walk;

#[derive(Clone, Copy, Debug)]
pub struct RuntimeSubscript {
    pub site: Site,
    /// Whether the lanes of a sub-group may have different indices.
    pub differs: bool,
    pub source: IndexSource,
}

/// Those of arrays outside `local` memory. A compiler does not know the launch, so none is used.
pub fn runtime_subscripts(cx: &Context<'_>, summaries: &[Summary]) -> Vec<RuntimeSubscript> {
    let Some(trace) = walk::trace(cx, summaries, KnownLaunch::new(cx, None)) else {
        return Vec::new();
    };
    let found = trace.events.iter().filter_map(|event| {
        let Action::Subscript(subscript) = event.action else { return None };
        if subscript.is_local || !matches!(subscript.extent, Extent::Elements(_)) {
            return None;
        }
        let source = source(&trace, subscript.position)?;
        let differs = trace.dependencies(subscript.position).intersects(Dependencies::LOCAL_IDS);
        Some(RuntimeSubscript { site: event.site, differs, source })
    });
    found.collect()
}

/// What keeps an index from being a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum IndexSource {
    /// A loop whose bounds are not constant.
    Loop,
    /// Branches, as with the top of a stack.
    Branch,
    /// An id, an argument or data.
    Value,
}

fn is_runtime(trace: &Trace, term: Term) -> bool {
    let dependencies = trace.dependencies(term);
    dependencies.intersects(Dependencies::INPUT | Dependencies::IDS | Dependencies::LAUNCH)
        && !dependencies.intersects(Dependencies::EXTERNAL)
}

fn source(trace: &Trace, index: Term) -> Option<IndexSource> {
    const MOST_TERMS: usize = 256;
    let (mut pending, mut seen, mut source) = (vec![index], FxHashSet::default(), None);
    while let Some(term) = pending.pop().filter(|_| seen.len() < MOST_TERMS) {
        if !seen.insert(term) {
            continue;
        }
        let repeated = match trace.terms[term] {
            Node::Carried { first, next, .. } => {
                pending.extend([first, next]);
                trace.loops.iter().find(|it| it.carried.contains(&term))
            }
            Node::Last { value, running, .. } => {
                pending.push(value);
                trace.loop_running(running)
            }
            Node::Select(condition, then, otherwise) => {
                // Who takes part in a loop says nothing of the value that a variable has there.
                if is_runtime(trace, condition) && !is_loop_test(trace, condition) {
                    source = Some(IndexSource::Branch);
                }
                pending.extend([then, otherwise]);
                None
            }
            Node::Query(..) | Node::Argument { .. } | Node::Load(..) => {
                return Some(IndexSource::Value);
            }
            node => {
                pending.extend(node.operands());
                None
            }
        };
        if repeated.is_some_and(|it| !can_unroll(trace, it)) {
            source = source.max(Some(IndexSource::Loop));
        }
    }
    source
}

fn is_loop_test(trace: &Trace, mut condition: Term) -> bool {
    let is_test =
        |term| trace.loops.iter().any(|it| it.running == term || it.only_test == Some(term));
    while let Node::And(outer, inner) = trace.terms[condition] {
        if !is_test(inner) {
            return false;
        }
        condition = outer;
    }
    is_test(condition)
}

/// Whether its count is a constant, as that of `for (y = row - 1; y <= row + 1; y++)` is. A `break`
/// does not stand in the way.
fn can_unroll(trace: &Trace, repeated: &Loop) -> bool {
    let terms = &trace.terms;
    let first_guard =
        || trace.guards.iter().find(|it| trace[it.parent].condition == repeated.running);
    let Some(test) = repeated.only_test.or_else(|| Some(first_guard()?.condition)) else {
        return true;
    };
    let is_constant = |(difference, _): &(Linear, Dependencies)| {
        let mut factors: FxHashMap<Node, i64> = FxHashMap::default();
        for &(atom, factor) in &difference.atoms {
            let start = match terms[atom] {
                Node::Carried { first, .. } if repeated.carried.contains(&atom) => {
                    let step = Linear::step(terms, atom);
                    if step.is_none_or(|it| !it.atoms.is_empty()) {
                        return false;
                    }
                    first
                }
                _ => atom,
            };
            for (atom, by) in
                Linear::of(terms, start).atoms.into_iter().filter(|it| is_runtime(trace, it.0))
            {
                let sum = factors.entry(terms[atom]).or_default();
                *sum = sum.wrapping_add(factor.wrapping_mul(by));
            }
        }
        factors.values().all(|&it| it == 0)
    };
    !is_runtime(trace, test)
        || !trace.dependencies(test).intersects(Dependencies::DATA | Dependencies::HIDDEN)
            && comparisons(terms, test).iter().any(is_constant)
}
