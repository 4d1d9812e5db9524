//! The sides, guards and effect of a written rule, as terms, links and binders.

use vesicle_model::{self as model, Diagnostic, Item, Name, Parcel};
use vesicle_values::Type;

use super::Compiler;
use super::frame::{Frame, Role};
use super::mentions::{Mentions, misplaced};
use super::structure::ends;
use crate::program::rule::{
    Binder, Effect, Guard, Link, Making, Need, Offspring, Place, Rule, Selection, Source, Term,
};

pub(super) struct Draft<'c, 'a, 'f> {
    compiler: &'c Compiler<'a>,
    mentions: &'c mut Mentions<'a>,
    frame: &'c mut Frame<'f>,
    pub links: Vec<Link>,
    rule: &'c mut Rule,
    /// What the right side calls each binder, and its type.
    bound: Vec<(&'a str, Type)>,
}

fn need(terms: Vec<Term>) -> Need {
    Need { terms: terms.into(), overlapping: false }
}

/// Keeps no spare room where there is only one list, as there nearly always is.
fn append(terms: &mut Vec<Term>, more: Vec<Term>) {
    if terms.is_empty() { *terms = more } else { terms.extend(more) }
}

fn same_place(a: &model::Place, b: &model::Place) -> bool {
    use model::Place::{At, In, Out};
    match (a, b) {
        (Out, Out) | (In(None), In(None)) => true,
        (In(Some(a)), In(Some(b))) | (At(a), At(b)) => a.same_as(b),
        _ => false,
    }
}

impl<'c, 'a, 'f> Draft<'c, 'a, 'f> {
    #[inline]
    pub fn new(
        compiler: &'c Compiler<'a>,
        mentions: &'c mut Mentions<'a>,
        frame: &'c mut Frame<'f>,
        rule: &'c mut Rule,
    ) -> Self {
        Draft { compiler, mentions, frame, links: Vec::new(), rule, bound: Vec::new() }
    }

    pub fn rewrite(&mut self, rewrite: &'a model::Rewrite) -> Result<(), Diagnostic> {
        self.rule.consumed.terms = self.left(&rewrite.left, None)?.into();
        let mut drawn: Vec<&model::Place> = Vec::new();
        for parcel in &rewrite.drawn {
            let link = self.link(&drawn, parcel)?;
            drawn.extend((link == drawn.len()).then_some(&parcel.place));
            agree(&mut self.links[link].when, parcel)?;
            let terms = self.left(&parcel.objects, Some(link))?;
            append(&mut self.links[link].consumed, terms);
            (self.links[link].bound, self.links[link].draws) = (true, true);
        }
        self.rule.produced = self.right(&rewrite.right, None)?.into();
        for parcel in &rewrite.sent {
            let link = self.link(&drawn, parcel)?;
            agree(&mut self.links[link].becomes, parcel)?;
            let terms = self.right(&parcel.objects, Some(link))?;
            append(&mut self.links[link].produced, terms);
            self.links[link].bound |= parcel.charge.is_some();
        }
        if let Some(effect) = &rewrite.effect {
            self.rule.extras_mut().effect = Some(self.effect(effect)?);
        }
        self.rule.becomes = rewrite.becomes;
        Ok(())
    }

    /// The link of a place on the left side, or else a new one.
    fn link(&mut self, drawn: &[&model::Place], parcel: &Parcel) -> Result<usize, Diagnostic> {
        if let Some(link) = drawn.iter().position(|place| same_place(place, &parcel.place)) {
            return Ok(link);
        }
        let mut label = |label| self.compiler.label(self.frame, label);
        let place = match &parcel.place {
            model::Place::Out => Place::Parent,
            model::Place::In(child) => Place::Child(child.as_ref().map(label).transpose()?),
            model::Place::At(target) => Place::Anywhere(label(target)?),
        };
        Ok(self.add_link(place))
    }

    fn add_link(&mut self, place: Place) -> usize {
        self.links.reserve_exact(usize::from(self.links.is_empty()));
        self.links.push(Link {
            place,
            when: None,
            becomes: None,
            consumed: Vec::new(),
            produced: Vec::new(),
            bound: false,
            draws: false,
        });
        self.links.len() - 1
    }

    pub fn exchange(&mut self, exchange: &'a model::Exchange) -> Result<(), Diagnostic> {
        let (gives, takes) = if exchange.first.is_environment() {
            (&exchange.takes, &exchange.gives)
        } else {
            (&exchange.gives, &exchange.takes)
        };
        let (owner, partner) = ends(exchange);
        let place = Place::Neighbour(self.compiler.label(self.frame, partner)?);
        let link = self.add_link(place);
        let first = self.rule.extras().binders.len();
        let (given, taken) = (self.left(gives, None)?, self.left(takes, Some(link))?);
        if let Some(each) = gives.iter().find(|item| matches!(item, Item::Each { .. })) {
            return Err(misplaced(each, "in an exchange"));
        }
        for number in first..self.rule.extras().binders.len() {
            let extras = self.rule.extras_mut();
            let Binder { carrier, link: from, .. } = extras.binders[number];
            let (source, link) = (Source::Moved(number), from.xor(Some(link)));
            extras.makings.push(Making { carrier, source, link });
        }
        // A cell may find its partner only once it has divided, which wakes no other cell.
        let bound = owner.name.text == partner.name.text;
        self.links[link] = Link {
            consumed: taken.clone(),
            produced: given.clone(),
            bound,
            draws: !takes.is_empty(),
            ..self.links[link].clone()
        };
        (self.rule.consumed, self.rule.produced) = (need(given), taken.into());
        self.rule.exchange = true;
        Ok(())
    }

    #[inline(always)]
    fn left(&mut self, items: &'a [Item], link: Option<usize>) -> Result<Vec<Term>, Diagnostic> {
        let mut terms = Vec::with_capacity(items.len());
        for item in items {
            match item {
                Item::Copies { object, count } => {
                    self.mentions.add_term(&mut terms, self.frame, object, count.as_deref())?
                }
                Item::Each { name, indices } if link.is_none() => {
                    self.rule.extras_mut().each.push(self.mentions.each(self.frame, name, indices)?)
                }
                Item::Bind { name, selection, variable } => {
                    self.bind(name, selection, variable, link, None)?
                }
                other => return Err(misplaced(other, "here")),
            }
        }
        Ok(terms)
    }

    #[inline(always)]
    fn right(&mut self, items: &'a [Item], link: Option<usize>) -> Result<Vec<Term>, Diagnostic> {
        let mut terms = Vec::with_capacity(items.len());
        for item in items {
            match item {
                Item::Copies { object, count } => {
                    self.mentions.add_term(&mut terms, self.frame, object, count.as_deref())?
                }
                Item::Value { name, value } => {
                    let (carrier, scope) = (self.compiler.carrier(name)?, self.compiler.scope);
                    self.frame.reads |= self.frame.variables_of(value);
                    let locals = [self.frame.locals(), self.bound.clone()].concat();
                    let source = Source::Computed(
                        scope.objects()[carrier].compile_product(scope, value, &locals)?,
                    );
                    self.rule.extras_mut().makings.push(Making { carrier, source, link });
                }
                other => return Err(misplaced(other, "on a right side")),
            }
        }
        Ok(terms)
    }

    pub fn guard(
        &mut self,
        number: usize,
        items: &'a [Item],
        inhibits: bool,
    ) -> Result<Guard, Diagnostic> {
        let (mut terms, mut carriers) = (Vec::new(), Vec::new());
        for item in items {
            match item {
                Item::Copies { object, count } => {
                    self.mentions.add_term(&mut terms, self.frame, object, count.as_deref())?
                }
                Item::Bind { name, selection, variable } => {
                    carriers.push(self.compiler.carrier(name)?);
                    if !inhibits {
                        self.bind(name, selection, variable, None, Some(number))?;
                    }
                }
                other => return Err(misplaced(other, "in a promoter or inhibitor")),
            }
        }
        Ok(Guard { need: need(terms), carriers: carriers.into(), inhibits })
    }

    fn bind(
        &mut self,
        name: &Name,
        selection: &model::Selection,
        variable: &'a Name,
        link: Option<usize>,
        promoter: Option<usize>,
    ) -> Result<(), Diagnostic> {
        let carrier = self.compiler.carrier(name)?;
        let declared = &self.compiler.scope.objects()[carrier];
        let selection = match selection {
            model::Selection::One => Selection::One,
            model::Selection::All => Selection::All,
            model::Selection::Best(count) if declared.is_scored() => {
                Selection::Best(self.frame.form(count, Role::Count)?.0)
            }
            model::Selection::Best(_) => {
                let error = Diagnostic::error(
                    name.span,
                    format!("`{}` has no score, so none of them is best", name.text),
                );
                return Err(error.hint("add `scored by` and a function to its declaration"));
            }
        };
        let text = if variable.text == "_" { "" } else { variable.text.as_str() };
        if !text.is_empty()
            && (self.bound.iter().any(|(other, _)| *other == text)
                || self.frame.variable(text).is_some())
        {
            return Err(Diagnostic::error(
                variable.span,
                format!("`{text}` is already a variable of this rule"),
            ));
        }
        self.bound.push((
            text,
            if matches!(selection, Selection::One) {
                declared.ty().clone()
            } else {
                declared.list_type()
            },
        ));
        self.rule.extras_mut().binders.push(Binder { carrier, selection, link, promoter });
        Ok(())
    }

    fn effect(&mut self, effect: &'a model::Effect) -> Result<Effect, Diagnostic> {
        Ok(match effect {
            model::Effect::Dissolve => Effect::Dissolve,
            model::Effect::Divide(daughters) => Effect::Divide(self.offspring(daughters, false)?),
            model::Effect::Create(children) => Effect::Create(self.offspring(children, true)?),
            model::Effect::Separate(names) => {
                Effect::Separate([self.compiler.set(&names[0])?, self.compiler.set(&names[1])?])
            }
        })
    }

    fn offspring(
        &mut self,
        offspring: &'a [model::Offspring],
        created: bool,
    ) -> Result<Box<[Offspring]>, Diagnostic> {
        let compile = |new: &'a model::Offspring| {
            if new.label.as_ref().map_or(created, model::Label::is_environment) {
                return Err(Diagnostic::error(
                    new.span,
                    "this membrane needs a label other than `env`",
                )
                .hint("write `{label: objects}`"));
            }
            let label = new
                .label
                .as_ref()
                .map(|label| self.compiler.label(self.frame, label))
                .transpose()?;
            let objects = self.mentions.plain(self.frame, &new.objects, "in a new membrane")?;
            Ok(Offspring { label, objects, charge: new.charge })
        };
        offspring.iter().map(compile).collect()
    }
}

fn agree(charge: &mut Option<model::Charge>, parcel: &Parcel) -> Result<(), Diagnostic> {
    if charge.zip(parcel.charge).is_some_and(|(a, b)| a != b) {
        return Err(Diagnostic::error(parcel.span, "this rule gives one membrane two charges"));
    }
    *charge = charge.or(parcel.charge);
    Ok(())
}
