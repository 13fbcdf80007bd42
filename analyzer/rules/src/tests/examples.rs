//! Runs the examples in every rule's explanation.

use cllint_base::finding::Finding;
use cllint_base::rules::{self, Rule};
use cllint_base::severity::Severity;

use crate::testing::{findings, fixed};

fn examples(rule: &Rule, kind: &str) -> Vec<String> {
    let explanation = rule.documentation();
    let blocks = explanation
        .split(&format!("```opencl,{kind}\n"))
        .skip(1)
        .map(str::to_owned)
        .collect::<Vec<_>>();
    let advice = if rule.is_off_by_default() { "// advice\n" } else { "" };
    blocks.iter().map(|block| format!("{advice}{}", block.split("```").next().unwrap())).collect()
}

/// What is found, but for the infos of other rules.
fn raised(rule: &Rule, source: &str) -> Vec<Finding> {
    let counts = |finding: &Finding| finding.severity > Severity::Info || finding.rule == rule;
    findings(source).into_iter().filter(counts).collect()
}

/// Suppressions are applied, and so judged, above a session.
fn rules() -> impl Iterator<Item = &'static Rule> {
    Rule::all().filter(|rule| !rules::project::RULES.contains(rule))
}

#[test]
fn bad_examples_raise_their_rule_alone_and_their_fixes_mend_them() {
    for rule in rules() {
        for source in examples(rule, "bad") {
            let found = raised(rule, &source);
            assert!(
                !found.is_empty() && found.iter().all(|it| it.rule == rule),
                "{source}{found:#?}"
            );
            if found.iter().all(|finding| finding.fix.is_some()) {
                let mended = fixed(&source);
                assert!(raised(rule, &mended).is_empty(), "{mended}");
            }
        }
    }
}

#[test]
fn good_examples_raise_nothing() {
    for rule in rules() {
        for source in examples(rule, "good") {
            let found = raised(rule, &source);
            assert!(found.is_empty(), "{source}{found:#?}");
        }
    }
}
