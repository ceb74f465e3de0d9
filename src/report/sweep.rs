//! What one or two settings do.

use std::io::{self, Write};

use indexmap::IndexSet;

use super::csv::{BLANK, Cell, Sheet};
use super::plot::{Plot, SIGNS, extent, shade};
use super::words::{Grid, conditions, only_of, paragraph, range, write_assumptions};
use super::{Report, goals, partial_mark};
use crate::model::Measure;
use crate::source::{count_of, list_of, printable};
use crate::study::{AxisValue, Estimate, Sweep, SweepEvent, SweepPoint};

/// So many events are shown, of those that move; and where there are no goals, so many get a picture.
const FEW_EVENTS: usize = 10;
const FEW_PICTURES: usize = 2;

/// One figure, at every point.
pub struct Line {
    /// The value that it is the share of, or else nothing.
    pub name: String,
    pub estimates: Vec<Estimate>,
}

/// A goal, or a figure of an event, through the sweep.
pub struct Chart {
    pub title: String,
    pub measure: Measure,
    pub wanted: Option<[f64; 2]>,
    /// One, or else one for each value of a text, the commonest first.
    pub lines: Vec<Line>,
}

pub fn heading(sweep: &Sweep) -> String {
    let varies = |name: &str| sweep.axes.iter().any(|axis| axis.name == name);
    let first = if ["seed", "start", "end", "law"].into_iter().any(varies) { ", the first of them" } else { "" };
    format!(
        "{}{} of seed {} at each of {}{first} {}{}",
        partial_mark(sweep.partial),
        count_of(sweep.campaigns as usize, "campaign"),
        sweep.seed,
        count_of(sweep.points.len(), "point"),
        conditions(sweep.start, &sweep.end, sweep.law),
        only_of(&sweep.nation).unwrap_or_default()
    )
}

pub fn goal_charts(sweep: &Sweep) -> Vec<Chart> {
    let chart = |index: usize| {
        let (all, first) = (|| sweep.points.iter().map(|point| &point.goals[index]), &sweep.points[0].goals[index]);
        let lines = match first.measure {
            Measure::Shares => {
                goals::share_lines(&all().map(|goal| (&goal.shares, goal.campaigns)).collect::<Vec<_>>())
            }
            _ => vec![Line { name: String::new(), estimates: all().map(|goal| goal.estimate).collect() }],
        };
        Chart { title: first.name.clone(), measure: first.measure, wanted: first.between, lines }
    };
    (0..sweep.points[0].goals.len()).map(chart).collect()
}

/// For each event that moves by more than its ranges allow, the figure that moves most. The greatest move comes first.
pub fn event_charts(sweep: &Sweep) -> Vec<Chart> {
    let chart = |(index, first): (usize, &SweepEvent)| {
        let line = |figure: &dyn Fn(&SweepEvent) -> Estimate| -> Vec<Estimate> {
            sweep.points.iter().map(|point| figure(&point.events[index])).collect()
        };
        let of_options = (0..first.options.len()).map(|option| {
            let share = |event: &SweepEvent| match (&event.options[option], event.first) {
                (it, Some(_)) => Estimate { value: it.share, low: it.low, high: it.high },
                _ => Estimate::UNKNOWN,
            };
            (format!("share of option {}", option + 1), Measure::Chance, line(&share))
        });
        let own = [
            ("chance".to_owned(), Measure::Chance, line(&|event| event.chance)),
            ("times".to_owned(), Measure::Mean, line(&|event| event.firings)),
        ];
        let sized = own.into_iter().chain(of_options).filter_map(|(what, measure, estimates)| {
            let [least, greatest] = extent(estimates.iter().map(|it| it.value))?;
            let is_clear = |a: &Estimate| estimates.iter().any(|b| a.high < b.low);
            let size = (greatest - least) / greatest.max(1.0);
            estimates.iter().any(is_clear).then(|| (size, what, measure, estimates.clone()))
        });
        let (size, what, measure, estimates) = sized.rev().max_by(|a, b| a.0.total_cmp(&b.0))?;
        let name = first.title.as_ref().map_or(first.id.clone(), |title| format!("{} ({title})", first.id));
        let lines = vec![Line { name: String::new(), estimates }];
        Some((size, Chart { title: format!("{name}: {what}"), measure, wanted: None, lines }))
    };
    let mut charts: Vec<_> = sweep.points[0].events.iter().enumerate().filter_map(chart).collect();
    charts.sort_by(|a, b| b.0.total_cmp(&a.0));
    charts.into_iter().map(|it| it.1).collect()
}

fn place(point: &SweepPoint) -> String {
    point.values.values().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}

impl Report for Sweep {
    fn write_text(&self, verbose: bool, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}", printable(&heading(self)))?;
        write_assumptions(&self.assumptions, verbose, out)?;
        let (of_goals, of_events) = (goal_charts(self), event_charts(self));
        let pictured = if of_goals.is_empty() { &of_events[..of_events.len().min(FEW_PICTURES)] } else { &of_goals };
        let (mut level, mut notes) = (Vec::new(), IndexSet::new());
        for chart in pictured {
            let is_level = |line: &Line| line.estimates.iter().all(|it| it.value == line.estimates[0].value);
            match &self.axes[..] {
                _ if !verbose && of_goals.len() > 1 && chart.lines.iter().all(is_level) => {
                    level.push(format!("\"{}\"", chart.title))
                }
                [_] => write_curve(chart, self, verbose, out)?,
                _ => chart.lines.iter().take(SIGNS.len()).try_for_each(|line| write_map(chart, line, self, out))?,
            }
        }
        if !level.is_empty() {
            writeln!(out)?;
            paragraph(0, &format!("The same at every point: {}.", list_of(level, "and")), out)?;
        }
        for goal in &self.points[0].goals {
            notes.extend(goal.grade.as_ref().map(|grade| format!("\"{}\" is {}.", goal.name, grade.described())));
        }
        super::words::write_lines(&Vec::from_iter(notes), out)?;
        write_events(&of_events, self, verbose, out)
    }

    fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let names = self.axes.iter().map(|axis| axis.name.as_str());
        let headings: Vec<&str> = ["row", "id", "text"].into_iter().chain(names).collect();
        let mut sheet = Sheet::new(out, &[&headings[..], &["value", "low", "high", "verdict"]].concat())?;
        for point in &self.points {
            let texts: Vec<String> = point.values.values().map(AxisValue::to_string).collect();
            let values =
                point.values.values().zip(&texts).map(|(it, text)| it.number().map_or(Cell::Text(text), Cell::Number));
            let values: Vec<Cell> = values.collect();
            let mut row = |names: [&str; 3], estimate: Estimate, verdict: Cell| {
                sheet.row([&names.map(Cell::Text)[..], &values, &goals::numbers(estimate), &[verdict]].concat())
            };
            for goal in &point.goals {
                row(["goal", &goal.name, goal.measure.name()], goal.estimate, Cell::Text(goals::verdict(goal)))?;
                goal.shares.iter().try_for_each(|(text, &share)| row(["share", &goal.name, text], share, BLANK))?;
            }
            for event in &point.events {
                let title = event.title.as_deref().unwrap_or_default();
                row(["chance", &event.id, title], event.chance, BLANK)?;
                row(["firings", &event.id, title], event.firings, BLANK)?;
                for it in event.options.iter().filter(|_| event.first.is_some()) {
                    let share = Estimate { value: it.share, low: it.low, high: it.high };
                    row(["option", &event.id, &it.text], share, BLANK)?;
                }
            }
        }
        let mut settings = vec![("seed", self.seed.to_string()), ("campaigns", self.campaigns.to_string())];
        settings.extend(self.partial.then(|| ("partial", "true".to_owned())));
        settings.push(("law", self.law.name().to_owned()));
        sheet.finish_with(&settings, &self.assumptions)
    }
}

/// A plot if the values are numbers, and a table.
fn write_curve(chart: &Chart, sweep: &Sweep, verbose: bool, out: &mut dyn Write) -> io::Result<()> {
    let (axis, figure) = (&sweep.axes[0], |value: f64| goals::figure(chart.measure, value));
    let heights = chart.lines.iter().flat_map(|line| &line.estimates).map(|it| it.value);
    match axis.numbers().filter(|_| sweep.points.len() > 2 && extent(heights).is_some()) {
        Some(numbers) => {
            let scaled = |number: f64| if axis.is_logarithmic() { libm::log(number) } else { number };
            let (first, last) = (numbers[0], numbers[sweep.points.len() - 1]);
            let places = || numbers.iter().map(|&it| (scaled(it) - scaled(first)) / (scaled(last) - scaled(first)));
            let points = |line: &Line| places().zip(line.estimates.iter().map(|it| it.value)).collect();
            let plot = Plot {
                title: chart.title.clone(),
                lines: chart.lines.iter().map(|line| (line.name.clone(), points(line))).collect(),
                wanted: chart.wanted,
                marks: places().take(sweep.points.len()).map(|place| (place, '+')).collect(),
                labels: [first.to_string(), axis.name.clone(), last.to_string()],
            };
            plot.write(figure, out).and_then(|()| writeln!(out))?;
        }
        None => writeln!(out, "\n{}", printable(&chart.title))?,
    }
    let lines = &chart.lines[..if verbose { chart.lines.len() } else { chart.lines.len().min(SIGNS.len()) }];
    let (is_shares, goal) =
        (chart.measure == Measure::Shares, sweep.points[0].goals.iter().position(|it| it.name == chart.title));
    let mut headings = vec![format!(">{}", axis.name)];
    match is_shares {
        true => headings.extend(lines.iter().map(|line| format!(">{}", line.name))),
        false => headings
            .extend([">Result", "95% range", if chart.wanted.is_some() { "Verdict" } else { "" }].map(String::from)),
    }
    let mut grid = Grid::with_headings(&headings.iter().map(String::as_str).collect::<Vec<_>>()).indented();
    for (index, point) in sweep.points.iter().enumerate() {
        let cells = match goal.map(|goal| &point.goals[goal]) {
            _ if is_shares => lines.iter().map(|line| figure(line.estimates[index].value)).collect(),
            Some(goal) => vec![goals::result(goal), goals::interval(goal), goals::verdict(goal).into()],
            None => {
                let Estimate { value, low, high } = lines[0].estimates[index];
                vec![figure(value), range(low, high, figure)]
            }
        };
        grid.row([place(point)].into_iter().chain(cells));
    }
    grid.write(out)
}

/// A heat map, with the first axis down the side.
fn write_map(chart: &Chart, line: &Line, sweep: &Sweep, out: &mut dyn Write) -> io::Result<()> {
    let (down, across) = (&sweep.axes[0], &sweep.axes[1]);
    let of_value = if line.name.is_empty() { String::new() } else { format!(": {}", line.name) };
    writeln!(out, "\n{}", printable(&format!("{}{of_value}, with {} across", chart.title, across.name)))?;
    let headings: Vec<String> =
        [down.name.clone()].into_iter().chain(across.values.iter().map(ToString::to_string)).collect();
    let headings: Vec<String> = headings.iter().map(|it| format!(">{it}")).collect();
    let mut grid = Grid::with_headings(&headings.iter().map(String::as_str).collect::<Vec<_>>()).indented().unwrapped();
    let ends = extent(line.estimates.iter().map(|it| it.value));
    let cell = |estimate: &Estimate| {
        let is_wanted = chart.wanted.is_some_and(|[low, high]| (low..=high).contains(&estimate.value));
        let shade = if is_wanted { "ok!".into() } else { shade(estimate.value, ends) };
        format!("{} {shade}", goals::figure(chart.measure, estimate.value))
    };
    for (value, estimates) in down.values.iter().zip(line.estimates.chunks(across.values.len())) {
        grid.row([value.to_string()].into_iter().chain(estimates.iter().map(cell)));
    }
    grid.write(out)
}

fn write_events(charts: &[Chart], sweep: &Sweep, verbose: bool, out: &mut dyn Write) -> io::Result<()> {
    if charts.is_empty() {
        return writeln!(out, "\nNo event's chance, times or choices moved by more than luck could explain.");
    }
    let mut grid = Grid::with_headings(&["Events that move", ">Least", "At", ">Most", "At"]);
    let (shown, rest) = charts.split_at(if verbose { charts.len() } else { charts.len().min(FEW_EVENTS) });
    for chart in shown {
        let points =
            || chart.lines[0].estimates.iter().map(|it| it.value).zip(&sweep.points).filter(|it| !it.0.is_nan());
        let ends = [points().min_by(|a, b| a.0.total_cmp(&b.0)), points().max_by(|a, b| a.0.total_cmp(&b.0))];
        let cells =
            ends.into_iter().flatten().flat_map(|(value, point)| [goals::figure(chart.measure, value), place(point)]);
        grid.row([chart.title.clone()].into_iter().chain(cells));
    }
    writeln!(out)?;
    grid.write(out)?;
    match rest.len() {
        0 => Ok(()),
        more => writeln!(out, "...and {more} more. --verbose shows them all, and --format csv has every figure."),
    }
}
