//! Places in a file, and their translation to lines and columns.

/// A range of bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// Offsets fit, since the size of a file is limited.
    pub fn new(start: usize, end: usize) -> Span {
        Span { start: start as u32, end: end as u32 }
    }

    pub fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end }
    }

    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// A span of the file, and optionally a span of the text that it holds once unescaped, such as a word of a formula.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Place {
    pub span: Span,
    pub inner: Option<Span>,
}

impl From<Span> for Place {
    fn from(span: Span) -> Place {
        Place { span, inner: None }
    }
}

/// One layer of escaping between a file's bytes and the text of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Escape {
    Xml,
    Json,
}

impl Escape {
    /// The length of the escape or character that `raw` starts with, and the character that it stands for.
    fn step(self, raw: &str) -> (usize, Option<char>) {
        let first = raw.chars().next();
        let plain = (first.map_or(1, char::len_utf8), first);
        match self {
            Escape::Xml if raw.starts_with("\r\n") => (2, Some('\n')),
            Escape::Xml if raw.starts_with("<![CDATA[") => (9, None),
            Escape::Xml if raw.starts_with('&') => {
                let entity = raw.bytes().take(12).position(|byte| byte == b';').map(|end| &raw[..=end]);
                let decoded = entity.and_then(|entity| quick_xml::escape::unescape(entity).ok());
                entity.zip(decoded).map_or(plain, |(entity, decoded)| (entity.len(), decoded.chars().next()))
            }
            Escape::Json if raw.starts_with('\\') => [2, 6, 12]
                .into_iter()
                .find_map(|length| {
                    let decoded: String = serde_json::from_str(&format!("\"{}\"", raw.get(..length)?)).ok()?;
                    Some((length, decoded.chars().next()))
                })
                .unwrap_or(plain),
            _ => plain,
        }
    }

    /// The unescaped text, and for each of its bytes and its end the offset in `raw`.
    pub fn unescape(self, raw: &str) -> (String, Vec<u32>) {
        let (mut text, mut offsets, mut at) = (String::new(), Vec::new(), 0);
        while at < raw.len() {
            let (length, character) = self.step(&raw[at..]);
            text.extend(character);
            offsets.resize(text.len(), at as u32);
            at += length;
        }
        offsets.push(raw.len() as u32);
        (text, offsets)
    }
}

impl Place {
    /// The bytes of `file` that this place covers.
    pub fn resolve(self, file: &str, escapes: &[Escape]) -> Span {
        let (Some(inner), Some(raw)) = (self.inner, file.get(self.span.range())) else { return self.span };
        let mut text = raw.to_owned();
        let mut layers = Vec::new();
        for escape in escapes {
            let (unescaped, offsets) = escape.unescape(&text);
            text = unescaped;
            layers.push(offsets);
        }
        let outward = |offset: u32| {
            let through = |at: u32, offsets: &Vec<u32>| offsets[(at as usize).min(offsets.len() - 1)];
            self.span.start + layers.iter().rev().fold(offset, through)
        };
        Span { start: outward(inner.start), end: outward(inner.end) }
    }
}

/// Walks a file once to give the lines and columns of ascending offsets.
pub struct Cursor<'a> {
    text: &'a str,
    offset: usize,
    pub line: u32,
    pub column: u32,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        Cursor { text, offset: 0, line: 1, column: 1 }
    }

    pub fn advance(&mut self, offset: usize) {
        let offset = self.text.floor_char_boundary(offset).max(self.offset);
        let mut passed = &self.text[self.offset..offset];
        if let Some(last) = memchr::memrchr(b'\n', passed.as_bytes()) {
            self.line += memchr::memchr_iter(b'\n', passed.as_bytes()).count() as u32;
            self.column = 1;
            passed = &passed[last + 1..];
        }
        self.column += passed.chars().count() as u32;
        self.offset = offset;
    }

    /// The current line, cut to what a terminal can show, and the part of it that the next `length` bytes cover.
    pub fn excerpt(&self, length: usize) -> (String, Span) {
        const CONTEXT: usize = 120;
        let (before, after) = self.text.split_at(self.offset);
        let before = &before[before.ceil_char_boundary(before.len().saturating_sub(CONTEXT))..];
        let after = &after[..after.floor_char_boundary(CONTEXT)];
        let before = before.rsplit('\n').next().unwrap_or_default();
        let after = after.split(['\r', '\n']).next().unwrap_or_default();
        ([before, after].concat(), Span::new(before.len(), before.len() + after.floor_char_boundary(length)))
    }
}
