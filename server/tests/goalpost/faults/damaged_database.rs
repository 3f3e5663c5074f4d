//! One damaged row harms no other run.

use goalpost_model::run::Status;

use super::support::{EDITED_README, editing_agent, open_database, undo};
use crate::harness::{Folder, PlainAgent, TestApp, World, assert_ending, cli, goal_submission};

/// A world with two ended runs, of which the newer one was then damaged.
struct Damaged {
    world: World,
    agent: PlainAgent,
    shop: Folder,
    sound_id: String,
    id: String,
}

impl Damaged {
    /// The statement's one parameter is the run's id.
    fn by(statement: &str) -> Self {
        let world = World::new();
        let agent = editing_agent(&world);
        let shop = world.repository("shop");
        let sound_id = cli::goal(&world, &agent.name, &world.repository("till"), &[])
            .run
            .id;
        let id = cli::goal(&world, &agent.name, &shop, &[]).run.id;
        let rows = open_database(&world)
            .execute(statement, [id.as_str()])
            .unwrap();
        assert_ne!(rows, 0, "{statement}");
        Self {
            world,
            agent,
            shop,
            sound_id,
            id,
        }
    }

    fn listed_ids(&self) -> Vec<String> {
        cli::runs(&self.world)
            .into_iter()
            .map(|run| run.id)
            .collect()
    }

    fn assert_the_rest_works(&self) {
        let world = &self.world;
        assert_eq!(
            self.listed_ids(),
            [self.id.as_str(), self.sound_id.as_str()]
        );
        let by_command = cli::goal(world, &self.agent.name, &self.shop, &[]);
        assert_ending(&by_command, Status::Done, "goal-met");

        let app = TestApp::serve(world);
        assert_eq!(app.runs().len(), 3);
        app.get("/runs").assert_status(200);
        let by_server = app.start(&goal_submission(&self.agent.name, &self.shop));
        app.reaches(&by_server.id, Status::Done);

        cli::exec(world, &["runs", "delete", &self.id]).assert_code(0);
        assert!(!self.listed_ids().contains(&self.id));
        undo(world, &self.sound_id, &[]).assert_code(0);
    }
}

#[test]
fn a_run_with_a_damaged_record_shows_as_damaged_whatever_state_it_was_in() {
    for status in ["done", "queued", "running"] {
        let damaged = Damaged::by(&format!(
            "UPDATE runs SET record = substr(record, 1, 40), status = '{status}' WHERE id = ?"
        ));

        assert_ending(&cli::runs(&damaged.world)[0], Status::Failed, "damaged");
        let shown = cli::run(&damaged.world, &["runs", "show", &damaged.id]);
        assert_ending(&shown, Status::Failed, "damaged");
        damaged.assert_the_rest_works();
    }
}

#[test]
fn a_run_with_damaged_parts_cannot_be_undone_and_harms_no_other() {
    let damaged = Damaged::by("UPDATE run_parts SET content = '{' WHERE run = ?");

    assert_ne!(undo(&damaged.world, &damaged.id, &[]).code, Some(0));
    assert_eq!(damaged.shop.read("README.md"), EDITED_README);
    damaged.assert_the_rest_works();
}

#[test]
fn a_run_with_a_damaged_event_harms_no_other() {
    let damaged = Damaged::by("UPDATE events SET body = '{' WHERE run = ? AND seq = 2");

    damaged.assert_the_rest_works();
}
