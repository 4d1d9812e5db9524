//! Why a table was not clustered.

use std::fmt;
use std::ops::RangeInclusive;

/// Why a method gave no clusters. Each message is a whole explanation for the user.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// The points or a parameter do not suit the method.
    Input(String),
    /// The work is past a stated limit of time or memory.
    Limit(String),
    /// The computation broke down.
    Failed(String),
    /// The watcher asked to stop.
    Interrupted,
}

impl Error {
    /// An [`Error::Input`] with this message, unless the condition `holds`.
    pub fn require(holds: bool, message: impl fmt::Display) -> Result<(), Self> {
        if holds { Ok(()) } else { Err(Self::Input(message.to_string())) }
    }

    /// An [`Error::Input`] unless the parameter `name` has a `value` within `range`.
    pub(crate) fn require_within(
        name: &str,
        value: f64,
        range: RangeInclusive<f64>,
    ) -> Result<(), Self> {
        // Unlike `Display`, `Debug` writes very large and small numbers with an exponent.
        let [found, least, most] = [value, *range.start(), *range.end()]
            .map(|x| format!("{x:?}").trim_end_matches(".0").to_owned());
        Self::require(
            range.contains(&value),
            format_args!("`{name}` is {found}, but must be from {least} to {most}"),
        )
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Input(message) | Self::Limit(message) | Self::Failed(message) => {
                f.write_str(message)
            }
            Self::Interrupted => f.write_str("interrupted"),
        }
    }
}

impl std::error::Error for Error {}
