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
        let numbers = first.parse().ok().map(Self::Numbers);
        let at = first
            .bytes()
            .zip(later.bytes())
            .position(|(a, b)| a != b)
            .filter(|_| first.is_ascii() && first.len() == later.len());
        let letters = ALPHABETS.iter().filter_map(|&letters| {
            let start = letters.find(char::from(first.as_bytes()[at?]))?;
            Some(Self::Letters { spelling: first, at: at?, letters, start })
        });
        let words = WORDS.iter().filter_map(|words| {
            Some(Self::Words {
                spelling: first,
                words,
                start: words.iter().position(|it| first.contains(it))?,
            })
        });
        numbers
            .into_iter()
            .chain(letters)
            .chain(words)
            .find(|it| it.nth(distance).is_some_and(|it| it == later))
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
