//! A client of the HTTP API.

use std::collections::BTreeMap;

use goalpost_model::{
    event::Event,
    run::{Run, RunPage, Status},
};
use goalpost_testing::Folder;
use serde_json::{Value, json};
use ureq::{Agent, Body, http};

use super::{
    cli::DEFAULT_GOAL,
    event_stream::EventStream,
    response::Response,
    wait::{PATIENCE, wait_until},
};

/// The request body that runs the bundled `goal` preset. Add to it as in `body["limits"] = …`.
pub fn goal_submission(agent: &str, project: &Folder) -> Value {
    json!({
        "preset": "goal",
        "agent": agent,
        "project": project.path_text(),
        "commands": ["goal"],
        "values": { "goalDescription": DEFAULT_GOAL },
    })
}

/// It follows no redirect and keeps no cookie.
#[derive(Clone)]
pub struct Client {
    url: String,
    headers: BTreeMap<String, String>,
}

impl Client {
    pub(super) fn new(url: &str) -> Self {
        Self {
            url: url.to_owned(),
            headers: BTreeMap::new(),
        }
    }

    /// The same client, with one more header or another value for it.
    pub fn with_header(&self, name: &str, value: &str) -> Self {
        let mut client = self.clone();
        client.headers.insert(name.to_lowercase(), value.to_owned());
        client
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Response {
        Response::read(self.request("GET", path, None))
    }

    #[track_caller]
    pub fn post(&self, path: &str, body: &Value) -> Response {
        self.send("POST", path, body.to_string().as_bytes())
    }

    #[track_caller]
    pub fn delete(&self, path: &str) -> Response {
        Response::read(self.request("DELETE", path, None))
    }

    /// Sends any bytes. They are called JSON unless the client has a `content-type`.
    #[track_caller]
    pub fn send(&self, method: &str, path: &str, body: &[u8]) -> Response {
        Response::read(self.request(method, path, Some(body)))
    }

    /// Returns once the server has accepted the reader, so nothing after that is missed.
    #[track_caller]
    pub fn stream(&self, path: &str) -> EventStream {
        let response = self.request("GET", path, None);
        assert_eq!(response.status().as_u16(), 200, "GET {path}");
        EventStream::new(response.into_body())
    }

    #[track_caller]
    pub fn start(&self, submission: &Value) -> Run {
        self.post("/api/runs", submission).assert_status(201).json()
    }

    /// Posts an action such as `cancel`, `continue` or `undo`, with no options.
    #[track_caller]
    pub fn act_on(&self, id: &str, action: &str) -> Response {
        self.post(&format!("/api/runs/{id}/{action}"), &json!({}))
    }

    #[track_caller]
    pub fn run(&self, id: &str) -> Run {
        let response = self.get(&format!("/api/runs/{id}"));
        response.assert_status(200).json()
    }

    /// Newest first.
    #[track_caller]
    pub fn runs(&self) -> Vec<Run> {
        let page: RunPage = self.get("/api/runs").assert_status(200).json();
        page.runs
    }

    /// Waits for a status, and fails if the run ends in another.
    #[track_caller]
    pub fn reaches(&self, id: &str, status: Status) -> Run {
        let mut latest = None;
        wait_until(&format!("the run is {}", status.name()), || {
            let run = latest.insert(self.run(id));
            run.status == status || run.status.is_final()
        });
        let run = latest.unwrap();
        assert_eq!(run.status, status, "{run:#?}");
        run
    }

    /// All of a run's events. The stream ends with the run, so this waits for that.
    #[track_caller]
    pub fn events(&self, id: &str) -> Vec<Event> {
        self.stream(&format!("/api/runs/{id}/events"))
            .map(|message| serde_json::from_str(&message.data).unwrap())
            .collect()
    }

    #[track_caller]
    fn request(&self, method: &str, path: &str, body: Option<&[u8]>) -> http::Response<Body> {
        let agent = Agent::config_builder()
            .proxy(None)
            .max_redirects(0)
            .http_status_as_error(false)
            .timeout_global(Some(PATIENCE))
            .build()
            .new_agent();
        let address = format!("{}{path}", self.url);
        let mut request = http::Request::builder().method(method).uri(address);
        for (name, value) in &self.headers {
            request = request.header(name.as_str(), value.as_str());
        }
        if body.is_some() && !self.headers.contains_key("content-type") {
            request = request.header("content-type", "application/json");
        }
        let sent = match body {
            Some(bytes) => agent.run(request.body(bytes).unwrap()),
            None => agent.run(request.body(()).unwrap()),
        };
        match sent {
            Ok(response) => response,
            Err(error) => panic!("{method} {path}: {error}"),
        }
    }
}
