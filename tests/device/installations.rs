//! Broken loaders and drivers.

use crate::machine::Machine;

#[test]
fn an_old_loader_is_named_with_what_it_lacks() {
    let machine = Machine::new();
    let loader = machine.compile("old-loader.c", "OpenCL", &[]);
    let run = |arguments| machine.run_with("OPENCL_DYLIB_PATH", &loader, arguments);
    run(&["good.cl"]).exits(0);
    let doctor = run(&["doctor"]);
    doctor.exits(1).prints(loader.to_str().unwrap()).prints("clCreateProgramWithIL");
    run(&["--build", "good.cl"]).exits(2).complains("cllint doctor");
}

#[test]
fn a_loader_path_that_does_not_load_is_not_passed_over_in_silence() {
    let machine = Machine::new().with_mock("gpu", "NONE");
    machine.run(&["doctor"]).exits(0).prints("libOpenCL.so").prints("a trivial build");
    let doctor = machine.run_with("OPENCL_DYLIB_PATH", machine.path("absent.so"), &["doctor"]);
    doctor.exits(1).prints("absent.so");
}

#[test]
fn a_driver_that_crashes_at_the_start_does_not_take_the_other_with_it() {
    let machine = Machine::new().with_mock("culprit", "CRASH_AT_START").with_mock("well", "NONE");
    machine.run(&["devices"]).exits(0).prints("Mock well").complains("culprit.icd");
    machine.build(&["good.cl"]).exits(0).finds(&[]);
    let doctor = machine.run(&["doctor"]);
    doctor.exits(1).prints("culprit.icd").prints("libculprit.so").prints("SIGSEGV");
}

#[test]
fn a_driver_that_hangs_at_the_start_is_left_behind() {
    let machine = Machine::new().with_mock("stuck", "HANG_AT_START").with_mock("well", "NONE");
    let devices = machine.run(&["devices", "--build-timeout=5"]);
    devices.exits(0).prints("Mock well").complains("stuck.icd").complains("hung");
}

#[test]
fn a_compiler_that_builds_nothing_is_not_blamed_on_the_kernel() {
    for (fault, log) in
        [("NO_COMPILER", "compiler invocation failed"), ("NO_LINKER", "Link failed")]
    {
        let machine = Machine::new().with_mock("gpu", fault);
        let build = machine.build(&["good.cl", "undeclared.cl"]);
        build.exits(2).finds(&["undeclared.cl:2:29 undeclared"]).complains("cllint doctor");
        assert!(!build.stdout.contains("confirmed"));
        machine.run(&["doctor"]).exits(1).prints(log).prints("CL_BUILD_PROGRAM_FAILURE");
    }
}

#[test]
fn a_queue_that_fails_gets_its_error_name_cause_and_next_step() {
    let doctor = Machine::new().with_mock("gpu", "NO_COMPILER").run(&["doctor"]);
    doctor.prints("`clCreateCommandQueue` fails with CL_OUT_OF_HOST_MEMORY");
    doctor.prints("likely cause: the driver does not match").prints("next step: restart");
}

#[test]
fn a_device_of_opencl_1_0_is_listed_and_builds() {
    let machine = Machine::new().with_mock("old", "OLD_DEVICE");
    let json = machine.run(&["devices", "--format=json"]).exits(0).json();
    assert_eq!(json["platforms"][0]["devices"][0]["version"], "OpenCL 1.0 Mock");
    machine.build(&["good.cl"]).exits(0).finds(&[]);
    machine.run(&["doctor"]).exits(0);
    machine.run(&["devices", "--export"]).exits(0).prints("version = \"CL1.0\"");
}

#[test]
fn a_registration_of_a_missing_library_names_it() {
    let machine = Machine::new().with_driver("gone", "libgone.so.1").with_driver("blank", "");
    let doctor = machine.run(&["doctor"]);
    doctor.exits(1).prints("gone.icd").prints("libgone.so.1: cannot open").prints("blank.icd");
    machine.run(&["devices"]).exits(2).complains("libgone.so.1");
}

#[test]
fn a_loader_without_drivers_lists_nothing_and_builds_nothing() {
    let machine = Machine::new();
    machine.run(&["devices"]).exits(0).complains("no OpenCL device");
    machine.run(&["doctor"]).exits(1).prints("CL_PLATFORM_NOT_FOUND_KHR").prints("1 fault");
    machine.build(&["undeclared.cl"]).exits(2).finds(&["undeclared.cl:2:29 undeclared"]);
}

#[test]
fn a_platform_without_devices_is_no_fault_beside_one_with() {
    let machine = Machine::new().with_mock("empty", "NO_DEVICES");
    machine.run(&["devices"]).exits(0).prints("no devices");
    machine.run(&["doctor"]).exits(1).prints("no device was found");
    machine.with_mock("gpu", "NONE").run(&["doctor"]).exits(0).prints("has no devices");
}

#[test]
fn a_build_with_nothing_for_the_driver_is_a_failure() {
    const CAUSE: &str = "no program that it could give to the driver";
    let machine = Machine::new().with_mock("gpu", "NONE");
    machine.write("cllint.toml", "external = ['missing']\nexclude = ['left.cl']");
    machine.write("empty/notes.txt", "").write("left.cl", "");
    machine.build(&["empty"]).exits(2).complains(CAUSE);
    machine.build(&["undeclared.cl"]).exits(2).complains(CAUSE).complains("`missing`");
    machine.build(&["undeclared.cl", "good.cl"]).exits(0).complains("Built 1 of 2");
    // A hook is also run for changes that touch no kernel.
    machine.build(&["--force-exclude", "left.cl"]).exits(0);
}

#[test]
fn a_selector_that_matches_nothing_gets_the_list() {
    let machine = Machine::new().with_mock("a", "NO_COMPILER").with_mock("b", "NONE");
    machine.build(&["--device=1", "good.cl"]).exits(0);
    machine.build(&["--device=cpu", "good.cl"]).exits(2).complains("1: Mock b");
}

#[test]
fn a_device_that_cannot_run_kernels_still_exports_its_limits() {
    let export = Machine::new().with_mock("gpu", "NONE").run(&["devices", "--export"]);
    export.exits(0).prints("local-memory = 16384").prints("__IMAGE_SUPPORT__");
    export.complains("macros");
}

#[test]
fn a_driver_that_only_a_variable_names_is_found() {
    let machine = Machine::new().with_mock("filed", "NONE");
    let library = machine.mock("named", "NONE");
    let names = format!("{}:", library.display());
    let run = |arguments| machine.run_with("OCL_ICD_FILENAMES", &names, arguments);
    run(&["devices"]).exits(0).prints("0: Mock named").prints("1: Mock filed");
    run(&["doctor"]).exits(0).prints("(Mock named): a trivial build");
    run(&["--build", "good.cl"]).exits(0).complains("1 of 1 program on Mock named");
}

#[test]
fn one_driver_under_two_names_is_listed_once() {
    let machine = Machine::new().with_mock("gpu", "NONE");
    let link = machine.path("libgpu.so.1");
    std::os::unix::fs::symlink("libgpu.so", &link).unwrap();
    for (command, text) in [("devices", "Mock gpu"), ("doctor", "\nDriver ")] {
        let run = machine.run_with("OCL_ICD_FILENAMES", &link, &[command]);
        assert_eq!(run.exits(0).stdout.matches(text).count(), 1, "{run:#?}");
    }
}

#[test]
fn two_drivers_that_describe_themselves_alike_are_both_listed() {
    let machine = Machine::new().with_mock("gpu", "NONE");
    let copy = machine.path("libcopy.so");
    std::fs::copy(machine.path("libgpu.so"), &copy).unwrap();
    let devices = machine.run_with("OCL_ICD_FILENAMES", &copy, &["devices"]);
    devices.exits(0).prints("0: Mock gpu").prints("1: Mock gpu");
}

#[test]
fn a_driver_that_only_the_unrestricted_loader_finds_is_used_and_not_blamed() {
    let machine = Machine::new().with_mock("gpu", "NONE").with_mock("shy", "NOT_ALONE");
    let vendors = machine.path("vendors/");
    let run = |arguments| machine.run_with("OCL_ICD_VENDORS", &vendors, arguments);
    let devices = run(&["devices"]);
    assert_eq!(devices.exits(0).prints("0: Mock gpu").prints("1: Mock shy").stderr, "");
    run(&["doctor"]).exits(0).prints("(Mock shy): a trivial build");
    run(&["--build", "--device=shy", "good.cl"]).exits(0).complains("1 of 1");
}

#[test]
fn a_driver_that_offers_nothing_either_way_is_blamed() {
    let machine = Machine::new().with_mock("gpu", "NONE").with_mock("absent", "NO_PLATFORM");
    machine.run(&["doctor"]).exits(1).prints("kernel module").prints("1 fault");
}

#[test]
fn drivers_that_crash_only_together_are_a_fault_that_does_not_stop_builds() {
    let machine = Machine::new().with_mock("gpu", "NONE").with_mock("rival", "CRASH_IN_COMPANY");
    let vendors = machine.path("vendors/");
    let run = |arguments| machine.run_with("OCL_ICD_VENDORS", &vendors, arguments);
    run(&["doctor"]).exits(1).prints("with all drivers at once");
    run(&["--build", "--device=rival", "good.cl"]).exits(0).complains("1 of 1");
}

#[test]
fn a_loader_needs_the_newest_entry_points_only_for_a_driver_that_has_them() {
    let doctor = Machine::new().with_mock("new", "NEWEST_VERSION").run(&["doctor"]);
    doctor.exits(1).prints("OpenCL 3.1: clGetKernelSuggestedLocalWorkSize");
}
