//! A method's parameters, reached by name.

use std::fmt;

/// A type that a parameter can have.
pub trait Setting: fmt::Display {
    /// Takes the value written as `text`, or says what is wanted, such as "a whole number".
    fn read(&mut self, text: &str) -> Result<(), &'static str>;
}

impl Setting for f64 {
    fn read(&mut self, text: &str) -> Result<(), &'static str> {
        *self = text.parse().ok().filter(|x: &f64| x.is_finite()).ok_or("a number, such as 0.5")?;
        Ok(())
    }
}

impl Setting for usize {
    fn read(&mut self, text: &str) -> Result<(), &'static str> {
        *self = text.parse().map_err(|_| "a whole number from 0 up")?;
        Ok(())
    }
}

impl Setting for bool {
    fn read(&mut self, text: &str) -> Result<(), &'static str> {
        *self = text.to_lowercase().parse().map_err(|_| "`true` or `false`")?;
        Ok(())
    }
}

/// One parameter of a method, borrowed from it.
pub struct Parameter<'a> {
    /// The name by which it is set.
    pub name: &'static str,
    /// The method's field.
    pub value: &'a mut dyn Setting,
}

impl<'a> Parameter<'a> {
    /// Names a field.
    pub fn new(name: &'static str, value: &'a mut dyn Setting) -> Self {
        Self { name, value }
    }
}
