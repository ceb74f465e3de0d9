//! The whole map in Graphviz's DOT language.

use std::collections::BTreeMap;
use std::io::{self, Write};

use super::chart::{Chart, ChartArrow, ChartNode, Line, Tone};
use crate::journal::Journal;
use crate::journal::world::{DecisionId, Id, ZoneId};

/// What lies directly in a frame, or outside all frames.
#[derive(Default)]
struct Contents<'a> {
    frames: Vec<ZoneId>,
    spots: Vec<(DecisionId, &'a ChartNode)>,
}

/// Writes every decision, however many there are, with zones as clusters.
pub fn write_dot(journal: &Journal, out: &mut dyn Write) -> io::Result<()> {
    let chart = Chart::new(journal, usize::MAX, usize::MAX);
    let mut contents: BTreeMap<Option<ZoneId>, Contents> = BTreeMap::new();
    chart.frames.iter().for_each(|(&zone, frame)| contents.entry(frame.parent).or_default().frames.push(zone));
    chart.spots.iter().for_each(|(&id, spot)| contents.entry(spot.frame).or_default().spots.push((id, spot)));

    let mut out = io::BufWriter::new(out);
    writeln!(out, "digraph journal {{")?;
    writeln!(out, "  graph [fontname=\"sans-serif\", labeljust=l];")?;
    writeln!(out, "  node [fontname=\"sans-serif\", shape=box];")?;
    writeln!(out, "  edge [fontname=\"sans-serif\", fontsize=11];")?;
    write_contents(&chart, &contents, None, "  ", &mut out)?;
    for way in &chart.ways {
        let style = match way.passage {
            ChartArrow::Known | ChartArrow::Locked => "solid",
            ChartArrow::Unexplored => "dashed",
            ChartArrow::Jump => "dotted",
        };
        let (from, to, label) = (way.from.index(), way.to.index(), label(&way.lines));
        let colour = match way.passage_back {
            Some(back) if back != way.passage => format!("{};0.5:{}", back.colour(), way.passage.colour()),
            _ => way.passage.colour().to_owned(),
        };
        let heads = if way.passage_back.is_some() { "both" } else { "forward" };
        writeln!(out, "  d{from} -> d{to} [label=\"{label}\", dir={heads}, style={style}, color=\"{colour}\"];")?;
    }
    writeln!(out, "}}").and_then(|()| out.flush())
}

fn write_contents(
    chart: &Chart,
    contents: &BTreeMap<Option<ZoneId>, Contents>,
    frame: Option<ZoneId>,
    indent: &str,
    out: &mut impl Write,
) -> io::Result<()> {
    let Some(Contents { frames, spots }) = contents.get(&frame) else { return Ok(()) };
    for (id, spot) in spots {
        let (id, label, (fill, outline)) = (id.index(), label(&spot.lines), spot.look.colours());
        let style = if spot.is_visited { "rounded,filled" } else { "rounded,filled,dashed" };
        writeln!(
            out,
            "{indent}d{id} [label=\"{label}\", style=\"{style}\", fillcolor=\"{fill}\", color=\"{outline}\"];"
        )?;
    }
    for zone in frames {
        writeln!(out, "{indent}subgraph cluster_{} {{", zone.index())?;
        writeln!(out, "{indent}  label=\"{}\";", label(std::slice::from_ref(&chart.frames[zone].title)))?;
        write_contents(chart, contents, Some(*zone), &format!("{indent}  "), out)?;
        writeln!(out, "{indent}}}")?;
    }
    Ok(())
}

/// Graphviz reads both backslash sequences and HTML entities in a label.
fn label(lines: &[Line]) -> String {
    let escaped = |line: &Line| {
        let prefix = if line.tone == Tone::Back { "back: " } else { "" };
        format!("{prefix}{}", line.text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;"))
    };
    lines.iter().map(escaped).collect::<Vec<_>>().join("\\n")
}
