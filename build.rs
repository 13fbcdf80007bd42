//! Links a Linux release at a fixed address. Otherwise every run starts by patching 15,000
//! pointers, which is a twentieth of a usual check. `-C relocation-model=pie` turns this off.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let variable = |name| env::var(name).unwrap_or_default();
    let flags = variable("CARGO_ENCODED_RUSTFLAGS");
    let is_chosen = flags.contains("relocation-model") || flags.contains("crt-static");
    if variable("PROFILE") == "release" && variable("TARGET").ends_with("linux-gnu") && !is_chosen {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
