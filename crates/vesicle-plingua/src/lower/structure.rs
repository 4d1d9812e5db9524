//! The first configuration.

use vesicle_model::{
    Body, Diagnostic, Environment, Generator, Membrane, Multiset, Objects, Part, Span, System,
};

use super::Lowering;
use crate::ground::{Address, Node, Stock, Store, Term};
use crate::names::Map;
use crate::objects::ObjectId;
use crate::report::{Fallible, advise, fail};

/// The most objects that all membranes together may name at first.
const STOCK_LIMIT: usize = vesicle_model::work_limit(20_000_000) as usize;

/// The copies of each object, with its first mention.
type Counts = Map<ObjectId, (u64, Span)>;

fn statement(multiset: Multiset, span: Span) -> Vec<Objects> {
    match multiset.is_empty() {
        true => Vec::new(),
        false => vec![Objects { multiset, generator: Generator::default(), span }],
    }
}

impl<'a> Lowering<'a> {
    pub(super) fn structure(&mut self, system: &mut System) -> Fallible<()> {
        self.check_stocks()?;
        let ground = self.ground;
        let skin = &ground.tree[0];
        let supply = ground.stocks.get(&Store::Supply);
        let mut supply: Vec<&Term> = supply.iter().flat_map(|stock| &stock.terms).collect();
        let mut roots = &[0][..];
        if self.environment.is_some() {
            if skin.children.is_empty() || self.census[skin.address.label as usize].first > 1 {
                return advise(
                    skin.span,
                    "in a tissue this is the environment, and it needs cells with other labels",
                    "write them inside it, as in `@mu = [[ ]'1 [ ]'2]'0;`",
                );
            }
            supply.extend(self.first_terms(skin));
            roots = &skin.children;
        }
        if !supply.is_empty() {
            let supply = self.members(supply, skin.span);
            system.parts.push(Part::Environment(Environment { supply, ..Environment::default() }));
        }
        let mut counts = Counts::default();
        for &root in roots {
            let membrane = self.membrane(&ground.tree[root], &mut counts)?;
            system.parts.push(Part::Membrane(Membrane { cell: root != 0, ..membrane }));
        }
        Ok(())
    }

    fn check_stocks(&self) -> Fallible<()> {
        for (store, Stock { span, .. }) in &self.ground.stocks {
            if let Store::Region(address) = store
                && self.census[address.label as usize].first == 0
            {
                let label = self.spell_label(address.label);
                return fail(*span, format!("no membrane in `@mu` is labelled `{label}`"));
            }
        }
        let mut size = 0;
        for terms in self.ground.tree.iter().flat_map(|node| self.first_lists(node)) {
            size += terms.len();
            if size > STOCK_LIMIT {
                let message =
                    format!("all membranes together may name {STOCK_LIMIT} objects at first");
                return Err(Diagnostic::limit(terms[0].span, message)
                    .hint("a `.psys` file can give whole families with `objects ... for`")
                    .into());
            }
        }
        Ok(())
    }

    /// What `@mu` and `@ms` give a membrane. Many membranes may share each list.
    fn first_lists(&self, node: &Node) -> impl Iterator<Item = &'a [Term]> + use<'a> {
        let ground = self.ground;
        let anywhere =
            node.address.environment.map(|_| Address { environment: None, ..node.address });
        let addresses = anywhere.into_iter().chain([node.address]);
        let stocks = addresses.filter_map(|address| ground.stocks.get(&Store::Region(address)));
        [&ground.terms[node.terms]].into_iter().chain(stocks.map(|stock| &stock.terms[..]))
    }

    pub(super) fn first_terms(&self, node: &Node) -> impl Iterator<Item = &'a Term> + use<'a> {
        self.first_lists(node).flatten()
    }

    /// Each object once.
    pub(super) fn members(&self, terms: Vec<&Term>, span: Span) -> Vec<Objects> {
        let spans: Map<_, _> = terms.into_iter().map(|term| (term.object, term.span)).collect();
        let once = spans.into_iter().map(|(object, span)| Term { object, count: 1, span });
        statement(self.items(&Vec::from_iter(once)), span)
    }

    /// `counts` is room to work in.
    fn membrane(&mut self, node: &Node, counts: &mut Counts) -> Fallible<Membrane> {
        for term in self.first_terms(node) {
            let (count, _) = counts.entry(term.object).or_insert((0, term.span));
            match count.checked_add(term.count) {
                Some(sum) => *count = sum,
                None => return fail(term.span, "these counts overflow"),
            }
        }
        let terms = counts.drain(..).map(|(object, (count, span))| Term { object, count, span });
        let objects = statement(self.items(&Vec::from_iter(terms)), node.span);
        // Emptying a large table would take long for each small membrane.
        counts.shrink_to(16);
        let mut children = Vec::with_capacity(node.children.len());
        for &child in &node.children {
            children.push(self.membrane(&self.ground.tree[child], counts)?);
        }
        Ok(Membrane {
            cell: false,
            label: self.label(node.address, node.span),
            generator: Generator::default(),
            charge: node.charge,
            objects,
            body: Body::default(),
            children,
        })
    }
}
