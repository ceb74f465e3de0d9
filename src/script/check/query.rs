//! Questions put to a journal, such as `arctic.visited("Sound")`.

use super::Checker;
use super::expr::Checked;
use crate::journal::{AnswerType, Journal, Query, Signature};
use crate::model::{Expr, ExprKind, SeriesId, Symbol, Type};
use crate::script::ast::{Argument, Path};
use crate::source::{Diagnostic, Severity, Span, count_of, list_of};

impl<'a> Checker<'a> {
    /// The journal that a path starts with, and its number.
    pub(super) fn journal(&self, path: Path) -> Option<(usize, &'a Journal)> {
        let owner = self.text(path.owner?);
        self.journals
            .iter()
            .enumerate()
            .find(|(_, journal)| journal.0 == owner)
            .map(|(number, journal)| (number, journal.1))
    }

    pub(super) fn query(&mut self, path: Path, arguments: &[Argument], span: Span) -> Checked {
        let ((number, journal), name) = (self.journal(path)?, self.text(path.name));
        let names = Signature::ALL.map(|signature| signature.name);
        let Some(signature) = Signature::named(name) else {
            let diagnostic = Diagnostic::error("unknown-function", format!("a journal cannot be asked for `{name}`"));
            self.diagnostics.unknown(
                diagnostic.at(path.name).help(format!("it answers {}", list_of(names, "and"))),
                name,
                names,
            );
            return None;
        };
        let texts = arguments.iter().map(|argument| self.literal(&argument.value, "what a journal is asked about"));
        let Some(query) = signature.query(&texts.collect::<Option<Vec<String>>>()?) else {
            let message = format!("`{name}` takes {}, not {}", count_of(signature.arguments, "value"), arguments.len());
            return self.fail(Diagnostic::error("arguments", message).at(span));
        };
        let key = (number, query);
        if !self.queries.contains(&key)
            && let Err(problem) = journal.validate(&key.1)
        {
            return self.fail(problem.at(span));
        }
        let of_type = match signature.result {
            AnswerType::Number => Type::Number,
            AnswerType::Bool => Type::Boolean,
            AnswerType::Text => Type::String,
        };
        Some((ExprKind::Series(SeriesId::new(self.queries.insert_full(key).0)), of_type))
    }

    /// Warns when a journal's `position` is compared with a name that it never has.
    pub(super) fn check_position(&mut self, asked: &Expr, name: &Expr) {
        let (ExprKind::Series(series), Some(symbol)) = (&asked.kind, name.as_constant().map(Symbol::from_value)) else {
            return;
        };
        if let (journal, Query::Position) = self.queries[series.index()]
            && symbol != Symbol::NOBODY
            && let Err(mut problem) =
                self.journals[journal].1.validate(&Query::Seen(self.world.text(symbol).to_owned()))
        {
            problem.severity = Severity::Warning;
            self.diagnostics.push(problem.at(name.span));
        }
    }
}
