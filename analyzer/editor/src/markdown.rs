//! Builds Markdown in which the user's text stays text.

#[derive(Default)]
pub(crate) struct Markdown(String);

impl Markdown {
    pub fn code(self, code: &str) -> Self {
        let longest_run = code.split(|character| character != '`').map(str::len).max();
        let fence = "`".repeat(longest_run.unwrap_or(0).max(2) + 1);
        self.paragraph(&format!("{fence}opencl\n{code}\n{fence}"))
    }

    /// Adds our own text, in a font of fixed width.
    pub fn picture(self, lines: &str) -> Self {
        self.paragraph(&format!("```text\n{lines}\n```"))
    }

    /// Adds our own Markdown.
    pub fn paragraph(mut self, markdown: &str) -> Self {
        if !self.0.is_empty() && !markdown.is_empty() {
            self.0.push_str("\n\n");
        }
        self.0.push_str(markdown);
        self
    }

    pub fn text(self, text: &str) -> Self {
        self.paragraph(&escape(text))
    }

    pub fn finish(self) -> String {
        self.0
    }
}

pub(crate) fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    let mut is_line_start = true;
    for character in text.chars() {
        if "\\`*_[]<>&|~".contains(character) || (is_line_start && "#=".contains(character)) {
            escaped.push('\\');
        }
        escaped.push(character);
        is_line_start = character == '\n' || (is_line_start && character == ' ');
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn users_text_cannot_leave_its_place() {
        let markdown = Markdown::default().code("\"```\"").text("# <b> ![a](b) #1").finish();
        assert_eq!(markdown, "````opencl\n\"```\"\n````\n\n\\# \\<b\\> !\\[a\\](b) #1");
    }
}
