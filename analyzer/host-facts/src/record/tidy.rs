//! Merges records, and gives one its bounds and its stable order.

use std::collections::BTreeSet;
use std::hash::BuildHasher;

use cllint_base::limits::FILE_BYTES;
use rustc_hash::FxBuildHasher;

use super::format::{Kernel, Part, Program, Record};
use super::sample::{self, MOST_PROGRAMS, MOST_REFUSALS, MOST_REFUSED_NAMES};
use super::tokens;

impl Record {
    /// Adds a later run of the same project. Call [`Self::tidy`] next.
    pub fn append(&mut self, later: Self) {
        self.programs.extend(later.programs);
        self.devices.extend(later.devices);
        self.texts.extend(later.texts);
    }

    /// Gives the number of programs that were left out to stay within the limits.
    pub fn tidy(&mut self) -> usize {
        // The sort is stable, so of equal builds the later one comes later.
        self.programs.sort_by(|a, b| a.build().cmp(&b.build()));
        self.programs.dedup_by(|later, earlier| {
            let is_same = later.build() == earlier.build();
            if is_same {
                earlier.absorb(std::mem::take(later));
            }
            is_same
        });
        self.programs.iter_mut().for_each(Program::tidy);
        let count = self.programs.len();
        // Several runs may have used more kernels than one did.
        self.programs.retain(|program| program.expect_to_fit().is_ok());
        let mut most = MOST_PROGRAMS;
        loop {
            self.keep_some(most);
            if self.to_json().len() <= FILE_BYTES {
                return count - self.programs.len();
            }
            most = self.programs.len() * 3 / 4;
        }
    }

    fn keep_some(&mut self, most: usize) {
        let shape = |part: &Part| match part {
            Part::Text(id) => tokens::shape(self.texts[id].iter().map(String::as_str)),
            Part::String { file, kernel, namesakes, .. } => {
                FxBuildHasher.hash_one((file, kernel, namesakes))
            }
            _ => FxBuildHasher.hash_one(part.file()),
        };
        let families = Vec::from_iter(self.programs.iter().map(|program| {
            let names = Vec::from_iter(program.kernels.iter().map(|kernel| kernel.name.clone()));
            let parts = Vec::from_iter(program.parts.iter().map(shape));
            (parts, names, program.device.clone(), program.has_refusal())
        }));
        sample::keep_variants(&mut self.programs, families, most);

        let texts = BTreeSet::from_iter(self.programs.iter().flat_map(Program::texts));
        self.texts.retain(|id, _| texts.contains(id));
        self.devices
            .retain(|name, _| self.programs.iter().any(|it| it.device.as_ref() == Some(name)));
    }
}

impl Program {
    /// What tells one build from another.
    fn build(&self) -> impl Ord {
        (&self.parts, &self.options, &self.device, &self.headers)
    }

    fn absorb(&mut self, later: Self) {
        (self.includes, self.refused) = (later.includes, later.refused);
        self.refused_kernels.retain(|name, _| later.kernels.iter().all(|it| it.name != *name));
        self.refused_kernels.extend(later.refused_kernels);
        self.kernels.extend(later.kernels);
    }

    fn tidy(&mut self) {
        let refused = std::mem::take(&mut self.refused_kernels);
        self.refused_kernels.extend(refused.into_iter().take(MOST_REFUSED_NAMES));
        self.kernels.sort_by(|a, b| a.name.cmp(&b.name));
        self.kernels.dedup_by(|later, earlier| {
            let is_same = later.name == earlier.name;
            if is_same {
                earlier.absorb(std::mem::take(later));
            }
            is_same
        });
        for kernel in &mut self.kernels {
            sample::thin(&mut kernel.launches);
            kernel.refused_arguments.sort();
            kernel.refused_arguments.dedup();
            kernel.refused_arguments.truncate(MOST_REFUSALS);
        }
    }
}

impl Kernel {
    fn absorb(&mut self, mut later: Self) {
        if later.signature == self.signature {
            later.launches.append(&mut self.launches);
            later.refused_arguments.append(&mut self.refused_arguments);
        }
        *self = later;
    }
}

#[cfg(test)]
mod tests {
    use super::super::Launch;
    use super::*;

    fn run(option: &str, signature: &str, global: u64) -> Record {
        let mut record = Record::default();
        let launches = vec![Launch { global: Some(vec![global]), ..Launch::default() }];
        let signature = Some(signature.to_owned());
        let kernels = vec![Kernel { name: "k".into(), signature, launches, ..Kernel::default() }];
        let parts = vec![Part::Text(record.store(option)), Part::File("k.cl".into())];
        record.programs.push(Program { parts, kernels, ..Program::default() });
        record
    }

    fn merged(runs: impl IntoIterator<Item = Record>) -> (Record, usize) {
        let mut all = Record::default();
        runs.into_iter().for_each(|run| all.append(run));
        let left_out = all.tidy();
        (all, left_out)
    }

    #[test]
    fn runs_merge_in_any_order() {
        let runs = || [run("a", "int n", 8), run("b", "int n", 8), run("a", "int n", 4)];
        let (record, _) = merged(runs());
        assert_eq!(record, merged(runs().into_iter().rev()).0);
        let mut counts =
            Vec::from_iter(record.programs.iter().map(|it| it.kernels[0].launches.len()));
        counts.sort_unstable();
        assert_eq!(counts, [1, 2]);
    }

    #[test]
    fn a_new_signature_replaces_the_old_launches() {
        let (record, _) = merged([run("a", "int n", 8), run("a", "long n", 4)]);
        assert_eq!(record, run("a", "long n", 4));
    }

    #[test]
    fn a_tuner_keeps_some_variants_and_only_their_text() {
        let (record, left_out) = merged((0..100).map(|it| run(&it.to_string(), "", 1)));
        assert_eq!((record.programs.len(), record.texts.len(), left_out), (16, 16, 84));
    }
}
