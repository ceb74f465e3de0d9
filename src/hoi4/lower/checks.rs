//! Mistakes that only this game's rules make possible.

use foldhash::HashSet;

use super::Lowerer;
use crate::hoi4::outline::Outline;
use crate::paradox::syntax::{ScriptEntry, Word};
use crate::source::Diagnostic;

/// The focuses that have to be finished before one, whichever way leads to it.
fn required<'s>(outline: &Outline<'s>, focus: usize, is_forced: impl Fn(&str) -> bool) -> Vec<usize> {
    const MOST: usize = 500;
    let (mut all, mut seen, mut next) = (vec![focus], HashSet::from_iter([focus]), 0);
    while let Some(&focus) = all.get(next).filter(|_| next < MOST) {
        next += 1;
        // An effect can finish a focus without its prerequisites.
        for block in
            outline.focuses[focus].entry.all("prerequisite").filter(|_| !is_forced(&outline.focuses[focus].name.text))
        {
            let [only] = block.entries() else { continue };
            let parent = only.word().and_then(|word| outline.focuses_by_name.get(word.text.as_str()));
            all.extend(parent.filter(|&&parent| seen.insert(parent)));
        }
    }
    all
}

fn rivals(focus: &ScriptEntry) -> impl Iterator<Item = &Word> {
    focus.all("mutually_exclusive").flat_map(ScriptEntry::entries).filter_map(ScriptEntry::word)
}

impl Lowerer<'_> {
    pub(super) fn check_hidden_options(&mut self, event: &ScriptEntry) -> Option<()> {
        let options: Vec<&ScriptEntry> = event.all("option").collect();
        let is_always_first = options.len() > 1 && options[0].get("trigger").is_none();
        let weight = options.iter().find_map(|it| it.get("ai_chance")).filter(|_| is_always_first)?;
        if event.says_yes("hidden") && self.reads("hidden_option", "first") {
            let message = format!(
                "`{}` is hidden, so it always takes its first option, whatever the weights",
                self.written(event.field("id")?)
            );
            let diagnostic = Diagnostic::warning("hidden-weights", message)
                .label("the event is hidden here")
                .related(weight.key.span, "this has no effect");
            let diagnostic =
                diagnostic.note("sources disagree on this; `--set hidden_option=weighted` plays it the other way");
            self.warn(
                event.get("hidden")?.span,
                diagnostic.help("draw with a `random_list` in `immediate`, which works either way"),
            );
        }
        Some(())
    }

    /// Nothing that is multiplied by 0 can be raised by multiplying.
    pub(super) fn check_cancelled_weight(&mut self, block: &ScriptEntry) -> Option<()> {
        let number = |entry: &ScriptEntry, key: &str| entry.field(key).and_then(Word::number);
        let zero = block
            .entries()
            .first()
            .filter(|it| matches!(it.name(), "factor" | "base") && it.word().and_then(Word::number) == Some(0.0))?;
        let rest = &block.entries()[1..];
        let adds = |it: &ScriptEntry| matches!(it.name(), "add" | "base") || it.get_any("add base").is_some();
        let raise = rest
            .iter()
            .find(|it| it.name() == "modifier" && number(it, "factor") > Some(0.0))
            .filter(|_| !rest.iter().any(adds))?;
        let message = format!("this `{}` starts at 0, so no `factor` can raise it", self.written(&block.key));
        let diagnostic = Diagnostic::warning("cancelled-weight", message)
            .label("it is always 0")
            .related(raise.get("factor")?.span, "this multiplies 0");
        self.warn(zero.span, diagnostic.help("write `add` in place of `factor` in the modifier"));
        Some(())
    }

    /// Finds each focus that needs two which exclude each other.
    pub(super) fn check_focuses(&mut self) {
        let (outline, survey) = (self.input.outline, self.input.survey);
        let is_forced = |name: &str| survey.forced.contains(name) || survey.undone.contains(name);
        let mut reported: HashSet<(usize, usize)> = HashSet::default();
        let mut needs: Vec<Vec<usize>> =
            (0..outline.focuses.len()).map(|it| required(outline, it, is_forced)).collect();
        // The focus that is nearest to the two is the one to mend.
        needs.sort_by_key(Vec::len);
        for all in needs {
            let is_exact = |&&it: &&usize| !is_forced(&outline.focuses[it].name.text);
            let conflict = all.iter().filter(is_exact).find_map(|&first| {
                let named =
                    rivals(outline.focuses[first].entry).filter_map(|it| outline.focuses_by_name.get(it.text.as_str()));
                let is_mutual = |&&second: &&usize| {
                    rivals(outline.focuses[second].entry).any(|it| it.text == outline.focuses[first].name.text)
                };
                let second = named
                    .filter(is_exact)
                    .filter(is_mutual)
                    .find(|&&second| second != first && all.contains(&second))?;
                Some((first.min(*second), first.max(*second)))
            });
            let Some((first, second)) = conflict.filter(|&pair| reported.insert(pair)) else { continue };
            let [name, first, second] = [all[0], first, second].map(|it| outline.focuses[it].name);
            let [own, one, other] = [name, first, second].map(|it| self.written(it));
            let message = format!(
                "the focus `{own}` can never be taken: it needs both `{one}` and `{other}`, which exclude each other"
            );
            let help = "if either is enough, name both in one `prerequisite`";
            self.warn(name.span, Diagnostic::warning("exclusive-focuses", message).help(help));
        }
    }
}
