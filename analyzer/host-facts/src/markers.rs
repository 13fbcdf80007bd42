//! The `cllint: opencl` comment, which says that a string is OpenCL C.

use regex::bytes::Regex;

use crate::ir::Module;

fn pattern() -> &'static Regex {
    regex!(r"(?m)(?://|/\*|#)[ \t]*cllint:[ \t]*opencl\b(.*?)(?:\*/|$)")
}

/// The options after `cllint: opencl`, if a comment in `text` says that.
pub fn options_in(text: &[u8]) -> Option<String> {
    Some(String::from_utf8_lossy(&pattern().captures(text)?[1]).into_owned())
}

/// A comment marks the string that starts on its line, or else the next that starts soon after.
pub fn attach(module: &Module, index: u32) {
    const MOST_LINES: usize = 3;
    let source = module.file.text();
    let own = Vec::from_iter(module.literals.iter().filter(|it| it.span.file == index));
    for comment in pattern().captures_iter(source.as_bytes()) {
        let start = comment.get_match().start();
        let before = own.partition_point(|it| it.span.start as usize <= start);
        if before > 0 && own[before - 1].span.range().contains(&start) {
            continue;
        }
        let line = source[..start].rfind('\n').map_or(0, |end| end + 1);
        let mut ends = memchr::memchr_iter(b'\n', &source.as_bytes()[line..]);
        let reach = ends.nth(MOST_LINES).map_or(source.len(), |end| line + end);
        let next = &own[own.partition_point(|it| (it.span.start as usize) < line)..];
        let Some(first) = next.first().filter(|it| it.span.start as usize <= reach) else {
            continue;
        };
        // Each use of a macro has a literal of its own.
        for literal in next.iter().take_while(|it| it.span == first.span) {
            literal.marker.get_or_init(|| String::from_utf8_lossy(&comment[1]).into_owned());
        }
    }
}
