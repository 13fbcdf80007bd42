//! `cllint.toml` and `compile_flags.txt`.

use serde_json::json;

use crate::support::{BAD, Folder, NONE, Run};

const NEEDS_TILE: &str = "kernel void k(global int *x) { x[0] = TILE; }\n";
const NEEDS_2_0: &str = "kernel void k(global int *x) { x[get_global_linear_id()] = 1; }\n";

#[test]
fn a_run_from_any_folder_gives_the_same_findings() {
    let folder = Folder::with(&[
        ("cllint.toml", "options = '-I include -include first.h'"),
        ("first.h", "#define FIRST 1"),
        ("include/tile.h", "#define TILE FIRST"),
        ("src/a.cl", &format!("#include <tile.h>\n{NEEDS_TILE}")),
    ]);
    for (from, path) in [(".", "src"), ("src", "a.cl"), ("include", "..")] {
        let mut command = folder.command(&format!("--format json {path}"));
        assert_eq!(Run::of(command.current_dir(folder.path(from)), "").faults(), NONE);
    }
}

#[test]
fn the_nearest_cllint_toml_wins_then_compile_flags() {
    let folder =
        Folder::with(&[("k/a.cl", NEEDS_TILE), ("k/compile_flags.txt", "-xcl\n-DTILE=4\n")]);
    assert_eq!(folder.faults(""), NONE);
    folder.write("cllint.toml", "");
    assert_eq!(folder.faults(""), ["k/a.cl:1 missing-define"]);
    assert_eq!(folder.faults("-D TILE=2"), NONE);
    folder.write("other.toml", "external = ['TI*']");
    assert_eq!(folder.faults("--config other.toml"), NONE);
}

#[test]
fn a_fault_is_named_with_its_line_and_a_suggestion() {
    let folder = Folder::with(&[("kernels/a.cl", "")]);
    for (text, cause) in [
        ("\noptoins = ''", ":2: unknown key `optoins`; did you mean `options`?"),
        ("[rules]\n\nsyntx = 'off'", ":3: unknown rule `syntx`; did you mean `syntax`?"),
        ("[rules]\nsyntax = 'warnign'", ":2: unknown level `warnign`; did you mean `warning`?"),
        ("[[programs]]\nfile = []", ":2: unknown key `file`; did you mean `files`?"),
        (
            "[[programs]]\nfiles = ['kernles/*.cl']",
            ":2: `kernles/*.cl` matches no file; did you mean `kernels`?",
        ),
        ("exclude = [\n'a[']", ":2: `a[` is not a glob"),
        ("targets = ['CL1.3']", ":1: `CL1.3` is not a version"),
        ("options = '-cl-fast-relax-math'", "did you mean `-cl-fast-relaxed-math`?"),
        ("external = ['A B']", ":1: `A B` is not a name"),
        ("\noptions = \"-I inc\\sub\"", ":2: between double quotes, a backslash begins"),
        (r#"options = "-I inc\util""#, "put the text in single quotes"),
        (r#"options = "-I inc\""#, "put the text in single quotes"),
        (r#"options = "-I inc\new""#, "`ew`: between double quotes, a backslash begins"),
        (r#"exclude = ["src\build"]"#, "put the text in single quotes"),
        ("\n\noptions = ", "cllint.toml:3: "),
    ] {
        folder.write("cllint.toml", text);
        folder.run("").assert_failure(cause);
    }
}

#[test]
fn a_finding_appears_once_and_says_in_which_variants_it_holds() {
    let folder = Folder::with(&[
        ("a.cl", "kernel void k(global T *x) {\nx[0] %= 2;\nx[1] = nothing;\n}"),
        ("cllint.toml", "[[programs]]\nfiles = ['*.cl']\nvariants = ['-D T=int', '-D T=float']"),
    ]);
    assert_eq!(folder.faults(""), ["a.cl:2 type-mismatch", "a.cl:3 undeclared"]);
    let findings = folder.run("--format json").json();
    assert_eq!(findings[0]["variants"], json!(["-D T=float"]));
    assert_eq!(findings[1]["variants"], json!(["-D T=int", "-D T=float"]));
    assert!(folder.run("").stdout.contains("holds for variant `-D T=float`"));
}

#[test]
fn a_finding_appears_once_and_lists_its_targets() {
    let folder = Folder::with(&[
        ("a.cl", NEEDS_2_0),
        ("cllint.toml", "targets = ['CL1.1', 'CL1.2', 'CL2.0']"),
    ]);
    assert_eq!(folder.faults(""), ["a.cl:1 version-gated"]);
    assert_eq!(folder.run("--format json").json()[0]["targets"], json!(["CL1.1", "CL1.2"]));
    assert_eq!(folder.faults("--target CL2.0"), NONE);
    assert_eq!(folder.faults("-cl-std=CL2.0"), NONE);
    folder.write("cllint.toml", "options = '-cl-std=CL2.0'");
    assert_eq!(folder.faults("--target CL1.2"), ["a.cl:1 version-gated"]);
}

#[test]
fn a_joined_file_sees_those_in_front_of_it() {
    let folder = Folder::with(&[
        ("one.c", "int one(void) { return 1; }"),
        ("two.c", "int two(void) { return one() + three(); }"),
        ("three.c", "int three(void) { return two(); }"),
        ("host.c", "#include <stdio.h>"),
        (
            "cllint.toml",
            "[[programs]]\nfiles = ['*.c', '!host.c']\noptions = '-include one.c -include two.c'",
        ),
    ]);
    assert_eq!(folder.faults(""), ["two.c:1 undeclared"]);
}

#[test]
fn an_external_header_need_not_exist() {
    let folder = Folder::with(&[
        ("a.cl", &format!("#include \"made/config.h\"\n{NEEDS_TILE}{BAD}")),
        ("cllint.toml", "external = ['made/config.h', 'TILE']"),
    ]);
    assert_eq!(folder.faults(""), ["a.cl:5 image-access"]);
}

#[test]
fn levels_change_or_hide_a_rule() {
    let folder =
        Folder::with(&[("a.cl", BAD), ("cllint.toml", "[rules]\nimage-access = 'warning'")]);
    let run = folder.run("--format json");
    assert_eq!((run.status, &run.json()[0]["severity"]), (0, &json!("warning")));
    folder.write("cllint.toml", "[rules]\nimage-access = 'off'");
    assert_eq!(folder.faults(""), NONE);
    assert_eq!(folder.faults("--select image-access"), ["a.cl:3 image-access"]);
}

#[test]
fn an_excluded_file_is_checked_only_when_named() {
    let folder = Folder::with(&[
        ("third_party/lib/a.cl", BAD),
        ("third_party/lib/cllint.toml", "not even TOML"),
        ("src/b.gen.cl", BAD),
        ("cllint.toml", "exclude = ['third_party/**', '*.gen.cl']"),
    ]);
    assert_eq!(folder.faults(""), NONE);
    assert_eq!(folder.faults("src/b.gen.cl"), ["src/b.gen.cl:3 image-access"]);
    assert_eq!(folder.faults("--force-exclude src/b.gen.cl third_party/lib/a.cl"), NONE);
}

#[test]
fn verbose_shows_what_each_file_got() {
    let folder = Folder::with(&[("a.cl", NEEDS_TILE), ("cllint.toml", "options = '-D TILE=8'")]);
    let stderr = folder.run("-v -w").stderr;
    assert!(
        stderr.contains("cllint.toml") && stderr.contains("CL1.2, options: -DTILE=8 -w"),
        "{stderr}"
    );
}

#[test]
fn vendors_options_are_taken_in_settings_and_on_the_command_line() {
    let options = "-m64 -mllvm -unroll-count=4 -cl-intel-reqd-eu-thread-count 4 -DTILE=2";
    let folder = Folder::with(&[("a.cl", NEEDS_TILE)]);
    assert_eq!(folder.faults(&format!("{options} a.cl")), NONE);
    folder.write("cllint.toml", format!(r#"options = "{options}\n-I inc\\new""#));
    assert_eq!(folder.faults(""), NONE);
}
