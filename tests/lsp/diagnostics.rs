//! What is published, and when: through edits, headers, settings and folders.

use serde_json::json;

use crate::client::{Client, each, line};

const NONE: [&str; 0] = [];
const KERNEL: &str = "// A kernel.\n#include \"h.h\"\nkernel void k(global int *out) { out[get_global_id(0)] = g(); }\n";
const HEADER: &str = "int g(void) { return 1; }\n";
const NEEDS_N: &str = "int f(void) { return N; }";

#[test]
fn diagnostics_follow_edits_and_go_on_close() {
    let mut client = Client::start(&[("k.cl", "int f(int count) {\n    return cont;\n}")]);
    client.open("k.cl");
    let first = &client.diagnostics("k.cl")[0];
    assert_eq!(
        (line(first), &first["code"], &first["source"]),
        (2, &json!("undeclared"), &json!("cllint"))
    );
    client.replace("k.cl", "cont", "count");
    assert_eq!(client.errors("k.cl"), NONE);
    client.replace("k.cl", "count;", "count +;");
    assert_eq!(client.errors("k.cl"), ["2 syntax"]);
    client.close("k.cl");
    assert!(client.diagnostics("k.cl").is_empty());
}

#[test]
fn related_places_and_tags_are_given() {
    let text = "#define BAD missing\nint f(void) { return BAD; }\n// cllint: ignore[swizzle]\nint g(void);";
    let mut client = Client::start(&[("k.cl", text)]);
    client.open("k.cl");
    let diagnostics = client.diagnostics("k.cl");
    assert_eq!(
        (line(&diagnostics[0]), line(&diagnostics[0]["relatedInformation"][0]["location"])),
        (2, 1)
    );
    assert_eq!(
        (&diagnostics[1]["code"], &diagnostics[1]["tags"]),
        (&json!("unused-suppression"), &json!([1]))
    );
}

#[test]
fn includers_see_a_headers_unsaved_text_until_it_is_closed() {
    let mut client = Client::start(&[("k.cl", KERNEL), ("h.h", HEADER)]);
    client.open("k.cl");
    assert_eq!(client.errors("k.cl"), NONE);
    client.open("h.h");
    client.replace("h.h", "int g", "int renamed");
    assert_eq!(client.errors("k.cl"), ["3 undeclared"]);
    client.close("h.h");
    assert_eq!(client.errors("k.cl"), NONE);
}

#[test]
fn a_fault_in_a_header_shows_there_and_on_the_include_line() {
    let mut client = Client::start(&[
        ("k.cl", KERNEL),
        ("h.h", "#include \"sub/../i.h\""),
        ("sub/x", ""),
        ("i.h", "\n\nint g(void) { return missing; }"),
    ]);
    client.open("k.cl");
    let echo = &client.diagnostics("k.cl")[0];
    assert!(echo["message"].as_str().unwrap().starts_with("in included file i.h:3: "), "{echo}");
    assert_eq!(line(echo), 2);
    assert_eq!(echo["relatedInformation"][0]["location"]["uri"], client.project.uri("i.h"));
    assert_eq!(client.errors("i.h"), ["3 undeclared"]);
    client.close("k.cl");
    assert_eq!(client.errors("i.h"), NONE);
}

#[test]
fn a_fragment_is_checked_and_queried_in_its_includers_context() {
    let kernel = "kernel void k(global float2 *out) {\n#include \"body.h\"\n}";
    let mut client =
        Client::start(&[("k.cl", kernel), ("body.h", "out[get_global_id(0)].x = 1;\n")]);
    client.open("body.h");
    assert_eq!(client.errors("body.h"), NONE);
    assert_eq!(
        each(&client.ask("definition", "body.h", "|out"), "uri"),
        [client.project.uri("k.cl")]
    );
    client.replace("body.h", ".x", ".z");
    assert_eq!(client.errors("body.h"), ["1 swizzle"]);
}

#[test]
fn a_header_finds_a_context_when_an_edit_makes_it_need_one() {
    let mut client = Client::start(&[("k.cl", &format!("#define N 1\n{KERNEL}")), ("h.h", HEADER)]);
    client.open("h.h");
    assert_eq!(client.errors("h.h"), NONE);
    client.replace("h.h", "1", "N");
    assert_eq!(client.errors("h.h"), NONE);
}

#[test]
fn changes_on_disk_are_noticed_unannounced() {
    let mut client = Client::start(&[("k.cl", KERNEL)]);
    client.open("k.cl");
    assert_eq!(client.errors("k.cl"), ["2 preprocessor"]);
    client.project.write("h.h", "int other(void);");
    assert_eq!(client.errors("k.cl"), ["3 undeclared"]);
    client.project.write("cllint.toml", "external = ['g']");
    assert_eq!(client.errors("k.cl"), NONE);
}

#[test]
fn broken_settings_are_shown_and_hover_goes_on() {
    let mut client = Client::start(&[("k.cl", NEEDS_N), ("cllint.toml", "\noptons = '-D N=1'")]);
    client.open("k.cl");
    assert_eq!(client.errors("k.cl"), ["1 -"]);
    assert!(
        client.wait_for("window/showMessage")["params"]["message"]
            .as_str()
            .unwrap()
            .contains("cllint.toml:2")
    );
    assert!(
        client.wait_for("cllint/status")["params"]["problem"].as_str().unwrap().contains("optons")
    );
    assert!(client.ask("hover", "k.cl", "|f(").is_object());

    client.project.write("cllint.toml", "options = '-D N=1'\ntargets = ['CL1.2', 'CL3.0']");
    assert_eq!(client.errors("k.cl"), NONE);
    let uri = client.project.uri("k.cl");
    let status = json!({"uri": uri, "targets": ["CL1.2", "CL3.0"], "settingsFile": client.project.uri("cllint.toml"), "problem": null});
    assert_eq!(client.wait_for("cllint/status")["params"], status);
    assert_eq!(client.request("cllint/status", json!({"uri": uri})), status);
}

#[test]
fn each_folder_has_its_own_settings_and_include_paths() {
    let text = "#include <n.h>\nint f(void) { return N + M; }";
    let files = [
        ("a/k.cl", text),
        ("a/inc/n.h", "#define N 1"),
        ("a/compile_flags.txt", "-DM=1"),
        ("b/k.cl", text),
        ("b/inc/n.h", "#define N 1"),
    ];
    let mut client = Client::start_with(
        &files,
        json!({"rootUri": null, "initializationOptions": {"options": "-I inc"}}),
    );
    let added = ["a", "b"].map(|name| json!({"name": name, "uri": client.project.uri(name)}));
    client.notify(
        "workspace/didChangeWorkspaceFolders",
        json!({"event": {"added": added, "removed": []}}),
    );
    client.open("a/k.cl");
    client.open("b/k.cl");
    assert_eq!(client.errors("a/k.cl"), NONE);
    assert_eq!(client.errors("b/k.cl").len(), 1);
}

#[test]
fn the_editors_options_are_fetched_pushed_and_checked() {
    let workspace = json!({"configuration": true, "semanticTokens": {"refreshSupport": true}});
    let mut client =
        Client::start_with(&[("k.cl", NEEDS_N)], json!({"capabilities": {"workspace": workspace}}));
    client.open("k.cl");
    assert_eq!(client.errors("k.cl").len(), 1);
    let question = client.wait_for("workspace/configuration");
    client.reply(&question, json!([{"options": "-D N=1"}]));
    assert_eq!(client.errors("k.cl"), NONE);
    client.wait_for("workspace/semanticTokens/refresh");
    client.notify(
        "workspace/didChangeConfiguration",
        json!({"settings": {"cllint": {"options": "-cl-std=CL9"}}}),
    );
    assert!(
        client.wait_for("window/showMessage")["params"]["message"]
            .as_str()
            .unwrap()
            .contains("cllint.options")
    );
}

#[test]
fn a_header_gains_a_context_when_a_new_include_is_saved() {
    let mut client = Client::start(&[("k.cl", "#define N 1\n"), ("h.h", NEEDS_N)]);
    client.open("k.cl");
    client.open("h.h");
    assert_eq!(client.errors("h.h").len(), 1);
    client.replace("k.cl", "\n", "\n#include \"h.h\"\n");
    client.project.write("k.cl", client.text("k.cl"));
    client.notify("textDocument/didSave", client.document("k.cl"));
    assert_eq!(client.errors("h.h"), NONE);
}

#[test]
fn text_from_the_settings_makes_no_link_in_a_message() {
    let mut client = Client::start(&[("k.cl", ""), ("cllint.toml", "'[a](command:b)' = 1")]);
    client.open("k.cl");
    let message = client.wait_for("window/showMessage")["params"]["message"].take();
    assert!(message.as_str().unwrap().contains("[a] (command:b)"), "{message}");
}

#[test]
fn an_unfinished_macro_call_is_one_error() {
    let mut client =
        Client::start(&[("k.cl", "#define M(a) a\nvoid f(int x) {\n    x = M(x\n}\n")]);
    client.open("k.cl");
    assert_eq!(client.errors("k.cl"), ["3 preprocessor"]);
}
