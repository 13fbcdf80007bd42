use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_cllint");
pub const GOOD: &str = include_str!("../kernels/good.cl");
/// Has an `image-access` error on line 3, with an unsafe fix that makes it [`GOOD`].
pub const BAD: &str = include_str!("../kernels/bad.cl");

pub struct Folder(TempDir);

pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::Builder::new().prefix("cllint").tempdir().unwrap());
        files.iter().for_each(|(path, text)| folder.write(path, text));
        folder
    }

    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), bytes).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    /// `arguments` are quoted as for a shell.
    pub fn command(&self, arguments: &str) -> Command {
        self.command_of(BINARY, arguments)
    }

    pub fn command_of(&self, program: &str, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command.args(shlex::split(arguments).unwrap()).current_dir(self.0.path());
        command.env_remove("GITHUB_WORKSPACE").env_remove("CI_PROJECT_DIR");
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments), "")
    }

    /// No byte can be written to any file.
    #[cfg(unix)]
    pub fn run_on_full_disk(&self, arguments: &str) -> Run {
        let mut shell = self.command_of("sh", "-c");
        shell.arg(format!("trap '' XFSZ; ulimit -f 0; exec \"$0\" {arguments}")).arg(BINARY);
        Run::of(&mut shell, "")
    }

    /// The errors and warnings, each as `file:line rule`.
    pub fn faults(&self, arguments: &str) -> Vec<String> {
        self.run(&format!("--format json {arguments}")).faults()
    }
}

impl Run {
    pub fn of(command: &mut Command, stdin: &str) -> Self {
        let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = piped.spawn().unwrap();
        child.stdin.take().unwrap().write_all(stdin.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert!(!stderr.contains("panicked"), "{stderr}");
        let status = output.status.code().unwrap_or_else(|| panic!("{}: {stderr}", output.status));
        Self { status, stdout: String::from_utf8(output.stdout).unwrap(), stderr }
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}: {}", self.stderr))
    }

    #[track_caller]
    pub fn faults(&self) -> Vec<String> {
        assert!(self.status < 2, "{}", self.stderr);
        let findings = self.json();
        let faults = findings.as_array().unwrap().iter().filter(|it| it["severity"] != "info");
        let text = |value: &Value| value.as_str().unwrap().replace('\\', "/");
        faults
            .map(|it| format!("{}:{} {}", text(&it["file"]), it["line"], text(&it["rule"])))
            .collect()
    }

    #[track_caller]
    pub fn assert_failure(&self, cause: &str) {
        assert!(
            self.status == 2 && self.stderr.contains(cause),
            "{}: {}",
            self.status,
            self.stderr
        );
    }
}

pub const NONE: [&str; 0] = [];
