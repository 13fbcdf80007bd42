//! Paths, options and exit statuses.

use std::process::Stdio;

use crate::support::{BAD, Folder, GOOD, NONE, Run};

const WARNS: &str = "#warning look here\n";

#[test]
fn the_status_follows_fail_on() {
    let folder = Folder::with(&[("good.cl", GOOD), ("bad.cl", BAD), ("warns.cl", WARNS)]);
    for (arguments, status) in [
        ("good.cl --fail-on info", 0),
        ("bad.cl", 1),
        ("check bad.cl", 1),
        ("warns.cl", 0),
        ("warns.cl --fail-on warning", 1),
        ("warns.cl -Werror", 1),
        ("bad.cl --ignore image-access", 0),
        ("bad.cl --select syntax,undeclared", 0),
    ] {
        assert_eq!(folder.run(arguments).status, status, "{arguments}");
    }
}

#[test]
fn what_cannot_be_done_is_status_2_with_the_cause() {
    let folder = Folder::with(&[("a.cl", GOOD)]);
    for (arguments, cause) in [
        ("absent.cl", "absent.cl"),
        ("--fromat json", "--fromat"),
        ("-fix", "did you mean `--fix`"),
        ("-fromat json", "did you mean `--format`"),
        ("--select image-acess", "did you mean `image-access`"),
        ("--target CL9.9", "CL9.9"),
        ("--target absent.toml", "absent.toml"),
        ("--config absent.toml", "absent.toml"),
        ("-cl-std=CLC++", "not supported"),
        ("a.cl -I", "`-I` needs a value"),
        ("--unsafe-fixes", "--fix"),
        ("rules -DA", "-DA"),
        ("explain nothing", "unknown rule `nothing`; `cllint rules` lists them"),
    ] {
        folder.run(arguments).assert_failure(cause);
    }
}

#[test]
fn a_missing_path_leaves_the_others_checked() {
    let run = Folder::with(&[("bad.cl", BAD)]).run("absent.cl bad.cl --format json");
    run.assert_failure("absent.cl");
    assert_eq!(run.json()[0]["rule"], "image-access");
}

#[test]
fn build_options_may_stand_anywhere() {
    let kernel = "#include <n.h>\nkernel void k(global T *x) { x[0] = TWICE(N) + FIRST; }";
    let folder =
        Folder::with(&[("a.cl", kernel), ("i n/n.h", "#define N 1"), ("p.h", "#define FIRST 1")]);
    let arguments =
        "-DT=int a.cl -D 'TWICE(x)=2 * x' -I 'i n' -include p.h -cl-mad-enable -cl-std=CL2.0";
    assert_eq!(folder.faults(arguments), NONE);
}

#[test]
fn a_walk_takes_kernels_that_git_does_not_ignore() {
    let folder = Folder::with(&[
        ("b/deep.opencl", BAD),
        ("a.ocl", BAD),
        ("notes.txt", BAD),
        ("build/copy.cl", BAD),
        (".gitignore", "build/"),
        ("lisp.cl", ";;; Common Lisp\n(defun f (x) x)"),
    ]);
    assert_eq!(folder.faults(""), ["a.ocl:3 image-access", "b/deep.opencl:3 image-access"]);
    assert_eq!(folder.faults("notes.txt ./notes.txt"), ["notes.txt:3 image-access"]);
    assert_eq!(folder.faults("--force-exclude lisp.cl"), NONE);
}

#[test]
fn standard_input_gets_the_settings_and_neighbours_of_its_name() {
    let folder = Folder::with(&[("k/cllint.toml", "options = '-D N=1'"), ("k/h.h", "#define M 1")]);
    let source = format!("#include \"h.h\"\nconstant int sum = N + M;\n{BAD}");
    let run = Run::of(&mut folder.command("- --stdin-filename k/new.cl --format json"), &source);
    assert_eq!(run.faults(), ["k/new.cl:5 image-access"]);
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let folder = Folder::with(&[("bad.cl", BAD)]);
    for (arguments, status) in [("", 1), ("--format json", 1), ("rules", 0), ("completions zsh", 0)]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = folder.command(arguments);
        command.stdin(Stdio::null()).stdout(writer.try_clone().unwrap()).stderr(writer);
        assert_eq!(command.status().unwrap().code(), Some(status), "{arguments}");
    }
}

#[test]
fn the_output_is_the_same_on_one_thread_and_on_many() {
    let folder = Folder::with(&[("shared.h", "int broken(void) { return nothing; }")]);
    for index in 0..24 {
        folder.write(&format!("k{index}.cl"), format!("#include \"shared.h\"\n{BAD}"));
    }
    let on =
        |threads| Run::of(folder.command("--format json").env("RAYON_NUM_THREADS", threads), "");
    assert_eq!(on("1").faults().len(), 25);
    assert_eq!(on("1").stdout, on("5").stdout);
}

#[test]
fn rules_are_listed_and_explained() {
    let folder = Folder::with(&[]);
    assert!(folder.run("rules").stdout.lines().any(|line| line.starts_with("image-access ")));
    assert!(folder.run("rules --format json").json()[0]["summary"].is_string());
    assert!(folder.run("explain image-access").stdout.contains("write_only"));
    assert!(folder.run("completions bash").stdout.contains("--fail-on"));
}
