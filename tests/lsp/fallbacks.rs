//! A client that has none of the protocol's optional features.

use serde_json::{Value, json};

use crate::client::{Client, Project};

const KERNEL: &str =
    "kernel void k(image2d_t out) {\n    write_imagei(out, (int2)0, (int4)0);\n}\n";

/// With the server's capabilities.
fn client(workspace: Value) -> (Client, Value) {
    let mut client = Client::spawn(Project::new(&[("k.cl", KERNEL)]), &[]);
    let capabilities = json!({"textDocument": {}, "workspace": workspace});
    let mut result = client.initialize(json!({"capabilities": capabilities}));
    client.open("k.cl");
    (client, result["capabilities"].take())
}

fn actions(client: &mut Client) -> Value {
    let mut params = client.at("k.cl", "(|out,");
    params["range"] = json!({"start": params["position"], "end": params["position"]});
    params["context"] = json!({"diagnostics": []});
    client.request("textDocument/codeAction", params)
}

#[test]
fn no_options_are_offered_that_it_cannot_read() {
    let (mut client, offered) = client(json!({}));
    assert_eq!([&offered["renameProvider"], &offered["codeActionProvider"]], [true, true]);
    assert_eq!(actions(&mut client), json!([]));
}

#[test]
fn help_and_other_places_are_in_the_message() {
    let diagnostic = &client(json!({})).0.diagnostics("k.cl")[0];
    assert_eq!(diagnostic["relatedInformation"], Value::Null);
    let message = diagnostic["message"].as_str().unwrap();
    assert!(message.contains("\nk.cl:1: `out` "), "{message}");
    assert!(message.ends_with("\nhelp: declare `out` as `write_only`"), "{message}");
}

#[test]
fn documentation_is_plain_text() {
    let (mut client, _) = client(json!({}));
    let hover = client.ask("hover", "k.cl", "|write_imagei");
    let completion = client.ask("completion", "k.cl", "write_image|i");
    let signature = &client.ask("signatureHelp", "k.cl", "out, |")["signatures"][0];
    for text in
        [&hover["contents"], &completion["items"][0]["documentation"], &signature["documentation"]]
    {
        assert_eq!(text["kind"], "plaintext");
        assert!(!text["value"].as_str().unwrap().contains('`'), "{text}");
    }
    let parameter = signature["parameters"][0]["label"].as_str().unwrap();
    assert!(signature["label"].as_str().unwrap().contains(&format!("({parameter},")));
}

#[test]
fn a_fix_is_a_command_for_which_the_server_sends_the_edit() {
    let (mut client, offered) = client(json!({"applyEdit": true}));
    let command = actions(&mut client)[0].take();
    let commands = offered["executeCommandProvider"]["commands"].as_array().unwrap();
    assert!(commands.contains(&command["command"]), "{command}");
    client.request("workspace/executeCommand", command);
    let request = client.wait_for("workspace/applyEdit");
    client.apply("k.cl", &request["params"]["edit"]);
    assert_eq!(client.errors("k.cl"), [""; 0]);
}
