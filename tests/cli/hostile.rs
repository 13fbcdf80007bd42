//! Input that must end in a clear error, within bounds, while the other files are still checked.

use crate::formats::FORMATS;
use crate::support::{BAD, BINARY, Folder, Run};

const MOST_OUTPUT: usize = 1_000_000;

/// Runs on the folder, with a second file in it and at most 2 GiB of data.
pub fn run_bounded(folder: &Folder, format: &str) -> Run {
    folder.write("other.cl", BAD);
    let arguments = format!("--format {format}");
    let mut command = if cfg!(target_os = "linux") {
        let mut shell = folder.command_of("sh", "-c");
        shell.args([&format!("ulimit -d 2097152 && exec \"$0\" {arguments}"), BINARY]);
        shell
    } else {
        folder.command(&arguments)
    };
    let run = Run::of(&mut command, "");
    assert!(
        run.stdout.len() + run.stderr.len() < MOST_OUTPUT,
        "{} bytes of {format}",
        run.stdout.len()
    );
    assert!(run.stdout.contains("image-access"), "{}", run.stderr);
    run
}

#[track_caller]
fn assert_error(folder: &Folder, rule: &str) {
    let run = run_bounded(folder, "human");
    let start = run.stdout.lines().next().unwrap_or_default();
    assert!(
        run.status == 1 && run.stdout.contains(&format!("error[{rule}]")),
        "{start}\n{}",
        run.stderr
    );
}

fn with_source(source: &str) -> Folder {
    Folder::with(&[("a.cl", source)])
}

fn nested(open: &str, middle: &str, close: &str) -> String {
    format!("{}{middle}{}", open.repeat(200_000), close.repeat(200_000))
}

#[test]
fn a_macro_that_doubles_sixty_times() {
    let macros = (1..=60).map(|level| format!("#define M{level} M{0} + M{0}\n", level - 1));
    let source = format!("#define M0 1\n{}constant int a = M60;", String::from_iter(macros));
    assert_error(&with_source(&source), "limit");
}

#[test]
fn a_file_that_includes_itself_twice() {
    assert_error(&with_source(&"#include \"a.cl\"\n".repeat(2)), "limit");
}

#[test]
fn nested_parentheses() {
    assert_error(&with_source(&format!("constant int a = {};", nested("(", "1", ")"))), "limit");
}

#[test]
fn nested_braces() {
    assert_error(&with_source(&format!("void f(void) {}", nested("{", "", "}"))), "limit");
}

#[test]
fn nested_parentheses_in_a_condition() {
    assert_error(&with_source(&format!("#if {}\n#endif\n", nested("(", "1", ")"))), "limit");
}

#[test]
fn megabytes_of_junk_tokens() {
    let tokens = [
        "if ", "( ", ") ", "{ ", "} ", "; ", "int ", "x ", "= ", "* ", ", ", "1 ", "\n", "struct ",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    let junk = String::from_iter((0..1_000_000).map(|_| tokens[random.usize(..tokens.len())]));
    assert_error(&with_source(&junk), "syntax");
}

#[test]
fn a_binary_file() {
    let (folder, mut bytes) = (Folder::with(&[]), vec![0; 1 << 20]);
    fastrand::Rng::with_seed(1).fill(&mut bytes);
    folder.write("a.cl", bytes);
    assert_error(&folder, "syntax");
}

#[test]
fn a_file_beyond_the_size_limit() {
    let folder = Folder::with(&[]);
    std::fs::File::create(folder.path("a.cl")).unwrap().set_len(1 << 30).unwrap();
    run_bounded(&folder, "human").assert_failure("file size limit");
}

#[test]
fn thousands_of_findings_with_long_names() {
    let uses = (0..3_000)
        .map(|index| format!("int f{index}(void) {{ return {}{index}; }}\n", "n".repeat(900)));
    let folder = with_source(&String::from_iter(uses));
    for format in FORMATS {
        assert!(run_bounded(&folder, format).stdout.contains("limit"), "{format}");
    }
}

#[test]
fn an_include_of_a_folder() {
    assert_error(
        &Folder::with(&[("a.cl", "#include \"sub\"\n"), ("sub/file", "")]),
        "preprocessor",
    );
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn an_include_of_a_pipe_a_device_or_a_symlink_loop() {
        for name in ["pipe", "/dev/zero", "loop"] {
            let folder = with_source(&format!("#include \"{name}\"\n"));
            assert!(folder.command_of("mkfifo", "pipe").status().unwrap().success());
            symlink("loop", folder.path("loop")).unwrap();
            assert_error(&folder, "preprocessor");
        }
    }

    #[test]
    fn a_walk_that_meets_a_pipe_and_symlink_loops() {
        let folder = Folder::with(&[]);
        assert!(folder.command_of("mkfifo", "pipe.cl").status().unwrap().success());
        symlink(".", folder.path("again")).unwrap();
        symlink("loop.cl", folder.path("loop.cl")).unwrap();
        let run = run_bounded(&folder, "short");
        run.assert_failure("pipe.cl: cannot be read: it is a pipe");
        run.assert_failure("loop.cl: cannot be read");
        assert_eq!(run.stdout.lines().count(), 1);
    }

    #[test]
    fn an_unreadable_file() {
        use std::os::unix::fs::{MetadataExt, PermissionsExt};
        use std::os::unix::process::CommandExt;
        const NOBODY: u32 = 65534;
        let folder = Folder::with(&[("a.cl", ""), ("other.cl", BAD)]);
        std::fs::set_permissions(folder.path("a.cl"), PermissionsExt::from_mode(0o000)).unwrap();
        let mut command = folder.command("");
        // Root reads everything. Another user needs a binary and a folder that it can reach.
        if folder.path("a.cl").metadata().unwrap().uid() == 0 {
            std::fs::set_permissions(folder.path(""), PermissionsExt::from_mode(0o755)).unwrap();
            assert!(
                folder.command_of("cp", "").args([BINARY, "cllint"]).status().unwrap().success()
            );
            command = folder.command_of("./cllint", "");
            command.uid(NOBODY);
        }
        let run = Run::of(&mut command, "");
        run.assert_failure("a.cl: cannot be read: Permission denied");
        assert!(run.stdout.contains("image-access"));
    }

    #[test]
    fn control_characters_never_come_out_raw() {
        let steering = ['\u{1b}', '\u{7}', '\u{7f}', '\u{9b}', '\u{202e}'];
        let text = String::from_iter(steering);
        let source =
            format!("#warning {text}\nint f(void) {{ return /* {text} */ nothing {text}; }}");
        let folder = Folder::with(&[(&format!("a{text}.cl"), &source)]);
        for arguments in FORMATS
            .map(|format| format!("-v --format {format} . absent{text}"))
            .iter()
            .chain([&format!("--{text}")])
        {
            let run = folder.run(arguments);
            assert!(
                run.status == 2 && !(run.stdout + &run.stderr).contains(steering),
                "{arguments:?}"
            );
        }
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_name_that_is_not_unicode() {
        use std::os::unix::ffi::OsStrExt;
        let (folder, name) = (Folder::with(&[]), std::ffi::OsStr::from_bytes(b"caf\xe9.cl"));
        std::fs::write(folder.path(name), BAD).unwrap();
        let run = Run::of(folder.command("--format json").arg(name), "");
        assert_eq!(run.faults(), ["caf\u{fffd}.cl:3 image-access"]);
    }
}
