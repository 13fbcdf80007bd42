//! Real builds, on the mock driver and through the system's OpenCL loader.

use std::process::Command;

use serde_json::{Value, json};

use crate::client::{Client, Project, each};

const GOOD: &str = "kernel void fill(global int *out) {\n    out[get_global_id(0)] = 1;\n}\n";

/// An open kernel, and a driver that behaves as `environment` says.
fn client(environment: &[(&str, &str)], settings: Value) -> Client {
    let project = Project::new(&[("k.cl", GOOD)]);
    let (library, vendors) = (project.path("libmock.so"), project.path("vendors"));
    let mut cc = Command::new("cc");
    cc.args(["-shared", "-fPIC", "-DFAULT=NONE", "-DNAME=\"Mock\"", "-o"]).arg(&library);
    assert!(
        cc.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/device/mock-driver.c"))
            .status()
            .unwrap()
            .success()
    );
    project.write("vendors/mock.icd", library.to_str().unwrap());
    let vendors = [("OCL_ICD_VENDORS", vendors.to_str().unwrap())];
    let mut client = Client::spawn(project, &[environment, &vendors].concat());
    client.initialize(json!({"capabilities": {"window": {"workDoneProgress": true}}, "initializationOptions": settings}));
    client.open("k.cl");
    assert_eq!(client.errors("k.cl"), [""; 0]);
    client
}

fn build(client: &mut Client) -> i64 {
    client.send("cllint/build", json!({"uri": client.project.uri("k.cl")}))
}

/// Waits for a build to report progress, and gives its token.
fn begun(client: &mut Client) -> Value {
    let request = client.wait_for("window/workDoneProgress/create");
    client.reply(&request, Value::Null);
    assert_eq!(client.wait_for("$/progress")["params"]["value"]["cancellable"], true);
    request["params"]["token"].clone()
}

#[test]
fn a_listed_device_can_be_chosen_and_builds() {
    let mut client = client(&[], json!({"device": "absent"}));
    let id = build(&mut client);
    assert_eq!(client.response(id)["result"]["outcome"], "skipped");
    let devices = client.request("cllint/devices", json!({}))["devices"].take();
    assert_eq!(each(&devices, "name"), ["Mock"]);
    client.notify(
        "workspace/didChangeConfiguration",
        json!({"settings": {"cllint": {"device": devices[0]["selector"]}}}),
    );
    client.request("workspace/executeCommand", json!({"command": "cllint.server.build"}));
    assert_eq!(client.wait_for("window/showMessage")["params"]["message"], "Built on Mock.");
}

#[test]
fn a_drivers_error_comes_on_save_and_goes_at_the_next_edit() {
    let mut client =
        client(&[("MOCK_LOG", "input.cl:2:5: error: too slow")], json!({"buildOnSave": true}));
    client.notify("textDocument/didSave", client.document("k.cl"));
    assert_eq!(client.errors("k.cl"), ["2 device-build"]);
    client.replace("k.cl", "1;", "2;");
    assert_eq!(client.errors("k.cl"), [""; 0]);
}

#[test]
fn a_hung_build_blocks_nothing_and_can_be_stopped_in_three_ways() {
    let mut client = client(&[("MOCK_BUILD", "hang")], json!({"buildTimeout": 600}));
    for way in 0..3 {
        let id = build(&mut client);
        let token = begun(&mut client);
        assert!(client.ask("hover", "k.cl", "|fill").is_object());
        match way {
            0 => client.notify("window/workDoneProgress/cancel", json!({"token": token})),
            1 => client.replace("k.cl", "1;", "2;"),
            _ => client.notify("$/cancelRequest", json!({"id": id})),
        }
        let response = client.response(id);
        assert!(
            response["result"]["outcome"] == "cancelled" || response["error"]["code"] == -32800,
            "{response}"
        );
        assert_eq!(client.wait_for("$/progress")["params"]["value"]["kind"], "end");
    }
}

#[test]
fn a_hung_build_does_not_keep_the_process_alive() {
    let mut client = client(&[("MOCK_BUILD", "hang")], json!({"buildTimeout": 600}));
    build(&mut client);
    begun(&mut client);
    assert_eq!(client.process.wait().unwrap().code(), Some(1));
}
