//! Kernels of random statements, with affine indices and with indices and tests that come from data.
//!
//! The names are those of `algorithms`. `s` has `2 * N` elements, which all have a value.

use fastrand::Rng;

/// Each work-item of a group has an element of its own.
const OWN: &[&str] = &[
    "l",
    "l",
    "l",
    "l + W",
    "2 * l",
    "2 * l + 1",
    "W - 1 - l",
    "l ^ 1",
    "(l + #) % W",
    "l + #",
    "(3 * l + #) & (W - 1)",
    "l + rounds",
    "l / 4 + (l % 4) * (W / 4)",
];
/// Several may meet there, or it is outside the array.
const SHARED: &[&str] =
    &["#", "l / 2", "l % 8", "l & ~1", "min(l, (I)(W - 2))", "3 * l", "l - 1", "W - l"];
const FROM_DATA: &[&str] =
    &["in[i] % W", "in[i] & 7", "(in[i] + l) & (W - 1)", "in[get_group_id(0)] % W"];
const OWN_GLOBAL: &[&str] =
    &["i", "i", "i", "i", "n + i", "2 * n + 2 * i", "4 * n + (i ^ 1)", "n - 1 - i"];
const SHARED_GLOBAL: &[&str] =
    &["i + #", "l", "i / 2", "get_group_id(0)", "i % 8", "1000 + i", "(i + W) % n"];
const GUARDS: &[&str] = &[
    "l < W / 2",
    "l == 0",
    "l == W - 1",
    "l > #",
    "l % 2 == 0",
    "i < n - #",
    "rounds > 1",
    "rounds > 5",
    "get_group_id(0) == 1",
    "l >= W / 2",
];
const DATA_GUARDS: &[&str] = &["in[i] > 500", "in[i] & 1", "x % 3 == 0"];
const LOOPS: &[&str] = &[
    "for (I k = 0; k < rounds; k++)",
    "for (I k = 0; k < 12; k++)",
    "for (I k = 1; k < W; k *= 2)",
    "for (I k = W / 2; k > 0; k >>= 1)",
];
const IN_LOOPS: &[&str] = &["l + k", "l ^ k", "k", "(l + k) % W", "(k & 1) * W + l"];
const LOOP_GUARDS: &[&str] = &["l < k", "k != 2", "l >= k", "k == 1"];

struct Writer<'a> {
    random: &'a mut Rng,
    uses_data: bool,
    is_in_loop: bool,
    lines: Vec<String>,
}

pub fn body(random: &mut Rng, uses_data: bool) -> String {
    let start = ["T x = in[i];", "s[l] = x;", "s[l + W] = l;", "SYNC;"].map(str::to_owned);
    let mut writer = Writer { random, uses_data, is_in_loop: false, lines: start.into() };
    for _ in 0..writer.random.u8(1..4) {
        if writer.random.u8(..4) == 0 {
            writer.repeat();
        } else {
            writer.step();
        }
    }
    writer.lines.push("out[7 * n + i] = x;".to_owned());
    writer.lines.join("\n")
}

impl Writer<'_> {
    fn pick(&mut self, choices: &[&str]) -> String {
        choices[self.random.usize(..choices.len())].replace('#', &self.random.u8(1..12).to_string())
    }

    fn chance(&mut self, percent: u8) -> bool {
        self.random.u8(..100) < percent
    }

    fn repeat(&mut self) {
        let head = self.pick(LOOPS);
        self.lines.push(head + " {");
        self.is_in_loop = true;
        self.step();
        self.step();
        self.is_in_loop = false;
        self.lines.push("}".to_owned());
    }

    /// A statement, and mostly a barrier.
    fn step(&mut self) {
        let (guard, statement) = (self.guard(30), self.statement());
        self.lines.push(guard + &statement);
        if self.chance(85) {
            let guard = self.guard(6);
            self.lines.push(guard + "SYNC;");
        }
    }

    fn guard(&mut self, percent: u8) -> String {
        let choices = match () {
            () if !self.chance(percent) => return String::new(),
            () if self.uses_data && self.chance(50) => DATA_GUARDS,
            () if self.is_in_loop && self.chance(50) => LOOP_GUARDS,
            () => GUARDS,
        };
        format!("if ({}) ", self.pick(choices))
    }

    fn local_index(&mut self, percent_shared: u8) -> String {
        let choices = match () {
            () if self.uses_data && self.chance(percent_shared) => FROM_DATA,
            () if self.is_in_loop && self.chance(30) => IN_LOOPS,
            () if self.chance(percent_shared) => SHARED,
            () => OWN,
        };
        self.pick(choices)
    }

    fn global_index(&mut self) -> String {
        let choices = if self.chance(15) { SHARED_GLOBAL } else { OWN_GLOBAL };
        self.pick(choices)
    }

    fn statement(&mut self) -> String {
        match self.random.u8(..20) {
            0..5 => format!("x += s[{}];", self.local_index(40)),
            5..9 => format!("s[{}] = x + l;", self.local_index(8)),
            9..11 => format!("s[{}] += x + 1;", self.local_index(20)),
            11 => format!("s[{}] = s[{}] + l;", self.local_index(8), self.local_index(20)),
            12 => format!("s[{}] = rounds;", self.local_index(60)),
            13..15 => format!("atomic_add(&s[{}], 1);", self.local_index(60)),
            15..17 => format!("out[{}] = x + i;", self.global_index()),
            17 => format!("x += out[{}];", self.global_index()),
            18 => format!("out[{}] += x + 1;", self.global_index()),
            _ => format!("x += vload2(0, s + ({})).y;", self.local_index(0)),
        }
    }
}
