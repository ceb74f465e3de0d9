//! Where each piece of a campaign's state lives.
//!
//! Entities of one kind are stored in blocks of [`LANES`]. A block has one row for each of the kind's columns, so a
//! monthly rule reads a cache line of eight nations at a time. The world's block comes first.

use foldhash::HashMap;

use crate::engine::util::LANES;
use crate::model::{EventId, History, KindId, ModifierId, SeriesId, Symbol, Type, VariableId, World};

/// One number that every entity of a kind has, by its row within a block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Column(pub u32);

/// One bit that every entity has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Flag(pub u32);

impl Column {
    /// Every kind keeps its members' ids here.
    pub const ID: Self = Self(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Flag {
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// Modifiers take the first flags, in their own order.
    pub fn of(modifier: ModifierId) -> Self {
        Self(modifier.0)
    }
}

/// The columns of a variable that has a value for each member of a kind. The first is for an id that names none, and
/// keeps the default.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Elements {
    pub of_world: bool,
    pub first: Column,
    pub keys: KindId,
}

/// What a column or a flag holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Meaning {
    Id,
    Variable(VariableId),
    Element(VariableId, Symbol),
    Modifier(ModifierId),
    Year,
    Month,
    Day,
    Series(SeriesId),
    /// In a column of the world, that of all entities together.
    History(History, EventId),
    /// The entity has reached the event's limit.
    Exhausted(EventId),
    /// How often the event has fired anywhere.
    TotalFirings(EventId),
    /// Whether the entity existed as the month opened.
    Existed,
}

/// What writes a column. If several things do, the last in this list counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum WrittenBy {
    Nothing,
    /// Only the start of a month or a day, and each write is logged.
    Calendar,
    /// Each write is logged.
    Effects,
    /// Any entity's value may change in any month, and these writes are not logged.
    Rules,
}

#[derive(Clone, Copy, Debug)]
pub struct ColumnInfo {
    pub meaning: Meaning,
    pub writer: WrittenBy,
}

/// A variable's column, and the range that assignments are held to.
#[derive(Clone, Copy, Debug)]
pub struct VariableInfo {
    pub kind: KindId,
    /// A local has none. This is then the number of its slot, or of its set.
    pub column: Column,
    pub min: f64,
    pub max: f64,
    pub is_internal: bool,
    /// The scheduler or a memo needs to hear of each assignment.
    pub is_logged: bool,
}

/// An entity, and where its values are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(align(8))]
pub struct EntityAddr {
    pub entity: Symbol,
    /// Its block's first row times [`LANES`], plus its lane.
    cell: u32,
}

impl EntityAddr {
    pub const WORLD: Self = Self { entity: Symbol::NOBODY, cell: 0 };

    #[inline(always)]
    pub fn row(self) -> usize {
        self.cell as usize / LANES
    }

    #[inline(always)]
    pub fn lane(self) -> usize {
        self.cell as usize % LANES
    }
}

#[derive(Clone, Debug, Default)]
pub struct KindLayout {
    pub columns: Vec<ColumnInfo>,
    pub exists: Option<Column>,
    pub members: std::ops::Range<u32>,
    pub first_row: usize,
    /// Stands in for an id that names no member. It has the default values, and does not exist.
    pub nobody: EntityAddr,
}

impl KindLayout {
    pub fn blocks(&self) -> usize {
        self.members.len().div_ceil(LANES)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Layout {
    pub kinds: Vec<KindLayout>,
    /// By variable.
    pub variables: Vec<VariableInfo>,
    pub flags: Vec<Meaning>,
    /// By entity.
    pub addrs: Vec<EntityAddr>,
    pub rows: usize,
    /// How many entities have flags.
    pub actors: usize,
    /// By row: whether anything writes it.
    pub is_written: Vec<bool>,
    /// How many locals there are that are not sets, with those that hold the invariants of loops.
    pub local_slots: u32,
    /// How many are. Theirs are the first sets of a store.
    pub local_sets: u32,
    columns_by_meaning: HashMap<(KindId, Meaning), Column>,
    flags_by_meaning: HashMap<Meaning, Flag>,
}

impl Layout {
    /// Room for the world's variables and modifiers. The compiler adds what else the scripts turn out to read.
    pub fn new(world: &World) -> Self {
        let mut layout =
            Self { kinds: vec![KindLayout::default(); world.kinds.len()], actors: world.actors(), ..Self::default() };
        for kind in (0..world.kinds.len()).map(KindId::new) {
            layout.column(kind, Meaning::Id, WrittenBy::Nothing);
        }
        for (index, variable) in world.variables.iter().enumerate() {
            let id = VariableId::new(index);
            let column = if variable.is_local {
                let count =
                    if variable.of_type == Type::Set { &mut layout.local_sets } else { &mut layout.local_slots };
                Column(std::mem::replace(count, *count + 1))
            } else {
                layout.column(variable.kind, Meaning::Variable(id), WrittenBy::Nothing)
            };
            let keys = variable.per.into_iter().flat_map(|keys| world.kind(keys).members());
            let elements =
                keys.map(|key| ColumnInfo { meaning: Meaning::Element(id, key), writer: WrittenBy::Nothing });
            layout.kinds[variable.kind.index()].columns.extend(elements);
            layout.variables.push(VariableInfo {
                kind: variable.kind,
                column,
                min: variable.min,
                max: variable.max,
                is_internal: variable.is_internal,
                is_logged: false,
            });
        }
        for (laid_out, kind) in layout.kinds.iter_mut().zip(&world.kinds) {
            laid_out.exists = kind.exists.map(|exists| layout.variables[exists.index()].column);
            laid_out.members = kind.members.clone();
        }
        layout.flags = (0..world.modifiers.count()).map(|index| Meaning::Modifier(ModifierId::new(index))).collect();
        layout
    }

    /// The column with this meaning, added if need be, and noted as written by `writer`.
    pub fn column(&mut self, kind: KindId, meaning: Meaning, writer: WrittenBy) -> Column {
        let columns = &mut self.kinds[kind.index()].columns;
        let column = *self.columns_by_meaning.entry((kind, meaning)).or_insert_with(|| {
            columns.push(ColumnInfo { meaning, writer });
            Column(columns.len() as u32 - 1)
        });
        columns[column.index()].writer = columns[column.index()].writer.max(writer);
        column
    }

    pub fn flag(&mut self, meaning: Meaning) -> Flag {
        *self.flags_by_meaning.entry(meaning).or_insert_with(|| {
            self.flags.push(meaning);
            Flag(self.flags.len() as u32 - 1)
        })
    }

    pub fn find_column(&self, kind: KindId, meaning: Meaning) -> Option<Column> {
        self.columns_by_meaning.get(&(kind, meaning)).copied()
    }

    pub fn find_flag(&self, meaning: Meaning) -> Option<Flag> {
        self.flags_by_meaning.get(&meaning).copied()
    }

    /// Gives every entity its address, once no more columns will be added.
    pub fn assign_addrs(&mut self) {
        self.addrs = vec![EntityAddr::WORLD];
        for kind in &mut self.kinds {
            let stride = kind.columns.len();
            kind.first_row = self.rows;
            self.addrs.extend(kind.members.clone().enumerate().map(|(index, entity)| {
                let row = kind.first_row + index / LANES * stride;
                EntityAddr { entity: Symbol(entity), cell: (row * LANES + index % LANES) as u32 }
            }));
            self.rows += kind.blocks() * stride;
            kind.nobody = EntityAddr { entity: Symbol::NOBODY, cell: (self.rows * LANES) as u32 };
            self.rows += stride;
            let written = kind.columns.iter().map(|info| info.writer != WrittenBy::Nothing);
            self.is_written.extend(written.cycle().take(self.rows - kind.first_row));
        }
    }

    /// How many values and flags there are.
    #[inline(always)]
    pub fn cells(&self) -> usize {
        self.rows * LANES + self.flags.len() * self.actors
    }

    pub fn kind(&self, kind: KindId) -> &KindLayout {
        &self.kinds[kind.index()]
    }

    pub fn info(&self, kind: KindId, column: Column) -> ColumnInfo {
        self.kind(kind).columns[column.index()]
    }

    /// The entity that a string names, if it is of this kind.
    #[inline]
    pub fn find(&self, kind: KindId, id: f64) -> Option<EntityAddr> {
        let entity = Symbol::from_value(id);
        self.kind(kind).members.contains(&entity.0).then(|| self.addrs[entity.index()])
    }

    /// The entity that a string names, whatever its kind.
    #[inline]
    pub fn find_any(&self, id: f64) -> Option<EntityAddr> {
        self.addrs.get(Symbol::from_value(id).index()).copied().filter(|addr| addr.entity != Symbol::NOBODY)
    }

    /// The number of the set that all empty sets share until they are written.
    #[inline(always)]
    pub fn empty_set(&self) -> f64 {
        self.local_sets.into()
    }

    pub fn elements(&self, variable: VariableId, keys: KindId) -> Elements {
        let VariableInfo { kind, column, .. } = self.variables[variable.index()];
        Elements { of_world: kind == KindId::WORLD, first: column, keys }
    }

    /// The column of the element for the entity that a string names.
    #[inline]
    pub fn element(&self, Elements { first, keys, .. }: Elements, id: f64) -> Column {
        let (key, members) = (Symbol::from_value(id).0, &self.kind(keys).members);
        if members.contains(&key) { Column(first.0 + 1 + key - members.start) } else { first }
    }

    #[inline]
    pub fn members(&self, kind: KindId) -> &[EntityAddr] {
        let members = &self.kind(kind).members;
        &self.addrs[members.start as usize..members.end as usize]
    }
}
