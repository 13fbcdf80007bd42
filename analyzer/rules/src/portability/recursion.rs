//! Cycles in the call graph.

use cllint_base::diagnostic::Diagnostic;
use cllint_base::id::{IndexVec, index_vec};
use cllint_base::rules::RECURSION;
use cllint_base::token::TokenRange;
use cllint_front::sema::model::GlobalId;
use cllint_front::syntax::ast::ExprId;
use cllint_front::unit::Unit;
use rustc_hash::FxHashSet;

use crate::check::{Check, Checks};

pub(super) const CHECKS: Checks = Checks::of(&RECURSION, &[Check::Program(check)]);

/// The steps of a cycle that a message spells out.
const STEPS_SHOWN: usize = 6;

/// Each cycle costs a walk along it, and more than these tell the reader nothing.
const MOST_CYCLES: usize = 200;

#[derive(Clone, Copy, PartialEq)]
enum State {
    Unseen,
    /// At this depth of the path.
    Open(usize),
    Done,
}

/// A function on the path, and how many of its calls have been followed.
struct Step {
    function: GlobalId,
    followed: usize,
}

fn check(unit: &Unit<'_>, found: &mut Vec<Diagnostic>) {
    let mut states: IndexVec<GlobalId, _> = index_vec![State::Unseen; unit.globals.decls.len()];
    let mut reported = FxHashSet::default();
    let (mut path, mut cycles) = (Vec::new(), 0);
    for root in unit.items.iter().filter_map(|item| item.model.function) {
        if states[root] == State::Unseen {
            states[root] = State::Open(0);
            path.push(Step { function: root, followed: 0 });
        }
        while let Some(step) = path.last_mut() {
            let Some(&(_, callee)) = calls(unit, step.function).get(step.followed) else {
                states[step.function] = State::Done;
                path.pop();
                continue;
            };
            step.followed += 1;
            match states[callee] {
                State::Unseen => {
                    states[callee] = State::Open(path.len());
                    path.push(Step { function: callee, followed: 0 });
                }
                State::Open(depth) if cycles < MOST_CYCLES && !reported.contains(&callee) => {
                    cycles += 1;
                    let diagnostic = cycle(unit, &path[depth..]);
                    reported.extend(diagnostic.is_some().then_some(callee));
                    found.extend(diagnostic);
                }
                State::Open(_) | State::Done => {}
            }
        }
    }
}

fn calls<'a>(unit: &Unit<'a>, function: GlobalId) -> &'a [(ExprId, GlobalId)] {
    unit.definition(function).map_or(&[], |cx| &cx.model.calls)
}

/// The call by which the path leaves a function, unless it is never made from there.
fn real_call(unit: &Unit<'_>, step: &Step) -> Option<TokenRange> {
    use cllint_front::syntax::ast::ExprKind::{Block, Query};
    let cx = unit.definition(step.function)?;
    let call = cx.range(cx.model.calls[step.followed - 1].0);
    let mut holders = cx.ast.exprs.iter().filter(|it| matches!(it.kind, Block(..) | Query(..)));
    (!holders.any(|holder| holder.range.contains(call.first))).then_some(call)
}

fn cycle(unit: &Unit<'_>, steps: &[Step]) -> Option<Diagnostic> {
    let places: Vec<_> = steps.iter().map(|step| real_call(unit, step)).collect::<Option<_>>()?;
    let name =
        |index: usize| unit.text(unit.global(steps[index % steps.len()].function).name.symbol);
    let (start, shown) = (name(0), steps.len().min(STEPS_SHOWN));
    let message = if steps.len() == 1 {
        format!("`{start}` calls itself, which OpenCL C forbids")
    } else {
        let path: String = (0..shown).flat_map(|index| [name(index), " -> "]).collect();
        let gap = if shown < steps.len() { "... -> " } else { "" };
        format!("`{start}` calls itself, which OpenCL C forbids: {path}{gap}{start}")
    };
    let (&closing, earlier) = places.split_last()?;
    let mut diagnostic = RECURSION.at(closing, message).about(name(0)).help("rewrite it as a loop");
    for (index, &place) in earlier.iter().enumerate().take(STEPS_SHOWN) {
        let (caller, callee) = (name(index), name(index + 1));
        diagnostic = diagnostic.related(place, format!("`{caller}` calls `{callee}`"));
    }
    Some(diagnostic)
}

#[cfg(test)]
mod tests {
    use super::RECURSION;
    use crate::testing::{check_rule, findings};

    #[test]
    fn a_cycle_is_reported_once_where_it_closes() {
        check_rule(
            &RECURSION,
            r"
#define AGAIN(n) fibonacci(n)
int fibonacci(int n) {
    return n < 2 ? n : AGAIN(n - 1) + AGAIN(n - 2);
    //                 ^^^^^^^^^^^^ warning: recursion
}",
        );
    }

    #[test]
    fn the_message_shows_the_path() {
        let found =
            findings("int b(int); int a(int n) { return b(n); } int b(int n) { return a(n); }");
        assert!(found.len() == 1 && found[0].message.ends_with("a -> b -> a"), "{found:?}");
    }

    #[test]
    fn shared_callees_overloads_and_enqueuing_are_no_cycles() {
        check_rule(
            &RECURSION,
            r"
// options: -cl-std=CL2.0
int leaf(int n) { return n + sizeof(leaf(n)); }
int middle(int n) { return leaf(n); }
int top(int n) { return middle(n) + leaf(n); }
__attribute__((overloadable)) int twice(int n) { return 2 * n; }
__attribute__((overloadable)) int twice(float x) { return twice((int)x); }
kernel void again(int n) {
    if (n > 0) enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), ^{ again(n - 1); });
}",
        );
    }
}
