//! Land, ties and wars, as effects move them too; and the land that nobody owns.

use super::{COUNTRY, Supplier};
use crate::victoria2::fields::Field::*;
use crate::victoria2::fields::{AREA, CULTURE, GOAL, NATION, NUMBER, PROVINCE, WAR, WORLD, many, one};
use crate::victoria2::routines::{Declaration, close_war, set_core, set_free};
use crate::victoria2::shorthand::*;

impl Supplier<'_, '_> {
    pub(super) fn land(&mut self) {
        let routines = &self.lowerer.env.routines;
        for (name, kind, routine) in [
            ("cede", PROVINCE, &routines.cede),
            ("occupy", PROVINCE, &routines.occupy),
            ("release", NATION, &routines.release),
            ("submitTo", NATION, &routines.subjugate),
            ("fight", NATION, &routines.fight),
            ("stopFighting", NATION, &routines.end_war),
        ] {
            self.offer(name, kind, [("country", COUNTRY)], |_, [country]| routine.call(country));
        }
        self.offer("setFree", NATION, [], |_, []| set_free());
        self.offer("removeCore", PROVINCE, [("country", COUNTRY)], |_, [country]| set_core(country, false));
        self.offer("sway", NATION, [("country", COUNTRY), ("by", NUMBER)], |_, [country, by]| {
            routines.sway.call(country, by)
        });
        self.offer("findHomeland", PROVINCE, [("people", one(CULTURE))], |_, [people]| {
            let is_theirs = PrimaryCulture.equals(people).and(not(IsUnion));
            let note = visit(NATION, Some(CoreOf.expr()), is_theirs, Some(site("homeland")), set(Homeland, ID));
            steps([set(Homeland, NOBODY), note])
        });
        self.offer("surveyEmptyLand", WORLD, [], |supplier, []| supplier.survey());
        self.offer("settle", AREA, [("country", COUNTRY)], |_, [country]| {
            each(PROVINCE, AreaProvinces, not(Owned), [routines.cede.call(country)])
        });
    }

    pub(super) fn wars(&mut self) {
        let wars = &self.lowerer.env.routines.declare_war;
        self.offer("declareWar", NATION, [("foe", COUNTRY), ("terms", one(GOAL))], |_, [foe, terms]| {
            wars.call(foe, Declaration::of(terms))
        });
        self.offer("closeWar", WAR, [], |_, []| close_war());
    }

    /// Lists the areas that have empty land, and notes what that land is like and who is near it.
    fn survey(&mut self) -> Statements {
        let (area, land) = (self.local("area", one(AREA)), self.local("land", one(PROVINCE)));
        let [near, claiming] = ["near", "claiming"].map(|name| self.local(name, many(NATION)));
        let of_a_province = [
            set(land, ID),
            each(PROVINCE, Borders, Owned, [include(near, Owner)]),
            each(NATION, CoreOf, Exists, [include(claiming, ID)]),
            within(
                AREA,
                area,
                [
                    set(AreaLifeRating, AreaLifeRating.raised_to(LifeRating.in_province(land))),
                    when(Coastal.in_province(land), [set(AreaCoastal, true)]),
                ],
            ),
        ];
        let of_an_area = [
            set(area, ID),
            steps([clear(near), clear(claiming), set(AreaLifeRating, 0.0), set(AreaCoastal, false)]),
            each(PROVINCE, AreaProvinces, true, [when_else(Owned, [include(near, Owner)], of_a_province)]),
            set(AreaNeighbours, near),
            set(AreaClaimants, claiming),
        ];
        steps([
            clear(EmptyAreas),
            each(PROVINCE, EmptyProvinces, true, [include(EmptyAreas, Area)]),
            each(AREA, EmptyAreas, true, of_an_area),
        ])
    }
}
