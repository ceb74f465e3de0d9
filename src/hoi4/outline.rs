//! Finds the events, focuses, decisions and hooks, and gives each of the model's events its id.

use foldhash::{HashMap, HashSet};

use super::names::event_key;
use super::read::catalog::{Catalog, Table};
use super::read::{Scripts, listed, within};
use super::survey::{SENDS, Survey};
use crate::model::EventId;
use crate::paradox::ids::RepeatedIds;
use crate::paradox::syntax::{ScriptEntry, Word, blocks};
use crate::source::{Diagnostic, Diagnostics, Sources, Span};

/// What one of the model's events is made from. A number is a place in one of the [`Outline`]'s lists.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Part<'s> {
    Event(usize),
    /// A major event, as the other countries get it.
    Echo(usize),
    Focus(usize),
    /// A tree's turn to look after its country's focus.
    Tree(usize),
    Decision(usize),
    /// A decision or a mission while it runs.
    Timer(usize),
    /// A decision while an effect has it on offer.
    Offer(usize),
    Hook(&'s str),
    /// An idea's `on_add` or `on_remove`.
    IdeaEffect(&'s str, &'static str),
    /// An idea while it may run out or be cancelled.
    IdeaTimer(&'s str),
    Balance(&'s str),
    History(&'s str),
    Outcome(usize),
    Start,
    /// What follows history.
    Opening,
    /// A country's first moment in being.
    Arrival,
}

#[derive(Clone, Copy)]
pub struct Named<'s> {
    pub name: &'s Word,
    pub entry: &'s ScriptEntry,
}

pub struct Tree<'s> {
    pub name: &'s Word,
    pub entry: &'s ScriptEntry,
    /// Its own, and the shared ones that it takes in.
    pub focuses: Vec<usize>,
}

pub struct Decision<'s> {
    pub entry: &'s ScriptEntry,
    pub category: &'s Word,
}

#[derive(Default)]
pub struct Outline<'s> {
    pub events: Vec<Named<'s>>,
    pub focuses: Vec<Named<'s>>,
    pub trees: Vec<Tree<'s>>,
    pub decisions: Vec<Decision<'s>>,
    /// All the blocks that have each name.
    pub hooks: Table<'s, Vec<&'s ScriptEntry>>,
    pub histories: Table<'s, Vec<&'s [ScriptEntry]>>,
    /// Where each is first written.
    outcomes: Vec<Span>,
    /// The model's events, in byte order of their ids.
    pub parts: Vec<(String, Part<'s>)>,
    ids: HashMap<Part<'s>, EventId>,
    /// By the name that scripts use: the first that has it.
    events_by_key: HashMap<String, usize>,
    pub focuses_by_name: Table<'s, usize>,
    /// The focuses that name each as a prerequisite.
    heirs: HashMap<&'s str, Vec<usize>>,
    pub decisions_by_name: Table<'s, usize>,
    outcomes_by_place: HashMap<Span, usize>,
}

impl Decision<'_> {
    pub fn is_a_mission(&self) -> bool {
        self.entry.get("days_mission_timeout").is_some()
    }

    fn has_a_timer(&self) -> bool {
        self.entry.get_any("days_mission_timeout days_remove remove_trigger").is_some()
    }
}

/// The hooks that effects and wars set off. The game may too, at any time.
pub const RAISED_HOOKS: &str = "on_annex on_capitulation on_capitulation_immediate on_civil_war_end \
    on_civil_war_end_before_annexation on_declare_war on_faction_formed on_government_change on_leave_faction \
    on_new_term_election on_offer_join_faction on_peace on_peaceconference_ended on_ruling_party_change \
    on_ruling_party_change_immediate on_state_control_changed on_subject_free on_war on_war_relation_added";
/// The hooks that time sets off. Each may be followed by a tag.
pub const PULSES: [&str; 4] = ["on_daily", "on_weekly", "on_monthly", "on_startup"];

pub fn is_played(hook: &str) -> bool {
    PULSES.iter().any(|pulse| hook.starts_with(pulse)) || RAISED_HOOKS.split(' ').any(|raised| raised == hook)
}

fn skip(entry: &ScriptEntry, problem: &str, sources: &Sources, diagnostics: &mut Diagnostics) {
    let code = if problem.starts_with("has no") { "missing-field" } else { "brace" };
    let diagnostic = Diagnostic::warning(code, format!("`{}` {problem}", sources.text(entry.key.span)));
    diagnostics.push(diagnostic.at(entry.key.span).label("it is skipped"));
}

impl<'s> Outline<'s> {
    /// `outcomes` is the text that marks a line of the log as one.
    pub fn new(
        (scripts, catalog, survey): (&'s Scripts, &Catalog<'s>, &Survey<'s>),
        outcomes: Option<&str>,
        sources: &Sources,
        diagnostics: &mut Diagnostics,
    ) -> Self {
        let mut outline = Self::default();
        outline.find_definitions(scripts, &mut |entry, problem| skip(entry, problem, sources, diagnostics));
        outline.take_in_shared_focuses();
        for file in scripts.countries.iter().filter(|file| file.name.is_char_boundary(3)) {
            let tag = Some(&file.name[..3]).filter(|&tag| catalog.tags.contains_key(tag));
            tag.into_iter().for_each(|tag| outline.histories.entry(tag).or_default().push(&file.entries));
        }
        outline.name_definitions(survey, sources, diagnostics);
        outline.name_internals(catalog, survey);
        outcomes.into_iter().for_each(|mark| outline.name_outcomes(mark, survey, sources));

        // Only a contrived name can be the same as one of ours.
        let mut taken = HashSet::default();
        for (id, _) in &mut outline.parts {
            while !taken.insert(id.clone()) {
                id.push('#');
            }
        }
        outline.parts.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        outline.ids = outline.parts.iter().enumerate().map(|(index, it)| (it.1, EventId::new(index))).collect();
        outline
    }

    fn find_definitions(&mut self, scripts: &'s Scripts, skip: &mut dyn FnMut(&ScriptEntry, &str)) {
        let is_a_constant = |entry: &ScriptEntry| entry.name().starts_with('@');
        for entry in scripts.events.iter().filter(|it| it.name() != "add_namespace" && !is_a_constant(it)) {
            match (SENDS.contains(&entry.name()) && entry.is_block(), entry.field("id")) {
                (true, Some(name)) => self.events.push(Named { name, entry }),
                (true, None) => skip(entry, "has no `id`"),
                (false, _) => skip(entry, "is outside any event"),
            }
        }
        for entry in scripts.focus_trees.iter().filter(|it| !is_a_constant(it)) {
            let first = self.focuses.len();
            let focuses: Vec<&ScriptEntry> = match entry.name() {
                "focus_tree" => entry.all("focus").filter(|it| it.is_block()).collect(),
                "shared_focus" | "joint_focus" if entry.is_block() => vec![entry],
                "style" | "search_filter_prios" => continue,
                _ => {
                    skip(entry, "is outside any focus tree");
                    continue;
                }
            };
            for entry in focuses {
                match entry.field("id") {
                    Some(name) => self.focuses.push(Named { name, entry }),
                    None => skip(entry, "has no `id`"),
                }
            }
            if entry.name() == "focus_tree" {
                let name = entry.field("id").unwrap_or(&entry.key);
                self.trees.push(Tree { name, entry, focuses: (first..self.focuses.len()).collect() });
            }
        }
        for category in blocks(&scripts.decisions) {
            self.decisions.extend(blocks(category.entries()).map(|entry| Decision { entry, category: &category.key }));
        }
        within(&scripts.on_actions, "on_actions")
            .for_each(|hook| self.hooks.entry(hook.name()).or_default().push(hook));
        for (index, event) in self.events.iter().enumerate() {
            self.events_by_key.entry(event_key(&event.name.text)).or_insert(index);
        }
        for (index, focus) in self.focuses.iter().enumerate() {
            self.focuses_by_name.entry(&focus.name.text).or_insert(index);
        }
        for (index, decision) in self.decisions.iter().enumerate() {
            self.decisions_by_name.entry(decision.entry.name()).or_insert(index);
        }
    }

    /// A tree that names a shared focus has all the shared ones that descend from it too.
    fn take_in_shared_focuses(&mut self) {
        for (index, focus) in self.focuses.iter().enumerate() {
            prerequisites(focus.entry).for_each(|parent| self.heirs.entry(&parent.text).or_default().push(index));
        }
        for tree in &mut self.trees {
            let named = tree.entry.all("shared_focus").flat_map(listed);
            let mut pending: Vec<usize> = named.filter_map(|it| self.focuses_by_name.get(&*it.text).copied()).collect();
            let mut members: indexmap::IndexSet<usize> = tree.focuses.iter().copied().collect();
            while let Some(focus) = pending.pop() {
                if members.insert(focus) {
                    let heirs = self.heirs.get(&*self.focuses[focus].name.text).into_iter().flatten();
                    pending.extend(heirs.filter(|&&heir| self.focuses[heir].entry.name() != "focus"));
                }
            }
            tree.focuses = members.into_iter().collect();
        }
    }

    fn name_definitions(&mut self, survey: &Survey, sources: &Sources, diagnostics: &mut Diagnostics) {
        let events = self.events.iter().enumerate().map(|(index, it)| (it.name, Part::Event(index)));
        let focuses = self.focuses.iter().enumerate().map(|(index, it)| (it.name, Part::Focus(index)));
        let decisions = self.decisions.iter().enumerate().map(|(index, it)| (&it.entry.key, Part::Decision(index)));
        let (mut repeated, mut taken) = (RepeatedIds::default(), HashSet::default());
        for (name, part) in events.chain(focuses).chain(decisions) {
            let written = sources.text(name.span).trim_matches('"');
            // A focus and a decision may rightly share a name.
            let (key, noun) = match part {
                Part::Event(_) => (event_key(&name.text), "event"),
                Part::Focus(_) => (name.text.to_string(), "focus"),
                _ => (name.text.to_string(), "decision"),
            };
            let id = repeated.distinct(format!("{noun} {key}"), written, name.span, diagnostics);
            let id = if taken.insert(id.clone()) { id } else { format!("{id}#{noun}") };
            self.parts.push((id, part));
        }
        for (id, part) in self.parts.clone() {
            match part {
                Part::Event(index) if self.events[index].entry.says_yes("major") => {
                    self.parts.push((format!("{id} (in other countries)"), Part::Echo(index)))
                }
                Part::Decision(index) => {
                    let decision = &self.decisions[index];
                    let is_offered = !decision.is_a_mission() && survey.offered.contains(decision.entry.name());
                    self.parts.extend(decision.has_a_timer().then(|| (format!("{id} (running)"), Part::Timer(index))));
                    self.parts.extend(is_offered.then(|| (format!("{id} (on offer)"), Part::Offer(index))));
                }
                _ => {}
            }
        }
        for (index, tree) in self.trees.iter().enumerate() {
            self.parts
                .push((format!("focus tree {}", sources.text(tree.name.span).trim_matches('"')), Part::Tree(index)));
        }
    }

    fn name_internals(&mut self, catalog: &Catalog<'s>, survey: &Survey<'s>) {
        let parts = &mut self.parts;
        parts.extend(
            [("history", Part::Start), ("the start", Part::Opening), ("a country's start", Part::Arrival)]
                .map(|(id, part)| (id.to_owned(), part)),
        );
        parts.extend(
            self.hooks.keys().filter(|name| is_played(name)).map(|&name| (format!("hook {name}"), Part::Hook(name))),
        );
        parts.extend(
            self.histories.keys().map(|&tag| (format!("history of {}", tag.to_uppercase()), Part::History(tag))),
        );
        parts.extend(catalog.balances.keys().map(|&name| (format!("balance of power {name}"), Part::Balance(name))));
        for (&name, idea) in &catalog.ideas {
            let effects = ["on_add", "on_remove"].into_iter().filter(|it| idea.effect(it).is_some());
            parts.extend(effects.map(|effect| (format!("{effect} of {name}"), Part::IdeaEffect(name, effect))));
            // The engine ends any other by itself.
            let does_more =
                |&is_extended: &bool| is_extended || idea.mood() != [0.0; 2] || idea.effect("on_remove").is_some();
            if idea.cancel().is_some() || survey.timed_ideas.get(name).is_some_and(does_more) {
                parts.push((format!("end of {name}"), Part::IdeaTimer(name)));
            }
        }
    }

    /// An outcome goes by the words that follow the mark, less the date.
    fn name_outcomes(&mut self, mark: &str, survey: &Survey<'s>, sources: &Sources) {
        let (mark, mut numbers) = (mark.to_ascii_lowercase(), HashMap::default());
        for line in &survey.logs {
            let Some(at) = line.text.find(&mark) else { continue };
            let Some(rest) = sources.text(line.span).trim_matches('"').get(at + mark.len()..) else { continue };
            let pieces = rest.split(';').map(|piece| piece.replace("[GetDateText]", ""));
            let words: Vec<String> =
                pieces.map(|it| it.trim_matches([' ', ':']).to_owned()).filter(|it| !it.is_empty()).collect();
            let number = *numbers.entry(words.join("; ")).or_insert_with_key(|name| {
                self.parts.push((format!("log:{name}"), Part::Outcome(self.outcomes.len())));
                self.outcomes.push(line.span);
                self.outcomes.len() - 1
            });
            self.outcomes_by_place.insert(line.span, number);
        }
    }

    pub fn id(&self, part: Part) -> Option<EventId> {
        let ids: &HashMap<Part, EventId> = &self.ids;
        ids.get(&part).copied()
    }

    pub fn event_named(&self, id: &str) -> Option<usize> {
        self.events_by_key.get(id).or_else(|| self.events_by_key.get(&event_key(id))).copied()
    }

    /// A focus, and all that have it for a prerequisite however far back.
    pub fn descendants(&self, focus: usize) -> Vec<usize> {
        let (mut all, mut next) = (indexmap::IndexSet::from([focus]), 0);
        while let Some(&parent) = all.get_index(next) {
            all.extend(self.heirs.get(&*self.focuses[parent].name.text).into_iter().flatten());
            next += 1;
        }
        all.into_iter().collect()
    }

    pub fn outcome_at(&self, line: Span) -> Option<EventId> {
        self.id(Part::Outcome(*self.outcomes_by_place.get(&line)?))
    }

    pub fn outcome_span(&self, outcome: usize) -> Span {
        self.outcomes[outcome]
    }
}

/// Every focus that a focus names as a prerequisite.
pub fn prerequisites(focus: &ScriptEntry) -> impl Iterator<Item = &Word> {
    focus.all("prerequisite").flat_map(ScriptEntry::entries).filter_map(ScriptEntry::word)
}
