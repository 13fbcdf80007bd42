//! Compiles the library that `cllint record` loads into a host. The crate embeds it.

use std::env;
use std::path::PathBuf;

const SOURCES: [&str; 5] = ["journal.c", "launches.c", "objects.c", "routes.c", "watch.c"];

fn main() {
    println!("cargo:rerun-if-changed=recorder");
    if env::var("CARGO_CFG_TARGET_OS").as_deref() != Ok("linux") {
        return;
    }
    let library = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it")).join("recorder.so");
    // Always optimised: its `dlsym` must end in a jump.
    let compiler = cc::Build::new().std("gnu11").opt_level(2).debug(false).get_compiler();
    let mut command = compiler.to_command();
    command.args(["-O2", "-foptimize-sibling-calls", "-fno-sanitize=all", "-fvisibility=hidden"]);
    // A loader may close its layers while the host still calls the preloaded functions.
    command.args(["-shared", "-fPIC", "-s", "-Wl,-z,nodelete", "-o"]).arg(library);
    command.args(SOURCES.map(|source| format!("recorder/{source}"))).args(["-ldl", "-pthread"]);
    let status = command.status().expect("cannot run the C compiler");
    assert!(status.success(), "cannot compile the recorder: {command:?}");
}
