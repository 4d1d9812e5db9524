//! Parses the DSL inside RON values, with spans that point into the RON file.

use ron::value::RawValue;
use vesicle_model::{Diagnostic, SourceFile, Span};

use crate::lexer::{Kind, Lexer, Token};
use crate::parser::hints::CLAUSE_KEYWORDS;
use crate::parser::input::{Input, Parsed};
use crate::parser::{read_tokens, whole};

/// A value as the file spells it: a string, or a number or word that needs no quotes.
pub type Text<'a> = &'a RawValue;

/// Collects the faults of all texts. Where one is faulty, its methods give `None` or leave it out.
pub struct Reader<'a> {
    pub file: &'a SourceFile,
    /// What every [`Text`] is a slice of.
    source: &'a str,
    pub errors: Vec<Diagnostic>,
}

impl<'a> Reader<'a> {
    pub fn new(file: &'a SourceFile, source: &'a str) -> Self {
        Reader { file, source, errors: Vec::new() }
    }

    /// The place of a text, with its quotes.
    pub fn span(&self, text: Text<'_>) -> Span {
        self.place(spelling(text))
    }

    fn place(&self, slice: &str) -> Span {
        let start = slice.as_ptr().addr() - self.source.as_ptr().addr();
        self.file.span(start..start + slice.len())
    }

    pub fn refuse<T>(&mut self, error: Diagnostic) -> Option<T> {
        self.errors.push(error);
        None
    }

    /// The content of a string.
    pub fn string(&mut self, text: Text<'_>) -> Option<String> {
        let written = &self.file.text[self.file.range(self.span(text))];
        let content = ron::from_str(written).ok();
        content.or_else(|| self.refuse(Diagnostic::error(self.span(text), "expected a string")))
    }

    pub fn one<T>(
        &mut self,
        text: Text<'_>,
        parser: impl Fn(Input<'_>) -> Parsed<'_, T>,
    ) -> Option<T> {
        let spelled = spelling(text);
        let is_string = spelled.trim_start_matches('r').trim_start_matches('#').starts_with('"');
        let inside = match (spelled.find('"'), spelled.rfind('"')) {
            (Some(first), Some(last)) if is_string => &spelled[first + 1..last],
            _ => spelled,
        };
        let unescaped = match spelled.starts_with('"') && inside.contains('\\') {
            true => Some(self.string(text)?),
            false => None,
        };
        let start = self.place(inside).start;
        let mut tokens = Vec::new();
        let mut lexer = Lexer::new(unescaped.as_deref().unwrap_or(inside), start);
        read_tokens(&mut lexer, Kind::End, &mut tokens);
        if let Some(unescaped) = &unescaped {
            let offsets = offsets(inside, unescaped);
            for token in &mut tokens {
                for offset in [&mut token.span.start, &mut token.span.end, &mut token.previous_end]
                {
                    *offset = start + offsets[(*offset - start) as usize];
                }
            }
        }
        let parsed = whole(&tokens, parser, "the end of the string");
        parsed.map_or_else(|error| self.refuse(with_field_hint(error, &tokens)), Some)
    }

    pub fn optional<T>(
        &mut self,
        text: Option<Text<'_>>,
        parser: impl Fn(Input<'_>) -> Parsed<'_, T>,
    ) -> Option<T> {
        self.one(text?, parser)
    }

    pub fn or_default<T: Default>(
        &mut self,
        text: Option<Text<'_>>,
        parser: impl Fn(Input<'_>) -> Parsed<'_, T>,
    ) -> T {
        self.optional(text, parser).unwrap_or_default()
    }

    pub fn all<T>(
        &mut self,
        texts: &[Text<'_>],
        parser: impl Fn(Input<'_>) -> Parsed<'_, T>,
    ) -> Vec<T> {
        texts.iter().filter_map(|text| self.one(text, &parser)).collect()
    }
}

/// Advises one who has written more of a statement into a string than belongs there.
fn with_field_hint(error: Diagnostic, tokens: &[Token<'_>]) -> Diagnostic {
    match tokens.iter().find(|token| token.span == error.span) {
        Some(token) if token.kind == Kind::Semicolon => error.hint("a string needs no `;`"),
        Some(token) if token.kind == Kind::Arrow || CLAUSE_KEYWORDS.contains(&token.text) => error
            .hint(
                "each part has a field of its own: `left`, `right`, `effect`, `becomes`, `when`, \
                `promoters`, `inhibitors`, `for`",
            ),
        _ => error,
    }
}

/// Without the blanks and comments around it.
fn spelling(text: Text<'_>) -> &str {
    let spelled = text.get_ron().trim();
    // The exact way parses the value again, so it is kept for values that may have a comment.
    match spelled.contains('/') {
        true => text.trim().get_ron(),
        false => spelled,
    }
}

/// For each byte of `unescaped` and for its end, the offset of its spelling in `escaped`.
fn offsets(escaped: &str, unescaped: &str) -> Vec<u32> {
    let mut offsets = Vec::with_capacity(unescaped.len() + 1);
    let mut rest = escaped;
    for c in unescaped.chars() {
        while let Some(next_line) = rest.strip_prefix("\\\n") {
            rest = next_line.trim_start_matches([' ', '\t', '\n']);
        }
        let offset = (escaped.len() - rest.len()) as u32;
        offsets.extend(std::iter::repeat_n(offset, c.len_utf8()));
        let length = match rest.as_bytes() {
            [b'\\', b'u', ..] => rest.find('}').map_or(0, |brace| brace + 1),
            [b'\\', b'x', ..] => r"\x00".len() * c.len_utf8(),
            [b'\\', ..] => 2,
            _ => c.len_utf8(),
        };
        rest = rest.get(length..).unwrap_or_default();
    }
    offsets.push(escaped.len() as u32);
    offsets
}
