//! The mistakes that are made in a correct kernel. Some turn out to be harmless.

use fastrand::Rng;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mutation {
    Remove,
    Move,
    Guard,
    Shift,
}

/// In a template, a line that is a barrier, and the end of an index that may be shifted.
const BARRIER: &str = "SYNC;";
pub const INDEX: char = '@';

const GUARDS: &[&str] = &[
    "l < W / 2",
    "l != 0",
    "l % 2 == 0",
    "i < n - 1",
    "in[i] > 500",
    "l < W",
    "rounds > 0",
    "get_group_id(0) < get_num_groups(0)",
];

impl Mutation {
    /// A fifth of the kernels stay as they are.
    pub fn choose(random: &mut Rng) -> Option<Self> {
        [Self::Remove, Self::Move, Self::Guard, Self::Shift].get(random.usize(..5)).copied()
    }

    pub fn apply(self, template: &str, random: &mut Rng) -> String {
        let mut lines: Vec<_> = template.lines().map(|line| line.trim().to_owned()).collect();
        let barriers: Vec<_> = (0..lines.len()).filter(|&at| lines[at] == BARRIER).collect();
        let at = barriers[random.usize(..barriers.len())];
        match self {
            Self::Remove => _ = lines.remove(at),
            Self::Guard => {
                lines[at] = format!("if ({}) {BARRIER}", GUARDS[random.usize(..GUARDS.len())])
            }
            Self::Move => {
                let to = if random.bool() { at - 1 } else { at + 1 };
                // A barrier cannot leave its function.
                if lines
                    .get(to)
                    .is_some_and(|line| !line.starts_with("void") && !line.starts_with("} //"))
                {
                    lines.swap(at, to);
                }
            }
            Self::Shift => {
                let indices: Vec<_> = template.match_indices(INDEX).map(|(at, _)| at).collect();
                let at = indices[random.usize(..indices.len())];
                let shift = [" + 1", " - 1", " + 2"][random.usize(..3)];
                return format!("{}{shift}{}", &template[..at], &template[at..]);
            }
        }
        lines.join("\n")
    }
}
