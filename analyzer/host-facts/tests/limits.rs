//! Small hosts that would take work far beyond their size.

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use cllint_base::source::{Loader, NoFiles, SourceFile};
use cllint_host_facts::limits::INCLUDES;
use cllint_host_facts::read;

fn numbered(line: &str, count: usize) -> String {
    (0..count).map(|it| line.replace('@', &it.to_string())).collect()
}

#[derive(Default)]
struct Counter(AtomicUsize);

impl Loader for Counter {
    fn load(&self, _: &Path) -> io::Result<Arc<SourceFile>> {
        self.0.fetch_add(1, Relaxed);
        Err(io::ErrorKind::NotFound.into())
    }
}

#[test]
fn includes_and_imports_past_the_limit_are_not_sought() {
    for (name, line) in [("/a.c", "#include \"h@.h\"\n"), ("/a.py", "import m@\n")] {
        let lookups = |count| {
            let counter = Counter::default();
            read(&[Arc::new(SourceFile::new(name, numbered(line, count)))], &counter);
            counter.0.into_inner()
        };
        assert!(lookups(INCLUDES - 1) < lookups(INCLUDES));
        assert_eq!(lookups(INCLUDES), lookups(INCLUDES + 1));
    }
}

#[test]
fn a_function_that_gets_thousands_of_kernels_is_given_up_on() {
    let host = "void set(cl_kernel k) { clSetKernelArg(k, 0, 4, 0); set(k); }\n".to_owned()
        + &numbered("void run@(cl_program p) { set(clCreateKernel(p, \"k\", 0)); }\n", 4_000);
    let facts = read(&[Arc::new(SourceFile::new("a.c", host))], &NoFiles);
    assert!(facts.unread[0].reason.contains("past the limit of work"));
}
