//! The entries that move the explorer, or in relative mode only the cursor.

use super::connect::FarEnd;
use super::effects::Outcomes;
use super::{Call, JournalReader, misfit};
use crate::journal::syntax::{self, Kind, OrRefusal, Target, Word};
use crate::journal::world::{Action, DecisionId, Effect, Item, Name, Place, Role, Status, Transition, TransitionId};
use crate::source::Diagnostic;

impl JournalReader<'_> {
    /// `S D`
    pub fn start(&mut self, call: &Call) -> OrRefusal<()> {
        let [word] = call.exactly()?;
        self.refuse_if_relative("S")?;
        let mut place = self.place_in(word)?;
        if let (Place::Address(address), None) = (&mut place, self.try_here()) {
            address.domain.get_or_insert(self.cursor.domain);
        }
        let (decision, _) = self.find_or_make(place, word, true)?;
        let domain = self.world.graph[decision].domain;
        if let Some(position) = self.world.position_in(domain) {
            let message = format!("the explorer has already started, and is at {}", self.quote(position));
            return Err(misfit(message, "jump to another decision with `pd NAME`, or open a new domain with `d NAME`"));
        }
        self.world.state.positions.active.insert(domain);
        self.jump_to(decision);
        Ok(())
    }

    /// `T` or `T%sf`
    fn way_in<'w>(&mut self, word: &'w Word) -> OrRefusal<(Name, Outcomes<'w>)> {
        word.parse(|text| {
            let (name, letters) = text.split_once('%').unwrap_or((text, ""));
            Ok((self.names.add(syntax::name(name)?, Role::Transition), Outcomes::new(letters)?))
        })
    }

    /// `x T [D [R]]`
    pub fn explore(&mut self, call: &Call) -> OrRefusal<()> {
        let ([way], [destination, back]) = call.take()?;
        let (here, (name, outcomes)) = (self.here()?, self.way_in(way)?);
        if call.head.target == Target::Transition && self.world.graph.exit(here, name).is_none() {
            self.refuse_softly(|reader| reader.no_such_exit(here, name).at(way.span))?;
        }
        let transition = self.exit_or_new(here, name)?;
        let old_end = self.world.graph[transition].destination;
        way.parse(|_| self.require_unvisited(old_end, "a known way to a visited decision is taken with `t`, not `x`"))?;
        let far_end = match destination {
            Some(word) => self.unvisited_end_in(word)?,
            None if self.world.graph[old_end].name.is_some() => FarEnd::Known(old_end),
            None => {
                let help = format!("name the decision that it reaches, as in `x {} Clearing`", way.text);
                return Err(misfit(format!("where `{}` leads has no name yet", way.text), help).at(way.span));
            }
        };
        let way_back = self.way_back_in(back, self.preferences.reciprocals)?;
        if !(self.world.graph[old_end].confirmed && matches!(far_end, FarEnd::Known(end) if end == old_end)) {
            self.connect(transition, far_end, way_back)?;
        }
        self.world.state.raise(self.world.graph[transition].destination, Status::Noticed);
        self.travel(transition, outcomes, way)
    }

    fn unvisited_end_in(&mut self, word: &Word) -> OrRefusal<FarEnd> {
        let place = self.nearby_place_in(word)?;
        word.parse(|_| match (self.find(place)?, place) {
            (None, Place::Address(address)) => Ok(FarEnd::New(address)),
            _ => {
                let known = self.existing(place)?;
                self.require_unvisited(known, "a new way to a visited decision is written with `r`, not `x`")?;
                Ok(FarEnd::Known(known))
            }
        })
    }

    fn require_unvisited(&self, decision: DecisionId, help: &str) -> OrRefusal<()> {
        match self.world.state.status(decision).is_visited() {
            true => Err(misfit(format!("{} has been visited already", self.quote(decision)), help)),
            false => Ok(()),
        }
    }

    fn require_visited(&self, decision: DecisionId) -> OrRefusal<()> {
        if self.suspended.is_some() || self.world.state.status(decision).is_visited() {
            return Ok(());
        }
        Err(misfit(format!("{} has not been visited yet", self.quote(decision)), "a first visit is written with `x`"))
    }

    /// `r T D [R]`
    pub fn go_back(&mut self, call: &Call) -> OrRefusal<()> {
        let ([way, destination], [back]) = call.take()?;
        let (name, outcomes) = self.way_in(way)?;
        let (here, end) = (self.here()?, self.nearby_existing_in(destination)?);
        destination.parse(|_| self.require_visited(end))?;
        let (transition, way_back) =
            (self.exit_or_new(here, name)?, self.way_back_in(back, self.preferences.reciprocals)?);
        self.connect(transition, FarEnd::Known(end), way_back)?;
        self.travel(transition, outcomes, way)
    }

    pub fn nearby_existing_in(&mut self, word: &Word) -> OrRefusal<DecisionId> {
        let place = self.nearby_place_in(word)?;
        word.parse(|_| self.existing(place))
    }

    pub fn existing_in(&mut self, word: &Word) -> OrRefusal<DecisionId> {
        let place = self.place_in(word)?;
        word.parse(|_| self.existing(place))
    }

    /// `t T [D]`, `ta T [D]`
    pub fn retrace(&mut self, call: &Call) -> OrRefusal<()> {
        let ([way], [destination]) = call.take()?;
        let (here, (name, outcomes)) = (self.here()?, self.way_in(way)?);
        let expected = destination.map(|word| self.existing_in(word)).transpose()?;
        let transition = way.parse(|_| match expected {
            Some(end) if &self.names[name] == "?" => self.only_way(here, end),
            _ => self.exit_named(here, name),
        })?;
        let Transition { name, destination: end, .. } = self.world.graph[transition];
        if !self.world.graph[end].confirmed {
            let message = format!("{} has not been explored yet", self.quote_transition(transition));
            return Err(misfit(message, format!("explore it with `x {}`", &self.names[name])).at(way.span));
        }
        way.parse(|_| self.require_visited(end))?;
        if (end == here) != (call.head.target == Target::Action) {
            let (what, entry) = if end == here { ("an action", "ta") } else { ("not an action", "t") };
            let (message, name) = (format!("{} is {what}", self.quote_transition(transition)), &self.names[name]);
            let problem = misfit(message, format!("take it with `{entry} {name}`")).at(way.span);
            self.refuse_softly(|_| problem)?;
        }
        self.travel(transition, outcomes, way)?;
        let reached = if self.suspended.is_some() { Some(end) } else { self.world.position() };
        match (destination, reached) {
            (Some(word), Some(reached)) if Some(reached) != expected => {
                let message =
                    format!("`{}` ends at {}, not at `{}`", &self.names[name], self.quote(reached), word.text);
                self.refuse_softly(|_| misfit(message, "correct the decision, or leave it out").at(word.span))
            }
            _ => Ok(()),
        }
    }

    fn only_way(&self, from: DecisionId, to: DecisionId) -> OrRefusal<TransitionId> {
        let graph = &self.world.graph;
        let ways = graph.meter.counting(graph[from].exits.values()).filter(|&&way| graph[way].destination == to);
        match ways.collect::<Vec<_>>()[..] {
            [&only] => Ok(only),
            ref ways => Err(misfit(
                format!("{} transitions lead from {} to {}", ways.len(), self.quote(from), self.quote(to)),
                "`?` needs exactly one; name the transition instead",
            )),
        }
    }

    /// `a T`
    pub fn act(&mut self, call: &Call) -> OrRefusal<()> {
        let [way] = call.exactly()?;
        let (here, (name, outcomes)) = (self.here()?, self.way_in(way)?);
        let Some(action) = self.occupant(here, name) else {
            let action = self.make_transition(Transition::new(name, here, here))?;
            return self.travel(action, outcomes, way);
        };
        let graph = &mut self.world.graph;
        let end = graph[action].destination;
        if end == here {
            let message = format!("there already is an action {}", self.quote_transition(action));
            self.refuse_softly(|_| misfit(message, format!("repeat it with `ta {}`", way.text)).at(way.span))?;
        } else if graph[end].name.is_none() {
            graph.detach_reciprocal(action);
            graph.redirect(action, here);
            self.drop_decision(end);
        } else {
            return Err(self.name_is_taken(action).at(way.span));
        }
        self.travel(action, outcomes, way)
    }

    /// `w`
    pub fn wait(&mut self, call: &Call) -> OrRefusal<()> {
        call.exactly::<0>()?;
        self.refuse_if_relative("w").or_else(|problem| self.refuse_softly(|_| problem))
    }

    /// `p D`, `pd D`
    pub fn warp(&mut self, call: &Call) -> OrRefusal<()> {
        let [word] = call.exactly()?;
        let (place, here) = (self.place_in(word)?, self.try_here());
        if call.head.target != Target::Decision && word.parse(|_| self.find(place))?.is_none() {
            self.refuse_softly(|reader| reader.no_such(place).at(word.span))?;
        }
        let (decision, is_new) = self.find_or_make(place, word, true)?;
        let graph = &mut self.world.graph;
        let zones = match (place, here) {
            (Place::Address(address), _) if address.zone.is_some() => {
                address.zone.and_then(|zone| graph.zone_named(zone)).into_iter().collect()
            }
            (_, Some(here)) if is_new && graph[here].domain == graph[decision].domain => graph[here].zones.clone(),
            _ => imbl::OrdSet::new(),
        };
        zones.into_iter().for_each(|zone| graph.join_zone(decision, zone));
        if is_new || call.head.target == Target::Decision {
            self.world.state.raise(decision, Status::Noticed);
        }
        let domain = self.world.graph[decision].domain;
        let left = self.world.position_in(domain).filter(|_| self.world.state.positions.active.contains(&domain));
        self.jump_to(decision);
        self.finish_if_left(left);
        Ok(())
    }

    /// `E NAME`, `Ea NAME`
    pub fn end(&mut self, call: &Call) -> OrRefusal<()> {
        let [word] = call.exactly()?;
        let (here, (ending, place)) = (self.here()?, self.ending(word)?);
        if call.head.target != Target::Action {
            self.world.graph[ending].confirmed = true;
            self.jump_to(ending);
            self.finish(Some(here).filter(|&left| left != ending));
            return Ok(());
        }
        let name = self.name_in(word, Role::Transition)?;
        let ends_there =
            |item: &Item| matches!(item, Item::Effect(Effect { action: Action::Goto(to), .. }) if *to == place);
        let action = match self.world.graph.exit(here, name) {
            Some(action) if self.world.graph[action].consequence().any(ends_there) => action,
            _ => self.make_ending_action(word)?,
        };
        self.travel(action, Outcomes::default(), word)
    }

    /// `@ [D [T]]`, `@t T`, `@ @`
    pub fn relative(&mut self, call: &Call) -> OrRefusal<()> {
        let [decision, way] = match call.head.target {
            Target::Transition => [None, Some(call.exactly::<1>()?[0])],
            _ => call.take::<0, 2>()?.1,
        };
        let decision = match decision.filter(|word| word.text != "@") {
            Some(word) => self.nearby_place_in(word).and_then(|place| self.find_or_make(place, word, true))?.0,
            None => match self.suspended.take_if(|_| way.is_none()) {
                Some(cursor) => {
                    self.cursor = cursor;
                    return Ok(());
                }
                None => self.here()?,
            },
        };
        if self.suspended.is_none() {
            self.suspended = Some(std::mem::take(&mut self.cursor));
        }
        self.jump_to(decision);
        way.map_or(Ok(()), |word| self.exit_in(decision, word).map(|way| self.make_current(way)))
    }

    pub fn refuse_if_relative(&self, entry: &str) -> OrRefusal<()> {
        match self.suspended {
            Some(_) => Err(misfit(format!("`{entry}` cannot be used in relative mode"), "leave it first with `@`")),
            None => Ok(()),
        }
    }

    /// Goes to a decision by no transition.
    fn jump_to(&mut self, decision: DecisionId) {
        self.cursor.domain = self.world.graph[decision].domain;
        self.cursor.transitions.remove(&self.cursor.domain);
        match self.suspended {
            Some(_) => drop(self.cursor.decisions.insert(self.cursor.domain, decision)),
            None => self.arrive(decision),
        }
    }

    /// Follows a transition at here, and makes it current.
    fn travel(&mut self, id: TransitionId, mut outcomes: Outcomes, word: &Word) -> OrRefusal<()> {
        let Transition { name, source, destination, .. } = self.world.graph[id];
        if self.suspended.is_some() {
            self.jump_to(destination);
            self.make_current(id);
            return Ok(());
        }
        if !self.world.state.positions.active.contains(&self.cursor.domain) {
            let domain = &self.names[self.cursor.domain];
            let help = format!("go elsewhere with `p` or `R`, or make it active with `d {domain}`");
            return Err(misfit(
                format!("no transition can be taken in `{domain}`, which is not an active domain"),
                help,
            ));
        }
        let step = self.step();
        step.way = Some(name);
        if source == destination && step.kind == Some(Kind::Retrace) {
            step.kind = Some(Kind::Action);
        }
        self.make_current(id);
        word.parse(|_| self.take(id, &mut outcomes).and_then(|()| outcomes.require_used_up()))?;
        self.finish_if_left(Some(source));
        Ok(())
    }

    /// A move within another domain leaves nothing behind.
    fn finish_if_left(&mut self, decision: Option<DecisionId>) {
        self.finish(decision.filter(|&at| self.world.position_in(self.world.graph[at].domain) != Some(at)));
    }

    fn finish(&mut self, left: Option<DecisionId>) {
        let is_unfinished = |at| self.world.state.standings.get(at).is_some_and(|standing| standing.unfinished);
        if let Some(left) = left.filter(|&at| self.suspended.is_none() && !is_unfinished(at)) {
            self.world.state.raise(left, Status::Explored);
        }
    }

    /// Refuses, unless `P softerChecks on` makes it a warning.
    fn refuse_softly(&mut self, problem: impl FnOnce(&Self) -> Diagnostic) -> OrRefusal<()> {
        if !self.preferences.softer_checks {
            return Err(problem(self));
        }
        self.warn(problem);
        Ok(())
    }
}
