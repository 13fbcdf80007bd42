//! Keeps the manual true. `UPDATE_EXPECT=1` rewrites a stale page.

use std::fs;
use std::path::{MAIN_SEPARATOR, Path};

use cllint_analyzer::Rule;

use crate::support::Folder;

fn path(page: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("docs").join(page)
}

fn read(page: &str) -> String {
    fs::read_to_string(path(page)).unwrap_or_default().replace("\r\n", "\n")
}

fn assert_fresh(page: &str, text: &str) {
    expect_test::expect_file![path(page)].assert_eq(text);
}

#[test]
fn the_rules_page_is_fresh() {
    let mut page = "# Rules\n\n<!-- `UPDATE_EXPECT=1 cargo test --test cli docs` writes this page from the rules' doc comments. -->\n\n\
                    `cllint explain RULE` prints a section of this page. The severity is the usual one: a single\n\
                    finding may have another, and [`[rules]`](settings.md#rule-levels) overrides both.\n\n\
                    | Rule | Severity | Summary |\n|---|---|---|\n".to_owned();
    for rule in Rule::all() {
        let (name, summary) = (rule.name, rule.summary().replace('|', "\\|"));
        page += &format!("| [`{name}`](#{name}) | {} | {summary} |\n", rule.severity);
    }
    for rule in Rule::all() {
        let explanation = Folder::with(&[]).run(&format!("explain {}", rule.name)).stdout;
        page += &format!("\n## {}\n{}", rule.name, explanation.split_once('\n').unwrap().1);
    }
    assert_fresh("rules.md", &page);
}

/// Writes each block with a `title="PATH"` to a scratch folder, or applies it if it is a `diff`.
/// Replays each `console` block there.
fn assert_examples_hold(page: &str) {
    let (folder, text) = (Folder::with(&[]), read(page));
    let mut parts = Vec::from_iter(text.split("```").map(str::to_owned));
    for block in parts.iter_mut().skip(1).step_by(2) {
        let (info, body) = block.split_once('\n').unwrap();
        if let Some((_, title)) = info.split_once("title=") {
            let name = title.trim_matches('"');
            match body.strip_prefix('-').and_then(|it| it.split_once("\n+")) {
                Some((old, new)) if info.starts_with("diff") => {
                    assert!(folder.read(name).contains(old), "{name} has no `{old}`");
                    folder.write(name, folder.read(name).replace(old, new.trim_end()));
                }
                _ => folder.write(name, body),
            }
        } else if info == "console" {
            let mut status = 0;
            let commands = body.lines().filter_map(|line| line.strip_prefix("$ "));
            let replayed = commands.map(|it| replay(&folder, it, &mut status));
            *block = format!("console\n{}", String::from_iter(replayed));
        }
    }
    assert!(text.contains("```console"), "docs/{page} has no example");
    assert_fresh(page, &parts.join("```"));
}

fn replay(folder: &Folder, command: &str, status: &mut i32) -> String {
    let output = match command.split_once(' ').unwrap_or((command, "")) {
        ("cat", file) => folder.read(file),
        ("echo", "$?") => status.to_string(),
        ("cllint", arguments) => {
            let run = folder.run(arguments);
            assert!(run.status < 2, "{command}: {}", run.stderr);
            *status = run.status;
            (run.stdout + &run.stderr).replace(MAIN_SEPARATOR, "/")
        }
        _ => panic!("cannot replay `{command}`"),
    };
    format!(
        "$ {command}\n{}",
        String::from_iter(output.lines().map(|line| format!("{}\n", line.trim_end())))
    )
}

#[test]
fn the_cli_examples_hold() {
    assert_examples_hold("cli.md");
}

#[test]
fn the_settings_examples_hold() {
    assert_examples_hold("settings.md");
}

#[test]
fn the_flow_examples_hold() {
    assert_examples_hold("flow-analysis.md");
}

#[test]
fn the_speed_examples_hold() {
    assert_examples_hold("speed.md");
}

#[test]
fn the_fix_examples_hold() {
    assert_examples_hold("fixes.md");
}

#[test]
fn the_ci_examples_hold() {
    assert_examples_hold("ci.md");
}

#[test]
fn the_host_string_examples_hold() {
    assert_examples_hold("host-strings.md");
    assert_examples_hold("hosts.md");
}

const EXAMPLE: [&str; 2] = ["examples/sum/sum.cl", "examples/sum/sum.py"];

#[test]
fn the_walk_through_holds_for_the_example() {
    assert_examples_hold("walk-through.md");
    let page = read("walk-through.md");
    for name in EXAMPLE {
        assert!(page.contains(&format!("\"\n{}```", read(&format!("../{name}")))), "{name}");
    }
    assert!(page.contains("$ echo $?\n0\n") && page.contains("checked  free"));
}

#[test]
fn the_example_profile_is_valid() {
    let page = read("targets.md");
    let profile = page.split("```toml\n").nth(1).unwrap().split("```").next().unwrap();
    let kernel = "kernel void k(void) { local char tile[__GPU__ << 16]; tile[0] = 0; }";
    let folder = Folder::with(&[("gpu.toml", profile), ("k.cl", kernel)]);
    assert_eq!(folder.faults("--target gpu.toml --select device-limit"), ["k.cl:1 device-limit"]);
}

fn has_heading(page: &str, anchor: &str) -> bool {
    let slug = |title: &str| {
        let kept = title.replace(|it: char| !it.is_alphanumeric() && !" -_".contains(it), "");
        kept.trim().to_lowercase().replace(' ', "-")
    };
    read(page).lines().any(|line| line.starts_with('#') && slug(line) == anchor)
}

#[test]
fn every_link_leads_somewhere() {
    let names = fs::read_dir(path("")).unwrap().map(|it| it.unwrap().file_name().into_string());
    let pages = names.flatten().filter(|name| name.ends_with(".md")).map(|name| ("", name));
    for (folder, page) in pages.chain([("../", "../README.md".to_owned())]) {
        let text = read(&page);
        let prose = text.split('`').step_by(2);
        let links = prose.flat_map(|it| it.split("](").skip(1)).flat_map(|it| it.split(')').next());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let file = if file.is_empty() { page.clone() } else { format!("{folder}{file}") };
            let exists = path(&file).exists() && (anchor.is_empty() || has_heading(&file, anchor));
            assert!(exists, "{page} links to {link}");
        }
    }
}

#[test]
fn every_option_is_documented() {
    let (help, page) = (Folder::with(&[]).run("--help").stdout, read("cli.md"));
    let options =
        help.split([' ', '\n', ',']).filter(|word| word.starts_with("--") && *word != "--help");
    assert_eq!(Vec::from_iter(options.filter(|option| !page.contains(option))), [""; 0]);
}

#[test]
fn the_readme_shows_what_the_example_gives() {
    let folder = Folder::with(&[]);
    EXAMPLE.iter().for_each(|name| folder.write(name, read(&format!("../{name}"))));
    let shown = replay(&folder, "cllint --format short examples/sum", &mut 0);
    assert!(read("../README.md").contains(&shown), "{shown}");
}
