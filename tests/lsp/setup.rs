//! Settings that are made in the editor: by quick fixes, by commands, and by typing.

use serde_json::{Value, json};

use crate::client::{Client, each};

const NONE: [&str; 0] = [];
const SETTINGS: &str = "cllint.toml";
const SUM: &str =
    "kernel void k(global int *x) { x[get_global_id(0)] = work_group_reduce_add(1); }";

/// With `k.cl` and the settings open.
fn client(settings: &str, files: &[(&str, &str)]) -> Client {
    let mut client = Client::start(&[files, &[(SETTINGS, settings)]].concat());
    client.open_as(SETTINGS, "toml", settings);
    client.open("k.cl");
    assert_ne!(client.errors("k.cl"), NONE);
    client
}

/// Applies the first action, and gives its title.
fn accept(client: &mut Client, context: &str) -> String {
    let action = client.actions("k.cl", context)[0].take();
    client.apply(SETTINGS, &action["edit"]);
    action["title"].as_str().unwrap().to_owned()
}

#[test]
fn two_fixes_in_a_row_make_one_list_and_count_before_they_are_saved() {
    let mut client = client("# Ours.\n", &[("k.cl", "int f(void) {\nreturn ONE +\nTWO; }")]);
    accept(&mut client, "|ONE");
    assert_eq!(client.errors("k.cl").len(), 1);
    accept(&mut client, "|TWO");
    assert_eq!(client.errors("k.cl"), NONE);
    assert_eq!(client.text(SETTINGS), "# Ours.\nexternal = [\"ONE\", \"TWO\"]\n");
    client.close(SETTINGS);
    assert_eq!(client.errors("k.cl").len(), 2);
}

#[test]
fn an_error_offers_the_setting_that_clears_it() {
    let demand = "#ifndef TILED\n#error \"TILED must be defined\"\n#endif\nkernel void k(void) {}";
    let uses_sibling = "kernel void k(global int *p) { p[get_global_id(0)] = twice(1); }";
    for (kernel, context, title) in [
        (SUM, "|work_group", "set the target to CL2.0 in cllint.toml"),
        (demand, "|#error", "add `-D TILED` to the options in cllint.toml"),
        (uses_sibling, "|twice", "add `-include lib.cl` to the options in cllint.toml"),
        (
            "#include <n.h>\nkernel void k(void) {}",
            "<|n.h",
            "add `-I inc` to the options in cllint.toml",
        ),
        (
            "#include \"made.h\"\nkernel void k(void) {}",
            "|made",
            "add `made.h` to `external` in cllint.toml",
        ),
    ] {
        let others = [("lib.cl", "int twice(int n) { return 2 * n; }"), ("inc/n.h", "")];
        let mut client =
            client("targets = ['CL1.2']\n", &[&others[..], &[("k.cl", kernel)]].concat());
        assert_eq!(accept(&mut client, context), title);
        assert_eq!(client.errors("k.cl"), NONE, "{}", client.text(SETTINGS));
    }
}

#[test]
fn a_target_that_the_editor_would_override_is_not_offered_and_the_status_says_so() {
    let options = json!({"initializationOptions": {"options": "-cl-std=CL1.1"}});
    let mut client =
        Client::start_with(&[("k.cl", SUM), (SETTINGS, "targets = ['CL1.2']")], options);
    client.open("k.cl");
    let actions = client.actions("k.cl", "|work_group");
    assert_eq!(each(&actions, "title"), ["suppress `version-gated` on this line"]);
    assert_eq!(client.wait_for("cllint/status")["params"]["targetOrigin"], "editor");
}

#[test]
fn clangds_file_takes_a_version_too() {
    let mut client = Client::start(&[("k.cl", SUM), ("compile_flags.txt", "-DA\n")]);
    client.open_as("compile_flags.txt", "plaintext", "-DA\n");
    client.open("k.cl");
    let edit = client.actions("k.cl", "|work_group")[0]["edit"].take();
    client.apply("compile_flags.txt", &edit);
    assert_eq!(client.text("compile_flags.txt"), "-DA\n-cl-std=CL2.0\n");
}

#[test]
fn settings_that_are_being_typed_show_their_own_fault_and_no_message() {
    let mut client = client("\n", &[("k.cl", SUM)]);
    client.replace(SETTINGS, "\n", "\ntargts = []");
    assert_eq!(client.errors(SETTINGS), ["2 -"]);
    assert_eq!(client.errors("k.cl"), ["1 -"]);
    client.replace(SETTINGS, "targts = []", "targets = ['CL2.0']");
    assert_eq!(client.errors("k.cl"), NONE);
    assert!(client.unread.iter().all(|message| message["method"] != "window/showMessage"));
}

#[test]
fn a_listed_target_can_be_set_and_no_other() {
    let mut client = client("", &[("k.cl", SUM)]);
    let targets = client.request("cllint/targets", json!({}));
    assert!(targets.as_array().unwrap().contains(&json!("minimum-full")));
    assert!(client.refusal("cllint/setTarget", json!({"target": "CL9"})).contains("CL9"));
    let edit = client.request("cllint/setTarget", json!({"target": "CL2.0"}));
    client.apply(SETTINGS, &edit);
    assert_eq!(client.errors("k.cl"), NONE);
}

#[test]
fn init_writes_the_settings_once() {
    let mut client = Client::start(&[("k.cl", SUM)]);
    client.open("k.cl");
    assert_eq!(client.errors("k.cl"), ["1 version-gated"]);
    assert_eq!(client.request("cllint/init", json!({}))["uri"], client.project.uri(SETTINGS));
    assert_eq!(client.errors("k.cl"), NONE);
    assert!(client.refusal("cllint/init", json!({})).contains("exists already"));
}

#[test]
fn queries_follow_the_variant_that_is_chosen() {
    let settings = "[[programs]]\nfiles = ['k.cl']\nvariants = ['-DT=int', '-DT=float']";
    let mut client = Client::start(&[("k.cl", "T f(T x) { return x; }"), (SETTINGS, settings)]);
    client.open("k.cl");
    let uri = client.project.uri("k.cl");
    let variants = client.request("cllint/variants", json!({"uri": uri}))["variants"].take();
    assert_eq!(variants, json!(["-DT=int (CL1.2)", "-DT=float (CL1.2)"]));
    for (variant, declaration) in [(&variants[1], "float x"), (&variants[0], "int x")] {
        client.request("cllint/variants", json!({"uri": uri, "show": variant}));
        let hover = client.ask("hover", "k.cl", "return |x");
        assert!(hover["contents"]["value"].as_str().unwrap().contains(declaration));
        client.wait(|it| it["method"] == "cllint/status" && it["params"]["variant"] == *variant);
    }
}

#[test]
fn the_coverage_lists_every_kernel() {
    let off = "#ifdef FAST\nkernel void off(void) {}\n#endif";
    let mut client = Client::start(&[("a.cl", "kernel void on(void) {}"), ("b.cl", off)]);
    let rows = client.request("cllint/coverage", json!({}));
    assert_eq!(each(&rows, "status"), ["checked", "inactive"]);
    let locations: Value =
        rows.as_array().unwrap().iter().map(|it| it["location"].clone()).collect();
    assert_eq!(client.places(&locations), ["a.cl:1", "b.cl:2"]);
}
