use cllint_analyzer::{DiskLoader, Target};

use super::*;

fn program(path: impl Into<PathBuf>, text: &str, options: &str) -> Program {
    let options = BuildOptions::parse(options).unwrap();
    let target = Target::for_version(options.version.unwrap_or(Version::V1_2));
    Program::new(Arc::new(SourceFile::new(path, text)), options, Arc::new(target))
}

fn locate(stage: &Stage, file: &str, line: u32, column: Option<u32>) -> Option<String> {
    let place = LogPlace { file: file.to_owned(), line, column };
    stage.locate(&place, &DiskLoader::default()).map(|found| found.text().to_owned())
}

#[test]
fn a_plain_program_goes_as_it_is() {
    let (_stage, job) = Stage::new(&program("k.cl", "int x;", "-D N=4 -w"), &[]).unwrap();
    assert_eq!(job.source, "int x;");
    assert!(job.options.starts_with("-DN=4 -w -I "), "{}", job.options);
}

#[test]
fn macros_that_drivers_misread_become_directives() {
    let options = "-cl-std=CL2.0 -DA -D 'T=unsigned int' -UA -D 'F(x)=#x' -DB";
    let (stage, job) = Stage::new(&program("k.cl", "one two", options), &[]).unwrap();
    assert!(job.options.starts_with("-cl-std=CL2.0 -DA -I "), "{}", job.options);
    let prelude = "#undef T\n#define T unsigned int\n#undef A\n\
                   #undef F\n#define F(x) #x\n#undef B\n#define B 1\n";
    assert_eq!(job.source, format!("{prelude}one two"));
    assert_eq!(locate(&stage, "<kernel>", 8, Some(5)).unwrap(), "two");
    assert_eq!(locate(&stage, "<kernel>", 7, Some(1)), None);
}

#[test]
fn columns_count_bytes_and_stay_in_their_line() {
    let (stage, _) = Stage::new(&program("k.cl", "/*é*/ ab+\r\n  c d ", ""), &[]).unwrap();
    for (line, column, text) in [
        (1, Some(8), "ab"),
        (1, Some(10), "+"),
        (1, Some(4), "é"),
        (1, Some(99), ""),
        (2, None, "c d"),
    ] {
        assert_eq!(locate(&stage, "input.cl", line, column).unwrap(), text);
    }
    assert_eq!(locate(&stage, "input.cl", 9, None), None);
    assert_eq!(locate(&stage, "opencl-c.h", 1, None), None);
}

#[test]
fn the_users_line_directives_are_blanked() {
    let file = SourceFile::new("k.cl", "#line 40 \"a.py\" // why\n# 7 \"b\" 2\n#define line 3");
    let lines: Vec<_> = driver_text(&file).lines().map(|line| line.trim().to_owned()).collect();
    assert_eq!(lines, ["// why", "", "#define line 3"]);
}

#[test]
fn an_unsaved_header_is_found_before_the_saved_one() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.h");
    fs::write(&path, "saved").unwrap();
    let headers = [Arc::new(SourceFile::new(&path, "unsaved"))];
    let (stage, job) = Stage::new(&program(folder.path().join("k.cl"), "", ""), &headers).unwrap();
    let first = Path::new(job.options.split(' ').nth(1).unwrap()).join("a.h");
    assert_eq!(fs::read_to_string(&first).unwrap(), "unsaved");
    assert_eq!(locate(&stage, first.to_str().unwrap(), 1, Some(1)).unwrap(), "unsaved");
    assert_eq!(fs::read_to_string(&path).unwrap(), "saved");
}
