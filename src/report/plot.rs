//! Charts for the terminal.

use std::io::{self, Write};

use crate::source::printable;

const ROWS: usize = 9;
const COLUMNS: usize = 57;
/// The signs of a chart's lines, where it has several.
pub const SIGNS: [char; 6] = ['*', '#', '+', 'x', '%', '='];
/// From the least to the greatest.
const SHADES: [char; 8] = ['.', ':', '-', '=', '+', '*', '#', '@'];

/// Lines over one axis. Places along that are from 0 to 1.
#[derive(Default)]
pub struct Plot {
    pub title: String,
    /// Each with its name, and its points from left to right. Only as many are drawn as there are [`SIGNS`].
    pub lines: Vec<(String, Vec<(f64, f64)>)>,
    /// A band of dots.
    pub wanted: Option<[f64; 2]>,
    /// Signs on the axis.
    pub marks: Vec<(f64, char)>,
    /// What goes under the axis: at its left end, in the middle, and at its right end.
    pub labels: [String; 3],
}

/// The least and the greatest of those that are finite, if they differ.
pub fn extent(values: impl Iterator<Item = f64>) -> Option<[f64; 2]> {
    let ends = values.filter(|it| it.is_finite()).map(|it| [it; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
    ends.filter(|[least, greatest]| least < greatest)
}

impl Plot {
    /// Writes nothing if all is level.
    pub fn write(&self, figure: impl Fn(f64) -> String, out: &mut dyn Write) -> io::Result<()> {
        let lines = &self.lines[..self.lines.len().min(SIGNS.len())];
        let heights = lines.iter().flat_map(|line| &line.1).map(|point| point.1);
        let Some([bottom, top]) = extent(heights.chain(self.wanted.into_iter().flatten())) else { return Ok(()) };
        let row = |value: f64| (((top - value) / (top - bottom) * (ROWS - 1) as f64).round() as usize).min(ROWS - 1);
        let column = |place: f64| ((place * (COLUMNS - 1) as f64).round() as usize).min(COLUMNS - 1);
        let mut canvas = [[' '; COLUMNS]; ROWS];
        self.wanted.inspect(|wanted| canvas[row(wanted[1])..=row(wanted[0])].fill(['.'; COLUMNS]));
        for ((_, points), sign) in lines.iter().zip(SIGNS).rev() {
            for ends in points.windows(2).filter(|ends| ends.iter().all(|end| end.1.is_finite())) {
                let (left, right) = (column(ends[0].0), column(ends[1].0));
                let way = |x: usize| (x - left) as f64 / (right - left).max(1) as f64;
                (left..=right).for_each(|x| canvas[row(ends[0].1 + (ends[1].1 - ends[0].1) * way(x))][x] = sign);
            }
        }
        let mut axis = ['-'; COLUMNS];
        self.marks.iter().for_each(|&(place, mark)| axis[column(place)] = mark);

        writeln!(out, "\n{}", printable(&self.title))?;
        for (index, line) in canvas.iter().enumerate() {
            let label = [(0, top), (ROWS - 1, bottom)].into_iter().find(|end| end.0 == index).map(|end| figure(end.1));
            let key = lines.get(index).filter(|line| !line.0.is_empty());
            let key = key.map(|line| format!("  {} {}", SIGNS[index], printable(&line.0))).unwrap_or_default();
            let note = if self.wanted.is_some_and(|wanted| index == row(wanted[1])) { " wanted" } else { "" };
            let line = format!("{:>9} |{}{key}{note}", label.unwrap_or_default(), String::from_iter(line));
            writeln!(out, "{}", line.trim_end())?;
        }
        writeln!(out, "{:>9} +{}", "", String::from_iter(axis))?;
        let [left, middle, right] = self.labels.each_ref().map(|label| printable(label));
        writeln!(out, "{:>9}  {left:<8}{middle:^41}{right:>8}", "")
    }
}

/// Three signs whose weight shows where a value lies between two ends.
pub fn shade(value: f64, ends: Option<[f64; 2]>) -> String {
    let way = ends.filter(|_| value.is_finite()).map(|[least, greatest]| (value - least) / (greatest - least));
    way.map_or(' ', |way| SHADES[(way * (SHADES.len() - 1) as f64).round() as usize]).to_string().repeat(3)
}
