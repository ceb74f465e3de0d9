//! The month loop.

use fearless_simd::{Level, Simd, dispatch};
use rayon::prelude::*;

use super::Simulator;
use super::alarms::Alarms;
use super::band::{Band, hazard_spent};
use super::fault::{RunError, Stoppage};
use super::mask::WIDTH;
use super::observer::{Observer, View};
use super::open::Opener;
use super::seating::{Campaigns, places};
use super::stage::stage;
use super::table::Table;
use super::team::share;
use crate::bytecode::{Dice, LANES};
use crate::model::{EventId, Symbol};

/// A thread's share of a roll has to be this many pairs to pay for handing it over every month.
const PAIRS_WORTH_A_THREAD: usize = 100_000;
/// The campaigns of a convoy have at most this many events and rows of state among them, so that it stays small.
const LOAD: usize = 1 << 17;

/// The memory for playing several campaigns abreast, month by month. Where the world is small they share the work of
/// each roll. Each comes out exactly as it would alone.
///
/// ```
/// use portent::Scenario;
/// use portent::sim::{Convoy, Firing, Observer};
///
/// #[derive(Clone)]
/// struct Count(u32);
///
/// impl Observer for Count {
///     fn fired(&mut self, _: &Firing) {
///         self.0 += 1;
///     }
/// }
///
/// let scenario = Scenario::load("mods/first/comet.events")?;
/// let mut convoy = Convoy::new(scenario.simulator(), 8);
/// let mut counts = vec![Count(0); convoy.width()];
/// for (count, ending) in convoy.play(scenario.model().seed, 0, &mut counts).unwrap() {
///     assert_eq!(count.0 as usize, scenario.run(ending.number)?.firings().count());
/// }
/// # Ok::<(), portent::Error>(())
/// ```
pub struct Convoy<'s> {
    simulator: &'s Simulator,
    level: Level,
    opener: Opener<'s>,
    pub(super) bands: Vec<Band<'s>>,
    /// The threads that roll, besides the caller's.
    helpers: usize,
    /// By campaign.
    tables: Vec<Table<'s>>,
}

/// How one campaign of a convoy ended.
pub struct Ending<'c> {
    pub number: u64,
    pub view: View<'c>,
    bands: &'c [Band<'c>],
    place: usize,
}

impl Ending<'_> {
    /// The hazard that an event's clocks spent, in units of [`HAZARD_UNIT`](super::HAZARD_UNIT): for one entity or all.
    /// On average it equals the number of times that the event comes up, even where it never does.
    pub fn hazard_spent(&self, event: EventId, entity: Option<Symbol>) -> u128 {
        hazard_spent(self.bands, self.place, event, entity)
    }
}

impl<'s> Convoy<'s> {
    /// Makes room for as many campaigns as fit, up to `most` and at least one. They are played on the calling thread.
    pub fn new(simulator: &'s Simulator, most: usize) -> Self {
        let program = simulator.program();
        let kinds = program.circuits.iter().map(|circuit| circuit.kind).chain(program.rules.iter().map(|it| it.kind));
        let lanes = kinds.map(|kind| program.layout.kind(kind).blocks() * LANES);
        let fitting = WIDTH / lanes.fold(LANES, usize::max);
        Self::laid_out(simulator, most.min(fitting).min(LOAD / (program.events.len() + program.layout.rows)).max(1), 1)
    }

    /// For a lone campaign, whose nations are shared out among rayon's threads if there is enough work to gain by it.
    pub fn parallel(simulator: &'s Simulator) -> Self {
        let (program, threads) = (simulator.program(), rayon::current_num_threads());
        let clocks = program.circuits.iter().flat_map(|circuit| &circuit.clocks);
        let pairs: usize = clocks.map(|clock| clock.entities.len()).sum();
        let parts = (pairs / PAIRS_WORTH_A_THREAD).clamp(1, threads);
        Self { opener: Opener::new(program, threads), ..Self::laid_out(simulator, 1, parts) }
    }

    /// The campaigns are either several, or cut into several parts.
    pub(super) fn laid_out(simulator: &'s Simulator, campaigns: usize, parts: usize) -> Self {
        let program = simulator.program();
        let shares = program.circuits.iter().zip(&simulator.pacing.tempos).flat_map(|(circuit, tempo)| {
            let homes = program.layout.members(circuit.kind);
            let share = homes.len().div_ceil(parts.max(1)).max(1).next_multiple_of(LANES);
            homes.chunks(share).map(move |homes| (circuit, tempo, homes))
        });
        let shares: Vec<_> = shares.collect();
        let band = |&(circuit, tempo, homes)| Band::new(program, circuit, tempo, homes, campaigns);
        Self {
            simulator,
            level: Level::new(),
            opener: Opener::new(program, parts),
            bands: if parts > 1 { shares.par_iter().map(band).collect() } else { shares.iter().map(band).collect() },
            helpers: parts.saturating_sub(1),
            tables: (0..campaigns).map(|_| Table::new(simulator)).collect(),
        }
    }

    /// How many campaigns it has room for.
    pub fn width(&self) -> usize {
        self.tables.len()
    }

    /// Plays a campaign of a seed for each observer, numbered from `first`. Returns each observer with its ending; or
    /// the error that comes first in time, which need not be that of the lowest campaign to fail.
    ///
    /// # Panics
    /// If there are more observers than it has [room](Self::width) for.
    pub fn play<'c, 'o, O: Observer>(
        &'c mut self,
        seed: u64,
        first: u64,
        observers: &'o mut [O],
    ) -> Result<impl Iterator<Item = (&'o mut O, Ending<'c>)>, RunError> {
        let (program, number) = (self.simulator.program(), move |place: usize| first.wrapping_add(place as u64));
        let tables = &mut self.tables[..observers.len()];
        tables.iter_mut().enumerate().for_each(|(place, table)| table.reset(Dice::for_campaign(seed, number(place))));
        self.opener.reset(program);
        self.bands.iter_mut().for_each(|band| band.reset(tables));
        dispatch!(self.level, simd => self.months(simd, observers))
            .map_err(|(place, fault)| fault.in_campaign(&program.model, seed, number(place)))?;
        let bands = self.bands.as_slice();
        let tables = self.tables.iter_mut().enumerate();
        let endings =
            tables.map(move |(place, table)| Ending { number: number(place), view: table.view(), bands, place });
        Ok(observers.iter_mut().zip(endings))
    }

    /// Compiled once for each set of vector instructions.
    #[inline(always)]
    fn months<S: Simd, O: Observer>(&mut self, simd: S, observers: &mut [O]) -> Result<(), Stoppage> {
        let (count, mut resolved) = (observers.len(), 0);
        let (mut alarms, is_watched) = (Alarms::new(count), observers.iter().any(O::watches_months));
        for now in 0..self.simulator.model().calendar.months {
            let (tables, roused) = (&mut self.tables[..count], alarms.ringing(simd, now));
            let written = resolved | self.opener.open(simd, tables, observers, &mut self.bands, roused, now)?;
            if is_watched {
                self.show(observers, O::rolling);
            }
            resolved = self.roll(simd, count, written, now)?;
            for place in places(written) {
                let table = &mut self.tables[place];
                table.state.changes.clear();
                resolved |= Campaigns::from(table.agenda.next_month == now) << place;
                alarms.set(place, table.next_alarm(now + 1));
            }
            // The campaigns' draws overlap, as none waits for another's firings.
            for place in places(resolved) {
                self.tables[place].foresee(now, self.bands.iter_mut().map(|band| &mut band.due[place]));
            }
            for place in places(resolved) {
                self.tables[place].resolve(now, &mut observers[place]).map_err(|fault| (place, fault))?;
                alarms.set(place, self.tables[place].next_alarm(now + 1));
            }
            if is_watched {
                self.show(observers, O::month_ended);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn show<O>(&mut self, observers: &mut [O], look: impl Fn(&mut O, &mut View)) {
        observers.iter_mut().zip(&mut self.tables).for_each(|(observer, table)| look(observer, &mut table.view()));
    }

    /// Rolls for the first `count` campaigns, and returns those in which anything is due.
    #[inline(always)]
    fn roll<S: Simd>(&mut self, simd: S, count: usize, written: Campaigns, now: u32) -> Result<Campaigns, Stoppage> {
        let (tables, mut busy) = (&self.tables[..count], 0);
        if self.helpers > 0 {
            busy = share(self.helpers, &mut self.bands, |band| stage!(simd, band.roll(simd, tables, written, now)));
        } else {
            for band in &mut self.bands {
                busy |= band.roll(simd, tables, written, now);
            }
        }
        if self.bands.iter().all(|band| band.fault.is_none()) {
            return Ok(busy);
        }
        let first = self.bands.iter_mut().filter_map(|band| band.fault.take()).min_by_key(|fault| (fault.0, fault.1));
        first.map_or(Ok(busy), |(place, _, fault)| Err((place, fault)))
    }
}
