//! Input and output files. A name of `-` is standard input or output.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use super::report::{Failure, input_name, is_standard};
use super::signals;

/// Linux's own limit on a chain of symbolic links.
const MAX_LINKS: usize = 40;

/// Whether an output of this name gets LLVM IR as text.
pub fn is_ir_text(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "ll")
}

pub fn read(path: &Path) -> Result<Vec<u8>, Failure> {
    let mut bytes = Vec::new();
    let result = if is_standard(path) { io::stdin().read_to_end(&mut bytes).map(|_| bytes) } else { fs::read(path) };
    result.map_err(|error| Failure::new(format!("cannot read `{}`: {error}", input_name(path))))
}

pub fn print(text: &str) -> Result<(), Failure> {
    write(Path::new("-"), text.as_bytes())
}

/// Writes all of `bytes` or, if `path` is a file, leaves it as it was.
pub fn write(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    if is_standard(path) {
        let mut stdout = io::stdout().lock();
        let result = stdout.write_all(bytes).and_then(|()| stdout.flush());
        return result.map_err(|error| Failure::new(format!("cannot write to standard output: {error}")));
    }
    let result = destination(path).and_then(|destination| match destination {
        Destination::Stream => OpenOptions::new().append(true).open(path)?.write_all(bytes),
        Destination::File(file, permissions) => signals::uninterrupted(|| replace(&file, permissions, bytes)),
    });
    result.map_err(|error| Failure::new(format!("cannot write `{}`: {error}", path.display())))
}

enum Destination {
    /// A device, a pipe, or a descriptor that the caller opened, such as `/dev/stdout`.
    Stream,
    /// The end of any symbolic links, and its permissions if it exists.
    File(PathBuf, Option<fs::Permissions>),
}

fn destination(path: &Path) -> io::Result<Destination> {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        match fs::symlink_metadata(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Destination::File(path, None)),
            Ok(found) if found.is_file() => return Ok(Destination::File(path, Some(found.permissions()))),
            Ok(found) if found.is_symlink() && !folder_of(&path).canonicalize()?.starts_with("/proc") => {
                path = folder_of(&path).join(fs::read_link(&path)?);
            }
            // Windows has no metadata for a device such as `NUL`. Any other error comes again when it is opened.
            _ => break,
        }
    }
    Ok(Destination::Stream)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn replace(path: &Path, permissions: Option<fs::Permissions>, bytes: &[u8]) -> io::Result<()> {
    let mut file = tempfile::Builder::new().prefix(".spivot-").make_in(folder_of(path), |it| File::create_new(it))?;
    // A large file is written a third faster into reserved room. But only a file without any is sure to reach the disk
    // before it replaces another. A failure shows again when the bytes are written.
    #[cfg(target_os = "linux")]
    if bytes.len() >= 1 << 20 && permissions.is_none() {
        _ = rustix::fs::fallocate(&file, rustix::fs::FallocateFlags::empty(), 0, bytes.len() as u64);
    }
    file.as_file_mut().write_all(bytes)?;
    if let Some(permissions) = permissions {
        file.as_file().set_permissions(permissions)?;
    }
    file.persist(path)?;
    Ok(())
}
