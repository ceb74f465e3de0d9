//! JSON laid out for reading: indented near the top, and each small group of figures on one line.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::{CompactFormatter, Formatter, PrettyFormatter, Serializer};

use crate::source::steers_a_terminal;

/// Lists and objects deeper than this stay on one line.
const INDENTED_DEPTH: usize = 3;

pub fn write(value: &(impl Serialize + ?Sized), mut out: impl Write) -> io::Result<()> {
    value.serialize(&mut Serializer::with_formatter(&mut out, Shallow { depth: 0, pretty: PrettyFormatter::new() }))?;
    writeln!(out)
}

/// The same on one line, with no line break after it.
pub fn write_compact(value: &impl Serialize, out: impl Write) -> io::Result<()> {
    let formatter = Shallow { depth: INDENTED_DEPTH, pretty: PrettyFormatter::new() };
    Ok(value.serialize(&mut Serializer::with_formatter(out, formatter))?)
}

struct Shallow {
    depth: usize,
    pretty: PrettyFormatter<'static>,
}

/// Each method says by how much the depth changes before it, and after.
macro_rules! by_depth {
    ($($method:ident($($first:ident)?) $before:literal $after:literal;)*) => {$(
        fn $method<W: ?Sized + Write>(&mut self, out: &mut W $(, $first: bool)?) -> io::Result<()> {
            let depth = self.depth + $before;
            self.depth = depth - $after;
            if depth > INDENTED_DEPTH { CompactFormatter.$method(out $(, $first)?) } else { self.pretty.$method(out $(, $first)?) }
        }
    )*};
}

impl Formatter for Shallow {
    /// JSON need escape only the first 32 characters, but a terminal acts on others too.
    fn write_string_fragment<W: ?Sized + Write>(&mut self, out: &mut W, mut text: &str) -> io::Result<()> {
        while let Some((at, sign)) = text.char_indices().find(|it| steers_a_terminal(it.1)) {
            write!(out, "{}\\u{:04x}", &text[..at], u32::from(sign))?;
            text = &text[at + sign.len_utf8()..];
        }
        out.write_all(text.as_bytes())
    }

    by_depth! {
        begin_array() 1 0;
        end_array() 0 1;
        begin_array_value(first) 0 0;
        end_array_value() 0 0;
        begin_object() 1 0;
        end_object() 0 1;
        begin_object_key(first) 0 0;
        begin_object_value() 0 0;
        end_object_value() 0 0;
    }
}
