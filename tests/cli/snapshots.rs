//! How each rule's findings look, on the examples in its explanation. `UPDATE_EXPECT=1` rewrites them.

use cllint_analyzer::Rule;

use crate::support::Folder;

fn rendered(rule: &Rule, source: &str) -> String {
    let value_of = |key| source.lines().find_map(|line| line.strip_prefix(key));
    let target = value_of("// target:").map(|name| format!("--target {name}")).unwrap_or_default();
    let options = value_of("// options:").unwrap_or_default();
    let advice = if rule.is_off_by_default() { "--advice" } else { "" };
    Folder::with(&[("k.cl", source)]).run(&format!("k.cl {target} {options} {advice}")).stdout
}

#[test]
fn each_rule_looks_as_it_did() {
    for rule in Rule::all() {
        let explanation = rule.documentation();
        let blocks = explanation.split("```opencl,bad\n").skip(1);
        let output =
            String::from_iter(blocks.map(|it| rendered(rule, it.split("```").next().unwrap())));
        if explanation.contains("```opencl,bad") {
            assert!(output.contains(&format!("[{}]", rule.name)), "{}: {output}", rule.name);
            expect_test::expect_file![format!("../snapshots/{}.txt", rule.name)].assert_eq(&output);
        }
    }
}
