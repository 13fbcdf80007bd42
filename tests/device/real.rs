//! Real builds. They run on PoCL, or on the driver whose library `CLLINT_TEST_DRIVER` names.
//!
//! The static check claims to be no compiler, so only a driver sees code under `__clang__`.

use crate::machine::{GOOD, Machine};

/// Has an error at 2:23 that only a driver sees.
const DRIVER_ONLY: &str = "#ifdef __clang__\nconstant int broken = only_here;\n#endif\n";

fn machine() -> Machine {
    let library = std::env::var("CLLINT_TEST_DRIVER").unwrap_or("libpocl.so.2".to_owned());
    Machine::new().with_driver("real", &library)
}

#[test]
fn the_installation_is_healthy() {
    machine().run(&["doctor"]).exits(0).prints("a trivial build");
}

#[test]
fn a_good_kernel_is_clean() {
    machine().build(&["good.cl"]).exits(0).finds(&[]).complains("1 of 1");
}

#[test]
fn a_static_error_is_confirmed_once() {
    let run = machine().build(&["undeclared.cl"]);
    run.exits(1).finds(&["undeclared.cl:2:29 undeclared"]).prints("confirmed on ");
}

#[test]
fn a_missing_prepended_file_is_confirmed_once() {
    machine().build(&["-include", "absent.h", "good.cl"]).finds(&["good.cl:1:1 preprocessor"]);
}

#[test]
fn a_driver_only_error_lands_in_the_file() {
    let machine = machine();
    machine.write("first file.h", "typedef T number;\n\n\n");
    machine.write("k.cl", &format!("#line 70 \"template.py\"\n{DRIVER_ONLY}{GOOD}"));
    let run = machine.build(&["-D", "T=unsigned int", "-include", "first file.h", "k.cl"]);
    run.exits(1).finds(&["k.cl:3:23 device-build"]).prints("only_here");
}

#[test]
fn a_driver_only_error_lands_in_a_header() {
    let machine = machine();
    machine.write("my headers/a b.h", DRIVER_ONLY).write("my kernels/near.h", DRIVER_ONLY);
    machine.write("my kernels/far.cl", &format!("#include <a b.h>\n{GOOD}"));
    machine.write("my kernels/near.cl", &format!("#include \"near.h\"\n{GOOD}"));
    let run = machine.build(&["-I", "my headers", "my kernels/far.cl", "my kernels/near.cl"]);
    run.finds(&["my headers/a b.h:2:23 device-build", "my kernels/near.h:2:23 device-build"]);
}

#[test]
fn a_driver_only_error_lands_in_a_header_that_only_the_driver_includes() {
    let machine = machine();
    machine.write("vendor.cl", DRIVER_ONLY);
    machine.write("sub/k.cl", "#ifdef __clang__\n#include \"../vendor.cl\"\n#endif\n");
    machine.build(&["sub/k.cl"]).finds(&["vendor.cl:2:23 device-build"]);
}

#[test]
fn a_driver_only_error_in_a_macro_lands_on_its_use() {
    let machine = machine();
    machine.write("m.h", "#ifdef __clang__\n#define ONE only_here\n#else\n#define ONE 1\n#endif\n");
    machine.write("k.cl", "#include \"m.h\"\n/* é */ constant int one = ONE;\n");
    machine.build(&["k.cl"]).finds(&["k.cl:2:28 device-build"]);
}

#[test]
fn a_header_that_differs_from_the_disk_is_built_as_it_was_checked() {
    let machine = machine();
    machine.write("sub/a.h", &format!("#line 50\n#include \"../b.h\"\n{DRIVER_ONLY}"));
    machine.write("b.h", "").write("k.cl", "#include \"sub/a.h\"\n");
    machine.build(&["k.cl"]).finds(&["sub/a.h:4:23 device-build"]);
}

#[test]
fn an_exported_profile_stands_in_for_the_device() {
    let export = machine().run(&["devices", "--export"]);
    export.exits(0).prints("__clang__ = \"1\"");
    let without_driver = Machine::new();
    let kernel = "kernel void k(global char *out) {\nlocal char big[1 << 30];\n\
                  big[get_local_id(0)] = 1; out[get_global_id(0)] = big[get_local_id(0)];\n}";
    without_driver.write("device.toml", &export.stdout).write("k.cl", kernel);
    without_driver.run(&["--target=device.toml", "k.cl"]).exits(1).prints("device-limit");
}

#[test]
fn headers_are_found_when_the_temporary_folder_has_a_space_too() {
    let machine = machine();
    machine.write("my temp/kept", "").write("my kernels/seen.h", DRIVER_ONLY);
    machine.write("my kernels/unseen.h", DRIVER_ONLY);
    machine.write("my kernels/a.cl", "#include \"seen.h\"\n");
    machine.write("my kernels/b.cl", "#ifdef __clang__\n#include \"unseen.h\"\n#endif\n");
    let run = machine.build_with("TMPDIR", machine.path("my temp"), &["my kernels"]);
    run.finds(&["my kernels/seen.h:2:23 device-build", "my kernels/unseen.h:2:23 device-build"]);
}
