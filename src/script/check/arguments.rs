//! Matches the values of a call, or of a `fireEvent`, with the parameters that take them.

use super::locals::Local;
use super::{Checker, Permissions};
use crate::model::Expr;
use crate::script::ast::Argument;
use crate::script::parse::split_number;
use crate::source::{Diagnostic, Span, count_of, list_of};

/// What takes the values.
pub struct Callee<'c> {
    pub name: &'c str,
    pub parameters: &'c [Local],
    /// Further labels that the call may have.
    pub other_labels: &'c [&'c str],
}

impl Checker<'_> {
    /// A value for each parameter of a function, a procedure or a hook.
    pub(super) fn arguments_of(
        &mut self,
        callable: usize,
        arguments: &[Argument],
        span: Span,
        setting: Permissions,
    ) -> Option<Vec<Expr>> {
        let definition = &self.definitions.all[callable];
        let (name, parameters) = (definition.name.clone(), definition.parameters.clone());
        if definition.is_faulty {
            return None;
        }
        if arguments.len() > parameters.len() && arguments.iter().all(|argument| argument.label.is_none()) {
            let message = format!("`{name}` takes {}, not {}", count_of(parameters.len(), "value"), arguments.len());
            let diagnostic = Diagnostic::error("arguments", message).at(span);
            return self.miscounted(arguments, diagnostic.help(format!("as in `{}`", self.example(callable))));
        }
        self.values_for(
            Callee { name: &name, parameters: &parameters, other_labels: &[] },
            arguments.iter(),
            span,
            setting,
        )
    }

    /// Values go to the parameters in order, or to the ones that they are labelled with.
    pub(super) fn values_for<'b>(
        &mut self,
        callee: Callee,
        arguments: impl Iterator<Item = &'b Argument>,
        span: Span,
        setting: Permissions,
    ) -> Option<Vec<Expr>> {
        let mut given: Vec<Option<(Span, Option<Expr>)>> = vec![None; callee.parameters.len()];
        let mut is_labelled = false;
        for (position, Argument { label, value }) in arguments.enumerate() {
            let index = match label {
                Some(label) => self.labelled(&callee, *label)?,
                None if is_labelled || position >= given.len() => {
                    let diagnostic =
                        Diagnostic::error("arguments", "this value has no parameter to go to").at(value.span);
                    return self.fail(diagnostic.help("put the values with no name first, or give this one its name"));
                }
                None => position,
            };
            is_labelled |= label.is_some();
            let parameter = &callee.parameters[index];
            if let Some((first, _)) = given[index] {
                let diagnostic =
                    Diagnostic::error("arguments", format!("`{}` is given twice", self.name_of(parameter)));
                return self.fail(diagnostic.at(value.span).related(first, "first given here").help("keep one"));
            }
            let checked = self.value(value, setting).and_then(|found| self.conform(found, parameter.typing?, setting));
            given[index] = Some((value.span, checked));
        }
        let missing: Vec<&Local> =
            callee.parameters.iter().zip(&given).filter(|it| it.1.is_none()).map(|it| it.0).collect();
        let Some(first) = missing.first() else { return given.into_iter().map(|value| value?.1).collect() };
        let names = list_of(missing.iter().map(|parameter| format!("`{}`", self.name_of(parameter))), "and");
        let diagnostic =
            Diagnostic::error("arguments", format!("`{}` needs a value for {names}", callee.name)).at(span);
        // A front end's procedure is declared in no file.
        let diagnostic =
            if first.span == Span::default() { diagnostic } else { diagnostic.related(first.span, "declared here") };
        self.fail(diagnostic.help(format!("add `{} = ...`", self.name_of(first))))
    }

    fn labelled(&mut self, callee: &Callee, label: Span) -> Option<usize> {
        let word = self.text(label);
        let names = || callee.parameters.iter().map(|parameter| self.world.variable(parameter.variable).name.as_str());
        let found = names().position(|name| name == word);
        if found.is_none() {
            let known = list_of(names().chain(callee.other_labels.iter().copied()).map(|it| format!("`{it}`")), "or");
            let message = match callee.parameters {
                [] if !callee.other_labels.is_empty() => format!("`{word}` is not {known}"),
                _ => format!("`{}` has no parameter `{word}`", callee.name),
            };
            let help = match callee.parameters {
                [] if callee.other_labels.is_empty() => "it takes no values".to_owned(),
                [] => format!("to compare two values, write `==`; to send one, give the event `takes = [{word}: ...]`"),
                _ => format!("a value can be called {known}; to compare two, write `==`"),
            };
            let diagnostic = Diagnostic::error("arguments", message).at(label).help(help);
            self.diagnostics.unknown(diagnostic, word, names().chain(callee.other_labels.iter().copied()));
        }
        found
    }

    /// Reports a call with the wrong values, which may be one number with a comma in it.
    pub(super) fn miscounted<T>(&mut self, arguments: &[Argument], diagnostic: Diagnostic) -> Option<T> {
        let mut numbers = arguments.windows(2).filter(|two| two.iter().all(|it| it.value.as_number().is_some()));
        let split = numbers.find_map(|two| {
            let (first, second) = (two[0].value.span, two[1].value.span);
            split_number(&self.sources.file(first.file).text, first, second)
        });
        let note = split.map(|it| format!("{}, which makes it two values; write a fraction with a point", it.message));
        self.fail(note.into_iter().fold(diagnostic, Diagnostic::note))
    }
}
