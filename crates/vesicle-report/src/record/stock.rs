//! What a region holds while a record is replayed. A change costs what it names, and no more.

use indexmap::IndexMap;

use crate::{Contents, Counts, ValuedObject};

#[derive(Default)]
pub(super) struct Stock {
    objects: Counts,
    values: IndexMap<ValuedObject, usize>,
}

impl From<Contents> for Stock {
    fn from(Contents { objects, values }: Contents) -> Stock {
        let mut stock = Stock { objects, ..Stock::default() };
        stock.add_values(values);
        stock
    }
}

impl Stock {
    pub fn contents(&self) -> Contents {
        let values =
            self.values.iter().flat_map(|(value, &count)| std::iter::repeat_n(value, count));
        Contents { objects: self.objects.clone(), values: values.cloned().collect() }
    }

    fn add_values(&mut self, values: impl IntoIterator<Item = ValuedObject>) {
        values.into_iter().for_each(|value| *self.values.entry(value).or_default() += 1);
    }

    /// `None` if a count overflows.
    pub fn add(&mut self, more: &Contents) -> Option<()> {
        for (object, count) in &more.objects {
            let held = self.objects.entry(object.clone()).or_default();
            *held = held.checked_add(*count)?;
        }
        self.add_values(more.values.iter().cloned());
        Some(())
    }

    /// `None` if something is not there.
    pub fn remove(&mut self, less: &Contents) -> Option<()> {
        for (object, count) in &less.objects {
            let held = self.objects.get_mut(object)?;
            *held = held.checked_sub(*count)?;
            if *held == 0 {
                self.objects.swap_remove(object);
            }
        }
        for value in &less.values {
            let held = self.values.get_mut(value)?;
            *held -= 1;
            if *held == 0 {
                self.values.swap_remove(value);
            }
        }
        Some(())
    }
}
