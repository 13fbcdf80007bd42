//! Links a Linux release so that it starts fast. `docs/performance.md` says what each step saves.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

const ORDER: &str = "link-order.ld";

fn main() {
    println!("cargo::rerun-if-changed={ORDER}");
    if variable("PROFILE") != "release" || !variable("TARGET").ends_with("linux-gnu") {
        return;
    }
    let flags = variable("CARGO_ENCODED_RUSTFLAGS");
    if !flags.contains("relocation-model") && !flags.contains("crt-static") {
        link_with("-no-pie");
    }
    // With the unwinder inside, no run loads `libgcc_s`.
    link_with("-Wl,--push-state,--whole-archive,-l:libgcc_eh.a,--pop-state");
    link_with(&format!("-T{}", Path::new(&variable("CARGO_MANIFEST_DIR")).join(ORDER).display()));
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

fn link_with(argument: &str) {
    if can_link_with(argument) {
        println!("cargo::rustc-link-arg-bins={argument}");
    } else {
        println!("cargo::warning=cllint will start a little slower: the linker refuses {argument}");
    }
}

/// Tries an empty program, since the linker is the user's choice: mold and gold take no such script.
fn can_link_with(argument: &str) -> bool {
    let folder = PathBuf::from(variable("OUT_DIR"));
    std::fs::write(folder.join("probe.rs"), "fn main() {}").expect("the output folder is writable");
    let flags = variable("CARGO_ENCODED_RUSTFLAGS");
    let mut rustc = Command::new(variable("RUSTC"));
    rustc.arg(folder.join("probe.rs")).arg("--out-dir").arg(&folder);
    rustc.args(["--target", &variable("TARGET"), &format!("-Clink-arg={argument}")]);
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.args(flags.split('\x1f').filter(|flag| !flag.is_empty()));
    rustc.output().is_ok_and(|output| output.status.success())
}
