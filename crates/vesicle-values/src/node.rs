//! Compiled expressions: typed trees whose names are resolved.

use std::sync::Arc;

use smol_str::SmolStr;
use vesicle_model::{BinaryOp, Element, Span};

use crate::Rng;
use crate::fault::{Fallible, Locate};
use crate::types::Type;
use crate::value::Value;

/// What a built-in or a host's function does with its operands.
pub(crate) type Body = Box<dyn Fn(&[&Value], Option<&mut Rng>) -> Fallible<Value> + Send + Sync>;

pub(crate) struct Node {
    pub(crate) op: Op,
    pub(crate) ty: Type,
    pub(crate) span: Span,
    /// The level of the outermost frame that it reads; `usize::MAX` if none.
    pub(crate) reads: usize,
    pub(crate) draws: bool,
}

pub(crate) enum Op {
    Constant(Value),
    /// A slot of the frame that lies `up` levels out.
    Local {
        up: usize,
        slot: usize,
    },
    /// Makes the operand a scalar or one array, with the node's element type.
    Convert(Box<Node>),
    /// Arithmetic or a comparison on two numbers.
    Scalar(BinaryOp, Box<[Node; 2]>),
    If(Box<[Node; 3]>),
    /// Evaluates the second in a frame that holds the first.
    Let(Box<[Node; 2]>),
    /// The name is the table's, for messages.
    Index(Box<Node>, Vec<Node>, Option<SmolStr>),
    Sequence(Vec<Node>),
    Comprehension(Box<Comprehension>),
    Apply(Body, Vec<Node>),
    Call(Arc<Instance>, Vec<Node>),
}

/// Each loop opens a frame with its variable.
pub(crate) struct Comprehension {
    pub(crate) loops: Vec<Over>,
    pub(crate) filter: Option<Node>,
    pub(crate) item: Node,
}

pub(crate) enum Over {
    Range(Node, Node),
    Items(Node),
}

/// A function of the file, compiled for one list of argument types and constant arguments.
pub(crate) struct Instance {
    pub(crate) name: SmolStr,
    /// Its frame holds the arguments that are not constant.
    pub(crate) body: Node,
    /// The key under which its result is kept on its one argument.
    pub(crate) scorer: Option<u64>,
    /// How deep its evaluation nests.
    pub(crate) height: usize,
}

impl Node {
    pub(crate) fn new(op: Op, ty: Type, span: Span) -> Node {
        let mut reads = usize::MAX;
        let mut draws = matches!(&op, Op::Call(instance, _) if instance.body.draws);
        op.visit_operands(&mut |operand| {
            reads = reads.min(operand.reads);
            draws |= operand.draws;
        });
        Node { op, ty, span, reads, draws }
    }

    pub(crate) fn literal(value: Value, span: Span) -> Node {
        let ty = value.ty();
        Node::new(Op::Constant(value), ty, span)
    }

    pub(crate) fn constant(&self) -> Option<&Value> {
        match &self.op {
            Op::Constant(value) => Some(value),
            _ => None,
        }
    }

    /// The length, count or index that it is known to give.
    pub(crate) fn natural(&self) -> Option<usize> {
        self.constant()?.whole()?.try_into().ok()
    }

    /// The same value as a scalar or one array of the given element type.
    pub(crate) fn convert(self, element: Element) -> Fallible<Node> {
        let (ty, span) = (self.ty.with_element(element), self.span);
        let op = match self.constant() {
            Some(value) => Op::Constant(value.convert(&ty).at(span)?),
            None if ty == self.ty && ty.rank() == 0 => return Ok(self),
            None => Op::Convert(Box::new(self)),
        };
        Ok(Node::new(op, ty, span))
    }

    /// The same value with the given element type; a list that has it already stays a list.
    pub(crate) fn promote(self, element: Element) -> Fallible<Node> {
        if self.ty.element() == element {
            return Ok(self);
        }
        self.convert(element)
    }
}

impl Op {
    fn visit_operands(&self, visit: &mut impl FnMut(&Node)) {
        match self {
            Op::Constant(_) | Op::Local { .. } => {}
            Op::Convert(operand) => visit(operand),
            Op::Scalar(_, operands) | Op::Let(operands) => operands.iter().for_each(visit),
            Op::If(operands) => operands.iter().for_each(visit),
            Op::Sequence(operands) | Op::Apply(_, operands) | Op::Call(_, operands) => {
                operands.iter().for_each(visit);
            }
            Op::Index(table, indices, _) => indices.iter().chain([&**table]).for_each(visit),
            Op::Comprehension(parts) => {
                for over in &parts.loops {
                    match over {
                        Over::Range(low, high) => [low, high].into_iter().for_each(&mut *visit),
                        Over::Items(items) => visit(items),
                    }
                }
                parts.filter.iter().chain([&parts.item]).for_each(visit);
            }
        }
    }
}
