//! Suppression comments that hide nothing.

use cllint_base::diagnostic::Safety;
use cllint_base::finding::{Edit, Finding, Fix, Location};
use cllint_base::rules::UNUSED_SUPPRESSION;

pub(crate) struct Unused {
    pub comment: Location,
    /// The rule names in it that hid nothing.
    pub names: Vec<Location>,
    /// Whether those are all of its names.
    pub is_all: bool,
}

/// A suppression holds a name that no rule has. `fault` says so.
pub(crate) fn unknown_rule(name: &Location, fault: &str) -> Finding {
    Finding::new(&UNUSED_SUPPRESSION, name.clone(), format!("suppression of {fault}"))
}

pub(crate) fn report(unused: &Unused) -> Finding {
    let Some(first) = unused.names.first() else {
        let message = "this suppression names no rule, so it hides nothing";
        let mut finding = Finding::new(&UNUSED_SUPPRESSION, unused.comment.clone(), message);
        finding.help = Some("list the rules in brackets: `cllint: ignore[rule, rule]`".to_owned());
        return finding;
    };
    let names =
        Vec::from_iter(unused.names.iter().map(|name| format!("`{}`", name.text()))).join(", ");
    let mut finding = Finding::new(
        &UNUSED_SUPPRESSION,
        first.clone(),
        format!("the suppression of {names} hides nothing"),
    );
    // In a string of host code, the line goes on with the end of the literal.
    if unused.is_all && !unused.comment.text().contains(['"', '\\']) {
        let edits = vec![Edit { location: with_blanks(&unused.comment), text: String::new() }];
        finding.fix =
            Some(Fix { title: "remove the comment".into(), safety: Safety::Unsafe, edits });
    } else {
        finding.help = Some(format!("remove {names} from the comment"));
    }
    finding
}

/// The comment and the blanks in front of it, or its whole line if it stands alone.
fn with_blanks(comment: &Location) -> Location {
    let (text, range) = (comment.file.text(), &comment.range);
    let before = text[..range.start as usize].trim_end_matches([' ', '\t']);
    let after = &text[range.end as usize..];
    let line_end = ["\r\n", "\n"].into_iter().find(|end| after.starts_with(end));
    let range = match (before.is_empty() || before.ends_with('\n'), line_end) {
        (true, Some(end)) => before.len() as u32..range.end + end.len() as u32,
        (false, Some(_)) => before.len() as u32..range.end,
        (_, None) => range.clone(),
    };
    Location { file: comment.file.clone(), range }
}
