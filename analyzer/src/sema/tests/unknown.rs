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
