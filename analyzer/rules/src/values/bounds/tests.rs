use cllint_base::rules::OUT_OF_BOUNDS;

use crate::testing::{check_rule, findings};

fn check_each(bodies: &[&str], marker: &str) {
    let start = "#define BEYOND(i, n) ((i) > (n))
int find(global const float *in, int n) { for (int i = 0; i < n; i++) if (in[i] > 0) return i; return -1; }
kernel void k(global const float *in, global float *out, global const int *starts, write_only image2d_t image,
              int count, int last, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1), l = get_local_id(0);";
    for body in bodies {
        check_rule(&OUT_OF_BOUNDS, &format!("{start}\n{body}; }}\n{marker}"));
    }
}

fn faulty(bodies: &[&str]) {
    check_each(bodies, "// expect: warning: out-of-bounds");
}

fn correct(bodies: &[&str]) {
    check_each(bodies, "");
}

#[test]
fn a_guard_that_admits_the_count() {
    faulty(&[
        "if (BEYOND(x, count)) return; out[x] = in[x]",
        "if (x < width && y <= height) out[y * width + x] = 0",
        "int i = get_group_id(0) * get_local_size(0) + l; if (i <= width * height) *(out + 3 * i) = 0",
        "for (int i = 0; i <= count; i++) out[x] += in[i]",
        "if (x <= count) vstore4(0.0f, x, out)",
        "if (x <= count) atomic_xchg(&out[x], 0)",
        "out[x] = in[y * width + clamp(x - 1, 0, width)]",
        "if (x > width || y >= height) return; write_imagef(image, (int2)(x, y), 0.0f)",
    ]);
    correct(&[
        "if (x > last) return; out[x] = in[min(x, count - 1)] + in[min(x + 1, count) - 1]",
        "if (x > count - 1) return; out[x] = 0",
        "if (x >= 1 && x <= count) out[x] = in[x - 1]",
        "if (x <= count) out[x] = x == count ? 0 : in[x]",
        "if (x <= width) out[y * (width + 1) + x] = 0",
        "for (int i = 1; i <= count; i++) out[x] += in[i]",
    ]);
}

#[test]
fn a_guard_on_another_variable() {
    faulty(&[
        "if (l < count) out[x] = 0",
        "if (x < width && x < height) out[y * width + x] = 0",
        "if (x < height && y < width) out[y * width + x] = 0",
        "int row = x % height, plane = x / height; if (row < height) out[plane * count + row] = 0",
    ]);
    correct(&[
        "if (l < count) out[x] = in[l]",
        "if (x < width) out[y * width + x] = 0",
        "if (x < width && y < height) out[x * height + y] = in[y * width + x]",
        "int row = x % height, plane = x / height; if (row < height && plane < last) out[plane * count + row] = 0",
    ]);
}

#[test]
fn a_limit_that_leaves_out_what_the_index_adds() {
    check_each(&["if (x < count) out[x] = in[x + 1] - in[x]"], "// expect: info: out-of-bounds");
    faulty(&[
        "for (int i = 0; i < count; i++) out[i] -= out[i + 1]",
        "for (int i = 0; i < count; i += get_local_size(0)) out[x] += in[i + l]",
        "if (x < width && y < height) out[y * width + x] = in[y * width + x + 1]",
        "float window[8]; for (int i = 0; i < 8; i++) window[i + last] = 0",
        "if (x < count / 4) for (int k = 0; k < 4; k++) out[x] += in[k * get_global_size(0) + x]",
    ]);
    correct(&[
        "for (int i = 0; i < count - 1; i++) out[x] += in[i + 1] - in[i]",
        "if (x < count) for (int i = starts[x]; i < starts[x + 1]; i++) out[x] += in[i]",
        "for (int i = 0; i < count; i += 2) out[x] += in[i + 1] - in[i]",
        "if (x < count) out[x] = x + 1 < count ? in[x + 1] : in[x]",
    ]);
}

#[test]
fn a_search_that_may_find_nothing() {
    let search = "int best = -1; float top = 0; for (int i = 0; i < count; i++) if (in[i] > top) { top = in[i]; best = i; }";
    faulty(&[
        &format!("{search} out[x] = in[last + 2 * best]"),
        "int at = find(in, count); out[x] = in[at]",
    ]);
    correct(&[
        &format!("{search} if (best == -1) return; out[x] = in[best]"),
        &format!("{search} if (top > 0) out[x] = in[best]"),
        &format!("{search} out[x] = in[best + 1] + in[max(best, 0)] + best"),
    ]);
}

#[test]
fn select_guards_no_load() {
    faulty(&[
        "out[x] = select(in[x + 1], 0.0f, x == count - 1)",
        "out[x] = select(0.0f, in[x], x < count)",
        "while (in[x] > 0 && x < count) x++",
        "while (in[x] > 0 && x >= 0) x--",
        "int j = starts[x]; out[x] = select(0.0f, in[j], j >= 0)",
        "if (x < count) out[x] = (x < count - 1) & (in[x + 1] > 0)",
    ]);
    correct(&[
        "out[x] = select(0.0f, in[x], x < last) + select(0.0f, in[x], x > 0)",
        "out[x] = select(0.0f, in[min(x + 1, count - 1)], x + 1 < count)",
        "if (x < width) out[x] = select(0.0f, in[x], x < count)",
    ]);
}

#[test]
fn stated_sizes_overrule_a_name() {
    let kernel = "kernel void k(global int *edges, int count) {
        int i = get_global_id(0);
        if (i <= count) edges[i] = i;
    }";
    let launch =
        "// cllint: launch global = [64], arguments = { count = 9 }, buffers = { edges = 40 }";
    check_rule(&OUT_OF_BOUNDS, &format!("{launch}\n{kernel}"));
    assert!(findings(kernel).iter().any(|it| it.rule == &OUT_OF_BOUNDS));
}
