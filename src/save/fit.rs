//! Fits a save to a model, which may have been edited since: by names, with a note of whatever is left out.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::content::{Content, SavedVariable, holders, is_identical};
use super::{Save, refusal};
use crate::model::{
    Date, Delivery, EventId, KindId, Model, ModifierId, OpenChoice, Past, Progress, Resumed, SavedClock, Symbol, Type,
    Value, Variable, VariableId, World, quoted,
};
use crate::source::{Error, list_of};

const MAX_NAMED: usize = 8;

impl Save {
    /// Makes the model's campaigns start from this save, once [`Model::adopt_saved_state`] has been called too.
    pub(crate) fn fit(&self, model: &mut Model) -> Result<(), Error> {
        let (content, calendar, date) = (&*self.content, model.calendar, self.date());
        let mut fitter = Fitter::new(content, model);
        let [events, entities] = [
            (fitter.events.iter().flatten().count(), content.events.len()),
            (fitter.entities.iter().skip(1).flatten().count(), content.kinds.iter().map(|kind| kind.1.len()).sum()),
        ];
        for ((known, saved), what) in [(events, "events"), (entities, "nations")] {
            if known == 0 && saved > 0 {
                let problem = format!("is from another mod: this one has none of its {what}");
                return Err(refusal(self.name(), &problem, "resume it with the scenario that it was saved from"));
            }
        }
        let is_over = date == calendar.end_date() && (date.tick > 0 || !content.progress.is_rolled);
        if !(is_over || calendar.contains(date)) {
            let problem =
                format!("is of {date}, but the scenario runs from {} until {}", calendar.start, calendar.end_text());
            return Err(refusal(
                self.name(),
                &problem,
                "change the scenario's `start` or `end`, as in `--set end=1900`",
            ));
        }
        if let Some(first) = content.progress.history.iter().map(|past| Date::from(past.first)).min()
            && first.month < calendar.start
        {
            let problem = format!("tells of an event on {first}, but the scenario starts in {}", calendar.start);
            return Err(refusal(self.name(), &problem, "resume it with the `start` that it was saved with"));
        }
        let values = fitter.values(model);
        for delivery in content.progress.deliveries() {
            let arguments = delivery.arguments.iter().zip(&content.events[delivery.event.index()].parameters);
            for (&text, _) in arguments.filter(|it| it.1.1 == Type::String) {
                model.world.symbol(&content.symbols[Symbol::from_value(text).index()]);
            }
        }
        let (mut modifiers, mut progress) = (fitter.modifiers(&model.world), fitter.progress(model));
        let keeps_modifiers = |entity: Symbol| !fitter.is_overridden(model.world.text(entity), "modifiers");
        modifiers.retain(|it| keeps_modifiers(it.0));
        progress.expiries.retain(|it| keeps_modifiers(it.0));
        progress.day_expiries.retain(|it| keeps_modifiers(it.0));
        for setting in content.settings.iter().filter(|it| !model.origin.settings.contains(it)) {
            // What it did to a variable is in the saved values.
            let name = target_of(setting).1;
            if !["end", "seed", "modifiers"].contains(&name) && content.variables.iter().all(|it| it.name != name) {
                fitter.note("what-ifs that it was played with, and that are not set now", &quoted(setting));
            }
        }
        let notes = fitter.notes.into_iter().map(|(what, names)| {
            let more = (names.len() > MAX_NAMED).then(|| format!("{} more", names.len() - MAX_NAMED));
            let named = names.iter().take(MAX_NAMED).map(|name| format!("`{name}`"));
            format!("{what}: {}", list_of(named.chain(more), "and"))
        });
        let resumed = Resumed { checksum: self.checksum(), values, modifiers, progress, notes: notes.collect() };
        (model.resumed, model.origin.resume) = (Some(Arc::new(resumed)), self.path.clone());
        Ok(())
    }
}

/// The owner, if any, and the name in a what-if such as `Austria.literacy=80`.
fn target_of(setting: &str) -> (Option<&str>, &str) {
    let path = setting.split('=').next().unwrap_or_default().trim();
    path.rsplit_once('.').map_or((None, path), |(owner, name)| (Some(owner), name))
}

fn can_hold(variable: &Variable, symbol: Symbol, world: &World) -> bool {
    variable.refers_to.is_none_or(|kind| world.kind(kind).members.contains(&symbol.0))
}

/// Each table is indexed by a saved id, and gives the model's.
struct Fitter<'c> {
    content: &'c Content,
    kinds: Vec<Option<KindId>>,
    /// `None` also for a symbol that was not an entity.
    entities: Vec<Option<Symbol>>,
    events: Vec<Option<EventId>>,
    modifiers: Vec<Option<ModifierId>>,
    new_settings: Vec<String>,
    /// The names that each kind of note is about.
    notes: BTreeMap<&'static str, BTreeSet<String>>,
}

impl<'c> Fitter<'c> {
    fn new(content: &'c Content, model: &Model) -> Self {
        let world = &model.world;
        let kind = |noun: &str| world.kinds.iter().position(|kind| kind.noun == noun).map(KindId::new);
        let mut fitter = Self {
            content,
            kinds: content.kinds.iter().map(|saved| kind(&saved.0)).collect(),
            entities: vec![None; content.symbols.len()],
            events: content.events.iter().map(|event| model.find_event(&event.id)).collect(),
            modifiers: content.modifiers.iter().map(|it| world.modifiers.find(&it.0).map(ModifierId::new)).collect(),
            new_settings: model.origin.settings.iter().filter(|it| !content.settings.contains(it)).cloned().collect(),
            notes: BTreeMap::new(),
        };
        for (index, (_, members)) in content.kinds.iter().enumerate() {
            for saved in members.clone().map(|member| member as usize) {
                let is_a_member =
                    |it: &Symbol| fitter.kinds[index].is_some_and(|of| world.kind(of).members.contains(&it.0));
                fitter.entities[saved] =
                    world.symbols.find(&content.symbols[saved]).map(Symbol::new).filter(is_a_member);
                if fitter.entities[saved].is_none() {
                    fitter.note("left out, as the mod no longer has these places or nations", &content.symbols[saved]);
                }
            }
        }
        fitter.entities[0] = Some(Symbol::NOBODY);
        fitter
    }

    fn note(&mut self, what: &'static str, name: &str) {
        self.notes.entry(what).or_default().insert(name.to_owned());
    }

    /// Whether a what-if that the saved campaign did not have sets a variable of a nation, or of the `world`.
    fn is_overridden(&self, holder: &str, variable: &str) -> bool {
        self.new_settings
            .iter()
            .map(|setting| target_of(setting))
            .any(|(owner, name)| name == variable && owner.map_or(holder != "world", |owner| owner == holder))
    }

    /// The saved values that differ from those that the model starts with.
    fn values(&mut self, model: &mut Model) -> Vec<(Symbol, VariableId, Value)> {
        let (content, variables, mut changed) = (self.content, model.world.variables.clone(), Vec::new());
        // A front end's own variables may share a name. These keep their order.
        let mut by_name: HashMap<(KindId, &str), VecDeque<VariableId>> = HashMap::default();
        for (id, variable) in (0..).map(VariableId).zip(&variables).filter(|it| !it.1.is_local) {
            by_name.entry((variable.kind, &variable.name)).or_default().push_back(id);
        }
        let given = (0..).map(Symbol).zip(&model.world.entities);
        let starts: HashMap<(Symbol, VariableId), Value> =
            given.flat_map(|(entity, it)| it.values.iter().map(move |(id, it)| ((entity, *id), it.clone()))).collect();
        for saved in &content.variables {
            let found =
                self.kinds[saved.kind.index()].and_then(|kind| by_name.get_mut(&(kind, &saved.name))?.pop_front());
            let Some((id, variable)) = found.map(|id| (id, &variables[id.index()])) else {
                self.note("left out, as the mod no longer has these variables", &saved.name);
                continue;
            };
            if (variable.of_type, variable.per.map(Some)) != (saved.of_type, saved.per.map(|it| self.kinds[it.index()]))
            {
                self.note("left out, as these variables now have another type", &saved.name);
                continue;
            }
            for holder in holders(saved.kind, &content.kinds[saved.kind.index()].1) {
                let name = if holder == Symbol::NOBODY { "world" } else { &content.symbols[holder.index()] };
                let can_be_set = [KindId::WORLD, KindId::NATION].contains(&variable.kind);
                let Some(entity) =
                    self.entities[holder.index()].filter(|_| !(can_be_set && self.is_overridden(name, &saved.name)))
                else {
                    continue;
                };
                let value = self.value(saved, holder, variable, &mut model.world);
                if !is_identical(&value, starts.get(&(entity, id)).unwrap_or(&variable.default)) {
                    changed.push((entity, id, value));
                }
            }
        }
        super::links::put_in_step(&model.world, starts, &mut changed);
        changed
    }

    fn value(&mut self, saved: &SavedVariable, holder: Symbol, variable: &Variable, world: &mut World) -> Value {
        let own = saved.others.binary_search_by_key(&holder, |other| other.0).ok();
        match own.map_or(&saved.usual, |index| &saved.others[index].1) {
            Value::Set(members) => {
                let members: BTreeSet<Symbol> = members.iter().filter_map(|it| self.entities[it.index()]).collect();
                Value::Set(
                    members.into_iter().filter(|&it| it != Symbol::NOBODY && can_hold(variable, it, world)).collect(),
                )
            }
            list @ Value::List { .. } => list.clone(),
            &Value::Scalar(value) => Value::Scalar(self.scalar(value, variable, world)),
            Value::PerEntity { values } => {
                let keys = saved.per.map_or(0..0, |keys| self.content.kinds[keys.index()].1.clone()).map(Symbol);
                let usual = if let Value::Scalar(usual) = saved.usual { usual } else { 0.0 };
                let element = |key: Symbol| {
                    let value = values.binary_search_by_key(&key, |it| it.0).map_or(usual, |index| values[index].1);
                    Some((self.entities[key.index()]?, self.scalar(value, variable, world)))
                };
                let values = keys.filter_map(element).filter(|it| Value::Scalar(it.1) != variable.default);
                Value::PerEntity { values: values.collect() }
            }
        }
    }

    fn scalar(&mut self, saved: f64, variable: &Variable, world: &mut World) -> f64 {
        if variable.of_type == Type::String {
            let symbol = world.symbol(&self.content.symbols[Symbol::from_value(saved).index()]);
            return if can_hold(variable, symbol, world) { symbol } else { Symbol::NOBODY }.value();
        } else if !(variable.min..=variable.max).contains(&saved) {
            self.note("brought within the new bounds of these variables", &variable.name);
        }
        saved.clamp(variable.min, variable.max)
    }

    /// The modifiers that the saved entities have gained or lost since the model's start.
    fn modifiers(&mut self, world: &World) -> Vec<(Symbol, ModifierId, bool)> {
        let (content, mut held) = (self.content, BTreeSet::new());
        for (index, (name, holders)) in content.modifiers.iter().enumerate() {
            match self.modifiers[index] {
                Some(id) => held.extend(holders.iter().filter_map(|&it| Some((self.actor(it, world)?, id)))),
                None if holders.is_empty() => {}
                None => self.note("left out, as nothing in the mod now names these modifiers", name),
            }
        }
        let (mut changed, saved): (Vec<_>, HashSet<_>) = (Vec::new(), self.modifiers.iter().flatten().collect());
        for &entity in self.entities.iter().flatten() {
            let at_start: BTreeSet<&ModifierId> = world.entities[entity.index()].modifiers.iter().collect();
            let lost = at_start.into_iter().filter(|&&id| !held.remove(&(entity, id)) && saved.contains(&id));
            changed.extend(lost.map(|&id| (entity, id, false)));
        }
        changed.extend(held.into_iter().map(|(entity, id)| (entity, id, true)));
        changed
    }

    /// An entity that can have events and modifiers.
    fn actor(&self, saved: Symbol, world: &World) -> Option<Symbol> {
        self.entities[saved.index()].filter(|entity| entity.index() < world.actors())
    }

    /// An event and an entity, if the one can still happen to the other.
    fn pair(&mut self, saved: EventId, entity: Symbol, model: &Model) -> Option<(EventId, Symbol)> {
        let entity = self.entities[entity.index()]?;
        let fits = |event: &EventId| model.world.kind(model.event(*event).kind).members.contains(&entity.0);
        let event = self.events[saved.index()].filter(fits);
        if event.is_none() {
            self.note("left out, as the mod no longer has these events", &self.content.events[saved.index()].id);
        }
        Some((event?, entity))
    }

    /// An option goes by its id; or else by its text; or else, if the event has as many as before, by its position.
    fn option(&mut self, saved: EventId, position: u32, model: &Model) -> Option<u32> {
        let (event, position) = (&self.content.events[saved.index()], position as usize);
        let (options, (id, text)) = (&model.event(self.events[saved.index()]?).options, &event.options[position]);
        let nearest = |is_it: &dyn Fn(usize) -> bool| {
            (0..options.len()).filter(|&index| is_it(index)).min_by_key(|index| index.abs_diff(position))
        };
        let found = (nearest(&|index| id.is_some() && options[index].id == *id))
            .or_else(|| nearest(&|index| options[index].text == *text))
            .or((options.len() == event.options.len()).then_some(position));
        if found.is_none() {
            self.note("left out, as these events no longer have an option that was taken", &event.id);
        }
        found.map(|index| index as u32)
    }

    fn delivery(&mut self, saved: &Delivery, model: &Model) -> Option<Delivery> {
        let (event, to) = self.pair(saved.event, saved.to, model)?;
        let parent = saved.parent.and_then(|(number, sender)| Some((number, self.events[sender.index()]?)));
        let (content, world) = (self.content, &model.world);
        let argument = |&parameter: &VariableId| {
            let (Variable { name, of_type, .. }, known) =
                (world.variable(parameter), &content.events[saved.event.index()]);
            let given = known.parameters.iter().zip(&saved.arguments).find(|(it, _)| (&it.0, &it.1) == (name, of_type));
            match given {
                Some((_, &text)) if *of_type == Type::String => {
                    world.symbols.find(&content.symbols[Symbol::from_value(text).index()]).unwrap_or(0) as f64
                }
                Some((_, &value)) => value,
                None if saved.arguments.is_empty() && !known.parameters.is_empty() => 0.0,
                None => {
                    self.note("blank, as these events now take a value that they were not sent with", &known.id);
                    0.0
                }
            }
        };
        let arguments = model.event(event).parameters.iter().map(argument).collect();
        let from = self.actor(saved.from, world).unwrap_or(to);
        Some(Delivery { event, to, from, parent, cause: saved.cause, arguments })
    }

    fn progress(&mut self, model: &Model) -> Progress {
        let (saved, world) = (&self.content.progress, &model.world);
        let history = saved.history.iter().filter_map(|past| {
            let (event, entity) = self.pair(past.event, past.entity, model)?;
            let chosen = past.chosen.iter().filter_map(|&option| self.option(past.event, option, model)).collect();
            Some(Past { event, entity, chosen, ..*past })
        });
        let mut history: Vec<Past> = history.collect();
        history.sort_by_key(|past| (past.event, past.entity));
        let [expiries, day_expiries] = [&saved.expiries, &saved.day_expiries].map(|all| {
            all.iter().filter_map(|it| Some((self.actor(it.0, world)?, self.modifiers[it.1.index()]?, it.2))).collect()
        });

        // The clock of an event that has gone loses nothing that anyone could see, so it gets no note.
        let clocked = |saved: EventId, entity: Symbol| {
            let (id, entity) = (self.events[saved.index()]?, self.entities[entity.index()]?);
            let (event, is_late) = (model.event(id), Date::from(self.content.progress.at).tick > 0);
            let fits = event.has_a_clock() && world.kind(event.kind).members.contains(&entity.0);
            fits.then_some((id, entity, !(is_late && event.is_decision())))
        };
        let clocks = saved.clocks.iter().filter_map(|&SavedClock(event, entity, times_up, left)| {
            clocked(event, entity).map(|(event, entity, _)| SavedClock(event, entity, times_up, left))
        });
        let this_month = |event: EventId, entity: Symbol| clocked(event, entity).filter(|it| it.2);
        let running = saved.running.iter().filter_map(|it| this_month(it.0, it.1).map(|to| (to.0, to.1, it.2)));
        let due = saved.due.iter().filter_map(|it| this_month(it.0, it.1).map(|to| (to.0, to.1, it.2)));
        let (clocks, mut running, due): (_, Vec<_>, _) = (clocks.collect(), running.collect(), due.collect());
        running.sort_unstable();

        // The chain only serves to describe a loop, so it is dropped whole if any event of it has gone.
        let chain: Option<Vec<_>> = saved.chain.iter().map(|it| Some((self.events[it.0.index()]?, it.1))).collect();
        let link = |link: Option<u32>| link.filter(|_| chain.is_some());
        let nations = |saved: &[Symbol]| -> Vec<Symbol> {
            let known = saved.iter().filter_map(|entity| self.entities[entity.index()]);
            known.filter(|entity| world.kind(KindId::NATION).members.contains(&entity.0)).collect()
        };
        let (acting, players) = (nations(&saved.acting), nations(&saved.players));
        Progress {
            delayed: saved.delayed.iter().filter_map(|it| Some((it.0, self.delivery(&it.1, model)?))).collect(),
            suspended: saved.suspended.iter().filter_map(|it| Some((it.0, self.delivery(&it.1, model)?))).collect(),
            queue: saved.queue.iter().filter_map(|it| Some((self.delivery(&it.0, model)?, link(it.1)))).collect(),
            choice: saved.choice.as_ref().and_then(|it| {
                Some(OpenChoice { delivery: self.delivery(&it.delivery, model)?, link: link(it.link), ..*it })
            }),
            today: saved.today.iter().filter_map(|it| self.pair(it.0, it.1, model)).collect(),
            chain: chain.unwrap_or_default(),
            history,
            expiries,
            day_expiries,
            clocks,
            running,
            due,
            acting,
            players,
            ..*saved
        }
    }
}
