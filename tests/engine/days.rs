//! Days, against the calendar and closed forms.

use portent::model::{Date, Month};
use portent::{Options, Scenario};

use crate::support::{Folder, scenario};

fn firings(script: &str, end: &str) -> Vec<String> {
    let scenario = scenario(script, &format!("start = 1900\nend = '{end}'\nvariables = {{ n = 0 }}\n[nations.A]"));
    scenario.run(0).unwrap().firings().map(|firing| format!("{} {}", firing.date, firing.event)).collect()
}

#[test]
fn delays_and_the_end_go_by_the_calendar() {
    let script = r#"
        { id = "letter"  eventRepetitionLimit = 1  mtth = { months = 0 }
          immediate = { fireEvent("a", days = 58)  fireEvent("b", days = 59)  fireEvent("c", days = 365)  fireEvent("d", days = 366) } }
        { id = "a" } { id = "b" } { id = "c" } { id = "d" }"#;
    assert_eq!(firings(script, "1901-01-02"), ["1900-01-01 letter", "1900-02-28 a", "1900-03-01 b", "1901-01-01 c"]);
}

#[test]
fn a_modifier_of_days_is_seen_by_that_many_daily_rolls() {
    let script = r#"
        { id = "wound"  eventRepetitionLimit = 1  eligibility = { day == 30 }  mtth = { days = 0 }
          immediate = { addModifier("lame", days = 3) } }
        { id = "limp"  eligibility = { hasModifier("lame") }  mtth = { days = 0 } }"#;
    assert_eq!(firings(script, "1901"), ["1900-01-30 wound", "1900-01-31 limp", "1900-02-01 limp", "1900-02-02 limp"]);
}

#[test]
fn rules_run_as_their_periods_open() {
    let script = r#"
        daily { n += 1 }
        on start { fireEvent("first") }
        on year { if n > 1 { fireEvent("anniversary") } }
        on day { if n == 100 { fireEvent("hundredth") } }
        { id = "first" } { id = "anniversary" } { id = "hundredth" }"#;
    assert_eq!(firings(script, "1901-06"), ["1900-01-01 first", "1900-04-10 hundredth", "1901-01-01 anniversary"]);
}

#[test]
fn a_daily_clock_comes_up_as_often_as_a_daily_roll_does() {
    let scenario = scenario(r#"{ id = "e"  mtth = { days = 8 } }"#, "start = 1900\nend = 1902\n[nations.A]");
    let (firings, chance) = (scenario.odds(2000).unwrap().events[0].firings.value, 1.0 - (-1.0 / 8.0f64).exp());
    assert!((firings - 730.0 * chance).abs() < 4.0 * (730.0 * chance * (1.0 - chance) / 2000.0).sqrt(), "{firings}");
}

#[test]
fn the_rest_of_a_saves_day_is_drawn_afresh() {
    let script =
        r#"{ id = "e"  globalRepetitionLimit = 1  eligibility = { month == 1 and day >= 9 }  mtth = { days = 4 } }"#;
    let folder = Folder::of(script, "start = 1900\nend = '1900-01-11'\n[nations.A]");
    let (scenario, ninth) = (folder.load(&[]).unwrap(), Date::on_day(Month::new(1900, 1), 9));
    for (date, days) in [(ninth, 2.0), (Date { tick: ninth.tick + ninth.whole_day().ticks() / 2, ..ninth }, 1.5f64)] {
        let mut sessions = (0..).map(|campaign| scenario.session(campaign));
        let save = sessions.find_map(|mut session| {
            session.advance_to(date).unwrap();
            (session.times_fired("A", "e").unwrap() == 0).then(|| session.save().unwrap())
        });
        let resumed = Scenario::load_with(folder.path(""), &Options { resume: save, ..Options::default() }).unwrap();
        let chance = resumed.odds(20_000).unwrap().events[0].chance.value;
        assert!((chance - (1.0 - (-days / 4.0).exp())).abs() < 0.014, "{chance} in {days} days");
    }
}
