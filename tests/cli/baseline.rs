use crate::support::{BAD, Folder, NONE};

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
