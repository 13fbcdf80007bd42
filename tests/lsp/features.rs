//! Each query once, through the protocol. The analyzer's own tests go into their details.

use serde_json::{Value, json};

use crate::client::{Client, Project, each, position};

const KERNEL: &str = "\
#include \"inc/h.h\"
#if 0
é😀

old
#endif
kernel void k(global float2 *out) {
    /* 😀 */ out[get_global_id(0)].x = scale(1.0f, 2.0f);
}
";
const FILES: [(&str, &str); 3] = [
    ("k.cl", KERNEL),
    ("inc/h.h", "float scale(float value, float factor);"),
    ("inc/notes.txt", ""),
];

fn client() -> Client {
    let mut client = Client::start(&FILES);
    client.open("k.cl");
    client
}

#[test]
fn hover_has_markdown_and_a_range() {
    let hover = client().ask("hover", "k.cl", "get_gl|obal_id");
    assert!(
        hover["contents"]["value"].as_str().unwrap().contains("size_t get_global_id(uint dimindx)")
    );
    assert_eq!(hover["range"]["start"], position(KERNEL, KERNEL.find("get_").unwrap()));
}

#[test]
fn completion_replaces_the_typed_prefix() {
    let list = client().ask("completion", "k.cl", "get_global_i|d");
    let first = &list["items"][0];
    assert_eq!(
        (&first["label"], &first["detail"]),
        (&json!("get_global_id"), &json!("size_t get_global_id(uint dimindx)"))
    );
    assert_eq!(first["textEdit"]["range"]["start"], position(KERNEL, KERNEL.find("get_").unwrap()));
}

#[test]
fn completion_and_signature_help_see_the_edit_just_made() {
    let mut client = client();
    client.replace("k.cl", "scale(1.0f, 2.0f);", "scale(1.0f, out->");
    assert!(
        each(&client.ask("completion", "k.cl", "out->|")["items"], "label")
            .starts_with(&["x", "y", "xy"])
    );
    let help = client.ask("signatureHelp", "k.cl", "out->|");
    assert_eq!(help["signatures"][0]["label"], "float scale(float value, float factor)");
    assert_eq!(
        (&help["activeParameter"], &help["signatures"][0]["parameters"][1]["label"]),
        (&json!(1), &json!([25, 37]))
    );
}

#[test]
fn include_paths_are_completed_and_linked() {
    let mut client = client();
    assert_eq!(
        each(&client.ask("completion", "k.cl", "\"|inc")["items"], "label"),
        ["inc/", "k.cl"]
    );
    assert_eq!(each(&client.ask("completion", "k.cl", "inc/|")["items"], "label"), ["h.h"]);
    let links = client.request("textDocument/documentLink", client.document("k.cl"));
    assert_eq!(each(&links, "target"), [client.project.uri("inc/h.h")]);
    assert_eq!(
        each(&client.ask("definition", "k.cl", "|h.h"), "uri"),
        [client.project.uri("inc/h.h")]
    );
}

#[test]
fn symbols_are_nested_if_the_client_can_show_that() {
    let text = "struct s { int m; };";
    let nesting = json!({"capabilities": {"textDocument": {"documentSymbol": {"hierarchicalDocumentSymbolSupport": true}}}});
    for (params, member) in [(nesting, "/0/children/0/name"), (json!({}), "/1/name")] {
        let mut client = Client::start_with(&[("k.cl", text)], params);
        client.open("k.cl");
        let symbols = client.request("textDocument/documentSymbol", client.document("k.cl"));
        assert_eq!(symbols.pointer(member), Some(&json!("m")));
    }
}

#[test]
fn folds_and_hints_have_their_places() {
    let mut client = client();
    let folds = client.request("textDocument/foldingRange", client.document("k.cl"));
    assert_eq!(folds, json!([{"startLine": 1, "endLine": 4}, {"startLine": 6, "endLine": 7}]));
    let mut params = client.document("k.cl");
    params["range"] = json!({"start": position(KERNEL, 0), "end": position(KERNEL, KERNEL.len())});
    let hints = client.request("textDocument/inlayHint", params);
    assert_eq!(each(&hints, "label"), ["value:", "factor:"]);
    assert_eq!(hints[1]["position"], position(KERNEL, KERNEL.find("2.0f").unwrap()));
}

#[test]
fn semantic_tokens_dim_inactive_code_line_by_line() {
    let mut client = Client::spawn(Project::new(&FILES), &[]);
    let result = client.initialize(json!({}));
    let legend = &result["capabilities"]["semanticTokensProvider"]["legend"]["tokenTypes"];
    let decode = |tokens: Value| -> Vec<String> {
        let data = tokens["data"].as_array().unwrap().chunks(5);
        let kind = |index: &Value| legend[index.as_u64().unwrap() as usize].as_str().unwrap();
        data.map(|it| format!("{} {} {} {}", it[0], it[1], it[2], kind(&it[3]))).collect()
    };
    client.open("k.cl");
    let all = decode(client.request("textDocument/semanticTokens/full", client.document("k.cl")));
    assert_eq!(all[..4], ["2 0 3 comment", "2 0 3 comment", "2 12 1 function", "0 9 6 type"]);
    let mut params = client.document("k.cl");
    params["range"] =
        json!({"start": {"line": 7, "character": 0}, "end": {"line": 7, "character": 20}});
    let part = decode(client.request("textDocument/semanticTokens/range", params));
    assert_eq!(part, ["7 13 3 parameter", "0 4 13 function"]);
}

#[test]
fn lenses_tell_a_kernels_launches_local_memory_and_races() {
    let text = "// cllint: launch local = [64]\nkernel void k(global float *data) {\n\
        local float tile[64];\n int l = get_local_id(0);\n tile[l] = data[get_global_id(0)];\n\
        data[get_global_id(0)] = tile[63 - l];\n}\nkernel void other(local int *spare) {}\n";
    let mut client = Client::start(&[("k.cl", text)]);
    client.open("k.cl");
    let commands = |client: &mut Client| -> Value {
        let lenses = client.request("textDocument/codeLens", client.document("k.cl"));
        lenses.as_array().unwrap().iter().map(|lens| lens["command"].clone()).collect()
    };
    assert_eq!(
        each(&commands(&mut client), "title"),
        [
            "launch local = [64] (stated)",
            "local memory: 256 bytes",
            "race or divergent barrier found",
            "no known launch",
            "local memory: `spare`",
            "race-free",
        ]
    );
    let race = client.diagnostics("k.cl")[0]["range"].clone();
    let mut params = client.document("k.cl");
    (params["range"], params["context"]) = (race, json!({"diagnostics": []}));
    let fix = client.request("textDocument/codeAction", params)[0].take();
    assert_eq!(fix["title"], "add `barrier(CLK_LOCAL_MEM_FENCE)`");
    client.apply("k.cl", &fix["edit"]);
    let races = commands(&mut client)[2].take();
    assert_eq!(races["title"], "race-free");
    client.request("workspace/executeCommand", races);
    let message = client.wait_for("window/showMessage")["params"]["message"].take();
    assert!(message.as_str().unwrap().contains("buffers do not overlap"), "{message}");
}
