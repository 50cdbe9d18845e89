//! Indented lines of C.

const MAX_WIDTH: usize = 120;

#[derive(Default)]
pub struct Writer {
    text: String,
    depth: usize,
}

impl Writer {
    pub fn line(&mut self, line: impl AsRef<str>) {
        self.text.push_str(&"  ".repeat(self.depth));
        self.text.push_str(line.as_ref());
        self.text.push('\n');
    }

    /// Starts a block after `head`.
    pub fn open(&mut self, head: impl AsRef<str>) {
        self.line(format!("{} {{", head.as_ref()));
        self.depth += 1;
    }

    /// Starts a function, with as many parameters on each line as fit.
    pub fn open_function(&mut self, head: &str, parameters: &[String]) {
        let mut line = format!("{head}(");
        for (index, parameter) in parameters.iter().enumerate() {
            if index > 0 && line.len() + parameter.len() + 5 > MAX_WIDTH {
                self.line(line + ",");
                line = " ".repeat(4);
            } else if index > 0 {
                line.push_str(", ");
            }
            line.push_str(parameter);
        }
        self.open(line + ")");
    }

    pub fn close(&mut self) {
        self.depth -= 1;
        self.line("}");
    }

    pub fn into_text(self) -> String {
        self.text
    }
}
