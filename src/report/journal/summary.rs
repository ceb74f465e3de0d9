//! A journal in plain words: where the explorer went, what they hold, and what is left to do.

use std::io::{self, Write};

use imbl::OrdMap;

use super::obstacle;
use crate::journal::world::{DecisionId, Name, RequirementChecker, TransitionId, World, ZoneId};
use crate::journal::{Journal, Labels};
use crate::source::{count_of, grouped, printable};

/// A longer route shows only its two ends.
const MAX_ROUTE_LINES: usize = 60;
/// A longer list shows only its newest entries, which are the likeliest to matter.
const MAX_LIST_LINES: usize = 20;

/// Stays short however long the journal is, unless `every_step` asks for the whole route.
pub fn write_summary(journal: &Journal, every_step: bool, out: &mut dyn Write) -> io::Result<()> {
    let labels = Labels::new(journal).shorten_mechanisms();
    let mut summary = Summary { journal, labels, out: io::BufWriter::new(out) };
    summary.overview()?;
    summary.route(every_step)?;
    summary.holdings()?;
    summary.zones()?;
    summary.ways()?;
    summary.out.flush()
}

struct Summary<'a, W> {
    journal: &'a Journal,
    labels: Labels<'a>,
    out: W,
}

/// Writes a heading and the newest of `items`. Only those are put into words.
fn list<T>(out: &mut impl Write, heading: &str, items: Vec<T>, mut words: impl FnMut(T) -> String) -> io::Result<()> {
    let skipped = items.len().saturating_sub(MAX_LIST_LINES);
    match (items.len(), skipped) {
        (0, _) => return Ok(()),
        (_, 0) => writeln!(out, "\n{heading}")?,
        (count, _) => writeln!(out, "\n{heading} (the newest {MAX_LIST_LINES} of {})", grouped(count as u64))?,
    }
    items.into_iter().skip(skipped).try_for_each(|item| writeln!(out, "  {}", printable(&words(item))))
}

impl<W: Write> Summary<'_, W> {
    fn overview(&mut self) -> io::Result<()> {
        let world @ World { graph, state } = &self.journal.world;
        let named = || graph.decisions.iter().filter(|(_, decision)| decision.name.is_some());
        let visited = named().filter(|&(id, _)| state.status(id).is_visited()).count();
        let (steps, named) =
            (count_of(self.journal.step_count() - 1, "step"), count_of(named().count(), "named decision"));
        writeln!(self.out, "{steps}; {named}, {} visited.", grouped(visited as u64))?;
        let whereabouts = match world.position().map(|at| (graph[at].name, self.labels.decision(at))) {
            Some((Some(name), _)) if world.is_at_an_ending() => {
                format!("has reached the ending {}", &self.journal.names[name])
            }
            Some((_, label)) => format!("is at {}", label.unwrap_or("an unnamed place")),
            None => "is nowhere".to_owned(),
        };
        writeln!(self.out, "The explorer {}.", printable(&whereabouts))
    }

    fn route(&mut self, every_step: bool) -> io::Result<()> {
        let (count, dates) = (self.journal.step_count(), self.journal.dates());
        let ends = MAX_ROUTE_LINES / 4;
        let gap = if every_step || count - 1 <= MAX_ROUTE_LINES { count..count } else { 1 + ends..count - ends };
        let width = (count - 1).to_string().len() + 2;
        for number in (1..gap.start).chain(gap.end..count) {
            if number == 1 {
                writeln!(self.out, "\nRoute")?;
            } else if number == gap.end {
                writeln!(self.out, "{:>width$}  {} left out; --steps shows all", "...", count_of(gap.len(), "step"))?;
            }
            let mut line = self.journal.describe_step(number);
            line.extend(
                dates.binary_search_by_key(&number, |date| date.step).map(|at| format!(" [{}]", dates[at].text)),
            );
            writeln!(self.out, "{number:>width$}  {}", printable(&line))?;
        }
        Ok(())
    }

    fn holdings(&mut self) -> io::Result<()> {
        let (World { graph, state }, names) = (&self.journal.world, &self.journal.names);
        let counted = |counts: &OrdMap<Name, i64>| counts.iter().map(|(&name, &count)| (name, count)).collect();
        let out = &mut self.out;
        list(out, "Capabilities", state.capabilities.iter().collect(), |&name| names[name].to_owned())?;
        list(out, "Tokens", counted(&state.tokens), |(name, count)| format!("{count} {}", &names[name]))?;
        list(out, "Skills", counted(&state.skills), |(name, level)| format!("{} at level {level}", &names[name]))?;
        let mechanisms = graph.mechanisms.iter().filter_map(|(id, _)| Some((self.labels.mechanism(id)?, id)));
        list(out, "Mechanisms", mechanisms.collect(), |(label, id)| {
            format!("{label} is {}", &names[state.mechanism(id)])
        })
    }

    fn zones(&mut self) -> io::Result<()> {
        let World { graph, state } = &self.journal.world;
        list(&mut self.out, "Zones", graph.zones.iter().map(|(id, _)| id).collect(), |zone: ZoneId| {
            let members: foldhash::HashSet<DecisionId> = graph.decisions_within(zone).collect();
            let visited = members.iter().filter(|&&id| state.status(id).is_visited()).count();
            let [visited, all] = [visited, members.len()].map(|count| grouped(count as u64));
            format!("{}: {visited} of {all} visited", &self.journal.names[graph[zone].name])
        })
    }

    /// A way that is both unexplored and shut is listed as locked.
    fn ways(&mut self) -> io::Result<()> {
        let (journal, labels) = (self.journal, &self.labels);
        let (world @ World { graph, state }, names) = (&journal.world, &journal.names);
        let is_unexplored =
            |id: TransitionId| !graph[id].is_action() && !state.status(graph[id].destination).is_visited();
        let mut judge = RequirementChecker::new(world);
        let known = graph.transitions.iter().filter(|(_, way)| graph[way.source].name.is_some()).map(|(id, _)| id);
        let (mut open, mut shut): (Vec<_>, Vec<_>) = known.partition(|&id| judge.can_take(id));
        // An action that could be done only once is not a way that is still to be opened.
        shut.retain(|id| !(graph[*id].is_action() && state.deactivated.contains(id)));
        open.retain(|&id| is_unexplored(id));
        let mut words = |id: TransitionId| {
            let way = &graph[id];
            let mut line = format!("{}: {}", labels.decision(way.source).unwrap_or_default(), &names[way.name]);
            let destination = graph[way.destination].name.filter(|_| !way.is_action());
            line.extend(destination.map(|name| format!(" to {}", &names[name])));
            let unexplored = if is_unexplored(id) { "unexplored; " } else { "" };
            line.extend(obstacle(journal, labels, &mut judge, id).map(|why| format!(" ({unexplored}{why})")));
            line
        };
        list(&mut self.out, "Unexplored ways that are open", open, &mut words)?;
        list(&mut self.out, "Locked ways", shut, words)
    }
}
