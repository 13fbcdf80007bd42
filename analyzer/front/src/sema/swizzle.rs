//! The selectors of vector components (OpenCL C 6.3.7).

use smallvec::SmallVec;

#[derive(Debug, PartialEq, Eq)]
pub enum SwizzleError {
    /// A letter that is no component, or belongs to another set than the first.
    Letter(char),
    OutOfRange(char),
    Length(usize),
}

/// The lanes that `selector` picks from a vector, in order.
pub fn select(selector: &str, lanes: u8) -> Result<SmallVec<[u8; 16]>, SwizzleError> {
    // A 3-vector is halved as if it had four lanes.
    let half = lanes.div_ceil(2);
    match selector {
        "lo" => return Ok((0..half).collect()),
        "hi" => return Ok((half..2 * half).collect()),
        "even" => return Ok((0..half).map(|lane| 2 * lane).collect()),
        "odd" => return Ok((0..half).map(|lane| 2 * lane + 1).collect()),
        _ => {}
    }
    let digits = selector.strip_prefix(['s', 'S']).filter(|digits| !digits.is_empty());
    let letters = if selector.starts_with(['r', 'g', 'b', 'a']) { "rgba" } else { "xyzw" };
    let lane_of = |letter: char| {
        let lane = match digits {
            Some(_) => letter.to_digit(16).map(|digit| digit as u8),
            None => letters.find(letter).map(|index| index as u8),
        };
        match lane.ok_or(SwizzleError::Letter(letter))? {
            lane if lane < lanes => Ok(lane),
            _ => Err(SwizzleError::OutOfRange(letter)),
        }
    };
    let selected: SmallVec<_> =
        digits.unwrap_or(selector).chars().map(lane_of).collect::<Result<_, _>>()?;
    match selected.len() {
        1..=4 | 8 | 16 => Ok(selected),
        length => Err(SwizzleError::Length(length)),
    }
}
