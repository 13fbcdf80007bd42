//! Formatting, by scripts that stand in for `clang-format`. The editors' tests run the real one.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::client::{Client, Project};

const TEXT: &str = "int f(void)  { return 1; }\n// é\nint g(void)  { return 2; }\n";
const SQUEEZE: &str = "/usr/bin/tr -s ' '";

/// `PATH` holds only the project's `bin`.
fn client(scripts: &[(&str, &str)], params: Value) -> Client {
    let project = Project::new(&[("k.cl", TEXT)]);
    for (name, body) in scripts {
        project.write(name, &format!("#!/bin/sh\n{body}\n"));
        fs::set_permissions(project.path(name), Permissions::from_mode(0o755)).unwrap();
    }
    let path = format!(".:{}", project.path("bin").display());
    let mut client = Client::spawn(project, &[("PATH", &path)]);
    client.initialize(params);
    client.open("k.cl");
    client
}

fn whole(client: &Client, name: &str) -> Value {
    let mut params = client.document(name);
    params["options"] = json!({"tabSize": 4, "insertSpaces": true});
    params
}

fn refusal(client: &mut Client) -> String {
    client.refusal("textDocument/formatting", whole(client, "k.cl"))
}

#[test]
fn a_versioned_program_formats_a_document_but_not_a_hosts() {
    let mut client = client(&[("bin/clang-format-19", SQUEEZE)], json!({}));
    let edits = client.request("textDocument/formatting", whole(&client, "k.cl"));
    assert_eq!(edits.as_array().unwrap().len(), 2);
    client.apply("k.cl", &json!({"changes": {client.project.uri("k.cl"): edits}}));
    assert_eq!(client.text("k.cl"), TEXT.replace("  ", " "));
    client.open_as("host.c", "c", TEXT);
    assert_eq!(client.request("textDocument/formatting", whole(&client, "host.c")), Value::Null);
}

#[test]
fn a_range_is_passed_on_as_lines_and_a_failure_is_quoted() {
    let mut client = client(&[("bin/clang-format", "echo \"$3\" >&2; exit 1")], json!({}));
    let mut params = whole(&client, "k.cl");
    params["range"] =
        json!({"start": {"line": 1, "character": 2}, "end": {"line": 3, "character": 0}});
    assert!(
        client.refusal("textDocument/rangeFormatting", params).ends_with("failed: --lines=2:3")
    );
}

#[test]
fn output_with_other_tokens_is_refused() {
    for (script, line) in [("/usr/bin/tr 2 3", "line 3"), ("true", "line 1")] {
        assert!(refusal(&mut client(&[("bin/clang-format", script)], json!({}))).contains(line));
    }
}

#[test]
fn only_a_trusted_workspace_chooses_the_program() {
    for trusted in [true, false] {
        let options =
            json!({"initializationOptions": {"trusted": trusted, "clangFormat": "./clang-format"}});
        let mut client = client(&[("clang-format", "echo ours >&2; exit 1")], options);
        let expected = if trusted { "failed: ours" } else { "`pip install clang-format`" };
        assert!(refusal(&mut client).contains(expected));
    }
}

#[test]
fn a_client_that_takes_registrations_is_offered_it_for_opencl_alone() {
    let dynamic = json!({"dynamicRegistration": true});
    let documents = json!({"formatting": dynamic, "rangeFormatting": dynamic});
    let mut client = client(&[], json!({"capabilities": {"textDocument": documents}}));
    let filter = |client: &mut Client| {
        let mut request = client.wait_for("client/registerCapability");
        request["params"]["registrations"][0]["registerOptions"]["documentSelector"][0].take()
    };
    assert_eq!(filter(&mut client), json!({"language": "opencl"}));
    client.open_as("host.h", "cpp", "");
    client.open_as("h.h", "cpp", "");
    client.replace("k.cl", "int f", "#include \"h.h\"\nint f");
    client.errors("k.cl");
    client.notify("textDocument/didSave", client.document("k.cl"));
    assert!(filter(&mut client)["pattern"].as_str().unwrap().ends_with("/h.h"));
}
