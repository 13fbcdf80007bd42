//! Validates with `check-jsonschema`. `.ci/steps/formats.sh` provides it, and the SARIF schema.

use crate::support::{BAD, Folder, Run};

fn is_valid(folder: &Folder, schema: &str, file: &str) -> bool {
    let run = Run::of(
        folder.command_of("check-jsonschema", file).args([
            "--regex-variant",
            "nonunicode",
            "--schemafile",
            schema,
        ]),
        "",
    );
    println!("{}{}", run.stdout, run.stderr);
    run.status == 0
}

#[test]
fn sarif_is_valid() {
    let schema = std::env::var("CLLINT_SARIF_SCHEMA").expect("CLLINT_SARIF_SCHEMA is not set");
    let folder =
        Folder::with(&[("é, 100%.cl", "#include \"bad.h\"\n#warning <&>\n"), ("bad.h", BAD)]);
    for arguments in ["--format sarif", "--format sarif --select syntax"] {
        folder.write("log.json", folder.run(arguments).stdout);
        assert!(is_valid(&folder, &schema, "log.json"));
    }
}

#[test]
fn the_settings_schema_agrees_with_the_reader() {
    let schema = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/cllint.schema.json");
    let everything = "targets = ['CL1.2']\noptions = '-w'\nexternal = ['A*']\nexclude = ['b']\n\
                      host-files = false\n[rules]\nsyntax = 'off'\n\
                      [[programs]]\nfiles = ['a.cl']\noptions = ''\nexternal = []\nvariants = ['']";
    let faulty =
        ["target = []", "[rules]\nsyntx = 'off'", "[rules]\nsyntax = 'on'", "[[programs]]"];
    for text in [everything].into_iter().chain(faulty) {
        let folder = Folder::with(&[("a.cl", ""), ("cllint.toml", text)]);
        assert_eq!(is_valid(&folder, schema, "cllint.toml"), text == everything);
        assert_eq!(folder.run("").status == 0, text == everything);
    }
}
