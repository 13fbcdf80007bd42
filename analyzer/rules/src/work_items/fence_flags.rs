use cllint_base::diagnostic::{Diagnostic, Place, Safety, Suggestion};
use cllint_base::rules::FENCE_FLAGS;
use cllint_base::token::{TokenId, TokenKind};
use cllint_flow::Flow;
use cllint_flow::trace::{Action, CollectiveKind, Trace, fence};
use cllint_front::syntax::ast::{BinaryOp, ExprId, ExprKind};
use cllint_front::types::Space;
use cllint_front::unit::{BuiltinCall, Context};
use rustc_hash::FxHashMap;

use super::launch_wording::under_launch;
use super::races::{self, WeakFence};
use super::wording;
use crate::check::{Check, Checks};
use crate::queries::Queries;

pub(super) const CHECKS: Checks =
    Checks::of(&FENCE_FLAGS, &[Check::Flow(check), Check::BuiltinCall(check_operator)]);

fn check(cx: &Context<'_>, flow: &Flow, found: &mut Vec<Diagnostic>) {
    let is_misjoined = |fence: &&WeakFence| {
        let mut calls = cx.builtin_calls().filter(|it| cx.range(it.expr) == fence.barrier.range);
        calls.any(|call| misjoined(cx, &call).is_some())
    };
    let Some(trace) = flow.kernel() else { return };
    let between_items = &races::find(flow).weak_fences;
    let within_one = of_image(trace).filter(|_| between_items.iter().all(|it| it.space.is_some()));
    let fences = between_items.iter().chain(&within_one).filter(|it| !is_misjoined(it));
    found.extend(fences.map(|it| under_launch(cx, flow, report(cx, it))));
}

/// Finds a write to an image and a read of it that only barriers without the image flag separate.
/// An image needs its flag even within one work-item.
pub(super) fn of_image(trace: &Trace) -> Option<WeakFence> {
    if trace.has_memory_fence {
        return None;
    }
    let (mut written, mut weak) = (FxHashMap::default(), None);
    for (index, event) in trace.events.iter().enumerate() {
        match &event.action {
            Action::Access(access) => {
                let Some(image) =
                    trace.terms.object(access.address).filter(|&it| trace[it].is_image)
                else {
                    continue;
                };
                if access.kind.writes() {
                    written.insert(image, index);
                } else if let (Some(&write), Some(barrier)) = (written.get(&image), weak)
                    && write < barrier
                {
                    return Some(WeakFence::new(
                        trace,
                        barrier,
                        None,
                        [trace.events[write].site, event.site],
                    ));
                }
            }
            Action::Collective(collective) => {
                let CollectiveKind::Barrier(flags, _) = collective.kind else { continue };
                match trace.terms.as_constant(flags) {
                    Some(flags) if flags & fence::IMAGE == 0 => weak = Some(index),
                    _ => written.clear(),
                }
            }
            _ => {}
        }
    }
    None
}

fn check_operator(cx: &Context<'_>, call: &BuiltinCall<'_>) -> Option<Diagnostic> {
    let operator = misjoined(cx, call)?;
    let effect = match cx.integer(call.arguments[0])? {
        0 => "none of them",
        _ => "`CLK_LOCAL_MEM_FENCE` alone",
    };
    let message = format!("joining these flags with `{}` gives {effect}", cx.token_text(operator));
    let fix = Suggestion::new(Safety::Unsafe, "write `|`").replace(operator, "|");
    Some(cx.once_per_macro(FENCE_FLAGS.at(operator, message).fix(fix), operator))
}

/// The operator between two fence flags in a call's first argument, if it is the wrong one.
fn misjoined(cx: &Context<'_>, call: &BuiltinCall<'_>) -> Option<TokenId> {
    let ExprKind::Binary(BinaryOp::BitAnd | BinaryOp::And | BinaryOp::Or, left, right) =
        cx.shape(*call.arguments.first()?)
    else {
        return None;
    };
    let is_flag = |operand: ExprId| {
        let (range, output) = (cx.range(operand), cx.preprocessed);
        let name = output.macro_of(range.first).map_or("", |name| cx.text(name));
        range.first == range.last && name.starts_with("CLK_") && name.ends_with("_MEM_FENCE")
    };
    (is_flag(left) && is_flag(right) && cx.integer(left) != cx.integer(right))
        .then(|| cx.operator_after(left))
}

fn report(cx: &Context<'_>, fence: &WeakFence) -> Diagnostic {
    let memory = match fence.space {
        Some(Space::Local) => "`local` memory",
        Some(_) => "`global` memory",
        None => "images",
    };
    let flag = wording::fence_flag(fence.space);
    let name = wording::callee(cx, fence.barrier);
    let [before, after] = fence.accesses;
    let message = format!("this `{name}` lacks `{flag}`, so it does not order {memory}");
    let fix = Suggestion::new(Safety::Unsafe, format!("add `{flag}`"));
    // `?:`, `&&` and `||` bind less tightly than `|`.
    let binds_loosely = |token: TokenId| {
        let kind = cx.preprocessed.tokens[token.index()].kind;
        matches!(kind, TokenKind::Question | TokenKind::AmpAmp | TokenKind::PipePipe)
    };
    let fix = if cx.snippet(fence.flags) == "0" {
        Some(fix.replace(fence.flags, flag))
    } else {
        let end = Place::Before(fence.flags.last.next());
        (!fence.flags.iter().any(binds_loosely)).then(|| fix.replace(end, format!(" | {flag}")))
    };
    wording::at(&FENCE_FLAGS, fence.barrier, message)
        .related(before.range, "one work-item gets here before it")
        .related(after.range, "and another touches the same location after it")
        .fix(fix)
}

#[cfg(test)]
mod tests {
    use crate::testing::{check, fixed};

    #[test]
    fn blames_only_a_barrier_that_is_relied_on() {
        check(
            r"
// options: -cl-std=CL2.0
kernel void exchanges(global int *a, local int *s) {
    s[get_local_id(0)] = a[get_global_id(0)];
    barrier(CLK_GLOBAL_MEM_FENCE);
    // expect: warning: fence-flags
    a[get_global_id(0)] = s[0];
}
kernel void has_another(global int *a, local int *s) {
    s[get_local_id(0)] = a[get_global_id(0)];
    barrier(CLK_GLOBAL_MEM_FENCE);
    barrier(CLK_LOCAL_MEM_FENCE);
    barrier(0);
    a[get_global_id(0)] = s[0];
}
kernel void paints(read_write image1d_t image, global int4 *out) {
    int l = get_local_id(0);
    write_imagei(image, l, (int4)(l));
    barrier(CLK_GLOBAL_MEM_FENCE);
    // expect: warning: fence-flags
    out[l] = read_imagei(image, l ^ 1);
}",
        );
    }

    #[test]
    fn adds_the_flag() {
        let kernel = |flags| {
            format!(
                "kernel void k(global int *a, local int *s) {{ s[get_local_id(0)] = 1; barrier({flags}); a[get_global_id(0)] = s[0]; }}"
            )
        };
        assert_eq!(fixed(&kernel("0")), kernel("CLK_LOCAL_MEM_FENCE"));
        let both = kernel("CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE");
        for operator in ["&", "&&", "||"] {
            assert_eq!(fixed(&both.replace('|', operator)), both);
        }
        assert_eq!(fixed(&kernel("CLK_GLOBAL_MEM_FENCE")), both);
    }
}
