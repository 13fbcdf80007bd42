use crate::testing::{check, check_errors};

#[test]
fn builtins_are_ranked_as_clang_ranks_them() {
    check_errors(
        r"
void f(float x, float4 v, short s, volatile global uint *count, global const float *in) {
    pow(x, 2);
//  ^^^^^^^^^ type: float
    max(v, 0);
//  ^^^^^^^^^ type: float4
    min(s + s, 1);
//  ^^^^^^^^^^^^^ type: int
    atomic_add(count, 1);
//  ^^^^^^^^^^^^^^^^^^^^ type: uint
    vload4(0, in);
//  ^^^^^^^^^^^^^ type: float4
    sin(1);
//  ^^^ error: ambiguous-call
    min(s, 1);
//  ^^^ error: ambiguous-call
    dot(v, v.xy);
//  ^^^ error: no-overload
    clamp(x, x);
//  ^^^^^ error: no-overload
    as_int(v);
//  ^^^^^^ error: type-mismatch
    as_int3(v);
}",
    );
}

#[test]
fn overloadable_functions_are_chosen_by_their_arguments() {
    check_errors(
        r"
#define OVERLOAD __attribute__((overloadable))
OVERLOAD int pick(int n);
OVERLOAD float pick(float x);
OVERLOAD long pick(global const int *p);
void f(char c, global int *p, double d, local int *l) {
    pick(c);
//  ^^^^^^^ type: int
    pick(p);
//  ^^^^^^^ type: long
    pick(d);
//  ^^^^ error: ambiguous-call
    pick(l);
//  ^^^^ error: no-overload
}",
    );
}

#[test]
fn arguments_are_counted_and_converted() {
    check_errors(
        r"
void put(global float *out, float x);
void f(global float *out, float *own, int n) {
    put(out, n);
    put(out);
//         ^ error: no-overload
    put(out, 1, 2);
//              ^ error: no-overload
    put(own, 1);
//      ^^^ error: address-space
    n(1);
//   ^ error: type-mismatch
    put;
//  ^^^ error: unsupported-c
}",
    );
}

#[test]
fn image_access_is_seen_through_macros_typedefs_and_helpers() {
    check(
        r"
// options: -cl-std=CL2.0
typedef write_only image2d_t output;
#define PUT(image) write_imagef(image, (int2)(0), (float4)(0))
void put(output image) { PUT(image); }
void f(image2d_t plain, output out, read_write image2d_t both, sampler_t sampler) {
    PUT(plain);
// expect: error: image-access
    put(out);
    put(plain);
//      ^^^^^ error: image-access
    read_imagef(out, sampler, (int2)(0));
//              ^^^ error: image-access
    read_imagef(both, (int2)(0));
    read_imagef(both, sampler, (int2)(0));
//              ^^^^ error: image-access
    read_imagef(plain, sampler, (int4)(0));
//  ^^^^^^^^^^^ error: no-overload
}",
    );
}

#[test]
fn an_unqualified_image_gets_one_finding() {
    check(
        r"
void f(image2d_t in, image2d_t out) {
//     ^^^^^^^^^^^^ info: missing-access-qualifier
    write_imagef(out, (int2)(0), read_imagef(in, (int2)(0)));
//               ^^^ error: image-access
}",
    );
}

#[test]
fn what_a_later_version_brought_is_named_as_such() {
    check_errors(
        r"
// options: -cl-std=CL1.1
void f(read_only image2d_t in) {
    read_imagef(in, (int2)(0));
//  ^^^^^^^^^^^ error: version-gated
    popcount(1);
//  ^^^^^^^^ error: version-gated
    atomic_int count;
//  ^^^^^^^^^^ error: version-gated
}",
    );
}
