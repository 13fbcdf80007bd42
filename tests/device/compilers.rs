//! What becomes of a working driver's verdicts, logs and deaths.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::thread::sleep;
use std::time::Duration;

use crate::machine::{GOOD, Machine};

fn machine() -> Machine {
    Machine::new().with_mock("gpu", "NONE")
}

#[test]
fn a_crash_on_an_unqualified_image_is_reported_with_its_cause() {
    let machine = machine();
    machine
        .write("k.cl", "kernel void k(image2d_t out) {\nwrite_imagei(out, (int2)0, (int4)0);\n}");
    let run = machine.build_with("MOCK_BUILD", "crash", &["k.cl"]);
    run.exits(1).finds(&["k.cl:1:1 driver-crash", "k.cl:2:14 image-access"]).prints("SIGSEGV");
}

#[test]
fn an_exit_with_success_is_a_crash_too() {
    let run = machine().build_with("MOCK_BUILD", "exit", &["good.cl"]);
    run.exits(1).finds(&["good.cl:1:1 driver-crash"]).prints("exit(0)");
}

#[test]
fn a_hang_ends_at_the_time_limit() {
    let run = machine().build_with("MOCK_BUILD", "hang", &["--build-timeout=2", "good.cl"]);
    run.exits(1).finds(&["good.cl:1:1 driver-crash"]).prints("--build-timeout");
}

#[test]
fn no_worker_or_temporary_folder_outlives_a_killed_cllint() {
    let machine = machine();
    let mut command = machine.command(&["--build", "good.cl"]);
    command.env("MOCK_BUILD", "hang").env("MOCK_PIDS", machine.path("pids"));
    let mut cllint = command.spawn().unwrap();
    let pids = || fs::read_to_string(machine.path("pids")).unwrap_or_default();
    wait_until(|| pids().ends_with('\n'));
    let is_alive = |pid: &str| {
        fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| !stat.contains(") Z"))
    };
    assert!(pids().split_whitespace().all(is_alive));
    let temporary_folders = || {
        let names = fs::read_dir(machine.path("")).unwrap().map(|it| it.unwrap().file_name());
        names.filter(|name| name.as_bytes().starts_with(b"cllint-")).count()
    };
    assert_eq!(temporary_folders(), 2);
    cllint.kill().unwrap();
    cllint.wait().unwrap();
    wait_until(|| !pids().split_whitespace().any(is_alive));
    assert_eq!(temporary_folders(), 0);
}

#[track_caller]
fn wait_until(is_done: impl Fn() -> bool) {
    let mut tries = (0..600).inspect(|_| sleep(Duration::from_millis(100)));
    assert!(tries.any(|_| is_done()), "still waiting after a minute");
}

#[test]
fn every_form_of_log_confirms_a_static_error_once() {
    let machine = machine();
    for log in [
        "<kernel>:2:29: error: use of undeclared identifier 'missing'",
        "error: /cache/tempfile_1.cl:2:29: use of undeclared identifier 'missing'",
        "\"/tmp/OCL1.cl\", line 2: error: identifier \"missing\" is undefined",
    ] {
        let run = machine.build_with("MOCK_LOG", log, &["undeclared.cl"]);
        run.exits(1).finds(&["undeclared.cl:2:29 undeclared"]).prints("confirmed on Mock gpu");
    }
}

#[test]
fn a_static_error_that_the_driver_accepts_stays() {
    let run = machine().build(&["undeclared.cl"]);
    run.exits(1).finds(&["undeclared.cl:2:29 undeclared"]).prints("Mock gpu builds this");
}

#[test]
fn a_silenced_finding_does_not_hide_a_failed_build() {
    let log = "<kernel>:2:29: error: use of undeclared identifier 'missing'";
    let run = machine().build_with("MOCK_LOG", log, &["--ignore=undeclared", "undeclared.cl"]);
    run.exits(1).finds(&["undeclared.cl:2:29 device-build"]);
}

#[test]
fn a_log_that_cannot_be_read_is_shown_whole() {
    let machine = machine();
    let log = OsStr::from_bytes(b"\xe9chec \x1b[2J\nsecond line");
    let run = machine.build_with("MOCK_LOG", log, &["good.cl"]);
    run.exits(1).finds(&["good.cl:1:1 device-build"]).prints("\u{fffd}chec").prints("second line");
    let human = machine.run_with("MOCK_LOG", log, &["--build", "good.cl"]);
    assert!(!human.prints("second line").stdout.contains('\x1b'));
    machine.build_with("MOCK_LOG", "", &["good.cl"]).exits(1).prints("CL_BUILD_PROGRAM_FAILURE");
}

#[test]
fn an_error_without_a_place_lands_on_the_function_that_it_names() {
    let machine = machine();
    for log in [
        "ptxas error   : Entry function 'fill' uses too much shared data",
        "error: no 'double' here\nin kernel: 'fill'\nerror: backend compiler failed build.",
    ] {
        machine.build_with("MOCK_LOG", log, &["good.cl"]).finds(&["good.cl:1:13 device-build"]);
    }
}

#[test]
fn each_variant_is_built_with_its_options() {
    let machine = machine();
    machine.write("cllint.toml", "[[programs]]\nfiles = ['*.cl']\nvariants = ['-DA', '-DB']");
    let run = machine.build_with("MOCK_BUILD", "echo", &["-cl-mad-enable", "good.cl"]);
    run.prints("-DA -cl-mad-enable").complains("0 of 2");
}

#[test]
fn an_empty_source_builds() {
    let machine = machine();
    machine.write("empty.cl", "").build(&["empty.cl"]).exits(0).complains("1 of 1");
}

#[test]
fn a_program_with_an_external_name_is_not_built() {
    let machine = machine();
    machine.write("cllint.toml", "external = ['VALUE']").write("k.cl", &GOOD.replace('1', "VALUE"));
    machine.build_with("MOCK_BUILD", "crash", &["k.cl"]).finds(&[]).complains("`VALUE`");
    let given = machine.build_with("MOCK_BUILD", "crash", &["-DVALUE=1", "k.cl"]);
    given.finds(&["k.cl:1:1 driver-crash"]);
}
