//! Files and strings that a record knows.

use serde_json::json;

use crate::client::Client;

const RECORD: &str = "cllint.record.json";
const SCALE: &str = "kernel void scale(global T *v) { v[get_global_id(0)] *= FACTOR; }\n";
const HEAD: &str = "typedef float T;";

fn record(part: serde_json::Value, options: &[&str]) -> String {
    let program = json!({"parts": [{"text": "head"}, part], "options": options});
    json!({"cllint-record": 1, "programs": [program], "texts": {"head": [HEAD]}}).to_string()
}

#[test]
fn a_part_is_checked_and_queried_in_its_program_until_the_record_changes() {
    let part = || json!({"file": "scale.cl"});
    let mut client =
        Client::start(&[("scale.cl", SCALE), (RECORD, &record(part(), &["-DFACTOR=2"]))]);
    client.open("scale.cl");
    assert_eq!(client.errors("scale.cl"), [""; 0]);
    let hover = client.ask("hover", "scale.cl", "|T *v")["contents"]["value"].to_string();
    assert!(hover.contains("float"), "{hover}");
    client.replace("scale.cl", "v[get", "w[get");
    assert_eq!(client.errors("scale.cl"), ["1 undeclared"]);
    client.project.write(RECORD, &record(part(), &[]));
    client.replace("scale.cl", "w[get", "v[get");
    assert_eq!(client.errors("scale.cl"), ["1 missing-define"]);
}

#[test]
fn unpacked_text_is_checked_as_the_editor_has_it() {
    let record = record(json!({"file": "scale.cl"}), &["-DFACTOR=2"]);
    let name = ".cllint/head.cl";
    let mut client = Client::start(&[("scale.cl", SCALE), (RECORD, &record), (name, HEAD)]);
    client.open(name);
    client.replace(name, ";", "; constant T factor = FACTOR;");
    assert_eq!(client.errors(name), [""; 0]);
    client.replace(name, "FACTOR", "other");
    assert_eq!(client.errors(name), ["1 undeclared"]);
}

#[test]
fn a_string_has_its_holes_filled() {
    let host = "import pyopencl as cl\n\
                cl.Program(context, f'kernel void k(global {ty} *v) {{ v[0].y = 1; }}').build()\n";
    let part = json!({"string": {"file": "host.py", "kernel": "k", "namesakes": 0, "holes": [["{ty}", "int2"]]}});
    let mut client = Client::start(&[("host.py", host), (RECORD, &record(part, &[]))]);
    client.open_as("host.py", "python", host);
    assert_eq!(client.errors("host.py"), [""; 0]);
    let hover = client.ask("hover", "host.py", "|v[0]")["contents"]["value"].to_string();
    assert!(hover.contains("int2"), "{hover}");
    client.replace("host.py", ".y", ".z");
    assert_eq!(client.errors("host.py"), ["2 swizzle"]);
}

#[test]
fn a_changed_signature_gets_a_note() {
    let launch = json!({"global": [8], "local": null, "arguments": []});
    let kernel = json!({"name": "k", "signature": "()", "launches": [launch]});
    let program = json!({"parts": [{"file": "k.cl"}], "options": [], "kernels": [kernel]});
    let record = json!({"cllint-record": 1, "programs": [program]}).to_string();
    let mut client = Client::start(&[("k.cl", "kernel void k() {}"), (RECORD, &record)]);
    client.open("k.cl");
    assert_eq!(client.diagnostics("k.cl").len(), 0);
    client.replace("k.cl", "() {}", "(global int *v) { v[get_global_id(0)] = 0; }");
    let note = client.diagnostics("k.cl").remove(0);
    assert!(note["severity"] == 3 && note.to_string().contains("signature has changed"), "{note}");
}
