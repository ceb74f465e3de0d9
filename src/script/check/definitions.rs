//! The constants, functions, procedures and hooks that scripts declare.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::rc::Rc;

use foldhash::HashMap;

use super::Checker;
use super::expr::TypedExpr;
use super::instance::{Instance, Lowered};
use super::locals::Local;
use super::types::Typing;
use crate::model::{Constant, Expr, ExprKind, KindId, Supplied, Type};
use crate::script::ast::{self, Answer, Defined, Item};
use crate::script::parse::unspaced;
use crate::script::vocabulary::{PERIODS, is_built_in, is_reserved, meaning};
use crate::source::{Diagnostic, Sources, Span};

#[derive(Clone, Copy, PartialEq)]
pub enum Sort {
    Constant,
    Function,
    Procedure,
    Hook,
}

impl Sort {
    fn of(definition: &ast::Definition) -> Self {
        match definition.body {
            Defined::Constant(_) => Self::Constant,
            Defined::Function(_) => Self::Function,
            Defined::Procedure(_) => Self::Procedure,
            Defined::Hook => Self::Hook,
        }
    }

    pub fn described(self) -> &'static str {
        ["a constant", "a function", "a procedure", "a hook"][self as usize]
    }

    pub fn gives_a_value(self) -> bool {
        matches!(self, Self::Constant | Self::Function)
    }
}

pub struct Definition<'a> {
    pub name: Cow<'a, str>,
    pub syntax: Rc<ast::Definition>,
    /// Of the entity in scope.
    pub kind: KindId,
    pub parameters: Rc<[Local]>,
    /// Those of a hook, in the order of the files.
    pub answers: Vec<Rc<Answer>>,
    /// What the scenario or the command line gives a constant.
    pub setting: Option<(toml::Value, Span)>,
    /// The places that name a constant.
    pub uses: Vec<Span>,
    /// One for each kind that `this` has stood for in it.
    pub instances: Vec<Rc<Instance>>,
    /// It has a mistake, which has been reported.
    pub is_faulty: bool,
}

#[derive(Default)]
pub struct Definitions<'a> {
    /// With those that a later one has replaced.
    pub all: Vec<Definition<'a>>,
    pub constants: HashMap<Cow<'a, str>, usize>,
    /// Functions, procedures and hooks.
    pub callables: HashMap<Cow<'a, str>, usize>,
    /// Those that are being checked, outermost first, each with the use that led to it.
    pub active: Vec<(usize, Span)>,
    /// The size of all the calls so far.
    pub expanded_functions: usize,
    pub expanded_routines: usize,
}

/// The names of the constants that scripts declare.
pub fn constant_names(mods: &[Vec<ast::Script>], sources: &Sources) -> Vec<String> {
    let names = mods.iter().flatten().flat_map(|script| &script.items).filter_map(|item| match item {
        Item::Definition(it) if Sort::of(it) == Sort::Constant => Some(unspaced(sources, it.name).into_owned()),
        _ => None,
    });
    names.collect::<indexmap::IndexSet<_>>().into_iter().collect()
}

impl<'a> Checker<'a> {
    /// Each definition comes with the number of its mod. One of a later mod replaces one with the same name.
    pub(super) fn define(&mut self, written: Vec<(usize, ast::Definition)>) {
        let mut places: HashMap<(bool, Cow<str>), (usize, usize)> = HashMap::default();
        let mut kept: Vec<Option<ast::Definition>> = Vec::new();
        for (source, syntax) in written {
            let name = unspaced(self.sources, syntax.name);
            let key = (Sort::of(&syntax) == Sort::Constant, name.clone());
            match places.insert(key, (source, kept.len())) {
                Some((earlier, index)) if earlier != source => kept[index] = None,
                Some((_, index)) => {
                    let diagnostic =
                        Diagnostic::error("repeated-id", format!("`{name}` is declared twice")).at(syntax.name);
                    let first = kept[index].as_ref().map_or(syntax.name, |first| first.name);
                    self.diagnostics
                        .push(diagnostic.related(first, "first declared here").help("rename one, or remove it"));
                }
                None => {}
            }
            kept.push(Some(syntax));
        }
        kept.into_iter().flatten().for_each(|syntax| self.add_definition(syntax));
    }

    fn add_definition(&mut self, syntax: ast::Definition) {
        let (name, sort) = (unspaced(self.sources, syntax.name), Sort::of(&syntax));
        if let Some(problem) = self.objection_to(&name, sort) {
            let diagnostic = Diagnostic::error("name", format!("`{name}` cannot name {}: {problem}", sort.described()));
            return self.diagnostics.push(diagnostic.at(syntax.name).help("choose another name"));
        }
        let (kind, parameters) = (self.subject(syntax.kind), self.parameters(&syntax.parameters));
        let Definitions { all, constants, callables, .. } = &mut self.definitions;
        if sort == Sort::Constant { constants } else { callables }.insert(name.clone(), all.len());
        all.push(Definition {
            name,
            kind: kind.unwrap_or(KindId::NATION),
            is_faulty: kind.is_none() || parameters.len() != syntax.parameters.len(),
            syntax: Rc::new(syntax),
            parameters: parameters.into(),
            answers: Vec::new(),
            setting: None,
            uses: Vec::new(),
            instances: Vec::new(),
        });
    }

    /// A script's own definition of the same name replaces it.
    pub(super) fn supply(&mut self, Supplied { name, kind, parameters, body }: Supplied) {
        if self.find_callable(&name).is_some() {
            return;
        }
        let (nowhere, name) = (Span::default(), Cow::from(name));
        parameters.iter().for_each(|&parameter| self.uses.texts.give_anything(parameter));
        let syntax =
            ast::Definition { name: nowhere, parameters: Vec::new(), kind: None, body: Defined::Procedure(Vec::new()) };
        self.definitions.callables.insert(name.clone(), self.definitions.all.len());
        self.definitions.all.push(Definition {
            name,
            kind,
            is_faulty: false,
            syntax: Rc::new(syntax),
            parameters: parameters.into_iter().map(|variable| self.adopted_parameter(variable, nowhere)).collect(),
            answers: Vec::new(),
            setting: None,
            uses: Vec::new(),
            instances: vec![Rc::new(Instance::supplied(body))],
        });
    }

    fn objection_to(&self, name: &str, sort: Sort) -> Option<String> {
        let (first, is_dotted) = name.split_once('.').map_or((name, false), |(first, _)| (first, true));
        let is_a_word = match sort {
            Sort::Constant if is_dotted => ["true", "false"].contains(&first),
            Sort::Constant => is_reserved(name),
            Sort::Hook if meaning(&PERIODS, name).is_some() => return Some("the calendar raises that one".into()),
            _ => is_built_in(name) || ["with", "while"].contains(&name),
        };
        let holder = match name.strip_prefix("world.") {
            _ if sort != Sort::Constant => None,
            Some(name) => self.member(KindId::WORLD, name).map(|_| KindId::WORLD),
            None => self.kind_that_has(name),
        };
        match holder {
            _ if is_a_word => Some("it is a word of the language".into()),
            Some(kind) => Some(format!("{} has a variable of that name", self.a_member(kind))),
            None if is_dotted && self.journals.iter().any(|journal| journal.0 == first) => {
                Some(format!("`{first}` is a journal"))
            }
            None => None,
        }
    }

    pub(super) fn add_answer(&mut self, answer: Answer) -> Option<()> {
        let hook = self.hook_named(answer.hook, &PERIODS.map(|period| period.0))?;
        let (declared, kind) = (self.definitions.all[hook].syntax.name, self.definitions.all[hook].kind);
        if let Some(written) = answer.kind
            && self.kind_named(written, &[])? != kind
        {
            let message = format!("`{}` is raised for {}", self.text(answer.hook), self.a_member(kind));
            let diagnostic = Diagnostic::error("scope", message).at(written).related(declared, "declared here");
            return self.fail(diagnostic.help("leave out the `for`, as the hook settles who is in scope"));
        }
        self.definitions.all[hook].answers.push(Rc::new(answer));
        Some(())
    }

    /// `others` are further words that could have been meant.
    pub(super) fn hook_named(&mut self, span: Span, others: &[&str]) -> Option<usize> {
        let name = self.text(span);
        let diagnostic = match self.find_callable(name) {
            Some(hook) if self.sort_of(hook) == Sort::Hook => return Some(hook),
            Some(other) => {
                Diagnostic::error("type", format!("`{name}` is {}, not a hook", self.sort_of(other).described()))
                    .help(format!("it is used like `{}`", self.example(other)))
            }
            None if meaning(&PERIODS, name).is_some() => {
                Diagnostic::error("type", format!("only the calendar raises `{name}`"))
                    .help("put the statements in a procedure, and call that in both places")
            }
            None if self.has_gaps => return None,
            None => {
                let hooks = self.definitions.all.iter().filter(|it| Sort::of(&it.syntax) == Sort::Hook);
                let near = self.diagnostics.suggest(name, hooks.map(|it| &*it.name).chain(others.iter().copied()));
                Diagnostic::error("unknown-hook", format!("there is no hook `{name}`"))
                    .help(format!("declare it with `hook {name}()`"))
                    .did_you_mean(near)
            }
        };
        self.fail(diagnostic.at(span))
    }

    pub(super) fn find_callable(&self, name: &str) -> Option<usize> {
        self.definitions.callables.get(name).copied()
    }

    pub(super) fn sort_of(&self, definition: usize) -> Sort {
        Sort::of(&self.definitions.all[definition].syntax)
    }

    /// A call, with the names of the parameters for its values.
    pub(super) fn example(&self, callable: usize) -> String {
        let Definition { name, parameters, .. } = &self.definitions.all[callable];
        let names: Vec<&str> = parameters.iter().map(|parameter| self.name_of(parameter)).collect();
        format!("{}{name}({})", if self.sort_of(callable) == Sort::Hook { "raise " } else { "" }, names.join(", "))
    }

    /// Works out every constant. A setting replaces the value that is written, and a later one an earlier.
    pub(super) fn settle_constants(&mut self, settings: &[(String, toml::Value, Span)]) {
        for (name, value, span) in settings {
            if let Some(&constant) = self.definitions.constants.get(name.as_str()) {
                self.definitions.all[constant].setting = Some((value.clone(), *span));
            }
        }
        for index in 0..self.definitions.all.len() {
            if self.sort_of(index) == Sort::Constant {
                self.instance(index, Some(KindId::NATION), self.definitions.all[index].syntax.name);
            }
        }
    }

    pub(super) fn constant(&mut self, index: usize, used_at: Span) -> TypedExpr {
        self.definitions.all[index].uses.push(used_at);
        let Lowered::Value(value, typing) = &self.instance(index, Some(KindId::NATION), used_at)?.lowered else {
            return None;
        };
        Some((value.kind.clone(), *typing))
    }

    /// A constant's value, given what its definition comes to.
    pub(super) fn settled(&mut self, index: usize, written: Expr, typing: Typing) -> Option<Expr> {
        let Definition { name, setting, .. } = &self.definitions.all[index];
        if !written.as_constant().is_some_and(f64::is_finite) {
            let diagnostic =
                Diagnostic::error("type", format!("`{name}` does not come to a fixed value")).at(written.span);
            let help =
                "make it of finite numbers, text and other constants; for what changes in play, write a `function`";
            return self.fail(diagnostic.help(help));
        }
        let Some((setting, span)) = setting else { return Some(written) };
        let value = match (typing.of_type, setting) {
            (Type::Number, &toml::Value::Integer(number)) => number as f64,
            (Type::Number, &toml::Value::Float(number)) if number.is_finite() => number,
            (Type::Boolean, &toml::Value::Boolean(holds)) => f64::from(holds),
            (Type::String, toml::Value::String(text)) => self.world.symbol(text).value(),
            (Type::String, toml::Value::Integer(number)) => self.world.symbol(&number.to_string()).value(),
            (of_type, _) => {
                let message = format!("the constant `{name}` is {}, so it cannot be {setting}", of_type.described());
                return self.fail(
                    Diagnostic::error("type", message).at(*span).related(written.span, "its value in the script"),
                );
            }
        };
        Some(Expr::new(ExprKind::Constant(value), written.span))
    }

    /// Those that the scripts declare, in the order written.
    pub fn constants(&self) -> Vec<Constant> {
        let constants = self.definitions.all.iter().filter(|it| Sort::of(&it.syntax) == Sort::Constant);
        let settled = constants.filter_map(|Definition { name, instances, uses, .. }| {
            let Lowered::Value(value, typing) = &instances.first()?.lowered else { return None };
            let uses = uses.iter().copied().collect::<BTreeSet<_>>().into_iter().collect();
            Some(Constant {
                uses,
                name: name.to_string(),
                of_type: typing.of_type,
                value: value.as_constant()?,
                span: value.span,
            })
        });
        settled.collect()
    }
}
