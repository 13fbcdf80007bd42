//! `devices`, `doctor` and `--build` through the system's OpenCL loader: on a mock driver that
//! replays faults, and on PoCL. `.ci/steps/device.sh` installs what they need.
//! `CLLINT_TEST_LOADER` names another loader's library.
#![cfg(all(feature = "external-tools", target_os = "linux"))]

mod compilers;
mod installations;
mod machine;
mod real;
