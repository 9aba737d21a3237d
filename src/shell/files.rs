//! Where SOURCE and COPY find and leave files.

use std::cell::RefCell;
use std::rc::Rc;
use std::{fmt, io};

use crate::model::{Error, ErrorKind};

pub const MAX_FILE_BYTES: usize = 256 << 20;

/// Files are outside the simulation: rewinding does not unwrite one.
pub trait Files {
    fn read(&self, name: &str) -> io::Result<Rc<str>>;
    fn write(&self, name: &str, text: &str) -> io::Result<()>;
}

impl fmt::Debug for dyn Files {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Files")
    }
}

/// `what` says which file could not be read.
pub(super) fn failure(what: &str, error: &io::Error) -> Error {
    let kind = if error.kind() == io::ErrorKind::FileTooLarge { ErrorKind::LimitExceeded } else { ErrorKind::Usage };
    Error::new(kind, format!("{what}: {error}"))
}

/// The whole of a file or a stream, which must be UTF-8.
#[cfg(not(target_arch = "wasm32"))]
pub fn read_text(source: impl io::Read) -> io::Result<String> {
    let mut bytes = Vec::new();
    if io::Read::read_to_end(&mut source.take(MAX_FILE_BYTES as u64 + 1), &mut bytes)? > MAX_FILE_BYTES {
        let message = format!("A file may have at most {} MiB.", MAX_FILE_BYTES >> 20);
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
    }
    String::from_utf8(bytes)
        .map_err(|error| io::Error::other(format!("This is not UTF-8 text ({error}). Save it as UTF-8.")))
}

/// The files of the machine that the runner is on.
#[cfg(not(target_arch = "wasm32"))]
#[derive(Debug)]
pub struct LocalFiles;

#[cfg(not(target_arch = "wasm32"))]
impl LocalFiles {
    fn path(name: &str) -> std::path::PathBuf {
        name.strip_prefix("~/").zip(std::env::home_dir()).map_or(name.into(), |(rest, home)| home.join(rest))
    }
}

#[cfg(not(target_arch = "wasm32"))]
impl Files for LocalFiles {
    fn read(&self, name: &str) -> io::Result<Rc<str>> {
        read_text(std::fs::File::open(Self::path(name))?).map(Rc::from)
    }

    fn write(&self, name: &str, text: &str) -> io::Result<()> {
        std::fs::write(Self::path(name), text)
    }
}

/// Files that a visitor picked or dropped, and those that COPY wrote. Directories in a name are ignored.
#[derive(Debug, Default)]
pub struct MemoryFiles {
    files: RefCell<Vec<NamedText>>,
    written: RefCell<Vec<NamedText>>,
}

pub type NamedText = (Rc<str>, Rc<str>);

fn base_name(name: &str) -> &str {
    name.rsplit(['/', '\\']).next().unwrap_or(name)
}

impl MemoryFiles {
    pub fn add(&self, name: &str, text: &str) -> NamedText {
        let (file, mut files) = ((Rc::from(base_name(name)), Rc::from(text)), self.files.borrow_mut());
        files.retain(|(other, _)| *other != file.0);
        files.push(file.clone());
        file
    }

    /// What was written since the last call, for the page to offer as downloads.
    pub fn take_written(&self) -> Vec<NamedText> {
        self.written.take()
    }
}

impl Files for MemoryFiles {
    fn read(&self, name: &str) -> io::Result<Rc<str>> {
        let found =
            self.files.borrow().iter().find(|(other, _)| **other == *base_name(name)).map(|(_, text)| text.clone());
        found.ok_or_else(|| {
            io::Error::new(io::ErrorKind::NotFound, "No such file. Pick it or drop it on the console first")
        })
    }

    fn write(&self, name: &str, text: &str) -> io::Result<()> {
        self.written.borrow_mut().push(self.add(name, text));
        Ok(())
    }
}
