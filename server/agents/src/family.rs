//! The agent families. Each is a row of data, and nothing else branches on a family's name.

use goalpost_model::agent::CostReport;

use crate::protocol::{Protocol, Quirks};

/// A folder under the home folder, unless an environment variable moves its first part.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub variable: Option<&'static str>,
    pub default: &'static str,
    pub below: &'static str,
}

const fn home(default: &'static str) -> Place {
    Place {
        variable: None,
        default,
        below: "",
    }
}

const fn movable(variable: &'static str, default: &'static str, below: &'static str) -> Place {
    Place {
        variable: Some(variable),
        default,
        below,
    }
}

#[derive(Debug)]
pub struct Family {
    pub name: &'static str,
    pub label: &'static str,
    pub protocol: Protocol,
    /// The program, then the arguments that make it speak the protocol.
    pub command: &'static [&'static str],
    /// The folders that hold a `skills` folder. The family's own comes first.
    pub user_skills: &'static [Place],
    pub project_skills: &'static [&'static str],
    /// Whether it finds a skill more than one folder down.
    pub nested_skills: bool,
    /// Whether it ignores a `SKILL.md` that is a symlink or does not start with its front matter.
    pub strict_skill_file: bool,
    /// Where it writes its own state.
    pub state: &'static [Place],
    pub reports_cost: CostReport,
    /// Whether the tests run its real CLI.
    pub tested: bool,
    pub install: Option<&'static str>,
    pub sign_in: Option<&'static str>,
    /// Arguments that exit 0 when it is signed in.
    pub sign_in_probe: &'static [&'static str],
    /// The levels of effort that it takes. Empty if they depend on the model, and none if it has no such choice.
    pub efforts: Option<&'static [&'static str]>,
    pub quirks: Quirks,
}

const SHARED: Place = home(".agents");
const CLAUDE: Place = movable("CLAUDE_CONFIG_DIR", ".claude", "");
const CODEX: Place = movable("CODEX_HOME", ".codex", "");
const GEMINI: Place = movable("GEMINI_CLI_HOME", "", ".gemini");
const OPENCODE: Place = movable("XDG_CONFIG_HOME", ".config", "opencode");
const COPILOT: Place = movable("COPILOT_HOME", ".copilot", "");
const PI: Place = movable("PI_CODING_AGENT_DIR", ".pi/agent", "");

/// What holds for a profile without a family.
pub const GENERIC: Family = Family {
    name: "",
    label: "",
    protocol: Protocol::Acp,
    command: &[],
    user_skills: &[SHARED],
    project_skills: &[".agents"],
    nested_skills: false,
    strict_skill_file: false,
    state: &[],
    reports_cost: CostReport::Never,
    tested: false,
    install: None,
    sign_in: None,
    sign_in_probe: &[],
    efforts: Some(&[]),
    quirks: Quirks::NONE,
};

/// A family that is known only from reading. It speaks the Agent Client Protocol and keeps one folder.
macro_rules! untested {
    ($name:literal, $label:literal, $command:expr, $place:expr, $project:literal) => {
        Family {
            name: $name,
            label: $label,
            command: &$command,
            user_skills: &[$place],
            project_skills: &[$project],
            state: &[$place],
            ..GENERIC
        }
    };
}

pub const FAMILIES: &[Family] = &[
    Family {
        name: "claude",
        efforts: Some(&["low", "medium", "high", "xhigh", "max"]),
        label: "Claude Code",
        protocol: Protocol::Claude,
        command: &["claude"],
        user_skills: &[CLAUDE],
        project_skills: &[".claude"],
        state: &[CLAUDE],
        reports_cost: CostReport::Always,
        tested: true,
        install: Some("npm install -g @anthropic-ai/claude-code"),
        sign_in: Some("claude auth login"),
        sign_in_probe: &["auth", "status"],
        ..GENERIC
    },
    Family {
        name: "codex",
        label: "Codex",
        protocol: Protocol::Codex,
        command: &["codex", "app-server"],
        user_skills: &[CODEX, SHARED],
        project_skills: &[".codex", ".agents"],
        nested_skills: true,
        strict_skill_file: true,
        state: &[CODEX],
        tested: true,
        install: Some("npm install -g @openai/codex"),
        sign_in: Some("codex login"),
        ..GENERIC
    },
    Family {
        name: "gemini",
        efforts: None,
        label: "Gemini CLI",
        command: &["gemini", "--acp", "--skip-trust"],
        user_skills: &[GEMINI, movable("GEMINI_CLI_HOME", "", ".agents")],
        project_skills: &[".gemini", ".agents"],
        state: &[GEMINI],
        tested: true,
        install: Some("npm install -g @google/gemini-cli"),
        sign_in: Some("gemini"),
        quirks: Quirks {
            retries_as_thoughts: true,
            folder_flag: Some("--include-directories"),
            ..Quirks::NONE
        },
        ..GENERIC
    },
    Family {
        name: "opencode",
        label: "OpenCode",
        command: &["opencode", "acp", "--print-logs", "--log-level", "ERROR"],
        user_skills: &[OPENCODE, SHARED, home(".claude")],
        project_skills: &[".opencode", ".agents", ".claude"],
        state: &[
            OPENCODE,
            movable("XDG_DATA_HOME", ".local/share", "opencode"),
            movable("XDG_STATE_HOME", ".local/state", "opencode"),
            movable("XDG_CACHE_HOME", ".cache", "opencode"),
        ],
        reports_cost: CostReport::WherePriceKnown,
        tested: true,
        install: Some("npm install -g opencode-ai"),
        sign_in: Some("opencode auth login"),
        quirks: Quirks {
            error_log_mark: Some("message=\"stream error\""),
            password_variable: Some("OPENCODE_SERVER_PASSWORD"),
            ..Quirks::NONE
        },
        ..GENERIC
    },
    Family {
        name: "copilot",
        efforts: Some(&["none", "minimal", "low", "medium", "high", "xhigh", "max"]),
        label: "GitHub Copilot CLI",
        command: &["copilot", "--acp"],
        user_skills: &[COPILOT, SHARED],
        project_skills: &[".github", ".agents", ".claude"],
        state: &[COPILOT, movable("XDG_CACHE_HOME", ".cache", "copilot")],
        tested: true,
        install: Some("npm install -g @github/copilot"),
        sign_in: Some("copilot login"),
        quirks: Quirks {
            cumulative_usage: true,
            errors_as_text: true,
            effort_flag: Some("--reasoning-effort"),
            ..Quirks::NONE
        },
        ..GENERIC
    },
    Family {
        name: "pi",
        efforts: Some(&["off", "minimal", "low", "medium", "high", "xhigh", "max"]),
        label: "pi",
        protocol: Protocol::Pi,
        command: &["pi", "--mode", "rpc", "--approve"],
        user_skills: &[PI, SHARED],
        project_skills: &[".pi", ".agents"],
        state: &[PI],
        reports_cost: CostReport::WherePriceKnown,
        tested: true,
        install: Some("npm install -g @earendil-works/pi-coding-agent"),
        sign_in: Some("pi /login"),
        ..GENERIC
    },
    untested!(
        "codebuddy",
        "CodeBuddy",
        ["codebuddy", "--acp"],
        home(".codebuddy"),
        ".codebuddy"
    ),
    untested!(
        "iflow",
        "iFlow CLI",
        ["iflow", "--experimental-acp"],
        home(".iflow"),
        ".iflow"
    ),
    untested!(
        "hermes",
        "Hermes",
        ["hermes", "acp"],
        movable("HERMES_HOME", ".hermes", ""),
        ".hermes"
    ),
    untested!(
        "qoder",
        "Qoder CLI",
        ["qodercli", "--acp"],
        home(".qoder"),
        ".qoder"
    ),
    untested!(
        "kiro",
        "Kiro CLI",
        ["kiro-cli", "acp"],
        home(".kiro"),
        ".kiro"
    ),
    Family {
        state: &[home(".kimi")],
        ..untested!("kimi", "Kimi CLI", ["kimi", "acp"], SHARED, ".agents")
    },
    Family {
        user_skills: &[SHARED, home(".deepagents/agent")],
        ..untested!(
            "deepagents",
            "Deep Agents",
            ["deepagents", "--acp"],
            home(".deepagents"),
            ".agents"
        )
    },
    untested!(
        "reasonix",
        "Reasonix",
        ["reasonix", "acp"],
        home(".reasonix"),
        ".reasonix"
    ),
];

pub fn find(name: &str) -> Option<&'static Family> {
    FAMILIES
        .iter()
        .find(|family| family.name.eq_ignore_ascii_case(name))
}
