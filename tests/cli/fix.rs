//! `--fix`, `--unsafe-fixes` and `--diff`.

use std::fs;

use crate::saved::utf16;
use crate::support::{BAD, Folder, GOOD, Run};

const ALL: &str = "--fix --unsafe-fixes";

#[test]
fn an_unsafe_fix_needs_its_option() {
    let folder = Folder::with(&[("a.cl", BAD)]);
    assert_eq!((folder.run("--fix").status, folder.read("a.cl")), (1, BAD.into()));
    assert_eq!((folder.run(ALL).status, folder.read("a.cl")), (0, GOOD.into()));
}

#[test]
fn fixes_repeat_until_none_is_left() {
    let folder =
        Folder::with(&[("a.cl", &BAD.replace("pos, color", "pos,\u{a0}color \u{2212} 1"))]);
    assert_eq!(folder.run(ALL).status, 0);
    assert_eq!(folder.read("a.cl"), GOOD.replace("pos, color", "pos, color - 1"));
    assert!(!folder.run(ALL).stderr.contains("Applied"));
}

#[test]
fn mending_the_syntax_may_uncover_more() {
    let folder = Folder::with(&[("a.cl", "float f(float x) {\nx = max(x, 0.5)\nreturn x;\n}")]);
    assert_eq!(folder.run(ALL).status, 0);
    assert_eq!(folder.read("a.cl"), "float f(float x) {\nx = max(x, 0.5f);\nreturn x;\n}");
}

#[test]
fn a_fix_that_would_break_another_build_is_dropped() {
    let shared = "kernel void k(image2d_t image, global int4 *x) {
        #ifdef READS
        x[0] = read_imagei(image, (int2)(0));
        #else
        write_imagei(image, (int2)(0), x[0]);
        #endif
    }\n";
    let folder = Folder::with(&[
        ("shared.h", &format!("{shared}{BAD}")),
        ("reads.cl", "#define READS\n#include \"shared.h\"\n"),
        ("writes.cl", "#include \"shared.h\"\n"),
    ]);
    folder.run(&format!("{ALL} --select image-access"));
    assert_eq!(folder.read("shared.h"), format!("{shared}{GOOD}"));
}

#[test]
fn a_diff_writes_nothing() {
    let folder = Folder::with(&[("a.cl", BAD)]);
    let run = folder.run("--diff --unsafe-fixes");
    assert!(run.stdout.starts_with("--- a.cl\n+++ a.cl\n"), "{}", run.stdout);
    assert!(run.stdout.contains("\n+kernel void fill(write_only image2d_t out"));
    assert_eq!((run.status, folder.read("a.cl")), (1, BAD.into()));
}

#[test]
fn standard_input_is_fixed_to_standard_output() {
    let folder = Folder::with(&[("a.cl", "on disk")]);
    let run = Run::of(&mut folder.command(&format!("{ALL} - --stdin-filename a.cl")), BAD);
    assert_eq!((&*run.stdout, &*folder.read("a.cl")), (GOOD, "on disk"));
}

#[test]
fn every_byte_outside_the_edits_stays() {
    let savers: [fn(&str) -> Vec<u8>; 4] = [
        |text| text.replacen('\n', "\r\n", 2).trim_end().into(),
        |text| format!("\u{feff}// é\t \n{text}").into(),
        |text| utf16(text, u16::to_le_bytes),
        |text| utf16(text, u16::to_be_bytes),
    ];
    for save in savers {
        let folder = Folder::with(&[]);
        folder.write("a.cl", save(BAD));
        folder.run(ALL);
        assert_eq!(fs::read(folder.path("a.cl")).unwrap(), save(GOOD));
    }
}

#[test]
fn a_file_that_cannot_be_written_back_is_left_alone() {
    let (folder, latin_1) = (Folder::with(&[]), [b"// caf\xe9\n", BAD.as_bytes()].concat());
    folder.write("a.cl", &latin_1);
    let run = folder.run(ALL);
    assert!(run.status == 1 && run.stderr.contains("a.cl: not fixed"), "{}", run.stderr);
    assert_eq!(fs::read(folder.path("a.cl")).unwrap(), latin_1);
}

#[cfg(unix)]
#[test]
fn the_mode_and_a_symbolic_link_stay() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::with(&[("store/real.txt", BAD)]);
    fs::set_permissions(folder.path("store/real.txt"), fs::Permissions::from_mode(0o754)).unwrap();
    symlink("store/real.txt", folder.path("a.cl")).unwrap();
    assert_eq!(folder.run(ALL).status, 0);
    assert!(folder.path("a.cl").is_symlink());
    assert_eq!(folder.read("store/real.txt"), GOOD);
    assert_eq!(folder.path("a.cl").metadata().unwrap().permissions().mode() & 0o777, 0o754);
    assert_eq!(fs::read_dir(folder.path("store")).unwrap().count(), 1);
}

#[test]
fn a_guess_that_leaves_the_fault_or_makes_another_is_dropped() {
    for text in [
        "kernel void k(global float *y, int n) {\n  for_each(i, n)\n    y[0] += 1;\n}\n",
        "kernel void k(global int *x, int i) {\n  whlie (i < 3)\n    x[i++] = 1;\n}\n",
        "kernel void k(global float *y, float a) {\n  y[0] = a * a\n    sin(a);\n}\n",
        "REQD_SIZE(64)\nkernel void k(global float *y) { y[0] = 0; }\n",
    ] {
        let folder = Folder::with(&[("a.cl", &format!("{text}{BAD}"))]);
        assert_eq!(folder.run(ALL).status, 1, "{text}");
        assert_eq!(folder.read("a.cl"), format!("{text}{GOOD}"));
    }
}

#[test]
fn only_the_projects_own_files_change_and_each_is_named() {
    let header = |name: &str| format!("constant float {name} = 1f;\n");
    let folder = Folder::with(&[
        ("p/cllint.toml", "exclude = ['vendor']\noptions = '-I ../sdk'"),
        (
            "p/a.cl",
            "#include \"vendor/v.h\"\n#include <s.h>\n#include \"own.h\"\n#include \"in/n.h\"",
        ),
        ("p/own.h", &header("own")),
        ("p/vendor/v.h", &header("v")),
        ("p/in/cllint.toml", "exclude = ['n.h']"),
        ("p/in/n.h", &header("n")),
        ("sdk/s.h", &header("s")),
    ]);
    let run = folder.run(&format!("{ALL} p/a.cl p/vendor/v.h"));
    let named = Vec::from_iter(run.stderr.lines().filter(|line| line.starts_with("Changed")));
    assert_eq!(Vec::from_iter(named.iter().map(|it| it.replace('\\', "/"))), ["Changed p/own.h."]);
    assert_eq!(folder.read("p/own.h"), "constant float own = 1.0f;\n");
    for (path, name) in [("p/vendor/v.h", "v"), ("p/in/n.h", "n"), ("sdk/s.h", "s")] {
        assert_eq!(folder.read(path), header(name));
    }
}

#[test]
fn a_named_host_file_is_left_alone() {
    let host = "float f(register float x) { return sqrtf(x); }\n";
    for name in ["main.c", "util.h", "kernels.cu"] {
        let folder = Folder::with(&[(name, host)]);
        let run = folder.run(&format!("{ALL} {name}"));
        assert!(run.stderr.contains("may be host code"), "{}", run.stderr);
        assert_eq!(folder.read(name), host);
    }
    let folder = Folder::with(&[("util.h", host), ("a.cl", "#include \"util.h\"")]);
    folder.run(&format!("{ALL} a.cl"));
    assert_eq!(folder.read("util.h"), "float f(float x) { return sqrt(x); }\n");
}

#[test]
fn wide_text_with_no_mark_is_left_alone() {
    let (folder, bytes) = (Folder::with(&[]), &utf16(BAD, u16::to_le_bytes)[2..]);
    folder.write("a.cl", bytes);
    assert!(folder.run(ALL).stdout.contains("UTF-16"));
    assert_eq!(fs::read(folder.path("a.cl")).unwrap(), bytes);
}

#[test]
fn a_tab_ends_a_name_with_a_space_in_a_diff() {
    let run = Folder::with(&[("a b.cl", BAD)]).run("--diff --unsafe-fixes");
    assert!(run.stdout.starts_with("--- a b.cl\t\n+++ a b.cl\t\n"), "{}", run.stdout);
}

#[cfg(unix)]
#[test]
fn links_are_neither_parted_nor_followed_out_of_the_project() {
    use std::os::unix::fs::symlink;
    let folder = Folder::with(&[("p/cllint.toml", ""), ("p/a.cl", BAD), ("far.cl", BAD)]);
    symlink("a.cl", folder.path("p/b.cl")).unwrap();
    assert_eq!((folder.run(&format!("{ALL} p")).status, folder.read("p/a.cl")), (0, GOOD.into()));

    symlink("../far.cl", folder.path("p/c.cl")).unwrap();
    assert!(folder.run(&format!("{ALL} p")).stdout.contains("outside the project"));
    fs::hard_link(folder.path("far.cl"), folder.path("twin")).unwrap();
    assert!(folder.run(&format!("{ALL} far.cl")).stderr.contains("hard links"));
    assert_eq!(folder.read("far.cl"), BAD);
}

#[cfg(unix)]
#[test]
fn a_failed_write_applies_nothing() {
    let folder = Folder::with(&[("a.cl", BAD)]);
    let run = folder.run_on_full_disk(&format!("{ALL} --format json"));
    run.assert_failure("cannot write the fixes to");
    assert!(!run.stderr.contains("Applied") && !run.stderr.contains("Changed"), "{}", run.stderr);
    assert_eq!(run.json()[0]["rule"], "image-access");
    assert_eq!(folder.read("a.cl"), BAD);
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 1);
}
