//! LLVM 22 miscompiles a load or a bitcast that gives a long vector whose lanes share bytes. So the host gets the bits
//! as one integer, and shifts each lane out of it.

use std::fmt::Write;

pub fn rewritten(line: &str) -> String {
    by_lane(line).unwrap_or_else(|| format!("{line}\n"))
}

fn by_lane(line: &str) -> Option<String> {
    let (result, operation) = line.trim().split_once(" = ")?;
    let (before, ty, after) = match operation.strip_prefix("load ") {
        Some(load) => {
            let (ty, address) = load.trim_start_matches("volatile ").split_once(',')?;
            ("load".to_owned(), ty, format!(",{address}"))
        }
        None => {
            let (operand, ty) = operation.strip_prefix("bitcast ")?.rsplit_once(" to ")?;
            (format!("bitcast {operand} to"), ty, String::new())
        }
    };
    let (lanes, width) = ty.strip_prefix('<')?.strip_suffix('>')?.split_once(" x i")?;
    let (lanes, width): (u32, u32) = (lanes.parse().ok()?, width.parse().ok()?);
    if lanes == 1 || width.is_multiple_of(8) {
        return None;
    }
    let whole = format!("i{}", lanes * width);
    let (mut text, mut vector) = (format!("{result}.bits = {before} {whole}{after}\n"), "poison".to_owned());
    for lane in 0..lanes {
        let next = if lane + 1 == lanes { result.to_owned() } else { format!("{result}.with{lane}") };
        let _ = write!(
            text,
            "{result}.low{lane} = lshr {whole} {result}.bits, {}\n\
             {result}.lane{lane} = trunc {whole} {result}.low{lane} to i{width}\n\
             {next} = insertelement {ty} {vector}, i{width} {result}.lane{lane}, i32 {lane}\n",
            lane * width
        );
        vector = next;
    }
    Some(text)
}
