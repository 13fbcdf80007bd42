//! Turns a template's placeholders into holes.

use std::ops::Range;

use crate::recognize::{self, without_comments};
use crate::text::{Content, Text};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    /// `%s` and `%(name)d`
    Percent,
    /// `{}` and `{name:>4}`
    Braces,
}

pub const NAMED: Content = Content::Hole { is_named: true };

/// The placeholders and the doubled signs. From here on, an edit must double its signs too.
pub fn fields(text: &mut Text, syntax: Syntax) -> Vec<(Range<usize>, Content)> {
    let outline = text.outline();
    match syntax {
        Syntax::Percent => {
            text.units.iter_mut().for_each(|unit| unit.quoting.doubles_percent = true);
            percent_fields(&outline).collect()
        }
        Syntax::Braces => {
            text.units.iter_mut().for_each(|unit| unit.quoting.doubles_braces = true);
            brace_fields(&outline).collect()
        }
    }
}

pub fn apply(text: &mut Text, syntax: Syntax) {
    let fields = fields(text, syntax);
    text.collapse(fields);
}

/// Finds the placeholders of a template that is filled in out of sight. They are not valid
/// OpenCL C, so the text itself gives them away.
pub fn detect(text: &mut Text) -> Result<(), &'static str> {
    let code = without_comments(text.outline());
    let control =
        regex!(r"(?m)^[ \t]*%[ \t]*(if|for|while|end\w+)\b|</?%(def|block|!|\s*$|\s+\w+ =)|\{%");
    if control.is_match(&code) {
        return Err("it is a Mako or Jinja template with control lines");
    }
    let field =
        regex!(r"%\(\w+\)[-#0-9.]*[sdifgeur]\b|[^\w\s)\]]\s*%[0-9.]*l*[sdifgeu]|\bvoid\s+\w*%s");
    let has_doubled_body =
        regex!(r"\)\s*\{\{").is_match(&code) && recognize::doubles_all_braces(&code);
    if field.is_match(&code) || regex!(r"(?m)^\s*#\s*define\s+\w+\s+%|%%").is_match(&code) {
        apply(text, Syntax::Percent);
    } else if has_doubled_body {
        apply(text, Syntax::Braces);
    }
    let placeholder = regex!(
        r"\$\{([^{}]|\{[^{}]*\})*\}|\$\w+\$?|@\w+@|<+[A-Z_]{2,}>+|%\d+%|\{\{\s*[A-Za-z_][^{},;]*(\([^{};]*\))?\s*\}\}"
    );
    let code = text.outline();
    text.collapse(placeholder.find_iter(&code).map(|found| (found.range(), NAMED)));
    Ok(())
}

fn percent_fields(outline: &[u8]) -> impl Iterator<Item = (Range<usize>, Content)> {
    let field = regex!(r"%%|%(\([^()]*\))?[-+#0]*(\d+|\*)?(\.(\d+|\*))?[hlz]*[a-zA-Z]|% [di]\b");
    field.find_iter(outline).map(|found| match found.as_bytes() {
        b"%%" => (found.range(), Content::Char('%')),
        spelled => (found.range(), Content::Hole { is_named: spelled[1] == b'(' }),
    })
}

fn brace_fields(outline: &[u8]) -> impl Iterator<Item = (Range<usize>, Content)> {
    let field = regex!(r"\{\{|\}\}|\{([^{}]|\{[^{}]*\})*\}");
    field.find_iter(outline).map(|found| match found.as_bytes() {
        [brace, same] if brace == same => (found.range(), Content::Char(char::from(*brace))),
        spelled => (found.range(), Content::Hole { is_named: !b"}:!".contains(&spelled[1]) }),
    })
}
