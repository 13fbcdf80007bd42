//! Code actions, each applied and checked again.

use serde_json::{Value, json};

use crate::client::{Client, each};

const IMAGE: &str = "kernel void k(image2d_t out) {\n    write_imagei(out, (int2)0, (int4)0);\n}\n";
const NEEDS_TILE: &str = "int f(void) { return TILE; }";

fn actions(client: &mut Client, context: &str, only: Value) -> Value {
    let mut params = client.at("k.cl", context);
    params["range"] = json!({"start": params["position"], "end": params["position"]});
    params["context"] = json!({"diagnostics": [], "only": only});
    client.request("textDocument/codeAction", params)
}

#[test]
fn a_finding_can_be_fixed_or_suppressed() {
    for index in 0..2 {
        let mut client = Client::start(&[("k.cl", IMAGE)]);
        client.open("k.cl");
        assert_eq!(client.errors("k.cl"), ["2 image-access"]);
        let actions = actions(&mut client, "(|out,", Value::Null);
        assert_eq!(
            each(&actions, "title"),
            ["declare `out` as `write_only`", "suppress `image-access` on this line"]
        );
        client.apply("k.cl", &actions[index]["edit"]);
        assert_eq!(client.errors("k.cl"), [""; 0]);
    }
}

#[test]
fn fix_all_takes_the_safe_fixes_only() {
    let text =
        "kernel void k(global float *a) {\n    a[0] = 1f;\n    a[1] = 2f;\n    a[2] = cont\n}";
    let mut client = Client::start(&[("k.cl", text)]);
    client.open("k.cl");
    let actions = actions(&mut client, "|kernel", json!(["source.fixAll"]));
    assert_eq!(each(&actions, "kind"), ["source.fixAll.cllint"]);
    client.apply("k.cl", &actions[0]["edit"]);
    assert_eq!(client.text("k.cl"), text.replace("f;", ".0f;"));
}

#[test]
fn an_excluded_file_is_offered_no_fix() {
    let text = "constant float one = 1f;";
    let mut client = Client::start(&[("k.cl", text), ("cllint.toml", "exclude = ['k.cl']")]);
    client.open("k.cl");
    let actions = actions(&mut client, "|1f", json!(["quickfix", "source"]));
    assert_eq!(each(&actions, "title"), ["suppress `syntax` on this line"]);
}

#[test]
fn a_name_can_be_added_to_the_settings() {
    let mut client = Client::start(&[("k.cl", NEEDS_TILE), ("cllint.toml", "external = [\"A\"]")]);
    client.open("k.cl");
    let actions = actions(&mut client, "|TILE", json!(["quickfix"]));
    assert_eq!(actions[0]["title"], "add `TILE` to `external` in cllint.toml");
    let edit = &actions[0]["edit"]["changes"][client.project.uri("cllint.toml")][0];
    assert_eq!(
        (&edit["newText"], &edit["range"]["start"]["character"]),
        (&json!(", \"TILE\""), &json!(15))
    );
}

#[test]
fn no_fix_is_offered_whose_column_depends_on_how_a_closed_header_is_decoded() {
    let kernel = "#include \"h.h\"\n{ write_imagei(out, (int2)0, (int4)0); }";
    // The second comment is in GBK.
    for (comment, is_offered) in [(&b"/* ok */"[..], true), (b"/* \xd6\xd0 */", false)] {
        let mut client = Client::start(&[("k.cl", kernel)]);
        let header = [comment, b" void f(image2d_t out)\n"].concat();
        std::fs::write(client.project.path("h.h"), header).unwrap();
        client.open("k.cl");
        let actions = actions(&mut client, "(|out,", Value::Null);
        assert_eq!(each(&actions, "title").contains(&"declare `out` as `write_only`"), is_offered);
    }
}

#[test]
fn the_settings_file_is_created_if_the_client_can() {
    let workspace = json!({"workspaceEdit": {"resourceOperations": ["create"]}});
    let mut client = Client::start_with(
        &[("k.cl", NEEDS_TILE)],
        json!({"capabilities": {"workspace": workspace}}),
    );
    client.open("k.cl");
    let changes = &actions(&mut client, "|TILE", Value::Null)[0]["edit"]["documentChanges"];
    assert_eq!(changes[0], json!({"kind": "create", "uri": client.project.uri("cllint.toml")}));
    assert_eq!(changes[1]["edits"][0]["newText"], "external = [\"TILE\"]\n");
}

#[test]
fn the_finding_under_the_cursor_comes_first() {
    let mut client = Client::start(&[("k.cl", "float f(float2 v) { return 1f + v.q0; }")]);
    client.open("k.cl");
    assert_eq!(client.actions("k.cl", "v.|q0")[0]["diagnostics"][0]["code"], "swizzle");
    assert_eq!(client.actions("k.cl", "|1f")[0]["diagnostics"][0]["code"], "syntax");
}
