use crate::diagnostic::Diagnostic;
use crate::flow::{Flow, Overrun};
use crate::rules::work_items::wording;
use crate::unit::Context;

declare_rule! {
    /// Finds an index that is outside its array whatever the host does. The proof uses constants,
    /// loop bounds, ids and `reqd_work_group_size`, and follows pointers into helpers.
    /// ```opencl,bad
    /// kernel void total(global int *out) {
    ///     int weights[3] = {1, 2, 1};
    ///     for (int i = 0; i <= 3; i++) out[get_global_id(0)] += weights[i];
    /// }
    /// ```
    /// Stop before the length:
    /// ```opencl,good
    /// kernel void total(global int *out) {
    ///     int weights[3] = {1, 2, 1};
    ///     for (int i = 0; i < 3; i++) out[get_global_id(0)] += weights[i];
    /// }
    /// ```
    /// Without a required size only work-item 0 is certain to exist, and the launch is assumed to have
    /// no global offset. Of a buffer only the start is known. The rule is silent where an argument or
    /// data decides.
    name: "out-of-bounds", severity: Warning, spec: "", checks: [Flow(check)]
}

fn check(cx: &Context<'_>, flow: &Flow, found: &mut Vec<Diagnostic>) {
    found.extend(flow.overruns.iter().filter(|it| !it.wraps()).map(|it| report(cx, it)));
}

fn report(cx: &Context<'_>, overrun: &Overrun) -> Diagnostic {
    let Overrun { site, index, length, by, .. } = *overrun;
    let bound = match length {
        Some(1) => "there is only one".to_owned(),
        Some(length) if index >= 0 => format!("there are only {length}"),
        _ => "the first is 0".to_owned(),
    };
    let who = by.map(|item| format!(" in {}", wording::work_item(item))).unwrap_or_default();
    let message = format!("`{}` reaches element {index}{who}, but {bound}", cx.snippet(site.range));
    let diagnostic = wording::at(&RULE, site, message);
    if overrun.is_constant { diagnostic.compiler_warning() } else { diagnostic }
}

#[cfg(test)]
mod tests {
    use crate::testing::check;

    #[test]
    fn uses_constants_loops_and_ids() {
        check(
            r"
constant int WEIGHTS[3] = {1, 2, 1};
int constants(void) {
    int a[4] = {0};
    return a[4];
    //     ^^^^ warning: out-of-bounds
}
int long_loop(void) {
    int a[1000];
    for (int i = 0; i <= 1000; i++) a[i] = i;
    //                              ^^^^ warning: out-of-bounds
    return a[0];
}
int centred(void) {
    int sum = 0;
    for (int i = -1; i <= 1; i++) sum += WEIGHTS[i];
    // expect: warning: out-of-bounds
    return sum;
}
void fill(int *to, int count) { for (int i = 0; i < count; i++) to[i] = 0; }
// expect: warning: out-of-bounds
kernel void passes(void) { int a[4]; fill(a, 4); fill(a, 5); }
__attribute__((reqd_work_group_size(16, 8, 1)))
kernel void swapped(int n) {
    local int tile[8][16];
    if (get_global_id(0) < n) tile[get_local_id(0)][get_local_id(1)] = 0;
    // expect: warning: out-of-bounds
}
__attribute__((reqd_work_group_size(16, 1, 1)))
kernel void wrong_id(global int *out) {
    local int s[16];
    s[get_global_id(0)] = 0;
    // expect: warning: out-of-bounds
}
kernel void before_the_start(global const int *in, global int *out, int n) {
    int i = get_global_id(0);
    if (i < n) out[i] = in[i - 1];
    // expect: warning: out-of-bounds
}",
        );
    }

    #[test]
    fn is_silent_where_a_guard_or_the_host_decides() {
        check(
            r"
#define N 4
typedef struct { int count; int rest[1]; } List;
kernel void far(global int *out, int w, int h, int d) {
    out[((get_global_id(0) + d - 1) * h * w * d + 1) * 3] = 0;
}
kernel void guarded(global int *out, global List *list, int n) {
    local int s[16];
    int a[N] = {0}, l = get_local_id(0), i = get_global_id(0);
    int *end = &a[N];
    s[l] = end[-1] + list->rest[5];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (N > 4) a[4] = 0;
    for (int k = 0; k < n; k++) a[k] = k;
    for (int k = 0; k < 8; k++) { if (k >= n) break; a[k] = k; }
    for (int k = 0; k <= N; k++) if (k < N) a[k] = k;
    for (int k = N - 1; k >= 0; k--) a[k] = k;
    out[i] = a[n] + (l > 0 ? s[l - 1] : 0) + s[max(l - 1, 0)] + s[l + 1];
}",
        );
    }
}
