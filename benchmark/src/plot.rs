//! The plot of `docs/performance.md`: each job's times as bars, on the scale of the peer's.

use crate::report::{rows, time, total};
use crate::{PEER, Results};

const WIDTH: usize = 720;
const LEFT: usize = 120;
const TOP: usize = 44;
const BAR: usize = 14;
const GROUP: usize = 3 * BAR + 14;
const LONGEST_BAR: f64 = 520.0;
const SERIES: [(&str, &str); 3] = [(PEER, "#e69f00"), ("spivot", "#0072b2"), ("floor", "#999999")];

pub fn draw(results: &[Results]) -> String {
    let rows = rows(results);
    let height = TOP + GROUP * rows.len();
    let mut lines = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" width="{WIDTH}" font-family="sans-serif" font-size="12">"#
        ),
        "<title>Whole-process time of each job; shorter is faster</title>".to_owned(),
        format!(r#"<rect width="{WIDTH}" height="{height}" fill="white"/>"#),
    ];
    for (index, (name, colour)) in SERIES.into_iter().enumerate() {
        lines.push(bar(LEFT + 140 * index, 12, BAR as f64, colour, name));
    }
    for (row, (label, _, samples)) in rows.iter().enumerate() {
        let top = TOP + GROUP * row;
        let times = [total(samples, |it| it.peer), total(samples, |it| it.ours), total(samples, |it| it.floor)]
            .map(|it| it.time);
        let longest = times.into_iter().max().unwrap_or_default();
        lines.push(format!(r#"<text x="{}" y="{}" text-anchor="end">{label}</text>"#, LEFT - 10, top + 2 * BAR - 4));
        for (index, (taken, (_, colour))) in times.into_iter().zip(SERIES).enumerate() {
            lines.push(bar(
                LEFT,
                top + BAR * index,
                LONGEST_BAR * taken.div_duration_f64(longest),
                colour,
                &time(taken),
            ));
        }
    }
    lines.join("\n") + "\n</svg>\n"
}

fn bar(x: usize, y: usize, length: f64, colour: &str, label: &str) -> String {
    let (height, label_x, label_y) = (BAR - 2, x as f64 + length + 5.0, y + BAR - 4);
    let rectangle = format!(r#"<rect x="{x}" y="{y}" width="{length:.1}" height="{height}" fill="{colour}"/>"#);
    format!(r#"{rectangle}<text x="{label_x:.1}" y="{label_y}">{label}</text>"#)
}
