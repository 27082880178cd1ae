use std::process::ExitCode;

use clap::Parser;
use spivot_differential::{Arguments, run};

fn main() -> ExitCode {
    spivot_testing::opencl::serve_if_child();
    match run(&Arguments::parse()) {
        Ok(passed) => ExitCode::from(u8::from(!passed)),
        Err(message) => {
            eprintln!("error: {message}");
            ExitCode::from(2)
        }
    }
}
