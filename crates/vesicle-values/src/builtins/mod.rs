//! The built-in functions and operators. Each checks its operands and plans its own work.

mod call;
mod maths;
mod operators;
mod sequences;

pub(crate) use call::{Call, Plan, drawing, pure};
pub(crate) use operators::{binary, unary};

use crate::fault::Fallible;
use maths::{End, real_function, rounding};

type Check = fn(&mut Call) -> Fallible<Plan>;

pub(crate) struct Builtin {
    /// How it is called; its name comes first.
    pub(crate) usage: &'static str,
    pub(crate) least: usize,
    pub(crate) most: usize,
    pub(crate) draws: bool,
    pub(crate) check: Check,
}

const MANY: usize = usize::MAX;

const fn function(usage: &'static str, least: usize, most: usize, check: Check) -> Builtin {
    Builtin {
        usage,
        least,
        most,
        draws: false,
        check,
    }
}

static BUILTINS: &[Builtin] = &[
    function("abs(x)", 1, 1, maths::abs),
    function("sqrt(x)", 1, 1, |call| real_function(call, f64::sqrt)),
    function("exp(x)", 1, 1, |call| real_function(call, libm::exp)),
    function("log(x)", 1, 1, |call| real_function(call, libm::log)),
    function("log2(x)", 1, 1, |call| real_function(call, libm::log2)),
    function("log10(x)", 1, 1, |call| real_function(call, libm::log10)),
    function("sin(x)", 1, 1, |call| real_function(call, libm::sin)),
    function("cos(x)", 1, 1, |call| real_function(call, libm::cos)),
    function("tan(x)", 1, 1, |call| real_function(call, libm::tan)),
    function("atan(x)", 1, 1, |call| real_function(call, libm::atan)),
    function("tanh(x)", 1, 1, |call| real_function(call, libm::tanh)),
    function("floor(x)", 1, 1, |call| rounding(call, libm::floor)),
    function("ceil(x)", 1, 1, |call| rounding(call, libm::ceil)),
    function("round(x)", 1, 1, |call| rounding(call, libm::round)),
    function("int(x)", 1, 1, maths::int),
    function("real(x)", 1, 1, maths::real),
    function("clamp(x, low, high)", 3, 3, maths::clamp),
    function("where(mask, a, b)", 3, 3, maths::choose),
    function("min(a, ...)", 2, MANY, |call| {
        maths::extreme(call, End::Least)
    }),
    function("max(a, ...)", 2, MANY, |call| {
        maths::extreme(call, End::Greatest)
    }),
    function("len(xs)", 1, 1, sequences::len),
    function("shape(a)", 1, 1, sequences::shape_of),
    function("fill(x, shape...)", 2, MANY, sequences::fill),
    function("reshape(a, shape...)", 2, MANY, sequences::reshape),
    function("flatten(a)", 1, 1, sequences::flatten),
    function("take(xs, n)", 2, 2, sequences::take),
    function("drop(xs, n)", 2, 2, sequences::drop),
    function("reverse(xs)", 1, 1, sequences::reverse),
    function("concat(lists)", 1, 1, sequences::concat),
    function("replace(a, indices..., x)", 3, MANY, sequences::replace),
    function("sort(xs, keys?)", 1, 2, sequences::sort),
    function("lowest(xs, n, keys?)", 2, 3, sequences::lowest),
];

impl Builtin {
    fn name(&self) -> &'static str {
        self.usage
            .split_once('(')
            .map_or(self.usage, |(name, _)| name)
    }
}

pub(crate) fn find(name: &str) -> Option<&'static Builtin> {
    BUILTINS.iter().find(|builtin| builtin.name() == name)
}

pub(crate) fn names<'a>() -> impl Iterator<Item = &'a str> {
    BUILTINS.iter().map(|builtin| builtin.name())
}
