//! The families whose real CLI passes the conformance suite.

use goalpost_model::agent::CostReport;

use super::{
    Family, GENERIC, OF_CLAUDE, Place, SHARED, home, in_cache, in_config, in_data, in_state,
    movable, providers,
};
use crate::protocol::{Protocol, Quirks};

const CLAUDE: Place = movable("CLAUDE_CONFIG_DIR", ".claude", "");
const CODEX: Place = movable("CODEX_HOME", ".codex", "");
const GEMINI: Place = movable("GEMINI_CLI_HOME", "", ".gemini");
const COPILOT: Place = movable("COPILOT_HOME", ".copilot", "");
const PI: Place = movable("PI_CODING_AGENT_DIR", ".pi/agent", "");
const KIMI: Place = movable("KIMI_CODE_HOME", ".kimi-code", "");
const HERMES: Place = movable("HERMES_HOME", ".hermes", "");
const REASONIX: Place = movable("REASONIX_HOME", ".reasonix", "");
const QWEN: Place = movable("QWEN_HOME", ".qwen", "");
const CLINE: Place = movable("CLINE_DIR", ".cline", "");
const VIBE: Place = movable("VIBE_HOME", ".vibe", "");
const STREAM_ERROR: &str = "message=\"stream error\"";

const OPENCODE_2: Family = Family {
    name: "opencode",
    label: "OpenCode",
    resume_word: Some("--session"),
    command: &["opencode", "acp"],
    user_skills: &[in_config("opencode"), SHARED, OF_CLAUDE],
    project_skills: &[".opencode", ".agents", ".claude"],
    state: &[in_config("opencode"), in_state("opencode")],
    database_folders: &[in_data("opencode")],
    caches: &[in_cache("opencode")],
    optional_state: &[home(".opencode")],
    reports_cost: CostReport::WherePriceKnown,
    tested_versions: &["1.19.5", "2.2.5"],
    install: Some("npm install -g opencode-ai"),
    sign_in: Some("opencode auth login"),
    ..GENERIC
};

pub const FAMILIES: &[Family] = &[
    Family {
        name: "claude",
        efforts: Some(&["low", "medium", "high", "xhigh", "max"]),
        label: "Claude Code",
        resume_word: Some("--resume"),
        protocol: Protocol::Claude,
        command: &["claude"],
        user_skills: &[CLAUDE],
        project_skills: &[".claude"],
        state: &[CLAUDE],
        loose_files: &[movable("CLAUDE_CONFIG_DIR", "", ".claude.json")],
        providers: &[providers::ANTHROPIC],
        variable_starts: &[
            "DISABLE_",
            "ENABLE_TOOL_",
            "MAX_THINKING_",
            "MAX_MCP_",
            "MCP_TIMEOUT",
            "MCP_TOOL_",
            "BASH_MAX_",
            "BASH_DEFAULT_",
            "API_TIMEOUT_",
            "USE_BUILTIN_",
        ],
        reports_cost: CostReport::Always,
        tested_versions: &["2.1.358"],
        install: Some("npm install -g @anthropic-ai/claude-code"),
        sign_in: Some("claude auth login"),
        sign_in_probe: &["auth", "status"],
        ..GENERIC
    },
    Family {
        name: "codex",
        label: "Codex",
        resume_word: Some("resume"),
        confined_arguments: &["--sandbox", "danger-full-access"],
        protocol: Protocol::Codex,
        command: &["codex", "app-server"],
        user_skills: &[CODEX, SHARED],
        project_skills: &[".codex", ".agents"],
        nested_skills: true,
        strict_skill_file: true,
        state: &[CODEX],
        providers: &[providers::OPENAI],
        tested_versions: &["0.177.3"],
        install: Some("npm install -g @openai/codex"),
        sign_in: Some("codex login"),
        ..GENERIC
    },
    Family {
        name: "gemini",
        efforts: None,
        label: "Gemini CLI",
        resume_word: Some("--resume"),
        command: &["gemini", "--acp", "--skip-trust"],
        user_skills: &[GEMINI, movable("GEMINI_CLI_HOME", "", ".agents")],
        project_skills: &[".gemini", ".agents"],
        state: &[GEMINI],
        providers: &[providers::GOOGLE],
        confined_variables: &[("GEMINI_SANDBOX", "false")],
        tested_versions: &["0.72.0"],
        install: Some("npm install -g @google/gemini-cli"),
        sign_in: Some("export GEMINI_API_KEY=…"),
        quirks: Quirks {
            retries_as_thoughts: true,
            forgets_cancelled_turn: true,
            saves_sign_in: true,
            folder_flag: Some("--include-directories"),
            ..Quirks::NONE
        },
        ..GENERIC
    },
    Family {
        command: &["opencode", "acp", "--print-logs", "--log-level", "ERROR"],
        // A subagent's request for this permission never reaches the client, and waits for ever.
        variables: &[("OPENCODE_PERMISSION", r#"{"external_directory":"allow"}"#)],
        successor: Some((2, &OPENCODE_2)),
        quirks: Quirks {
            error_log_mark: Some(STREAM_ERROR),
            password_variable: Some("OPENCODE_SERVER_PASSWORD"),
            ..Quirks::NONE
        },
        ..OPENCODE_2
    },
    Family {
        name: "copilot",
        efforts: Some(&["none", "minimal", "low", "medium", "high", "xhigh", "max"]),
        label: "GitHub Copilot CLI",
        resume_word: Some("--resume"),
        command: &["copilot", "--acp"],
        user_skills: &[COPILOT, SHARED],
        project_skills: &[".github", ".agents", ".claude"],
        state: &[COPILOT],
        caches: &[in_cache("copilot")],
        providers: &[providers::GITHUB],
        other_keys: &["GH_TOKEN", "GITHUB_TOKEN"],
        tested_versions: &["1.0.102"],
        install: Some("npm install -g @github/copilot"),
        sign_in: Some("copilot login"),
        quirks: Quirks {
            cumulative_usage: true,
            session_events: true,
            error_openings: &["Error: "],
            effort_flag: Some("--reasoning-effort"),
            ..Quirks::NONE
        },
        ..GENERIC
    },
    Family {
        name: "pi",
        efforts: Some(&["off", "minimal", "low", "medium", "high", "xhigh", "max"]),
        label: "pi",
        resume_word: Some("--session"),
        protocol: Protocol::Pi,
        command: &["pi", "--mode", "rpc", "--approve"],
        user_skills: &[PI, SHARED],
        project_skills: &[".pi", ".agents"],
        state: &[PI],
        reports_cost: CostReport::WherePriceKnown,
        tested_versions: &["1.10.0"],
        install: Some("npm install -g @earendil-works/pi-coding-agent"),
        sign_in: Some("pi auth login PROVIDER"),
        ..GENERIC
    },
    Family {
        name: "kimi",
        label: "Kimi Code",
        command: &["kimi", "acp"],
        user_skills: &[KIMI, SHARED],
        project_skills: &[".kimi-code", ".agents"],
        state: &[KIMI],
        // That of its predecessor, whose program has the same name.
        optional_state: &[home(".kimi")],
        tested_versions: &["2.1.0"],
        install: Some("npm install -g @moonshot-ai/kimi-code"),
        sign_in: Some("kimi login"),
        // Its own ten take minutes, in which it says nothing.
        variables: &[("KIMI_LOOP_MAX_ATTEMPTS_PER_STEP", "4")],
        quirks: Quirks {
            fails_in_silence: true,
            ..Quirks::NONE
        },
        ..GENERIC
    },
    Family {
        name: "deepagents",
        label: "Deep Agents",
        command: &["dcode", "--acp"],
        user_skills: &[
            movable("DEEPAGENTS_HOME", ".deepagents", "agent"),
            SHARED,
            OF_CLAUDE,
        ],
        project_skills: &[".deepagents", ".agents", ".claude"],
        state: &[movable("DEEPAGENTS_HOME", ".deepagents", "")],
        tested_versions: &["0.1.88"],
        // With a later version of that library, it cannot start.
        install: Some("uv tool install deepagents-code --with 'agent-client-protocol<1'"),
        sign_in: Some("dcode auth"),
        ..GENERIC
    },
    Family {
        name: "hermes",
        label: "Hermes",
        command: &["hermes", "acp"],
        user_skills: &[HERMES],
        project_skills: &[".hermes"],
        state: &[HERMES],
        tested_versions: &["0.19.0"],
        install: Some("uv tool install 'hermes-agent[acp]'"),
        sign_in: Some("hermes acp --setup"),
        quirks: Quirks {
            cumulative_usage: true,
            error_openings: &["HTTP ", "API call failed"],
            ..Quirks::NONE
        },
        ..GENERIC
    },
    Family {
        name: "reasonix",
        label: "Reasonix",
        command: &["reasonix", "acp"],
        user_skills: &[REASONIX, SHARED, OF_CLAUDE],
        project_skills: &[".reasonix", ".agents", ".claude"],
        state: &[REASONIX],
        caches: &[in_cache("reasonix")],
        tested_versions: &["1.38.11"],
        install: Some("npm install -g reasonix"),
        sign_in: Some("reasonix setup"),
        quirks: Quirks {
            own_sandbox_off: Some(("tool_approval", "danger-full-access")),
            ..Quirks::NONE
        },
        ..GENERIC
    },
    Family {
        name: "qwen",
        label: "Qwen Code",
        command: &["qwen", "--acp", "--approval-mode", "yolo"],
        user_skills: &[QWEN, SHARED],
        project_skills: &[".qwen", ".agents"],
        state: &[QWEN],
        confined_variables: &[("QWEN_SANDBOX", "false")],
        tested_versions: &["0.24.4"],
        install: Some("npm install -g @qwen-code/qwen-code"),
        sign_in: Some("qwen"),
        quirks: Quirks {
            saves_sign_in: true,
            usage_in_chunks: true,
            ..Quirks::NONE
        },
        ..GENERIC
    },
    Family {
        name: "cline",
        label: "Cline",
        command: &["cline", "--acp"],
        user_skills: &[CLINE, SHARED],
        project_skills: &[".cline", ".agents", ".claude"],
        state: &[CLINE],
        tested_versions: &["3.0.76"],
        install: Some("npm install -g cline"),
        sign_in: Some("cline auth"),
        ..GENERIC
    },
    Family {
        name: "kilo",
        label: "Kilo Code",
        command: &["kilo", "acp", "--print-logs", "--log-level", "ERROR"],
        user_skills: &[in_config("kilo"), SHARED, OF_CLAUDE, home(".kilo")],
        project_skills: &[".kilo", ".agents", ".claude"],
        state: &[
            in_config("kilo"),
            in_state("kilo"),
            in_state("kilo-sandbox-policy"),
        ],
        database_folders: &[in_data("kilo")],
        caches: &[in_cache("kilo")],
        optional_state: &[home(".kilo"), home(".kilocode")],
        reports_cost: CostReport::WherePriceKnown,
        tested_versions: &["7.7.7"],
        install: Some("npm install -g @kilocode/cli"),
        sign_in: Some("kilo auth login"),
        quirks: Quirks {
            error_log_mark: Some(STREAM_ERROR),
            ..Quirks::NONE
        },
        ..GENERIC
    },
    Family {
        name: "vibe",
        label: "Mistral Vibe",
        command: &["vibe-acp"],
        user_skills: &[VIBE, SHARED],
        project_skills: &[".vibe", ".agents"],
        state: &[VIBE],
        tested_versions: &["3.0.2"],
        install: Some("uv tool install mistral-vibe"),
        sign_in: Some("vibe-acp --setup"),
        quirks: Quirks {
            cumulative_usage: true,
            ..Quirks::NONE
        },
        ..GENERIC
    },
];
