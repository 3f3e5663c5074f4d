// Playwright's `expect`, with a matcher for the API's errors.
import { expect as base } from '@playwright/test';
import type { Response } from './api.ts';

interface ApiError {
  code?: string;
  message?: string;
  hint?: string;
}

export const expect = base.extend({
  /** A 4xx answer with a code, a message and a hint, which names the cause somewhere. */
  toBeRefusal({ status, json, text }: Response<ApiError | undefined>, cause: RegExp) {
    const explained = Boolean(json?.code && json.message && json.hint) && cause.test(text);
    return {
      pass: status >= 400 && status < 500 && explained,
      message: () =>
        `expected a 4xx with a code, a message and a hint, naming ${cause}\ngot ${status}: ${text.slice(0, 1000)}`,
    };
  },
});
