//! Questions put to a journal, such as `arctic.visited("Sound")`.

use super::Checker;
use super::expr::TypedExpr;
use crate::journal::{AnswerType, Journal, Query, Signature};
use crate::model::{Expr, ExprKind, SeriesId, Symbol, Type};
use crate::script::ast::{Argument, Path};
use crate::source::{Diagnostic, Severity, Span, count_of, list_of};

/// Each refusal searches the whole journal for a near name, so no more than this many are sought.
const MAX_REFUSED_QUERIES: usize = 100;

impl<'a> Checker<'a> {
    /// What is wrong with a query, as an error or as a warning.
    fn refusal_of(&mut self, journal: &Journal, query: &Query, severity: Severity) -> Option<Diagnostic> {
        let count = &mut self.refused_queries[severity as usize];
        let mut refusal = if *count < MAX_REFUSED_QUERIES { journal.validate(query).err()? } else { return None };
        *count += 1;
        refusal.severity = severity;
        Some(refusal)
    }

    /// The journal that a path starts with, and its number.
    pub(super) fn journal(&self, path: &Path) -> Option<(usize, &'a Journal)> {
        let owner = Some(self.text(path.owner_name()?)).filter(|owner| self.find_local(owner).is_none())?;
        self.journals
            .iter()
            .enumerate()
            .find(|(_, journal)| journal.0 == owner)
            .map(|(number, journal)| (number, journal.1))
    }

    pub(super) fn query(&mut self, path: &Path, arguments: &[Argument], span: Span) -> TypedExpr {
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
        let Some(query) = signature.query(&texts.collect::<Option<Vec<_>>>()?) else {
            let message = format!("`{name}` takes {}, not {}", count_of(signature.arguments, "value"), arguments.len());
            return self.fail(Diagnostic::error("arguments", message).at(span));
        };
        let key = (number, query);
        if !self.queries.contains(&key)
            && let Some(problem) = self.refusal_of(journal, &key.1, Severity::Error)
        {
            return self.fail(problem.at(span));
        }
        if let Some(started_by) = self.journals[number].2 {
            self.uses.awaited.entry(started_by).or_insert(path.owner_name()?);
        }
        let of_type = match signature.result {
            AnswerType::Number => Type::Number,
            AnswerType::Bool => Type::Boolean,
            AnswerType::Text => Type::String,
        };
        Some((ExprKind::Series(SeriesId::new(self.queries.insert_full(key).0)), of_type.into()))
    }

    /// Warns when a journal's `position` is compared with a name that it never has.
    pub(super) fn check_position(&mut self, asked: &Expr, name: &Expr) {
        let (ExprKind::Series(series), Some(symbol)) = (&asked.kind, name.as_constant().map(Symbol::from_value)) else {
            return;
        };
        if let (journal, Query::Position) = self.queries[series.index()]
            && symbol != Symbol::NOBODY
            && let Some(problem) = self.refusal_of(
                self.journals[journal].1,
                &Query::Seen(self.world.text(symbol).to_owned()),
                Severity::Warning,
            )
        {
            self.diagnostics.push(problem.at(name.span));
        }
    }
}
