//! Parameters that take one of a few words.

/// Makes a [`Setting`](crate::Setting) of an enum, given the word for each variant.
macro_rules! keywords {
    ($type:ty { $first:ident: $first_word:literal $(, $variant:ident: $word:literal)+ }) => {
        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(match self {
                    Self::$first => $first_word,
                    $(Self::$variant => $word,)+
                })
            }
        }

        impl $crate::Setting for $type {
            fn read(&mut self, text: &str) -> Result<(), &'static str> {
                *self = match text.to_lowercase().as_str() {
                    $first_word => Self::$first,
                    $($word => Self::$variant,)+
                    _ => return Err(concat!("`", $first_word, "`" $(, " or `", $word, "`")+)),
                };
                Ok(())
            }
        }
    };
}

pub(crate) use keywords;
