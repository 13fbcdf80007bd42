//! What a name's spelling suggests: which other name was meant, and whether it is a macro's.

/// The candidate with the fewest edits from `word`, if it takes no more than `most_edits` allows for
/// it. Letter case alone is no edit. Of equals, the first wins.
pub fn nearest<T: AsRef<str>>(
    word: &str,
    candidates: impl IntoIterator<Item = T>,
    most_edits: impl Fn(&str) -> usize,
) -> Option<T> {
    // The distance is slow to work out, so quick tests come first and the work is bounded.
    const MOST_CANDIDATES: usize = 20_000;
    const MOST_COMPARED: usize = 1_000;
    const LONGEST: usize = 100;
    if word.len() > LONGEST {
        return None;
    }
    let own_letters = letters(word);
    let may_be_near = |candidate: &T| {
        let (other, most) = (candidate.as_ref(), most_edits(candidate.as_ref()));
        other.len().abs_diff(word.len()) <= most
            && (letters(other) ^ own_letters).count_ones() as usize <= 2 * most
    };
    let scored = |candidate: T| {
        let other = candidate.as_ref();
        let edits =
            if other.eq_ignore_ascii_case(word) { 0 } else { strsim::osa_distance(word, other) };
        (edits <= most_edits(other)).then_some((edits, candidate))
    };
    let close =
        candidates.into_iter().take(MOST_CANDIDATES).filter(may_be_near).take(MOST_COMPARED);
    close.filter_map(scored).min_by_key(|(edits, _)| *edits).map(|(_, candidate)| candidate)
}

/// A set of bits for the characters in `text`.
fn letters(text: &str) -> u64 {
    text.bytes().fold(0, |set, byte| set | 1 << (byte.to_ascii_lowercase() % 64))
}

/// Whether one character is added, dropped, changed, or swapped with the next.
pub fn is_one_edit_apart(a: &str, b: &str) -> bool {
    a.len().abs_diff(b.len()) <= 1 && strsim::osa_distance(a, b) == 1
}

/// The end of a message that suggests the candidate closest to `word`. Empty if none is close.
pub fn did_you_mean(word: &str, candidates: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let meant = nearest(&word.to_lowercase(), candidates, |_| word.len().div_ceil(3));
    meant.map(|it| format!("; did you mean `{}`?", it.as_ref())).unwrap_or_default()
}

/// Whether it is written in capitals, as `TILE` and `T` are. `CLK_` marks the language's constants.
pub fn looks_like_macro(name: &str) -> bool {
    name.contains(char::is_uppercase)
        && !name.contains(char::is_lowercase)
        && !name.starts_with("CLK_")
}

/// `*` stands for any run of characters.
pub fn matches_pattern(pattern: &str, name: &str) -> bool {
    let Some((head, last)) = pattern.rsplit_once('*') else { return pattern == name };
    let mut parts = head.split('*');
    let rest = name.strip_suffix(last).and_then(|rest| rest.strip_prefix(parts.next()?));
    rest.and_then(|rest| parts.try_fold(rest, |rest, part| Some(rest.split_once(part)?.1)))
        .is_some()
}

/// Adds a suggestion to serde's "unknown field `a`, expected one of `b`, `c`".
pub fn reword_unknown_key(message: &str) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    let hint = match quoted.next() {
        Some(word) if message.starts_with("unknown") => did_you_mean(word, quoted),
        _ => String::new(),
    };
    let message = message.replacen("field", "key", 1);
    match message.split_once(", expected") {
        Some((fault, _)) if !hint.is_empty() => format!("{fault}{hint}"),
        _ => message,
    }
}
