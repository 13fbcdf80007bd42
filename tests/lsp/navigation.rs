//! Searches across a project that has no compilation database, and of which one file is open.

use serde_json::json;

use crate::client::{Client, line};

fn client() -> Client {
    let mut client = Client::start(&[
        ("shared.h", "int twice(int n);\n#define FOUR twice(2)\n"),
        ("a.cl", "#include \"shared.h\"\nint a(int n) {\n    n = twice(n);\n    return n;\n}\n"),
        ("lib/twice.cl", "#include \"../shared.h\"\nint twice(int n) { return 2 * n; }\n"),
        ("unrelated.cl", "int twice(int n) { return n + n; }\n"),
        ("host.h", "#include <vector>\nstd::vector<int> twice_all();\n"),
    ]);
    client.open("a.cl");
    client
}

#[test]
fn a_definition_is_found_in_another_program() {
    let mut client = client();
    let declaration = client.ask("declaration", "a.cl", "|twice");
    assert_eq!(client.places(&declaration), ["shared.h:1"]);
    let definition = client.ask("definition", "a.cl", "|twice");
    assert_eq!(client.places(&definition), ["lib/twice.cl:2"]);
}

#[test]
fn references_span_the_programs_that_share_the_declaration() {
    let mut client = client();
    let mut params = client.at("a.cl", "|twice");
    params["context"] = json!({"includeDeclaration": true});
    let all = client.request("textDocument/references", params.clone());
    assert_eq!(client.places(&all), ["a.cl:3", "lib/twice.cl:2", "shared.h:1"]);
    params["context"] = json!({"includeDeclaration": false});
    let uses = client.request("textDocument/references", params);
    assert_eq!(client.places(&uses), ["a.cl:3"]);
}

#[test]
fn highlights_tell_writes_from_reads() {
    let highlights = client().ask("documentHighlight", "a.cl", "return |n");
    let kinds: Vec<_> = highlights.as_array().unwrap().iter().map(|it| &it["kind"]).collect();
    assert_eq!(kinds, [1, 3, 2, 2]);
}

#[test]
fn a_rename_edits_closed_files_and_unused_macros() {
    let mut client = client();
    assert_eq!(line(&json!({"range": client.ask("prepareRename", "a.cl", "|twice")})), 3);
    let mut params = client.at("a.cl", "|twice");
    params["newName"] = json!("doubled");
    let edit = client.request("textDocument/rename", params);
    let count = |name| edit["changes"][client.project.uri(name)].as_array().map_or(0, Vec::len);
    assert_eq!(["a.cl", "lib/twice.cl", "shared.h", "unrelated.cl"].map(count), [1, 1, 2, 0]);
}

#[test]
fn a_rename_is_refused_for_a_macro_in_another_file() {
    let mut client = client();
    client.project.write("b.cl", "#include \"shared.h\"\n#define CALL(a) tw##a(1)\nint b(void) { return CALL(ice) + twice(1); }");
    let mut params = client.at("a.cl", "|twice");
    params["newName"] = json!("doubled");
    assert!(client.refusal("textDocument/rename", params).contains("b.cl:3"));
}

#[test]
fn a_rename_waits_for_the_editors_decoding_where_a_column_depends_on_it() {
    let mut client = client();
    let mut params = client.at("a.cl", "|twice");
    params["newName"] = json!("doubled");
    let (path, code) = (client.project.path("b.cl"), "int b(void) { return twice(1); }");
    // The comment is `中文` in GBK.
    let save = |gap: &[u8]| {
        let text = [b"#include \"shared.h\"\n/* \xd6\xd0\xce\xc4 */", gap, code.as_bytes()];
        std::fs::write(&path, text.concat()).unwrap();
    };
    let start = |client: &mut Client| {
        let edit = client.request("textDocument/rename", params.clone());
        edit["changes"][client.project.uri("b.cl")][0]["range"]["start"].clone()
    };
    save(b"\n");
    assert_eq!(start(&mut client), json!({"line": 2, "character": 21}));
    save(b" ");
    assert!(client.refusal("textDocument/rename", params.clone()).contains("b.cl first"));
    client.open_as("b.cl", "opencl", &format!("#include \"shared.h\"\n/* 中文 */ {code}"));
    assert_eq!(start(&mut client), json!({"line": 1, "character": 30}));
}

#[test]
fn workspace_symbols_come_from_closed_files_as_they_are_now() {
    let mut client = client();
    let mut search = |query: &str| {
        let found = client.request("workspace/symbol", json!({"query": query}));
        client.project.write("unrelated.cl", "int thrice(int n);");
        client.places(&found.as_array().unwrap().iter().map(|it| it["location"].clone()).collect())
    };
    assert_eq!(search("twc"), ["lib/twice.cl:2", "unrelated.cl:1", "shared.h:1"]);
    assert_eq!(search("twice"), ["lib/twice.cl:2", "shared.h:1"]);
    assert_eq!(search("four"), ["shared.h:2"]);
}

#[test]
fn a_header_that_is_included_by_another_path_answers_once_it_is_opened() {
    let mut client = Client::start(&[
        ("sub/k.cl", "#define T int\n#include \"../h.h\"\n"),
        ("h.h", "T f(T n);"),
    ]);
    client.open("sub/k.cl");
    client.diagnostics("sub/k.cl");
    client.open("h.h");
    let definition = client.ask("definition", "h.h", "|T f");
    assert_eq!(client.places(&definition), ["sub/k.cl:1"]);
}

#[test]
fn a_second_search_sees_what_has_changed_since_the_first() {
    let mut client = client();
    let mut params = client.at("a.cl", "|twice");
    params["context"] = json!({"includeDeclaration": false});
    let uses = |client: &mut Client| {
        let found = client.request("textDocument/references", params.clone());
        client.places(&found)
    };
    assert_eq!(uses(&mut client), ["a.cl:3"]);
    client.project.write("b.cl", "#include \"shared.h\"\nint b(void) { return twice(1); }");
    assert_eq!(uses(&mut client), ["a.cl:3", "b.cl:2"]);
    client.open("b.cl");
    client.replace("b.cl", "int b", "\nint b");
    assert_eq!(uses(&mut client), ["a.cl:3", "b.cl:3"]);
}

#[test]
fn the_best_symbol_is_found_behind_any_number_of_worse_ones() {
    let many = String::from_iter((0..300).map(|it| format!("int sum_{it}(void);\n")));
    let mut client = Client::start(&[("a.cl", &many), ("z.cl", "int sum(void);")]);
    assert_eq!(client.request("workspace/symbol", json!({"query": "sum"}))[0]["name"], "sum");
}

#[test]
fn a_rename_is_refused_while_a_file_uses_the_name_without_a_declaration() {
    let mut client = client();
    client.project.write("b.cl", "int b(void) { return twice(1); }");
    let mut params = client.at("a.cl", "|twice");
    params["newName"] = json!("doubled");
    assert!(client.refusal("textDocument/rename", params).starts_with("b.cl uses `twice`"));
}
