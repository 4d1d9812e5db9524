//! From a system as written to a program: unfold the membranes, compile each kind's rules,
//! lay out the ids, and find the conflicts.

mod conflicts;
mod draft;
mod frame;
mod geography;
mod kinds;
mod labels;
mod link;
mod lower;
mod mentions;
mod priority;
mod probability;
mod reached;
mod rule;
mod structure;
mod suspects;
mod threads;
mod warnings;

use hashbrown::HashMap;
use smol_str::SmolStr;
use vesicle_model::{Diagnostic, Expr, Item, Name, Objects, System};
use vesicle_values::{Arguments, Carrier, Scope};

use crate::IndexMap;
use crate::circuit::Wired;
use crate::program::{Program, Stock};
use frame::{Contexts, Frame, Role};
use mentions::{Mentions, misplaced};
use structure::Structure;

/// The most errors that are reported at once.
const ERROR_LIMIT: usize = 20;

/// The most counts that one statement may give.
const STOCK_LIMIT: u64 = vesicle_model::work_limit(1 << 31);

struct Compiler<'a> {
    system: &'a System,
    scope: &'a Scope,
    errors: Vec<Diagnostic>,
    program: Program,
    /// Those of the stocks.
    mentions: Mentions<'a>,
    structure: Structure<'a>,
    /// The number of membranes and labels unfolded so far.
    unfolded: u64,
    groups: HashMap<SmolStr, usize>,
    supply: Vec<Stock>,
    sets: IndexMap<SmolStr, Vec<Stock>>,
    /// For each name of a rule, the `priority` statements at the top level that use it.
    top_priorities: HashMap<&'a str, Vec<usize>>,
    /// For each of them, whether some membrane has all its rules.
    top_priority_holds: Vec<bool>,
}

/// Fills in a system's parameters, checks it, and compiles it.
///
/// # Errors
///
/// The faults found, in written order.
#[tracing::instrument(skip_all)]
pub fn compile(system: &System, arguments: &Arguments) -> Result<Program, Vec<Diagnostic>> {
    let scope = Scope::new(&system.definitions, arguments)?;
    let program = Program {
        mode: system.mode,
        priorities: system.priorities,
        choice: system.choice,
        phases: system.phases.iter().map(|phase| phase.text.clone()).collect(),
        carriers: scope.objects().to_vec(),
        ..Program::default()
    };
    let mut compiler = Compiler {
        system,
        scope: &scope,
        errors: Vec::new(),
        program,
        mentions: Mentions::default(),
        structure: Structure::default(),
        unfolded: 0,
        groups: HashMap::new(),
        supply: Vec::new(),
        sets: IndexMap::default(),
        top_priorities: HashMap::new(),
        top_priority_holds: Vec::new(),
    };
    compiler.declarations();
    compiler.unfold();
    compiler.index_top_priorities();
    let batches = compiler.kinds();
    compiler.output();
    if compiler.errors.is_empty() {
        let linked = compiler.link(batches);
        compiler.report(linked);
    }
    let Compiler { mut errors, mut program, .. } = compiler;
    if !errors.is_empty() {
        // A rule that holds for several kinds is compiled, and fails, for each.
        errors.sort_by_key(|error| error.span);
        errors.dedup_by_key(|error| error.span);
        errors.truncate(ERROR_LIMIT);
        return Err(errors);
    }
    program.wired = Wired::new(&program);
    conflicts::arrange(&mut program, false);
    let mut orders = program.kinds.iter().flat_map(|kind| &kind.orders);
    program.has_weak_ranks =
        program.ranks_in_contest() && orders.any(|order| !order.edges.is_empty());
    Ok(program)
}

impl<'a> Compiler<'a> {
    fn report<T>(&mut self, outcome: Result<T, Diagnostic>) -> Option<T> {
        outcome.map_err(|error| self.errors.push(error)).ok()
    }

    fn count(&mut self, expr: &Expr) -> Option<u64> {
        let form = Frame::new(self.scope, &Contexts::top(), &[]).form(expr, Role::Count);
        self.report(form).map(|(form, _)| form.eval(&[]) as u64)
    }

    fn declarations(&mut self) {
        let system = self.system;
        let mut tags = HashMap::new();
        for name in system.phases.iter().chain(system.groups.iter().map(|group| &group.name)) {
            if let Some(first) = tags.insert(&name.text, name.span) {
                let error = Diagnostic::error(
                    name.span,
                    format!("`{}` is already a phase or a group", name.text),
                );
                self.errors.push(error.related(first, "it is declared here"));
            }
        }
        for (number, group) in system.groups.iter().enumerate() {
            let bound = self.count(&group.bound).unwrap_or(1);
            self.program.group_bounds.push(bound);
            self.groups.insert(group.name.text.clone(), number);
        }
        self.program.halt_after = system.halt_after.as_ref().and_then(|steps| self.count(steps));
        for alphabet in &system.alphabets {
            let stocks = self.stocks(
                std::slice::from_ref(&alphabet.objects),
                &Contexts::top(),
                &[],
                Some("in an alphabet"),
            );
            self.sets.entry(alphabet.name.text.clone()).or_default().extend(stocks);
        }
    }

    fn set(&self, name: &Name) -> Result<usize, Diagnostic> {
        self.sets.get_index_of(&name.text).ok_or_else(|| {
            let error = Diagnostic::error(name.span, format!("unknown alphabet `{}`", name.text));
            error
                .suggest(&name.text, self.sets.keys().map(SmolStr::as_str))
                .hint(format!("declare it, as in `alphabet {}: a b;`", name.text))
        })
    }

    fn output(&mut self) {
        let Some(label) = &self.system.output else {
            return self.program.outputs.push(crate::LabelId::ENVIRONMENT);
        };
        let program = &self.program;
        let family = program.labels().filter(|&id| program.label(id).name() == label.name.text);
        let family = Vec::from_iter(family.filter(|_| label.indices.is_empty()));
        if family.is_empty() || family.iter().any(|&id| program.label(id).indices().is_empty()) {
            let label = self.label(&mut Frame::new(self.scope, &Contexts::top(), &[]), label);
            let label = self.report(label).map(|label| label.eval(&self.program.labels, &[]));
            self.program.outputs.extend(label);
        } else {
            self.program.outputs = family;
        }
    }

    /// `only_plain` names the place, if objects with values cannot stand there.
    fn stocks(
        &mut self,
        statements: &'a [Objects],
        contexts: &Contexts,
        names: &[SmolStr],
        only_plain: Option<&str>,
    ) -> Vec<Stock> {
        let mut stocks = Vec::with_capacity(statements.len());
        for objects in statements {
            let stock = self.stock(objects, Frame::new(self.scope, contexts, names), only_plain);
            stocks.extend(self.report(stock));
        }
        stocks
    }

    fn stock(
        &mut self,
        objects: &'a Objects,
        mut frame: Frame,
        only_plain: Option<&str>,
    ) -> Result<Stock, Diagnostic> {
        frame.generate(&objects.generator)?;
        let has_values = objects.multiset.iter().any(|item| matches!(item, Item::Value { .. }));
        let size = frame.size().saturating_mul(objects.multiset.len() as u64);
        if has_values && size > Carrier::MOST {
            return Err(Carrier::too_many("this statement gives", objects.span));
        } else if size > STOCK_LIMIT {
            let message = format!(
                "this gives up to {size} objects, and the limit for one statement is {STOCK_LIMIT}"
            );
            return Err(
                Diagnostic::limit(objects.span, message).hint("narrow its ranges, or split it")
            );
        }
        let (mut terms, mut values) = (Vec::with_capacity(objects.multiset.len()), Vec::new());
        for item in &objects.multiset {
            match (item, only_plain) {
                (Item::Copies { object, count }, _) => {
                    self.mentions.add_term(&mut terms, &mut frame, object, count.as_deref())?
                }
                (Item::Value { name, value }, None) => {
                    let carrier = self.carrier(name)?;
                    values.push((
                        carrier,
                        self.scope.objects()[carrier].compile_product(
                            self.scope,
                            value,
                            &frame.locals(),
                        )?,
                    ));
                }
                (other, _) => {
                    return Err(misplaced(
                        other,
                        only_plain.unwrap_or("among a membrane's first objects"),
                    ));
                }
            }
        }
        Ok(Stock { span: objects.span, nest: frame.take_nest(), terms, values })
    }
}
