//! Several sessions in one workspace, and the user beside them.

use warrant_snapshots::{Act, Hindrance, Limits, Selection};

use crate::project::{ALL, Project, act, destroying, left};

#[test]
fn each_call_gets_what_it_names_and_the_rest_is_shared() {
    let one = Project::new();
    let other = Project::at(&one.home, Limits::default());
    let names = ["one", "other", "unnamed"];
    names.iter().for_each(|path| one.write(path, "first"));
    let begin = |project: &Project, name| {
        let act = Act { places: vec![destroying(&project.path(name))], ..act(name) };
        project.snapshots.begin(&project.root, &act).unwrap().running
    };
    let running = [begin(&one, "one"), begin(&other, "other")];
    let number = running[0].number;
    names.iter().for_each(|path| one.remove(path));
    [&one, &other].into_iter().zip(running).for_each(|(it, running)| drop(it.snapshots.end(running).unwrap()));

    assert_eq!(left(&one.undo(Selection::Change(number))), [("unnamed", Hindrance::Shared)]);
    assert_eq!(names.map(|path| one.read(path)), ["first", "(missing)", "(missing)"]);
    other.undo(ALL);
    assert_eq!(names.map(|path| one.read(path)), ["first"; 3]);
}

#[test]
fn what_the_user_does_during_an_edit_or_a_wait_is_not_the_calls() {
    let project = Project::new();
    let edit = Act { is_edit: true, places: vec![destroying(&project.path("new/edited"))], ..act("session") };
    project.call_as(&edit, || ["new/edited", "during-edit"].map(|path| project.write(path, "text")));

    let running = project.snapshots.begin(&project.root, &act("session")).unwrap().running;
    ["during-wait", "then-deleted"].iter().for_each(|path| project.write(path, "text"));
    project.snapshots.resume(&running).unwrap();
    project.remove("then-deleted");
    project.snapshots.end(running).unwrap();

    project.undo(ALL);
    let present = ["new", "during-edit", "during-wait", "then-deleted"].map(|path| project.path(path).exists());
    assert_eq!(present, [false, true, true, true]);
}

#[test]
fn sessions_that_work_at_once_lose_nothing() {
    let project = Project::new();
    (0..40).for_each(|index| project.write(&format!("{}/{index}", index % 2), index.to_string()));
    let before = project.picture();

    std::thread::scope(|threads| {
        for side in 0..2 {
            let own = Project::at(&project.home, Limits::default());
            threads.spawn(move || {
                for index in (side..40).step_by(2) {
                    own.call_as(&act(&side.to_string()), || own.write(&format!("{side}/{index}"), "overwritten"));
                }
            });
        }
    });
    assert_eq!(left(&project.undo(ALL)), []);
    assert_eq!(project.picture(), before);
}
