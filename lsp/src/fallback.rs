//! The plainer form of each answer, for a client that does not say that it takes the richer one.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use tower_lsp_server::ls_types::*;

use crate::capabilities::Abilities;
use crate::extensions::APPLY_COMMAND;
use crate::limits::shortened;

pub(crate) fn markup(markdown: String, shows_markdown: bool) -> MarkupContent {
    if shows_markdown {
        MarkupContent { kind: MarkupKind::Markdown, value: markdown }
    } else {
        MarkupContent { kind: MarkupKind::PlainText, value: plain_text(&markdown) }
    }
}

fn plain_text(markdown: &str) -> String {
    let (mut text, mut target) = (String::new(), None);
    for event in Parser::new(markdown) {
        match event {
            Event::Text(part) | Event::Code(part) => text += &part,
            Event::Start(Tag::Item) => text += "- ",
            Event::Start(Tag::Link { dest_url, .. }) => target = Some(dest_url),
            Event::End(TagEnd::Link) => text.extend(target.take().map(|url| format!(": {url}"))),
            Event::End(TagEnd::Paragraph | TagEnd::Heading(_)) => text += "\n\n",
            Event::End(TagEnd::CodeBlock | TagEnd::Item | TagEnd::List(_))
            | Event::SoftBreak
            | Event::HardBreak => text += "\n",
            _ => {}
        }
    }
    text.trim_end().to_owned()
}

/// Moves the notes, the help and the other places into the message.
pub(crate) fn fold_related(diagnostic: &mut Diagnostic, own: &Uri) {
    for related in diagnostic.related_information.take().into_iter().flatten() {
        let Location { uri, range } = related.location;
        diagnostic.message += "\n";
        if uri != *own || range != diagnostic.range {
            let path = uri.path().decode().to_string_lossy();
            let name = path.rsplit('/').next().unwrap_or_default();
            diagnostic.message += &format!("{name}:{}: ", range.start.line + 1);
        }
        diagnostic.message += &related.message;
    }
    diagnostic.message = shortened(&diagnostic.message);
}

/// Without literals, an action is a command for which the server sends the edit.
pub(crate) fn actions(all: CodeActionResponse, abilities: Abilities) -> CodeActionResponse {
    if abilities.takes_action_literals {
        return all;
    }
    let command = |action| match action {
        CodeActionOrCommand::CodeAction(action) if abilities.applies_edits => {
            let edit = serde_json::to_value(action.edit?).ok()?;
            Some(Command::new(action.title, APPLY_COMMAND.to_owned(), Some(vec![edit])).into())
        }
        _ => None,
    };
    all.into_iter().filter_map(command).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_text_keeps_code_words_and_links() {
        let markdown = "```opencl\nint *a_b\n```\n\nA \\*p\\_q `x`.\n\n- one\n- two\n\n[Spec](a:b)";
        assert_eq!(plain_text(markdown), "int *a_b\n\nA *p_q x.\n\n- one\n- two\n\nSpec: a:b");
    }
}
