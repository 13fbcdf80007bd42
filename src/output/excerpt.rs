//! The lines of a file that a finding shows, made fit for a terminal.
//!
//! codespan prints source as it is and in full. It is given this in place of the file: the same
//! line and column numbers, but long lines cut to their marks and control characters spelled out.

use std::collections::BTreeMap;
use std::ops::Range;

use cllint_analyzer::{Location, SourceFile};

use crate::terminal::printable;

/// A line of up to this many bytes is shown whole.
const LONGEST_LINE: usize = 200;
/// What stays of a longer one, on either side of a mark's ends.
const MARGIN: usize = 40;
const ELLIPSIS: &str = "...";

pub struct Excerpt {
    pub text: String,
    /// Where each shown line is in `text`, by its 0-based number in the file.
    pub lines: BTreeMap<usize, Range<usize>>,
    /// Where each of the given marks is in `text`.
    pub marks: Vec<Range<usize>>,
}

impl Excerpt {
    /// Shows the line on which each mark starts, and a single line between two such.
    pub fn new(file: &SourceFile, marks: &[Range<u32>]) -> Self {
        let line_of = |mark: &Range<u32>| file.line(mark.start) as usize - 1;
        let mut wanted = BTreeMap::<_, Vec<_>>::new();
        for (index, mark) in marks.iter().enumerate() {
            wanted.entry(line_of(mark)).or_default().push(index);
            if marks.iter().any(|other| line_of(other) == line_of(mark) + 2) {
                wanted.entry(line_of(mark) + 1).or_default();
            }
        }
        let mut excerpt =
            Self { text: String::new(), lines: BTreeMap::new(), marks: vec![0..0; marks.len()] };
        for (number, indices) in wanted {
            let line = line_range(file, number);
            let inside = |offset: u32| (offset as usize).clamp(line.start, line.end) - line.start;
            let ends =
                indices.iter().flat_map(|&it| [inside(marks[it].start), inside(marks[it].end)]);
            let start = excerpt.text.len();
            let placed = excerpt.push_line(&file.text()[line.clone()], ends.collect());
            excerpt.lines.insert(number, start..excerpt.text.len());
            for index in indices {
                excerpt.marks[index] =
                    placed[&inside(marks[index].start)]..placed[&inside(marks[index].end)];
            }
        }
        excerpt
    }

    /// Returns where each of the `stops`, which are offsets in `line`, has come to be.
    fn push_line(&mut self, line: &str, mut stops: Vec<usize>) -> BTreeMap<usize, usize> {
        stops.sort_unstable();
        let mut placed = BTreeMap::new();
        let mut from = 0;
        for (index, &stop) in stops.iter().chain([&line.len()]).enumerate() {
            let piece = line.get(from..stop).unwrap_or_default();
            let (head, tail) = (index > 0 || stops.is_empty(), index < stops.len());
            if line.len() > LONGEST_LINE && piece.len() > 2 * MARGIN + ELLIPSIS.len() {
                self.text += &printable(if head { first_bytes(piece, MARGIN) } else { "" });
                self.text += ELLIPSIS;
                self.text += &printable(if tail { last_bytes(piece, MARGIN) } else { "" });
            } else {
                self.text += &printable(piece);
            }
            placed.insert(stop, self.text.len());
            from = stop;
        }
        self.text.push('\n');
        placed
    }
}

/// The line on which `location` starts or, if that is long, the part around the start.
pub fn surroundings(location: &Location) -> &str {
    let file = &location.file;
    let range = line_range(file, file.line(location.range.start) as usize - 1);
    let line = &file.text()[range.clone()];
    if line.len() <= LONGEST_LINE {
        return line;
    }
    let at = (location.range.start as usize).min(range.end) - range.start;
    let (before, after) = line.split_at_checked(at).unwrap_or(("", line));
    let start = before.len() - last_bytes(before, MARGIN).len();
    &line[start..before.len() + first_bytes(after, 2 * MARGIN).len()]
}

/// Without its line end. `number` is 0-based.
fn line_range(file: &SourceFile, number: usize) -> Range<usize> {
    let starts = file.line_starts();
    let start = starts[number] as usize;
    let end = starts.get(number + 1).map_or(file.text().len(), |&next| next as usize);
    start..start + file.text()[start..end].trim_end_matches(['\r', '\n']).len()
}

fn first_bytes(text: &str, most: usize) -> &str {
    (0..=most.min(text.len())).rev().find_map(|end| text.get(..end)).unwrap_or_default()
}

fn last_bytes(text: &str, most: usize) -> &str {
    (text.len().saturating_sub(most)..text.len())
        .find_map(|start| text.get(start..))
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_line_is_cut_to_its_marks() {
        let text = format!("a\r\n{0}x\u{1b}y{0}\r\n", "é".repeat(500));
        let excerpt = Excerpt::new(&SourceFile::new("f", text), &[1003..1006, 0..9]);
        let margin = "é".repeat(MARGIN / 2);
        assert_eq!(excerpt.text, format!("a\n...{margin}x\\u{{1b}}y{margin}...\n"));
        assert_eq!(&excerpt.text[excerpt.marks[0].clone()], "x\\u{1b}y");
        assert_eq!(excerpt.marks[1], 0..1);
    }
}
