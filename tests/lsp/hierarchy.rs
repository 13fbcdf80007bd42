//! The call hierarchy, across files that are not open.

use serde_json::{Value, json};

use crate::client::{Client, line};

/// Each function as `name:line`, with the line of its first call.
fn calls(client: &mut Client, direction: &str, item: &Value) -> Vec<String> {
    let all = client.request(&format!("callHierarchy/{direction}Calls"), json!({"item": item}));
    let show = |call: &Value| {
        let function = if direction == "incoming" { &call["from"] } else { &call["to"] };
        let first = line(&json!({"range": call["fromRanges"][0]}));
        format!("{}:{first}", function["name"].as_str().unwrap())
    };
    all.as_array().unwrap().iter().map(show).collect()
}

#[test]
fn callers_and_callees_are_found_also_through_a_macro() {
    let header =
        "int leaf(void) { return 1; }\nint mid(void) {\nreturn leaf(); }\n#define MID mid()\n";
    let files = [
        ("h.h", header),
        ("a.cl", "#include \"h.h\"\nint a(void) { return mid(); }"),
        ("b.cl", "#include \"h.h\"\nint b(void) {\n\nreturn MID; }"),
        ("other.cl", "int mid(void) { return 0; }\nint c(void) { return mid(); }"),
    ];
    let mut client =
        Client::start_with(&files, json!({"initializationOptions": {"checkWorkspace": false}}));
    client.open("a.cl");
    let item = client.ask("prepareCallHierarchy", "a.cl", "|mid")[0].take();
    assert_eq!(client.places(&json!([item])), ["h.h:2"]);
    assert_eq!(calls(&mut client, "incoming", &item), ["a:2", "b:4"]);
    assert_eq!(calls(&mut client, "outgoing", &item), ["leaf:3"]);
    assert_eq!(client.ask("prepareCallHierarchy", "a.cl", "|return"), Value::Null);
}
