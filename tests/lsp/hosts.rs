//! Kernels in the strings of other languages.

use serde_json::{Value, json};

use crate::client::{Client, each, line, position};

const PYTHON: &str = r#"import pyopencl as cl
first = "kernel void one(global int *p) { p[0] = 1; }"
source = (
    "kernel void k(image2d_t out, int4 color) {\n\t"
    "  write_imagei(out, (int2)0, color.wzyx);\n"
    "}"
)
cl.Program(context, source).build()
"#;

fn client() -> Client {
    let mut client = Client::start(&[]);
    client.open_as("script", "python", PYTHON);
    client
}

#[test]
fn a_fault_in_a_string_is_shown_fixed_or_suppressed_in_place() {
    for (index, changed) in ["k(write_only image2d_t", "(/* cllint: ignore[image-access] */ out"]
        .into_iter()
        .enumerate()
    {
        let mut client = client();
        assert_eq!(client.errors("script"), ["5 image-access"]);
        let mut params = client.at("script", "(|out");
        params["range"] = json!({"start": params["position"], "end": params["position"]});
        params["context"] = json!({"diagnostics": []});
        let actions = client.request("textDocument/codeAction", params);
        client.apply("script", &actions[index]["edit"]);
        assert!(client.text("script").contains(changed), "{}", client.text("script"));
        assert_eq!(client.errors("script"), [""; 0]);
    }
}

#[test]
fn queries_work_in_each_string() {
    let mut client = client();
    let hover = client.ask("hover", "script", "col|or.");
    assert_eq!(hover["range"]["start"], position(PYTHON, PYTHON.find("color.").unwrap()));
    assert!(
        client.ask("hover", "script", "|p[0]")["contents"]["value"]
            .as_str()
            .unwrap()
            .contains("global int *p")
    );
    assert!(each(&client.ask("completion", "script", "color.|")["items"], "label").contains(&"xy"));
    assert_eq!(client.ask("signatureHelp", "script", "out, |(")["activeParameter"], 1);
    assert_eq!(line(&client.ask("definition", "script", "|color.")[0]), 4);
}

#[test]
fn only_local_names_are_renamed_in_a_string() {
    let mut client = client();
    let mut params = client.at("script", "|color.");
    params["newName"] = json!("tint");
    let edit = client.request("textDocument/rename", params);
    client.apply("script", &edit);
    assert_eq!(client.text("script"), PYTHON.replace("color", "tint"));
    let mut params = client.at("script", "void |k");
    params["newName"] = json!("fill");
    assert!(client.refusal("textDocument/rename", params).contains("host code"));
}

#[test]
fn the_rest_of_a_host_file_is_left_to_its_own_server() {
    let mut client = client();
    for feature in ["hover", "completion", "signatureHelp", "definition", "prepareRename"] {
        assert_eq!(client.ask(feature, "script", "(con|text"), Value::Null, "{feature}");
    }
    for feature in ["semanticTokens/full", "documentSymbol", "foldingRange"] {
        assert_eq!(
            client.request(&format!("textDocument/{feature}"), client.document("script")),
            Value::Null
        );
    }
    client.open_as(
        "main.c",
        "c",
        "#include <stdio.h>\nint main(int argc, char **argv) { FILE *f; }",
    );
    assert!(client.diagnostics("main.c").is_empty());
}

#[test]
fn a_kernel_file_wrapped_as_a_raw_string_has_all_features() {
    let mut client =
        Client::start(&[("k.cl", "// Text.\nR\"(\nint f(void) {\n    return missing;\n}\n)\"")]);
    client.open("k.cl");
    assert_eq!(client.errors("k.cl"), ["4 undeclared"]);
    let symbols = client.request("textDocument/documentSymbol", client.document("k.cl"));
    assert_eq!(line(&symbols[0]["location"]), 3);
    let folds = client.request("textDocument/foldingRange", client.document("k.cl"));
    assert_eq!(folds, json!([{"startLine": 2, "endLine": 3}]));
}
