//! The least that any translator does: `floor IN OUT BYTES` reads one file, and writes so many bytes to another.

use std::error::Error;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let [input, output, bytes] = &env::args().skip(1).collect::<Vec<_>>()[..] else {
        return Err("usage: floor IN OUT BYTES".into());
    };
    std::hint::black_box(fs::read(input)?);
    Ok(fs::write(output, vec![0; bytes.parse()?])?)
}
