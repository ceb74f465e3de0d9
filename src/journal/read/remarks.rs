//! Tags, annotations and statuses.

use super::mechanisms::ExpressionBinder;
use super::{Call, JournalReader};
use crate::journal::DateTag;
use crate::journal::syntax::{self, OrRefusal, Target, excerpt, keyword};
use crate::journal::world::{Fact, Remarks, Requirement, RequirementChecker, Role, Status, Value};
use crate::source::Diagnostic;

impl JournalReader<'_> {
    fn edit_remarks(&mut self, target: Target, edit: impl Fn(&mut Remarks)) -> OrRefusal<()> {
        match target {
            Target::Default => edit(&mut self.step().remarks),
            Target::Decision => self.here().map(|here| edit(&mut self.world.graph[here].remarks))?,
            Target::Zone(level) => self.zone_above(level).map(|zone| edit(&mut self.world.graph[zone].remarks))?,
            _ => {
                for id in self.aimed_transitions(target)? {
                    let graph = &mut self.world.graph;
                    graph[id].implied = false;
                    edit(&mut graph[id].remarks);
                    graph.note_if_trigger(id);
                }
            }
        }
        Ok(())
    }

    /// `g NAME [VALUE]`
    pub fn tag(&mut self, call: &Call) -> OrRefusal<()> {
        let ([name], [written]) = call.take()?;
        let name = self.name_in(name, Role::Tag)?;
        let written = written.map(|word| &*word.text);
        let value = written.map_or(Value::DEFAULT, |text| syntax::value(text, |text| self.names.add(text, Role::Text)));
        if call.head.target == Target::Default && &self.names[name] == "date" {
            let step = self.record.steps.len() - 1;
            self.record.dates.pop_if(|earlier| earlier.step == step);
            self.record.dates.push(DateTag { step, text: written.unwrap_or_default().to_owned(), span: self.entry });
        }
        self.edit_remarks(call.head.target, |remarks| remarks.set_tag(name, value))
    }

    /// `n TEXT`
    pub fn annotate(&mut self, call: &Call) -> OrRefusal<()> {
        call.at_least::<1>()?;
        let text = call.arguments.iter().map(|word| &*word.text).collect::<Vec<_>>().join(" ");
        let annotation = self.names.add(&text, Role::Text);
        self.edit_remarks(call.head.target, |remarks| remarks.annotate(annotation))?;
        if let (Target::Default, Some((check, subject))) = (call.head.target, text.split_once(':'))
            && let Some(verdict @ (Ok(false) | Err(_))) = self.check(check, subject.trim())
        {
            self.warn(|_| {
                let mut warning =
                    Diagnostic::warning("journal-check", format!("`{}` is not true here", excerpt(&text)));
                warning.notes.extend(verdict.err().map(|problem| problem.message.clone()));
                warning.help("correct the note or the entries before it; `? inventory` and `? here` show the state")
            });
        }
        Ok(())
    }

    /// Whether a note such as `has: coin*3` is true. None for a note that is no check.
    fn check(&mut self, check: &str, subject: &str) -> Option<OrRefusal<bool>> {
        match check {
            "at" | "active" | "exists" => Some(self.check_place(check, subject)),
            "has" | "level" | "can" | "state" => Some(self.check_state(check, subject)),
            _ => None,
        }
    }

    fn check_place(&mut self, check: &str, subject: &str) -> OrRefusal<bool> {
        let place = self.place(&syntax::path(subject, 1)?)?;
        Ok(self.find(place)?.is_some_and(|decision| match check {
            "at" => self.world.position() == Some(decision),
            "active" => self.world.active_positions().any(|position| position == decision),
            _ => true,
        }))
    }

    fn check_state(&mut self, check: &str, subject: &str) -> OrRefusal<bool> {
        let requirement = syntax::requirement(subject, &mut ExpressionBinder { declares: false, ..self.scope() });
        let world = &self.world;
        Ok(match (check, requirement.map_err(|(_, problem)| problem)?) {
            ("can", requirement) => world.meets(&requirement),
            ("has", Requirement::Fact(Fact::Tokens(name, count))) => world.state.token_count(name) == count,
            ("level", Requirement::Fact(Fact::Skill(name, level))) => world.state.skill_level(name) == level,
            ("state", Requirement::Fact(fact @ Fact::Mechanism(..))) => RequirementChecker::new(world).holds(fact),
            _ => false,
        })
    }

    /// `. [STATUS]`, `.. [STATUS]`
    pub fn set_status(&mut self, call: &Call) -> OrRefusal<()> {
        let ([], [word]) = call.take()?;
        let given = word.map(|word| word.parse(|text| keyword(text, "a status", &Status::WORDS))).transpose()?;
        let here = self.here()?;
        let standing = self.world.state.standing_mut(here);
        standing.unfinished = call.head.target == Target::Unfinished;
        standing.status = match standing.unfinished {
            true => given.unwrap_or(standing.status).min(Status::Exploring),
            false => given.unwrap_or(Status::Explored),
        };
        Ok(())
    }
}
