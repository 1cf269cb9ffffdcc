//! Rows from and to CSV files, as the Bulk API and spreadsheets write them.

use super::catalog::{Catalog, StoredField, StoredObject};
use super::side::{Rows, World};
use crate::finding::{Code, Finding};
use crate::ir::names::fold;
use crate::ir::{Basis, Name, Object, ObjectKind, Type, Value};
use crate::org::Org;
use crate::syntax::{self, model::parse_flag};
use csv::StringRecord;
use std::rc::Rc;

/// How far down a file its header is looked for.
const MOST_TITLE_ROWS: usize = 20;
const MOST_ERRORS_PER_FILE: usize = 20;

/// Reads the file of each object. The parameter object may have none. Types that only the rows tell go to `catalog`.
pub fn read_world(catalog: &mut Catalog, files: &[(&str, &[u8])], org: Org, findings: &mut Vec<Finding>) -> World {
    let parameters = catalog.parameters();
    let objects = catalog.objects.values_mut().enumerate().map(|(index, object)| {
        let is_its = |name: &str| object.names.iter().any(|own| own.eq_ignore_ascii_case(name));
        let holds_it =
            |(path, _): &&(&str, &[u8])| is_its(&exported(path).name) || is_its(&org.object(&exported(path)).name);
        let (path, message, help) = match files.iter().filter(holds_it).collect::<Vec<_>>()[..] {
            [(path, bytes)] => {
                return Reader { path, org, findings, errors: 0 }.read(object, bytes).unwrap_or_default();
            }
            [] if parameters == Some(index) => return Rows::default(),
            [] => (
                format!("{}.csv", object.names[0]),
                format!("there is no file {}", alternatives(&object.names, ".csv")),
                "export the object; if a lookup path should lead to another, name that under [relationships], or pass --project",
            ),
            [(path, _), (other, _), ..] => (path.to_string(), format!("`{other}` also holds `{}`", object.names[0]), "keep one of the two"),
        };
        findings.push_mut(Finding::about_file(Code::Data, &path, message)).help(help);
        Rows::default()
    });
    objects.map(Rc::new).collect()
}

/// The CRM object that a file of this name would be an export of.
fn exported(path: &str) -> Object {
    Object {
        name: std::path::Path::new(path).file_stem().unwrap_or_default().to_string_lossy().into(),
        kind: ObjectKind::Crm,
    }
}

fn alternatives(names: &[Name], ending: &str) -> String {
    names.iter().map(|name| format!("`{name}{ending}`")).collect::<Vec<_>>().join(" or ")
}

struct Reader<'a> {
    path: &'a str,
    org: Org<'a>,
    findings: &'a mut Vec<Finding>,
    errors: usize,
}

/// A row that may be the header.
struct Header {
    delimiter: u8,
    /// Its index among the records.
    index: usize,
    record: StringRecord,
    /// For each field, the columns that have one of its names.
    columns: Vec<Vec<usize>>,
}

fn records(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes())
}

fn line_of(record: &StringRecord, text: &str) -> u64 {
    // A record's position is from before the line ends that precede it.
    let skipped = |at: u64| text.bytes().skip(at as usize).take_while(|byte| b"\r\n".contains(byte));
    record.position().map_or(1, |at| at.line() + skipped(at.byte()).filter(|byte| *byte == b'\n').count() as u64)
}

impl Reader<'_> {
    /// The first row that names the most fields, under any usual delimiter.
    fn find_header(&self, object: &StoredObject, text: &str) -> Option<Header> {
        let header = |delimiter, index, record: StringRecord| {
            let [own, streamed] = [false, true].map(|is_streamed| {
                let mut places = rustc_hash::FxHashMap::<Name, Vec<usize>>::default();
                for (at, name) in record.iter().enumerate() {
                    let name = if is_streamed { &self.org.field(&exported(self.path), name.trim()) } else { name };
                    places.entry(fold(name)).or_default().push(at);
                }
                move |field: &StoredField| {
                    field.names.iter().filter_map(|name| places.get(&fold(name))).flatten().copied().collect::<Vec<_>>()
                }
            });
            let columns = object
                .fields
                .values()
                .map(|field| Some(own(field)).filter(|found| !found.is_empty()).unwrap_or_else(|| streamed(field)));
            Header { delimiter, index, columns: columns.collect(), record }
        };
        let candidates = b",;\t|".iter().flat_map(|&delimiter| {
            let rows = records(text, delimiter).into_records().take(MOST_TITLE_ROWS).flatten().enumerate();
            rows.map(move |(index, record)| header(delimiter, index, record))
        });
        candidates.min_by_key(|header| header.columns.iter().filter(|columns| columns.is_empty()).count())
    }

    fn error(&mut self, line: u64, column: usize, message: String) {
        self.errors += 1;
        if self.errors <= MOST_ERRORS_PER_FILE {
            let finding = self.findings.push_mut(Finding::about_file(Code::Data, self.path, message));
            (finding.line, finding.column) = (line as u32, column as u32 + 1);
        }
    }

    fn read(mut self, object: &mut StoredObject, bytes: &[u8]) -> Option<Rows> {
        let (text, decoded) = syntax::decode(bytes);
        if let Err(failure) = decoded {
            let line = text.bytes().take(failure.place.span.start as usize).filter(|byte| *byte == b'\n').count() + 1;
            self.error(line as u64, 0, failure.message);
            return None;
        }
        let Some(header) = self.find_header(object, &text) else {
            self.error(1, 0, "the file is empty; it needs at least a header".into());
            return None;
        };
        let line = line_of(&header.record, &text);
        for (field, columns) in object.fields.values().zip(&header.columns) {
            match columns[..] {
                [_] => {}
                [] => self.error(line, 0, format!("the header has no column {}", alternatives(&field.names, ""))),
                [_, second, ..] => self.error(line, second, format!("two columns hold `{}`", field.names[0])),
            }
        }
        if self.errors > 0 {
            return None;
        }
        let (lines, columns) = self.cells(&header, &text);
        let fields = object.fields.values_mut().zip(columns).zip(&header.columns).map(|((field, cells), at)| {
            self.learn_type(field, &cells);
            // A spreadsheet separates with `;` where its decimal mark is a comma.
            if header.delimiter == b';'
                && field.content == Type::Number
                && let Some((row, text)) = grouped_number(&cells)
            {
                let message = format!(
                    "in a file with `;`, the dot of `{text}` in the column `{}` can mark thousands or decimals",
                    field.names[0]
                );
                self.error(lines[row], at[0], message);
            }
            Rc::new(self.typed(field, cells, &lines, at[0]))
        });
        Some(Rows { len: lines.len(), fields: fields.collect() })
    }

    /// The line of each row, and the text of each field's cells.
    fn cells(&mut self, header: &Header, text: &str) -> (Vec<u64>, Vec<Vec<Value>>) {
        let (mut lines, mut columns) = (Vec::new(), vec![Vec::new(); header.columns.len()]);
        let (mut reader, mut record, mut index) = (records(text, header.delimiter), StringRecord::new(), 0);
        let width =
            header.record.iter().enumerate().filter(|(_, name)| !name.is_empty()).last().map_or(0, |(at, _)| at + 1);
        // Where the header has a space after each delimiter, that is part of the delimiter.
        let is_spaced = header.record.iter().skip(1).all(|name| name.starts_with(' '));
        while reader.read_record(&mut record).unwrap_or(false) {
            index += 1;
            // With one column, an empty cell in quotes is a row that holds a null.
            if index <= header.index + 1 || width > 1 && record.as_slice().trim().is_empty() {
                continue;
            }
            let (line, start) = (line_of(&record, text), record.position().map_or(0, |at| at.byte() as usize));
            let is_last = reader.position().byte() as usize == text.len();
            let opens_quote = || {
                text[start..].matches('"').count() % 2 == 1
                    && text[start..].contains(&format!("{}\"", header.delimiter as char))
            };
            if is_last && opens_quote() {
                self.error(line, record.len() - 1, "a quote is not closed; the file may be cut short".into());
            } else if let Some(at) = record.iter().position(|cell| is_spaced && cell.starts_with(" \"")) {
                self.error(line, at, "a space stands before a quote; remove the spaces after the delimiters".into());
            } else if record.len() < width || record.iter().skip(header.record.len()).any(|cell| !cell.is_empty()) {
                let message = format!("the row has {} cells, and the header {}", record.len(), header.record.len());
                self.error(line, record.len().min(header.record.len()), message);
            } else {
                lines.push(line);
                for (cells, at) in columns.iter_mut().zip(&header.columns) {
                    let cell =
                        record[at[0]].strip_prefix(' ').filter(|_| is_spaced && at[0] > 0).unwrap_or(&record[at[0]]);
                    cells.push(if cell.is_empty() { Value::Null } else { Value::Text(cell.into()) });
                }
            }
        }
        (lines, columns)
    }

    fn typed(&mut self, field: &StoredField, mut cells: Vec<Value>, lines: &[u64], column: usize) -> Vec<Value> {
        // A spreadsheet writes a checkbox as TRUE, also where a definition sees it as text.
        let is_flags = all_are(&cells, |text| Value::parse(text, Type::Boolean).is_some());
        let content = if field.content == Type::Text && is_flags { Type::Boolean } else { field.content };
        for (cell, line) in cells.iter_mut().zip(lines).filter(|_| content != Type::Text) {
            let Value::Text(text) = &*cell else { continue };
            let value = match content {
                _ if text.trim().is_empty() => Some(Value::Null),
                Type::Boolean => parse_flag(text).map(Value::Boolean),
                Type::MultiValue => Some(Value::List(text.split(';').map(|item| Value::Text(item.into())).collect())),
                _ => Value::parse(text, content),
            };
            if value.is_none() {
                let shown = &text[..text.floor_char_boundary(60)];
                let why = if field.basis == Basis::Stated {
                    ""
                } else {
                    ", which its use suggests; [objects] in the settings can give another type"
                };
                self.error(
                    *line,
                    column,
                    format!("`{shown}` in the column `{}` is not {content}{why}", field.names[0]),
                );
            }
            *cell = value.unwrap_or_default().convert(field.ty);
        }
        cells
    }

    /// Where no definition tells a type that matters, the values do.
    fn learn_type(&mut self, field: &mut StoredField, cells: &[Value]) {
        let reads_as = |ty, text: &str| Value::parse(text, ty).is_some();
        let is_dates = || all_are(cells, |text| text.trim().len() == 10 && reads_as(Type::Date, text));
        let has_leading_zero = |text: &str| text.len() > 1 && text.starts_with('0') && !text.starts_with("0.");
        let ty = match field.basis {
            Basis::DateOrTime if is_dates() => Type::Date,
            Basis::Default if !field.type_matters => return,
            Basis::Default if is_dates() => Type::Date,
            Basis::Default if all_are(cells, |text| reads_as(Type::DateTime, text)) => Type::DateTime,
            Basis::Default if all_are(cells, |text| reads_as(Type::Number, text) && !has_leading_zero(text)) => {
                Type::Number
            }
            _ => return,
        };
        if field.basis == Basis::Default {
            let message =
                format!("nothing states the type of `{}`; going by its values, it is taken as {ty}", field.names[0]);
            self.findings.push(Finding::about_file(Code::AssumedText, self.path, message));
        }
        (field.ty, field.content, field.basis) = (ty, ty, Basis::Stated);
    }
}

/// Whether there is any text, and all of it passes.
fn all_are(cells: &[Value], test: impl Fn(&str) -> bool) -> bool {
    let mut texts =
        cells.iter().filter_map(|cell| if let Value::Text(text) = cell { Some(text) } else { None }).peekable();
    texts.peek().is_some() && texts.all(|text| test(text))
}

/// The first number such as `12.000`, unless another shows that the column's dots mark decimals.
fn grouped_number(cells: &[Value]) -> Option<(usize, &str)> {
    let dotted = cells.iter().enumerate().filter_map(|(row, cell)| match cell {
        Value::Text(text) if text.contains('.') => Some((row, text.trim())),
        _ => None,
    });
    let could_be_grouped = |text: &str| {
        let (whole, rest) = text.trim_start_matches(['+', '-']).split_once('.').unwrap_or_default();
        (1..=3).contains(&whole.len()) && !whole.starts_with('0') && rest.len() == 3
    };
    dotted.clone().next().filter(|_| dotted.clone().all(|(_, text)| could_be_grouped(text)))
}

/// A CSV file of these rows.
pub fn write<R: IntoIterator<Item = Value>>(rows: impl IntoIterator<Item = R>) -> String {
    let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
    let cell = |value: Value| match value {
        Value::Text(_) | Value::List(_) if is_formula(&value.to_text()) => compact_str::format_compact!("'{value}"),
        Value::Text(text) => text,
        value => compact_str::ToCompactString::to_compact_string(&value),
    };
    // Writing to memory cannot fail.
    rows.into_iter().for_each(|row| _ = writer.write_record(row.into_iter().map(cell)));
    writer.into_inner().ok().and_then(|bytes| String::from_utf8(bytes).ok()).unwrap_or_default()
}

/// Whether a spreadsheet would run the text. A signed number or a phone number is harmless.
fn is_formula(text: &str) -> bool {
    let text = text.trim_start();
    let is_harmless = |c: char| c.is_ascii_digit() || " +-.,()/".contains(c);
    text.starts_with(['=', '@']) || text.starts_with(['+', '-']) && !text.chars().all(is_harmless)
}
