//! `[item for x in domain where condition]`

use vesicle_model::{Domain, Expr, Generator, Span};

use super::{Compiler, mismatch};
use crate::eval::{check_turns, range_length};
use crate::fault::Fallible;
use crate::node::{Comprehension, Node, Op, Over};
use crate::types::Type;
use crate::value::Value;

impl Compiler<'_> {
    #[inline(never)]
    pub(super) fn comprehension(
        &mut self,
        item: &Expr,
        generator: &Generator,
        span: Span,
    ) -> Fallible<Node> {
        let guarded = self.context.guarded;
        let mut loops = Vec::new();
        let mut turns = Some(1usize);
        for each in &generator.loops {
            self.descend(1, each.variable.span)?;
            let (over, ty, length) = self.domain(&each.domain)?;
            turns = turns.zip(length).map(|(outer, inner)| outer.saturating_mul(inner));
            // An empty range is the usual way to say that a case does not arise.
            self.context.guarded |= matches!(over, Over::Range(..)) && length.unwrap_or(0) == 0;
            self.open_frame(&each.variable, ty);
            loops.push(over);
        }
        check_turns(turns.unwrap_or(0))?;
        let filter =
            generator.filter.as_deref().map(|filter| self.condition(filter)).transpose()?;
        self.context.guarded |= filter.is_some();
        let item = self.compile(item)?;
        self.context.guarded = guarded;
        self.depth -= loops.len();
        loops.iter().for_each(|_| self.close_frame());

        let ty = item.ty.clone().repeated(turns.filter(|_| filter.is_none()));
        let parts = Comprehension { loops, filter, item };
        Ok(Node::new(Op::Comprehension(Box::new(parts)), ty, span))
    }

    /// What a loop runs over, the type of its variable, and its length if that is known.
    fn domain(&mut self, domain: &Domain) -> Fallible<(Over, Type, Option<usize>)> {
        match domain {
            Domain::Range(low, high) => {
                let (low, high) = (self.number(low, "a bound")?, self.number(high, "a bound")?);
                let known = |bound: &Node| bound.constant().and_then(Value::whole);
                let length =
                    known(&low).zip(known(&high)).map(|(low, high)| range_length(low, high));
                Ok((Over::Range(low, high), Type::INT, length))
            }
            Domain::Elements(items) => {
                let items = self.compile(items)?;
                let Some(ty) = items.ty.item() else {
                    return Err(mismatch(
                        &items,
                        "`for` needs a range such as 1..n, a list or an array",
                    ));
                };
                let length = items.ty.length();
                Ok((Over::Items(items), ty, length))
            }
        }
    }
}
