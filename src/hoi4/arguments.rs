//! What has to travel with each event: how many of its senders, and which event targets.

use foldhash::{HashMap, HashSet};

use super::outline::Outline;
use super::read::catalog::Catalog;
use super::survey::{SENDS, Survey, word_or};
use crate::paradox::syntax::ScriptEntry;

const MAX_SENDERS: usize = super::fields::SENDERS.len();

/// What a definition speaks of, in its own text or through the scripted effects and triggers that it calls.
#[derive(Clone, Default)]
struct Mentions<'s> {
    sends: HashSet<usize>,
    reads: HashSet<&'s str>,
    saves: HashSet<&'s str>,
    senders: usize,
}

#[derive(Default)]
pub struct Arguments<'s> {
    /// By event: how far back its chain of `FROM` is read, by it or by the events that it sends.
    pub senders: Vec<usize>,
    /// By event, in order of their names.
    pub targets: Vec<Vec<&'s str>>,
}

struct Reader<'s, 'r> {
    outline: &'r Outline<'s>,
    catalog: &'r Catalog<'s>,
    survey: &'r Survey<'s>,
    /// By scripted effect or trigger: its own mentions, and those that it calls.
    scripts: HashMap<&'s str, (Mentions<'s>, Vec<&'s str>)>,
}

impl<'s> Mentions<'s> {
    fn add(&mut self, other: &Self) {
        self.sends.extend(&other.sends);
        self.reads.extend(&other.reads);
        self.saves.extend(&other.saves);
        self.senders = self.senders.max(other.senders);
    }
}

impl<'s> Reader<'s, '_> {
    fn read(&self, entries: &'s [ScriptEntry], found: &mut Mentions<'s>, calls: &mut Vec<&'s str>) {
        for entry in entries.iter().filter(|entry| !matches!(entry.name(), "log" | "effect_tooltip")) {
            let (key, value) = (entry.name(), entry.word().map(|word| word.text.as_str()));
            [Some(key), value].into_iter().flatten().for_each(|word| self.read_word(word, found));
            match key {
                "save_event_target_as" => found.saves.extend(value),
                "has_event_target" => found.reads.extend(value),
                _ if SENDS.contains(&key) => {
                    found.sends.extend(word_or(entry, "id").and_then(|id| self.outline.event_named(&id.text)))
                }
                _ if matches!(value, Some("yes" | "no")) => calls.extend(
                    (self.catalog.effects.contains_key(key) || self.catalog.triggers.contains_key(key)).then_some(key),
                ),
                _ => {}
            }
            self.read(entry.entries(), found, calls);
        }
    }

    fn read_word(&self, word: &'s str, found: &mut Mentions<'s>) {
        if word != "from" && !word.bytes().any(|byte| matches!(byte, b'.' | b':' | b'@')) {
            return;
        }
        let steps = || word.split(['.', ':', '@', '^', '?']);
        found.senders = found.senders.max(steps().filter(|&step| step == "from").count());
        let targets = steps().zip(steps().skip(1)).filter(|pair| pair.0 == "event_target").map(|pair| pair.1);
        found.reads.extend(targets.filter(|name| self.survey.local_targets.contains(name)));
    }

    fn mentions(&self, entries: &'s [ScriptEntry]) -> Mentions<'s> {
        let (mut found, mut pending, mut seen) = (Mentions::default(), Vec::new(), HashSet::default());
        self.read(entries, &mut found, &mut pending);
        while let Some(name) = pending.pop() {
            if let Some((own, calls)) = self.scripts.get(name).filter(|_| seen.insert(name)) {
                found.add(own);
                pending.extend(calls);
            }
        }
        found
    }
}

/// The events that can be reached from some others, those included.
fn reach(mut pending: Vec<usize>, edges: &[Vec<usize>]) -> HashSet<usize> {
    let mut reached = HashSet::default();
    while let Some(event) = pending.pop() {
        if reached.insert(event) {
            pending.extend(&edges[event]);
        }
    }
    reached
}

impl<'s> Arguments<'s> {
    pub fn find(outline: &Outline<'s>, catalog: &Catalog<'s>, survey: &Survey<'s>) -> Self {
        let mut reader = Reader { outline, catalog, survey, scripts: HashMap::default() };
        for (&name, script) in catalog.effects.iter().chain(&catalog.triggers) {
            let (mut own, mut calls) = reader.scripts.remove(name).unwrap_or_default();
            reader.read(script.entries(), &mut own, &mut calls);
            reader.scripts.insert(name, (own, calls));
        }
        let of_each = |entries: &mut dyn Iterator<Item = &'s ScriptEntry>| -> Vec<Mentions<'s>> {
            entries.map(|entry| reader.mentions(entry.entries())).collect()
        };
        let events = of_each(&mut outline.events.iter().map(|it| it.entry));
        let decisions = of_each(&mut outline.decisions.iter().map(|it| it.entry));
        let others = outline.focuses.iter().map(|it| it.entry).chain(outline.hooks.values().flatten().copied());
        let mut others = of_each(
            &mut others.chain(catalog.ideas.values().map(|it| it.entry)).chain(catalog.balances.values().copied()),
        );
        others.extend(outline.histories.values().flatten().map(|history| reader.mentions(history)));

        let sends: Vec<Vec<usize>> = events.iter().map(|it| it.sends.iter().copied().collect()).collect();
        let mut sent_by = vec![Vec::new(); events.len()];
        sends.iter().enumerate().for_each(|(sender, sent)| sent.iter().for_each(|&it| sent_by[it].push(sender)));

        let mut senders: Vec<usize> = events.iter().map(|it| it.senders.min(MAX_SENDERS)).collect();
        for _ in 1..MAX_SENDERS {
            for (event, sent) in sends.iter().enumerate() {
                senders[event] = sent.iter().fold(senders[event], |most, &it| most.max(senders[it].saturating_sub(1)));
            }
        }

        // By target: the events that its savers send, and those that read it.
        let mut ends: std::collections::BTreeMap<&str, [Vec<usize>; 2]> = Default::default();
        for mentions in events.iter().chain(&decisions).chain(&others) {
            mentions.saves.iter().for_each(|name| ends.entry(name).or_default()[0].extend(&mentions.sends));
        }
        for (event, mentions) in events.iter().enumerate() {
            mentions.reads.iter().for_each(|name| ends.entry(name).or_default()[1].push(event));
        }
        let mut targets = vec![Vec::new(); events.len()];
        for (name, [sent, readers]) in ends {
            let (below, above) = (reach(sent, &sends), reach(readers, &sent_by));
            below.intersection(&above).for_each(|&event| targets[event].push(name));
        }
        Self { senders, targets }
    }
}
