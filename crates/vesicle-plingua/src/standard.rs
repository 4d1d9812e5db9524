//! The models that need no definition, and those that are refused.

use std::path::Path;

use vesicle_model::Span;

use crate::report::{Fallible, advise, listed};
use Kind::*;

/// What a rule does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Evolution,
    SendIn,
    SendOut,
    /// In and out at once.
    Antiport,
    /// With the contents of children.
    Nested,
    Dissolution,
    Division,
    Separation,
    Creation,
    /// `<-->`
    Communication,
    /// From one environment to others.
    Movement,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Evolution => "evolution",
            SendIn => "send-in",
            SendOut => "send-out",
            Antiport => "antiport",
            Nested => "child-membrane",
            Dissolution => "dissolution",
            Division => "division",
            Separation => "separation",
            Creation => "creation",
            Communication => "`<-->`",
            Movement => "movement",
        }
    }
}

/// What a model asks of the objects of every rule.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Objects {
    Any,
    OneOnTheLeft,
    Unchanged,
}

#[derive(Clone, Copy)]
pub struct Standard {
    pub name: &'static str,
    /// The rules that are used without a bound.
    pub parallel: &'static [Kind],
    /// The rules of which a membrane uses one in a step.
    pub exclusive: &'static [Kind],
    pub objects: Objects,
    pub only_in_four: bool,
}

const fn model(name: &'static str, parallel: &'static [Kind], only_in_four: bool) -> Standard {
    Standard { name, parallel, exclusive: &[], objects: Objects::Any, only_in_four }
}

const TRANSITION: &[Kind] = &[Evolution, Nested, SendOut, Dissolution];
const SKELETON: &[Kind] = &[Evolution, SendIn, SendOut, Antiport];
const TRANSPORT: &[Kind] = &[SendIn, SendOut, Antiport, Nested];

/// The engine itself keeps a cell that divides or separates from doing so twice, or communicating.
const MODELS: &[Standard] = &[
    model("transition", TRANSITION, false),
    Standard {
        exclusive: &[SendIn, SendOut, Dissolution, Division],
        objects: Objects::OneOnTheLeft,
        ..model("membrane_division", &[Evolution], false)
    },
    Standard {
        exclusive: &[Dissolution],
        objects: Objects::OneOnTheLeft,
        ..model("membrane_creation", &[Evolution, SendIn, SendOut, Creation], true)
    },
    Standard { objects: Objects::Unchanged, ..model("symport_antiport", TRANSPORT, true) },
    Standard { objects: Objects::Unchanged, ..model("infEnv_symport_antiport", TRANSPORT, true) },
    model("ev_symport_antiport", TRANSPORT, true),
    model("evolution_communication", &[Evolution, SendIn, SendOut, Antiport, Nested], true),
    model("tissue_psystems", &[Communication, Division], true),
    model("tissue_division", &[Communication, Division], false),
    model("TSCS", &[Communication, Separation], true),
    model("tissue_separation", &[Communication, Separation], false),
    model("probabilistic", &[Evolution, SendIn, SendOut, Antiport, Movement], false),
];

pub fn find(name: &str) -> Option<&'static Standard> {
    MODELS.iter().find(|model| model.name.eq_ignore_ascii_case(name))
}

pub fn names() -> impl Iterator<Item = &'static str> {
    MODELS.iter().map(|model| model.name)
}

/// The rules in a group of a standard include, for definitions that build on one.
pub fn group(name: &str) -> Option<&'static [Kind]> {
    Some(match name {
        "transition_evolution" => TRANSITION,
        "dam_evolution" => &[Evolution],
        "dam_send_in" => &[SendIn],
        "dam_send_out" => &[SendOut],
        "dam_dissolution" => &[Dissolution],
        "dam_division" | "tissue_division" => &[Division],
        "tissue_communication" => &[Communication],
        "tissue_separation" => &[Separation],
        "skeleton_rule" => SKELETON,
        "communication_rule" => &[Movement],
        _ => return None,
    })
}

/// Whether a file of this name defines a standard model.
pub fn is_include(path: &Path) -> bool {
    let model = path.file_name().and_then(|name| name.to_str()?.strip_suffix("_model.pli"));
    model.is_some_and(|model| model == "pdp" || find(model).is_some())
}

/// Fails for a model whose steps are not those of any system that Vesicle runs.
pub fn refuse(name: &str, span: Span) -> Fallible<()> {
    const FAMILIES: [(&str, &str); 8] = [
        ("spiking", "spiking neural"),
        ("snp", "spiking neural"),
        ("stochastic", "stochastic"),
        ("kernel", "kernel"),
        ("fuzzy", "fuzzy"),
        ("enps", "numerical"),
        ("guarded", "probabilistic guarded"),
        ("regenerative", "regenerative"),
    ];
    let folded = name.to_ascii_lowercase();
    let Some((_, family)) = FAMILIES.iter().find(|(part, _)| folded.contains(part)) else {
        return Ok(());
    };
    let message = format!("Vesicle does not run {family} P systems (the model `{name}`)");
    advise(span, message, format!("it runs {}", listed(names())))
}
