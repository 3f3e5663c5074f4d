//! Whose models an agent may use, and what it needs to reach them.

#[derive(Debug)]
pub struct Provider {
    /// The starts of its variables' names.
    pub variables: &'static [&'static str],
    pub hosts: &'static [&'static str],
}

const fn provider(variables: &'static [&'static str], hosts: &'static [&'static str]) -> Provider {
    Provider { variables, hosts }
}

pub const ANTHROPIC: Provider = provider(
    &["ANTHROPIC_"],
    &[
        "api.anthropic.com",
        "console.anthropic.com",
        "platform.claude.com",
        "claude.com",
        "claude.ai",
    ],
);
pub const OPENAI: Provider = provider(
    &["OPENAI_", "AZURE_OPENAI_"],
    &["api.openai.com", "auth.openai.com", "chatgpt.com"],
);
pub const GOOGLE: Provider = provider(
    &[
        "GEMINI_",
        "GOOGLE_API_KEY",
        "GOOGLE_GEMINI_",
        "GOOGLE_GENAI_",
        "GOOGLE_GENERATIVE_",
        "GOOGLE_CLOUD_PROJECT",
        "GOOGLE_CLOUD_LOCATION",
    ],
    &[
        "generativelanguage.googleapis.com",
        "aiplatform.googleapis.com",
        "cloudcode-pa.googleapis.com",
        "oauth2.googleapis.com",
        "www.googleapis.com",
    ],
);
pub const GITHUB: Provider = provider(
    &[],
    &["*.githubcopilot.com", "github.com", "api.github.com"],
);

/// For an agent that works with many. Any other is found in its settings, or is allowed by the user.
pub const ANY: &[Provider] = &[
    ANTHROPIC,
    OPENAI,
    GOOGLE,
    GITHUB,
    provider(&["OPENROUTER_"], &["openrouter.ai"]),
    provider(&["DEEPSEEK_"], &["api.deepseek.com"]),
    provider(&["MISTRAL_"], &["api.mistral.ai", "codestral.mistral.ai"]),
    provider(
        &["MOONSHOT_"],
        &[
            "api.moonshot.ai",
            "api.moonshot.cn",
            "api.kimi.com",
            "auth.kimi.com",
        ],
    ),
    provider(
        &["DASHSCOPE_"],
        &[
            "dashscope.aliyuncs.com",
            "dashscope-intl.aliyuncs.com",
            "*.qwen.ai",
        ],
    ),
    provider(&["XAI_"], &["api.x.ai"]),
    provider(&["GROQ_"], &["api.groq.com"]),
    provider(&["CEREBRAS_"], &["api.cerebras.ai"]),
    provider(&["ZAI_", "ZHIPU_"], &["api.z.ai", "open.bigmodel.cn"]),
    provider(&["MINIMAX_"], &["api.minimax.io"]),
    provider(&["OLLAMA_"], &[]),
    provider(
        &[],
        &[
            "opencode.ai",
            "models.opencode.ai",
            "models.dev",
            "api.kilo.ai",
            "api.cline.bot",
        ],
    ),
];

/// A cloud's sign-in opens more than its models. So an agent gets it only when it is set to use them.
#[derive(Debug)]
pub struct Cloud {
    /// Variables that are set, or words that its settings quote.
    pub signs: &'static [&'static str],
    /// Under the home folder.
    pub folder: &'static str,
    pub provider: Provider,
}

pub const CLOUDS: &[Cloud] = &[
    Cloud {
        signs: &["CLAUDE_CODE_USE_BEDROCK", "amazon-bedrock"],
        folder: ".aws",
        provider: provider(&["AWS_"], &["*.amazonaws.com"]),
    },
    Cloud {
        signs: &[
            "CLAUDE_CODE_USE_VERTEX",
            "GOOGLE_GENAI_USE_VERTEXAI",
            "google-vertex",
            "vertex-ai",
        ],
        folder: ".config/gcloud",
        provider: provider(
            &["GOOGLE_", "CLOUD_ML_", "CLOUDSDK_", "GCLOUD_", "VERTEX_"],
            &["*.googleapis.com"],
        ),
    },
];
