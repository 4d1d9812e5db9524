//! Evaluates rules, and the objects and membranes that they are made of.

use smallvec::SmallVec;
use vesicle_model::Span;

use super::{Interpreter, Value, past_limit};
use crate::arena::Slice;
use crate::ground::{Address, Contents, Label, LabelId, Membrane, Rule, Term, Weight};
use crate::names::{Key, Word};
use crate::report::{Fallible, advise, fail};
use crate::syntax::{self, Expr, Feature, Item};

const RULE_LIMIT: usize = vesicle_model::work_limit(2_000_000) as usize;
const OBJECT_LIMIT: usize = vesicle_model::work_limit(2_000_000) as usize;
const MENTION_LIMIT: usize = vesicle_model::work_limit(20_000_000) as usize;

/// Contents while they are being evaluated.
#[derive(Default)]
struct Draft {
    terms: SmallVec<[Term; 6]>,
    membranes: SmallVec<[Membrane; 2]>,
    dissolves: bool,
}

/// The membranes on a left side, from which those on the right inherit their labels.
type Counterparts = Slice<Membrane>;

impl Interpreter<'_> {
    pub(super) fn shapes(&mut self) -> Fallible<()> {
        for (&name, shapes) in &self.syntax.groups {
            let shapes = shapes.iter().map(|shape| self.rule(shape)).collect::<Fallible<_>>()?;
            self.out.ground.groups.insert(name, shapes);
        }
        self.out.ground.shape_membranes = self.out.ground.membranes.all().len();
        Ok(())
    }

    pub(super) fn add_rule(&mut self, rule: &syntax::Rule) -> Fallible<()> {
        if self.out.ground.rules.len() >= RULE_LIMIT {
            return past_limit(rule.span, RULE_LIMIT, "rules");
        }
        let rule = self.rule(rule)?;
        self.out.ground.rules.push(rule);
        Ok(())
    }

    #[inline(always)]
    fn rule(&mut self, rule: &syntax::Rule) -> Fallible<Rule> {
        let left = self.contents(rule.left, Slice::default(), rule.span)?;
        let right = self.contents(rule.right, left.membranes, rule.span)?;
        let (mut weight, mut group, exprs) = (None, None, &self.syntax.exprs);
        for feature in &self.syntax.features[rule.features] {
            let new = match *feature {
                Feature::Priority(expr) => {
                    let value = self.evaluate(&exprs[expr])?;
                    Weight::Priority(self.whole(value, &exprs[expr], "a priority")?.unwrap_or(0))
                }
                Feature::Probability(expr) => Weight::Probability(self.probability(&exprs[expr])?),
                Feature::Group(expr) => {
                    group = Some(self.string(&exprs[expr])?);
                    continue;
                }
            };
            if weight.replace(new).is_some() {
                return fail(rule.span, "a rule has one priority or one probability, not more");
            }
        }
        Ok(Rule { left, right, two_way: rule.two_way, weight, group, span: rule.span })
    }

    fn probability(&mut self, expr: &Expr) -> Fallible<f64> {
        /// What rounding may leave of `1 - p - q`.
        const SLACK: f64 = 1e-6;
        match self.numeric(expr)?.real().unwrap_or(0.0) {
            chance if (-SLACK..=1.0 + SLACK).contains(&chance) => Ok(chance.clamp(0.0, 1.0)),
            other => fail(expr.span, format!("a probability is from 0 to 1, but this is {other}")),
        }
    }

    fn string(&mut self, expr: &Expr) -> Fallible<Word> {
        match self.evaluate(expr)? {
            Value::Text(text) => Ok(text),
            _ => fail(expr.span, "expected a string"),
        }
    }

    #[inline(always)]
    pub(super) fn contents(
        &mut self,
        contents: syntax::Contents,
        counterparts: Counterparts,
        span: Span,
    ) -> Fallible<Contents> {
        if contents.items.is_empty() && contents.membranes.is_empty() {
            return Ok(Contents::default());
        }
        let mut draft = Draft::default();
        self.gather(contents, counterparts, &mut draft, span)?;
        let ground = &mut self.out.ground;
        Ok(Contents {
            terms: ground.terms.add_all(&draft.terms),
            membranes: ground.membranes.add_all(&draft.membranes),
            dissolves: draft.dissolves,
        })
    }

    fn gather(
        &mut self,
        contents: syntax::Contents,
        counterparts: Counterparts,
        draft: &mut Draft,
        span: Span,
    ) -> Fallible<()> {
        for item in &self.syntax.items[contents.items] {
            match *item {
                Item::Object { name, indices, count, span } => {
                    let count =
                        count.map_or(Ok(1), |count| self.count(&self.syntax.exprs[count]))?;
                    let mut key = Key::plain(name);
                    self.complete(&mut key, indices, span)?;
                    self.add_term(draft, &key, count, span)?;
                }
                Item::Dissolve => draft.dissolves = true,
                Item::Ranged(contents, iteration) => {
                    self.iterate(iteration, &mut |this| {
                        this.gather(contents, counterparts, draft, span).map(|()| None)
                    })?;
                }
            }
        }
        for membrane in &self.syntax.membranes[contents.membranes] {
            let on_the_left = &self.out.ground.membranes[counterparts];
            let twin = on_the_left.get(draft.membranes.len()).or(on_the_left.last()).copied();
            let (sign, span) = (membrane.sign, membrane.span);
            let Some(address) =
                self.address(membrane.address, span)?.or(twin.map(|twin| twin.address))
            else {
                return advise(
                    span,
                    "this membrane has no label",
                    "write one after it, as in `[ ]'1`",
                );
            };
            let inner = twin.map(|twin| twin.contents.membranes).unwrap_or_default();
            let contents = self.contents(membrane.contents, inner, span)?;
            draft.membranes.push(Membrane { sign, address, contents, span });
        }
        let ground = &self.out.ground;
        let stored = ground.terms.all().len() + ground.membranes.all().len();
        match stored + draft.terms.len() + draft.membranes.len() > MENTION_LIMIT {
            true => past_limit(span, MENTION_LIMIT, "mentions of objects and membranes"),
            false => Ok(()),
        }
    }

    fn count(&mut self, expr: &Expr) -> Fallible<u64> {
        match self.numeric(expr)? {
            Value::Int(int @ 0..) => Ok(int as u64),
            Value::Real(real) if real > -1.0 && real < u64::MAX as f64 => Ok(real as u64),
            Value::Missing => Ok(1),
            value => {
                let message =
                    format!("a count is from 0 to 2^64 - 1, but this is {}", self.show(value));
                fail(expr.span, message)
            }
        }
    }

    /// Indexes an object or a label. In P-Lingua 4 a string variable may stand for the name.
    #[inline(always)]
    fn complete(&mut self, key: &mut Key, indices: Slice<Expr>, span: Span) -> Fallible<()> {
        self.index(key, indices)?;
        if key.name.has_sigil()
            && let Value::Text(text) = self.load(&Key::plain(key.name), true, span)
        {
            key.name = text;
        }
        Ok(())
    }

    #[inline(always)]
    fn add_term(&mut self, draft: &mut Draft, key: &Key, count: u64, span: Span) -> Fallible<()> {
        self.work += 1;
        if count == 0 {
            return Ok(());
        }
        let object = self.out.ground.objects.intern(key) as usize;
        if object == self.slots.len() {
            if object >= OBJECT_LIMIT {
                return past_limit(span, OBJECT_LIMIT, "different objects");
            }
            self.slots.push(0);
        }
        match draft.terms.get_mut(self.slots[object] as usize) {
            Some(term) if term.object == object as u32 => match term.count.checked_add(count) {
                Some(sum) => term.count = sum,
                None => return fail(span, "these counts overflow"),
            },
            _ => {
                self.slots[object] = draft.terms.len() as u32;
                draft.terms.push(Term { object: object as u32, count, span });
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn address(
        &mut self,
        address: Slice<syntax::Label>,
        span: Span,
    ) -> Fallible<Option<Address>> {
        let [label, rest @ ..] = &self.syntax.labels[address] else { return Ok(None) };
        let label = self.label(label, span)?;
        let environment = rest.first().map(|label| self.label(label, span)).transpose()?;
        Ok(Some(Address { label, environment }))
    }

    fn label(&mut self, label: &syntax::Label, span: Span) -> Fallible<LabelId> {
        let label = match *label {
            syntax::Label::Number(number) => Label::Number(number.into()),
            syntax::Label::Named(name, indices) => {
                let mut key = Key::plain(name);
                self.complete(&mut key, indices, span)?;
                Label::Named(key)
            }
            syntax::Label::Computed(expr) => {
                let expr = &self.syntax.exprs[expr];
                match self.evaluate(expr)? {
                    Value::Text(text) => (self.out.names[text].parse())
                        .map_or(Label::Named(Key::plain(text)), Label::Number),
                    value => Label::Number(self.whole(value, expr, "a label")?.unwrap_or(1)),
                }
            }
        };
        Ok(self.out.ground.labels.insert_full(label).0 as LabelId)
    }
}
