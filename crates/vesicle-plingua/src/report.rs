//! Errors and warnings.

use std::fmt::Display;

use vesicle_model::{Diagnostic, Span};

use crate::names::{Map, Set};

/// Boxed, since the hot paths return it.
pub type Fallible<T> = Result<T, Box<Diagnostic>>;

#[cold]
pub fn fail<T>(span: Span, message: impl Into<String>) -> Fallible<T> {
    Err(Diagnostic::error(span, message).into())
}

#[cold]
pub fn advise<T>(span: Span, message: impl Into<String>, hint: impl Into<String>) -> Fallible<T> {
    Err(Diagnostic::error(span, message).hint(hint).into())
}

/// `` `a`, `b` and 3 more ``
pub fn listed(names: impl IntoIterator<Item = impl Display>) -> String {
    const SHOWN: usize = 40;
    let mut names = names.into_iter();
    let shown: Vec<String> = names.by_ref().take(SHOWN).map(|name| format!("`{name}`")).collect();
    match names.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// One warning for each topic and place, however often the place is run.
#[derive(Clone, Default)]
pub struct Warnings(Map<&'static str, (Set<Span>, Vec<Diagnostic>)>);

impl Warnings {
    /// Further places of a topic are only counted.
    const SHOWN: usize = 5;

    pub fn add(&mut self, topic: &'static str, span: Span, message: impl FnOnce() -> String) {
        let (places, shown) = self.0.entry(topic).or_default();
        if places.insert(span) && shown.len() < Self::SHOWN {
            shown.push(Diagnostic::warning(span, message()));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Adds those of a later part of the same work.
    pub fn append(&mut self, later: Warnings) {
        for (topic, (places, shown)) in later.0 {
            // A place that is not shown there has enough others before it here too.
            let mut messages = shown.into_iter().map(|warning| warning.message);
            for span in places {
                let message = messages.next();
                self.add(topic, span, || message.unwrap_or_default());
            }
        }
    }

    pub fn finish(self) -> Vec<Diagnostic> {
        let mut all = Vec::new();
        for (topic, (places, mut shown)) in self.0 {
            if let (more @ 1.., Some(last)) = (places.len() - shown.len(), shown.last_mut()) {
                last.hints.push(format!("{topic}: {more} more not shown"));
            }
            all.extend(shown);
        }
        all.sort_by_key(|warning| warning.span);
        all
    }
}
