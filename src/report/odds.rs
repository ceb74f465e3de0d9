//! The odds.

use std::io::{self, Write};

use super::csv::{BLANK, Cell, Sheet};
use super::goals::{self, numbers};
use super::words::{Grid, conditions, only_of, range, write_assumptions, write_lines};
use super::{Report, findings};
use crate::model::{Month, Role};
use crate::source::{count_of, grouped, number, percent, printable};
use crate::study::{EventOdds, GradeReport, Odds, Reach};

/// A mod with no more events than this gets them all listed. A larger one gets only its first few.
const MAX_ROWS: usize = 60;
const FIRST_FEW: usize = 20;
/// The shares of more options than this do not fit on a line.
const MAX_OPTIONS: usize = 5;

const STAYS_ALIVE: &str = "Every grade takes it for granted that an event's own country stays alive.";

pub fn heading(odds: &Odds) -> String {
    let whose = only_of(&odds.nation);
    let campaigns = count_of(odds.campaigns as usize, "campaign");
    format!(
        "{}{campaigns} of seed {}, {}{}",
        super::partial_mark(odds.partial),
        odds.seed,
        conditions(odds.start, &odds.end_text(), odds.law),
        whose.unwrap_or_default()
    )
}

pub fn by_first_date(odds: &Odds) -> Vec<&EventOdds> {
    let mut events: Vec<&EventOdds> = odds.listed().collect();
    let first_date = |event: &EventOdds| event.first.map_or(f64::INFINITY, |first| first.median);
    events.sort_by(|a, b| first_date(a).total_cmp(&first_date(b)));
    events
}

/// An event's chance and its interval, its firings, its first date and their spread, and the shares of its options.
pub fn cells(event: &EventOdds) -> [String; 6] {
    let month = |years: f64| Month::containing(years).to_string();
    [
        percent(event.chance.value),
        range(event.chance.low, event.chance.high, percent),
        number(event.firings.value),
        event.first.map_or(if event.is_blocked() { "-" } else { "never" }.into(), |first| month(first.median)),
        event.first.map_or(String::new(), |first| range(first.p10, first.p90, month)),
        shares(event),
    ]
}

impl Report for Odds {
    fn write_text(&self, verbose: bool, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}", printable(&heading(self)))?;
        write_assumptions(&self.assumptions, verbose, out)?;
        if !self.events.is_empty() {
            findings::write(self, verbose, out)?;
            write_events(self, verbose, out)?;
        }
        goals::write(&self.goals, verbose, out)
    }

    fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        #[rustfmt::skip]
        let mut sheet = Sheet::new(out, &[
            "row", "id", "text", "value", "low", "high", "firings", "firings_low", "firings_high",
            "first_p10", "first_median", "first_p90", "option", "verdict", "grade", "reach",
        ])?;
        let grade = |grade: &Option<GradeReport>| grade.as_ref().map(GradeReport::described).unwrap_or_default();
        for event in self.listed() {
            let (kind, grade) = (if event.decision { "decision" } else { event.role.name() }, grade(&event.grade));
            let names = [kind, &event.id, event.title.as_deref().unwrap_or_default()].map(Cell::Text);
            let first = event.first.map_or([BLANK; 3], |first| [first.p10, first.median, first.p90].map(Cell::Number));
            let last = [BLANK, BLANK, Cell::Text(&grade), Cell::Text(event.reach.map_or("", Reach::name))];
            sheet
                .row([names, numbers(event.chance), numbers(event.firings), first].concat().into_iter().chain(last))?;
            for (position, option) in (1..).zip(&event.options) {
                let names = ["option", &event.id, &option.text].map(Cell::Text);
                let share = [option.share, option.low, option.high].map(Cell::Number);
                sheet.row([&names[..], &share, &[BLANK; 6], &[Cell::Number(f64::from(position))]].concat())?;
            }
            if let Some(share) = event.pin_unavailable {
                sheet.row([["pin_unavailable", &event.id, ""].map(Cell::Text), numbers(share)].concat())?;
            }
        }
        for goal in &self.goals {
            let (names, grade) = (["goal", &goal.name, goal.measure.name()].map(Cell::Text), grade(&goal.grade));
            sheet.row(
                [&names[..], &numbers(goal.estimate), &[BLANK; 7], &[goals::verdict(goal), &grade].map(Cell::Text)]
                    .concat(),
            )?;
            for (row, text, estimate) in goals::further_rows(goal) {
                sheet.row([[row, &goal.name, &text].map(Cell::Text), numbers(estimate)].concat())?;
            }
        }
        self.findings
            .iter()
            .try_for_each(|it| sheet.row(["finding", &it.event, &findings::sentence(it, self)].map(Cell::Text)))?;
        let mut settings = vec![("seed", self.seed.to_string()), ("campaigns", self.campaigns.to_string())];
        settings.extend(self.partial.then(|| ("partial", "true".to_owned())));
        settings.push(("law", self.law.name().to_owned()));
        settings.extend(self.nation.clone().map(|nation| ("nation", nation)));
        sheet.finish_with(&settings, &self.assumptions)
    }
}

fn write_events(odds: &Odds, verbose: bool, out: &mut dyn Write) -> io::Result<()> {
    let mut events = by_first_date(odds);
    let shown = if verbose || events.len() <= MAX_ROWS { events.len() } else { FIRST_FEW };
    if shown < events.len() {
        // What sets every campaign up is no news, and a large mod has a screenful of it.
        let in_the_first_month =
            |event: &EventOdds| event.first.is_some_and(|it| Month::containing(it.p90) == odds.start);
        events.sort_by_key(|event| event.chance.value == 1.0 && in_the_first_month(event));
    }
    let is_cut = shown < events.len();
    let asked = odds.catalog.origin().suppose;
    events.sort_by_key(|event| is_cut && !asked.contains(&event.id));
    let is_graded = events.iter().any(|event| event.grade.is_some());
    let last = if verbose { "Title" } else { "Options" };
    let headings = ["Event", ">Chance", "95% range", ">Times", "First", "Early to late", last];
    let has_titles = !verbose && events[..shown].iter().any(|event| event.title.is_some());
    let has_kinds = !is_graded && events[..shown].iter().any(|event| event.kind.is_some());
    let headings: Vec<&str> = headings
        .into_iter()
        .chain(has_kinds.then_some("For"))
        .chain(is_graded.then_some("Grade"))
        .chain(has_titles.then_some("Title"))
        .collect();
    let mut grid = Grid::with_headings(&headings).unwrapped();
    for event in &events[..shown] {
        let mut cells = cells(event);
        // An event that never came has no dates, and its reach says more.
        if let Some(reach) = event.reach.filter(|reach| *reach != Reach::Seen) {
            cells[4] = format!("({})", reach.name());
        }
        if verbose {
            cells[5] = event.title.clone().unwrap_or_default();
        }
        let grade = event.grade.as_ref().map(|grade| if verbose { grade.described() } else { grade.name().into() });
        let kind = has_kinds.then(|| event.kind.clone().unwrap_or("nation".into()));
        grid.row(
            [event.id.clone()]
                .into_iter()
                .chain(cells)
                .chain(kind)
                .chain(grade)
                .chain(event.title.clone().filter(|_| has_titles)),
        );
        for (position, option) in (1..).zip(&event.options).filter(|_| verbose && event.first.is_some()) {
            let (name, interval) = (format!("  option {position}"), range(option.low, option.high, percent));
            grid.row([&name, &percent(option.share), &interval, "", "", "", &format!("  {}", option.text)]);
        }
    }
    writeln!(out)?;
    grid.write(out)?;
    if shown < events.len() {
        let rest = grouped((events.len() - shown) as u64);
        writeln!(out, "...and {rest} more. --verbose, --format csv or --html report.html shows them all.")?;
    }
    write_lines(&footnotes(odds), out)
}

/// What goes under the table of events.
pub fn footnotes(odds: &Odds) -> Vec<String> {
    let legend = [
        "Chance: of happening at least once. Times: in an average campaign. First: the median date of the first time;",
        "eight campaigns in ten, of those that see it, fall between early and late.",
    ];
    let pins = by_first_date(odds).into_iter().filter_map(|event| {
        let (id, share) = (&event.id, percent(event.pin_unavailable?.value));
        Some(format!("The pinned option of {id} was not available in {share} of its firings, so another was drawn."))
    });
    let has_silent = odds.listed().any(|event| event.reach.is_some_and(|reach| reach != Reach::Seen));
    legend
        .into_iter()
        .chain(has_silent.then_some("`portent why` tells what an event that never came is waiting for."))
        .map(String::from)
        .chain(of_other_kinds(odds))
        .chain(grade_counts(odds).into_iter().flat_map(|it| [it, STAYS_ALIVE.into()]))
        .chain(pins)
        .collect()
}

fn of_other_kinds(odds: &Odds) -> Option<String> {
    let kind = odds.events.iter().filter(|event| event.grade.is_none()).find_map(|event| event.kind.as_ref())?;
    let whose = odds.nation.as_ref().map(|nation| format!(" that {nation} owns")).unwrap_or_default();
    Some(format!("Chance and Times count every {kind}{whose} together, and likewise for any other kind."))
}

fn grade_counts(odds: &Odds) -> Option<String> {
    let grades = || odds.listed().filter_map(|event| event.grade.as_ref().map(GradeReport::name));
    let count = |name: &str| grouped(grades().filter(|grade| *grade == name).count() as u64);
    let [exact, assumed, blocked] = ["exact", "assumed", "blocked"].map(count);
    grades().next().map(|_| {
        format!(
            "Grades: {exact} exact, {assumed} resting on assumptions, {blocked} blocked by a key that is not modelled."
        )
    })
}

fn shares(event: &EventOdds) -> String {
    if event.decision {
        return "(decision)".into();
    } else if event.role != Role::Event {
        return format!("({})", event.role.name());
    }
    if event.first.is_none() || matches!(&event.options[..], [only] if only.share == 1.0) {
        return String::new();
    }
    let whole = |share: f64| match (share * 100.0).round() {
        0.0 if share > 0.0 => "<1%".into(),
        100.0 if share < 1.0 => ">99%".into(),
        rounded => format!("{rounded}%"),
    };
    let mut shares: Vec<String> = event.options.iter().take(MAX_OPTIONS).map(|option| whole(option.share)).collect();
    shares.extend((event.options.len() > MAX_OPTIONS).then(|| "...".to_owned()));
    shares.join(" / ")
}
