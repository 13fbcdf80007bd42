//! OpenCL C that an editor sends with the language id of C or C++.

use serde_json::{Value, json};

use crate::client::Client;

const BAD: &str = "int f(void) { return missing; }";
const HOSTS_OWN: &str = "#include <vector>\nstd::vector<int> all();";

#[test]
fn a_kernel_file_is_checked_whatever_its_id() {
    let mut client = Client::start(&[]);
    for (name, id) in [("a.cl", "c"), ("b.cl", "cpp")] {
        client.open_as(name, id, BAD);
        assert_eq!(client.errors(name), ["1 undeclared"]);
        let symbols = client.request("textDocument/documentSymbol", client.document(name));
        assert_eq!(symbols[0]["name"], "f");
    }
}

#[test]
fn a_kernels_header_is_checked_in_its_context_and_shared_with_the_other_server() {
    let header = "T f(void) { return missing; }";
    let mut client = Client::start(&[
        ("k.cl", "#define T int\n#include \"outer.h\"\n"),
        ("outer.h", "#include \"inner.h\"\n"),
        ("inner.h", header),
    ]);
    client.open_as("inner.h", "cpp", header);
    assert_eq!(client.errors("inner.h"), ["1 undeclared"]);
    client.replace("inner.h", "missing", "get_work_dim()");
    assert_eq!(client.errors("inner.h"), [""; 0]);
    assert_ne!(client.ask("hover", "inner.h", "|get_work_dim"), Value::Null);
    let symbols = client.request("textDocument/documentSymbol", client.document("inner.h"));
    assert_eq!(symbols, Value::Null);
}

#[test]
fn a_hosts_header_stays_empty_even_if_a_kernel_has_its_name() {
    let kernel =
        "#include \"common.h\"\n#ifndef __OPENCL_VERSION__\n#include \"../inactive.h\"\n#endif";
    let hosts = ["common.h", "inactive.h", "unrelated.h"];
    let mut client = Client::start(&[("gpu/k.cl", kernel), ("gpu/common.h", "")]);
    hosts.iter().for_each(|name| client.project.write(name, HOSTS_OWN));
    for name in hosts {
        client.open_as(name, "cpp", HOSTS_OWN);
        assert!(client.diagnostics(name).is_empty(), "{name}");
    }
}

#[test]
fn a_header_is_a_kernels_for_as_long_as_one_includes_it() {
    let mut client = Client::start(&[("h.h", BAD)]);
    client.open_as("h.h", "c", BAD);
    assert_eq!(client.errors("h.h"), [""; 0]);
    for (kernel, count) in [("#include \"h.h\"\n", 1), ("", 0)] {
        client.project.write("k.cl", kernel);
        client.notify("workspace/didChangeWatchedFiles", json!({"changes": []}));
        assert_eq!(client.errors("h.h").len(), count);
    }
}
