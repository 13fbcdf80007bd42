use crate::support::{BAD, Folder, NONE, Run};

#[test]
fn it_survives_moved_lines_and_another_checkout() {
    let first = Folder::with(&[("k/a.cl", BAD)]);
    assert_eq!(first.run("--write-baseline base.json").status, 0);
    let moved = format!("// A new line\n{}", BAD.replace("    ", "\t"));
    let second = Folder::with(&[("k/a.cl", &moved), ("base.json", &first.read("base.json"))]);
    assert_eq!(second.faults("--baseline base.json"), NONE);
}

#[test]
fn a_further_finding_on_equal_text_is_new() {
    let folder = Folder::with(&[("a.cl", BAD)]);
    folder.run("--write-baseline base.json");
    folder.write("a.cl", format!("{BAD}{}", BAD.replace("fill", "fill_too")));
    folder.write("b.cl", BAD);
    assert_eq!(
        folder.faults("--baseline base.json"),
        ["a.cl:7 image-access", "b.cl:3 image-access"]
    );
}

#[test]
fn one_that_cannot_be_used_is_a_failure() {
    let folder =
        Folder::with(&[("a.cl", BAD), ("new.json", r#"{"version": 2}"#), ("junk.json", "<")]);
    folder.run("--baseline new.json").assert_failure("version 2");
    folder.run("--baseline junk.json").assert_failure("junk.json");
    folder.run("--baseline absent.json").assert_failure("absent.json");
    folder.run("--write-baseline base.json a.cl absent.cl").assert_failure("absent.cl");
    assert!(!folder.path("base.json").exists());
}

#[test]
fn it_replaces_only_a_baseline() {
    let others = [("a.cl", BAD), ("empty.cl", ""), ("package.json", r#"{"version": 1}"#)];
    let folder = Folder::with(&others);
    for (name, text) in others {
        folder.run(&format!("--write-baseline {name}")).assert_failure("not a baseline");
        assert_eq!(folder.read(name), text);
    }
    for old in ["", r#"{"version": 2, "findings": []}"#] {
        folder.write("base.json", old);
        assert_eq!(folder.run("--write-baseline base.json").status, 0);
        assert_eq!(folder.faults("--baseline base.json"), NONE);
    }
}

#[cfg(unix)]
#[test]
fn a_failed_write_keeps_the_old_one_and_makes_no_new_file() {
    let folder = Folder::with(&[("a.cl", BAD)]);
    folder.run("--write-baseline base.json");
    let old = folder.read("base.json");
    for arguments in ["--write-baseline base.json", "--write-baseline new.json", "init"] {
        folder.run_on_full_disk(arguments).assert_failure("cannot write");
    }
    assert_eq!(folder.read("base.json"), old);
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 2);
}

#[test]
fn it_matches_from_a_subfolder_with_no_git_and_no_settings() {
    let folder = Folder::with(&[("k/a.cl", BAD), ("ci/notes.txt", "")]);
    for name in ["base.json", "ci/base.json"] {
        folder.run(&format!("--write-baseline {name}"));
        let mut command = folder.command(&format!("--format json --baseline ../{name}"));
        assert_eq!(Run::of(command.current_dir(folder.path("k")), "").faults(), NONE);
    }
}
