//! A project in which `host.c` is run.

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use serde_json::Value;

use crate::support::{Folder, Run};

pub const RECORD: &str = "cllint.record.json";

/// It builds only with a value for `FACTOR`.
pub const SCALE: &str = "\
kernel void scale(global int *v, int n) {
    int i = get_global_id(0);
    if (i < n) v[i] *= FACTOR;
}
";
pub const RUN_SCALE: &str =
    "file scale.cl build -DFACTOR=2 kernel scale buffer 0 4000 int 1 1000 launch 1024 64";

pub struct Project(Folder);

impl Deref for Project {
    type Target = Folder;

    fn deref(&self) -> &Folder {
        &self.0
    }
}

pub fn compile(name: &str, options: &[&str]) -> String {
    let binary = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/record/host.c");
    let mut cc = Command::new("cc");
    cc.args(["-Wall", "-Werror", "-pthread", "-o"]).arg(&binary).arg(source).args(options);
    assert!(cc.status().unwrap().success());
    shlex::try_quote(binary.to_str().unwrap()).unwrap().into()
}

/// The command that runs the host which is linked to the loader.
pub static HOST: LazyLock<String> = LazyLock::new(|| compile("linked-host", &["-lOpenCL"]));

impl Project {
    /// It starts with a record, whose profile of the device saves each test from asking for one.
    pub fn with(files: &[(&str, &str)]) -> Self {
        static FIRST: LazyLock<String> = LazyLock::new(|| {
            let project = Project(Folder::with(&[("scale.cl", SCALE)]));
            project.record_host("file scale.cl build -DFACTOR=2");
            let mut record = project.json();
            record["programs"] = Value::Array(Vec::new());
            record.to_string()
        });
        let project = Self(Folder::with(files));
        project.write(RECORD, &*FIRST);
        project
    }

    /// `arguments` are those of `cllint record`.
    pub fn recorder(&self, arguments: &str) -> Command {
        let mut command = self.command(&format!("record {arguments}"));
        command.env("OCL_ICD_VENDORS", &*POCL_ALONE).env_remove("OCL_ICD_FILENAMES");
        if let Some(loader) = env::var_os("CLLINT_TEST_LOADER").map(PathBuf::from) {
            assert!(loader.is_file(), "{loader:?} is no file");
            command.env("LD_LIBRARY_PATH", loader.parent().unwrap());
        }
        command
    }

    pub fn record(&self, arguments: &str) -> Run {
        Run::of(&mut self.recorder(arguments), "")
    }

    #[track_caller]
    pub fn record_host(&self, arguments: &str) -> Run {
        let run = self.record(&format!("-- {} {arguments}", *HOST));
        assert!(run.status == 0 && run.stderr.contains("Recorded "), "{}", run.stderr);
        run
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.read(RECORD)).unwrap()
    }

    /// Those of the first program's first kernel.
    pub fn launches(&self) -> Vec<Value> {
        let launches = self.json()["programs"][0]["kernels"][0]["launches"].take();
        serde_json::from_value(launches).unwrap()
    }

    /// Each kernel as `name status`.
    pub fn coverage(&self) -> Vec<String> {
        let rows = self.run("--coverage --format json").json();
        let row = |it: &Value| format!("{} {}", it["name"], it["status"]).replace('"', "");
        rows.as_array().unwrap().iter().map(row).collect()
    }
}

/// With the `/` at its end that the CUDA toolkit's loader needs.
static POCL_ALONE: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("pocl-alone/");
    fs::create_dir_all(&folder).unwrap();
    fs::copy("/etc/OpenCL/vendors/pocl.icd", folder.join("pocl.icd")).unwrap();
    folder
});
