//! Markets that last from step to step. Such a one is a *stall*.

use hashbrown::HashMap;

use super::Scene;
use super::conditions::Subject;
use super::groups::PAGE;
use crate::IndexMap;
use crate::choose::Claims;
use crate::program::LabelId;
use crate::step::market::Wish;
use crate::step::{Bindings, Site};
use crate::store::{Holdings, List};

#[derive(Debug)]
struct Stall {
    /// Ascending.
    cells: List<u32>,
    /// An instance that has the wish: its label, its rule and its variables.
    wisher: (LabelId, u32, Bindings),
}

#[derive(Debug, Default)]
pub(super) struct Stalls {
    all: IndexMap<Wish, Stall>,
    by_label: HashMap<LabelId, Vec<u32>>,
}

impl Stalls {
    /// The number of a wish's stall, and the work of opening it if it is new.
    pub fn open(
        &mut self,
        site: &Site,
        wish: Wish,
        position: u32,
        variables: &[i64],
    ) -> (u32, usize) {
        let (entry, mut work) = (self.all.entry(wish), 0);
        let number = entry.index() as u32;
        entry.or_insert_with_key(|wish| {
            self.by_label.entry(wish.label()).or_default().push(number);
            let (mut all, mut claims, mut cells) =
                (wish.among.cells(site.tree), Claims::new(), List::default());
            work = 2 * all.len();
            all.retain(|&cell| {
                site.offer(site.rule(position), variables, wish, cell, &mut claims) > 0
            });
            cells.append(all.into_iter(), PAGE);
            Stall { cells, wisher: (site.label, position, variables.into()) }
        });
        (number, work)
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn cells(&self, stall: u32) -> &List<u32> {
        &self.all[stall as usize].cells
    }

    /// Where a cell is in a stall, or would be.
    pub fn rank(&self, stall: u32, cell: u32) -> Result<usize, usize> {
        let cells = self.cells(stall);
        let rank = cells.rank(|&other| other < cell);
        if rank < cells.len() && cells[rank] == cell { Ok(rank) } else { Err(rank) }
    }

    /// Asks a cell again for the stalls of a label that it has or had, and passes each subject that
    /// this changes. Returns the work.
    pub fn ask(
        &mut self,
        scene: Scene,
        (cell, label): (u32, LabelId),
        mut changed: impl FnMut(Subject),
    ) -> usize {
        let Some(stalls) = self.by_label.get(&label) else { return 0 };
        let (mut spare, mut claims) = (Holdings::default(), Claims::new());
        let site = scene.site(cell, &mut spare);
        for &number in stalls {
            let rank = self.rank(number, cell);
            let (wish, stall) = self.all.get_index_mut(number as usize).expect("an open stall");
            let (wisher, position, variables) = &stall.wisher;
            let rule = &scene.moment.program.kind(*wisher).rules[*position as usize];
            let serves = wish.among.has(site.tree, cell)
                && site.offer(rule, variables, wish, cell, &mut claims) > 0;
            match (rank, serves) {
                (Ok(rank), false) => stall.cells.remove_at(rank, PAGE),
                (Err(_), true) => stall.cells.insert_by(cell, u32::lt, PAGE),
                _ => continue,
            }
            let subjects =
                [Subject::Market(number), Subject::Alone(number), Subject::Offers(number, cell)];
            subjects.into_iter().for_each(&mut changed);
        }
        4 * stalls.len()
    }
}
