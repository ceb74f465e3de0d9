//! What is kept while one event, rule, action or definition is checked.

use std::borrow::Cow;

use foldhash::HashMap;

use super::lints::Sender;
use super::locals::Local;
use crate::model::{Site, name_key};
use crate::source::Span;

#[derive(Default)]
pub struct Body {
    /// Those in reach.
    pub locals: Vec<Local>,
    /// The names of those whose blocks are over.
    pub ended: Vec<Span>,
    pub draws: Draws,
    pub usage: Usage,
    pub sender: Sender,
}

/// What a body asks of the places that call it.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    /// It uses the entity that is in scope as it starts.
    pub needs_scope: bool,
    pub needs_this: bool,
    pub draws: bool,
    /// Of blocks and calls within one another.
    pub depth: usize,
    /// With its calls written out.
    pub size: usize,
}

/// Numbers the places that draw, under names that edits elsewhere leave alone.
#[derive(Default)]
pub struct Draws {
    pub name: Cow<'static, str>,
    pub counts: HashMap<String, u32>,
}

impl Body {
    pub fn with(parameters: &[Local], sender: Sender) -> Self {
        let mut body = Self::default();
        body.restart(parameters, sender);
        body
    }

    /// Begins the next body, in the memory of the last. The counts of draws go on.
    pub fn restart(&mut self, parameters: &[Local], sender: Sender) {
        self.locals.clear();
        self.locals.extend_from_slice(parameters);
        self.ended.clear();
        (self.usage, self.sender) = (Usage::default(), sender);
    }

    pub fn next_site(&mut self) -> Site {
        self.site_named(self.draws.name.to_string())
    }

    /// Calls are counted apart for each callee, so one that comes to draw moves no other site.
    pub fn call_site(&mut self, callee: &str) -> Site {
        self.site_named(format!("{} calls {callee}", self.draws.name))
    }

    fn site_named(&mut self, name: String) -> Site {
        self.usage.draws = true;
        let count = self.draws.counts.get(&name).map_or(1, |count| count + 1);
        let site = Site(name_key(&format!("{name} {count}")));
        self.draws.counts.insert(name, count);
        site
    }
}
