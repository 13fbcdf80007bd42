mod waits;

use cllint_base::diagnostic::Diagnostic;
use cllint_base::rules::ASYNC_COPY;
use cllint_flow::Flow;
use cllint_front::unit::{BuiltinCall, Context};

use self::waits::CopyFault;
use super::launch_wording::under_launch;
use super::wording;
use crate::check::{Check, Checks};

pub(super) const CHECKS: Checks =
    Checks::of(&ASYNC_COPY, &[Check::Flow(check), Check::BuiltinCall(check_stride)]);

fn check(cx: &Context<'_>, flow: &Flow, found: &mut Vec<Diagnostic>) {
    found.extend(waits::find(flow).iter().map(|it| under_launch(cx, flow, report(cx, it))));
}

fn check_stride(cx: &Context<'_>, call: &BuiltinCall<'_>) -> Option<Diagnostic> {
    let ("async_work_group_strided_copy", &[_, _, _, stride, _]) = (call.name, call.arguments)
    else {
        return None;
    };
    let message = "a strided copy is undefined with a stride of 0";
    (cx.integer(stride) == Some(0)).then(|| ASYNC_COPY.at(cx.range(stride), message))
}

fn report(cx: &Context<'_>, fault: &CopyFault) -> Diagnostic {
    const WAIT: &str = "pass the copy's event to `wait_group_events` first";
    match *fault {
        CopyFault::NeverWaited { copy } => {
            let message =
                format!("the kernel ends without waiting for this `{}`", wording::callee(cx, copy));
            wording::at(&ASYNC_COPY, copy, message)
                .help("keep the event that it returns, and pass that to `wait_group_events`")
        }
        CopyFault::LeftRunning { copy, exit } => {
            let message = format!(
                "the kernel may end without waiting for this `{}`",
                wording::callee(cx, copy)
            );
            wording::at(&ASYNC_COPY, copy, message)
                .related(exit.range, "it returns here")
                .help(WAIT)
        }
        CopyFault::UsedEarly { copy, access, is_destination } => {
            let (used, copied) =
                if is_destination { ("used", "writing") } else { ("changed", "reading") };
            let message = format!(
                "`{}` is {used} while a copy may still be {copied} it",
                cx.snippet(access.range)
            );
            wording::at(&ASYNC_COPY, access, message)
                .related(copy.range, "the copy starts here")
                .help(WAIT)
        }
        CopyFault::WrongCount { wait, count, length } => {
            let events = if count == 1 { "event" } else { "events" };
            wording::at(
                &ASYNC_COPY,
                wait,
                format!(
                    "`wait_group_events` waits for {count} {events}, but its list holds {length}"
                ),
            )
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::check;

    #[test]
    fn a_stride_must_not_be_zero() {
        check(
            r"
kernel void k(global int *a, local int *s) {
    event_t done = async_work_group_strided_copy(s, a, 4, 0, 0);
    //                                                    ^ warning: async-copy
    wait_group_events(1, &done);
}",
        );
    }

    #[test]
    fn follows_each_event() {
        check(
            r"
kernel void overwrites(global int *a, local int *s, local int *t) {
    event_t done = async_work_group_copy(s, a, 8, 0);
    // expect: warning: async-copy
    done = async_work_group_copy(t, a, 8, 0);
    wait_group_events(1, &done);
}
kernel void waits_for_one(global int *a, local int *s, local int *t) {
    event_t done[2];
    done[0] = async_work_group_copy(s, a, 8, 0);
    done[1] = async_work_group_copy(t, a, 8, 0);
    wait_group_events(1, done);
    // expect: warning: async-copy
}
kernel void returns(global int *a, local int *s, int n) {
    event_t done = async_work_group_copy(s, a, 8, 0);
    // expect: warning: async-copy
    if (n == 0) return;
    wait_group_events(1, &done);
}
kernel void trusts_a_barrier(global int *a, global int *b, local int *s, int n) {
    event_t done = async_work_group_copy(s, a, n, 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    b[get_global_id(0)] = s[get_local_id(0)];
    // expect: warning: async-copy
    wait_group_events(1, &done);
}
kernel void changes_the_source(global int *a, local int *s) {
    event_t done = async_work_group_copy(a, s, 64, 0);
    s[get_local_id(0)] = 0;
    // expect: warning: async-copy
    wait_group_events(1, &done);
}",
        );
    }

    #[test]
    fn accepts_shared_events_and_double_buffers() {
        check(
            r"
void finish(event_t done) { wait_group_events(1, &done); }
kernel void joins(global int *a, local int *s, local int *t) {
    event_t done = async_work_group_copy(s, a, 8, 0);
    async_work_group_copy(t, a, 8, done);
    finish(done);
}
kernel void prefetches(global int *a, global int *b, int n) {
    local int s[2][64];
    event_t done = async_work_group_copy(s[0], a, 64, 0);
    for (int r = 0; r < n; r++) {
        wait_group_events(1, &done);
        if (r + 1 < n) done = async_work_group_copy(s[(r + 1) % 2], a + 64 * (r + 1), 64, 0);
        b[get_global_id(0)] += s[r % 2][get_local_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}",
        );
    }
}
