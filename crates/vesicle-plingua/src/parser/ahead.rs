//! All threads parse ahead in a long file, which is mostly statements that are written out in full.
//!
//! The text is cut where a line ends with `;`, in the guess that a statement starts there. What is
//! made of a piece is used only if the file's own parser comes to a statement at that very place.

use std::ops::Range;

use vesicle_model::{SourceFile, Span};

use super::Parser;
use crate::arena::Arena;
use crate::names::{Names, Word};
use crate::syntax::{ExprKind, Item, Label, Statement, Syntax};
use crate::threads::in_batches;

/// The bytes of a piece, at least.
const PIECE: usize = 1 << 15;

/// Fewer pieces are not worth a thread.
const FEWEST: usize = 4;

/// Rules and fillings in a row that read no variable and give no warning.
pub struct Stretch {
    syntax: Syntax,
    /// The first token and the last.
    ends: [Span; 2],
}

/// How many expressions, items, membranes, labels and rules the last piece had. The next one
/// probably has as many, and arenas that need not grow leave no memory behind.
type Sizes = [usize; 5];

/// The last comes first. Their words are added to `names`.
pub fn guess(file: &SourceFile, names: &mut Names) -> Vec<Stretch> {
    let text = file.text.as_bytes();
    if text.len() < FEWEST * PIECE || rayon::current_num_threads() == 1 {
        return Vec::new();
    }
    let ends_line = |pair: &[u8]| matches!(pair, [b';', b'\n' | b'\r']);
    let next = |&cut: &usize| {
        Some(cut + PIECE + text.get(cut + PIECE..)?.windows(2).position(ends_line)? + 1)
    };
    let cuts = Vec::from_iter(std::iter::successors(next(&0), next).chain([text.len()]));
    let pieces = cuts.windows(2).map(|cuts| cuts[0]..cuts[1]);
    let stretches = in_batches(pieces, |sizes, piece| stretch(file, piece, sizes));
    let mut stretches = Vec::from_iter(stretches.into_iter().flatten());
    let words = stretches.iter_mut().map(|Stretch { syntax, .. }| {
        (names.intern_all(&std::mem::take(&mut syntax.names)), syntax)
    });
    in_batches(words, |(), (words, syntax)| rename(syntax, &words));
    stretches.reverse();
    stretches
}

fn stretch(file: &SourceFile, piece: Range<usize>, sizes: &mut Sizes) -> Option<Stretch> {
    // A name with a `$` may be a variable.
    let end = piece.start + file.text[piece.clone()].find('$').unwrap_or(piece.len());
    let mut syntax = Syntax {
        exprs: Arena::for_about(sizes[0]),
        items: Arena::for_about(sizes[1]),
        membranes: Arena::for_about(sizes[2]),
        labels: Arena::for_about(sizes[3]),
        rules: Arena::for_about(sizes[4]),
        ..Syntax::default()
    };
    let mut parser = Parser::new(file, piece.start..end, &mut syntax, true);
    let (mut statements, mut ends) = (Vec::new(), [parser.token.span; 2]);
    let mut evidence = parser.syntax.evidence;
    loop {
        let known = (parser.syntax.exprs.all().len(), parser.syntax.operations.all().len());
        match parser.statement() {
            Ok(statement @ (Statement::Rule(_) | Statement::Fill(_)))
                if is_literal(parser.syntax, known) && parser.syntax.warnings.is_empty() =>
            {
                statements.push(statement);
                (ends[1], evidence) = (parser.last, parser.syntax.evidence);
            }
            _ => break,
        }
    }
    (syntax.globals, syntax.evidence) = (syntax.statements.add_all(&statements), evidence);
    let Syntax { exprs, items, membranes, labels, rules, .. } = &syntax;
    *sizes = [
        exprs.all().len(),
        items.all().len(),
        membranes.all().len(),
        labels.all().len(),
        rules.all().len(),
    ];
    (!statements.is_empty()).then_some(Stretch { syntax, ends })
}

fn rename(syntax: &mut Syntax, words: &[Word]) {
    for item in syntax.items.all_mut() {
        if let Item::Object { name, .. } = item {
            *name = words[name.position()];
        }
    }
    for label in syntax.labels.all_mut() {
        if let Label::Named(name, _) = label {
            *name = words[name.position()];
        }
    }
}

/// Whether the expressions and operations after the known ones are of numbers alone.
fn is_literal(syntax: &Syntax, (exprs, operations): (usize, usize)) -> bool {
    use ExprKind::{Chain, Int, Prefix, Real};
    let operands = syntax.operations.all()[operations..].iter().map(|each| &each.operand);
    let mut new = syntax.exprs.all()[exprs..].iter().chain(operands);
    syntax.iterations.all().is_empty()
        && new.all(|expr| matches!(expr.kind, Int(_) | Real(_) | Prefix(..) | Chain(..)))
}

impl Parser<'_, '_> {
    /// The statements that were parsed ahead from here on, if any were.
    pub(super) fn parsed_ahead(&mut self) -> Option<Statement> {
        let here = self.token.span;
        while self.guesses.pop_if(|guess| guess.ends[0].start < here.start).is_some() {}
        let fits = |guess: &mut Stretch| guess.ends[0] == here && self.depth == 0 && self.in_module;
        let Stretch { syntax, ends: [_, last] } = self.guesses.pop_if(fits)?;
        self.lexer.skip_past(last);
        (self.token, self.last) = (self.lexer.next(), last);
        self.syntax.evidence.append(&syntax.evidence);
        self.syntax.stretches.push(syntax);
        Some(Statement::Stretch(self.syntax.stretches.len() as u32 - 1))
    }
}
