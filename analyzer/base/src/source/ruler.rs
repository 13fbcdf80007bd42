//! Measures parts of a text, in a time that does not grow with their length.

use std::ops::Range;
use std::sync::OnceLock;

/// The bytes from one mark to the next. A mark within a character moves to its end.
const STRIDE: usize = 256;

/// Serves one text.
#[derive(Debug)]
pub(super) struct Ruler {
    count: fn(&str) -> usize,
    /// The length of the text up to each mark. Only a long part needs them.
    lengths: OnceLock<Vec<usize>>,
}

impl Ruler {
    pub fn new(count: fn(&str) -> usize) -> Self {
        Self { count, lengths: OnceLock::new() }
    }

    /// Zero if `part` leaves the text or cuts a character.
    pub fn length(&self, text: &str, part: Range<usize>) -> usize {
        let within = text.get(part.clone()).unwrap_or_default();
        match within.len() {
            ..=STRIDE => (self.count)(within),
            _ => self.length_before(text, part.end) - self.length_before(text, part.start),
        }
    }

    fn length_before(&self, text: &str, offset: usize) -> usize {
        let mark = |index| {
            (index * STRIDE..text.len()).find(|&at| text.is_char_boundary(at)).unwrap_or(text.len())
        };
        let lengths = self.lengths.get_or_init(|| {
            let mut lengths = vec![0];
            for index in 0..text.len() / STRIDE {
                lengths.push(lengths[index] + (self.count)(&text[mark(index)..mark(index + 1)]));
            }
            lengths
        });
        let last = offset / STRIDE;
        lengths[last] + (self.count)(&text[mark(last)..offset])
    }
}
