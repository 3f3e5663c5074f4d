//! JSON-RPC over lines, as Codex and the Agent Client Protocol speak it.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::Outbox;

pub enum Incoming {
    Request {
        id: Value,
        method: String,
        params: Value,
    },
    Notification {
        method: String,
        params: Value,
    },
    /// The answer to our request of that method.
    Response {
        method: &'static str,
        result: Result<Value, Value>,
    },
}

#[derive(Default)]
pub struct Rpc {
    last_id: u64,
    pending: HashMap<u64, &'static str>,
}

impl Rpc {
    pub fn call(&mut self, method: &'static str, params: &Value, out: &mut Outbox) {
        self.last_id += 1;
        self.pending.insert(self.last_id, method);
        out.write(
            &json!({ "jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params }),
        );
    }

    pub fn awaits(&self, method: &str) -> bool {
        self.pending.values().any(|pending| *pending == method)
    }

    pub fn read(&mut self, line: &str, out: &mut Outbox) -> Option<Incoming> {
        let mut message = out.parse(line)?;
        let (id, params) = (message["id"].take(), message["params"].take());
        // Both sides count their ids from 1, so the method tells whose message this is.
        if let Some(method) = message["method"].as_str().map(str::to_owned) {
            return Some(if id.is_null() {
                Incoming::Notification { method, params }
            } else {
                Incoming::Request { id, method, params }
            });
        }
        let Some(method) = id.as_u64().and_then(|id| self.pending.remove(&id)) else {
            out.unknown(line);
            return None;
        };
        let result = if message["error"].is_null() {
            Ok(message["result"].take())
        } else {
            Err(message["error"].take())
        };
        Some(Incoming::Response { method, result })
    }
}

pub fn answer(id: &Value, result: &Value, out: &mut Outbox) {
    out.write(&json!({ "jsonrpc": "2.0", "id": id, "result": result }));
}

pub fn answer_unknown(id: &Value, out: &mut Outbox) {
    out.write(&json!({ "jsonrpc": "2.0", "id": id, "error": { "code": -32601, "message": "Method not found" } }));
}
