//! Why an event fires, or does not.

use std::io::{self, Write};

use indexmap::IndexSet;

use super::Report;
use super::csv::{BLANK, Cell, Sheet};
use super::findings::explained;
use super::words::{Grid, law, paragraph, range, write_assumptions};
use crate::model::Unit;
use crate::source::{Position, count_of, list_of, number, percent, printable};
use crate::study::why::{Chain, Clause, Explanation, OptionWeights, Pace, Remark, Why};

const MAX_CHAINS: usize = 10;
const MAX_CAUSES: usize = 5;
const MAX_PARTS: usize = 12;
/// Of a long way back, so many events are explained at each end.
const UPSTREAM_ENDS: usize = 2;

impl Report for Why {
    fn write_text(&self, verbose: bool, out: &mut dyn Write) -> io::Result<()> {
        let played =
            self.campaign.map_or(count_of(self.campaigns as usize, "campaign"), |number| format!("Campaign {number}"));
        writeln!(out, "{}{played} of seed {}. {}", super::partial_mark(self.partial), self.seed, law(self.law))?;
        write_assumptions(&self.assumptions, verbose, out)?;
        writeln!(out)?;
        write_explanation("", &self.asked, true, verbose, out)?;
        write_chains(&self.chains, verbose, out)?;
        write_upstream(&self.upstream, verbose, out)?;
        let shown = if verbose { self.root_causes.len() } else { self.root_causes.len().min(MAX_CAUSES) };
        section(out, "Root cause", self.root_causes[..shown].iter().map(|remark| (0, remark)))?;
        if shown < self.root_causes.len() {
            writeln!(out, "  ...and {} more; --verbose shows them all.", self.root_causes.len() - shown)?;
        }
        if let Some(reach) = explained(self.reach, &self.needs) {
            writeln!(out)?;
            paragraph(0, &reach, out)?;
        }
        section(out, "The proof", self.proofs.iter().map(|remark| (0, remark)))?;
        self.suppose
            .iter()
            .try_for_each(|command| writeln!(out, "For its odds if the game does its part:\n  {command}"))
    }

    fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut sheet = Sheet::new(out, &["row", "id", "text", "share", "position"])?;
        let mut row = |kind: &str, id: &str, text: &str, share: f64, position: Option<&Position>| {
            let position = position.map(Position::to_string).unwrap_or_default();
            let share = if share.is_nan() { BLANK } else { Cell::Number(share) };
            sheet.row([Cell::Text(kind), Cell::Text(id), Cell::Text(text), share, Cell::Text(&position)])
        };
        for it in [&self.asked].into_iter().chain(&self.upstream) {
            row("summary", &it.event, &it.summary, it.chance.value, Some(&it.position))?;
            for (_, clause) in flattened(&it.eligibility.clauses, 0, usize::MAX) {
                row("clause", &it.event, &clause.text, clause.share, clause.position.as_ref())?;
            }
            let blame = it.blockers.iter().flat_map(|it| {
                [("blocker", &it.verdict)].into_iter().chain(it.reasons.iter().map(|it| ("reason", it)))
            });
            let remarks = blame
                .chain(it.senders.iter().map(|it| ("sender", it)))
                .chain(it.lapse_reasons.iter().map(|it| ("lapse", it)));
            for (kind, remark) in remarks {
                row(kind, &it.event, &remark.message, f64::NAN, remark.position.as_ref())?;
            }
            for factor in it.mtth.iter().flat_map(|pace| &pace.factors) {
                row("factor", &it.event, &factor.factor, factor.share, Some(&factor.position))?;
            }
            it.options.iter().try_for_each(|option| row("option", &it.event, &option.text, option.share, None))?;
        }
        for remark in &self.root_causes {
            row("root_cause", &self.asked.event, &remark.message, f64::NAN, remark.position.as_ref())?;
        }
        for link in self.chains.iter().flat_map(|chain| &chain.links) {
            row("link", &link.event, &format!("{} {}: {}", link.date, link.nation, link.because), f64::NAN, None)?;
        }
        let mut settings = vec![("seed", self.seed.to_string()), ("law", self.law.name().into())];
        settings.push(("reach", self.reach.name().into()));
        settings.extend(self.partial.then(|| ("partial", "true".to_owned())));
        sheet.finish_with(&settings, &self.assumptions)
    }
}

/// The gist, a sentence each: what is in the event's way, and where the trail ends.
pub fn in_brief(why: &Why) -> Vec<String> {
    let is_a_root = |it: &&Remark| why.root_causes.iter().take(MAX_CAUSES).any(|root| root.position == it.position);
    let blockers = why.asked.blockers.iter().map(|it| &it.verdict).filter(|it| !is_a_root(it)).take(MAX_CAUSES);
    let senders = why.asked.senders.iter().filter(|_| why.asked.firings > 0.0).take(MAX_CAUSES);
    let remarks = blockers.chain(senders).chain(why.root_causes.iter().take(MAX_CAUSES)).chain(&why.proofs);
    let suppose =
        why.suppose.as_ref().map(|_| format!("`--suppose {}` takes the game to do its part.", why.asked.event));
    let lines: IndexSet<String> = remarks.map(placed).chain(explained(why.reach, &why.needs)).chain(suppose).collect();
    lines.into_iter().collect()
}

fn placed(remark: &Remark) -> String {
    let place = remark.position.as_ref().map(|at| format!("  ({})", place(Some(at)))).unwrap_or_default();
    format!("{}{place}", remark.message)
}

fn place(position: Option<&Position>) -> String {
    position.map_or(String::new(), |at| format!("{}:{}", at.file, at.line).replace(' ', "\u{a0}"))
}

fn indented(depth: usize, text: &str) -> String {
    "\u{a0}".repeat(2 * depth) + text
}

/// Each remark comes with its depth.
fn section<'r>(
    out: &mut dyn Write,
    heading: &str,
    remarks: impl Iterator<Item = (usize, &'r Remark)>,
) -> io::Result<()> {
    for (index, (depth, remark)) in remarks.enumerate() {
        if index == 0 {
            writeln!(out, "\n{heading}")?;
        }
        paragraph(2 + 2 * depth, &placed(remark), out)?;
    }
    Ok(())
}

fn write_upstream(upstream: &[Explanation], verbose: bool, out: &mut dyn Write) -> io::Result<()> {
    let is_long = !verbose && upstream.len() > 2 * UPSTREAM_ENDS + 1;
    let middle = if is_long { UPSTREAM_ENDS..upstream.len() - UPSTREAM_ENDS } else { 0..0 };
    for (index, explanation) in upstream.iter().enumerate() {
        if !middle.contains(&index) {
            writeln!(out)?;
            write_explanation("Going back: ", explanation, verbose, verbose, out)?;
        } else if index == middle.start {
            let ids = list_of(upstream[middle.clone()].iter().map(|it| format!("`{}`", it.event)), "and");
            writeln!(out)?;
            paragraph(0, &format!("Going back through {ids}; --verbose explains each."), out)?;
        }
    }
    Ok(())
}

/// Without `in_full`, only what bears on its not firing.
fn write_explanation(
    opening: &str,
    it: &Explanation,
    in_full: bool,
    verbose: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    paragraph(0, &format!("{opening}{}", it.summary), out)?;
    let about = it.title.iter().map(|title| format!("\"{title}\"")).chain([place(Some(&it.position))]);
    let about: Vec<String> = about.chain(it.grade.iter().filter(|_| in_full).map(|grade| grade.described())).collect();
    paragraph(2, &about.join(", "), out)?;
    if in_full {
        write_eligibility(it, verbose, out)?;
    }
    let blame = it
        .blockers
        .iter()
        .flat_map(|it| [(0, &it.verdict)].into_iter().chain(it.reasons.iter().map(|reason| (1, reason))));
    section(out, "What is in the way", blame)?;
    section(out, "What fires it", it.senders.iter().map(|remark| (0, remark)))?;
    let lapses = format!("It lapsed {}: it was due, but not allowed", count_of(it.lapses as usize, "time"));
    section(out, &lapses, it.lapse_reasons.iter().map(|remark| (0, remark)))?;
    if in_full {
        it.mtth.iter().try_for_each(|pace| write_pace(pace, &it.noun, out))?;
        write_options(it, out)?;
    }
    Ok(())
}

/// Each clause with its depth, and at most `most` parts of any one.
fn flattened(clauses: &[Clause], depth: usize, most: usize) -> Vec<(usize, &Clause)> {
    let mut rows = Vec::new();
    for clause in clauses {
        rows.push((depth, clause));
        rows.extend(flattened(&clause.parts[..most.min(clause.parts.len())], depth + 1, most));
    }
    rows
}

fn extent([least, greatest]: [f64; 2]) -> String {
    if least == greatest { number(least) } else { range(least, greatest, number) }
}

fn write_eligibility(it: &Explanation, verbose: bool, out: &mut dyn Write) -> io::Result<()> {
    let (eligibility, most) = (&it.eligibility, if verbose { usize::MAX } else { MAX_PARTS });
    if eligibility.clauses.is_empty() || eligibility.arrivals.unwrap_or(eligibility.months) == 0 {
        return Ok(());
    }
    let nation = eligibility.nation.as_deref().map(printable);
    let (count, period) = eligibility.days.map_or((eligibility.months as usize, "month"), |it| (it as usize, "day"));
    let looked_at = match (eligibility.arrivals, nation) {
        (Some(arrivals), nation) => {
            count_of(arrivals as usize, "arrival") + &nation.map(|it| format!(" for {it}")).unwrap_or_default()
        }
        (_, Some(nation)) if it.noun == "nation" => format!("{} of {nation}", count_of(count, period)),
        (_, nation) => {
            count_of(count, &format!("{}-{period}", it.noun))
                + &nation.map(|it| format!(" of {it}")).unwrap_or_default()
        }
    };
    let left_out = if eligibility.arrivals.is_some() { "" } else { ", leaving out any after its limit" };
    writeln!(out, "\nEligible in {} of {looked_at}{left_out}", percent(eligibility.share))?;
    let mut grid = Grid::with_headings(&[">Holds", ">Fails\u{a0}alone", "Clause", "Values", "Where"]).indented();
    for (depth, clause) in flattened(&eligibility.clauses, 0, most) {
        let hidden = clause
            .parts
            .len()
            .checked_sub(most)
            .filter(|&hidden| hidden > 0)
            .map(|hidden| format!(" (--verbose shows {hidden} more)"));
        grid.row([
            [if clause.sampled && !clause.share.is_nan() { "~" } else { "" }, &percent(clause.share)].concat(),
            clause.alone.map(percent).unwrap_or_default(),
            indented(depth, &clause.text) + &hidden.unwrap_or_default(),
            clause.range.map(extent).unwrap_or_default(),
            place(clause.position.as_ref()),
        ]);
    }
    grid.write(out)
}

fn in_days(months: f64) -> String {
    match number(months / Unit::Days.to_months(1.0)).as_str() {
        "1" => "1 day".into(),
        days => format!("{days} days"),
    }
}

fn duration(months: f64) -> String {
    match months {
        f64::INFINITY => "for ever".into(),
        1.0 => "1 month".into(),
        0.0..1.0 if months > 0.0 => in_days(months),
        24.0.. => format!(
            "{} months ({} years)",
            number((months * 10.0).round() / 10.0),
            number((months / 1.2).round() / 10.0)
        ),
        _ => format!("{} months", number(months)),
    }
}

fn write_pace(pace: &Pace, noun: &str, out: &mut dyn Write) -> io::Result<()> {
    let duration =
        |months: f64| if pace.days.is_some() && months.is_finite() { in_days(months) } else { duration(months) };
    let effective = (pace.effective_months != pace.months)
        .then(|| format!("; with its factors, about {}", duration(pace.effective_months)));
    writeln!(out, "\nIts MTTH is {}{}", duration(pace.months), effective.unwrap_or_default())?;
    let mut grid = Grid::with_headings(&["Factor", "When", ">Applies", "Values", "Where"]).indented();
    for factor in &pace.factors {
        let varying = factor.range.filter(|_| factor.factor.parse::<f64>().is_err()).map(extent).unwrap_or_default();
        let when = factor.when.clone().unwrap_or("always".into());
        grid.row([
            format!("x\u{a0}{}", factor.factor),
            when,
            percent(factor.share),
            varying,
            place(Some(&factor.position)),
        ]);
    }
    if !pace.factors.is_empty() {
        grid.write(out)?;
    }
    let chances = pace
        .chance_by_years
        .map(|(years, chance)| format!("{} by {}", percent(chance), count_of(years as usize, "year")));
    writeln!(
        out,
        "  For {} {noun} that stays eligible, the chance is {}.",
        if noun.starts_with(['a', 'e', 'i', 'o']) { "an" } else { "a" },
        list_of(chances, "and")
    )
}

fn write_options(it: &Explanation, out: &mut dyn Write) -> io::Result<()> {
    if it.firings == 0.0 || matches!(&it.options[..], [] | [OptionWeights { when: None, .. }]) {
        return Ok(());
    }
    let mut grid = Grid::with_headings(&["Option", ">Chosen", ">Available", "Weight", "When"]).indented();
    for (position, option) in (1..).zip(&it.options) {
        let (text, weight) = (format!("{position}. {}", option.text), option.weight.map(extent).unwrap_or_default());
        grid.row([
            text,
            percent(option.share),
            percent(option.available),
            weight,
            option.when.clone().unwrap_or_default(),
        ]);
    }
    writeln!(out, "\nIts options")?;
    grid.write(out)
}

fn write_chains(chains: &[Chain], verbose: bool, out: &mut dyn Write) -> io::Result<()> {
    let shown = if verbose { chains.len() } else { chains.len().min(MAX_CHAINS) };
    for (number, chain) in (1..).zip(&chains[..shown]) {
        writeln!(out, "\nWhat led to firing {number}{}", if chain.truncated { " (the last links)" } else { "" })?;
        let mut grid = Grid::plain().indented();
        for link in &chain.links {
            let option = link.option.map(|option| format!("option\u{a0}{option}")).unwrap_or_default();
            grid.row([&link.date.to_string(), &link.nation, &link.event, &option, &link.because]);
        }
        grid.write(out)?;
    }
    if shown < chains.len() {
        writeln!(out, "\n...and {}; --verbose shows them all.", count_of(chains.len() - shown, "more firing"))?;
    }
    Ok(())
}
