//! The patch that `--diff` prints.

use std::io::{self, IsTerminal, Write};

use crate::terminal;

pub fn write(out: &mut impl Write, name: &str, old: &str, new: &str) -> io::Result<()> {
    let name = header_name(name);
    let diff =
        similar::TextDiff::from_lines(old, new).unified_diff().header(&name, &name).to_string();
    // In a pipe it must stay a patch that applies.
    if io::stdout().is_terminal() {
        diff.lines().try_for_each(|line| writeln!(out, "{}", terminal::printable(line)))
    } else {
        out.write_all(diff.as_bytes())
    }
}

/// As Git spells it. `patch` ends a name at its first space unless a tab follows the name.
fn header_name(name: &str) -> String {
    if name.contains(|it| terminal::is_control(it) || it == '"') {
        let escape = |byte: u8| match byte {
            b' '..=b'~' if !b"\"\\".contains(&byte) => char::from(byte).to_string(),
            _ => format!("\\{byte:03o}"),
        };
        format!("\"{}\"", String::from_iter(name.bytes().map(escape)))
    } else if name.contains(' ') {
        format!("{name}\t")
    } else {
        name.to_owned()
    }
}
