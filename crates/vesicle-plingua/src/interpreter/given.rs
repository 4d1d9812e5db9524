//! Globals that come from outside, as those of a MeCoSim scenario do.

use vesicle_model::{Diagnostic, Span};
use vesicle_values::{self as values, Arguments};

use super::variables::{Global, VARIABLE_LIMIT};
use super::{Interpreter, Value, past_limit};
use crate::names::{Family, Key, Set};
use crate::report::{Fallible, advise, fail, listed};
use crate::syntax::Binding;

/// Splits `k`, `k{1,2}` or `k[1,2]`.
fn split(text: &str) -> Fallible<(&str, Vec<i64>)> {
    let Some((name, rest)) = text.split_once(['{', '[']) else { return Ok((text, Vec::new())) };
    let indices = rest.trim_end().strip_suffix(['}', ']']);
    match indices.and_then(|list| list.split(',').map(|each| each.trim().parse().ok()).collect()) {
        Some(indices) => Ok((name.trim_end(), indices)),
        None => advise(
            Span::default(),
            format!("`{text}` is not the name of a global"),
            "indices are whole numbers, as in `k{1,2}` or `k[1,2]`",
        ),
    }
}

impl Interpreter<'_> {
    pub(super) fn give(&mut self, arguments: &Arguments) -> Fallible<()> {
        let mut given = Vec::new();
        for (text, value) in arguments.values() {
            let (name, indices) = split(text)?;
            given.push((
                text,
                Key { name: self.out.names.intern(name), indices: indices.into() },
                value?,
            ));
        }
        // A single entry wins over its table.
        given.sort_by_key(|(_, key, _)| key.indices.len());
        for (text, key, value) in given {
            self.variables.arguments.push((text.into(), false));
            self.spread(key, &value)?;
        }
        Ok(())
    }

    /// Gives each number in `value` to the entry with its place, from 1, as further indices.
    fn spread(&mut self, key: Key, value: &values::Value) -> Fallible<()> {
        let at = |place: &[usize]| {
            let indices = place.iter().map(|&index| index as i64 + 1);
            Key { name: key.name, indices: key.indices.iter().copied().chain(indices).collect() }
        };
        let value = match value {
            values::Value::Bool(truth) => Value::Int((*truth).into()),
            values::Value::Real(real) => Value::Real(*real),
            values::Value::Int(int) => Value::Int(i64::try_from(*int).or_else(|_| {
                fail(
                    Span::default(),
                    format!("`{}` overflows a 64-bit integer", self.out.names.spell(&key)),
                )
            })?),
            values::Value::List(items) => {
                return (0..)
                    .zip(items.iter())
                    .try_for_each(|(i, item)| self.spread(at(&[i]), item));
            }
            values::Value::Array(array) => {
                let (shape, reals) = (array.shape(), array.to_reals());
                // One row or column also serves as a vector, and one number as a scalar.
                let vector = shape.len() == 2 && shape.contains(&1);
                for (number, &real) in reals.iter().enumerate() {
                    let value =
                        array.ints().map_or(Value::number(real), |ints| Value::Int(ints[number]));
                    let (mut place, mut rest) = (shape.to_vec(), number);
                    for length in place.iter_mut().rev() {
                        (*length, rest) = (rest % *length, rest / *length);
                    }
                    let places = [
                        Some(&place[..]),
                        vector.then_some(std::slice::from_ref(&number)),
                        (reals.len() == 1).then_some(&[]),
                    ];
                    places
                        .into_iter()
                        .flatten()
                        .try_for_each(|place| self.put(at(place), value))?;
                }
                return Ok(());
            }
        };
        self.put(key, value)
    }

    fn put(&mut self, key: Key, value: Value) -> Fallible<()> {
        if value.real().is_some_and(|real| !real.is_finite()) {
            return fail(
                Span::default(),
                format!("`{}` is not finite", self.out.names.spell(&key)),
            );
        }
        if self.variables.globals.len() >= VARIABLE_LIMIT {
            return past_limit(Span::default(), VARIABLE_LIMIT, "variables");
        }
        let argument = Some(self.variables.arguments.len() as u32 - 1);
        self.variables.globals.insert(key, Global { value, argument, was_read: false });
        Ok(())
    }

    /// An argument that changed nothing is an error, unless other values would have had it read.
    pub(super) fn unread_arguments(&mut self) -> Vec<Diagnostic> {
        let (variables, names, syntax) = (&self.variables, &self.out.names, self.syntax);
        let mut faults = Vec::new();
        let mut idle = Vec::new();
        for (number, (text, _)) in (0..).zip(&variables.arguments).filter(|(_, (_, read))| !read) {
            let own =
                variables.globals.iter().filter(|(_, global)| global.argument == Some(number));
            let mut families: Set<Family> = own.map(|(key, _)| key.family()).collect();
            families.extend(names.find(text).map(|name| (name, 0)).filter(|_| families.is_empty()));
            let local = families.iter().find_map(|family| match syntax.bound.get(family)? {
                Binding::Local(place) | Binding::Iterator(place) => Some(*place),
                Binding::Global => None,
            });
            if local.is_none() && families.iter().any(|family| syntax.read.contains(family)) {
                idle.push(text.as_str());
                continue;
            }
            let read = variables.globals.iter().filter(|(_, global)| global.was_read);
            let read = read.map(|(key, _)| key.family()).chain(variables.missing.keys().copied());
            let known: Set<Family> = read.collect();
            let message = format!("this file reads no global `{text}`");
            let error = match local {
                Some(place) => Diagnostic::error(place, message).hint(
                    "this is a module's own variable; to set it, assign it outside the modules",
                ),
                None => Diagnostic::error(Span::default(), message)
                    .suggest(text, known.iter().map(|(name, _)| names[*name].as_str())),
            };
            faults.push(error.hint(match known.is_empty() {
                true => "it reads no globals at all".into(),
                false => format!(
                    "it reads {}",
                    listed(known.iter().map(|&each| names.spell_family(each)))
                ),
            }));
        }
        if !idle.is_empty() {
            let message =
                || format!("given, but not read in building this system: {}", listed(idle));
            self.out.warnings.add("idle arguments", Span::default(), message);
        }
        faults
    }
}
