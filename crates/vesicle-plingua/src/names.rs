//! Interned names, with and without indices.

use std::hash::{Hash, Hasher};

use hashbrown::{DefaultHashBuilder, HashMap};
use smallvec::SmallVec;
use smol_str::SmolStr;

pub type Map<K, V> = indexmap::IndexMap<K, V, DefaultHashBuilder>;
pub type Set<K> = indexmap::IndexSet<K, DefaultHashBuilder>;

/// A name or a string.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Word(u32);

impl Word {
    fn new(position: usize, text: &str) -> Word {
        Word((position as u32) << 1 | u32::from(text.starts_with('$')))
    }

    /// Among all words.
    pub fn position(self) -> usize {
        (self.0 >> 1) as usize
    }

    /// Whether it starts with `$`.
    pub fn has_sigil(self) -> bool {
        self.0 & 1 == 1
    }
}

/// A name and its number of indices: `m` and `m{3}` are unrelated.
pub type Family = (Word, usize);

/// `k{1,2}`: a variable, an object or a label.
#[derive(Clone, Eq)]
pub struct Key {
    pub name: Word,
    pub indices: SmallVec<[i64; 2]>,
}

// Index by index, which for so few is faster than the calls that treat them as bytes.
impl Hash for Key {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.name.hash(hasher);
        self.indices.iter().for_each(|index| index.hash(hasher));
    }
}

impl PartialEq for Key {
    #[inline]
    fn eq(&self, other: &Key) -> bool {
        self.name == other.name && self.indices.iter().eq(&other.indices)
    }
}

impl Key {
    pub fn plain(name: Word) -> Key {
        Key { name, indices: SmallVec::new() }
    }

    pub fn family(&self) -> Family {
        (self.name, self.indices.len())
    }
}

#[derive(Clone, Default)]
pub struct Names {
    all: Set<SmolStr>,
    /// Most names are short, and are found faster as one number than as a text.
    short: HashMap<u64, Word>,
}

impl Names {
    #[inline]
    pub fn intern(&mut self, text: &str) -> Word {
        if text.len() >= size_of::<u64>() {
            return add(&mut self.all, text);
        }
        let number = text.bytes().fold(1, |number, byte| number << 8 | u64::from(byte));
        match self.short.get(&number) {
            Some(&word) => word,
            None => *self.short.entry(number).or_insert(add(&mut self.all, text)),
        }
    }

    /// What each of the other's words is here, by its position.
    pub fn intern_all(&mut self, other: &Names) -> Vec<Word> {
        other.all.iter().map(|text| self.intern(text)).collect()
    }

    pub fn find(&self, text: &str) -> Option<Word> {
        self.all.get_index_of(text).map(|position| Word::new(position, text))
    }

    /// As P-Lingua writes it.
    pub fn spell(&self, key: &Key) -> String {
        self.indexed(key.name, key.indices.iter().map(i64::to_string).collect())
    }

    /// `k{_,_}`
    pub fn spell_family(&self, (name, arity): Family) -> String {
        self.indexed(name, vec!["_".into(); arity])
    }

    fn indexed(&self, name: Word, indices: Vec<String>) -> String {
        match indices.is_empty() {
            true => self[name].to_string(),
            false => format!("{}{{{}}}", self[name], indices.join(",")),
        }
    }
}

#[inline(never)]
fn add(all: &mut Set<SmolStr>, text: &str) -> Word {
    Word::new(all.get_index_of(text).unwrap_or_else(|| all.insert_full(text.into()).0), text)
}

impl std::ops::Index<Word> for Names {
    type Output = SmolStr;

    fn index(&self, word: Word) -> &SmolStr {
        &self.all[word.position()]
    }
}
