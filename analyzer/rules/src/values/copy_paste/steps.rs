//! How one name or number follows from another in a series: `x`, `y`, `z`, or `sum0`, `sum1`.

const ALPHABETS: [&str; 7] = ["xyzw", "XYZW", "rgba", "RGBA", "abcd", "ABCD", "0123456789"];
const WORDS: [[&str; 3]; 3] =
    [["width", "height", "depth"], ["Width", "Height", "Depth"], ["WIDTH", "HEIGHT", "DEPTH"]];

/// The series that a spelling starts.
#[derive(Clone, Copy)]
pub(super) enum Series<'a> {
    Numbers(u32),
    /// The character at `at` runs through `letters`.
    Letters {
        spelling: &'a str,
        at: usize,
        letters: &'static str,
        start: usize,
    },
    Words {
        spelling: &'a str,
        words: &'static [&'static str; 3],
        start: usize,
    },
}

impl<'a> Series<'a> {
    /// The series in which `later` is `distance` places after `first`.
    pub fn through(first: &'a str, later: &str, distance: usize) -> Option<Self> {
        let fits = |series: &Self| series.has_at(distance, later);
        if first.starts_with(|it: char| it.is_ascii_digit()) {
            return first.parse().ok().map(Self::Numbers).filter(fits);
        }
        let at = first.bytes().zip(later.bytes()).position(|(a, b)| a != b)?;
        let letter = first.as_bytes()[at];
        let mut letters = ALPHABETS.iter().filter_map(|&letters| {
            let start = letters.bytes().position(|it| it == letter)?;
            Some(Self::Letters { spelling: first, at, letters, start })
        });
        letters.find(fits).or_else(|| {
            let rest = first.as_bytes().get(at..).filter(|it| it.len() >= "width".len())?;
            let start_in =
                |words: &[&str]| words.iter().position(|it| rest.starts_with(it.as_bytes()));
            let words = WORDS.iter().find_map(|words| {
                Some(Self::Words { spelling: first, words, start: start_in(words)? })
            });
            words.filter(fits)
        })
    }

    pub fn has_at(self, distance: usize, text: &str) -> bool {
        match self {
            Self::Numbers(first) => text.parse() == Ok(first as usize + distance),
            Self::Letters { spelling, at, letters, start } => {
                let (own, text) = (spelling.as_bytes(), text.as_bytes());
                own.len() == text.len()
                    && letters.as_bytes().get(start + distance) == Some(&text[at])
                    && own[..at] == text[..at]
                    && own[at + 1..] == text[at + 1..]
            }
            Self::Words { .. } => self.nth(distance).is_some_and(|it| it == text),
        }
    }

    pub fn nth(self, distance: usize) -> Option<String> {
        Some(match self {
            Self::Numbers(first) => (first as usize + distance).to_string(),
            Self::Letters { spelling, at, letters, start } => {
                let letter = letters.get(start + distance..=start + distance)?;
                format!("{}{letter}{}", &spelling[..at], &spelling[at + 1..])
            }
            Self::Words { spelling, words, start } => {
                spelling.replacen(words[start], words.get(start + distance)?, 1)
            }
        })
    }

    /// Where in its alphabet it starts.
    pub fn start(self) -> usize {
        match self {
            Self::Numbers(first) => first as usize,
            Self::Letters { start, .. } | Self::Words { start, .. } => start,
        }
    }

    pub fn has_digits(self) -> bool {
        matches!(self, Self::Numbers(_) | Self::Letters { letters: "0123456789", .. })
    }
}
