// Points the CLIs of `more-clis/` at the scripted model, with their updates and telemetry off.
import { stringify } from 'smol-toml';
import { MODEL_NAME } from '../model/index.ts';
import { CLI_SETTINGS, KEY, type Settings } from './cli-settings.ts';
import type { MoreCli } from './programs.ts';

/** So large that no CLI shortens the conversation. */
const CONTEXT = 1_000_000;

export const MORE_CLI_SETTINGS: Record<MoreCli, (url: string) => Settings> = {
  kimi: (url) => ({
    env: {
      KIMI_MODEL_PROVIDER_TYPE: 'openai',
      KIMI_MODEL_BASE_URL: `${url}/v1`,
      KIMI_MODEL_API_KEY: KEY,
      KIMI_MODEL_NAME: MODEL_NAME,
      KIMI_MODEL_MAX_CONTEXT_SIZE: String(CONTEXT),
      KIMI_CODE_NO_AUTO_UPDATE: '1',
      KIMI_DISABLE_TELEMETRY: '1',
    },
  }),
  deepagents: (url) => ({
    env: {
      OPENAI_BASE_URL: `${url}/v1`,
      OPENAI_API_KEY: KEY,
      DEEPAGENTS_CODE_NO_UPDATE_CHECK: '1',
      DEEPAGENTS_CODE_PRICES_AUTO_UPDATE: '0',
      DEEPAGENTS_CODE_OFFLINE: '1',
    },
    files: {
      '.deepagents/config.toml': stringify({
        models: {
          default: `openai:${MODEL_NAME}`,
          providers: {
            openai: {
              models: [MODEL_NAME],
              params: { use_responses_api: false },
              profile: { max_input_tokens: CONTEXT },
            },
          },
        },
      }),
    },
  }),
  hermes: (url) => ({
    env: { HERMES_DISABLE_LAZY_INSTALLS: '1' },
    files: {
      // JSON is YAML too.
      '.hermes/config.yaml': {
        model: {
          provider: 'custom',
          default: MODEL_NAME,
          base_url: `${url}/v1`,
          api_key: KEY,
          context_length: CONTEXT,
        },
        // Its command scanner would be downloaded.
        security: { tirith_enabled: false },
      },
    },
  }),
  reasonix: (url) => ({
    env: { REASONIX_TELEMETRY: '0', DO_NOT_TRACK: '1' },
    files: {
      '.reasonix/.env': `SCRIPTED_KEY=${KEY}\n`,
      '.reasonix/config.toml': stringify({
        default_model: 'scripted',
        providers: [
          {
            name: 'scripted',
            kind: 'openai',
            base_url: `${url}/v1`,
            model: MODEL_NAME,
            api_key_env: 'SCRIPTED_KEY',
            context_window: CONTEXT,
          },
        ],
      }),
    },
  }),
  qwen: (url) => ({
    env: { OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: KEY, OPENAI_MODEL: MODEL_NAME },
    files: {
      '.qwen/settings.json': {
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false },
        security: { auth: { selectedType: 'openai' } },
        model: { generationConfig: { contextWindowSize: CONTEXT } },
        // These ask the model beside the turn, and would take steps from the script.
        ui: { enableFollowupSuggestions: false },
        memory: { enableManagedAutoMemory: false, enableManagedAutoDream: false },
      },
    },
  }),
  opencode2: CLI_SETTINGS.opencode,
  cline: (url) => ({
    env: {
      CLINE_NO_AUTO_UPDATE: '1',
      CLINE_PROVIDER: 'openai-compatible',
      CLINE_MODEL: MODEL_NAME,
      CLINE_API_KEY: KEY,
    },
    files: {
      '.cline/data/settings/global-settings.json': { telemetryOptOut: true, autoUpdateEnabled: false },
      '.cline/data/settings/providers.json': {
        version: 1,
        lastUsedProvider: 'openai-compatible',
        providers: {
          'openai-compatible': {
            settings: {
              provider: 'openai-compatible',
              apiKey: KEY,
              model: MODEL_NAME,
              baseUrl: `${url}/v1`,
              contextWindow: CONTEXT,
            },
            updatedAt: '2026-01-01T00:00:00.000Z',
            tokenSource: 'manual',
          },
        },
      },
    },
  }),
  // A fork of OpenCode, which takes the same settings.
  kilo: (url) => ({
    env: { KILO_DISABLE_MODELS_FETCH: '1', KILO_DISABLE_LSP_DOWNLOAD: '1', KILO_TELEMETRY_LEVEL: 'off' },
    files: { '.config/kilo/kilo.json': CLI_SETTINGS.opencode(url).files?.['.config/opencode/opencode.json'] ?? {} },
  }),
  vibe: (url) => ({
    env: { SCRIPTED_KEY: KEY },
    files: {
      '.vibe/config.toml': stringify({
        active_model: MODEL_NAME,
        enable_telemetry: false,
        enable_update_checks: false,
        enable_auto_update: false,
        providers: [{ name: 'scripted', api_base: `${url}/v1`, api_key_env_var: 'SCRIPTED_KEY' }],
        models: [{ name: MODEL_NAME, alias: MODEL_NAME, provider: 'scripted', auto_compact_threshold: CONTEXT }],
      }),
    },
  }),
};
