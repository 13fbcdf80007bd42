//! Both halves of a program: a host's calls, and the kernels that they are about.

use serde_json::{Value, json};

use crate::client::{Client, each, position};

const KERNEL: &str = "kernel void scale(global float *data, int count) {\n}\n";
const C: &str = r#"#include <CL/cl.h>
void prepare(cl_program program, cl_mem buffer, cl_int length) {
    cl_kernel kernel = clCreateKernel(program, "scale", NULL);
    clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
    clSetKernelArg(kernel, 1, sizeof length, &length);
}
"#;
const PYTHON: &str = r#"import numpy as np
import pyopencl as cl
program = cl.Program(context, open("k.cl").read()).build()
program.scale(queue, (1024,), (64,), buffer, np.int32(1000))
"#;

/// With both hosts open.
fn client() -> Client {
    let mut client = Client::start(&[("k.cl", KERNEL), ("main.c", C), ("run.py", PYTHON)]);
    client.open_as("main.c", "c", C);
    client.open_as("run.py", "python", PYTHON);
    client
}

fn rename(client: &Client, name: &str, context: &str) -> Value {
    let mut params = client.at(name, context);
    params["newName"] = json!("grow");
    params
}

#[test]
fn a_kernels_name_leads_to_the_kernel_and_references_lead_back() {
    let mut client = client();
    for name in ["main.c", "run.py"] {
        let definition = client.ask("definition", name, "sc|ale");
        assert_eq!(client.places(&definition), ["k.cl:1"], "{name}");
        client.close(name);
    }
    client.open("k.cl");
    let mut params = client.at("k.cl", "|scale");
    params["context"] = json!({"includeDeclaration": false});
    let uses = client.request("textDocument/references", params);
    assert_eq!(client.places(&uses), ["main.c:3", "run.py:4"]);
    let item = client.ask("prepareCallHierarchy", "k.cl", "|scale")[0].take();
    let calls = client.request("callHierarchy/incomingCalls", json!({"item": item}));
    assert_eq!([&calls[0]["from"]["name"], &calls[1]["from"]["name"]], ["main.c", "run.py"]);
}

#[test]
fn a_rename_from_either_half_changes_both() {
    for start in ["k.cl", "main.c", "run.py"] {
        let mut client = client();
        client.open("k.cl");
        assert!(client.ask("prepareRename", start, "sc|ale").is_object());
        let edit = client.request("textDocument/rename", rename(&client, start, "sc|ale"));
        for (name, text) in [("k.cl", KERNEL), ("main.c", C), ("run.py", PYTHON)] {
            client.apply(name, &edit);
            assert_eq!(client.text(name), text.replace("scale", "grow"), "from {start}");
        }
    }
}

#[test]
fn a_kernel_in_a_string_is_renamed_with_its_call() {
    let host = PYTHON.replace("open(\"k.cl\").read()", &format!("\"\"\"{KERNEL}\"\"\""));
    let mut client = Client::start(&[("run.py", &host)]);
    client.open_as("run.py", "python", &host);
    let edit = client.request("textDocument/rename", rename(&client, "run.py", "program.|scale"));
    client.apply("run.py", &edit);
    assert_eq!(client.text("run.py"), host.replace("scale", "grow"));
}

#[test]
fn a_rename_that_would_break_a_host_is_refused() {
    let built = PYTHON.replace("program.scale", "cl.Kernel(program, 'sca' + 'le')");
    let shared = "import pyopencl as cl\nname = 'scale'\n\
        program = cl.Program(context, open(name + '.cl').read()).build()\ncl.Kernel(program, name)";
    for (file, host, reason) in
        [("k.cl", &*built, "builds the name at run.py:4"), ("scale.cl", shared, "file")]
    {
        let mut client = Client::start(&[(file, KERNEL), ("run.py", host)]);
        client.open(file);
        let refusal = client.refusal("textDocument/rename", rename(&client, file, "|scale"));
        assert!(refusal.contains(reason), "{refusal}");
    }
}

#[test]
fn hover_and_hints_show_the_parameter_that_an_argument_sets() {
    let mut client = client();
    for (name, text, places) in
        [("main.c", C, ["0, sizeof", "1, sizeof"]), ("run.py", PYTHON, ["buffer", "np.int32"])]
    {
        let hover =
            client.ask("hover", name, &format!("|{}", places[1]))["contents"]["value"].take();
        assert!(hover.as_str().unwrap().contains("int count\n```\n\nArgument 1 of"), "{hover}");
        let mut params = client.document(name);
        params["range"] = json!({"start": position(text, 0), "end": position(text, text.len())});
        let hints = client.request("textDocument/inlayHint", params);
        assert_eq!(each(&hints, "label"), ["data:", "count:"]);
        assert_eq!(hints[1]["position"], position(text, text.find(places[1]).unwrap()));
    }
    assert_eq!(client.ask("definition", "main.c", "&|length"), Value::Null);
}

#[test]
fn the_hosts_findings_follow_edits_of_either_half() {
    let mut client = client();
    let rules = |client: &mut Client| each(&client.diagnostics("main.c").into(), "code").join(" ");
    assert_eq!(rules(&mut client), "");
    client.replace("main.c", "cl_int length", "cl_long length");
    assert_eq!(rules(&mut client), "kernel-argument");
    client.open("k.cl");
    client.replace("k.cl", "int count", "long count");
    assert_eq!(rules(&mut client), "");
    client.replace("k.cl", "scale", "scaled");
    assert_eq!(rules(&mut client), "kernel-name");
}

#[test]
fn the_lens_follows_the_hosts_launch() {
    let mut client = client();
    client.open("k.cl");
    let title = |client: &mut Client| {
        let lenses = client.request("textDocument/codeLens", client.document("k.cl"));
        lenses[0]["command"]["title"].as_str().unwrap().to_owned()
    };
    assert!(title(&mut client).contains("local = [64]"));
    client.replace("run.py", "(64,)", "(32,)");
    let title = title(&mut client);
    assert!(title.contains("local = [32]") && title.ends_with("(from run.py:4)"), "{title}");
}

#[test]
fn a_host_finds_a_kernel_that_appears_on_disk() {
    let host = C.replace("cl_int", "cl_long");
    let mut client = Client::start(&[("k.cl", "int bad = missing;"), ("main.c", &host)]);
    client.open_as("main.c", "c", &host);
    assert!(client.diagnostics("main.c").is_empty());
    assert!(!client.errors("k.cl").is_empty());
    client.project.write("k.cl", KERNEL);
    assert_eq!(client.diagnostics("main.c")[0]["code"], "kernel-argument");
}
