//! The built-in functions and operators. Each checks its operands and plans its own work.

mod call;
mod geometry;
mod maths;
mod operators;
mod random;
mod reductions;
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
    Builtin { usage, least, most, draws: false, check }
}

const fn draw(usage: &'static str, least: usize, most: usize, check: Check) -> Builtin {
    Builtin { draws: true, ..function(usage, least, most, check) }
}

/// `min` or `max`: of one array's elements, or of several operands element by element.
fn extreme(call: &mut Call, end: End) -> Fallible<Plan> {
    match call.count() {
        1 => reductions::extreme(call, end),
        _ => maths::extreme(call, end),
    }
}

#[rustfmt::skip]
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
    function("if_else(mask, a, b)", 3, 3, maths::if_else),
    function("min(a, ...)", 1, MANY, |call| extreme(call, End::Least)),
    function("max(a, ...)", 1, MANY, |call| extreme(call, End::Greatest)),
    function("sum(a)", 1, 1, reductions::sum),
    function("product(a)", 1, 1, reductions::product),
    function("mean(a)", 1, 1, reductions::mean),
    function("norm(a)", 1, 1, reductions::norm),
    function("any(mask)", 1, 1, reductions::any),
    function("all(mask)", 1, 1, reductions::all),
    function("argmin(v)", 1, 1, |call| reductions::position(call, End::Least)),
    function("argmax(v)", 1, 1, |call| reductions::position(call, End::Greatest)),
    function("min_along(a, axis)", 2, 2, |call| reductions::extreme(call, End::Least)),
    function("max_along(a, axis)", 2, 2, |call| reductions::extreme(call, End::Greatest)),
    function("sum_along(a, axis)", 2, 2, reductions::sum),
    function("mean_along(a, axis)", 2, 2, reductions::mean),
    function("norm_along(a, axis)", 2, 2, reductions::norm),
    function("argmin_along(a, axis)", 2, 2, |call| reductions::position(call, End::Least)),
    function("argmax_along(a, axis)", 2, 2, |call| reductions::position(call, End::Greatest)),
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
    function("nearest_distance(points, centres)", 2, 2, geometry::nearest_distance),
    function("nearest(points, centres)", 2, 2, geometry::nearest),
    function("distances(a, b)", 2, 2, geometry::distances),
    function("group_sum(rows, groups, n)", 3, 3, geometry::group_sum),
    function("dot(u, v)", 2, 2, geometry::dot),
    function("matmul(a, b)", 2, 2, geometry::matmul),
    function("transpose(a)", 1, 1, geometry::transpose),
    draw("uniform(low, high, shape...?)", 2, MANY, random::uniform),
    draw("random_int(low, high, shape...?)", 2, MANY, random::random_int),
    draw("normal(mean, deviation, shape...?)", 2, MANY, random::normal),
    draw("chance(p, shape...?)", 1, MANY, random::chance),
    draw("sample(xs, n, weights?)", 2, 3, random::sample),
    draw("sample_distinct(xs, n)", 2, 2, random::sample_distinct),
];

impl Builtin {
    fn name(&self) -> &'static str {
        self.usage.split_once('(').map_or(self.usage, |(name, _)| name)
    }
}

pub(crate) fn find(name: &str) -> Option<&'static Builtin> {
    BUILTINS.iter().find(|builtin| builtin.name() == name)
}

pub(crate) fn names<'a>() -> impl Iterator<Item = &'a str> {
    BUILTINS.iter().map(|builtin| builtin.name())
}
