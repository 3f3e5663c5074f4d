// Points each agent CLI at the scripted model, with its updates and telemetry off.
import { stringify } from 'smol-toml';
import { MODEL_NAME } from '../model/index.ts';
import type { Environment, Files } from './folder.ts';
import type { Cli } from './programs.ts';

export interface Settings {
  env: Environment;
  /** Relative to HOME. */
  files?: Files;
}

export const KEY = 'dummy';
const SEES = ['text', 'image'];

export const CLI_SETTINGS: Record<Cli, (url: string) => Settings> = {
  claude: (url) => ({
    env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: KEY, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' },
  }),
  codex: (url) => ({
    env: { CODEX_API_KEY: KEY },
    files: {
      '.codex/config.toml': stringify({
        model_provider: 'scripted',
        check_for_update_on_startup: false,
        analytics: { enabled: false },
        feedback: { enabled: false },
        model_providers: {
          scripted: { name: 'scripted', base_url: `${url}/v1`, env_key: 'CODEX_API_KEY', wire_api: 'responses' },
        },
      }),
    },
  }),
  gemini: (url) => ({
    env: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: KEY, GEMINI_MODEL: 'gemini-2.5-flash' },
    files: {
      '.gemini/settings.json': {
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false },
        security: { auth: { selectedType: 'gemini-api-key' } },
      },
    },
  }),
  opencode: (url) => ({
    env: { OPENCODE_DISABLE_MODELS_FETCH: '1', OPENCODE_DISABLE_LSP_DOWNLOAD: '1' },
    files: {
      '.config/opencode/opencode.json': {
        autoupdate: false,
        share: 'disabled',
        model: `scripted/${MODEL_NAME}`,
        enabled_providers: ['scripted'],
        provider: {
          scripted: {
            npm: '@ai-sdk/openai-compatible',
            options: { baseURL: `${url}/v1`, apiKey: KEY },
            models: {
              [MODEL_NAME]: {
                limit: { context: 1_000_000, output: 4096 },
                modalities: { input: SEES, output: ['text'] },
              },
              careful: { reasoning: true, variants: { low: { reasoningEffort: 'low' } } },
            },
          },
        },
      },
    },
  }),
  copilot: (url) => ({
    env: {
      COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
      COPILOT_PROVIDER_API_KEY: KEY,
      COPILOT_MODEL: MODEL_NAME,
      COPILOT_OFFLINE: 'true',
      COPILOT_AUTO_UPDATE: 'false',
    },
  }),
  pi: (url) => ({
    env: { PI_OFFLINE: '1', PI_TELEMETRY: '0' },
    files: {
      '.pi/agent/settings.json': { defaultProvider: 'scripted', defaultModel: MODEL_NAME },
      '.pi/agent/models.json': {
        providers: {
          scripted: {
            baseUrl: `${url}/v1`,
            api: 'openai-completions',
            apiKey: KEY,
            models: [
              { id: MODEL_NAME, input: SEES },
              { id: 'careful', reasoning: true },
            ],
          },
        },
      },
    },
  }),
};
