//! A project folder, and an OpenCL installation that only the cllint run in it sees.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

pub const GOOD: &str = "kernel void fill(global int *out) { out[get_global_id(0)] = 1; }\n";
/// Has an `undeclared` error at 2:29.
pub const UNDECLARED: &str =
    "kernel void fill(global int *out) {\n    out[get_global_id(0)] = missing;\n}\n";

pub struct Machine(TempDir);

#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Machine {
    /// It has no driver, and `good.cl` and `undeclared.cl` in its project.
    pub fn new() -> Self {
        let machine = Self(tempfile::tempdir().unwrap());
        fs::create_dir(machine.path("vendors")).unwrap();
        machine.write("good.cl", GOOD).write("undeclared.cl", UNDECLARED);
        machine
    }

    /// Installs the mock driver with one of its faults, as `NAME.icd` with a device `Mock NAME`.
    pub fn with_mock(self, name: &str, fault: &str) -> Self {
        let library = self.mock(name, fault);
        self.with_driver(name, library.to_str().unwrap())
    }

    /// The mock driver's library, not yet registered.
    pub fn mock(&self, name: &str, fault: &str) -> PathBuf {
        let defines = [format!("-DFAULT={fault}"), format!("-DNAME=\"Mock {name}\"")];
        self.compile("mock-driver.c", name, &defines)
    }

    pub fn with_driver(self, name: &str, library: &str) -> Self {
        self.write(&format!("vendors/{name}.icd"), library);
        self
    }

    pub fn compile(&self, source: &str, name: &str, options: &[String]) -> PathBuf {
        let library = self.path(&format!("lib{name}.so"));
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/device").join(source);
        let mut cc = Command::new("cc");
        cc.args(["-shared", "-fPIC", "-Wall", "-Werror", "-o"]).arg(&library);
        assert!(cc.arg(source).args(options).status().unwrap().success());
        library
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) -> &Self {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
        self
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cllint"));
        command.args(arguments).current_dir(self.0.path());
        command.env("OCL_ICD_VENDORS", self.path("vendors")).env("TMPDIR", self.0.path());
        command.env_remove("OCL_ICD_FILENAMES").env_remove("OPENCL_DYLIB_PATH");
        if let Some(loader) = std::env::var_os("CLLINT_TEST_LOADER") {
            assert!(Path::new(&loader).is_file(), "{loader:?} is no file");
            command.env("OPENCL_DYLIB_PATH", loader);
        }
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        Run::of(&mut self.command(arguments))
    }

    pub fn run_with(&self, variable: &str, value: impl AsRef<OsStr>, arguments: &[&str]) -> Run {
        Run::of(self.command(arguments).env(variable, value))
    }

    pub fn build(&self, arguments: &[&str]) -> Run {
        self.run(&[&["--build", "--format=json"], arguments].concat())
    }

    pub fn build_with(&self, variable: &str, value: impl AsRef<OsStr>, arguments: &[&str]) -> Run {
        self.run_with(variable, value, &[&["--build", "--format=json"], arguments].concat())
    }
}

impl Run {
    fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let status = output.status.code().expect("cllint itself never crashes");
        Self { status, stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("{self:#?}"))
    }

    #[track_caller]
    pub fn exits(&self, status: i32) -> &Self {
        assert_eq!(self.status, status, "{self:#?}");
        self
    }

    #[track_caller]
    pub fn prints(&self, text: &str) -> &Self {
        assert!(self.stdout.contains(text), "no `{text}` in {self:#?}");
        self
    }

    #[track_caller]
    pub fn complains(&self, text: &str) -> &Self {
        assert!(self.stderr.contains(text), "no `{text}` in {self:#?}");
        self
    }

    /// The errors are exactly these, each as `file:line:column rule`.
    #[track_caller]
    pub fn finds(&self, expected: &[&str]) -> &Self {
        let json = self.json();
        let errors = json.as_array().unwrap().iter().filter(|it| it["severity"] == "error");
        let show = |it: &Value| {
            format!("{}:{}:{} {}", it["file"], it["line"], it["column"], it["rule"])
                .replace('"', "")
        };
        assert_eq!(errors.map(show).collect::<Vec<_>>(), expected, "{self:#?}");
        self
    }
}
