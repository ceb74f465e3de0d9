//! Checks the body of a definition when it is first used, and each use against what the body needs.
//!
//! `this` has the kind of the event or the rule that a call comes from, so a body that uses it is checked for each.

use std::rc::Rc;
use std::sync::Arc;

use super::body::{Body, Usage};
use super::definitions::{Definition, Sort};
use super::expand::Extent;
use super::limits::{MAX_EXPANDED_BODY, MAX_EXPANDED_FUNCTIONS, MAX_EXPANDED_ROUTINES};
use super::lints::Sender;
use super::names::Holder;
use super::types::Typing;
use super::{Checker, Permissions};
use crate::model::limits::MAX_NESTING;
use crate::model::{Expr, KindId, Site, Statement};
use crate::script::ast::Defined;
use crate::script::with_stack_to_spare;
use crate::source::{Diagnostic, Span, grouped};

pub struct Instance {
    pub lowered: Lowered,
    usage: Usage,
    this: Option<KindId>,
}

impl Instance {
    pub fn supplied(body: Arc<[Statement]>) -> Self {
        let usage = Usage { needs_scope: true, draws: true, ..Usage::default() };
        Self { lowered: Lowered::Statements(body), usage, this: None }
    }
}

pub enum Lowered {
    /// A call of a function copies it.
    Value(Expr, Typing),
    Statements(Arc<[Statement]>),
}

impl Checker<'_> {
    pub(super) fn instance(&mut self, index: usize, this: Option<KindId>, used_at: Span) -> Option<Rc<Instance>> {
        let definition = &self.definitions.all[index];
        if definition.is_faulty || self.diagnostics.is_full() {
            return None;
        }
        if let Some(known) = definition.instances.iter().find(|it| !it.usage.needs_this || it.this == this) {
            return Some(known.clone());
        }
        if let Some(first) = self.definitions.active.iter().position(|active| active.0 == index) {
            return self.recursion(first, used_at);
        }
        if self.definitions.active.len() == MAX_NESTING {
            return self.too_deep(used_at);
        }
        let body = Body::with(&definition.parameters, Sender::Routine(index));
        let outer = std::mem::replace(&mut self.body, body);
        self.definitions.active.push((index, used_at));
        let lowered = with_stack_to_spare(|| self.lower(index, this));
        self.definitions.active.pop();
        let usage = std::mem::replace(&mut self.body, outer).usage;
        let (definition, instance) =
            (&mut self.definitions.all[index], lowered.map(|lowered| Rc::new(Instance { lowered, usage, this })));
        definition.is_faulty = instance.is_none();
        definition.instances.extend(instance.clone());
        instance
    }

    fn lower(&mut self, index: usize, this: Option<KindId>) -> Option<Lowered> {
        let Definition { name, syntax, kind, answers, .. } = &self.definitions.all[index];
        let (name, syntax, answers) = (name.clone(), syntax.clone(), answers.clone());
        let setting = Permissions { this, ..Permissions::statements_of(*kind) };
        self.body.draws.name = format!("definition {name}").into();
        Some(match &syntax.body {
            Defined::Constant(written) => {
                let (value, typing) = self.scalar(written, "a constant", setting)?;
                Lowered::Value(self.settled(index, value, typing)?, typing)
            }
            Defined::Function(written) => {
                let (value, typing) = self.scalar(written, "the value of a function", setting)?;
                self.body.usage.size = Extent::of(&value).size;
                Lowered::Value(value, typing)
            }
            Defined::Procedure(body) => Lowered::Statements(self.statements(body, setting).into()),
            Defined::Hook => {
                let (mut statements, name) = (Vec::new(), format!("on {name}"));
                answers.iter().for_each(|answer| self.unnamed_block(&answer.body, &name, setting, &mut statements));
                Lowered::Statements(statements.into())
            }
        })
    }

    /// `first` is the place among the active definitions of the one that is used again.
    fn recursion<T>(&mut self, first: usize, used_at: Span) -> Option<T> {
        const MOST_PLACES: usize = 5;
        let cycle = &self.definitions.active[first..];
        let name = |active: &(usize, Span)| format!("`{}`", self.definitions.all[active.0].name);
        let names: Vec<String> = cycle.iter().chain(&cycle[..1]).map(name).collect();
        let message = match cycle.len() {
            1 => format!("{} uses itself", names[0]),
            _ => format!("{} uses itself: {}", names[0], names.join(" > ")),
        };
        let help = match self.sort_of(cycle[0].0) {
            Sort::Constant => "write a number for one of them",
            Sort::Function => "keep the value in a variable, and work it out step by step with `while`",
            Sort::Procedure | Sort::Hook => "repeat with `while`, or carry on later with `fireEvent`",
        };
        let mut diagnostic = Diagnostic::error("recursion", message).at(used_at).help(help);
        let steps = cycle[1..].iter().zip(names.windows(2)).take(MOST_PLACES);
        diagnostic.related.extend(steps.map(|(step, two)| (step.1, format!("{} uses {} here", two[0], two[1]))));
        self.fail(diagnostic)
    }

    fn too_deep<T>(&mut self, span: Span) -> Option<T> {
        let message = format!("blocks and calls are nested more than {MAX_NESTING} deep");
        self.give_up(Diagnostic::error("limit", message).at(span).help("make the chain of calls shorter"))
    }

    /// What a function gives, if the definition is one.
    pub(super) fn result_of(&mut self, callable: usize, used_at: Span, setting: Permissions) -> Option<Typing> {
        if self.sort_of(callable) != Sort::Function || self.definitions.active.iter().any(|it| it.0 == callable) {
            return None;
        }
        let Lowered::Value(_, typing) = self.instance(callable, setting.this, used_at)?.lowered else { return None };
        Some(typing)
    }

    /// Checks that a definition may be called here. Also gives the site of the call, if it draws.
    pub(super) fn enter(
        &mut self,
        index: usize,
        holder: &Holder,
        name: Span,
        setting: Permissions,
    ) -> Option<(Rc<Instance>, Option<Site>)> {
        let (instance, sort) = (self.instance(index, setting.this, name)?, self.sort_of(index));
        let (usage, kind) = (instance.usage, self.definitions.all[index].kind);
        // Another mod may add an answer that needs the hook's subject.
        if kind != KindId::WORLD && (usage.needs_scope || sort == Sort::Hook) {
            self.held_by(holder, kind, name, setting)?;
        }
        if usage.draws && !setting.may_draw {
            return self.impure(name, "draws a random number, so it can only be used in statements");
        }
        // The outermost block of a body is counted as the call of it.
        let depth = usize::from(setting.blocks.max(1)) + usage.depth;
        if depth > MAX_NESTING {
            return self.too_deep(name);
        }
        self.body.usage.depth = self.body.usage.depth.max(depth);
        self.body.usage.needs_this |= usage.needs_this;
        self.count_call(usage.size, sort, name)?;
        if !sort.gives_a_value() {
            self.uses.firings.push((self.body.sender, Sender::Routine(index)));
        }
        let site = usage.draws.then(|| self.body.call_site(self.sources.text(name)));
        Some((instance, site))
    }

    fn count_call(&mut self, size: usize, sort: Sort, name: Span) -> Option<()> {
        let (total, most, callees) = match sort {
            Sort::Function => (&mut self.definitions.expanded_functions, MAX_EXPANDED_FUNCTIONS, "functions"),
            _ => (&mut self.definitions.expanded_routines, MAX_EXPANDED_ROUTINES, "procedures and hooks"),
        };
        *total += size;
        self.body.usage.size += size;
        let (what, most) = match () {
            _ if self.body.usage.size > MAX_EXPANDED_BODY => ("the calls up to here".to_owned(), MAX_EXPANDED_BODY),
            _ if *total > most => (format!("the calls of {callees} in all the scripts"), most),
            _ => return Some(()),
        };
        let message =
            format!("written out, {what} come to more than {} operators and statements", grouped(most as u64));
        let help =
            "where one calls another twice, call it once and keep the value with `let`, or repeat it with `while`";
        self.give_up(Diagnostic::error("limit", message).at(name).help(help))
    }

    /// Checks what nothing has used, for the sake of its mistakes.
    pub(super) fn check_unused(&mut self) {
        let is_unused = |it: &Definition| it.instances.is_empty() && !it.is_faulty;
        for definition in self.definitions.all.iter().filter(|it| is_unused(it)) {
            let Some(answer) = definition.answers.first() else { continue };
            let diagnostic =
                Diagnostic::warning("never-raised", format!("nothing raises the hook `{}`", definition.name));
            let help = format!("write `raise {}(...)` where it should happen", definition.name);
            self.diagnostics.push(diagnostic.at(answer.hook).label("so this never runs").help(help));
        }
        let (firings, this) = (self.uses.firings.len(), self.has_only_nations().then_some(KindId::NATION));
        for index in 0..self.definitions.all.len() {
            if is_unused(&self.definitions.all[index]) {
                self.instance(index, this, self.definitions.all[index].syntax.name);
            }
        }
        self.uses.firings.truncate(firings);
    }
}
