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
fn a_kernels_header_is_checked_in_its_context_and_has_every_feature() {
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
    assert_eq!(symbols[0]["name"], "f");
}

#[test]
fn a_header_that_could_stand_alone_is_still_seen_as_its_includer_sees_it() {
    let header = "#ifdef WIDE\nint f(void) { return missing; }\n#endif";
    for (name, id) in [("h.h", "cpp"), ("h.h", "opencl"), ("h.inc", "php"), ("part.c", "c")] {
        let kernel = format!("#define WIDE\n#include \"{name}\"\n");
        let mut client = Client::start(&[("k.cl", &kernel), (name, header)]);
        client.open_as(name, id, header);
        assert_eq!(client.errors(name), ["2 undeclared"], "{name} as {id}");
    }
}

#[test]
fn a_header_with_a_computed_name_is_known_from_the_check_of_the_workspace() {
    let mut client = Client::start(&[
        ("cllint.toml", "options = '-D PART=<h.h> -I .'"),
        ("k.cl", "#include PART\n"),
        ("h.h", BAD),
    ]);
    assert_eq!(client.errors("h.h"), ["1 undeclared"]);
    client.open_as("h.h", "cpp", BAD);
    assert_eq!(client.errors("h.h"), ["1 undeclared"]);
}

#[test]
fn a_client_can_ask_whether_a_file_is_a_kernels() {
    let mut client = Client::start(&[("k.cl", "#include \"a.def\""), ("a.def", ""), ("b.def", "")]);
    for (name, is_included) in [("a.def", true), ("b.def", false)] {
        let answer = client.request("cllint/isIncluded", json!({"uri": client.project.uri(name)}));
        assert_eq!(answer, is_included);
    }
}

#[test]
fn a_header_follows_its_includer_through_a_rename_that_nobody_announces() {
    let header = "real f(real a) { return a; }";
    let mut client =
        Client::start(&[("m.cl", "typedef float real;\n#include \"f.h\""), ("f.h", header)]);
    client.open("f.h");
    assert_eq!(client.errors("f.h"), [""; 0]);
    std::fs::rename(client.project.path("m.cl"), client.project.path("main.cl")).unwrap();
    assert_eq!(client.errors("f.h"), [""; 0]);
    let definition = client.ask("definition", "f.h", "|real f");
    assert_eq!(client.places(&definition), ["main.cl:1"]);
}

#[test]
fn a_hosts_header_stays_empty_even_if_a_kernel_has_its_name() {
    let kernel =
        "#include \"common.h\"\n#ifndef __OPENCL_VERSION__\n#include \"../inactive.h\"\n#endif";
    let hosts = ["common.h", "inactive.h", "unrelated.h"];
    let mut client = Client::start(&[("gpu/k.cl", kernel), ("gpu/common.h", "")]);
    hosts.iter().for_each(|name| client.project.write(name, HOSTS_OWN));
    for (name, id) in hosts.into_iter().zip(["cpp", "c", "objective-c"]) {
        client.open_as(name, id, HOSTS_OWN);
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
