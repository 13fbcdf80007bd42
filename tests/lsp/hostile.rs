//! Documents that are generated, broken or no code at all. The server answers every request.

use serde_json::{Value, json};

use crate::client::{Client, position};

const KERNEL: &str = "kernel void k(global int *a, int x) {";

/// Asks all that there is to ask about `text`, at its last `x`. Gives the diagnostics.
#[track_caller]
fn survives(client: &mut Client, text: &str) -> Vec<Value> {
    /// A rename may be refused. Any other error is a failure.
    const REFUSED: i64 = -32803;
    client.open_as("k.cl", "opencl", text);
    let diagnostics = client.diagnostics("k.cl");
    assert!(json!(diagnostics).to_string().len() < 1_000_000);
    let params = json!({
        "textDocument": {"uri": client.project.uri("k.cl")},
        "position": position(text, text.rfind('x').unwrap()),
        "range": {"start": position(text, 0), "end": position(text, text.len())},
        "context": {"includeDeclaration": true, "diagnostics": [], "triggerKind": 1, "isRetrigger": false},
        "newName": "renamed",
        "query": "x",
    });
    let features = "hover completion signatureHelp definition declaration documentHighlight \
        references prepareRename rename documentSymbol documentLink foldingRange \
        semanticTokens/full semanticTokens/range inlayHint codeAction";
    let methods = features.split(' ').map(|feature| format!("textDocument/{feature}"));
    for method in methods.chain(["workspace/symbol".to_owned()]) {
        let id = client.send(&method, params.clone());
        let error = &client.response(id)["error"];
        assert!(error.is_null() || error["code"] == REFUSED, "{method}: {error}");
    }
    client.unread.clear();
    diagnostics
}

fn has_rule(diagnostics: &[Value], rule: &str) -> bool {
    diagnostics.iter().any(|diagnostic| diagnostic["code"] == rule)
}

#[test]
fn text_past_a_limit_costs_an_error() {
    let nested = |open: &str, close: &str| open.repeat(20_000) + "x" + &close.repeat(20_000);
    let doubling = (0..60).map(|n| format!("#define A{} A{n} A{n}\n", n + 1));
    let mut client = Client::start(&[]);
    for text in [
        format!("{}{KERNEL} A60 x; }}", String::from_iter(doubling)),
        "#include \"k.cl\"\n#include \"k.cl\"\nint f(int x);".to_owned(),
        format!("{KERNEL} {}.x; }}", nested("(", ")")),
        format!("{KERNEL} {}", nested("{", "}")),
        format!("#if {}\n#endif", nested("(", ")")),
    ] {
        assert!(has_rule(&survives(&mut client, &text), "limit"));
    }
}

#[test]
fn junk_costs_errors() {
    let mut random = fastrand::Rng::with_seed(1);
    let words = Vec::from_iter("x ( ) { } [ ] ; , . -> + int struct \"s\" 1 é".split(' '));
    let tokens = Vec::from_iter((0..20_000).map(|_| words[random.usize(..words.len())]));
    let bytes = Vec::from_iter((0..20_000).map(|_| random.u8(..)));
    let mut client = Client::start(&[]);
    for text in [tokens.join(" "), String::from_utf8_lossy(&bytes).into_owned()] {
        assert!(!survives(&mut client, &text).is_empty());
    }
}

#[cfg(unix)]
#[test]
fn an_include_of_what_is_no_file_costs_an_error() {
    let mut client = Client::start(&[("folder.h/a.h", "")]);
    std::os::unix::fs::symlink("loop.h", client.project.path("loop.h")).unwrap();
    let pipe = std::process::Command::new("mkfifo").arg(client.project.path("pipe.h")).status();
    assert!(pipe.unwrap().success());
    for name in ["folder.h", "loop.h", "pipe.h", "/dev/null"] {
        let text = format!("#include \"{name}\"\n{KERNEL} }}");
        assert!(has_rule(&survives(&mut client, &text), "preprocessor"), "{name}");
    }
}

#[test]
fn generated_code_is_ordinary() {
    let mut client = Client::start(&[]);
    for body in [
        format!("a[0] = {}x;", "x + ".repeat(5_000)),
        format!("{}x++;", "if (a[0]) x--; else\n".repeat(2_000)),
    ] {
        let diagnostics = survives(&mut client, &format!("/* é */ {KERNEL} {body} }}"));
        assert!(diagnostics.iter().all(|diagnostic| diagnostic["severity"] != 1));
    }
}

#[test]
fn errors_are_kept_when_diagnostics_are_too_large() {
    let warnings = (0..150).map(|n| format!("int {}{n};\n", "n".repeat(9_000)));
    let text = format!("{KERNEL}\n{} }} int f(void) {{ return x; }}", String::from_iter(warnings));
    let diagnostics = survives(&mut Client::start(&[]), &text);
    assert!(has_rule(&diagnostics, "limit") && has_rule(&diagnostics, "undeclared"));
}

#[test]
fn a_list_is_cut_at_its_limit() {
    let mut client = Client::start(&[("k.cl", &"#if 0\nx\n#endif\n".repeat(50_001))]);
    client.open("k.cl");
    let folds = client.request("textDocument/foldingRange", client.document("k.cl"));
    assert_eq!(folds.as_array().unwrap().len(), 50_000);
}
