//! What comes from elsewhere: picked files, scripts that are opened, and names that go back into a script.

use super::*;

const EXPORT: &str = "COPY demo.users TO 'rows.csv';";

#[test]
fn only_a_copy_that_the_visitor_ran_is_a_download() {
    let mut screen = Screen::new(&format!("{}\n{EXPORT}", commands::scene("cluster nodes=3")));
    screen.player.apply(Intent::Reset(None));
    assert!(screen.player.work(&mut || true).unwrap().last().unwrap().ok && screen.player.take_downloads().is_empty());
    screen.exec(EXPORT);
    assert!(screen.player.take_downloads()[0].1.contains("alice,London"));
}

#[test]
fn a_picked_file_that_is_not_utf8_is_refused_by_name() {
    for (bytes, reason) in [
        (Some(b"zoe,Z\xfcrich".to_vec()), "in.csv is not UTF-8"),
        (Some(b"z\0,\0Z\0".to_vec()), "in.csv is not UTF-8"),
        (None, "in.csv could not be read"),
    ] {
        for intent in [Intent::File, Intent::OpenRun] {
            let mut screen = Screen::new("cluster nodes=2");
            screen.player.apply(intent(Picked { name: "in.csv".into(), bytes: bytes.clone() }));
            assert!(screen.page().alert.unwrap().text.starts_with(reason) && screen.world().nodes().count() == 2);
            assert!(!screen.player.session().clone().exec("SOURCE 'in.csv'")[0].ok);
        }
    }
}

#[test]
fn a_recording_is_no_lesson_and_has_no_steps_whatever_was_typed_in_it() {
    let mut screen = Screen::new("");
    screen.exec("SELECT city /*\n```setup\n```\n*/ FROM users\n-- @step Go.\nWHERE login = 'alice';");
    let recording = screen.player.recording().to_string();
    let options = Options::read(&|name| (name == "script").then(|| recording.clone())).unwrap();
    let mut opened = Player::open(&options);
    opened.work(&mut || true);
    assert!(recording.contains("\n```setup\n") && opened.run.walkthrough.card().is_none());
    assert_eq!(opened.world().digest(), screen.world().digest());
}

#[test]
fn a_menu_gives_an_awkward_name_back_as_it_was() {
    for name in ["'a b'", "\"it's\""] {
        let mut screen = Screen::new("");
        screen.exec(&format!("client {name}\nnodetool -h n1 snapshot -t {name}"));
        let clients = screen.world().clients().len();
        for (menu, label) in [(intent::MenuId::Consistency, "Retry"), (intent::MenuId::Node, "Restore")] {
            screen.player.open_menu = Some(menu);
            let script = screen.player.menu(menu, "").items.unwrap().into_iter().find_map(|item| match item {
                Item::Action(Control { label: own, intent: Intent::Run(script) })
                | Item::Choice(Control { label: own, intent: Intent::Run(script) }, _) => {
                    own.starts_with(label).then_some(script)
                }
                _ => None,
            });
            screen.exec(&script.unwrap());
        }
        assert_eq!(screen.world().clients().len(), clients);
    }
}
