//! `cllint record` on real hosts and PoCL. `.ci/steps/record.sh` installs what they need.
//! `CLLINT_TEST_LOADER` names another loader's library, and `CLLINT_TEST_PYTHON` a Python with PyOpenCL.
#![cfg(all(feature = "external-tools", target_os = "linux"))]

mod checks;
mod host;
mod reach;
#[expect(dead_code, reason = "the tests of the command line use the rest")]
#[path = "../cli/support.rs"]
mod support;
