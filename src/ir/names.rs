//! Legal and unique names. Both formats compare names ignoring case.

use super::Name;
use compact_str::format_compact;
use indexmap::{Equivalent, IndexMap};
use rustc_hash::FxBuildHasher;
use std::hash::{Hash, Hasher};

/// The key under which a name is looked up.
pub fn fold(name: &str) -> Name {
    let mut key = Name::new(name.trim_ascii());
    key.make_ascii_lowercase();
    key
}

/// A key that keeps its spelling and ignores case. Unlike [`fold`], looking one up copies nothing.
#[derive(Clone, Copy, Debug)]
pub struct Caseless<T = Name>(pub T);

pub type CaselessMap<V> = IndexMap<Caseless, V, FxBuildHasher>;

impl<A: AsRef<str>, B: AsRef<str>> PartialEq<Caseless<B>> for Caseless<A> {
    fn eq(&self, other: &Caseless<B>) -> bool {
        let (a, b) = (self.0.as_ref(), other.0.as_ref());
        a == b || a.eq_ignore_ascii_case(b)
    }
}

impl<T: AsRef<str>> Eq for Caseless<T> {}

impl Equivalent<Caseless> for Caseless<&str> {
    fn equivalent(&self, key: &Caseless) -> bool {
        self == key
    }
}

impl<T: AsRef<str>> Hash for Caseless<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        /// The bit that tells a letter's cases apart, in each of eight bytes.
        const CASE: u64 = u64::from_ne_bytes([0x20; 8]);
        let bytes = self.0.as_ref().as_bytes();
        bytes.as_chunks().0.iter().for_each(|word| state.write_u64(u64::from_le_bytes(*word) | CASE));
        let short = || bytes.iter().fold(0, |word, byte| word << 8 | u64::from(*byte));
        state.write_u64(bytes.last_chunk().map_or_else(short, |last| u64::from_le_bytes(*last)) | CASE);
    }
}

/// Whether `name` is a letter followed by letters, digits and single underscores, with none at the end.
pub fn is_legal(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic())
        && is_plain(name)
        && !name.ends_with('_')
        && !name.contains("__")
}

/// Whether `name` has only letters, digits and underscores.
pub fn is_plain(name: &str) -> bool {
    // Without a branch per byte, this is vectorised.
    name.bytes().fold(true, |all, byte| all & (byte.is_ascii_alphanumeric() | (byte == b'_')))
}

/// Whether `name` is legal apart from the double underscores of a namespace or a suffix.
pub fn is_api_name(name: &str) -> bool {
    is_legal(&name.replace("__", "_"))
}

/// The name without its suffix, such as `__dll` or `__c`.
pub fn stem(name: &str) -> &str {
    name.rsplit_once("__").map_or(name, |(stem, _)| stem)
}

/// The label for a new object or field of this API name.
pub fn label(name: &str) -> String {
    stem(name).replace('_', " ")
}

/// A column's name without the qualifiers of joins.
pub fn unqualified(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

/// The stem of a name that ends in a number, as `Total_2` does.
pub fn unnumbered(name: &str) -> Option<&str> {
    name.rsplit_once('_').filter(|(_, number)| number.parse::<u32>().is_ok()).map(|(stem, _)| stem)
}

/// The legal name closest to `name`, of any length.
pub fn legal(name: &str) -> Name {
    if is_legal(name) {
        return name.into();
    }
    let mut made = Name::default();
    for word in name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()) {
        if !made.is_empty() {
            made.push('_');
        }
        made.push_str(word);
    }
    if made.starts_with(|c: char| c.is_ascii_alphabetic()) { made } else { format_compact!("X{made}") }
}

/// The first `limit` bytes of a legal name, still legal.
pub fn cut(name: &str, limit: usize) -> &str {
    name[..name.floor_char_boundary(limit)].trim_end_matches('_')
}

/// The node that a box serves: a writer names the boxes that it adds after that node.
pub fn served(name: &str, is_node: impl Fn(&str) -> bool) -> Option<&str> {
    std::iter::once(name).chain(name.rmatch_indices('_').map(|(at, _)| &name[..at])).find(|stem| is_node(stem))
}

/// Hands out names that differ from each other by more than case.
#[derive(Clone, Debug)]
pub struct Namer {
    limit: usize,
    taken: CaselessMap<()>,
    /// The last number that was tried after each stem.
    counters: CaselessMap<u32>,
}

impl Default for Namer {
    fn default() -> Self {
        Namer::new(usize::MAX)
    }
}

impl Namer {
    pub fn new(limit: usize) -> Self {
        Namer { limit, taken: CaselessMap::default(), counters: CaselessMap::default() }
    }

    pub fn is_free(&self, name: &str) -> bool {
        !self.taken.contains_key(&Caseless(name.trim_ascii()))
    }

    /// Takes `name` as it is, and says whether it was free.
    pub fn reserve(&mut self, name: &str) -> bool {
        self.taken.insert(Caseless(name.trim_ascii().into()), ()).is_none()
    }

    pub fn release(&mut self, name: &str) {
        self.taken.swap_remove(&Caseless(name.trim_ascii()));
    }

    /// The legal form of `wanted`, numbered if that is taken.
    pub fn fresh(&mut self, wanted: &str) -> Name {
        if wanted.len() <= self.limit && is_legal(wanted) && self.reserve(wanted) {
            return wanted.into();
        }
        let stem = legal(wanted);
        let mut name = Name::new(cut(&stem, self.limit));
        while !self.reserve(&name) {
            let counter = self.counters.entry(Caseless(stem.clone())).or_insert(1);
            *counter += 1;
            let suffix = format_compact!("_{counter}");
            name = format_compact!("{}{suffix}", cut(&stem, self.limit - suffix.len()));
        }
        name
    }
}
