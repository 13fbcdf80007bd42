//! What a run says of the code that it did not check.

use serde_json::{Value, json};

use crate::support::{Folder, GOOD, Run};

const BARRIER: &str = "if (get_local_id(0) < 3) barrier(CLK_LOCAL_MEM_FENCE);";

fn kernel(name: &str, body: &str) -> String {
    format!("kernel void {name}(global int *x) {{ {body} }}\n")
}

fn rows(folder: &Folder, arguments: &str) -> Vec<Value> {
    let rows = folder.run(&format!("--coverage --format json {arguments}")).json();
    rows.as_array().unwrap().clone()
}

/// Each kernel as `name status`.
fn statuses(files: &[(&str, &str)], arguments: &str) -> Vec<String> {
    let show = |row: &Value| {
        format!("{} {}", row["name"].as_str().unwrap_or("?"), row["status"].as_str().unwrap())
    };
    rows(&Folder::with(files), arguments).iter().map(show).collect()
}

#[test]
fn a_row_has_the_kernel_its_status_and_its_races() {
    let text = kernel("a", "") + &kernel("b", BARRIER) + "#if SUM\n" + &kernel("c", "?") + "#endif";
    let rows = rows(&Folder::with(&[("k.cl", &text)]), "--write-baseline known.json");
    let reason = "It is in no checked variant, as no option sets `SUM`.";
    assert_eq!((&rows[0]["status"], &rows[0]["races"]), (&json!("checked"), &json!("free")));
    assert_eq!((&rows[1]["races"], &rows[1]["reasons"]), (&json!("found"), &json!([])));
    assert_eq!(
        rows[2],
        json!({"name": "c", "file": "k.cl", "line": 4, "status": "inactive", "races": "unknown", "reasons": [reason]})
    );
}

#[test]
fn an_unknown_reaches_the_kernels_that_use_it_and_no_others() {
    for (declaration, usage) in [
        ("int f(void) { return N; }", "*x = f();"),
        ("int g(void) { return N; } int f(void) { return g(); }", "*x = f();"),
        ("int f(void) { return nowhere; }", "*x = f();"),
        ("constant int c = N;", "*x = c;"),
        ("typedef N t;", "t v = 0; *x = v;"),
        ("struct s { int a[N]; };", "struct s v; v.a[0] = 0; *x = v.a[0];"),
        ("#define M (N + 1)\n", "*x = M;"),
    ] {
        let text = format!("{declaration}\n{}{}", kernel("a", usage), kernel("b", "*x = 0;"));
        let files = [("k.cl", &*text), ("cllint.toml", "external = ['N']")];
        assert_eq!(statuses(&files, ""), ["a partial", "b checked"], "{text}");
    }
}

#[test]
fn a_name_that_only_the_vendor_knows_leaves_its_kernel_partial() {
    let text = kernel("a", "*x = qcom_dot8_acc(1, 2, 3);") + &kernel("b", "*x = 0;");
    let profile = "format = 1\nversion = 'CL2.0'\nextensions = ['cl_qcom_dot_product8']";
    let files = [("k.cl", &*text), ("gpu.toml", profile)];
    assert_eq!(statuses(&files, "--target gpu.toml"), ["a partial", "b checked"]);
}

#[test]
fn a_hidden_error_still_shows_as_unchecked_code() {
    let after = |first: &str| format!("{first}\n{}", kernel("k", BARRIER));
    for (text, arguments) in [
        (after("#include \"gen.h\""), "--select barrier-divergence"),
        (after("#include \"k.cl\""), "--select barrier-divergence"),
        (after("#include \"gen.h\" // cllint: ignore[preprocessor]"), ""),
        (after("#include \"gen.h\""), "--write-baseline known.json"),
        (kernel("k", "*x = WIDTH;"), "--ignore missing-define"),
        ("kernel void k(global int *x { }".to_owned(), "--ignore syntax"),
    ] {
        let run = Folder::with(&[("k.cl", &text)]).run(arguments);
        assert!(
            run.stderr.contains("not checked in full:\n  k.cl: `k`: "),
            "{text}\n{}",
            run.stderr
        );
    }
}

#[test]
fn a_kernel_is_checked_if_some_variant_reads_it() {
    let text = format!(
        "#define ENTRY kernel void\n#ifdef A\n{}#else\nENTRY b(int n) {{}}\n#endif\n{}",
        kernel("a", ""),
        kernel("c", "\n#ifdef A\n*x = 0;\n#endif\n")
    );
    let with = |variants: &str| {
        let settings = format!("[[programs]]\nfiles = ['*.cl']\nvariants = [{variants}]");
        statuses(&[("k.cl", &text), ("cllint.toml", &settings)], "")
    };
    assert_eq!(with("''"), ["a inactive", "b checked", "c partial"]);
    assert_eq!(with("'-D A'"), ["a checked", "b inactive", "c checked"]);
    assert_eq!(with("'', '-D A'"), ["a checked", "b checked", "c checked"]);
}

#[test]
fn a_kernel_in_a_header_counts_once() {
    let include = "#include \"k.h\"\n";
    let files = [("k.h", &*kernel("k", "")), ("a.cl", include), ("b.cl", include)];
    assert_eq!(statuses(&files, ""), ["k checked"]);
    assert_eq!(statuses(&files[..1], ""), ["k skipped"]);
}

#[test]
fn kernels_in_host_code_have_rows() {
    let k = "kernel void k(global int *x)";
    for (name, text, expected) in [
        ("a.py", format!("s = '{k} {{ *x = 1; }}'"), "k checked"),
        ("A.CPP", format!("auto s = \"{k} {{ *x = 1; }}\";"), "k checked"),
        ("a.py", format!("s = f'{k} {{{{ *x = {{n}}; }}}}'"), "k partial"),
        ("a.py", format!("s = f'{k} {{{{ {{body}} }}}}'"), "k partial"),
        ("a.py", format!("s = \"\"\"\n% for i in x:\n{k} {{ }}\n% endfor\n\"\"\""), "k skipped"),
        ("a.cpp", format!("auto s = \"{k} {{\" + f(); s += \"}}\";"), "k skipped"),
        ("a.cpp", "auto s = R(kernel void k)+\"(\"+R(int n)+\")\"+R({ });".to_owned(), "k skipped"),
        ("a.cc", format!("{k} {{ }}"), "k skipped"),
        ("a.cc", "KERNEL void k(GLOBAL int *x) { }".to_owned(), "k skipped"),
    ] {
        assert_eq!(statuses(&[(name, &text)], ""), [expected], "{text}");
    }
}

#[test]
fn the_least_coverage_decides_the_status() {
    let folder = Folder::with(&[("a.cl", GOOD), ("b.cl", &format!("#if 0\n{GOOD}#endif"))]);
    let status = |arguments: &str| folder.run(arguments).status;
    assert_eq!(["", "--min-coverage 50", "--min-coverage 50.1%"].map(status), [0, 0, 1]);
    assert_eq!(["--min-coverage 101", "--coverage --format junit"].map(status), [2, 2]);
    assert_eq!(Folder::with(&[]).run("--min-coverage 1").status, 1);
}

#[test]
fn programs_win_over_any_extension() {
    let (faulty, helper) = (kernel("k", "*x = nowhere;"), "int f(void) { return nowhere; }");
    for name in ["k.cc", "k.hpp", "k.inl", "k.cpp", "k.rs"] {
        let settings = format!("[[programs]]\nfiles = ['{name}']");
        for text in [&faulty, helper] {
            let folder = Folder::with(&[(name, text), ("cllint.toml", &settings)]);
            assert_eq!(folder.faults(""), [format!("{name}:1 undeclared")]);
        }
    }
    assert_eq!(Folder::with(&[("k.cc", &faulty)]).faults("k.cc"), ["k.cc:1 undeclared"]);
    assert_eq!(Folder::with(&[("k.clh", &faulty)]).faults(""), ["k.clh:1 undeclared"]);
}

#[test]
fn programs_still_give_options_to_host_files() {
    let folder = Folder::with(&[
        ("cllint.toml", "[[programs]]\nfiles = ['*.cpp']\noptions = '-cl-std=CL2.0'"),
        ("a.cpp", "auto s = \"kernel void k(global int *x) { int *p = x; *p = 1; }\";"),
        ("b.cpp", "#include <vector>\nstd::vector<int> v;"),
    ]);
    assert_eq!(folder.run("--min-coverage 100").status, 0);
}

#[test]
fn a_changed_header_is_checked_through_its_includers() {
    let folder = Folder::with(&[
        ("gpu/util.h", "int twice(int a, int b);"),
        ("gpu/deep.h", "#include \"util.h\""),
        ("gpu/k.cl", &format!("#include \"deep.h\"\n{}", kernel("k", "*x = twice(1);"))),
        ("gpu/other.cl", "broken"),
        ("host/util.h", "class Util {};"),
    ]);
    let faults = |paths: &str| folder.faults(&format!("--force-exclude --includers {paths}"));
    assert_eq!(faults("gpu/util.h").len(), 1);
    assert!(faults("gpu/util.h")[0].starts_with("gpu/k.cl:2 "));
    assert_eq!(faults("host/util.h"), [""; 0]);
}

#[test]
fn a_search_tool_s_ignore_file_hides_no_kernel() {
    assert_eq!(statuses(&[("a.cl", &kernel("k", "")), (".ignore", "*.cl")], ""), ["k checked"]);
}

#[test]
fn excluded_standard_input_is_handed_back() {
    let folder = Folder::with(&[("cllint.toml", "exclude = ['vendor']")]);
    let text = kernel("k", "x[threadIdx.x] = 1;");
    let mut command = folder.command("--fix --force-exclude --stdin-filename vendor/a.cl -");
    assert_eq!(Run::of(&mut command, &text).stdout, text);
}

#[test]
fn a_name_for_standard_input_implies_it() {
    let mut command = Folder::with(&[]).command("--format json --stdin-filename a.cl");
    let run = Run::of(command.current_dir(std::env::temp_dir()), "int a = b;");
    assert!(run.faults()[0].starts_with("a.cl:1 "));
}
