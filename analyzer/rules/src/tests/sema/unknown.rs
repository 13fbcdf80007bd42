//! One mistake gives one diagnostic, and an `external` name gives none.

use crate::testing::check_errors;

#[test]
fn nothing_follows_from_a_fault() {
    check_errors(
        r"
void f(float2 p, float4 v) {
    int4 rest = p.z + v;
//                ^ error: swizzle
    flaot x = 1;
//  ^^^^^ error: undeclared
    x.y[2] = sin(x) + totl + totl;
//                    ^^^^ error: undeclared
}",
    );
}

#[test]
fn a_host_macro_is_reported_once() {
    check_errors(
        r"
kernel void f(global T *data) { local T tile[TILE]; tile[0] = data[TILE] * (T)2; }
//                   ^ error: missing-define
//                                           ^^^^ error: missing-define
T g(T x) { return max(x, x.y) + TILE; }",
    );
}

#[test]
fn only_a_macro_that_stands_alone_may_be_several_arguments() {
    check_errors(
        r"
// external: N T ARGS PARAMS
void two(int a, int b);
void typed(global const T *a);
void open(PARAMS);
void led(PARAMS int a);
void f(T x) {
    two(ARGS); two(ARGS(1)); open(1, 2); led(1, 2); clamp(ARGS);
    two(N * 2);
//           ^ error: no-overload
    two(x);
//       ^ error: no-overload
    two(ARGS, 1, 2);
//               ^ error: no-overload
    typed(0, 1);
//           ^ error: no-overload
    clamp(N + 1, 2);
//                ^ error: no-overload
}",
    );
}

#[test]
fn an_external_name_may_stand_for_members() {
    check_errors(
        r"
// external: MORE OTHER FIELDS VECTOR REAL
struct a { float x; MORE };
struct b { MORE; float x; };
struct c { MORE float x; };
struct d { FIELDS(1, 2) float x; MORE OTHER };
struct e { VECTOR(4) v; REAL X12; };
float f(struct a a, struct b b, struct c c, struct d d) { return a.x + a.y + b.y + c.y + d.y; }
struct g { REAL x; };
float g(struct g g) { return g.y; }
//                             ^ error: type-mismatch",
    );
}

#[test]
fn an_external_name_may_stand_for_declarations() {
    check_errors("// external: MORE\nMORE(a, 1);\nMORE;\nMORE\nvoid f(void) {}\nMORE");
}

#[test]
fn a_block_may_have_an_ndrange_t_of_its_own() {
    check_errors(
        r"
// options: -cl-std=CL2.0
kernel void k(queue_t queue) {
    typedef struct { int size; } ndrange_t;
    ndrange_t range = {1};
    enqueue_kernel(queue, 0, range, ^{});
    enqueue_kernel(queue, 0, range.size, ^{});
//                           ^^^^^^^^^^ error: no-overload
}",
    );
}

#[test]
fn external_names_stand_for_anything() {
    check_errors(
        r"
// external: T N KERNEL GLOBAL_MEM LOAD SAMPLER
struct cell { T value; int history[N]; };
enum { LAST = N - 1, COUNT };
constant T table[N] = {1, 2, {3}};
constant sampler_t sampler = SAMPLER;
KERNEL void f(GLOBAL_MEM float *out, GLOBAL_MEM struct cell *cells, const T scale) {
    local float tile[COUNT][sizeof(T)];
    const int twice = 2 * N;
    float row[twice];
    switch (N) { case N: case LAST: break; }
    out[N] = LOAD(cells->value.x, tile, row) * scale + (float4)(scale, 1).x;
    barrier(N);
}",
    );
}
