//! Tells OpenCL C from prose, CUDA and Metal. The functions read a [`crate::text::Text`]'s outline.

use cllint_base::source::SourceFile;

/// Whether it is one of OpenCL's own headers, which many projects keep a copy of. The reader knows
/// them as an API.
pub fn is_api_header(file: &SourceFile) -> bool {
    let name = file.path().file_name().unwrap_or_default().as_encoded_bytes();
    regex!(r"^(cl2?|opencl|cl_\w+|clew)\.h(pp)?$").is_match(name)
        && file.text().contains("The Khronos Group")
}

/// A quick test that spares most files the parse.
pub fn may_hold_kernel(source: &str) -> bool {
    /// Room for attributes, and for the end of one literal and the start of the next.
    const REACH: usize = 200;
    let source = source.as_bytes();
    let sign = regex!(r"kernel|KERNEL|cllint:|pyopencl|WithSource|cl::Program|opencl3|ocl::");
    sign.find_iter(source).any(|found| {
        let before = &source[found.start().saturating_sub(REACH / 10)..found.start()];
        let after = &source[found.end()..source.len().min(found.end() + REACH)];
        !found.as_bytes().eq_ignore_ascii_case(b"kernel")
            || regex!(r#"^[\s\\"'][^;]*void"#).is_match(after)
            || regex!(r"void\s+_*$").is_match(before)
    })
}

/// Whether a file has something that OpenCL C does not: C++, Python, Rust, Java or a call of the API.
pub fn is_host_code(source: &str) -> bool {
    let sign = regex!(
        r"(?mx) :: | \bcl[A-Z]\w+\s*\( | \bcl_(?:mem|context|program|kernel|command_queue)\b
          | \bmain\s*\( | \b(?:namespace|class)\s+\w+\s*[{:(] | \btemplate\s*<
          | ^\s*(?:import|from|def|use|mod|pub|fn|impl|package)\s
          | ^\s*\#\s*include\s*<(?:\w+|std\w+\.h|string\.h|(?:CL|OpenCL)/[^>]*)>"
    );
    sign.is_match(&without_comments(source.into()))
}

/// Blanks the comments, and what string and character literals hold.
pub fn without_comments(mut outline: Vec<u8>) -> Vec<u8> {
    let hidden = regex!(r#"//[^\n]*|(?s:/\*.*?(\*/|$))|"([^"\\\n]|\\.)*"?|'([^'\\\n]|\\.){1,10}'"#);
    for range in Vec::from_iter(hidden.find_iter(&outline).map(|found| found.range())) {
        let quotes = usize::from(outline[range.start] != b'/');
        outline.get_mut(range.start + quotes..range.end - quotes).into_iter().for_each(blank);
    }
    outline
}

/// Also blanks the directives.
pub fn code_only(outline: Vec<u8>) -> Vec<u8> {
    let mut code = without_comments(outline);
    let directive = regex!(r"(?m)^[ \t]*#(\\[ \t\r]*\n|[^\n])*");
    for range in Vec::from_iter(directive.find_iter(&code).map(|found| found.range())) {
        blank(&mut code[range]);
    }
    code
}

pub fn blank(bytes: &mut [u8]) {
    bytes.iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
}

fn first_kernel(code: &[u8]) -> Option<usize> {
    let header = regex!(
        r"(?x) \b H* (?: (?:(?:__)?kernel|KERNEL) \s+ (?: __attribute__ [^;{}]*? | \w+\s+ )? void
                    | void \s+ (?:__)?kernel )
          \s+ (?: __attribute__ [^;{}]*? )? [\w$%{] [^;]*? \( [^;]*? \) [^;(){}]* \{"
    );
    header.find(code).map(|found| found.start())
}

/// Whether the text has a kernel's header and the brace after it.
pub fn mentions_kernel(outline: &[u8]) -> bool {
    let is_metal =
        regex!(r"metal_stdlib|namespace\s+metal|\[\[\s*\w|[(,]\s*(const\s+)?device\s+\w");
    let code = without_comments(outline.to_vec());
    first_kernel(&code).is_some() && !is_metal.is_match(&code)
}

/// Whether what surrounds the kernels is code too, and not prose that quotes one.
pub fn is_code(outline: &[u8]) -> bool {
    let code = code_only(outline.to_vec());
    let Some(start) = first_kernel(&code) else { return false };
    // Holes, macros and attributes may stand between a declaration's end and the kernel.
    let lead = regex!(
        r"(^|[;}])(\s|\b[A-Z_][A-Z_0-9]*\b(\([^;{}]*\))?|__attribute__[^;{}]*|static|inline|extern)*$"
    );
    let tail = regex!(r"\}(\s|;|\b[A-Z_][A-Z_0-9]*\b(\([^{}]*\))?)*$");
    let is_elided = regex!(r"[{(;]\s*\.\.\.").is_match(&code);
    let has_statement_after = regex!(r"(;|\{)\s*$").is_match(&code);
    lead.is_match(&code[..start])
        && !is_elided
        && (tail.is_match(&code) || has_statement_after || !is_balanced(outline))
}

/// Each branch of a conditional may open the same brace, so the first alone may count too.
pub fn is_balanced(outline: &[u8]) -> bool {
    let closes_all = |outline: Vec<u8>| {
        let step = |depth: usize, byte: &u8| match byte {
            b'{' => Some(depth + 1),
            b'}' => depth.checked_sub(1),
            _ => Some(depth),
        };
        code_only(outline).iter().try_fold(0, step) == Some(0)
    };
    closes_all(outline.to_vec()) || closes_all(first_branches(outline))
}

/// Blanks the lines from each `#else` or `#elif` to its `#endif`.
fn first_branches(outline: &[u8]) -> Vec<u8> {
    let mut text = without_comments(outline.to_vec());
    let mut later_branches = Vec::new();
    for line in regex!(r"(?m)^[ \t]*#[ \t]*(if|el|endif)").captures_iter(outline) {
        let start = line.get_match().start();
        match (&line[1], later_branches.last_mut()) {
            (b"if", _) => later_branches.push(None),
            (b"el", Some(later)) => *later = later.or(Some(start)),
            _ => later_branches
                .pop()
                .flatten()
                .into_iter()
                .for_each(|from| blank(&mut text[from..start])),
        }
    }
    text
}

/// Whether each single brace belongs to a field such as `{name}`.
pub fn doubles_all_braces(code: &[u8]) -> bool {
    let mut braces = regex!(r"\{\{|\}\}|\{[^{};\n]*\}|[{}]").find_iter(code);
    braces.all(|found| found.len() > 1)
}
