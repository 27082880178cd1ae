//! The release of LLVM that the program reads SPIR-V for.

use std::env;
use std::ffi::OsStr;
use std::path::Path;

use spivot_llvm::Release;

use super::report::{Failure, say};

/// Drivers pass fixed flags, so this variable can name the release too.
const VARIABLE: &str = "SPIVOT_LLVM";

/// The number in a program's name, such as `llvm-spirv-19`.
pub fn in_name(program: &OsStr) -> Option<u32> {
    let name = Path::new(program).file_name()?.to_str()?;
    name.rsplit_once("llvm-spirv-")?.1.split('.').next()?.parse().ok()
}

/// The flag beats the variable, and the variable the name. The name that the program was started by beats that of its
/// file, to which a link may lead.
pub fn chosen(flag: Option<u32>, named: Option<u32>) -> Result<Option<u32>, Failure> {
    let named = named.or_else(|| in_name(env::current_exe().ok()?.as_os_str()));
    match (flag, env::var_os(VARIABLE).filter(|value| !value.is_empty()), named) {
        (Some(_), ..) => Ok(flag),
        (_, Some(value), _) => value.to_str().and_then(|number| number.parse().ok()).map(Some).ok_or_else(|| {
            Failure::new(format_args!("{VARIABLE} is `{}`, and not the number of a release of LLVM", value.display()))
        }),
        (.., Some(release)) => {
            let nearest = release.clamp(Release::OLDEST_WRITTEN.0, Release::NEWEST.0);
            if nearest != release {
                say(format_args!("warning: spivot has no IR for LLVM {release}, and gives that of LLVM {nearest}"));
            }
            Ok(Some(nearest))
        }
        _ => Ok(None),
    }
}
