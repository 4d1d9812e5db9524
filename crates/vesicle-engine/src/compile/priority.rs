//! `priority` statements as a graph.

use hashbrown::HashMap;
use petgraph::Direction::{Incoming, Outgoing};
use petgraph::algo::{kosaraju_scc, toposort};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;
use smol_str::SmolStr;
use vesicle_model::{self as model, Diagnostic, Span, Symbol};

use super::Compiler;
use super::frame::{Contexts, Frame, Role};
use super::kinds::Named;
use super::structure::Section;
use crate::IndexMap;
use crate::program::alphabet::{Indices, Spelled};
use crate::program::form::Form;
use crate::program::nest::Nest;
use crate::program::order::{Order, Vertex};

/// The most instances of one `priority` statement.
const INSTANCE_LIMIT: u64 = vesicle_model::work_limit(1 << 24);

pub(super) struct Statement<'s, 'a> {
    pub priority: &'a model::Priority,
    pub names: Vec<SmolStr>,
    /// Where it is written, and where that section's variables start; none at the top level.
    pub section: Option<(&'s Section<'a>, usize)>,
}

/// A rule's name and position, and the indices that it is given.
type Member<'a> = (&'a str, u32, Vec<Form>);

struct Ranks<'a> {
    span: Span,
    nest: Nest,
    ranks: Vec<Vec<Member<'a>>>,
    differs_by_label: bool,
}

fn unknown_rule<'n>(
    rule: &Symbol,
    known: impl IntoIterator<Item = &'n str>,
    place: &str,
) -> Diagnostic {
    let name = &rule.name.text;
    Diagnostic::error(rule.name.span, format!("no rule {place} is named `{name}`"))
        .suggest(name, known)
}

impl<'a> Compiler<'a> {
    /// One order, or one for each context. `complete` says that every named rule was compiled.
    pub(super) fn orders(
        &mut self,
        statements: &[Statement<'_, 'a>],
        named: &Named,
        contexts: &Contexts,
        rules: usize,
        complete: bool,
    ) -> Vec<Order> {
        let compiled: Vec<_> =
            statements.iter().map(|statement| self.ranks(statement, named, contexts)).collect();
        let compiled: Vec<_> =
            compiled.into_iter().filter_map(|ranks| self.report(ranks)).collect();
        if compiled.is_empty() || !complete || contexts.values.is_empty() {
            return vec![Order::default()];
        }
        let distinct = if compiled.iter().any(|ranks| ranks.differs_by_label) {
            contexts.values.len()
        } else {
            1
        };
        let orders = contexts.values[..distinct]
            .iter()
            .map(|context| Graph::new(&compiled, context, rules).into_order());
        self.report(orders.collect()).unwrap_or_else(|| vec![Order::default()])
    }

    fn ranks(
        &self,
        statement: &Statement<'_, 'a>,
        named: &Named,
        contexts: &Contexts,
    ) -> Result<Ranks<'a>, Diagnostic> {
        let model::Priority { ranks, generator, span } = statement.priority;
        let mut frame = Frame::new(self.scope, contexts, &statement.names);
        frame.generate(generator)?;
        if frame.nest.size() > INSTANCE_LIMIT {
            return Err(Diagnostic::limit(
                *span,
                format!("a `priority` statement may have at most {INSTANCE_LIMIT} instances"),
            )
            .hint("rank whole schemas, by their names without indices"));
        }
        let mut member = |symbol: &'a Symbol| {
            let name = symbol.name.text.as_str();
            let Some(&(position, rule)) = named.get(name) else {
                return statement
                    .section
                    .map(|_| Err(unknown_rule(symbol, named.keys().copied(), "of this membrane")));
            };
            let (given, variables) = (symbol.indices.len(), rule.generator.loops.len());
            if given > variables {
                let message = format!(
                    "`{name}` has fewer variables ({variables}) than it is given indices ({given})"
                );
                return Some(Err(Diagnostic::error(symbol.span, message)
                    .related(rule.span, "indices fix the variables after its `for`")));
            }
            let indices = symbol.indices.iter().map(|index| Ok(frame.form(index, Role::Index)?.0));
            Some(indices.collect::<Result<_, _>>().map(|indices| (name, position, indices)))
        };
        let ranks = ranks.iter().map(|rank| rank.iter().filter_map(&mut member).collect());
        let mut ranks = ranks.collect::<Result<Vec<Vec<Member>>, Diagnostic>>()?;
        ranks.retain(|rank| !rank.is_empty());
        if let Some((section, offset)) = statement.section {
            section.check_reads(frame.reads >> offset, *span)?;
        }
        let differs_by_label = frame.reads & ((1 << frame.nest.first) - 1) != 0;
        Ok(Ranks { span: *span, nest: frame.nest, ranks, differs_by_label })
    }

    /// Lists, for each name, the statements at the top level that use it.
    pub(super) fn index_top_priorities(&mut self) {
        for (number, priority) in self.structure.priorities.iter().enumerate() {
            for rule in priority.ranks.iter().flatten() {
                self.top_priorities.entry(&rule.name.text).or_default().push(number);
            }
        }
        self.top_priority_holds = vec![false; self.structure.priorities.len()];
    }

    pub(super) fn check_top_priorities(&mut self, sections: &[Section]) {
        let rules = sections.iter().flat_map(|section| &section.rules);
        let known = rules.filter_map(|rule| Some(rule.name.as_ref()?.text.as_str()));
        let failed = self
            .structure
            .priorities
            .iter()
            .zip(&self.top_priority_holds)
            .filter(|(_, holds)| !**holds);
        for (priority, _) in failed.take(super::ERROR_LIMIT) {
            let unknown = priority
                .ranks
                .iter()
                .flatten()
                .find(|rule| known.clone().all(|name| name != rule.name.text));
            self.errors.push(match unknown {
                Some(rule) => unknown_rule(rule, known.clone(), "in this file"),
                None => Diagnostic::error(
                    priority.span,
                    "these rules belong to different membranes",
                )
                .hint(
                    "rules are compared within one membrane; an exchange belongs to its first cell",
                ),
            });
        }
    }
}

/// What a name with some indices stands for. Its instances sit at `own`; what is above all of
/// them leads to `entry`, and what is below any of them is reached from `exit`.
#[derive(Clone, Copy)]
struct Gate {
    entry: NodeIndex,
    own: NodeIndex,
    exit: NodeIndex,
}

struct Graph<'a> {
    /// Declared edges carry their statement's span.
    graph: DiGraph<(), Option<Span>>,
    gates: IndexMap<(u32, Indices), (Gate, &'a str)>,
    /// For each rule, the most indices that it is given.
    depths: Vec<usize>,
}

impl<'a> Graph<'a> {
    fn new(statements: &[Ranks<'a>], context: &Indices, rules: usize) -> Graph<'a> {
        let mut this =
            Graph { graph: DiGraph::new(), gates: IndexMap::default(), depths: vec![0; rules] };
        for (_, rule, indices) in statements.iter().flat_map(|statement| &statement.ranks).flatten()
        {
            this.depths[*rule as usize] = indices.len().max(this.depths[*rule as usize]);
        }
        for Ranks { span, nest, ranks, .. } in statements {
            let Ok(()) =
                nest.try_for_all::<std::convert::Infallible>(&[context], |_, variables| {
                    // A hub between two ranks takes one edge for each member, not for each pair.
                    let mut above = None;
                    for (number, rank) in ranks.iter().enumerate() {
                        let below = (number + 1 < ranks.len()).then(|| this.graph.add_node(()));
                        for (name, rule, indices) in rank {
                            let indices: Indices =
                                indices.iter().map(|index| index.eval(variables)).collect();
                            let gate = this.gate(name, *rule, &indices);
                            let edges = above
                                .map(|hub| (hub, gate.entry))
                                .into_iter()
                                .chain(below.map(|hub| (gate.exit, hub)));
                            this.graph
                                .extend_with_edges(edges.map(|(from, to)| (from, to, Some(*span))));
                        }
                        above = below;
                    }
                    Ok(())
                });
        }
        this
    }

    fn gate(&mut self, name: &'a str, rule: u32, indices: &[i64]) -> Gate {
        if let Some((gate, _)) = self.gates.get(&(rule, Indices::from(indices))) {
            return *gate;
        }
        let own = self.graph.add_node(());
        let mut gate = Gate { entry: own, own, exit: own };
        if indices.len() < self.depths[rule as usize] {
            gate = Gate { entry: self.graph.add_node(()), own, exit: self.graph.add_node(()) };
            self.graph.extend_with_edges([(gate.entry, own, None), (own, gate.exit, None)]);
        }
        if let Some((_, fewer)) = indices.split_last() {
            let wider = self.gate(name, rule, fewer);
            self.graph.extend_with_edges([
                (wider.entry, gate.entry, None),
                (gate.exit, wider.exit, None),
            ]);
        }
        self.gates.insert((rule, indices.into()), (gate, name));
        gate
    }

    /// Keeps the edges that lie between two rules. The others would tie unrelated instances together.
    fn prune(&mut self, sorted: &[NodeIndex]) {
        let mut is_rule = vec![false; sorted.len()];
        self.gates.values().for_each(|(gate, _)| is_rule[gate.own.index()] = true);
        let reached = |nodes: &mut dyn Iterator<Item = &NodeIndex>, from| {
            let mut reached = is_rule.clone();
            for &node in nodes {
                reached[node.index()] |=
                    self.graph.neighbors_directed(node, from).any(|it| reached[it.index()]);
            }
            reached
        };
        let (below, above) =
            (reached(&mut sorted.iter(), Incoming), reached(&mut sorted.iter().rev(), Outgoing));
        let is_kept = |(from, to): (NodeIndex, NodeIndex)| below[from.index()] && above[to.index()];
        self.graph = self.graph.filter_map(
            |_, _| Some(()),
            |edge, span| self.graph.edge_endpoints(edge).is_some_and(is_kept).then_some(*span),
        );
    }

    fn into_order(mut self) -> Result<Order, Diagnostic> {
        self.prune(&toposort(&self.graph, None).map_err(|_| self.cycle())?);
        let sorted = toposort(&self.graph, None).expect("it had no cycle with more edges");
        let mut numbers = vec![0; sorted.len()];
        sorted
            .iter()
            .enumerate()
            .for_each(|(number, node)| numbers[node.index()] = number as Vertex);
        let vertex = |node: NodeIndex| numbers[node.index()];
        let mut edges: Vec<_> = self
            .graph
            .edge_references()
            .map(|edge| (vertex(edge.source()), vertex(edge.target())))
            .collect();
        edges.sort_unstable();
        let (mut rules, mut instances) = (vec![None; self.depths.len()], HashMap::new());
        for ((rule, indices), (gate, _)) in self.gates {
            if indices.is_empty() {
                rules[rule as usize] = Some((vertex(gate.own), self.depths[rule as usize]));
            } else {
                instances.insert((rule, indices), vertex(gate.own));
            }
        }
        let mut chains = Vec::from_iter(0..sorted.len() as Vertex);
        for &(from, to) in edges.iter().filter(|edge| edge.0 + 1 == edge.1) {
            chains[to as usize] = chains[from as usize];
        }
        Ok(Order { edges, chains, rules, instances, ..Order::default() })
    }

    fn cycle(&self) -> Diagnostic {
        const SHOWN: usize = 6;
        let cycle =
            kosaraju_scc(&self.graph).into_iter().find(|nodes| nodes.len() > 1).unwrap_or_default();
        let cycle: hashbrown::HashSet<_> = cycle.into_iter().collect();
        let within = self
            .graph
            .edge_references()
            .filter(|edge| cycle.contains(&edge.source()) && cycle.contains(&edge.target()));
        let mut spans: Vec<Span> = within.filter_map(|edge| *edge.weight()).collect();
        spans.dedup();
        let members = self.gates.iter().filter(|(_, (gate, _))| cycle.contains(&gate.own));
        let mut names: Vec<_> = members
            .take(SHOWN + 1)
            .map(|((_, indices), (_, name))| {
                format!("`{}`", Spelled { name, indices: indices.clone() })
            })
            .collect();
        names.iter_mut().skip(SHOWN).for_each(|name| *name = "...".into());
        let error = Diagnostic::error(
            spans.pop().unwrap_or_default(),
            format!("the priorities form a cycle through {}", names.join(", ")),
        );
        let error = spans
            .into_iter()
            .take(SHOWN)
            .fold(error, |error, span| error.related(span, "part of the cycle"));
        error.hint("priority is transitive, and no rule can be above itself")
    }
}
