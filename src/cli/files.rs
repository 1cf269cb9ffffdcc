//! Reading, finding and replacing files.

use dpe_bdt::{Code, Finding, Input};
use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

/// Why a command cannot go on.
pub type Failure = Box<Finding>;

pub fn failure(path: &Path, message: impl Into<String>) -> Failure {
    Box::new(Finding::about_file(Code::File, &path.to_string_lossy(), message))
}

pub fn refused(verb: &str, path: &Path, error: impl std::fmt::Display) -> Failure {
    // The library for temporary files appends their names, which mean nothing to the user.
    let cause = error.to_string();
    let cause = cause.split(" (os error").next().unwrap_or_default();
    failure(path, format!("cannot {verb} `{}`: {cause}", path.display()))
}

/// A file in memory.
pub struct Loaded {
    pub name: String,
    pub bytes: Vec<u8>,
}

impl Loaded {
    pub fn input(&self) -> Input<'_> {
        Input::new(&self.name, &self.bytes)
    }
}

/// Reads a definition, or standard input for `-`. Of a file past the size limit, just enough is read to refuse it.
pub fn read(path: &Path) -> Result<Loaded, Failure> {
    let (limit, mut bytes) = (Input::MAX_BYTES as u64 + 1, Vec::new());
    let read = if is_standard_stream(path) {
        io::stdin().take(limit).read_to_end(&mut bytes)
    } else {
        fs::File::open(path).and_then(|file| {
            bytes.reserve(file.metadata()?.len().min(limit) as usize + 1);
            file.take(limit).read_to_end(&mut bytes)
        })
    };
    read.map_err(|error| refused("read", path, error))?;
    let name = if is_standard_stream(path) { "<stdin>".into() } else { path.to_string_lossy() };
    Ok(Loaded { name: name.into_owned(), bytes })
}

/// Reads the CSV files of a folder, whatever their size.
pub fn read_tables(folder: &Path, skipped: Option<&Path>) -> Result<Vec<Loaded>, Failure> {
    let tables =
        walk(folder, skipped).filter(|found| found.as_ref().map_or(true, |path| has_extension(path, &["csv"])));
    let read = |path: PathBuf| match fs::read(&path) {
        Ok(bytes) => Ok(Loaded { name: path.to_string_lossy().into_owned(), bytes }),
        Err(error) => Err(refused("read", &path, error)),
    };
    tables.map(|found| read(found?)).collect()
}

pub fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

fn has_extension(path: &Path, known: &[&str]) -> bool {
    path.extension().is_some_and(|extension| known.iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

/// Every file below `folder` in the order of names, leaving out `skipped`, hidden entries and `node_modules`.
pub fn walk(folder: &Path, skipped: Option<&Path>) -> impl Iterator<Item = Result<PathBuf, Failure>> + use<> {
    let skipped = skipped.and_then(|skipped| skipped.canonicalize().ok());
    let is_wanted = move |entry: &walkdir::DirEntry| {
        let is_skipped = || entry.file_type().is_dir() && entry.path().canonicalize().ok() == skipped;
        let name = entry.file_name().as_encoded_bytes();
        entry.depth() == 0 || !(name.starts_with(b".") || name == b"node_modules" || is_skipped())
    };
    let entries = walkdir::WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    entries.filter_entry(is_wanted).filter_map(|entry| match entry {
        Ok(entry) => entry.file_type().is_file().then(|| Ok(entry.into_path())),
        // What a link loops back to is visited anyway.
        Err(error) => Some(Err(refused("read", error.path()?, error.io_error()?))),
    })
}

/// The endings that say what a file is, outermost first.
const ENDINGS: &[&str] = &["json", "xml", "batchCalcJobDefinition", "dataKitObjectTemplate", "flow"];

/// The files below `folder` that can hold a definition, going by their names.
pub fn candidates(folder: &Path, skipped: Option<&Path>) -> impl Iterator<Item = Result<PathBuf, Failure>> + use<> {
    walk(folder, skipped).filter(|found| found.as_ref().map_or(true, |path| has_extension(path, ENDINGS)))
}

/// The path below `folder`, without the endings that say what it is.
pub fn stem(path: &Path, folder: &Path) -> String {
    let below = path.strip_prefix(folder).unwrap_or(path).to_string_lossy();
    let strip = |stem: &str, ending: &&str| {
        let (rest, last) = stem.trim_end_matches("-meta").rsplit_once('.')?;
        last.eq_ignore_ascii_case(ending).then(|| rest.to_owned())
    };
    ENDINGS.iter().fold(below.into_owned(), |stem, ending| strip(&stem, ending).unwrap_or(stem))
}

/// A name is the input's own text, so it must not be able to lead out of a folder.
pub fn safe_name(name: &str) -> String {
    if name.is_empty() { "unnamed".to_owned() } else { name.replace(|c: char| !c.is_alphanumeric() && c != '-', "_") }
}

/// Refuses an `output` that is one of `inputs`.
pub fn spare_inputs<'p>(output: &Path, mut inputs: impl Iterator<Item = &'p Path>) -> Result<(), Failure> {
    match output.canonicalize() {
        Ok(real) if real.is_file() && inputs.any(|input| input.canonicalize().is_ok_and(|input| input == real)) => {
            Err(failure(output, format!("`{}` is an input, and is never overwritten", output.display())))
        }
        _ => Ok(()),
    }
}

/// Replaces the file in one step, so that nothing ever sees part of it. Missing folders are made.
pub fn write(path: &Path, text: &str) -> Result<(), Failure> {
    replace(path, text.as_bytes()).map_err(|error| refused("write", path, error))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = fs::symlink_metadata(path).ok();
    match &existing {
        // A device or a pipe cannot be replaced.
        Some(found) if !found.is_file() && !path.is_file() => return fs::write(path, bytes),
        Some(found) if found.is_symlink() => return replace(&path.canonicalize()?, bytes),
        // Replacing a file costs more than making it, and disturbs whatever watches it.
        Some(found) if found.len() == bytes.len() as u64 && fs::read(path).is_ok_and(|old| old == bytes) => {
            return Ok(());
        }
        Some(found) if found.permissions().readonly() => return Err(io::ErrorKind::PermissionDenied.into()),
        _ => {}
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let create = || tempfile::Builder::new().prefix(".dpe-bdt-").make_in(folder, |path| fs::File::create_new(path));
    let mut file = create().or_else(|_| fs::create_dir_all(folder).and_then(|()| create()))?;
    file.as_file_mut().write_all(bytes)?;
    existing.map_or(Ok(()), |found| file.as_file().set_permissions(found.permissions()))?;
    file.persist(path).map(drop).map_err(|error| error.error)
}
