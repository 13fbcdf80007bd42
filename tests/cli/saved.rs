//! Files as people save them.

use crate::support::{BAD, Folder, NONE};

pub fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(bytes).collect()
}

fn as_on_windows(text: &str) -> [Vec<u8>; 3] {
    let text = text.replace('\n', "\r\n");
    [format!("\u{feff}{text}").into(), utf16(&text, u16::to_le_bytes), text.into()]
}

#[test]
fn a_kernel_has_the_same_finding_on_the_same_line() {
    let source = format!("// note\n#define ONE \\\n    1\nconstant int one = ONE;\n{BAD}");
    let with_comment =
        |bytes: &[u8]| [b"// ", bytes, &source.as_bytes()["// note".len()..]].concat();
    let others = [
        utf16(&source, u16::to_be_bytes),
        with_comment(b"caf\xe9"),
        with_comment(b"\xc4\xe3\xba\xc3"),
        source.replace("    ", "\t\x0c").into(),
        source.trim_end().into(),
        source.replace("\\\n", "\\  \n").into(),
        source.replace('\n', "\r").into(),
    ];
    for (index, bytes) in as_on_windows(&source).into_iter().chain(others).enumerate() {
        let folder = Folder::with(&[]);
        folder.write("mes noyaux/été.cl", bytes);
        assert_eq!(folder.faults("-w"), ["mes noyaux/été.cl:7 image-access"], "variant {index}");
        assert!(folder.run("-w").stdout.contains("7 | "), "variant {index}");
    }
}

#[test]
fn an_empty_file_is_clean() {
    let run = Folder::with(&[("a.cl", "")]).run("--fail-on info");
    assert_eq!((run.status, &*run.stdout), (0, ""));
}

#[test]
fn a_pasted_character_is_named_by_its_code_point() {
    for (pasted, code) in [('\u{2212}', "U+2212"), ('\u{a0}', "U+00A0")] {
        let folder = Folder::with(&[("a.cl", &format!("constant int a = {pasted}1;"))]);
        let finding = &folder.run("--format json").json()[0];
        assert!(
            finding["message"].as_str().unwrap().contains(code) && finding["fix"].is_object(),
            "{finding}"
        );
    }
}

#[test]
fn settings_saved_on_windows_work() {
    let toml = "options = '-D N=1 -I inc\\sub'\nexclude = ['old\\*.cl']\n";
    for (name, text) in [("cllint.toml", toml), ("compile_flags.txt", "-DN=1\n-Iinc\\sub\n")] {
        for bytes in as_on_windows(text) {
            let kernel = "#include <m.h>\nconstant int a = N + M;";
            let folder = Folder::with(&[("a.cl", kernel), ("inc/sub/m.h", "#define M 1")]);
            folder.write(name, bytes);
            assert_eq!(folder.faults(""), NONE, "{name}");
        }
    }
}
