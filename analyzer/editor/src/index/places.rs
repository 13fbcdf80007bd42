//! Where a name stands, in about two bytes: a large project has millions of such places.
//!
//! Each is a LEB128 number: the distance from the last place, then the usage and the form.

use crate::Usage;

/// In place of a form, marks a number that holds the file of the places that follow.
const NEW_FILE: u64 = 3;
const DISTANCE_SHIFT: u32 = 4;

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

pub(super) fn pack(places: &[Place], bytes: &mut Vec<u8>) {
    let (mut file, mut start) = (0, 0);
    let mut write = |number: u32, kind: u64| {
        // A vector takes any write.
        let _ = leb128::write::unsigned(bytes, u64::from(number) << DISTANCE_SHIFT | kind);
    };
    for place in places {
        if std::mem::replace(&mut file, place.file) != place.file {
            write(file.into(), NEW_FILE);
        }
        let distance = place.start.wrapping_sub(std::mem::replace(&mut start, place.start));
        write(distance, (place.usage as u64) << 2 | place.form as u64);
    }
}

pub(super) fn unpack(mut bytes: &[u8]) -> impl Iterator<Item = Place> {
    const USAGES: [Usage; 4] = [Usage::Definition, Usage::Declaration, Usage::Write, Usage::Read];
    const FORMS: [Form; 3] = [Form::Spelled, Form::Pasted, Form::Wrapped];
    let (mut file, mut start) = (0, 0u32);
    let words = std::iter::from_fn(move || leb128::read::unsigned(&mut bytes).ok());
    words.filter_map(move |word| {
        let number = (word >> DISTANCE_SHIFT) as u32;
        if word & 3 == NEW_FILE {
            file = number as u16;
            return None;
        }
        start = start.wrapping_add(number);
        let (usage, form) = (USAGES[word as usize >> 2 & 3], FORMS[word as usize & 3]);
        Some(Place { file, start, usage, form })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn places_come_back_as_they_were() {
        let places = [
            (0, 0, Usage::Definition, Form::Spelled),
            (0, u32::MAX, Usage::Read, Form::Wrapped),
            (u16::MAX, 7, Usage::Write, Form::Pasted),
            (0, 9, Usage::Declaration, Form::Spelled),
        ]
        .map(|(file, start, usage, form)| Place { file, start, usage, form });
        let mut bytes = Vec::new();
        pack(&places, &mut bytes);
        assert_eq!(Vec::from_iter(unpack(&bytes)), places);
    }
}
