use cllint_base::diagnostic::Diagnostic;
use cllint_base::rules::GLOBAL_RACE;
use cllint_flow::Flow;
use cllint_front::types::Space;
use cllint_front::unit::Context;

use super::{races, wording};
use crate::check::{Check, Checks};

pub(super) const CHECKS: Checks = Checks::of(&GLOBAL_RACE, &[Check::Flow(check)]);

fn check(cx: &Context<'_>, flow: &Flow, found: &mut Vec<Diagnostic>) {
    let all = &races::find(flow).races;
    found.extend(all.iter().filter(|race| race.space == Space::Global).map(|race| {
        let help = if race.is_image {
            "give each work-item pixels of its own, and read from another image"
        } else if wording::is_one_access(race) {
            "use an atomic function, or give each work-item a location of its own"
        } else if wording::crosses_groups(race) {
            "no barrier orders different groups: do one of the two accesses in another kernel"
        } else {
            "write to another buffer, or within one group put `barrier(CLK_GLOBAL_MEM_FENCE)` between the accesses"
        };
        wording::race(cx, flow, &GLOBAL_RACE, race, help)
    }));
}

#[cfg(test)]
mod tests {
    use cllint_base::severity::Severity;

    use super::GLOBAL_RACE;
    use crate::testing::{check, findings};

    #[test]
    fn finds_races_within_and_across_groups() {
        check(
            r"
kernel void in_place(global float *a, int n) {
    int i = get_global_id(0);
    if (i > 0 && i < n - 1) a[i] = a[i - 1] + a[i + 1];
    // expect: warning: global-race
}
kernel void leaves_a_margin(global float *a, int w, int h) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= 4 && y >= 4 && y < h - 4) a[y * w + x] = a[(y - 1) * w + x] + a[(y + 1) * w + x];
    // expect: warning: global-race
}
kernel void trusts_a_barrier(global int *a, global int *b) {
    size_t i = get_global_id(0);
    a[i] = i;
    barrier(CLK_GLOBAL_MEM_FENCE);
    b[i] = a[(i + 1) % get_global_size(0)];
    // expect: warning: global-race
}
kernel void one_per_group(global int *a, global int *total) {
    if (get_local_id(0) == 0) *total += a[get_group_id(0)];
    // expect: warning: global-race
}
kernel void maximum(global const float *a, global float *best) {
    float own = a[get_global_id(0)];
    if (own > *best) *best = own;
    // expect: warning: global-race
}
kernel void histogram(global const uchar *a, global int *bins) {
    bins[a[get_global_id(0)]] += 1;
    // expect: warning: global-race
}
kernel void row_sums(global const int *a, global int *sums, int w) {
    sums[get_global_id(1)] += a[get_global_id(1) * w + get_global_id(0)];
    // expect: warning: global-race
}
kernel void weighs(global const int *a, global float *bins) {
    bins[a[get_global_id(0)] % 16] += a[get_global_id(0) + 1];
    // expect: warning: global-race
}
kernel void reverses(global int *a, int n) { a[get_global_id(0)] = a[n - 1 - get_global_id(0)]; }
// expect: warning: global-race
kernel void scales_by_one(global float *a) { if (get_global_id(0) > 0) a[get_global_id(0)] *= a[64]; }
// expect: warning: global-race
kernel void appends(global const int *a, global int *list, global int *length) {
    if (a[get_global_id(0)] > 0) list[(*length)++] = 1;
    // expect: warning: global-race
}",
        );
    }

    #[test]
    fn doubts_the_dimensions_that_a_kernel_does_not_need() {
        let severities = |body: &str| {
            let found = findings(&format!(
                "kernel void k(global int *a, global int *b, local int *s) {{
                    size_t x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
                    size_t w = get_global_size(0), h = get_global_size(1);
                    {body}
                }}"
            ));
            Vec::from_iter(found.iter().filter(|it| *it.rule == GLOBAL_RACE).map(|it| it.severity))
        };
        let flattens = "a[z * h + y * w + x] += 1;";
        assert_eq!(severities(flattens), [Severity::Info]);
        assert_eq!(severities(&format!("if (z < 9) {flattens}")), [Severity::Warning]);
        assert_eq!(
            severities("a[x + w * (y + h * z)] = a[x + w * (y + h * z) + 1];"),
            [Severity::Warning]
        );
        assert_eq!(severities("a[2 * x] = y; a[2 * x + 1] = z;"), [Severity::Info]);
        assert_eq!(severities("a[x] = y * y + z;"), [Severity::Warning]);
        let shares =
            "int l = get_local_id(1); s[l] = b[x * h + y] = l; barrier(CLK_LOCAL_MEM_FENCE);";
        let sweeps = "for (int k = l; k < 99; k += get_local_size(1)) a[x * 99 + k] += s[0];";
        assert!(!severities(&format!("{shares} {sweeps}")).contains(&Severity::Warning));
        assert_eq!(severities(&format!("{shares} a[x * h + l] += s[0];")), [Severity::Warning]);
    }

    #[test]
    fn is_silent_where_each_has_its_own() {
        check(
            r"
kernel void task(global int *a) { a[0] += a[1]; }
kernel void one_group(global int *a, global int *b) {
    a[get_local_id(0)] += 1;
    barrier(CLK_GLOBAL_MEM_FENCE);
    b[get_local_id(0)] = a[0];
}
kernel void one_group_per_row(global int *a, global int *firsts, local int *s, int w) {
    s[get_local_id(0)] = a[get_global_id(1) * w + get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) firsts[get_global_id(1)] = s[1];
}
typedef struct { int words[4]; } Key;
kernel void members(global Key *keys, int length) {
    for (int k = 0; k < length; k += 4) keys[get_global_id(0)].words[k] += 1;
}
typedef struct { int sum, words[30], more[33]; } State;
int total(global const int *words, int length) {
    int sum = 0;
    for (int k = 0; k < length; k += 16) sum += words[k] + words[k + 15];
    return sum;
}
kernel void lends_a_member(global State *states, int length) {
    states[get_global_id(0)].sum = total(states[get_global_id(0)].more, length);
}
kernel void upper_half(global int *a) {
    size_t x = get_global_id(0), y = get_global_id(1), side = get_global_size(0);
    a[y * side + x] = 1;
    a[(y + side / 2) * side + x] = 2;
}
kernel void chequered(global int *a, int w, uint pattern) {
    int y = get_global_id(1), x = 2 * get_global_id(0) + ((pattern >> (y & 7)) & 1);
    a[(y + 1) * w + x] = a[y * w + x];
}
kernel void rows(global float *a, int w, int h, int channels) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= w || y >= h) return;
    for (int c = 0; c < channels; c++) a[(y * w + x) * 3 + c] *= 2.0f;
}
kernel void channels(global float *a) { a[3 * get_global_id(1) + get_global_id(0)] *= 2.0f; }
kernel void strides(global int *a, int n) {
    for (int k = get_global_id(0); k < n; k += get_global_size(0)) a[k]++;
}
kernel void swaps_ends(global int *a, int n) {
    int i = get_global_id(0), kept = a[i];
    a[i] = a[n - 1 - i];
    a[n - 1 - i] = kept;
}
kernel void pairs(global int *a, int distance) {
    int i = get_global_id(0), low = i & (distance - 1), at = 2 * i - low;
    int kept = a[at];
    a[at] = a[at + distance];
    a[at + distance] = kept;
}
kernel void searches(global const int *a, global int *found, global int *any, int key) {
    if (a[get_global_id(0)] == key) *found = get_global_id(0);
    if (a[get_global_id(0)] < 0) *any = 1;
}
kernel void permutes(global const int *to, global int *a) { a[to[get_global_id(0)]] = get_global_id(0); }
kernel void retries(volatile global int *total, global const int *a) {
    int old;
    do old = *total; while (atomic_cmpxchg(total, old, old * a[get_global_id(0)]) != old);
}
kernel void last_group_sums(global int *parts, global int *done) {
    local int is_last;
    if (get_local_id(0) == 0) {
        parts[get_group_id(0)] = get_group_id(0);
        is_last = atomic_inc(done) == get_num_groups(0) - 1;
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (is_last && get_local_id(0) == 0) parts[0] += parts[1];
}",
        );
    }
}
