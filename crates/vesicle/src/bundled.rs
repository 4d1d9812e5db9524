//! The systems that come with the library.

/// A system that is embedded in the library.
#[derive(Clone, Copy, Debug)]
pub struct Bundled {
    /// Its file's name, with the extension.
    pub file: &'static str,
    /// Its source.
    pub text: &'static str,
}

impl Bundled {
    /// All of them, by name.
    pub const ALL: &[Bundled] = include!(concat!(env!("OUT_DIR"), "/bundled.rs"));

    /// The one with this name or file name.
    pub fn find(name: &str) -> Option<Bundled> {
        Self::ALL.iter().copied().find(|each| each.name() == name || each.file == name)
    }

    /// Its file's name, less a `.psys`.
    pub fn name(&self) -> &'static str {
        self.file.strip_suffix(".psys").unwrap_or(self.file)
    }

    /// The first line of comment in its file.
    pub fn description(&self) -> &'static str {
        let comment = |line: &'static str| line.strip_prefix("# ").or(line.strip_prefix("// "));
        self.text.lines().find_map(comment).unwrap_or_default().trim()
    }
}
