//! Where a name stands, in four bytes: a large project has millions of such places.

use cllint_base::limits::FILE_BYTES;

use crate::Usage;

/// Marks a word that holds no place, but the file of those that follow.
const NEW_FILE: u32 = 1 << 31;
const START_SHIFT: u32 = 4;
const _: () = assert!(FILE_BYTES < (NEW_FILE >> START_SHIFT) as usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    /// An index into [`super::Names::files`].
    pub file: u16,
    pub start: u32,
    pub usage: Usage,
    pub form: Form,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Form {
    Spelled,
    /// The call of a macro that builds the name with `##`.
    Pasted,
    /// The call of a macro whose body calls the function.
    Wrapped,
}

pub(super) fn pack(places: &[Place], words: &mut Vec<u32>) {
    let mut file = 0;
    // An editor's buffer may be larger than any file that is read.
    for place in places.iter().filter(|it| it.start as usize <= FILE_BYTES) {
        if std::mem::replace(&mut file, place.file) != place.file {
            words.push(NEW_FILE | u32::from(file));
        }
        words.push(place.start << START_SHIFT | (place.usage as u32) << 2 | place.form as u32);
    }
}

pub(super) fn unpack(words: &[u32]) -> impl Iterator<Item = Place> {
    const USAGES: [Usage; 4] = [Usage::Definition, Usage::Declaration, Usage::Write, Usage::Read];
    const FORMS: [Form; 3] = [Form::Spelled, Form::Pasted, Form::Wrapped];
    let mut file = 0;
    words.iter().filter_map(move |&word| {
        if word & NEW_FILE != 0 {
            file = word as u16;
            return None;
        }
        let (usage, form) = (USAGES[word as usize >> 2 & 3], FORMS[word as usize & 3]);
        Some(Place { file, start: word >> START_SHIFT, usage, form })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn places_come_back_as_they_were() {
        let places = [
            (0, 0, Usage::Definition, Form::Spelled),
            (0, FILE_BYTES as u32, Usage::Read, Form::Wrapped),
            (u16::MAX, 7, Usage::Write, Form::Pasted),
            (0, 9, Usage::Declaration, Form::Spelled),
        ]
        .map(|(file, start, usage, form)| Place { file, start, usage, form });
        let mut words = Vec::new();
        pack(&places, &mut words);
        assert_eq!(Vec::from_iter(unpack(&words)), places);
    }
}
