//! Keeps short things on one line, which RON's pretty printer cannot do by itself.

use ron::ser::PrettyConfig;
use ron::value::RawValue;
use serde::ser::Error;
use serde::{Serialize, Serializer};

use super::options;
use crate::printer::layout::fits;

/// About the indentation of a rule in an outermost membrane.
const USUAL_INDENT: usize = 8;

pub fn style() -> PrettyConfig {
    // Escapes would turn every prime into `\'`.
    PrettyConfig::new().new_line("\n").indentor("  ").escape_strings(false)
}

pub fn on_one_line<S: Serializer>(
    value: &impl Serialize,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let compact = style().compact_arrays(true).compact_structs(true);
    let line = options().to_string_pretty(value, compact).map_err(S::Error::custom)?;
    match fits(USUAL_INDENT, &line) {
        true => RawValue::from_ron(&line).map_err(S::Error::custom)?.serialize(serializer),
        false => value.serialize(serializer),
    }
}

pub fn each_on_one_line<S: Serializer>(
    all: &[impl Serialize],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    struct Line<'a, T>(&'a T);

    impl<T: Serialize> Serialize for Line<'_, T> {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            on_one_line(self.0, serializer)
        }
    }

    serializer.collect_seq(all.iter().map(Line))
}
