//! Writes out an algorithm in one of the many ways in which people do.

use std::fmt::Write;

use fastrand::Rng;

use crate::algorithms::{AFFINE, ALGORITHMS, Algorithm, DATA_DRIVEN};
use crate::mutation::{INDEX, Mutation};

pub const BUFFER_ELEMENTS: u32 = 1024;
pub const ROUNDS: u32 = 3;

/// `run(in, out, n, rounds, local arrays...)`
pub struct Kernel {
    pub source: String,
    pub family: &'static str,
    pub is_meant_to_work: bool,
    pub element: &'static str,
    pub group: [u32; 2],
    /// The value of `n`: the global size in the first dimension.
    pub count: u32,
    /// Each `local` argument, with its number of elements.
    pub local_arguments: Vec<(&'static str, u32)>,
}

impl Kernel {
    pub fn generate(seed: u64) -> Self {
        let random = &mut Rng::with_seed(seed);
        let algorithm = match seed % 4 {
            0 => &AFFINE,
            1 => &DATA_DRIVEN,
            _ => &ALGORITHMS[random.usize(..ALGORITHMS.len())],
        };
        let mutation = Mutation::choose(random);
        let side = if algorithm.is_2d { 4 << random.u32(..2) } else { 16 << random.u32(..3) };
        let mut kernel = Self {
            source: String::new(),
            family: algorithm.name,
            is_meant_to_work: mutation.is_none() && !algorithm.text.is_empty(),
            element: if algorithm.needs_integers || random.bool() { "int" } else { "float" },
            group: [side, if algorithm.is_2d { side } else { 1 }],
            count: 2 * side,
            local_arguments: Vec::new(),
        };
        let text = match mutation {
            _ if algorithm.text.is_empty() => {
                crate::random::body(random, algorithm.name == DATA_DRIVEN.name)
            }
            Some(mutation) => mutation.apply(algorithm.text, random),
            None => algorithm.text.to_owned(),
        };
        let text = kernel.assemble(algorithm, &text, random);
        kernel.source = choose_alternatives(&text, random).replace(INDEX, "");
        kernel
    }

    fn assemble(&mut self, algorithm: &Algorithm, text: &str, random: &mut Rng) -> String {
        let [side, height] = self.group;
        let index = ["int", "uint", "size_t"][random.usize(..3)];
        let width = if random.bool() { "N" } else { "((I)get_local_size(0))" };
        let mut source = format!(
            "#define N {side}\n#define W {width}\ntypedef {} T;\ntypedef {index} I;\n",
            self.element
        );
        let barrier = format!("barrier({})", algorithm.fence);
        if random.u8(..4) == 0 {
            writeln!(source, "void meet(void) {{ {barrier}; }}\n#define SYNC meet()").unwrap();
        } else {
            writeln!(source, "#define SYNC {barrier}").unwrap();
        }
        let (helper, body) =
            text.split_once("} // helper").map_or((None, text), |(a, b)| (Some(a), b));
        if let Some(helper) = helper {
            writeln!(
                source,
                "{}\n}}",
                helper.replace("CONTEXT", "global const T *in, int n, int rounds, I l, I i")
            )
            .unwrap();
        }
        let (parameters, declarations) = self.local_arrays(algorithm, random);
        writeln!(source, "{}", self.launch_comment()).unwrap();
        if random.bool() {
            writeln!(source, "__attribute__((reqd_work_group_size({side}, {height}, 1)))").unwrap();
        }
        let second_ids =
            if algorithm.is_2d { "I m = get_local_id(1), j = get_global_id(1);\n" } else { "" };
        writeln!(
            source,
            "kernel void run(global const T *in, global T *out, int n, int rounds{parameters}) {{\n\
             {declarations}I l = get_local_id(0);\n\
             I i = «get_global_id(0)|get_group_id(0) * W + l»;\n{second_ids}{}\n}}",
            body.replace("CONTEXT", "in, n, rounds, l, i"),
        )
        .unwrap();
        source
    }

    /// Two groups in each dimension.
    pub fn range(&self) -> [u32; 2] {
        self.group.map(|side| if side > 1 { 2 * side } else { 1 })
    }

    fn launch_comment(&self) -> String {
        let buffers = [("in", BUFFER_ELEMENTS), ("out", BUFFER_ELEMENTS)]
            .into_iter()
            .chain(self.local_arguments.clone());
        let buffers =
            Vec::from_iter(buffers.map(|(name, elements)| format!("{name} = {}", 4 * elements)));
        format!(
            "// cllint: launch global = {:?}, local = {:?}, arguments = {{ n = {}, rounds = {ROUNDS} }}, buffers = {{ {} }}",
            self.range(),
            self.group,
            self.count,
            buffers.join(", ")
        )
    }

    /// Each array is a parameter or a variable of the kernel.
    fn local_arrays(&mut self, algorithm: &Algorithm, random: &mut Rng) -> (String, String) {
        let (mut parameters, mut declarations) = (String::new(), String::new());
        for &(name, extents) in algorithm.arrays {
            match extents(self.group[0])[..] {
                [elements] if random.u8(..3) == 0 => {
                    write!(parameters, ", local T *{name}").unwrap();
                    self.local_arguments.push((name, elements));
                }
                ref extents => {
                    let extents: String = extents.iter().map(|it| format!("[{it}]")).collect();
                    writeln!(declarations, "local T {name}{extents};").unwrap();
                }
            }
        }
        (parameters, declarations)
    }
}

/// Replaces each `«a|b»` with one of its alternatives.
fn choose_alternatives(text: &str, random: &mut Rng) -> String {
    let pieces = text.split(['«', '»']).enumerate().map(|(index, piece)| match index % 2 {
        0 => piece,
        _ => random.choice(piece.split('|').collect::<Vec<_>>()).unwrap(),
    });
    pieces.collect()
}
