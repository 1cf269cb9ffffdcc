//! Legal and unique names. Both formats compare names ignoring case.

use super::Name;
use compact_str::format_compact;
use rustc_hash::{FxHashMap, FxHashSet};

/// The key under which a name is looked up.
pub fn fold(name: &str) -> Name {
    let mut key = Name::new(name.trim_ascii());
    key.make_ascii_lowercase();
    key
}

/// Whether `name` is a letter followed by letters, digits and single underscores, with none at the end.
pub fn is_legal(name: &str) -> bool {
    let bytes = name.as_bytes();
    bytes.first().is_some_and(u8::is_ascii_alphabetic)
        && bytes.windows(2).all(|pair| pair[1].is_ascii_alphanumeric() || pair[1] == b'_' && pair[0] != b'_')
        && !name.ends_with('_')
}

/// Whether `name` is legal apart from the double underscores of a namespace or a suffix.
pub fn is_api_name(name: &str) -> bool {
    is_legal(&name.replace("__", "_"))
}

/// A column's name without the qualifiers of joins.
pub fn unqualified(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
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
    taken: FxHashSet<Name>,
    /// The last number that was tried after each stem.
    counters: FxHashMap<Name, u32>,
}

impl Default for Namer {
    fn default() -> Self {
        Namer::new(usize::MAX)
    }
}

impl Namer {
    pub fn new(limit: usize) -> Self {
        Namer { limit, taken: FxHashSet::default(), counters: FxHashMap::default() }
    }

    pub fn is_free(&self, name: &str) -> bool {
        !self.taken.contains(&fold(name))
    }

    /// Takes `name` as it is, and says whether it was free.
    pub fn reserve(&mut self, name: &str) -> bool {
        self.taken.insert(fold(name))
    }

    pub fn release(&mut self, name: &str) {
        self.taken.remove(&fold(name));
    }

    /// The legal form of `wanted`, numbered if that is taken.
    pub fn fresh(&mut self, wanted: &str) -> Name {
        let stem = legal(wanted);
        let mut name = Name::new(cut(&stem, self.limit));
        while !self.reserve(&name) {
            let counter = self.counters.entry(fold(&stem)).or_insert(1);
            *counter += 1;
            let suffix = format_compact!("_{counter}");
            name = format_compact!("{}{suffix}", cut(&stem, self.limit - suffix.len()));
        }
        name
    }
}
