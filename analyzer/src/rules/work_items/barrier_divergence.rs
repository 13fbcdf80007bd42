use super::wording;
use crate::diagnostic::Diagnostic;
use crate::flow::{Cause, Divergence, Flow, Origin, Scope};
use crate::unit::Context;

declare_rule! {
    /// Finds a barrier that some work-items of a group reach and others do not, or not as often.
    /// The kernel may hang, or go on with data that is not ready. The same holds for the
    /// `work_group_*` and `sub_group_*` collectives, asynchronous copies and waits, and for those of
    /// their arguments that must be the same for all.
    /// ```opencl,bad
    /// kernel void flip(global int *a, local int *s, uint n) {
    ///     size_t l = get_local_id(0), i = get_global_id(0);
    ///     if (i >= n) return;
    ///     s[l] = a[i];
    ///     barrier(CLK_LOCAL_MEM_FENCE);
    ///     a[i] = s[l ^ 1];
    /// }
    /// ```
    /// Guard the work, not the barrier:
    /// ```opencl,good
    /// kernel void flip(global int *a, local int *s, uint n) {
    ///     size_t l = get_local_id(0), i = get_global_id(0);
    ///     s[l] = i < n ? a[i] : 0;
    ///     barrier(CLK_LOCAL_MEM_FENCE);
    ///     if (i < n) a[i] = s[l ^ 1];
    /// }
    /// ```
    /// The rule assumes that an argument such as `n` can have any value, and that data which each
    /// work-item loads from its own address differs. It cannot see that the host always passes a
    /// multiple of the work-group size, nor follow a value through a private array with computed
    /// subscripts.
    name: "barrier-divergence", severity: Warning, spec: "synchronization-functions",
    checks: [Flow(check)]
}

fn check(cx: &Context<'_>, flow: &Flow, found: &mut Vec<Diagnostic>) {
    found.extend(flow.divergences.iter().map(|divergence| report(cx, divergence)));
}

fn report(cx: &Context<'_>, divergence: &Divergence) -> Diagnostic {
    let Divergence { site, scope, cause, others, .. } = *divergence;
    let name = wording::callee(cx, site);
    let group = if scope == Scope::WorkGroup { "work-group" } else { "sub-group" };
    let diagnostic = match cause {
        Cause::Argument(argument) => {
            let text = cx.snippet(argument);
            wording::at(
                &RULE,
                site,
                format!("`{name}` needs the same `{text}` from all work-items of a {group}"),
            )
            .related(argument, "this differs between work-items")
        }
        Cause::Condition(condition) => {
            let message = format!("not all work-items of a {group} reach this `{name}` together");
            let mut diagnostic = wording::at(&RULE, site, message).help(format!(
                "let every work-item reach `{name}`, and put only the work under the condition"
            ));
            if let Some(condition) = condition {
                diagnostic = diagnostic
                    .related(condition, "this holds for some work-items and not for others");
            }
            diagnostic
        }
    };
    let diagnostic = with_chain(cx, diagnostic, &divergence.chain);
    match others {
        0 => diagnostic,
        1 => diagnostic.note("one more call diverges for the same reason"),
        _ => diagnostic.note(format!("{others} more calls diverge for the same reason")),
    }
}

/// Shows the first variables on the way back to an id, and that id.
fn with_chain(cx: &Context<'_>, mut diagnostic: Diagnostic, chain: &[Origin]) -> Diagnostic {
    const MOST_VARIABLES: usize = 3;
    let mut names = Vec::new();
    for &origin in chain {
        match origin {
            Origin::Variable(token) => {
                let name = cx.token_text(token);
                if names.len() < MOST_VARIABLES && !names.contains(&name) {
                    names.push(name);
                    diagnostic =
                        diagnostic.related(token, format!("`{name}` differs between work-items"));
                }
            }
            Origin::Call(call) => return diagnostic.related(call, "the difference starts here"),
        }
    }
    diagnostic
}
