//! What a glance at a host file's text tells, at the speed of a search.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use cllint_base::paths::absolute;
use cllint_base::source::SourceFile;
use cllint_host_facts::languages::Language;
use cllint_host_facts::{recognize, regex};
use rustc_hash::FxHashSet;

/// Whether a host file may hold a kernel, name a kernel file, or build or call a kernel.
pub fn may_matter(file: &SourceFile) -> bool {
    let text = file.text();
    let sign = regex!(
        r#"(?x) cl(?:CreateProgram|BuildProgram|CompileProgram|CreateKernel|SetKernelArg|EnqueueNDRange|EnqueueTask)
          | cl_kernel | cl_program | cl::(?:Program|Kernel|make_kernel) | enqueueNDRangeKernel | setArg\(
          | compute::(?:program|kernel) | pyopencl | opencl3 | org\.jocl
          | \.(?:cl|clh|ocl|opencl)["'] | (?:open|Open|o|O)(?:cl|CL)\w*\.h\w*"
          | [Kk]ernel\w*\s?[(<][^;\n]{0,80}"[A-Za-z_]\w*""#
    );
    // A Python package may get PyOpenCL from a module of its own.
    let is_python_for_opencl = || {
        file.path().extension().is_some_and(|it| it == "py")
            && regex!(r"(?m)^(?:from|import)\s[^\n]*(?i:opencl|\bocl\b)").is_match(text.as_bytes())
    };
    !recognize::is_api_header(file)
        && (sign.is_match(text.as_bytes())
            || recognize::may_hold_kernel(text)
            || is_python_for_opencl())
}

/// Whether a `.c` or `.h` file is OpenCL C in literals. Most are told without lexing them.
pub(super) fn is_wrapped(file: &SourceFile) -> bool {
    Language::of(file.path()).is_some_and(|it| it.may_be_opencl)
        && regex!(r#"R"|\\n"|[;{}] ?"|STRINGI"#).is_match(file.text().as_bytes())
        && file.wrapper().is_some()
}

/// A host file that may matter.
#[derive(Debug)]
pub(super) struct Scanned {
    /// Absolute.
    pub path: PathBuf,
    pub file: Arc<SourceFile>,
    quoted: OnceLock<FxHashSet<String>>,
    headers: OnceLock<FxHashSet<String>>,
}

impl Scanned {
    pub fn new(file: Arc<SourceFile>) -> Self {
        let (quoted, headers) = Default::default();
        Self { path: absolute(file.path()), file, quoted, headers }
    }

    /// Whether a string ends with this name, as `"gpu/blur.cl"` does with `blur.cl`.
    pub fn quotes(&self, name: &str) -> bool {
        let quoted = self.quoted.get_or_init(|| {
            let text = self.file.text();
            let is_in_name = |it: char| it.is_alphanumeric() || "_-.+".contains(it);
            let quotes = memchr::memchr2_iter(b'"', b'\'', text.as_bytes());
            let name = |end: usize| &text[text[..end].trim_end_matches(is_in_name).len()..end];
            quotes.map(|end| name(end).to_owned()).collect()
        });
        quoted.contains(name)
    }

    /// The stems of the project's headers that it includes: `gpu` for `#include "../gpu.h"`.
    pub fn headers(&self) -> &FxHashSet<String> {
        self.headers.get_or_init(|| {
            let include = regex!(r#"#\s*include\s*(?:"([^"\n]+)"|<([^>\n]+\.h\w*)>)"#);
            let found = include.captures_iter(self.file.text().as_bytes());
            let paths = found.map(|it| String::from_utf8_lossy(it.extract::<1>().1[0]));
            let is_system = |path: &str| {
                regex!(r"^(?:CL|OpenCL|sys)/|^(?:std\w+|string|math|time|assert|unistd)\.h$")
                    .is_match(path.as_bytes())
            };
            let own = paths.filter(|path| !is_system(path));
            own.map(|path| stem(Path::new(&*path)).to_owned()).collect()
        })
    }
}

pub(super) fn stem(path: &Path) -> &str {
    path.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
}

/// Whether `word` stands in `text` as a whole name.
pub fn has_word(text: &str, word: &str) -> bool {
    words_in(text, word).next().is_some()
}

/// Where `word` stands in `text` as a whole name.
pub fn words_in<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = usize> {
    let is_in_name = |it: char| it.is_alphanumeric() || it == '_';
    memchr::memmem::find_iter(text.as_bytes(), word).filter(move |&at| {
        !word.is_empty()
            && (!text[..at].ends_with(is_in_name) || text[..at].ends_with("-D"))
            && !text[at + word.len()..].starts_with(is_in_name)
    })
}

/// The names of the functions that return `void`. A macro may make any of them a kernel.
pub fn possible_kernels(text: &str) -> impl Iterator<Item = &str> {
    let head = regex!(
        r#"void(?:\s|\\n|["\\])+(?:(?:__)?kernel\s+)?(?:__attribute__\s*\(\([^;{}]*?\)\)+\s*)?\w+\s*\("#
    );
    head.find_iter(text.as_bytes()).map(move |found| {
        let up_to_name = text[found.start()..found.end() - 1].trim_end();
        up_to_name.rsplit(|it: char| !it.is_alphanumeric() && it != '_').next().unwrap_or_default()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn most_host_code_does_not_matter() {
        let matters = |name: &str, text: &str| may_matter(&SourceFile::new(name, text));
        assert!(matters("a.c", "clSetKernelArg(k, 0, 4, &n);"));
        assert!(matters("a.py", "text = load('blur.cl')"));
        assert!(matters("a.py", "from .opencl_tools import queue"));
        assert!(!matters("a.c", "#ifdef HAVE_OPENCL\nint kernel_size = 3; close(f);\n#endif"));
        assert!(!matters("CL/cl.hpp", "// (c) The Khronos Group Inc.\ncl_kernel k;"));
    }

    #[test]
    fn finds_what_a_file_names() {
        let text = "#include <stdio.h>\n#include \"../gpu.h\"\nload(folder + \"/k/blur.cl\");";
        let scanned = Scanned::new(Arc::new(SourceFile::new("a.c", text)));
        assert!(scanned.quotes("blur.cl") && !scanned.quotes("lur.cl"));
        assert_eq!(Vec::from_iter(scanned.headers()), ["gpu"]);
        let text = "KERNEL void a(); kernel void __attribute__((f(1, 2))) b (";
        assert_eq!(Vec::from_iter(possible_kernels(text)), ["a", "b"]);
    }
}
