//! How names, keywords and operators are spelled: what the parser and the printer must agree on.

use smol_str::SmolStr;
use unicode_normalization::UnicodeNormalization;
use vesicle_model::{BinaryOp, Choice, Element, Mode, Priorities};

/// The words that can start a statement.
pub const KEYWORDS: &[&str] = &[
    "system",
    "mode",
    "priorities",
    "choice",
    "phases",
    "halt",
    "output",
    "param",
    "let",
    "require",
    "fn",
    "object",
    "group",
    "alphabet",
    "env",
    "membrane",
    "cell",
    "rules",
    "charge",
    "objects",
    "supply",
    "priority",
    "claim",
];

pub const MODES: &[(&str, Mode)] = &[
    ("maximal", Mode::Maximal),
    ("flat", Mode::Flat),
    ("sequential", Mode::Sequential),
    ("asynchronous", Mode::Asynchronous),
    ("minimal", Mode::Minimal),
];
pub const PRIORITIES: &[(&str, Priorities)] =
    &[("strong", Priorities::Strong), ("weak", Priorities::Weak)];
pub const CHOICES: &[(&str, Choice)] =
    &[("random", Choice::Random), ("first", Choice::First), ("dcba", Choice::Dcba)];
pub const ELEMENTS: &[(&str, Element)] =
    &[("bool", Element::Bool), ("int", Element::Int), ("real", Element::Real)];

/// Whether an object needs back-quotes to have this name.
///
/// Letter case is ignored, or `a -> b IF p` would silently make three objects.
pub fn reserved_in_multisets(word: &str) -> bool {
    ["lambda", "λ", "if", "unless", "for", "dissolve"]
        .iter()
        .any(|reserved| reserved.eq_ignore_ascii_case(word))
}

/// Whether a parameter, variable or function needs back-quotes to have this name.
pub fn reserved_in_expressions(word: &str) -> bool {
    matches!(word, "true" | "false" | "not" | "and" | "or" | "let" | "in")
        || matches!(word, "if" | "then" | "else" | "unless" | "for")
}

/// Whether the word opens a list of objects if a name follows it at the start of a statement or line.
///
/// Were it an object there, a forgotten `;` would silently join two statements.
pub fn opens_objects(word: &str) -> bool {
    matches!(word, "objects" | "supply")
}

/// How tightly an expression holds together, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// `if` and `let`, which reach as far right as they can.
    Open,
    Or,
    And,
    Not,
    Comparison,
    Join,
    Sum,
    Product,
    Sign,
    Power,
    Atom,
}

/// An operator's level, and the loosest level that its right operand may have.
pub fn levels(operator: BinaryOp) -> (Level, Level) {
    use BinaryOp::*;
    match operator {
        Or => (Level::Or, Level::And),
        And => (Level::And, Level::Not),
        Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual => {
            (Level::Comparison, Level::Join)
        }
        Join => (Level::Join, Level::Sum),
        Add | Subtract => (Level::Sum, Level::Product),
        Multiply | Divide | FloorDivide | Remainder => (Level::Product, Level::Sign),
        Power => (Level::Power, Level::Sign),
    }
}

/// Raised and lowered characters mean a count or an index, so they must not melt into a name.
pub fn is_raised_or_lowered(c: char) -> bool {
    matches!(c, '²' | '³' | '¹' | '\u{2b0}'..='\u{2b8}' | '\u{2e1}'..='\u{2e3}' | 'ⱼ' | 'ᶜ' | 'ᶠ')
        || matches!(c, '\u{1d2c}'..='\u{1d6a}' | '\u{2070}'..='\u{209c}')
}

pub fn starts_name(c: char) -> bool {
    c.is_ascii_alphabetic()
        || c == '_'
        || !c.is_ascii() && unicode_ident::is_xid_start(c) && continues_name(c)
}

pub fn continues_name(c: char) -> bool {
    if c.is_ascii() {
        return c.is_ascii_alphanumeric() || c == '_';
    }
    unicode_ident::is_xid_continue(c) && !is_raised_or_lowered(c) && !is_prime(c) && c != '·'
}

pub fn is_prime(c: char) -> bool {
    matches!(c, '\'' | '’' | '′' | '″' | '‴' | 'ʹ' | 'ʼ')
}

/// The name that a bare word stands for, however its accents, ligatures and primes were encoded.
pub fn normalize(word: &str) -> SmolStr {
    if word.is_ascii() {
        return SmolStr::new(word);
    }
    word.nfkc().map(|c| if is_prime(c) { '\'' } else { c }).collect()
}

/// The text between a pair of quotes or back-quotes.
pub fn unquote(quoted: &str) -> String {
    let mut chars = quoted.chars();
    chars.next();
    chars.next_back();
    let mut text = String::new();
    while let Some(c) = chars.next() {
        match (c == '\\').then(|| chars.next()).flatten() {
            None => text.push(c),
            Some('n') => text.push('\n'),
            Some('r') => text.push('\r'),
            Some(escaped @ ('\\' | '"' | '`')) => text.push(escaped),
            Some(other) => text.extend(['\\', other]),
        }
    }
    text
}

/// `text` between two of `mark`, as [`unquote`] reads it.
pub fn quote(text: &str, mark: char) -> String {
    let escaped = (text.replace('\\', "\\\\").replace(mark, &format!("\\{mark}")))
        .replace('\n', "\\n")
        .replace('\r', "\\r");
    format!("{mark}{escaped}{mark}")
}

/// Whether the name, written without back-quotes, is read back as itself.
pub fn is_bare(name: &str) -> bool {
    name.starts_with(starts_name)
        && name.trim_end_matches('\'').chars().all(continues_name)
        && normalize(name) == name
}

/// The word for a value in one of the lists of words above.
pub fn word_for<T: PartialEq>(words: &[(&'static str, T)], value: T) -> &'static str {
    let found = words.iter().find(|(_, listed)| *listed == value);
    found.expect("every value has a word").0
}
