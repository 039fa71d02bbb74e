//! Opening a file, replacing one all at once, and putting its path into what goes wrong.

use std::fs::{self, File, Permissions};
use std::io;
use std::path::{Path, PathBuf};

use super::Problem;
use crate::{Error, Result};

/// The first thing wrong with a file, and its line if the file is text.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Flaw {
    pub(super) line: Option<u64>,
    pub(super) problem: Problem,
}

impl From<Problem> for Flaw {
    fn from(problem: Problem) -> Self {
        Self { line: None, problem }
    }
}

impl Problem {
    pub(super) fn at(self, line: u64) -> Flaw {
        Flaw { line: Some(line), problem: self }
    }

    /// The error for data that cannot be written to `path`.
    pub(super) fn writing(self, path: &Path) -> Error {
        Error::Write { path: path.into(), problem: Box::new(self) }
    }
}

/// Opens a file for `parse`.
pub(super) fn read<T, E: Into<Flaw>>(
    path: &Path,
    parse: impl FnOnce(File) -> Result<T, E>,
) -> Result<T> {
    let file = File::open(path).map_err(|error| Error::Open {
        path: path.into(),
        kind: error.kind(),
        reason: error.to_string(),
    })?;
    parse(file).map_err(|flaw| {
        let Flaw { line, problem } = flaw.into();
        Error::Read { path: path.into(), line, problem: Box::new(problem) }
    })
}

type Fill<'a> = &'a mut dyn FnMut(&mut File) -> io::Result<()>;

/// Has `fill` write a new file, which takes the place of `path` only once it is whole and on disk.
///
/// In all else this acts as writing in place does: it follows links, keeps the permissions, and
/// refuses a read-only file.
pub(super) fn write(path: &Path, fill: Fill) -> Result<()> {
    let written = match File::options().write(true).open(path) {
        Ok(mut old) => old.metadata().and_then(|metadata| {
            if metadata.is_file() {
                drop(old);
                replace(path, Some(metadata.permissions()), fill)
            } else {
                // A pipe or a device has no contents to protect, and must stay what it is.
                fill(&mut old)
            }
        }),
        Err(error) if error.kind() == io::ErrorKind::NotFound => replace(path, None, fill),
        Err(error) => Err(error),
    };
    written.map_err(|error| Problem::from(error).writing(path))
}

fn replace(path: &Path, permissions: Option<Permissions>, fill: Fill) -> io::Result<()> {
    let target = follow_links(path);
    let folder = target.parent().unwrap_or(Path::new(""));
    // tempfile's own files are private to their owner, whatever the umask.
    let mut new =
        tempfile::Builder::new().prefix(".sprag").make_in(folder, |path| File::create_new(path))?;
    if let Some(permissions) = permissions {
        new.as_file().set_permissions(permissions)?;
    }
    fill(new.as_file_mut())?;
    new.as_file().sync_all()?;
    new.persist(target)?;
    Ok(())
}

/// Where a chain of links ends. Unlike with `fs::canonicalize`, nothing need be there yet.
fn follow_links(path: &Path) -> PathBuf {
    /// More than any system follows, so opening the file has refused a longer chain.
    const MOST_LINKS: usize = 64;
    let next = |link: &PathBuf| Some(link.with_file_name(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.into()), next).take(MOST_LINKS).last().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    fn put(path: &Path, text: &str) -> Result<()> {
        write(path, &mut |file| file.write_all(text.as_bytes()))
    }

    #[test]
    fn a_failed_write_leaves_the_old_file_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.mtx");
        put(&path, "good").unwrap();
        let failed = write(&path, &mut |file| {
            file.write_all(b"ha")?;
            Err(io::ErrorKind::StorageFull.into())
        });
        assert!(failed.unwrap_err().to_string().contains("a.mtx"));
        assert_eq!(fs::read(&path).unwrap(), b"good");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }

    #[test]
    fn a_folder_is_neither_made_nor_replaced() {
        let folder = tempfile::tempdir().unwrap();
        for path in [folder.path().into(), folder.path().join("absent/a.mtx")] {
            assert!(matches!(put(&path, "new"), Err(Error::Write { .. })));
        }
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
    }

    #[cfg(unix)]
    #[test]
    fn links_and_permissions_stay() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let folder = tempfile::tempdir().unwrap();
        let [link, target, plain, ring] =
            ["link", "target", "plain", "ring"].map(|name| folder.path().join(name));
        let mode = |path| fs::metadata(path).unwrap().permissions().mode() & 0o777;

        symlink("target", &link).unwrap();
        put(&link, "first").unwrap();
        fs::write(&plain, "").unwrap();
        assert_eq!(mode(&target), mode(&plain));

        fs::set_permissions(&target, Permissions::from_mode(0o640)).unwrap();
        put(&link, "second").unwrap();
        assert!(link.is_symlink());
        assert_eq!((fs::read(&target).unwrap(), mode(&target)), (b"second".into(), 0o640));

        symlink("ring", &ring).unwrap();
        assert!(matches!(put(&ring, ""), Err(Error::Write { .. })));
    }
}
