//! Where SOURCE and COPY find and leave files.

use std::cell::RefCell;
use std::rc::Rc;
use std::{fmt, io};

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
        std::fs::read_to_string(Self::path(name)).map(Rc::from)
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
