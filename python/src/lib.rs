//! The module `spivot._native`. Its functions take options as flags, and `spivot/__init__.py` is their public face.
//!
//! Each releases the interpreter's lock while it works.

use std::ffi::OsString;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use spivot::{Input, Location, Translation};

/// The output, and the warnings as instances of `spivot.TranslationWarning`.
type Output<'py> = (Vec<u8>, Vec<Bound<'py, PyAny>>);

type Flags = Vec<OsString>;
/// A name for messages, the content, and whether it is a library.
type File = (String, PyBackedBytes, bool);

fn inputs(files: &[File]) -> Vec<Input<'_>> {
    let mut inputs = Vec::new();
    for (name, content, is_library) in files {
        inputs.push(if *is_library { Input::library(name, content) } else { Input::new(name, content) });
    }
    inputs
}

/// Calls a class of `spivot._diagnostics`.
fn construct<'py>(
    py: Python<'py>,
    class: &str,
    arguments: impl pyo3::call::PyCallArgs<'py>,
) -> PyResult<Bound<'py, PyAny>> {
    py.import("spivot._diagnostics")?.getattr(class)?.call1(arguments)
}

fn location<'py>(py: Python<'py>, at: &Location) -> PyResult<Bound<'py, PyAny>> {
    let fields = (at.to_string(), &at.file, at.line, at.column, at.byte, at.word, &at.instruction, &at.function);
    construct(py, "Location", fields)
}

fn run<T: Send>(py: Python<'_>, work: impl FnOnce() -> spivot::Result<T> + Send) -> PyResult<T> {
    py.detach(|| spivot::guarded(work)).or_else(|error| {
        let kind = construct(py, "ErrorKind", (format!("{:?}", error.kind()),))?;
        let fields = (error.message(), location(py, error.location())?, error.help(), kind);
        Err(PyErr::from_value(construct(py, "Error", fields)?))
    })
}

fn translate<'py>(py: Python<'py>, work: impl FnOnce() -> spivot::Result<Translation> + Send) -> PyResult<Output<'py>> {
    let translation = run(py, work)?;
    let warnings = translation.warnings().iter().map(|warning| {
        construct(py, "TranslationWarning", (warning.message(), location(py, warning.location())?, warning.help()))
    });
    let warnings = warnings.collect::<PyResult<_>>()?;
    Ok((translation.into_bytes(), warnings))
}

#[pymodule]
mod _native {
    use pyo3::prelude::*;
    use spivot::flags::{ReadFlags, RemangleFlags, WriteFlags, parse};

    use super::{File, Flags, Output, inputs, run, translate};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pyfunction]
    fn write<'py>(py: Python<'py>, files: Vec<File>, flags: Flags) -> PyResult<Output<'py>> {
        translate(py, || {
            let flags = parse::<WriteFlags>(flags)?;
            flags.write(&inputs(&files), &flags.options()?)
        })
    }

    #[pyfunction]
    fn read<'py>(py: Python<'py>, module: &[u8], flags: Flags) -> PyResult<Output<'py>> {
        translate(py, || {
            let flags = parse::<ReadFlags>(flags)?;
            flags.read(module, &flags.options()?)
        })
    }

    #[pyfunction]
    fn remangle<'py>(py: Python<'py>, ir: &[u8], flags: Flags) -> PyResult<Output<'py>> {
        translate(py, || spivot::remangle(ir, &parse::<RemangleFlags>(flags)?.options()))
    }

    #[pyfunction]
    fn remangle_symbol(py: Python<'_>, name: &str, flags: Flags) -> PyResult<Vec<String>> {
        run(py, || spivot::remangle_symbol(name, &parse::<RemangleFlags>(flags)?.options()))
    }

    #[pyfunction]
    fn roundtrip(py: Python<'_>, input: &[u8], flags: Flags) -> PyResult<Option<String>> {
        run(py, || {
            let flags = parse::<WriteFlags>(flags)?;
            flags.roundtrip(input, &flags.options()?)
        })
    }

    #[pyfunction]
    fn diff(py: Python<'_>, first: &[u8], second: &[u8]) -> PyResult<Option<String>> {
        run(py, || spivot::diff(first, second))
    }

    #[pyfunction]
    fn disassemble(py: Python<'_>, module: &[u8]) -> PyResult<String> {
        run(py, || spivot::disassemble(module))
    }

    #[pyfunction]
    fn info(py: Python<'_>, module: &[u8]) -> PyResult<String> {
        run(py, || Ok(spivot::info(module)?.to_json()))
    }
}
