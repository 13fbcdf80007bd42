//! Code actions: the findings' fixes, the settings that clear them, and suppression comments.

use std::collections::BTreeMap;
use std::path::Path;

use cllint_analyzer::editor::{suppress, suppress_inline};
use cllint_analyzer::{Edit, Finding, Safety};
use cllint_base::rules::{MISSING_DEFINE, UNDECLARED};
use tower_lsp_server::ls_types::*;

use super::checking::Analysis;
use super::remedies::{Case, Remedy, may_have_remedy};
use super::subject::Subject;
use super::{Engine, Interrupt};
use crate::capabilities::FIX_ALL;
use crate::fallback;
use crate::limits::{MOST_ACTED_ON, MOST_EDITS};

/// The kinds of action, in the order in which they are offered.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Fix,
    Setting,
    External,
    Suppression,
    FixAll,
}

/// What is offered for a range, before the slow search for settings.
struct Menu {
    /// Each with whether its finding is beside the cursor, as opposed to under it.
    actions: Vec<(bool, Rank, CodeAction)>,
    /// With the same flag and a diagnostic for each of its findings.
    case: Option<(Case, Vec<(bool, Diagnostic)>)>,
}

impl Menu {
    fn finish(
        self,
        only: Option<&[CodeActionKind]>,
        is_cancelled: Interrupt<'_>,
    ) -> CodeActionResponse {
        let mut actions = self.actions;
        if let Some((case, diagnostics)) = self.case {
            for Remedy { title, edit, clears } in case.remedies(is_cancelled) {
                let cleared =
                    diagnostics.iter().zip(clears).filter(|it| it.1).map(|it| it.0.clone());
                let (beside, cleared): (Vec<_>, Vec<_>) = cleared.unzip();
                actions.push((
                    !beside.contains(&false),
                    Rank::Setting,
                    quick_fix(title, cleared, edit),
                ));
            }
        }
        actions.sort_by_key(|(is_beside, rank, _)| (*is_beside, *rank));
        let mut kept: Vec<CodeAction> = Vec::new();
        for (_, rank, action) in actions.into_iter().filter(|it| is_requested(&it.2, only)) {
            let is_new = kept.iter().all(|other| other.edit != action.edit);
            kept.extend((is_new || rank == Rank::FixAll).then_some(action));
        }
        kept.into_iter().map(Into::into).collect()
    }
}

fn quick_fix(title: String, diagnostics: Vec<Diagnostic>, edit: WorkspaceEdit) -> CodeAction {
    let (kind, diagnostics) = (Some(CodeActionKind::QUICKFIX), Some(diagnostics));
    CodeAction { title, kind, diagnostics, edit: Some(edit), ..Default::default() }
}

impl Engine {
    /// Gives the work that completes the list.
    pub fn code_actions(
        &mut self,
        params: &CodeActionParams,
    ) -> impl FnOnce(Interrupt<'_>) -> Option<CodeActionResponse> + use<> {
        let (menu, only, client) = (self.menu(params), params.context.only.clone(), self.abilities);
        move |is_cancelled| {
            Some(fallback::actions(menu?.finish(only.as_deref(), is_cancelled), client))
        }
    }

    fn menu(&mut self, params: &CodeActionParams) -> Option<Menu> {
        let path = self.path_of(&params.text_document.uri)?;
        self.analysis(&path);
        let analysis = self.documents.get(&path)?.analysis.as_ref()?;
        let is_own = |finding: &Finding| self.files.key_of(&finding.location.file) == path;
        let (asked, mut near) = (params.range, Vec::new());
        for finding in &analysis.findings {
            let range = match is_own(finding) {
                true => Some(self.range(&finding.location)),
                false => self.include_line(&path, finding),
            };
            let on_lines =
                |it: &Range| it.start.line <= asked.end.line && asked.start.line <= it.end.line;
            near.extend(
                range
                    .filter(on_lines)
                    .map(|it| (asked.end < it.start || it.end < asked.start, finding)),
            );
        }
        // Those under the cursor come before the rest of its line, and of those the innermost.
        near.sort_by_key(|&(is_beside, Finding { location, .. })| {
            (is_beside, if is_beside { 0 } else { location.range.len() }, location.range.start)
        });
        near.truncate(MOST_ACTED_ON);

        let mut actions = Vec::new();
        for &(is_beside, finding) in &near {
            let own = Some(finding).filter(|it| is_own(it));
            let offers = [
                (Rank::Fix, own.and_then(|it| self.fix(it))),
                (Rank::External, self.declare_external(&path, analysis, finding)),
                (Rank::Suppression, own.and_then(|it| self.suppression(analysis, it))),
            ];
            actions
                .extend(offers.into_iter().filter_map(|(rank, it)| Some((is_beside, rank, it?))));
        }
        let only = params.context.only.as_deref();
        if only.is_some() || near.iter().any(|(_, finding)| safe_edits(finding).is_some()) {
            let own = Vec::from_iter(analysis.findings.iter().filter(|it| is_own(it)));
            actions.extend(self.fix_all(&own).map(|action| (true, Rank::FixAll, action)));
        }
        let is_invoked = params.context.trigger_kind != Some(CodeActionTriggerKind::AUTOMATIC);
        let wants_fixes = only.is_none_or(|kinds| kinds.contains(&CodeActionKind::QUICKFIX));
        near.retain(|(_, finding)| wants_fixes && may_have_remedy(finding, is_invoked));
        let diagnostics = near.iter().map(|&(is_beside, it)| (is_beside, self.diagnostic(it)));
        let findings = Vec::from_iter(near.iter().map(|&(_, finding)| finding.clone()));
        let case = self.case(&path, findings, is_invoked).map(|it| (it, diagnostics.collect()));
        Some(Menu { actions, case })
    }

    fn case(&self, path: &Path, findings: Vec<Finding>, is_invoked: bool) -> Option<Case> {
        let document = self.documents.get(path).filter(|_| !findings.is_empty())?;
        let subject = &document.analysis.as_ref()?.subject;
        let missing = subject.builds().flat_map(|build| build.report.missing_includes.clone());
        Some(Case {
            explorer: self.explorer(),
            settings_file: self.settings_file(path)?,
            settings: subject.parts().first()?.0.settings.clone(),
            file: self.files.buffer(path)?.clone(),
            language: self.language(path),
            includer: document.includer().and_then(|includer| self.files.peek(includer)),
            program: subject.builds().next()?.program.clone(),
            missing_includes: missing.collect(),
            findings,
            is_invoked,
        })
    }

    fn quick_fix(&self, title: String, finding: &Finding, edit: WorkspaceEdit) -> CodeAction {
        quick_fix(title, vec![self.diagnostic(finding)], edit)
    }

    fn edits<'a>(&self, edits: impl IntoIterator<Item = &'a Edit>) -> WorkspaceEdit {
        self.workspace_edit(edits.into_iter().map(|edit| (&edit.location, edit.text.as_str())))
    }

    fn fix(&self, finding: &Finding) -> Option<CodeAction> {
        let fix = finding.fix.as_ref().filter(|fix| (1..=MOST_EDITS).contains(&fix.edits.len()))?;
        if self.is_excluded(finding) {
            return None;
        }
        let action = self.quick_fix(fix.title.clone(), finding, self.edits(&fix.edits));
        if self.first_unsure(fix.edits.iter().map(|edit| &edit.location)).is_some() {
            return None;
        }
        Some(CodeAction { is_preferred: Some(fix.safety == Safety::Safe), ..action })
    }

    /// A finding's own settings are heeded already, but those of a project around it are not.
    fn is_excluded(&self, finding: &Finding) -> bool {
        let path = finding.location.file.path();
        self.workspace.project(path).is_excluded(path).unwrap_or(false)
    }

    fn suppression(&self, analysis: &Analysis, finding: &Finding) -> Option<CodeAction> {
        let edit = match &analysis.subject {
            Subject::Host(host, _) => {
                host.kernel_at(finding.location.range.start).map(|_| suppress_inline(finding))?
            }
            _ => suppress(finding),
        };
        let title = format!("suppress `{}` on this line", finding.rule.name);
        Some(self.quick_fix(title, finding, self.edits([&edit])))
    }

    /// Of fixes that touch each other only the first is taken, as the second may no longer fit.
    fn fix_all(&self, findings: &[&Finding]) -> Option<CodeAction> {
        if self.is_excluded(findings.first()?) {
            return None;
        }
        let mut taken: Vec<&Edit> = Vec::new();
        // The end of what is edited from each start on.
        let mut ends = BTreeMap::new();
        for edits in findings.iter().filter_map(|finding| safe_edits(finding)) {
            let ranges = edits.iter().map(|edit| &edit.location.range);
            let is_apart = ranges.clone().all(|new| {
                ends.range(..=new.end).next_back().is_none_or(|(_, &end)| end < new.start)
            });
            if is_apart && taken.len() + edits.len() <= MOST_EDITS {
                for range in ranges {
                    let end = ends.entry(range.start).or_insert(range.end);
                    *end = range.end.max(*end);
                }
                taken.extend(edits);
            }
        }
        (!taken.is_empty()).then(|| CodeAction {
            title: "apply all safe fixes in this file".to_owned(),
            kind: Some(FIX_ALL),
            edit: Some(self.edits(taken)),
            ..Default::default()
        })
    }

    fn declare_external(
        &self,
        path: &Path,
        analysis: &Analysis,
        finding: &Finding,
    ) -> Option<CodeAction> {
        let mut undeclared = analysis.subject.builds().flat_map(|build| &build.report.undeclared);
        let is_about = |name: &&String| finding.subject.as_ref() == Some(name);
        let name = undeclared
            .find(is_about)
            .filter(|_| [&UNDECLARED, &MISSING_DEFINE].contains(&finding.rule))?;
        let settings = self.settings_file(path)?;
        let edit = settings.edit(&settings.with_external(settings.file.text(), name)?);
        Some(self.quick_fix(
            format!("add `{name}` to `external` in {}", settings.name()),
            finding,
            edit,
        ))
    }
}

/// A safe fix's edits, if they all lie in the finding's own file.
fn safe_edits(finding: &Finding) -> Option<&[Edit]> {
    let fix = finding.fix.as_ref().filter(|fix| fix.safety == Safety::Safe)?;
    let is_here = |edit: &Edit| edit.location.file.path() == finding.location.file.path();
    fix.edits.iter().all(is_here).then_some(&fix.edits)
}

/// Kinds form a hierarchy: `source` asks for `source.fixAll.cllint` too.
fn is_requested(action: &CodeAction, only: Option<&[CodeActionKind]>) -> bool {
    let own = format!("{}.", action.kind.as_ref().map_or("", CodeActionKind::as_str));
    only.is_none_or(|kinds| {
        kinds.iter().any(|kind| own.starts_with(&format!("{}.", kind.as_str())))
    })
}
