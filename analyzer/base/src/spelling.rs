//! Finds the name that a misspelt one was meant to be.

/// The end of a message that suggests the candidate closest to `word`. Empty if none is close.
pub fn did_you_mean(word: &str, candidates: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let (word, most_edits) = (word.to_lowercase(), word.len().div_ceil(3));
    let edits = |candidate: &str| {
        let is_near = candidate.len().abs_diff(word.len()) <= most_edits;
        is_near.then(|| strsim::osa_distance(&word, &candidate.to_lowercase()))
    };
    let scored =
        candidates.into_iter().filter_map(|it| Some((edits(it.as_ref())?, it.as_ref().to_owned())));
    let closest = scored.min().filter(|&(edits, _)| edits <= most_edits);
    closest.map(|(_, it)| format!("; did you mean `{it}`?")).unwrap_or_default()
}
