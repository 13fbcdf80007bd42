//! Drives, shares and letter case, in the URIs that editors on Windows send.

use serde_json::json;

use crate::client::{Client, Project, each};

const KERNEL: &str = "#include \"INC\\size.h\"\nkernel void k(global int *x) { *x = SIZE; }\n";
const FILES: [(&str, &str); 3] = [
    ("k.cl", KERNEL),
    ("inc/Size.h", "#define SIZE 1\n"),
    ("closed.cl", "constant int a = gone;\n"),
];

/// A server to which the drive, such as `C:`, is spelled by `spell`, and the root's URI.
fn start(spell: impl Fn(&str) -> String) -> (Client, String) {
    let mut client = Client::spawn(Project::new(&FILES), &[]);
    let own = client.project.uri("");
    let (drive, rest) = own.strip_prefix("file:///").unwrap().split_at(2);
    let root = format!("file://{}{rest}", spell(drive));
    client.initialize(json!({"rootUri": root}));
    (client, root)
}

#[test]
fn files_that_are_not_open_are_spelled_as_the_client_does() {
    let spellings: [fn(&str) -> String; 4] = [
        |drive| format!("/{drive}"),
        |drive| format!("/{}%3A", drive[..1].to_lowercase()),
        |drive| format!("localhost/{}$", &drive[..1]),
        |drive| format!("localhost/{}%24", drive[..1].to_lowercase()),
    ];
    for spell in spellings {
        let (mut client, root) = start(spell);
        let kernel = format!("{root}/k.cl");
        client.open_as(&kernel, "opencl", KERNEL);
        assert_eq!(client.errors(&kernel), [""; 0], "{root}");
        assert_eq!(client.errors(&format!("{root}/closed.cl")), ["1 undeclared"]);
        let found = client.ask("definition", &kernel, "= SI|ZE");
        assert_eq!(each(&found, "uri"), [format!("{root}/inc/Size.h")]);
    }
}

#[test]
fn an_unsaved_header_counts_for_an_include_in_another_case() {
    let mut client = Client::start(&FILES);
    client.open("inc/Size.h");
    client.open("k.cl");
    assert_eq!(client.errors("k.cl"), [""; 0]);
    client.replace("inc/Size.h", "SIZE", "WIDTH");
    let uri = client.project.uri("k.cl");
    client.wait(|it| it["params"]["uri"] == uri && it["params"]["diagnostics"][0].is_object());
}
