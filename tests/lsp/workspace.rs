//! The check of the files that are not open.

use std::fs;

use serde_json::{Value, json};

use crate::client::{Client, Project};

const NONE: [&str; 0] = [];
const BAD: &str = "int f(void) { return missing; }";
const CALLS_G: &str = "#include \"h.h\"\nint f(void) { return g(); }";

#[test]
fn closed_kernels_and_strings_are_checked_with_progress() {
    let host = "import pyopencl\ns = 'kernel void k(global int *p) { p[0] = missing; }'";
    let files = [
        ("a.cl", BAD),
        ("sub/host.py", host),
        ("old/b.cl", BAD),
        ("cllint.toml", "exclude = ['old']"),
    ];
    let mut client =
        Client::start_with(&files, json!({"capabilities": {"window": {"workDoneProgress": true}}}));
    let request = client.wait_for("window/workDoneProgress/create");
    client.reply(&request, Value::Null);
    assert_eq!(client.wait_for("$/progress")["params"]["value"]["title"], "Checking the workspace");
    client.wait(|message| message["params"]["value"]["kind"] == "end");
    let published = client.unread.iter().filter(|it| it["params"]["diagnostics"].is_array());
    assert_eq!(published.count(), 2);
    assert_eq!(client.errors("a.cl"), ["1 undeclared"]);
    assert_eq!(client.errors("sub/host.py"), ["2 undeclared"]);
}

#[test]
fn findings_follow_files_that_change_come_and_go_unannounced() {
    let mut client = Client::start(&[("a.cl", CALLS_G), ("h.h", "")]);
    assert_eq!(client.errors("a.cl"), ["2 undeclared"]);
    client.project.write("h.h", "int g(void) { return 1; }");
    assert_eq!(client.errors("a.cl"), NONE);
    client.project.write("new/b.cl", BAD);
    assert_eq!(client.errors("new/b.cl"), ["1 undeclared"]);
    client.project.write("cllint.toml", "external = ['missing']");
    assert_eq!(client.errors("new/b.cl"), NONE);
    fs::remove_file(client.project.path("cllint.toml")).unwrap();
    assert_eq!(client.errors("new/b.cl"), ["1 undeclared"]);
    fs::remove_file(client.project.path("new/b.cl")).unwrap();
    assert_eq!(client.errors("new/b.cl"), NONE);
}

#[test]
fn a_closed_file_sees_unsaved_headers_and_gets_its_findings_back_when_it_is_closed() {
    let mut client = Client::start(&[("a.cl", CALLS_G), ("h.h", "int g(void) { return 1; }")]);
    client.open("h.h");
    client.replace("h.h", "g(", "other(");
    assert_eq!(client.errors("a.cl"), ["2 undeclared"]);
    client.open("a.cl");
    assert_eq!(client.errors("a.cl"), ["2 undeclared"]);
    client.close("a.cl");
    assert_eq!(client.errors("a.cl"), NONE);
    assert_eq!(client.errors("a.cl"), ["2 undeclared"]);
}

#[test]
fn a_fault_that_many_files_include_is_shown_once() {
    let kernel = "#include \"h.h\"";
    let mut client =
        Client::start(&[("a.cl", kernel), ("b.cl", kernel), ("h.h", BAD), ("z.cl", BAD)]);
    assert_eq!(client.errors("z.cl"), ["1 undeclared"]);
    assert_eq!(client.errors("h.h"), ["1 undeclared"]);
}

#[test]
fn a_setting_turns_it_off_and_on() {
    let mut client = Client::start(&[("a.cl", BAD)]);
    for is_on in [true, false, true] {
        let settings = json!({"cllint": {"checkWorkspace": is_on}});
        client.notify("workspace/didChangeConfiguration", json!({"settings": settings}));
        assert_eq!(client.errors("a.cl").len(), usize::from(is_on));
    }
}

#[test]
fn settings_that_stop_the_check_are_shown_until_they_can_be_used() {
    let settings = "[[programs]]\nfiles = ['gen/*.cl']";
    let mut client = Client::start(&[("cllint.toml", settings), ("a.cl", BAD), ("open.cl", "")]);
    client.open("open.cl");
    assert_eq!(client.errors("open.cl"), ["1 -"]);
    assert_eq!(client.errors("cllint.toml"), ["2 -"]);
    client.project.write("gen/n.cl", "");
    assert_eq!(client.errors("cllint.toml"), NONE);
    assert_eq!(client.errors("open.cl"), NONE);
    assert_eq!(client.errors("a.cl"), ["1 undeclared"]);
}

#[test]
fn includers_are_sought_in_the_workspace_wherever_the_server_starts() {
    let header = "real f(real a) { return a; }";
    let kernel = "typedef float real;\n#include \"../inc/f.h\"";
    let (project, elsewhere) =
        (Project::new(&[("src/m.cl", kernel), ("inc/f.h", header)]), Project::new(&[]));
    let mut command = elsewhere.command();
    command.arg("lsp");
    let mut client = Client::run(project, command);
    client.initialize(json!({"initializationOptions": {"checkWorkspace": false}}));
    client.open("inc/f.h");
    assert_eq!(client.errors("inc/f.h"), NONE);
}

#[test]
fn faulty_flags_are_shown_only_where_they_keep_a_kernel_from_being_checked() {
    let flags = "-cl-std=CL9";
    let files = [
        ("a/compile_flags.txt", flags),
        ("a/main.c", ""),
        ("b/compile_flags.txt", flags),
        ("b/k.cl", ""),
    ];
    let mut client = Client::start(&files);
    assert_eq!(client.errors("b/compile_flags.txt").len(), 1);
    assert!(client.unread.is_empty(), "{:?}", client.unread);
}
