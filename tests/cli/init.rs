//! `cllint init`.

use crate::support::{BAD, Folder, NONE};

fn kernel(body: &str) -> String {
    format!("kernel void k(global float *x) {{ size_t i = get_global_id(0); {body} }}\n")
}

/// The settings that it writes, which leave no error.
#[track_caller]
fn settings_for(files: &[(&str, &str)]) -> String {
    let folder = Folder::with(files);
    let run = folder.run("init");
    let settings = folder.read("cllint.toml");
    assert!(run.stdout.ends_with("No error is left.\n"), "{}\n{settings}", run.stdout);
    assert_eq!(folder.faults(""), NONE);
    settings
}

#[test]
fn finds_include_folders_the_version_and_external_names() {
    let source = format!(
        "#include <lib/scale.h>\n{}",
        kernel("x[get_global_linear_id() + i] = SCALE * TILE;")
    );
    let settings =
        settings_for(&[("src/a.cl", &source), ("my include/lib/scale.h", "#define SCALE 2")]);
    for line in ["targets = [\"CL2.0\"]", "options = \"-I 'my include'\"", "external = [\"TILE\"]"]
    {
        assert!(settings.lines().any(|it| it == line), "{settings}");
    }
}

#[test]
fn puts_the_files_that_a_kernel_needs_in_front_in_order() {
    let settings = settings_for(&[
        ("a.cl", &kernel("x[i] = twice(x[i]);")),
        ("alone.cl", &kernel("x[i] = 0;")),
        ("math.cl", "real twice(real x) { return 2 * x; }"),
        ("types.h", "typedef float real;"),
    ]);
    assert!(
        settings.contains("files = [\"a.cl\"]\noptions = \"-include types.h -include math.cl\""),
        "{settings}"
    );
    assert!(!settings.contains("alone.cl"));
}

#[test]
fn finds_kernels_in_c_files_and_leaves_host_code() {
    let host = "#include <stdio.h>\nint main(void) { puts(\"__kernel\"); }";
    let settings = settings_for(&[("kernels.c", &kernel("x[i] = 0;")), ("host.c", host)]);
    assert!(settings.contains("files = [\"kernels.c\"]"), "{settings}");
}

#[test]
fn defines_macros_that_stand_for_qualifiers() {
    let settings = settings_for(&[(
        "a.cl",
        "KERNEL void k(GLOBAL_MEM float *x) { x[get_global_id(0)] = 0; }",
    )]);
    assert!(settings.contains("-D GLOBAL_MEM=__global -D KERNEL=__kernel"), "{settings}");
}

#[test]
fn finds_the_switches_of_shared_headers_and_computed_includes() {
    let source = format!(
        "#ifdef STATIC\n#include QUOTE(ROOT/real.h)\n#endif\n{}",
        kernel("x[i] = (real)1;")
    );
    let header = "#ifndef ON_DEVICE\n#include <vector>\n#endif\ntypedef float real;";
    let settings = settings_for(&[("a.cl", &source), ("real.h", header)]);
    assert!(settings.contains("-D ON_DEVICE"), "{settings}");
}

#[test]
fn defines_wrappers_that_help_only_together() {
    let source =
        "#define BOTH(a, b) IF_WIDE(int a(void) { return 1; }) IF_FAST(int b(void) { return 2; })
        BOTH(f, g)";
    let settings = settings_for(&[("a.cl", source)]);
    assert!(settings.contains("-D 'IF_FAST(x)=x' -D 'IF_WIDE(x)=x'"), "{settings}");
}

#[test]
fn finds_a_library_whose_names_a_macro_makes() {
    let library = "#define VECTOR(T) typedef T##2 v##T##_t; v##T##_t v##T##_new(T x) { return x; }
        #ifdef WITH_FLOAT\nVECTOR(float)\n#define vfloat_zero vfloat_new(0)\n#endif";
    let user = kernel("vfloat_t v = vfloat_new(1); x[i] = v.x;");
    let settings = settings_for(&[("a.cl", &user), ("vector.h", library)]);
    assert!(
        settings.contains("-D WITH_FLOAT") && settings.contains("-include vector.h"),
        "{settings}"
    );
}

#[test]
fn leaves_faults_alone_and_lists_them() {
    let typos = kernel("float total = BLOCK + BLOCK; x[i] = totl + BLOKC + CLK_LOCAL_MEM_FENSE;");
    let folder = Folder::with(&[("typos.cl", &typos), ("bad.cl", BAD)]);
    let report = folder.run("init").stdout;
    assert!(
        report.contains("Could not resolve 4 errors in 2 files") && report.contains("bad.cl:3:"),
        "{report}"
    );
    assert!(folder.read("cllint.toml").contains("external = [\"BLOCK\"]"));
}

#[test]
fn never_overwrites() {
    let folder = Folder::with(&[("cllint.toml", "# mine")]);
    folder.run("init").assert_failure("exists already");
    assert_eq!(folder.read("cllint.toml"), "# mine");
}

#[test]
fn gives_each_module_its_own_header_of_a_shared_name() {
    let source =
        |name: &str| format!("#include <common.h>\n{}", kernel(&format!("x[i] = {name}();")));
    for second in ["one", "two"] {
        let settings = settings_for(&[
            ("a/k.cl", &source("one")),
            ("a/inc/common.h", "float one(void) { return 1; }"),
            ("b/k.cl", &source(second)),
            ("b/inc/common.h", &format!("float {second}(void) {{ return 2; }}")),
        ]);
        for module in ["a", "b"] {
            let entry = format!("files = [\"{module}/k.cl\"]\noptions = \"-I {module}/inc\"");
            assert!(settings.contains(&entry), "{settings}");
        }
    }
}

#[test]
fn puts_a_wrapped_file_in_front() {
    let settings = settings_for(&[
        ("types.opencl", "R\"(\ntypedef float real;\n)\"\n"),
        ("math.cl", "\"real half_of(real x) { return x / 2; }\\n\"\n"),
    ]);
    assert!(settings.contains("-include types.opencl"), "{settings}");
}

#[test]
fn proposes_a_variant_for_each_value_of_a_selector() {
    let source = format!(
        "#define MODE_FAST 10\n#define MODE_EXACT 20\n#if MODE == MODE_FAST\n#include \"fast.h\"\n\
         #elif MODE == MODE_EXACT\n#include \"exact.h\"\n#endif\n{}",
        kernel("x[i] *= GAIN;")
    );
    let files = [("a.cl", &*source), ("fast.h", "#define GAIN 2"), ("exact.h", "#define GAIN 1")];
    let settings = settings_for(&files);
    assert!(
        settings.contains(r#"variants = ["-D MODE=MODE_FAST", "-D MODE=MODE_EXACT"]"#),
        "{settings}"
    );
    assert!(!settings.contains("external"), "{settings}");
}

#[test]
fn sets_a_selector_that_a_header_only_sometimes_overrules() {
    let header = "#ifndef WIDE\n#undef LANES\n#define LANES 1\n#endif\n\
        #if LANES == 1\ntypedef float real;\n#endif\n#if LANES == 2\ntypedef float2 real;\n#endif\n";
    let plain = format!("#include \"real.h\"\n{}", kernel("real r = LANES; x[i] = sizeof r;"));
    let wide = format!("#define WIDE\n{plain}");
    let settings = settings_for(&[("real.h", header), ("plain.cl", &plain), ("wide.cl", &wide)]);
    let entry = "files = [\"wide.cl\"]\nvariants = [\"-D LANES=1\", \"-D LANES=2\"]";
    assert!(settings.contains(entry) && !settings.contains("WIDE"), "{settings}");
}

#[test]
fn gives_many_modules_a_folder_each() {
    let files = Vec::from_iter((0..20).flat_map(|it| {
        let source = format!("#include <m{it}.h>\n{}", kernel("x[i] = V;"));
        [(format!("m{it}/a.cl"), source), (format!("m{it}/inc/m{it}.h"), "#define V 1".to_owned())]
    }));
    let settings = settings_for(&Vec::from_iter(files.iter().map(|it| (&*it.0, &*it.1))));
    assert!(settings.contains("files = [\"m7/a.cl\"]\noptions = \"-I m7/inc\"\n"), "{settings}");
}

#[test]
fn proposes_a_variant_for_a_kernel_under_a_switch() {
    let source = format!("#ifdef DRAW\n{}#endif\n", kernel("x[i] = 0;"));
    let folder = Folder::with(&[("a.cl", &source)]);
    assert!(folder.run("init").stdout.contains("Checked in full: 1 of 1 kernel."));
    assert!(folder.read("cllint.toml").contains(r#"variants = ["", "-D DRAW"]"#));
}

#[test]
fn takes_values_from_options_anywhere_in_the_tree() {
    let settings = settings_for(&[
        ("a.cl", &kernel("float t[group_size]; t[0] = warp_width; x[i] = t[0] * gain;")),
        ("host.cpp", "const char *options = \"-Dgroup_size=64 -Dwarp_width=32\";"),
        ("CMakeLists.txt", "set(OPTIONS -Dgain=${GAIN})"),
    ]);
    assert!(settings.contains("-D group_size=64 -D warp_width=32"), "{settings}");
    assert!(settings.contains("external = [\"gain\"]"), "{settings}");
}

#[test]
fn does_not_overrule_a_host_that_shows_its_build() {
    let host =
        "import pyopencl as cl\ncl.Program(c, open('a.cl').read()).build('-DN=2 -cl-std=CL2.0')";
    let settings = settings_for(&[
        ("a.cl", &kernel("x[get_global_linear_id() + i] = N;")),
        ("b.cl", &kernel("x[i] = M;")),
        ("run.py", host),
    ]);
    assert!(settings.contains("files = [\"b.cl\"]\nexternal = [\"M\"]"), "{settings}");
    assert!(!settings.contains("targets") && !settings.contains("a.cl"), "{settings}");
}

#[test]
fn says_if_it_finds_no_kernel() {
    let run = Folder::with(&[("notes.txt", "")]).run("init");
    assert!(run.stdout.contains("Found no kernel in this folder.\n"), "{}", run.stdout);
}
