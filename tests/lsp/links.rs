//! Files that are reached through symbolic links.

use serde_json::{Value, json};

use crate::client::Client;

const KERNEL: &str = "#include \"real.h\"\nint a(void) { return twice(1); }\n";

/// `b.cl` includes `real.h` through `other/alias.h`.
fn client() -> Client {
    let client = Client::start(&[
        ("real.h", "int twice(int n);\n"),
        ("a.cl", KERNEL),
        ("b.cl", &KERNEL.replace("real.h", "other/alias.h")),
        ("other/beside.h", "int twice(int n);\n"),
    ]);
    link(&client, "../real.h", "other/alias.h");
    client
}

fn link(client: &Client, target: &str, name: &str) {
    std::os::unix::fs::symlink(target, client.project.path(name)).unwrap();
}

#[test]
fn an_unsaved_header_is_seen_through_a_link_of_another_name() {
    let mut client = client();
    client.open("b.cl");
    assert_eq!(client.errors("b.cl"), [""; 0]);
    client.open("real.h");
    client.replace("real.h", "twice", "renamed");
    assert_eq!(client.errors("b.cl"), ["2 undeclared"]);
    client.replace("real.h", "int renamed(int n);", "#include \"beside.h\"");
    assert_eq!(client.errors("b.cl"), [""; 0]);
}

#[test]
fn a_rename_edits_each_file_once_and_follows_links() {
    let mut client = client();
    link(&client, "a.cl", "link-to-a.cl");
    link(&client, "b.cl", "link-to-b.cl");
    client.open("a.cl");
    let mut params = client.at("a.cl", "|twice");
    params["newName"] = json!("doubled");
    let edit = client.request("textDocument/rename", params);
    let changes = edit["changes"].as_object().unwrap();
    assert_eq!(changes.len(), 3, "{edit:#}");
    for name in ["a.cl", "b.cl", "real.h"] {
        let edits = changes.get(&client.project.uri(name)).and_then(Value::as_array);
        assert_eq!(edits.map(Vec::len), Some(1), "{name} in {edit:#}");
    }
}
