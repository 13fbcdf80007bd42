//! Files that work on Windows, or in an editor there, and not with a driver elsewhere.

use crate::support::{Folder, NONE};

#[test]
fn a_comment_that_swallows_a_line_of_code_is_named() {
    let folder = Folder::with(&[]);
    let faults = |lines: &[u8]| {
        folder.write("k.cl", [b"kernel void k(void) {\n", lines, b"\n}\n"].concat());
        folder.faults("")
    };
    // The last character is Shift-JIS, and its second byte a backslash.
    assert_eq!(faults(b"// \x8b\x40\x94\x5c\r\nreturn;"), ["k.cl:2 preprocessor"]);
    assert_eq!(faults(b"// in C:\\dir\\\nreturn;"), ["k.cl:2 preprocessor"]);
    assert_eq!(faults(b"// /---\\\n// \\---/"), NONE);
    assert_eq!(faults(b"// #define STOP \\\n  { \\\n return; }"), NONE);
    assert_eq!(faults(b"#if 0\n// a \\\nreturn;\n#endif"), NONE);
}

#[test]
#[cfg(target_os = "linux")]
fn an_include_in_another_case_or_with_a_backslash_gets_its_spelling() {
    for written in ["inc/common.H", "Inc\\Common.h"] {
        let folder =
            Folder::with(&[("Inc/Common.h", ""), ("k.cl", &format!("#include \"{written}\""))]);
        let run = folder.run("k.cl");
        assert!(run.stdout.contains("write `Inc/Common.h`"), "{}", run.stdout);
    }
}

/// `.ci/steps/wine.sh` runs these.
#[cfg(windows)]
mod on_windows {
    use crate::support::{BAD, Folder, GOOD, NONE, Run};

    const NEEDS_SIZE: &str = "kernel void k(global int *x) { x[get_global_id(0)] = SIZE; }";

    /// The same path through the share that Windows keeps for each drive.
    fn shared(folder: &Folder, path: &str) -> String {
        format!(r"\\localhost\{}", folder.path(path).display().to_string().replacen(':', "$", 1))
    }

    #[test]
    fn a_header_is_one_file_in_any_case_and_with_any_slash() {
        let kernel = "#include \"inc/common.h\"\n#include \"INC\\Common.H\"\n";
        let header = "#pragma once\nint f(void) { return gone; }";
        let folder = Folder::with(&[("Inc/Common.h", header), ("k.cl", kernel)]);
        assert_eq!(folder.faults("k.cl"), ["inc/common.h:2 undeclared"]);
        assert_eq!(folder.faults("--includers Inc/Common.h"), ["inc/common.h:2 undeclared"]);
    }

    #[test]
    fn a_header_finds_the_kernel_that_includes_it_in_another_case() {
        let kernel = "typedef float real;\n#include \"twice.h\"\n";
        let header = "real twice(real x) { return 2 * x; }";
        assert_eq!(Folder::with(&[("Twice.H", header), ("k.cl", kernel)]).faults("Twice.H"), NONE);
    }

    #[test]
    fn globs_ignore_case() {
        let settings = "exclude = ['vendor']\n\
                        [[programs]]\nfiles = ['GPU\\*.cl']\noptions = '-D SIZE=1'";
        let folder = Folder::with(&[
            ("cllint.toml", settings),
            ("gpu/k.CL", NEEDS_SIZE),
            ("Vendor/bad.cl", BAD),
        ]);
        assert_eq!(folder.faults(""), NONE);
        assert_eq!(folder.faults(r"'Gpu\K.cl'"), NONE);
        folder.run("--fix --unsafe-fixes VENDOR/bad.cl");
        assert_eq!(folder.read("Vendor/bad.cl"), BAD);
    }

    #[test]
    fn wildcards_are_expanded() {
        let folder = Folder::with(&[("a.cl", BAD), ("b.cl", BAD), ("c.clh", BAD)]);
        assert_eq!(folder.faults("*.cl"), ["a.cl:3 image-access", "b.cl:3 image-access"]);
    }

    #[test]
    fn each_spelling_of_a_path_gets_its_settings_and_is_fixed() {
        let folder = Folder::with(&[("cllint.toml", "[rules]\nimage-access = 'warning'")]);
        let path = folder.path(r"gpu\k.cl").display().to_string();
        let elsewhere = env!("CARGO_MANIFEST_DIR");
        for spelling in [path.to_lowercase(), format!(r"\\?\{path}"), shared(&folder, r"gpu\k.cl")]
        {
            folder.write("gpu/k.cl", BAD);
            let run = |options| {
                Run::of(folder.command(options).arg(&spelling).current_dir(elsewhere), "")
            };
            let found = run("--format short").stdout;
            assert!(found.starts_with(&format!("{spelling}:3:18: warning")), "{found}");
            run("--fix --unsafe-fixes");
            assert_eq!(folder.read("gpu/k.cl"), GOOD, "{spelling}");
        }
    }

    #[test]
    fn settings_may_name_a_drive_or_a_share() {
        let library = Folder::with(&[("size.h", "#define SIZE 1")]);
        let kernel = format!("#include <size.h>\n{NEEDS_SIZE}");
        for path in [library.path("").display().to_string(), shared(&library, "")] {
            let settings = format!("options = '-I {path}'");
            assert_eq!(
                Folder::with(&[("cllint.toml", &settings), ("k.cl", &kernel)]).faults(""),
                NONE
            );
        }
    }

    #[test]
    fn what_other_systems_read_has_forward_slashes() {
        let folder = Folder::with(&[("gpu/k.cl", BAD)]);
        for format in ["--format github", "--format sarif", "--diff --unsafe-fixes"] {
            assert!(folder.run(format).stdout.contains("gpu/k.cl"), "{format}");
        }
        folder.run("--write-baseline known.json");
        assert!(folder.read("known.json").contains("\"gpu/k.cl\""));
        assert_eq!(folder.faults(r"--baseline known.json 'GPU\K.CL'"), NONE);
    }

    #[test]
    fn sarif_makes_a_shares_server_the_host() {
        let (folder, outside) = (Folder::with(&[]), Folder::with(&[("k.cl", BAD)]));
        let run = Run::of(folder.command("--format sarif").arg(shared(&outside, "k.cl")), "");
        assert!(run.stdout.contains("\"file://localhost/"), "{}", run.stdout);
    }

    #[test]
    #[cfg(feature = "external-tools")]
    fn a_driver_builds() {
        let only_there = "#ifdef __clang__\nconstant int broken = only_here;\n#endif\n";
        let folder = Folder::with(&[("size.cl", NEEDS_SIZE), ("driver.cl", only_there)]);
        let report = folder.run("doctor").stdout;
        let has_built = |line: &str| line.starts_with("  ok") && line.ends_with("a trivial build");
        assert!(report.lines().any(has_built), "{report}");
        assert_eq!(folder.faults("--build -D SIZE=1"), ["driver.cl:2 device-build"]);
        assert!(folder.run("--build size.cl").stdout.contains("confirmed on "));
    }
}
