//! JSON laid out for reading: indented near the top, and each small group of figures on one line.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::{CompactFormatter, Formatter, PrettyFormatter, Serializer};

/// Lists and objects deeper than this stay on one line.
const INDENTED_DEPTH: usize = 3;

pub fn write(value: &(impl Serialize + ?Sized), mut out: impl Write) -> io::Result<()> {
    value.serialize(&mut Serializer::with_formatter(&mut out, Shallow { depth: 0, pretty: PrettyFormatter::new() }))?;
    writeln!(out)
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
