//! The arguments of one entry.

use crate::journal::syntax::{Head, Located, OrRefusal, Word, name};
use crate::source::{Diagnostic, Span};

pub struct Call<'a> {
    pub head: Head,
    pub arguments: &'a [Word<'a>],
}

impl Word<'_> {
    /// Reads the word's text; a refusal points at the word.
    pub fn parse<'s, T>(&'s self, read: impl FnOnce(&'s str) -> OrRefusal<T>) -> OrRefusal<T> {
        read(&self.text).map_err(|problem| problem.at(self.span))
    }
}

impl<'a> Call<'a> {
    /// The required arguments and the optional ones, if their number is right.
    pub fn take<const REQUIRED: usize, const OPTIONAL: usize>(
        &self,
    ) -> OrRefusal<([&'a Word<'a>; REQUIRED], [Option<&'a Word<'a>>; OPTIONAL])> {
        let (required, rest) = self.at_least()?;
        if let Some(spare) = rest.get(OPTIONAL) {
            let problem = Diagnostic::error("journal-syntax", "this entry has too many arguments").at(spare.span);
            return Err(problem.help(format!("write {}; words that belong together go in `[ ]`", self.head.usage)));
        }
        Ok((required, std::array::from_fn(|index| rest.get(index))))
    }

    pub fn exactly<const COUNT: usize>(&self) -> OrRefusal<[&'a Word<'a>; COUNT]> {
        self.take::<COUNT, 0>().map(|(required, _)| required)
    }

    pub fn at_least<const COUNT: usize>(&self) -> OrRefusal<([&'a Word<'a>; COUNT], &'a [Word<'a>])> {
        let (required, rest) = self.arguments.split_first_chunk().ok_or_else(|| {
            Diagnostic::error("journal-syntax", "this entry has too few arguments")
                .help(format!("write {}", self.head.usage))
        })?;
        Ok((required.each_ref(), rest))
    }

    /// Parses all the arguments as one expression; a refusal points at the argument in which it arose.
    pub fn expression<T>(&self, parse: impl FnOnce(&str) -> Located<T>) -> OrRefusal<T> {
        self.at_least::<1>()?;
        let (mut text, mut starts, mut previous) = (String::new(), Vec::<(usize, Span)>::new(), "");
        for word in self.arguments {
            starts.push((text.len(), word.span));
            // The block in `goto [Side Room]` is one name, and must stay one.
            let is_name = ["gain", "lose", "toggle", "goto", "follow", "save"].contains(&previous)
                && word.text.contains(' ')
                && name(&word.text).is_ok();
            text.extend(if is_name { ["[", &word.text, "] "] } else { ["", &word.text, " "] });
            previous = word.text.trim_start_matches('{');
        }
        parse(&text).map_err(|(offset, problem)| {
            problem.at(starts[starts.partition_point(|&(start, _)| start <= offset) - 1].1)
        })
    }
}
