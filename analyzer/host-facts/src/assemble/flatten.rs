//! From a rope's pieces to its characters.

use crate::ir::Span;
use crate::limits::VARIANTS;
use crate::text::{Content, Text};
use crate::values::rope::{Piece, Rope};

/// The texts with no choice that stand for a program's. Two choices may follow one test, so that
/// not every pair of alternatives is a program. Those then leave a hole.
pub fn texts(rope: &Rope) -> Vec<Rope> {
    let is_choice = |it: &Piece| matches!(it, Piece::Choice(_));
    let choices = |rope: &Rope| rope.pieces.iter().filter(|it| is_choice(it)).count();
    let mut rope = rope.clone();
    if choices(&rope) > 1 {
        let settled = |it: &Piece| {
            if is_choice(it) && !it.is_code() { Piece::Hole(it.span()) } else { it.clone() }
        };
        rope = Rope { generation: rope.generation, ..rope.pieces.iter().map(settled).collect() };
    }
    if choices(&rope) > 1 {
        rope = rope.altered(rope.span().unwrap_or_default());
    }
    let mut variants = rope.variants().0;
    // A function that fails to read a file gives no text, and the host stops.
    let has_content =
        |it: &Rope| it.has(&|it| !matches!(it, Piece::Text(it) if !it.text.has_words()));
    if variants.iter().any(has_content) {
        variants.retain(has_content);
    }
    variants.truncate(2 * VARIANTS);
    variants
}

/// A file or a choice is a hole.
pub fn text(pieces: &[Piece]) -> Text {
    let is_stringified = |piece: &Piece| matches!(piece, Piece::Text(it) if it.text.units.iter().any(|it| it.quoting.is_stringified()));
    let has_stringified = pieces.iter().any(is_stringified);
    let mut text = Text::default();
    for (index, piece) in pieces.iter().enumerate() {
        let Piece::Text(literal) = piece else {
            text.append(Text::hole(piece.span()));
            continue;
        };
        // A macro's argument cannot hold a directive, so hosts put `"#ifdef X"` between two of
        // them, and make line ends of the blanks later.
        let starts_with = |text: &Text, it| {
            text.units.first().is_some_and(|first| first.content == Content::Char(it))
        };
        let is_directive = has_stringified
            && starts_with(&literal.text, '#')
            && !literal.text.outline().contains(&b'\n')
            && matches!(pieces.get(index + 1), Some(Piece::Text(next)) if starts_with(&next.text, ' '));
        let line_end = || {
            Text::computed(
                if is_directive { "\n" } else { "" },
                Span { end: literal.span.start, ..literal.span },
            )
        };
        text.append(line_end());
        text.append(literal.text.clone());
        text.append(line_end());
    }
    text
}
