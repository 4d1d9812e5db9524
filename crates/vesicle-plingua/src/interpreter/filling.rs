//! The statements that make the first configuration: `@mu`, `@ms` and their like.

use super::{Interpreter, past_limit};
use crate::NESTING_LIMIT;
use crate::arena::Slice;
use crate::ground::{Address, Contents, Membrane, Node, Stock, Store};
use crate::report::{Fallible, advise, fail};
use crate::syntax::{Filling, Target};

const MEMBRANE_LIMIT: usize = vesicle_model::work_limit(2_000_000) as usize;

impl Interpreter<'_> {
    pub(super) fn fill(&mut self, filling: &Filling) -> Fallible<()> {
        let span = filling.span;
        let address = self.address(filling.address, span)?;
        let contents = self.contents(filling.contents, Slice::default(), span)?;
        let store = match (filling.target, address) {
            (Target::Alphabet(side), _) => Store::Alphabet(side),
            (Target::Supply, _) => Store::Supply,
            (Target::Objects, Some(address)) => Store::Region(address),
            _ => return self.add_structure(filling, address, contents),
        };
        if contents.dissolves || !contents.membranes.is_empty() {
            return advise(span, "this takes only objects", "membranes belong in `@mu`");
        }
        let ground = &mut self.out.ground;
        let stock = ground.stocks.entry(store).or_insert(Stock { terms: Vec::new(), span });
        if !filling.adds && !stock.terms.is_empty() {
            stock.terms.clear();
            let message =
                || "`=` throws away the objects that were put here before; `+=` adds".into();
            self.out.warnings.add("replaced multisets", span, message);
        }
        stock.terms.extend(&ground.terms[contents.terms]);
        Ok(())
    }

    fn add_structure(
        &mut self,
        filling: &Filling,
        parent: Option<Address>,
        contents: Contents,
    ) -> Fallible<()> {
        let (span, ground) = (filling.span, &mut self.out.ground);
        let membranes = ground.membranes[contents.membranes].to_vec();
        if contents.dissolves || !contents.terms.is_empty() {
            return fail(span, "this takes only membranes, with any objects inside them");
        }
        if filling.adds != parent.is_some() || parent.is_none() && membranes.len() != 1 {
            let hint = "`@mu = [ ]'1;` sets the skin, and `@mu(1) += [ ]'2;` adds a child";
            return advise(span, "a structure has one outermost membrane", hint);
        }
        let Some(parent) = parent else {
            if !std::mem::take(&mut ground.tree).is_empty() {
                let message = || "this throws away the structure that was set before".into();
                self.out.warnings.add("replaced structures", span, message);
            }
            self.labelled.clear();
            return self.plant(&membranes[0], None);
        };
        let mut parents = self.labelled.get(&parent.label).cloned().unwrap_or_default();
        self.work += parents.len() as u64;
        parents.retain(|&mut node| {
            parent.environment.is_none() || ground.tree[node].address == parent
        });
        if parents.is_empty() && self.variables.missing.is_empty() {
            let label = ground.spell_label(parent.label, &self.out.names);
            return fail(span, format!("no membrane is labelled `{label}` yet"));
        }
        for parent in parents {
            membranes.iter().try_for_each(|membrane| self.plant(membrane, Some(parent)))?;
        }
        Ok(())
    }

    fn plant(&mut self, membrane: &Membrane, parent: Option<usize>) -> Fallible<()> {
        let Membrane { mut address, contents, span, .. } = *membrane;
        let tree = &mut self.out.ground.tree;
        let (number, mut depth) = (tree.len(), 0);
        if let Some(parent) = parent {
            tree[parent].children.push(number);
            address.environment = address.environment.or(tree[parent].address.environment);
            depth = tree[parent].depth + 1;
        }
        if depth >= NESTING_LIMIT {
            return past_limit(span, NESTING_LIMIT, "levels of membranes");
        }
        if number >= MEMBRANE_LIMIT {
            return past_limit(span, MEMBRANE_LIMIT, "membranes");
        }
        if contents.dissolves {
            return fail(span, "`@d` stands only on the right side of a rule");
        }
        let (charge, terms) = (membrane.charge(), contents.terms);
        tree.push(Node { address, charge, terms, children: Default::default(), depth, span });
        self.work += 1;
        self.labelled.entry(address.label).or_default().push(number);
        for child in 0..contents.membranes.len() {
            let child = self.out.ground.membranes[contents.membranes][child];
            self.plant(&child, Some(number))?;
        }
        Ok(())
    }
}
