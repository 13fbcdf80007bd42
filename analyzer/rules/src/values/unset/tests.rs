use cllint_base::rules::UNINITIALIZED;

use crate::testing::check_rule;

const HELPERS: &str = r"
typedef struct { int a, b; char padding; } Pair;
Pair half_made(int a) { Pair p; p.a = a; return p; }
Pair passed_on(Pair p) { return p; }
void set_a(Pair *p) { p->a = 0; }
void set_if(int *p, int c) { if (c) *p = 1; }
void fill(int *p, int n) { while (n--) *p++ = 0; }
int ends(const int *p) { return p[0] + p[3]; }
int ignores(int unused, int n) { unused = n; return unused; }
kernel void k(global int *a, global int4 *wide, global Pair *pairs, local int *tile, int mode, int n) {
    int i = get_global_id(0), x = a[i], v, w, list[4]; int4 lanes; Pair p;
";

fn check_each(bodies: &[&str], marker: &str) {
    for body in bodies {
        check_rule(&UNINITIALIZED, &format!("{HELPERS}{body}; }}\n{marker}"));
    }
}

fn faulty(bodies: &[&str]) {
    check_each(bodies, "// expect: warning: uninitialized");
}

fn correct(bodies: &[&str]) {
    check_each(bodies, "");
}

#[test]
fn a_value_counts_where_it_reaches_an_output_an_address_or_a_branch() {
    faulty(&[
        "w = v + 1; a[i] = w",
        "a[v] = 0",
        "if (v) a[i] = 0",
        "atomic_add(a, v)",
        "tile[0] = v",
        "list[x]++",
        "if (mode) x += v; if (n) a[i] = x",
    ]);
    correct(&[
        "w = v; w = 1; a[i] = w",
        "v++",
        "a[i] = ignores(v, n) + sizeof v + (v & 0)",
        "if (0) a[i] = v",
        "if (mode) x = v; if (!mode) a[i] = x",
    ]);
}

#[test]
fn each_part_is_followed() {
    faulty(&[
        "lanes.xy = 0; lanes = lanes.wzyx * 2; a[i] = lanes.x",
        "lanes.xyw = 0; wide[i] = lanes",
        "list[0] = list[1] = list[3] = 0; wide[i] = vload4(0, list)",
        "p.a = 0; pairs[i] = p",
        "for (int j = 0; j < 3; j++) list[j] = j; a[i] = list[3]",
        "list[0] = list[1] = list[3] = 0; for (int j = 0; j < 4; j++) x += list[j]; a[i] = x",
    ]);
    correct(&[
        "lanes.xy = 0; lanes = lanes.wzyx * 2; a[i] = lanes.w",
        "p = half_made(0); if (p.a) a[i] = p.b",
        "p.a = p.b = 0; pairs[i] = p",
        "list[x] = 0; a[i] = list[3]",
        "list[0] = 1; for (int j = 1; j < 4; j++) list[j] = 2 * list[j - 1]; a[i] = list[3]",
        "list[0] = 1; for (int j = 0; j < 4; j++) { if (j >= n) break; a[i] += list[j]; }",
    ]);
}

#[test]
fn helpers_are_followed() {
    faulty(&[
        "p = passed_on(half_made(x)); a[i] = p.b",
        "set_a(&p); a[i] = p.b",
        "list[0] = 0; a[i] = ends(list)",
        "int *second = list + 1; *second = 0; a[i] = list[0]",
    ]);
    correct(&[
        "a[i] = passed_on(half_made(x)).a",
        "set_a(&p); a[i] = p.a",
        "set_if(&v, n); a[i] = v",
        "fill(list, 4); a[i] = ends(list)",
        "int *either = mode ? &v : &w; *either = 0; a[i] = v",
    ]);
}

#[test]
fn a_way_that_sets_nothing_must_go_on_to_the_use() {
    faulty(&[
        "if (x == 1) fill(list, 4); else if (x == 2) fill(list, 4); a[i] = list[0]",
        "if (mode) goto done; v = 1; done: a[i] = v",
        "if (x == 1) v = 1; if (x == 2) v = 2; a[i] = v",
        "if (mode) v = 1; if (i < n) a[i] = v",
        "if (mode) v = 1; w = 2 * v; if (n) w = 0; a[i] = w",
        "if (mode > 2) v = 1; if (mode > 1) a[i] = v",
        "if (i < n) v = x; tile[0] = v",
        "switch (mode) { case 0: v = 1; case 1: a[i] = v; }",
    ]);
    correct(&[
        "if (mode) v = 1; if (!mode) v = 2; a[i] = v",
        "if (mode) v = 1; if (n) v = 2; a[i] = v",
        "if (mode > 1) v = 1; if (mode > 2) a[i] = v",
        "bool found = false; if (x) { v = 1; found = true; } if (found) a[i] = v",
        "if (mode) { if (x) return; } if (!mode || !x) v = 1; a[i] = v",
        "if (i < n) v = x; w = 2 * v; a[i] = i < n ? w : 0",
        "again: if (x < n) { v = x++; goto again; } a[i] = v",
    ]);
}

#[test]
fn a_later_round_may_be_the_first_to_read() {
    faulty(&[
        "for (int j = 0; j < n; j++) if (a[j]) v += j; a[i] = v",
        "for (int j = 0; j < n; j++) { x += v; v = j; } a[i] = x",
        "for (int j = 0; j < n; j++) if (a[j] > v) v = a[j]",
        "for (int j = 0; j < n; j++) if (a[j] == x) { v = j; break; } a[i] = v",
    ]);
    correct(&[
        "for (int j = 0; j < n; j++) { if (j) a[j] = v; v = j; }",
        "for (int j = 0; j < n; j++) { w = v; v = j; } a[i] = w",
        "for (int j = 0; j < n; j++) { if (j % 4 == 0) v = j; a[j] = v; }",
        "w = INT_MAX; for (int j = 0; j < n; j++) if (a[j] < w) { w = a[j]; v = j; } a[i] = v",
        "for (int j = 0; j < 4; j++) { for (int m = 0; m < j; m++) x += list[m]; list[j] = x; } a[i] = x",
    ]);
}
