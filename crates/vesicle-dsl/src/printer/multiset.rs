//! Labels and multisets.

use vesicle_model::{Item, Label, Objects, Selection, Symbol};

use super::expression::{count, expression, generator, indices};
use super::layout::join;
use super::names::{name, object, variable};

pub fn symbol(symbol: &Symbol) -> String {
    name(&symbol.name) + &indices(&symbol.indices)
}

pub fn label(label: &Label) -> String {
    let text = &label.name.text;
    match !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit()) {
        true => format!("{text}{}", indices(&label.indices)),
        false => symbol(label),
    }
}

/// Each item by itself; none for `lambda`.
pub fn items(multiset: &[Item]) -> Vec<String> {
    let with_later = |(index, first)| item(first, &multiset[index + 1..]);
    multiset.iter().enumerate().map(with_later).collect()
}

/// The pieces, or `lambda` in place of none.
pub fn or_lambda(mut pieces: Vec<String>) -> Vec<String> {
    if pieces.is_empty() {
        pieces.push("lambda".to_owned());
    }
    pieces
}

pub fn multiset(multiset: &[Item]) -> String {
    or_lambda(items(multiset)).join(" ")
}

/// The items and the generator, as pieces between which a line may end.
pub fn objects(objects: &Objects) -> Vec<String> {
    let mut pieces = or_lambda(items(&objects.multiset));
    pieces.extend(generator(&objects.generator).map(|loops| format!("for {loops}")));
    pieces
}

fn item(item: &Item, later: &[Item]) -> String {
    match item {
        Item::Copies { object: symbol, count: copies } => {
            let has_value = |item: &Item| matches!(item, Item::Bind { .. } | Item::Value { .. });
            let reach = match symbol.name.text.as_str() {
                _ if copies.is_some() || !symbol.indices.is_empty() => 0,
                "all" => 1,
                "best" => 2,
                _ => 0,
            };
            let misleads = later.iter().take(reach).any(has_value);
            let object = object(&symbol.name, misleads) + &indices(&symbol.indices);
            match copies {
                Some(copies) => format!("{object}^{}", count(copies)),
                None => object,
            }
        }
        Item::Each { name, indices } => {
            let index = |index: &Option<_>| index.as_ref().map_or("*".to_owned(), expression);
            format!("each {}[{}]", object(name, false), join(indices, index, ","))
        }
        Item::Bind { name, selection, variable: bound } => {
            let selection = match selection {
                Selection::One => String::new(),
                Selection::All => "all ".to_owned(),
                Selection::Best(most) => format!("best {} ", count(most)),
            };
            format!("{selection}{}({})", object(name, false), variable(bound))
        }
        Item::Value { name, value } => format!("{}({})", object(name, false), expression(value)),
    }
}
