use super::with_view;

#[track_caller]
fn says(fixture: &str, parts: &[&str]) {
    let markdown = with_view(fixture, |view, offset| view.hover(offset)).unwrap().markdown;
    for part in parts {
        assert!(markdown.contains(part), "no `{part}` in:\n{markdown}");
    }
}

#[test]
fn a_builtin_shows_the_chosen_overload_and_its_family() {
    says(
        "float4 f(float4 v) { return fm$0ax(v, 0.0f); }",
        &["float4 fmax(float4 x, float y)", "gentype fmax(", "OpenCL_C.html#math-functions"],
    );
    says("double f(double d) { return $0sin(d); }", &["double sin(double x)", "fp64"]);
}

#[test]
fn a_call_that_fits_nothing_shows_the_nearest_overload() {
    says(
        "kernel void k(image2d_t out) { write_$0imagei(out, (int2)0, (int4)0); }",
        &["nearest", "void write_imagei(write_only image2d_t image, int2 coord, int4 color)"],
    );
}

#[test]
fn a_builtin_of_a_later_version_says_what_it_needs() {
    says(
        "int f(int x) { return $0work_group_all(x); }",
        &["Needs OpenCL C 2.0", "does not have it"],
    );
}

#[test]
fn builtin_types_macros_and_extensions_are_described() {
    says("$0float3 f(void);", &["Size: 16 bytes"]);
    says(
        "void f(void) { barrier($0CLK_LOCAL_MEM_FENCE); }",
        &["#define CLK_LOCAL_MEM_FENCE", "Specification"],
    );
    says("#pragma OPENCL EXTENSION cl_$0khr_fp64 : enable", &["An extension that the target has"]);
}

#[test]
fn a_variable_shows_type_space_value_and_comment() {
    says(
        "/// Rows in a *tile*.\nconstant int rows = 4 * 4;\nint f(void) { return $0rows; }",
        &["constant int rows = 16", "in `constant` memory", r"Rows in a \*tile\*."],
    );
    says(
        "kernel void k(void) { local float t[8]; $0t[0] = 0; }",
        &["local float t[8]", "Size: 32 bytes"],
    );
    says(
        "void f(global const int *p) { *$0p; }",
        &["global const int *p", "points to `global` memory"],
    );
    says("enum e {\n A,\n B, // Second.\n};\nint x = $0B;", &["B = 1", "Second."]);
}

#[test]
fn a_function_shows_its_parameters_and_the_comment_at_its_definition() {
    says(
        "int twice(int);\nint f(void) { return $0twice(1); }\n// Doubles.\nint twice(int n) { return 2 * n; }",
        &["int twice(int n)", "Doubles."],
    );
}

#[test]
fn a_struct_shows_its_size_and_offsets() {
    let fixture = "typedef struct { char tag; float3 at; /* Metres. */ } body;\nvoid f(body *b) { b->at.xy; }";
    says(
        &fixture.replace("(body", "($0body"),
        &["char tag;  // offset 0", "float3 at; // offset 16", "Size: 32 bytes, aligned to 16"],
    );
    says(&fixture.replace("->at", "->$0at"), &["A member of `body`, at offset 16", "Metres."]);
    says(&fixture.replace(".xy", ".$0xy"), &["float2 xy", "`float3`"]);
}

#[test]
fn a_macro_shows_its_definition_and_its_expansion_here() {
    says(
        "#define N 4\n// Squares.\n#define SQ(x) ((x) * (x))\nconstant int a = $0SQ(N);",
        &["#define SQ(x) ((x) * (x))", "Squares.", "((4) * (4))", "Its value is `16`"],
    );
    says(
        "#define A 1\n#undef A\n#define A 2\n#if $0A\n#endif\n#undef A\n#define A 3",
        &["#define A 2"],
    );
    says("// options: -D T=float\n$0T f(void);", &["#define T float", "`-D` option"]);
}

#[test]
fn names_in_half_typed_code_are_still_known() {
    says("void f(float4 v) { int n = ($0v. + ; }", &["float4 v"]);
    says("void f(float v) { $0fmax(v, \n}", &["gentype fmax("]);
}

#[test]
fn typedef_names_are_kept() {
    let fixture = "typedef uint u32;\nstatic u32 *f(global const u32 *in) { u32 a, b[2]; return f(in) + b[0]; }";
    says(&fixture.replace("+ b", "+ $0b"), &["u32 b[2]", "Its type is `uint[2]`"]);
    says(&fixture.replace("f(in", "$0f(in"), &["u32 *f(global const u32 *in)"]);
}

#[test]
fn qualifiers_are_explained() {
    says("void f($0__local int *p);", &["one work-group", "#local-or-local"]);
}

#[test]
fn a_sampler_shows_its_flags_by_name() {
    says(
        "constant sampler_t $0s = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;",
        &["CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST"],
    );
}

#[test]
fn a_variable_says_whether_it_is_uniform_there_and_why_not() {
    let kernel = "kernel void k(global int *p, int n) {\n int l = get_local_id(0), at = l * 2;\n \
        int x = n + get_group_id(0); p[at] = x;\n if (at > 3) x = 1;\n p[at + 1] = x; }";
    let at = |context: &str| kernel.replace(&context.replace("$0", ""), context);
    says(
        &at("p[$0at]"),
        &["Not uniform: it depends on get\\_local\\_id(0) at line 2, through `l`."],
    );
    says(&at("int $0n"), &["Uniform: here"]);
    says(&at("p[at] = $0x"), &["Uniform: here"]);
    says(&at("+ 1] = $0x"), &["Not uniform: it depends on get\\_local\\_id(0)", "`at`"]);
    says("int f(int a) { return $0a; }", &["the function's callers"]);
}

#[test]
fn an_access_shows_its_lanes_against_segments() {
    let kernel = |statement: &str| {
        format!(
            "kernel void k(global float *a, int n) {{ int x = get_global_id(0), y = get_global_id(1); {statement} }}"
        )
    };
    says(
        &kernel("$0a[x] = 0;"),
        &["global float *a", "Stride: 4 bytes", "4 segments", "segment 0 [########] lanes 0-7"],
    );
    says(
        &kernel("a$0[4 * x] = 0;"),
        &["uses 128 of those 512 bytes", "segment 1 [#...#...] lanes 2-3", "and 10 more"],
    );
    says(&kernel("$0a[x * n + y] = 0;"), &["a multiple of `n`", "[#.......] lane 0"]);
    says(&kernel("$0a[(int)a[x]] = 0;"), &["depends on data"]);
    says(&kernel("$0vstore4(0, x, a);"), &["Stride: 16 bytes"]);
    says(
        "float at(global float *p, int i) { return $0*(p - i); }
        kernel void k(global float *a) { a[0] = at(a, get_global_id(0)); }",
        &["Stride: -4 bytes"],
    );
}

#[test]
fn a_local_access_shows_its_lanes_against_banks() {
    let tile = |row: u32| {
        format!(
            "// cllint: launch local = [16, 16]
            kernel void k(void) {{ local int t[16][{row}]; $0t[get_local_id(0)][get_local_id(1)] = 0; }}"
        )
    };
    says(&tile(16), &["8-way", "bank  0 [########] lanes 0, 2, 4, ..."]);
    says(&tile(18), &["No conflict", "bank  0 [#] lane 0"]);
}
