//! Writes text from a grammar in `grammars/`, so that nearly every input gets past the parser.
//!
//! A line `== name` opens a rule, and each further line is an alternative. `$name` or `${name}`
//! stands for a rule, `$raw` for a few bytes of the input, `$.` for a new line, and `$>` and `$<`
//! change its indentation. The text is the rule `start`.

use std::collections::HashMap;

use crate::Choices;

/// From here on, each rule takes its first alternative.
const DEPTH: usize = 14;

pub struct Grammar(HashMap<&'static str, Vec<&'static str>>);

#[derive(Default)]
struct Output {
    text: String,
    indentation: usize,
}

impl Grammar {
    /// A rule that is in several of the texts has the alternatives of all.
    pub fn new(texts: &[&'static str]) -> Self {
        let mut rules = HashMap::<_, Vec<_>>::new();
        for rule in texts.iter().flat_map(|text| text.split("\n== ").skip(1)) {
            let mut lines = rule.lines().filter(|line| !line.is_empty());
            rules.entry(lines.next().unwrap()).or_default().extend(lines);
        }
        Self(rules)
    }

    pub fn write(&self, choices: &mut Choices) -> String {
        let mut output = Output::default();
        self.expand("start", 0, choices, &mut output);
        output.text
    }

    fn expand(&self, rule: &str, depth: usize, choices: &mut Choices, output: &mut Output) {
        let alternatives = self.0.get(rule).unwrap_or_else(|| panic!("no rule `{rule}`"));
        let is_forced = depth >= DEPTH || alternatives.len() == 1;
        let mut rest = if is_forced { alternatives[0] } else { choices.one_of(alternatives) };
        while let Some((text, after)) = rest.split_once('$') {
            output.text += text;
            let length = after.find(|it: char| !it.is_ascii_lowercase()).unwrap_or(after.len());
            let name;
            (name, rest) = match after.strip_prefix('{') {
                Some(braced) => braced.split_once('}').unwrap(),
                None => after.split_at(length.max(1)),
            };
            match name {
                "." => output.text += &format!("\n{:1$}", "", output.indentation),
                ">" => output.indentation += 1,
                "<" => output.indentation -= 1,
                "raw" => output.text += &String::from_utf8_lossy(choices.bytes(8)),
                // A list may be long without being deep.
                _ if name == rule && rest.is_empty() && !choices.0.is_empty() => {
                    self.expand(name, depth, choices, output);
                }
                _ => self.expand(name, depth + 1, choices, output),
            }
        }
        output.text += rest;
    }
}
