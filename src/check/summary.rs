//! The last lines of a run, on standard error.

use cllint_analyzer::{Finding, Safety, Severity};

use crate::Status;
use crate::args::CheckArgs;
use crate::terminal::{count, note};

#[derive(Default)]
pub struct Summary {
    pub files: usize,
    pub fixed: usize,
    pub in_baseline: usize,
    /// By `Severity`.
    findings: [usize; 3],
    safe_fixes: usize,
    unsafe_fixes: usize,
}

impl Summary {
    pub fn count(&mut self, findings: &[Finding]) {
        for finding in findings {
            self.findings[finding.severity as usize] += 1;
            match finding.fix.as_ref().map(|fix| fix.safety) {
                Some(Safety::Safe) => self.safe_fixes += 1,
                Some(Safety::Unsafe) => self.unsafe_fixes += 1,
                None => {}
            }
        }
    }

    pub fn print_findings(&self, args: &CheckArgs, status: Status, has_kernels: bool) {
        if self.files == 0 {
            if status != Status::Failure && !has_kernels {
                note("Found no OpenCL C to check.");
            }
            return;
        }
        let hidden = match (self.in_baseline, &args.write_baseline) {
            (0, _) => String::new(),
            (hidden, Some(_)) => format!(" ({hidden} written to the baseline)"),
            (hidden, None) => format!(" ({hidden} in the baseline)"),
        };
        note(format_args!("Checked {}: {}{hidden}.", count(self.files, "file"), self.tally()));
    }

    pub fn print_fixes(&self, args: &CheckArgs) {
        if self.fixed > 0 {
            let verb = if args.diff { "Would apply" } else { "Applied" };
            note(format_args!("{verb} {}.", count(self.fixed, "fix")));
        }
        if self.safe_fixes > 0 && !args.fix && !args.diff {
            note(format_args!("`--fix` applies {}.", count(self.safe_fixes, "safe fix")));
        }
        if self.unsafe_fixes > 0 && !args.unsafe_fixes {
            let fixes = count(self.unsafe_fixes, "unsafe fix");
            note(format_args!("`--fix --unsafe-fixes` applies {fixes}."));
        }
    }

    fn tally(&self) -> String {
        let kinds = [Severity::Error, Severity::Warning, Severity::Info].into_iter();
        let present = kinds.filter(|&severity| self.findings[severity as usize] > 0);
        let parts = present.map(|it| count(self.findings[it as usize], &it.to_string()));
        parts.reduce(|a, b| format!("{a}, {b}")).unwrap_or_else(|| "no findings".to_owned())
    }
}
