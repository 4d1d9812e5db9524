//! Building the first configuration from the `objects` statements.

use std::ops::ControlFlow;

use rayon::prelude::*;
use vesicle_model::{Diagnostic, Span};

use crate::program::form::locals;
use crate::program::rule::Term;
use crate::program::{Program, Stock};
use crate::random::{Key, Purpose};
use crate::step::{Configuration, Fault, MEMBRANE_BYTES, Moment, out_of_memory};
use crate::store::{
    Amounts, Batch, Contents, ENTRY_BYTES, ENVIRONMENT, Holdings, Lane, Multiset, Overflow, Sweep,
    Tree, Valued,
};
use crate::tuning::Tuning;

/// Entries or counts gathered before they are added up.
const BATCH: u64 = 1 << 22;

impl Stock {
    /// Adds the statement's plain objects to `objects`.
    pub(crate) fn pour(
        &self,
        context: &[i64],
        objects: &mut Multiset,
        tuning: &Tuning,
    ) -> Result<(), Overflow> {
        let mut variables = vec![0; self.nest.width()];
        variables[..self.nest.first].copy_from_slice(context);
        let mut batch = Batch::default();
        let single = |term: &Term, variables: &[i64], batch: &mut Batch| {
            batch.entries.extend(Some(term.eval(variables)).filter(|entry| entry.1 > 0));
        };
        if self.nest.loops.is_empty() {
            self.terms
                .iter()
                .filter(|_| self.nest.admits(&variables))
                .for_each(|term| single(term, &variables, &mut batch));
            return objects.add(&mut batch, tuning);
        }
        let flow = self.nest.for_each_lane(
            &mut variables,
            &[],
            &mut |variables, variable, (low, high)| {
                let len = (high - low) as u64 + 1;
                for term in &self.terms {
                    variables[variable] = low;
                    let regular = len >= tuning.lane
                        && self.nest.filter.as_ref().is_none_or(|filter| !filter.reads(variable));
                    if let Some(stride) =
                        term.object.slope(variable).filter(|&slope| regular && slope > 0)
                    {
                        if self.nest.admits(variables) {
                            let lane = Lane {
                                start: term.object.eval(variables) as u64,
                                stride: stride as u64,
                                len,
                            };
                            let amounts = Amounts::Scaled(
                                term.count.eval_along(variables, variable, len as usize),
                                1,
                            );
                            batch.sweeps.push(Sweep { lane, amounts });
                        }
                        continue;
                    }
                    for value in low..=high {
                        variables[variable] = value;
                        if self.nest.admits(variables) {
                            single(term, variables, &mut batch);
                        }
                        if batch.entries.len() as u64 > BATCH.max(objects.work() / 16)
                            && let Err(overflow) = objects.add(&mut batch, tuning)
                        {
                            return ControlFlow::Break(overflow);
                        }
                    }
                }
                ControlFlow::Continue(())
            },
        );
        flow.break_value().map_or_else(|| objects.add(&mut batch, tuning), Err)
    }
}

impl Configuration {
    pub(crate) fn first(moment: &Moment) -> Result<Configuration, Diagnostic> {
        let Moment { program, key, tuning, .. } = *moment;
        check_memory(moment)?;
        let tree = Tree::founded(program, tuning);
        let fill = |region: usize| {
            let holdings = fill(program, region as u32, key, tuning)?;
            Ok(Contents::new(holdings, tree.len() > tuning.crowd))
        };
        let cost = |stock: &Stock| {
            stock.nest.size().saturating_mul((stock.terms.len() + 500 * stock.values.len()) as u64)
        };
        let stocks = program.founders.iter().flat_map(|founder| &program.stocks[founder.stocks]);
        let work = stocks.map(cost).fold(100 * tree.len() as u64, u64::saturating_add);
        let contents: Vec<Result<_, Fault>> = if tuning.pieces(work) > 1 {
            (0..tree.len()).into_par_iter().with_max_len(64).map(fill).collect()
        } else {
            (0..tree.len()).map(fill).collect()
        };
        let contents = contents
            .into_iter()
            .collect::<Result<_, _>>()
            .map_err(|fault| fault.describe(program, &tree))?;
        Ok(Configuration { tree, contents })
    }
}

/// Refuses a first configuration that cannot fit, before any of it is built.
fn check_memory(&Moment { program, memory, tuning, .. }: &Moment) -> Result<(), Diagnostic> {
    // A count lies in a block, and on its way there in a sweep.
    const COUNT_BYTES: u64 = 16;
    let regions = program.founders.len();
    let entry = if regions > tuning.crowd { 2 } else { ENTRY_BYTES };
    let mut bytes = regions as u64 * MEMBRANE_BYTES;
    if bytes > memory {
        return Err(out_of_memory(format!("{} membranes", regions - 1), memory, Span::default()));
    }
    for founder in &program.founders {
        for stock in &program.stocks[founder.stocks] {
            let instances = stock.nest.size_in(&founder.context);
            let each = if stock.nest.loops.is_empty() { entry } else { COUNT_BYTES };
            let counts = stock.terms.iter().map(|term| term.whole_lane().len.min(instances) * each);
            let values = stock.values.iter().map(|(carrier, code)| {
                let carrier = &program.carriers[*carrier];
                let made = instances.saturating_mul(carrier.made_by(code).unwrap_or(1) as u64);
                made.saturating_mul(Valued::bytes_of(carrier))
            });
            bytes = counts.chain(values).fold(bytes, u64::saturating_add);
            if bytes > memory {
                let what = "the objects of the first configuration";
                return Err(out_of_memory(what, memory, stock.span));
            }
        }
    }
    Ok(())
}

fn fill(program: &Program, region: u32, key: Key, tuning: &Tuning) -> Result<Holdings, Fault> {
    let founder = &program.founders[region as usize];
    let mut holdings = Holdings::default();
    let mut rng = None;
    for stock in &program.stocks[founder.stocks] {
        let overflow = |Overflow(object)| Fault::Overflow { region, object, span: stock.span };
        stock.pour(&founder.context, &mut holdings.objects, tuning).map_err(overflow)?;
        let mut made = Vec::new();
        for (carrier, code) in &stock.values {
            let rng = rng.get_or_insert_with(|| key.stream(Purpose::Values, region));
            stock.nest.try_for_all(&[&founder.context], |_, variables| {
                Valued::make(&program.carriers, *carrier, code, &locals(variables), rng)
                    .map(|values| made.extend(values))
            })?;
        }
        holdings.values.add(made.into_iter(), tuning);
    }
    if region == ENVIRONMENT {
        let mut supplied =
            holdings.objects.entries().filter(|entry| program.supply.count(entry.0) > 0).collect();
        holdings.objects.update(&mut supplied, &mut Vec::new()).map_err(Fault::overflow(region))?;
    }
    Ok(holdings)
}
