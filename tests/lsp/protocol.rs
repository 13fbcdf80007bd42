//! The conversation itself: its start and end, its order, and messages that are not quite right.

use serde_json::{Value, json};

use crate::client::{Client, Project, each};

const BAD: &str = "void f(void) { /* é😀 */ missing; }";

fn exit_code(client: &mut Client) -> Option<i32> {
    // `Child::wait` would close the input, and `exit` must work while that is open.
    let _input = client.process.stdin.take();
    client.process.wait().unwrap().code()
}

#[test]
fn exit_ends_the_process_with_a_status_that_tells_of_shutdown() {
    let mut client = Client::start(&[]);
    assert_eq!(client.request("shutdown", Value::Null), Value::Null);
    client.notify("exit", Value::Null);
    assert_eq!(exit_code(&mut client), Some(0));

    let mut client = Client::start(&[]);
    client.notify("exit", Value::Null);
    assert_eq!(exit_code(&mut client), Some(1));
}

#[test]
fn the_end_of_the_input_ends_the_process_even_with_a_question_unanswered() {
    let mut client =
        Client::start_with(&[], json!({"capabilities": {"workspace": {"configuration": true}}}));
    client.wait_for("workspace/configuration");
    drop(client.process.stdin.take());
    assert_eq!(exit_code(&mut client), Some(1));
}

#[test]
fn the_end_of_the_editors_process_ends_the_server_while_its_input_is_open() {
    for by_flag in [true, false] {
        // Any process that lives until it is killed will do.
        let editor = Client::start(&[]);
        let (project, id) = (Project::new(&[]), editor.process.id());
        let mut command = project.command();
        command.arg("lsp");
        if by_flag {
            command.arg(format!("--clientProcessId={id}"));
        }
        let mut client = Client::run(project, command);
        client.initialize(if by_flag { json!({}) } else { json!({"processId": id}) });
        client.request("cllint/rules", json!({}));
        drop(editor);
        assert_eq!(exit_code(&mut client), Some(1));
    }
}

#[test]
fn an_unknown_trace_level_or_dollar_request_does_no_harm() {
    let mut client = Client::start_with(&[], json!({"trace": "compact"}));
    client.notify("$/setTrace", json!({"value": "compact"}));
    let id = client.send("$/unknown", json!({}));
    assert_eq!(client.response(id)["error"]["code"], -32601);
}

#[test]
fn columns_are_in_the_negotiated_encoding() {
    for (offered, chosen, column) in [
        (json!(["utf-8"]), "utf-8", 28),
        (json!(["utf-8", "utf-16", "utf-32"]), "utf-16", 25),
        (json!(["utf-32"]), "utf-16", 25),
    ] {
        let mut client = Client::spawn(Project::new(&[("k.cl", BAD)]), &[]);
        let result =
            client.initialize(json!({"capabilities": {"general": {"positionEncodings": offered}}}));
        assert_eq!(result["capabilities"]["positionEncoding"], chosen);
        client.open("k.cl");
        assert_eq!(client.diagnostics("k.cl")[0]["range"]["start"]["character"], column);
    }
}

#[test]
fn a_burst_of_edits_is_applied_in_order_while_questions_go_unanswered() {
    let mut client =
        Client::start_with(&[], json!({"capabilities": {"workspace": {"configuration": true}}}));
    client.open_as("k.cl", "opencl", "void f(void) { n; }");
    let mut name = "n".to_owned();
    for step in 0..400 {
        client.notify("workspace/didChangeConfiguration", json!({"settings": null}));
        let digit = (step % 10).to_string();
        if step < 30 {
            client.replace("k.cl", ";", &format!("{digit};"));
            name += &digit;
        }
    }
    assert!(client.diagnostics("k.cl")[0]["message"].as_str().unwrap().contains(&name));
}

#[test]
fn a_malformed_message_costs_only_itself() {
    let mut client = Client::start(&[("k.cl", BAD)]);
    client.send_raw("{oops");
    client.wait(|message| message["error"]["code"] == -32700);
    client.send_raw(r#"{"id": 77, "method": 5}"#);
    assert_eq!(client.response(77)["error"]["code"], -32600);
    client.refusal("textDocument/hover", json!({"position": "here"}));
    client.refusal("no/such/method", json!({}));
    client.open("k.cl");
    assert_eq!(client.errors("k.cl"), ["1 undeclared"]);
}

#[test]
fn half_a_character_in_a_document_keeps_its_width() {
    let mut client = Client::start(&[]);
    let item = json!({"uri": client.project.uri("k.cl"), "languageId": "opencl", "version": 1, "text": BAD});
    let message = json!({"jsonrpc": "2.0", "method": "textDocument/didOpen", "params": {"textDocument": item}});
    client.send_raw(&message.to_string().replace('😀', r"\ud83d"));
    let published = client.wait_for("textDocument/publishDiagnostics");
    assert_eq!(published["params"]["diagnostics"][0]["range"]["start"]["character"], 24);
}

#[test]
fn answers_use_the_clients_own_spelling_of_a_uri() {
    for spelling in ["a b/[é].cl", "a%20b/%5b%c3%a9%5d.cl"] {
        let mut client = Client::start(&[("a b/h.h", "int g(void);")]);
        client.open_as(spelling, "opencl", "#include \"h.h\"\nint f(int n) { return g() + n; }");
        assert_eq!(client.errors(spelling), [""; 0]);
        assert_eq!(
            each(&client.ask("definition", spelling, "+ |n"), "uri"),
            [client.project.uri(spelling)]
        );
    }
}

#[test]
fn documents_that_are_no_files_are_checked_and_hide_none() {
    let mut client =
        Client::start(&[("h.h", "int g(void);"), ("cllint.toml", "options = '-D N=1'")]);
    let old_revision = client.project.uri("h.h").replace("file://", "git:");
    client.open_as(&old_revision, "opencl", "int old(void) { return missing; }");
    assert_eq!(client.errors(&old_revision), ["1 undeclared"]);
    client.open_as(
        "untitled:Untitled-1",
        "opencl",
        "#include \"h.h\"\nint f(void) { return g() + N; }",
    );
    assert_eq!(client.errors("untitled:Untitled-1"), [""; 0]);
}

#[test]
fn requests_about_unknown_documents_and_places_are_answered() {
    let mut client = Client::start(&[("k.cl", BAD)]);
    let mut params = client.document("k.cl");
    params["position"] = json!({"line": 99, "character": 99});
    assert_eq!(client.request("textDocument/hover", params.clone()), Value::Null);
    client.open("k.cl");
    assert_eq!(client.request("textDocument/hover", params), Value::Null);
}

#[test]
fn a_waiting_request_can_be_cancelled() {
    let long: String =
        (0..2000).map(|n| format!("int f{n}(int x) {{ return x * {n}; }}\n")).collect();
    let mut client = Client::start(&[("k.cl", &long)]);
    client.open("k.cl");
    let ids =
        [(); 20].map(|()| client.send("textDocument/semanticTokens/full", client.document("k.cl")));
    ids.iter().rev().for_each(|id| client.notify("$/cancelRequest", json!({"id": id})));
    assert_eq!(client.response(ids[19])["error"]["code"], -32800);
    assert_eq!(client.errors("k.cl"), [""; 0]);
}

#[test]
fn rules_are_listed_and_explained() {
    let mut client = Client::start(&[]);
    for params in [json!({}), Value::Null] {
        assert!(each(&client.request("cllint/rules", params), "name").contains(&"undeclared"));
    }
    let explanation = client.request("cllint/explain", json!({"rule": "undeclared"}));
    assert!(explanation["markdown"].as_str().unwrap().contains("```opencl\n"));
    assert!(client.refusal("cllint/explain", json!({"rule": "nope"})).contains("`nope`"));
}

#[test]
fn an_untrusted_workspace_cannot_reach_a_driver() {
    let mut client =
        Client::start_with(&[("k.cl", BAD)], json!({"initializationOptions": {"trusted": false}}));
    client.notify(
        "workspace/didChangeConfiguration",
        json!({"settings": {"cllint": {"trusted": true}}}),
    );
    client.open("k.cl");
    let built = client.request("cllint/build", json!({"uri": client.project.uri("k.cl")}));
    assert_eq!(built["outcome"], "skipped");
    assert!(built["message"].as_str().unwrap().contains("not trusted"));
    assert!(client.refusal("cllint/devices", json!({})).contains("not trusted"));
}
