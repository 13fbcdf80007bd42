use crate::testing::check_errors;

#[test]
fn variables_live_where_their_address_space_allows() {
    check_errors(
        r"
constant int table[] = {1, 2};
const sampler_t nearest = CLK_FILTER_NEAREST;
int counter;
//  ^^^^^^^ error: address-space
constant int unset;
//           ^^^^^ error: address-space
void helper(void) { local int tile[4]; local int *pointer; }
//                            ^^^^ error: address-space
kernel void k(int n) {
    local int tile[4];
    constant int two = table[1];
    local int zero = 0;
//            ^^^^ error: address-space
    constant int late = n;
//                      ^ error: address-space
    if (n) { local int inner; }
//                     ^^^^^ error: address-space
    static constant int kept = 1;
//  ^^^^^^ error: version-gated
}",
    );
}

#[test]
fn version_2_0_adds_global_variables_blocks_and_pipes() {
    check_errors(
        r"
// options: -cl-std=CL2.0
int counter;
global atomic_int total = ATOMIC_VAR_INIT(0);
kernel void k(read_only pipe int in, int n) {
    static int calls;
    int (^add)(int) = ^(int x) { return x + n; };
    read_pipe(in, &n);
    write_pipe(in, &n);
//             ^^ error: no-overload
    ^{ n = add(1); };
//     ^ error: type-mismatch
//         ^^^ error: unsupported-c
    total = 1;
//        ^ error: type-mismatch
}",
    );
}

#[test]
fn a_profile_refuses_what_its_device_lacks() {
    check_errors(
        r"
// target: minimum-full
float f(float x) { return x * 0.5; }
double g(void);
// expect: error: extension-gated
",
    );
}

#[test]
fn kernels_take_only_what_a_host_can_pass() {
    check_errors(
        r"
typedef size_t index;
struct flags { struct { bool on[2]; } inner; };
kernel void good(global size_t *a, global struct flags *b, local void *c, sampler_t d) {}
kernel void bad(index a, struct flags b, int *c, global int *global *d) {}
//                    ^ error: kernel-signature
//                                    ^ error: kernel-signature
//                                            ^ error: kernel-signature
//                                                                   ^ error: kernel-signature
kernel int result(void);
//         ^^^^^^ error: kernel-signature
__attribute__((reqd_work_group_size(8, 8))) kernel void flat(void) {}
// expect: error: kernel-signature
__attribute__((reqd_work_group_size(8, 8, 1))) void helper(void) {}
// expect: error: kernel-signature
",
    );
}

#[test]
fn the_restrictions_on_c_hold() {
    check_errors(
        r"
struct bits { int low : 4; };
//                ^^^ error: unsupported-c
struct open { int count; int rest[]; };
//                           ^^^^ warning: unsupported-c
void (*callback)(void);
//    ^ error: unsupported-c
void log_all(int count, ...);
//   ^^^^^^^ error: unsupported-c
void f(int n, image2d_t image) {
    const int fixed = 2 * 2;
    int good[fixed], bad[n];
//                       ^ error: unsupported-c
    register int fast;
//  ^^^^^^^^ error: unsupported-c
    image2d_t copy;
//            ^^^^ error: unsupported-c
}",
    );
}

#[test]
fn names_may_repeat_only_if_they_agree() {
    check_errors(
        r"
int f(int n);
int f(const int ((n))) { int m; { int m, n; } return n; }
int f(int n) { return n; }
//  ^ error: redefinition
void g(int n) { int n; }
//                  ^ error: redefinition
void g(float n);
//   ^ error: redefinition
typedef unsigned int uint;
typedef int float4;
//          ^^^^^^ error: redefinition
constant float step = 1;
//             ^^^^ error: redefinition
struct s { int a; union { int a; }; };
//                            ^ error: redefinition
union s *p(void);
//    ^ error: redefinition
",
    );
}

#[test]
fn a_body_sees_only_what_precedes_it() {
    check_errors(
        r"
struct late;
int f(struct late *p) { return g() + p->n + LIMIT; }
//                             ^ error: undeclared
//                                    ^^ error: type-mismatch
//                                          ^^^^^ error: missing-define
struct late { int n; };
int g(void);
int h(struct late *p) { return g() + p->n; }",
    );
}

#[test]
fn initializers_follow_braces_and_designators() {
    check_errors(
        r#"
struct item { int id; float2 at; char name[4]; };
constant struct item items[] = {1, (float2)(0), "one", [2].at = {1, 2}, "two"};
constant int grid[][2] = {1, 2, 3};
_Static_assert(sizeof items == 3 * sizeof items[0] && sizeof grid == 16, "lengths");
constant int pair[2] = {1, 2, 3};
//                            ^ warning: type-mismatch
constant int far[2] = {[2] = 1};
//                      ^ error: type-mismatch
constant struct item odd = {.size = 1};
//                          ^^^^^ error: type-mismatch
constant int bare[2] = 1;
//                     ^ error: type-mismatch
"#,
    );
}

#[test]
fn rare_declarations_get_the_verdict_of_clang() {
    check_errors(
        r#"
int f(void);
const int f(void);
//        ^ error: redefinition
constant int odd __attribute__((aligned(0))) = 1;
//                                      ^ error: type-mismatch
_Alignas(0) constant int plain = 1;
constant float2 pair = {{1}, {2}}, triple = {1, 2, 3};
//                                                 ^ error: vector-literal
constant char name[4] = {"a", 1};
//                            ^ warning: type-mismatch
"#,
    );
}

#[test]
fn an_ndrange_may_lose_its_braces_like_any_struct() {
    check_errors("// options: -cl-std=CL2.0\nvoid f(void) { ndrange_t all[2] = {0}; }");
}
