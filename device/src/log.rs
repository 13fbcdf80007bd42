//! Reads the errors out of a build log. Warnings, snippets and progress lines are passed over.

use std::sync::LazyLock;

use regex::{Captures, Regex};

/// Compilers stop far sooner, and each error costs a search of the program's text.
const MOST_ERRORS: usize = 200;
const MOST_NOTES: usize = 16;
const LONGEST_MESSAGE: usize = 2_000;

/// An error in a build log.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LogError {
    pub message: String,
    /// Linkers and assemblers give none.
    pub place: Option<LogPlace>,
    /// What the driver adds, such as the macro that was expanded or an earlier definition.
    pub notes: Vec<(LogPlace, String)>,
}

/// A place as the driver names it. Lines and columns start at 1, and columns count bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LogPlace {
    pub file: String,
    pub line: u32,
    pub column: Option<u32>,
}

/// The forms of a diagnostic's first line. The first that matches counts.
static FORMS: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    const LEVEL: &str = "(?<level>(?:fatal |catastrophic |internal )?error|warning|note|remark)";
    const PLACE: &str = "(?<file>.*?):(?<line>[0-9]+)(?::(?<column>[0-9]+))?";
    const SPELLING: &str = "(?: <Spelling=(?<spelling>.*?:[0-9]+:[0-9]+)>)?";
    let forms = [
        // PoCL
        format!("^{LEVEL}: {PLACE}{SPELLING}: (?<message>.*)"),
        // clang
        format!("^{PLACE}: {LEVEL}: (?<message>.*)"),
        // The EDG front end, in older drivers of AMD and others
        format!(
            r#"^"(?<file>.*?)", line (?<line>[0-9]+): {LEVEL}(?: #[0-9D-]+)?: *(?<message>.*)"#
        ),
        // NVIDIA's assembler, whose lines are those of its own input
        "^(?<message>ptxas.*? (?<level>error|fatal|warning) *: .*)".to_owned(),
        // The linkers of PoCL, rusticl and Intel
        "^(?<message>Cannot find symbol .*)".to_owned(),
        r"^\(file=.*?\): (?<message>.*)".to_owned(),
        r"^(?<message>[[:word:]]+ is undefined)".to_owned(),
        "^JIT session error: (?<message>.*)".to_owned(),
        // Any other
        format!("^(?:[[:word:].()-]*: )?{LEVEL}: (?<message>.+)"),
    ];
    let compile = |form: &String| Regex::new(form).expect("the form is valid");
    forms.iter().map(compile).collect()
});

pub fn read_log(log: &str) -> Vec<LogError> {
    let mut errors: Vec<LogError> = Vec::new();
    let mut notes_belong_to_error = false;
    let mut lines = log.lines().peekable();
    while let Some(line) = lines.next().filter(|_| errors.len() < MOST_ERRORS) {
        let Some(found) = FORMS.iter().find_map(|form| form.captures(line)) else { continue };
        let more = std::iter::from_fn(|| lines.next_if(|next| continues(line, next)));
        let parts = Vec::from_iter([&found["message"]].into_iter().chain(more).map(str::trim));
        let message = String::from_iter(parts.join(" ").trim_start().chars().take(LONGEST_MESSAGE));
        match found.name("level").map(|level| level.as_str()) {
            Some("warning" | "remark") => notes_belong_to_error = false,
            Some("note") => {
                if let (true, Some(error)) = (notes_belong_to_error, errors.last_mut()) {
                    error.notes.extend(place(&found).map(|place| (place, message)));
                    error.notes.truncate(MOST_NOTES);
                }
            }
            _ if is_summary(&message, &found) => notes_belong_to_error = false,
            _ => {
                let notes = spelling(&found).map(|at| (at, "expanded from here".to_owned()));
                errors.push(LogError {
                    message,
                    place: place(&found),
                    notes: Vec::from_iter(notes),
                });
                notes_belong_to_error = true;
            }
        }
    }
    errors
}

/// EDG wraps a message onto lines that it indents by ten. Others indent a list below a colon.
/// Intel's GPU compiler adds a line such as `in kernel: 'fill'`.
fn continues(first: &str, next: &str) -> bool {
    if next.starts_with("in kernel: ") || next.starts_with("in function: ") {
        true
    } else if first.starts_with('"') {
        next.starts_with("          ")
    } else {
        first.ends_with(':') && next.starts_with("  ")
    }
}

/// Whether the message only says that there were other errors, as Mali's
/// `Compiler frontend failed (error code 59)` does.
fn is_summary(message: &str, found: &Captures<'_>) -> bool {
    static PHASE_FAILED: LazyLock<Regex> = LazyLock::new(|| {
        let form = "(?i-u:(?:front|back)[ -]?end (?:[a-z]+ )?failed)[^:]*$";
        Regex::new(form).expect("the form is valid")
    });
    ["too many errors emitted", "aborted due to errors"].iter().any(|end| message.contains(end))
        || place(found).is_none() && PHASE_FAILED.is_match(message)
}

fn place(found: &Captures<'_>) -> Option<LogPlace> {
    let number = |name| found.name(name)?.as_str().parse().ok().filter(|&number| number > 0);
    let file = found.name("file")?.as_str().to_owned();
    Some(LogPlace { file, line: number("line")?, column: number("column") })
}

fn spelling(found: &Captures<'_>) -> Option<LogPlace> {
    let (rest, column) = found.name("spelling")?.as_str().rsplit_once(':')?;
    let (file, line) = rest.rsplit_once(':')?;
    Some(LogPlace { file: file.to_owned(), line: line.parse().ok()?, column: column.parse().ok() })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each error as `file|line|column|message`, with its notes indented below it.
    fn read(log: &str) -> Vec<String> {
        let show = |place: Option<&LogPlace>, message: &str| match place {
            Some(at) => format!("{}|{}|{}|{message}", at.file, at.line, at.column.unwrap_or(0)),
            None => message.to_owned(),
        };
        let mut lines = Vec::new();
        for error in read_log(log) {
            lines.push(show(error.place.as_ref(), &error.message));
            lines.extend(error.notes.iter().map(|(at, note)| format!(" {}", show(Some(at), note))));
        }
        lines
    }

    #[test]
    fn reads_clang() {
        let log = "Compilation started
In file included from <kernel>:1:
C:\\my kernels/a.h:3:21: error: use of undeclared identifier 'x'
    int y = M; // error: in a snippet
            ^
1:1:11: note: expanded from macro 'M'
1:4:2: warning: unused: 1:2: error: no
1:2:1: note: of the warning
:5:9: fatal error: 'b.h' file not found
fatal error: too many errors emitted, stopping now
Compilation failed";
        let expected = [
            "C:\\my kernels/a.h|3|21|use of undeclared identifier 'x'",
            " 1|1|11|expanded from macro 'M'",
            "|5|9|'b.h' file not found",
        ];
        assert_eq!(read(log), expected);
    }

    #[test]
    fn reads_pocl() {
        let log = "error: /c/t.cl:3:21 <Spelling=/a b/h.h:1:21>: no 'x'\r
error: /c/t.cl:4:1: expected ';'
warning: /c/t.cl:2:1: unused
Device cpu failed to build the program";
        let expected = [
            "/c/t.cl|3|21|no 'x'",
            " /a b/h.h|1|21|expanded from here",
            "/c/t.cl|4|1|expected ';'",
        ];
        assert_eq!(read(log), expected);
    }

    #[test]
    fn reads_edg() {
        let log = r#""/tmp/OCL1.cl", line 7: error: a value of type "float4" cannot be
          assigned to an entity of type "int"
      x = v;
        ^

"/tmp/OCL1.cl", line 8: warning: variable "y" was never used
"/tmp/OCL1.cl", line 9: catastrophic error: cannot open "b.h"
2 errors detected in the compilation of "/tmp/OCL1.cl"."#;
        let wrapped = r#"a value of type "float4" cannot be assigned to an entity of type "int""#;
        let expected =
            [format!("/tmp/OCL1.cl|7|0|{wrapped}"), r#"/tmp/OCL1.cl|9|0|cannot open "b.h""#.into()];
        assert_eq!(read(log), expected);
    }

    #[test]
    fn reads_linkers_and_assemblers() {
        for (before, message) in [
            ("", "ptxas fatal   : Unresolved extern function 'f'"),
            ("", "ptxas application ptx input, line 31; error   : Unknown modifier '.x'"),
            ("Error(s) while linking: \n", "Cannot find symbol f in kernel library"),
            ("(file=input,line=0,column=0,index=0): ", "Unresolved external reference to \"f\"."),
            ("Error: unimplemented function(s) used:\n", "f is undefined"),
            ("JIT session error: ", "Symbols not found: [ f ]"),
            ("ld.lld: error: ", "undefined hidden symbol: f"),
        ] {
            assert_eq!(read(&format!("{before}{message}\n")), [message]);
        }
    }

    #[test]
    fn a_list_below_a_message_belongs_to_it() {
        assert_eq!(read("error: recursion in:\n  k\n  f\nfailed"), ["recursion in: k f"]);
    }

    #[test]
    fn a_closing_line_is_no_error_of_its_own() {
        for closing in [
            "error: Compiler frontend failed (error code 59)",
            "error: Clang front-end compilation failed!",
            "error: front end compiler failed build.",
            "error: backend compiler failed build.",
        ] {
            assert_eq!(read(&format!("a:1:2: error: x\n\n{closing}\n")), ["a|1|2|x"]);
        }
        assert_eq!(read("a:1:2: error: backend failed"), ["a|1|2|backend failed"]);
        assert_eq!(read("error: backend failed: no memory"), ["backend failed: no memory"]);
    }

    #[test]
    fn a_good_build_has_no_errors() {
        let log = "(): Warning: Function k is a kernel, so overriding noinline attribute\n\
                   ptxas info    : 0 bytes gmem\nptxas warning : Stack size is unknown";
        assert_eq!(read_log(log), []);
    }

    #[test]
    fn a_huge_log_is_cut() {
        let errors = read_log(&"a:1:1: error: x\n".repeat(10_000));
        assert_eq!(errors.len(), MOST_ERRORS);
        let (list, notes) = ("  x\n".repeat(200_000), "a:1:1: note: y\n".repeat(100));
        let [error] = &read_log(&format!("a:1:1: error: in:\n{list}{notes}"))[..] else { panic!() };
        assert_eq!((error.message.len(), error.notes.len()), (LONGEST_MESSAGE, MOST_NOTES));
    }

    #[test]
    fn an_impossible_line_is_no_place() {
        assert_eq!(read("a:0:0: error: x\na:99999999999:1: error: y"), ["x", "y"]);
    }
}
