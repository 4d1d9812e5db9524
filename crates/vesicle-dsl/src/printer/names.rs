//! Names, in back-quotes wherever they would be read as something else.

use vesicle_model::Name;

use crate::spelling::{is_bare, quote, reserved_in_expressions, reserved_in_multisets};

pub fn spell(text: &str, reserved: bool) -> String {
    match is_bare(text) && !reserved {
        true => text.to_owned(),
        false => quote(text, '`'),
    }
}

/// A name where no word is reserved.
pub fn name(name: &Name) -> String {
    spell(&name.text, false)
}

pub fn variable(name: &Name) -> String {
    spell(&name.text, reserved_in_expressions(&name.text))
}

/// `misleads` says that what follows the object would make a keyword of it.
pub fn object(name: &Name, misleads: bool) -> String {
    spell(&name.text, misleads || reserved_in_multisets(&name.text))
}
