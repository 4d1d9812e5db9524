//! The objects that a script has named, numbered in the order of their first mention.

use hashbrown::HashMap;

use crate::names::Key;

/// A position among the objects.
pub type ObjectId = u32;

/// A name with some first indices: even for a name alone, and odd otherwise.
type Row = u64;

/// This many neighbours in the last index share an entry. Scripts count through their families,
/// so the table stays in the cache.
const PAGE: i64 = 8;
const UNSEEN: ObjectId = ObjectId::MAX;

#[derive(Default)]
pub struct Objects {
    keys: Vec<Key>,
    /// Those with no index, by the position of their name.
    plain: Vec<ObjectId>,
    /// The row that one more index leads to.
    rows: HashMap<(Row, i64), Row>,
    /// By the row that all other indices lead to, and the page of the last.
    pages: HashMap<(Row, i64), [ObjectId; PAGE as usize]>,
}

impl Objects {
    #[inline(always)]
    pub fn intern(&mut self, key: &Key) -> ObjectId {
        let name = key.name.position();
        let id = if let Some((last, leading)) = key.indices.split_last() {
            let row = leading.iter().fold(2 * name as Row, |row, &index| {
                let fresh = 2 * self.rows.len() as Row + 1;
                *self.rows.entry((row, index)).or_insert(fresh)
            });
            let page = self.pages.entry((row, last.div_euclid(PAGE))).or_insert([UNSEEN; _]);
            &mut page[last.rem_euclid(PAGE) as usize]
        } else {
            if self.plain.len() <= name {
                self.plain.resize(name + 1, UNSEEN);
            }
            &mut self.plain[name]
        };
        if *id == UNSEEN {
            *id = self.keys.len() as ObjectId;
            self.keys.push(Key { name: key.name, indices: key.indices[..].into() });
        }
        *id
    }

    pub fn all(&self) -> &[Key] {
        &self.keys
    }
}

impl std::ops::Index<ObjectId> for Objects {
    type Output = Key;

    fn index(&self, id: ObjectId) -> &Key {
        &self.keys[id as usize]
    }
}
