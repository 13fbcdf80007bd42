//! What clang accepts beyond OpenCL C. None of it may be an error.

use crate::testing::check_errors;

#[test]
fn labels_may_be_local_or_have_their_address_taken() {
    check_errors(
        r"
#define SKIP(n) ({ __label__ out; if (n) goto out; n++; out: n; })
void f(int n) {
    n = SKIP(n) + SKIP(n);
    goto *(n ? &&done : &&gone);
//  ^^^^ warning: unsupported-c
//                        ^^^^ error: undeclared
done: ;
}",
    );
}

#[test]
fn a_compilers_own_types_are_accepted() {
    check_errors(
        r"
typedef __builtin_va_list list;
typedef union __attribute__((transparent_union)) { global int *a; global float *b; } either;
void take(either e);
_Float16 f(_Float16 x, global int *p) {
    unsigned _BitInt(7) small = __builtin_bit_cast(int, 1.0f);
    __typeof_unqual__(*p) copy = *p;
    take(p);
    return x * 2.0f16;
}",
    );
}

#[test]
fn pragmas_lift_restrictions() {
    check_errors(
        r"
void apply(int function(int));
//             ^^^^^^^^ warning: unsupported-c
int one(void) { return 1; }
int two(void) { return (one)(); }
//                      ^^^ error: unsupported-c
#pragma OPENCL EXTENSION __cl_clang_function_pointers : enable
#pragma OPENCL EXTENSION cl_clang_storage_class_specifiers : enable
int three(void) { register int (*call)(void) = one; static constant int n = 2; return call() + n; }",
    );
}

#[test]
fn offsets_and_alignments_are_constants() {
    check_errors(
        r#"
typedef struct { char tag; struct { int pad; short cells[4]; }; } row __attribute__((aligned(32)));
_Static_assert(__builtin_offsetof(row, cells[1]) == 10 && _Alignof(row) == 32, "");
_Static_assert(__builtin_offsetof(row, pad) == 1, "");
// expect: error: type-mismatch
void f(void) { char before[__builtin_offsetof(row, cells)]; }"#,
    );
}

#[test]
fn an_operand_that_is_skipped_need_not_be_constant() {
    check_errors(
        r"
constant int flags[] = {1, 0}, size = 4;
int g(void);
constant float4 chosen = 1 ? (float4)(1) : (float4)(g());
constant float4 other = 0 ? (float4)(1) : (float4)(g());
// expect: error: address-space
void f(int n) {
    extern constant int size;
    int rounded[0 ? (size + 1) / 0 * 2 : size];
    switch (n) { case flags[0] || n: ; }
    switch (n) { case 1 && n: ; }
//                    ^^^^^^ error: type-mismatch
}",
    );
}

#[test]
fn branches_and_loops_are_scopes_that_include_their_heads() {
    check_errors(
        r"
void f(int n) {
    while (sizeof(enum { A }) && ({ if (n) break; 1; })) ;
    if (sizeof(struct s { int a; })) n++;
    struct s { float b; } A;
}",
    );
}

#[test]
fn handles_with_static_storage_are_errors_only_where_clang_says_so() {
    check_errors(
        r"
// options: -cl-std=CL2.0
global clk_event_t single, several[2];
//                 ^^^^^^ error: unsupported-c
//                         ^^^^^^^ warning: unsupported-c
void f(void) {
    static const sampler_t fixed = CLK_FILTER_NEAREST;
    static sampler_t loose = CLK_FILTER_NEAREST;
//                   ^^^^^ warning: unsupported-c
    enum memory_order order = ndrange_1D(1).workDimension;
}",
    );
}

#[test]
fn what_came_after_c99_is_a_warning() {
    check_errors(
        r#"
void f(int n, float) {
//            ^^^^^ warning: syntax
    switch (n) { case 1: int m; default: }
//                     ^ warning: syntax
//                                     ^ warning: syntax
    char fits[2] = "ab", cut[2] = "abc";
//                                ^^^^^ warning: type-mismatch
}"#,
    );
}

#[test]
fn an_unknown_attribute_is_ignored_unless_it_looks_like_a_slip() {
    check_errors(
        r"
__attribute__((max_work_group_size(8, 1, 1), reqd_workgroup_size(8, 1, 1))) kernel void f() {}
//                                           ^^^^^^^^^^^^^^^^^^^ warning: kernel-signature",
    );
}
