//! The parts of the Agent Client Protocol that depend on what an agent says it can do.

use goalpost_agents::{
    Agent,
    delivery::Turn,
    family,
    protocol::{Conversation, ConversationId, Failure, OtherFolder, Outbox, Setup, Signal},
};
use serde_json::{Value, json};

struct Peer {
    conversation: Box<dyn Conversation>,
    out: Outbox,
    last_sent: Value,
    failure: Option<Failure>,
}

impl Peer {
    fn greeting(family: &str, setup: Setup, greeting: &Value) -> Self {
        let agent = Agent::of_family(family::find(family).unwrap());
        let mut peer = Self {
            conversation: agent.launch(setup).conversation,
            out: Outbox::default(),
            last_sent: Value::Null,
            failure: None,
        };
        peer.conversation.open(&mut peer.out);
        peer.listen();
        peer.answer("result", greeting);
        peer
    }

    fn listen(&mut self) {
        for signal in self.out.take() {
            match signal {
                Signal::Write(line) => self.last_sent = serde_json::from_str(&line).unwrap(),
                Signal::Ended(Err(failure)) => self.failure = Some(failure),
                _ => {}
            }
        }
    }

    fn say(&mut self, message: &Value) {
        self.conversation.read(&message.to_string(), &mut self.out);
        self.listen();
    }

    fn answer(&mut self, key: &str, value: &Value) {
        self.say(&json!({ "id": self.last_sent["id"], key: value }));
    }

    fn ask_for_sign_in(&mut self, message: &str) {
        self.answer("error", &json!({ "code": -32000, "message": message }));
    }
}

#[test]
fn further_folders_and_resuming_are_used_only_where_they_are_offered() {
    let setup = Setup {
        conversation: Some(ConversationId("earlier".into())),
        other_folders: vec![OtherFolder {
            path: "/notes".into(),
            is_writable: false,
        }],
        ..Setup::default()
    };
    let offer = json!({ "agentCapabilities": { "sessionCapabilities": { "resume": {}, "additionalDirectories": {} } } });

    let able = Peer::greeting("kiro", setup.clone(), &offer).last_sent;
    let plain = Peer::greeting("kiro", setup, &json!({})).last_sent;

    assert_eq!(able["method"], "session/resume");
    assert_eq!(able["params"]["additionalDirectories"], json!(["/notes"]));
    assert_eq!(plain["method"], "session/new");
    assert_eq!(plain["params"], json!({ "cwd": "", "mcpServers": [] }));
}

#[test]
fn signing_in_is_tried_once_and_only_in_a_way_that_needs_nobody() {
    let browser = json!({ "id": "oauth", "name": "Log in" });
    let key = json!({ "id": "key", "type": "env_var" });
    let both = json!({ "authMethods": [browser, key] });
    let mut peer = Peer::greeting("kiro", Setup::default(), &both);

    peer.ask_for_sign_in("Authentication required");
    assert_eq!(peer.last_sent["params"], json!({ "methodId": "key" }));
    peer.answer("result", &json!({}));
    assert_eq!(peer.last_sent["method"], "session/new");
    peer.ask_for_sign_in("Authentication required");
    assert!(matches!(peer.failure, Some(Failure::NotSignedIn(_))));

    for (family, greeting) in [
        ("kiro", &json!({ "authMethods": [browser] })),
        ("gemini", &both),
    ] {
        let mut peer = Peer::greeting(family, Setup::default(), greeting);
        peer.ask_for_sign_in("Authentication required");
        assert!(
            matches!(peer.failure, Some(Failure::NotSignedIn(_))),
            "{family}"
        );
    }
}

#[test]
fn a_network_error_while_signing_in_is_no_sign_out() {
    for message in [
        "request to https://oauth2.googleapis.com/token failed, reason: getaddrinfo ENOTFOUND oauth2.googleapis.com",
        "request to https://oauth2.googleapis.com/token failed, reason: getaddrinfo EAI_AGAIN oauth2.googleapis.com",
        "fetch failed",
    ] {
        let mut peer = Peer::greeting("gemini", Setup::default(), &json!({}));
        peer.ask_for_sign_in(message);
        assert!(
            matches!(peer.failure, Some(Failure::Unavailable(_))),
            "{message}"
        );
    }
}

#[test]
fn after_a_cancel_nothing_more_is_permitted() {
    let mut peer = Peer::greeting("kiro", Setup::default(), &json!({}));
    peer.answer("result", &json!({ "sessionId": "one" }));
    peer.conversation.send(&Turn::default(), &mut peer.out);

    assert!(peer.conversation.interrupt(&mut peer.out));
    peer.listen();
    assert_eq!(peer.last_sent["method"], "session/cancel");
    assert_eq!(peer.last_sent["params"]["sessionId"], "one");

    let options = json!([{ "optionId": "yes", "kind": "allow_once" }]);
    peer.say(&json!({ "id": 1, "method": "session/request_permission", "params": { "options": options } }));
    assert_eq!(peer.last_sent["result"]["outcome"]["outcome"], "cancelled");
}
