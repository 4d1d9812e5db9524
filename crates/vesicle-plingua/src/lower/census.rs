//! What the structure and the rules show of each label.

use vesicle_model::Span;

use super::Lowering;
use crate::ground::{LabelId, Store};
use crate::report::Fallible;

#[derive(Clone, Copy, Default)]
pub struct Census {
    /// The membranes that have it at first.
    pub first: usize,
    /// Whether a rule makes more.
    pub multiplies: bool,
    /// Whether it is written with a charge anywhere.
    pub is_charged: bool,
}

impl Lowering<'_> {
    pub(super) fn take_census(&self) -> Fallible<Vec<Census>> {
        let ground = self.ground;
        let mut census = vec![Census::default(); ground.labels.len()];
        let regions = ground.stocks.iter().filter_map(|(store, stock)| match store {
            Store::Region(address) => Some((*address, stock.span)),
            _ => None,
        });
        for (number, membrane) in ground.membranes.all().iter().enumerate() {
            census[membrane.address.label as usize].is_charged |= !membrane.is_neutral();
            // The shapes of a model come first, and their labels are variables.
            if number >= ground.shape_membranes {
                self.check_address(membrane.address, membrane.span)?;
            }
        }
        let planted = ground.tree.iter().map(|node| (node.address, node.span));
        for (address, span) in planted.chain(regions) {
            self.check_address(address, span)?;
        }
        for node in &ground.tree {
            census[node.address.label as usize].first += 1;
        }
        for rule in ground.rules.iter().filter(|rule| !rule.two_way) {
            if self.source(rule).is_some() {
                continue;
            }
            let made = match (
                &ground.membranes[rule.left.membranes],
                &ground.membranes[rule.right.membranes],
            ) {
                ([_], [after]) if after.contents.membranes.is_empty() => continue,
                ([before], [after]) => self.children(before, after).1,
                (_, daughters) => daughters.iter().collect(),
            };
            for membrane in made {
                census[membrane.address.label as usize].multiplies = true;
            }
        }
        Ok(census)
    }

    pub(super) fn warn_if_unknown(&mut self, label: LabelId, span: Span) {
        let census = self.census[label as usize];
        if census.first == 0 && !census.multiplies {
            let label = self.spell_label(label);
            let message = || {
                format!("no membrane is labelled `{label}`, so rules that name it are never used")
            };
            self.warnings.add("unknown labels", span, message);
        }
    }
}
