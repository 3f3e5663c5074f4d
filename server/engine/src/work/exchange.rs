//! A run's dealings with its agent: starts sessions, sends turns, and writes down what comes back.

use std::{
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use goalpost_agents::{
    Agent, Roster,
    delivery::{Turn, with_attachments},
    protocol::{ConversationId, Failure, OtherFolder, Protocol, Setup, Signal},
};
use goalpost_library::skills;
use goalpost_model::{event::EventBody, scope::Access};
use goalpost_workspace::PrivateCopy;

use super::{
    assignment::Assignment,
    goal_loop::{Event, spent_limit},
    halt::Halt,
    live_diff::LiveDiff,
    mailbox::Mailbox,
    pauses::Pauses,
    session::Session,
};
use crate::{
    boundary::{Sandbox, ensure_enforceable},
    run::{Ending, KnownConversation, Progress, Reason, Remark, Request},
    store::{Store, attachments::pictures_among},
    work::{journal::Journal, turns},
};

/// A turn's cost may come just before its end, and the turn is then not to be done again.
const BUDGET_GRACE: Duration = Duration::from_secs(1);
const STEADY_TIME: Duration = Duration::from_mins(5);

pub struct Exchange<'a> {
    agent: &'a Agent,
    program: PathBuf,
    sandbox: &'a Sandbox,
    copy: &'a PrivateCopy,
    halt: &'a Halt,
    live_diff: LiveDiff<'a>,
    /// What is the same for every session.
    setup: Setup,
    /// The turn that begins each step.
    beginnings: Vec<Turn>,
    session: Option<Session>,
    session_resumes: bool,
    /// Whether the session may spend less than the run may, because of the day's budget or its plan's.
    session_has_share: bool,
    pauses: Pauses<'a>,
    store: &'a Store,
    /// When the model first answered in this stretch.
    first_answer: Option<Instant>,
    has_recovered: bool,
    /// The text of the latest tool call, until its result.
    latest_call: String,
}

pub fn program_of(agent: &Agent, roster: &Roster) -> Result<PathBuf, Reason> {
    roster
        .program_of(agent)
        .ok_or_else(|| Reason::AgentMissing {
            name: agent.name.clone(),
            program: agent.program().into_iter().next().unwrap_or_default(),
        })
}

impl<'a> Exchange<'a> {
    pub fn new(
        agent: &'a Agent,
        program: PathBuf,
        request: &Request,
        sandbox: &'a Sandbox,
        copy: &'a PrivateCopy,
        assignment: &'a Assignment,
        live_diff: LiveDiff<'a>,
    ) -> Self {
        let environment = &assignment.environment;
        let inside = |path: &Path| copy.path_inside(path);
        let project = &inside(&request.scope.project);
        let wording = request.wording_for(agent.family.name);

        let mut other_folders = Vec::new();
        for (path, access) in request.scope.beyond_project() {
            let is_writable = access == Access::Write;
            other_folders.push(OtherFolder {
                path: inside(&path),
                is_writable,
            });
        }
        let mut beginnings = Vec::new();
        for mut step in request.steps.iter().cloned() {
            let mut agent_has_skill = false;
            if let Some(skill) = &mut step.skill {
                if let Some(own) = skills::find(agent, environment, Some(project), &skill.name) {
                    *skill = own;
                    agent_has_skill = true;
                }
                let path = PathBuf::from(&skill.folder);
                if path.is_dir() {
                    other_folders.push(OtherFolder {
                        path,
                        is_writable: false,
                    });
                }
            }
            let wording = beginnings.is_empty().then_some(wording);
            beginnings.push(turns::beginning(
                &step,
                wording,
                agent.protocol,
                agent_has_skill,
            ));
        }
        if let Some(first) = beginnings.first_mut() {
            *first = first
                .clone()
                .with_message(&request.briefing)
                .with_message(&with_attachments("", &request.attachments));
            first.pictures = pictures_among(&request.attachments);
        }
        let setup = Setup {
            project: project.clone(),
            other_folders,
            state_folders: agent.state_folders(environment),
            system: copy.text_inside(&wording.system),
            ..Setup::default()
        };
        Self {
            agent,
            program,
            sandbox,
            latest_call: String::new(),
            copy,
            halt: &assignment.halt,
            pauses: Pauses(&assignment.storage),
            store: &assignment.storage.store,
            first_answer: None,
            has_recovered: false,
            session_has_share: false,
            live_diff,
            setup,
            beginnings,
            session: None,
            session_resumes: false,
        }
    }

    pub fn agent_is_at_work(&self) -> bool {
        self.session.as_ref().is_some_and(Session::is_in_turn)
    }

    /// Sends the next turn, and listens until something happens that the loop must decide on.
    pub fn take_turn(&mut self, journal: &mut Journal) -> Result<Event, Ending> {
        journal.clock.note_activity();
        if self
            .session
            .as_ref()
            .is_some_and(|session| session.unconfirmed() > 0)
        {
            // Nobody can tell what it will do with that message, so a new session is sent it.
            self.end_session(journal);
        }
        let session = match self.session.take() {
            Some(mut session) if session.exit().is_none() => {
                self.send(&mut session, journal, true);
                session
            }
            // The turn is sent once the new session is ready.
            _ => self.start_session(journal)?,
        };
        self.session = Some(session);
        self.listen(journal)
    }

    pub fn listen(&mut self, journal: &mut Journal) -> Result<Event, Ending> {
        let mut session = self.session.take().ok_or(Reason::OwnFault)?;
        let mut heard = self.listen_to(&mut session, journal);
        // A plain agent has no tool results, and its commands complain here.
        let complaints = (self.agent.protocol == Protocol::Plain).then(|| session.stderr());
        let news = self.sandbox.news(&complaints.unwrap_or_default());
        if let (Some(excess), Ok(Event::AgentExited { .. } | Event::ConversationLost)) =
            (news.excesses.last(), &heard)
        {
            heard = Err(Reason::Exceeded(*excess).into());
        }
        let heard = journal.take_in(news).and(heard);
        if !matches!(heard, Ok(Event::ConversationLost)) {
            self.session = Some(session);
        }
        if matches!(heard, Ok(Event::ShareSpent)) {
            self.end_session(journal);
        }
        heard
    }

    /// Keeps the agent's last words and cost, then ends its process.
    pub fn end_session(&mut self, journal: &mut Journal) {
        if let Some(session) = self.session.take() {
            for signal in session.end() {
                write_down(signal, journal);
            }
            // It has started, so nothing can have hindered it.
            let _ = journal.take_in(self.sandbox.news(""));
        }
    }

    fn start_session(&mut self, journal: &mut Journal) -> Result<Session, Ending> {
        let family = self.agent.family.name;
        let known = &mut journal.progress.conversation;
        // Another family cannot resume it.
        known.take_if(|known| known.family.as_ref().is_some_and(|holder| holder != family));
        self.session_resumes = known.is_some();

        let known = known.clone();
        let own_budget = journal.record.budget_left_usd();
        let share = journal.share_of_budget()?;
        let share = share.filter(|share| own_budget.is_none_or(|own| *share < own));
        self.session_has_share = share.is_some();

        let record = &journal.record;
        let setup = Setup {
            conversation: known.as_ref().map(|known| known.id.clone()),
            conversation_cost: known.as_ref().map_or(0.0, |known| known.cost_usd),
            budget_usd: share.or(own_budget),
            confined: self.sandbox.is_enforced(),
            model: record.agents.model.clone(),
            effort: record.agents.effort.clone(),
            ..self.setup.clone()
        };
        Session::start(self.agent, &self.program, setup, &self.sandbox.launcher)
            .map_err(|error| self.sandbox.cannot_start(&error))
    }

    fn send(&self, session: &mut Session, journal: &mut Journal, agent_remembers: bool) {
        journal.progress.open_unheard();
        let progress = &journal.progress;
        let mut turn = turns::next(&self.beginnings, progress, &journal.record);
        if !agent_remembers {
            turn = turns::with_recap(&turn, &self.beginnings, progress);
        }
        turn.pictures
            .extend(pictures_among(&progress.open_attachments));
        turn.text = self.copy.text_inside(&turn.text);
        turn.goal = turn.goal.map(|goal| self.copy.text_inside(&goal));
        let text = self.agent.protocol.messages(&turn).join("\n\n");
        journal.write_down_turn(&self.agent.name, text);
        journal.progress.untold_refusals.clear();
        if !journal.record.agents.all.contains(&self.agent.name) {
            journal.record.agents.all.push(self.agent.name.clone());
        }
        session.send(&turn);
    }

    fn listen_to(&mut self, session: &mut Session, journal: &mut Journal) -> Result<Event, Ending> {
        let silence_limit = Duration::from_secs(journal.record.terms.limits.silence_seconds);
        let mut silence = Duration::ZERO;
        let mut over_budget_since = None;
        loop {
            while let Some(signal) = session.next_signal() {
                if let Some(event) = self.act_on(signal, session, journal)? {
                    return Ok(event);
                }
            }
            journal.save_events()?;
            if self.halt.has_new_mail() {
                let mailbox = Mailbox {
                    store: self.store,
                    run: &journal.record.id,
                };
                mailbox.collect(&mut journal.progress)?;
            }
            if let Some(said) = journal.progress.unheard.get(session.unconfirmed())
                && session.can_be_steered()
            {
                session.steer(&Turn {
                    text: self.copy.text_inside(&said.for_agent()),
                    pictures: pictures_among(&said.attachments),
                    ..Turn::default()
                });
                continue;
            }
            self.live_diff.glance_if_due(journal);
            journal.count_time();
            if let Some(reason) = self.halt.reason().or_else(|| spent_limit(&journal.record)) {
                return Err(reason.into());
            }
            if let Err(wait) = journal.share_of_budget()
                && over_budget_since.get_or_insert_with(Instant::now).elapsed() >= BUDGET_GRACE
            {
                return Err(wait);
            }
            if let Some(exit) = session.exit() {
                // What exited may be the boundary's own program.
                ensure_enforceable(journal.record.terms.backend())?;
                if self.session_resumes && !session.is_ready() {
                    return Ok(Event::ConversationLost);
                }
                let stderr = session.stderr();
                return Ok(Event::AgentExited { exit, stderr });
            }
            if silence >= silence_limit {
                return Ok(Event::FellSilent {
                    stderr: session.stderr(),
                });
            }
            silence = session.wait();
        }
    }

    /// Returns an event for a signal that changes the run's course.
    fn act_on(
        &mut self,
        signal: Signal,
        session: &mut Session,
        journal: &mut Journal,
    ) -> Result<Option<Event>, Ending> {
        if is_from_model(&signal) {
            self.note_answer(&signal, journal)?;
        }
        match signal {
            Signal::Ready { remembers } => self.send(session, journal, remembers),
            Signal::Identified(id) => {
                if self.remember_conversation(id, &mut journal.progress) {
                    journal.save_progress()?;
                }
            }
            Signal::Heard => {
                journal.progress.note_heard();
                journal.notice(Remark::Heard);
                journal.save_progress()?;
            }
            Signal::Event(event) => {
                write_down(Signal::Event(event.clone()), journal);
                self.look_for_refusals(event, journal)?;
            }
            Signal::NextRound => return Ok(Some(Event::AgentWentOn)),
            Signal::Ended(Ok(reply)) => return Ok(Some(Event::TurnEnded(reply))),
            Signal::Ended(Err(Failure::ConversationLost)) if self.session_resumes => {
                return Ok(Some(Event::ConversationLost));
            }
            Signal::Ended(Err(Failure::BudgetSpent)) if self.session_has_share => {
                return Ok(Some(Event::ShareSpent));
            }
            Signal::Ended(Err(failure)) => {
                let stderr = session.stderr();
                return Ok(Some(Event::TurnFailed { failure, stderr }));
            }
            other => write_down(other, journal),
        }
        Ok(None)
    }

    fn look_for_refusals(&mut self, event: EventBody, journal: &mut Journal) -> Result<(), Ending> {
        match event {
            EventBody::ToolCall { text, .. } => self.latest_call = text,
            EventBody::ToolResult { output, failed, .. } => {
                self.live_diff.expect_change();
                let mut news = self.sandbox.news(&output);
                let call = std::mem::take(&mut self.latest_call);
                let mut of_call = self
                    .sandbox
                    .refusals_of_call(&call, failed && news.denied.is_empty());
                of_call.retain(|one| news.denied.iter().all(|other| other.subject != one.subject));
                news.denied.extend(of_call);
                journal.take_in(news)?;
            }
            EventBody::Output { text } | EventBody::Message { text, .. }
                if self.agent.protocol == Protocol::Plain =>
            {
                journal.note_denied(self.sandbox.refusals_in(&text));
            }
            _ => {}
        }
        Ok(())
    }

    fn note_answer(&mut self, signal: &Signal, journal: &mut Journal) -> Result<(), Ending> {
        if self.first_answer.is_none() {
            journal.progress.note_answer_of(&self.agent.name);
            self.pauses.note_answer(&self.agent.name)?;
        }
        let since_first = self.first_answer.get_or_insert_with(Instant::now).elapsed();
        // A provider that fails again after each call is still backed off from.
        let is_steady = since_first >= STEADY_TIME || !matches!(signal, Signal::Event(_));
        if is_steady && !self.has_recovered {
            self.has_recovered = true;
            journal.progress.waits_in_a_row = 0;
            self.pauses.note_recovery(&journal.record.id)?;
        }
        Ok(())
    }

    /// False if it was known already.
    fn remember_conversation(&self, id: ConversationId, progress: &mut Progress) -> bool {
        let earlier = progress.conversation.as_ref();
        if earlier.is_some_and(|earlier| earlier.id == id) {
            return false;
        }
        progress.conversation = Some(KnownConversation {
            id,
            family: Some(self.agent.family.name.to_owned()),
            cost_usd: earlier.map_or(0.0, |earlier| earlier.cost_usd),
        });
        true
    }
}

/// A message could be the CLI's own.
fn is_from_model(signal: &Signal) -> bool {
    matches!(
        signal,
        Signal::Event(EventBody::ToolCall { .. }) | Signal::NextRound | Signal::Ended(Ok(_))
    )
}

/// For a signal of the agent that does the work.
fn write_down(signal: Signal, journal: &mut Journal) {
    let progress = &mut journal.progress;
    match (&signal, &mut progress.conversation) {
        (Signal::Used(usage), Some(conversation)) => {
            conversation.cost_usd += usage.cost_usd.unwrap_or(0.0);
        }
        (Signal::Event(EventBody::ToolCall { name, text, .. }), _) => {
            progress.note_tool_call(name, text);
        }
        _ => {}
    }
    journal.write_down(&journal.record.agents.current.clone(), signal);
}
